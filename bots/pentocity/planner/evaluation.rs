//! The hot path: the network's value of each cell, and how a change nearby would move it.
//!
//! Each cell keeps the sums that feed its hidden units. Laying something adds to the sums of the
//! cells that can see it and of no others, so a trial costs a few hundred vector instructions.

use super::features::{RADIUS, SIGHT, Terrain};
use super::grid::{Bits, LAND, Rows, SITES, Site};
use super::pieces::Outline;
use super::vector::{Arithmetic, Kernel, Units};
use super::weights::{Influence, Network, PRODUCT_SHIFT, WINDOW};

/// From a building's corner to the first cell of its window.
const TO_WINDOW: i16 = -(RADIUS as i16) * 65;
/// From the first cell of a window to each of its cells.
const IN_WINDOW: [i16; 128] = {
    let mut offsets = [0; 128];
    let mut place = 0;
    while place < WINDOW * WINDOW {
        offsets[place] = (place / WINDOW * 64 + place % WINDOW) as i16;
        place += 1;
    }
    offsets
};

/// The whole influence of one rotation of a building, summed once for all its placements.
pub struct Stamp {
    influence: Influence,
    /// The cells of the window that see the building.
    seen_by: u128,
}

impl Stamp {
    pub const BLANK: Stamp = Stamp {
        influence: [Units::ZERO; 128],
        seen_by: 0,
    };
}

/// Each cell's part of the evaluation, and the journal that restores it.
pub struct Cells {
    /// Indexed by `slot`.
    units: Box<[Units; SITES + 64]>,
    /// The network's output; zero where the land is not usable.
    values: Box<[i32; SITES]>,
    old_units: Vec<Units>,
    old_values: Vec<(Site, i32)>,
}

/// Skews the rows, which would otherwise all fall in the same sets of the cache.
#[inline(always)]
fn slot(site: Site) -> usize {
    site.index() + site.row()
}

/// An array that is never on the stack.
pub fn boxed<T: Clone, const N: usize>(item: T) -> Box<[T; N]> {
    let items = vec![item; N].into_boxed_slice();
    items.try_into().unwrap_or_else(|_| unreachable!())
}

impl Cells {
    pub fn new() -> Self {
        Cells {
            units: boxed(Units::ZERO),
            values: boxed(0),
            old_units: Vec::new(),
            old_values: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn value(&self, site: Site) -> i32 {
        self.values[site.index()] >> PRODUCT_SHIFT
    }

    pub fn write_off(&mut self, site: Site) {
        self.replace(site, self.units[slot(site)], 0);
    }

    pub fn journal_len(&self) -> usize {
        self.old_values.len()
    }

    /// Takes back all but the first `len` entries of the journal.
    #[inline(always)]
    pub fn undo(&mut self, len: usize) {
        let entries = self.old_values[len..].iter().zip(&self.old_units[len..]);
        for (&(site, value), units) in entries.rev() {
            self.values[site.index()] = value;
            self.units[slot(site)] = *units;
        }
        self.forget(len);
    }

    /// Drops all but the first `len` entries of the journal.
    pub fn forget(&mut self, len: usize) {
        self.old_values.truncate(len);
        self.old_units.truncate(len);
    }

    #[inline(always)]
    fn replace(&mut self, site: Site, units: Units, value: i32) {
        self.old_units.push(self.units[slot(site)]);
        self.old_values.push((site, self.values[site.index()]));
        self.units[slot(site)] = units;
        self.values[site.index()] = value;
    }
}

/// The cells of a window that see any of `cells`, which are bits from the building's corner.
#[inline(always)]
fn seen_by(cells: u64) -> u128 {
    let mut square = u128::from(cells);
    for shift in [1, 2, 3, WINDOW, 2 * WINDOW, 3 * WINDOW] {
        square |= square << shift;
    }
    square & !(u128::from(cells) << (RADIUS * WINDOW + RADIUS))
}

/// Something new within a 5 x 5 box, as the cells around it see it.
pub struct Change<'a, const N: usize> {
    network: &'a Network,
    usable: &'a Rows,
    corner: Site,
    seen_by: u128,
    influences: [&'a Influence; N],
}

impl<'a> Change<'a, 1> {
    #[inline(always)]
    pub fn of_stamp(
        network: &'a Network,
        usable: &'a Rows,
        stamp: &'a Stamp,
        corner: Site,
    ) -> Self {
        Change {
            network,
            usable,
            corner,
            seen_by: stamp.seen_by,
            influences: [&stamp.influence],
        }
    }
}

impl<'a, const N: usize> Change<'a, N> {
    #[inline(always)]
    pub fn of_group(
        network: &'a Network,
        usable: &'a Rows,
        terrain: Terrain,
        sites: [Site; N],
    ) -> Self {
        let top = sites.iter().fold(63, |top, site| site.row().min(top));
        let left = sites.iter().fold(63, |left, site| site.column().min(left));
        let mut cells = 0;
        let influences = sites.map(|site| {
            let (row, column) = (site.row() - top, site.column() - left);
            cells |= 1 << (row * WINDOW + column);
            network.influence(terrain, row, column)
        });
        Change {
            network,
            usable,
            corner: Site::new(top, left),
            seen_by: seen_by(cells),
            influences,
        }
    }

    /// Visits each usable cell that sees the change, with its place in the window.
    #[inline(always)]
    fn for_each_cell(&self, mut visit: impl FnMut(Site, usize)) {
        let first = self.corner.offset(TO_WINDOW);
        let mut usable = 0;
        for (row, bits) in self.usable.0[first.row()..][..WINDOW].iter().enumerate() {
            usable |= u128::from(bits >> first.column() & ((1 << WINDOW) - 1)) << (row * WINDOW);
        }
        let cells = usable & self.seen_by;
        for place in Bits(cells as u64) {
            visit(first.offset(IN_WINDOW[place]), place);
        }
        for place in Bits((cells >> 64) as u64) {
            visit(first.offset(IN_WINDOW[place + 64]), place + 64);
        }
    }

    #[inline(always)]
    fn added_to<A: Arithmetic>(&self, units: &Units, place: usize) -> A {
        let mut units = A::load(units);
        for influence in self.influences {
            units = units.plus(&influence[place]);
        }
        units
    }
}

#[inline(always)]
fn weigh<A: Arithmetic>(network: &Network, units: A, sums: A::Sums) -> A::Sums {
    units.weigh(&network.outputs[usize::from(units.first_byte())], sums)
}

/// Finds how the value of the cells around a change would move.
pub struct Try<'a, const N: usize>(pub Change<'a, N>, pub &'a Cells);

impl<const N: usize> Kernel for Try<'_, N> {
    type Output = i32;

    #[inline(always)]
    fn run<A: Arithmetic>(self) -> i32 {
        let Try(change, cells) = self;
        let (mut after, mut before) = (A::no_sums(), 0i32);
        change.for_each_cell(
            #[inline(always)]
            |site, place| {
                let units: A = change.added_to(&cells.units[slot(site)], place);
                after = weigh(change.network, units, after);
                before = before.wrapping_add(cells.values[site.index()]);
            },
        );
        A::total(after).wrapping_sub(before) >> PRODUCT_SHIFT
    }
}

/// As [`Try`], and keeps the new values.
pub struct Apply<'a, const N: usize>(pub Change<'a, N>, pub &'a mut Cells);

impl<const N: usize> Kernel for Apply<'_, N> {
    type Output = i32;

