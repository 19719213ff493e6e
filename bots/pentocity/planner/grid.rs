//! The land as bit rows, with a margin so that no shift or offset needs a bounds check.

use std::ops::{Deref, Range};

/// The length of the land's side.
pub const SIDE: usize = 50;
/// The empty rows and columns before the land's first.
pub const MARGIN: usize = 7;
/// The rows, and the columns, that hold the land.
pub const LAND: Range<usize> = MARGIN..MARGIN + SIDE;
/// `LAND`, widened to a whole number of vectors.
pub const VECTOR_ROWS: Range<usize> = MARGIN - 1..MARGIN + SIDE + 1;
/// How many sites there are, margin included.
pub const SITES: usize = 64 * 64;
/// The offsets from a site to the four beside it.
pub const SIDES: [i16; 4] = [-64, -1, 1, 64];

/// A cell, as `row * 64 + column`, both counted from the margin's corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site(pub u16);

impl Site {
    pub fn new(row: usize, column: usize) -> Self {
        Site((row * 64 + column) as u16)
    }

    pub fn on_land(row: usize, column: usize) -> Self {
        Site::new(row + MARGIN, column + MARGIN)
    }

    pub fn index(self) -> usize {
        usize::from(self.0) % SITES
    }

    pub fn row(self) -> usize {
        self.index() / 64
    }

    pub fn column(self) -> usize {
        self.index() % 64
    }

    pub fn offset(self, by: i16) -> Self {
        Site(self.0.wrapping_add_signed(by))
    }
}

/// A short list of sites that needs no allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sites<const CAPACITY: usize> {
    sites: [Site; CAPACITY],
    len: u16,
}

impl<const CAPACITY: usize> Sites<CAPACITY> {
    pub const NONE: Self = Sites {
        sites: [Site(0); CAPACITY],
        len: 0,
    };

    pub fn push(&mut self, site: Site) {
        self.sites[usize::from(self.len)] = site;
        self.len += 1;
    }

    pub fn pop(&mut self) {
        self.len -= 1;
        self.sites[usize::from(self.len)] = Site(0);
    }
}

impl<const CAPACITY: usize> Deref for Sites<CAPACITY> {
    type Target = [Site];

    fn deref(&self) -> &[Site] {
        &self.sites[..usize::from(self.len)]
    }
}

/// A set of sites, a word a row.
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(align(32))]
pub struct Rows(pub [u64; 64]);

impl Rows {
    pub const NONE: Rows = Rows([0; 64]);
    /// The whole land.
    pub const LAND: Rows = Rows::inset(0);
    /// The land without its outermost ring.
    pub const INSIDE_RING: Rows = Rows::inset(1);
    /// The land without its two outermost rings.
    pub const INSIDE_TWO_RINGS: Rows = Rows::inset(2);

    const fn inset(by: usize) -> Rows {
        let mut rows = [0; 64];
        let mut row = LAND.start + by;
        while row < LAND.end - by {
            rows[row] = ((1 << (SIDE - 2 * by)) - 1) << (MARGIN + by);
            row += 1;
        }
        Rows(rows)
    }

    /// The set whose rows on the land are `row(index)`. The compiler vectorises the loop.
    #[inline(always)]
    pub fn build(row: impl Fn(usize) -> u64) -> Rows {
        let mut rows = Rows::NONE;
        for index in VECTOR_ROWS {
            rows.0[index] = row(index);
        }
        rows
    }

    /// The sites of one row that are beside a site of this set.
    #[inline(always)]
    pub fn beside(&self, row: usize) -> u64 {
        self.0[row - 1] | self.0[row + 1] | self.0[row] << 1 | self.0[row] >> 1
    }

    #[inline(always)]
    pub fn has(&self, site: Site) -> bool {
        self.0[site.row()] >> site.column() & 1 == 1
    }

    #[inline(always)]
    pub fn insert(&mut self, site: Site) {
        self.0[site.row()] |= 1 << site.column();
    }

    #[inline(always)]
    pub fn remove(&mut self, site: Site) {
        self.0[site.row()] &= !(1 << site.column());
    }

    #[inline(always)]
    pub fn count(&self) -> u32 {
        self.0.iter().map(|row| row.count_ones()).sum()
    }

    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(Site)) {
        for row in VECTOR_ROWS {
            for column in Bits(self.0[row]) {
                visit(Site::new(row, column));
            }
        }
    }

    /// Grows this set through `within` as far as it will go.
    #[inline(always)]
    pub fn flood(&mut self, within: &Rows) {
        for row in LAND {
            self.0[row] = fill_runs(self.0[row], within.0[row]);
        }
        loop {
            let mut grew = false;
            for row in LAND.chain(LAND.rev()) {
                let fresh = (self.0[row - 1] | self.0[row + 1]) & within.0[row] & !self.0[row];
                if fresh != 0 {
                    self.0[row] |= fill_runs(fresh, within.0[row]);
                    grew = true;
                }
            }
            if !grew || self == within {
                return;
            }
        }
    }
}

/// The runs of ones in `within` that hold a bit of `seeds`.
#[inline(always)]
fn fill_runs(seeds: u64, within: u64) -> u64 {
    // A carry fills upwards in one step; downwards takes doubling shifts.
    let mut filled = (within.wrapping_add(seeds) ^ within) & within | seeds;
    let mut open = within;
    for shift in [1, 2, 4, 8, 16, 32] {
        filled |= open & filled >> shift;
        open &= open >> shift;
    }
    filled
}

/// The positions of a word's ones, lowest first.
pub struct Bits(pub u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        (self.0 != 0).then(|| {
            let position = self.0.trailing_zeros() as usize;
            self.0 &= self.0 - 1;
            position
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_turns_corners_and_stops_at_walls() {
        let mut within = Rows::LAND;
        for step in 0..SIDE {
            within.remove(Site::on_land(step, 30));
            if step > 0 {
                within.remove(Site::on_land(step, 10));
            }
        }
        let mut reached = Rows::NONE;
        reached.insert(Site::on_land(49, 20));
        reached.flood(&within);
        assert!(reached.has(Site::on_land(49, 0)));
        assert_eq!(reached.count(), 30 * 50 - 49);
    }
}