    #[inline(always)]
    fn run<A: Arithmetic>(self) -> i32 {
        let Apply(change, cells) = self;
        let mut moved = 0i32;
        change.for_each_cell(
            #[inline(always)]
            |site, place| {
                let units: A = change.added_to(&cells.units[slot(site)], place);
                let value = A::total(weigh(change.network, units, A::no_sums()));
                moved = moved.wrapping_add(value.wrapping_sub(cells.values[site.index()]));
                cells.replace(site, units.store(), value);
            },
        );
        moved >> PRODUCT_SHIFT
    }
}

/// Sums a stamp.
pub struct Prepare<'a> {
    pub network: &'a Network,
    pub stamp: &'a mut Stamp,
    pub terrain: Terrain,
    pub outline: &'a Outline,
}

impl Kernel for Prepare<'_> {
    type Output = ();

    #[inline(always)]
    fn run<A: Arithmetic>(self) {
        let influence = &mut self.stamp.influence;
        influence.fill(Units::ZERO);
        let alone = self.network.influence(self.terrain, 0, 0);
        let mut cells = 0;
        for cell in self.outline.at(Site(0)) {
            let start = cell.row() * WINDOW + cell.column();
            cells |= 1 << start;
            for row in (0..SIGHT).map(|row| row * WINDOW) {
                for (sum, units) in influence[start + row..][..SIGHT]
                    .iter_mut()
                    .zip(&alone[row..])
                {
                    *sum = A::load(sum).plus(units).store();
                }
            }
        }
        self.stamp.seen_by = seen_by(cells);
    }
}

/// Computes every usable cell from nothing.
pub struct Revalue<'a, T> {
    pub network: &'a Network,
    pub empty: &'a Rows,
    pub usable: &'a Rows,
    /// The number of the terrain on a site that is not empty.
    pub terrain_at: T,
    pub cells: &'a mut Cells,
}

impl<T: Fn(Site) -> usize> Kernel for Revalue<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<A: Arithmetic>(self) {
        let network = self.network;
        let alone = Terrain::ALL.map(|terrain| network.influence(terrain, 0, 0));
        self.cells.values.fill(0);
        for row in LAND {
            for column in Bits(self.usable.0[row]) {
                let site = Site::new(row, column);
                let mut units = A::load(&network.bias);
                for seen in Bits(taken_in_sight(self.empty, site)) {
                    let (down, right) = (seen / 8, seen % 8);
                    let source = site.offset(TO_WINDOW + (down * 64 + right) as i16);
                    let place = (SIGHT - 1 - down) * WINDOW + SIGHT - 1 - right;
                    units = units.plus(&alone[(self.terrain_at)(source)][place]);
                }
                self.cells.units[slot(site)] = units.store();
                self.cells.values[site.index()] = A::total(weigh(network, units, A::no_sums()));
            }
        }
    }
}

/// The cells that `site` sees and that are not empty, a byte a row.
#[inline(always)]
pub fn taken_in_sight(empty: &Rows, site: Site) -> u64 {
    let first = site.offset(TO_WINDOW);
    let mut taken = 0;
    for (row, bits) in empty.0[first.row()..][..SIGHT].iter().enumerate() {
        taken |= (!bits >> first.column() & ((1 << SIGHT) - 1)) << (8 * row);
    }
    taken
}
