//! The ways to cover one cell of a window: with a building, a pond, a field, a road or nothing.

use super::super::amenities::TETROMINOES;
use super::super::grid::Site;
use super::super::patch::{HEIGHT, Patch, Stored, WIDTH};
use super::super::pieces::Outline;
use super::super::vector::Lanes;
use super::super::window::Window;
use super::brief::Brief;

/// What the cells of a stamp become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// A plot for a shape of the catalogue, in one of its rotations.
    Plot {
        shape: u8,
        rotation: u8,
    },
    /// Water or park. A single cell must join a pond or field that stands.
    Amenity {
        kind: u8,
        size: u8,
    },
    Road,
    /// The cell stays empty for good.
    Waste,
    /// The cell is left to the next strip.
    Leave,
}

/// An outline at one place in a window.
#[derive(Clone, Copy)]
pub struct Stamp {
    pub cells: Stored,
    /// The cells beside them.
    pub rim: Stored,
    pub purpose: Use,
    pub corner: Site,
    /// The place, in the draft's order, of the cell that it was made to cover.
    pub anchor: usize,
}

/// An outline, ready to be moved anywhere in a window by one shift.
#[derive(Clone)]
pub struct Stencil {
    /// Its cells and its rim in the window's second column, at each of the eight rows below the first.
    rows: [[Stored; 2]; 8],
    border: Vec<Site>,
    extent: (usize, usize),
}

impl Stencil {
    pub fn new(outline: &Outline) -> Self {
        let rows = std::array::from_fn(|row| {
            let corner = Site::new(row + 1, 2);
            [
                Stored::with(outline.at(corner)),
                Stored::with(outline.rim_at(corner)),
            ]
        });
        Stencil {
            rows,
            border: outline.border.clone(),
            extent: outline.extent,
        }
    }

    /// Adds each stamp that covers `site`, lies within `open` and has its whole rim in the window.
    #[inline(always)]
    fn cover<L: Lanes>(
        &self,
        (window, open): (Window, Patch<L>),
        (anchor, site): (usize, Site),
        purpose: Use,
        stamps: &mut Vec<Stamp>,
    ) {
        let (row, column) = window.locate(site);
        let (height, width) = self.extent;
        for cell in &self.border {
            let (down, across) = (
                row.wrapping_sub(cell.row() + 1),
                column.wrapping_sub(cell.column() + 2),
            );
            if down >= HEIGHT - 1 - height || across >= WIDTH - 2 - width {
                continue;
            }
            let ([cells, rim], shift) = (&self.rows[down % 8], down / 8 * WIDTH + across);
            let cells = cells.load::<L>().right(shift);
            if (cells - open).is_empty() {
                stamps.push(Stamp {
                    cells: cells.store(),
                    rim: rim.load::<L>().right(shift).store(),
                    purpose,
                    corner: Site(site.0 - cell.0),
                    anchor,
                });
            }
        }
    }
}

/// The stencils that every draft has.
pub struct Kit {
    dot: Stencil,
    /// One more cell for a pond or a field, and then new ones; each with its size.
    groups: Vec<(Stencil, u8)>,
}

impl Kit {
    pub fn new() -> Self {
        let dot: &[(i16, i16)] = &[(0, 0)];
        // The last tetromino, the square, has too short a shore to be worth trying.
        let shapes = [dot]
            .into_iter()
            .chain(TETROMINOES[..6].iter().map(|cells| &cells[..]));
        let groups: Vec<_> = shapes
            .flat_map(Outline::rotations)
            .map(|outline| (Stencil::new(&outline), outline.cells.len() as u8))
            .collect();
        Kit {
            dot: groups[0].0.clone(),
            groups,
        }
    }

    /// Adds every stamp that covers an anchor and lies within `open`. No plot takes `barred` cells.
    #[inline(always)]
    pub fn cover<L: Lanes>(
        &self,
        brief: &Brief,
        anchor: usize,
        (open, barred): (Patch<L>, Patch<L>),
        stamps: &mut Vec<Stamp>,
    ) {
        let (site, is_optional) = brief.stretch.order[anchor];
        let (window, at) = (brief.stretch.window, (anchor, site));
        for ((shape, entry), price) in (0..).zip(&brief.catalogue.entries).zip(brief.prices) {
            for (rotation, stencil) in (0..).zip(&entry.stencils).filter(|_| price.is_some()) {
                let purpose = Use::Plot { shape, rotation };
                stencil.cover((window, open - barred), at, purpose, stamps);
            }
        }
        if brief.earns() {
            let first = stamps.len();
            for &(ref stencil, size) in &self.groups {
                stencil.cover((window, open), at, Use::Amenity { kind: 0, size }, stamps);
            }
            // A field fits wherever a pond does.
            let ponds = first..stamps.len();
            stamps.extend_from_within(ponds.clone());
            for stamp in &mut stamps[ponds] {
                if let Use::Amenity { kind, .. } = &mut stamp.purpose {
                    *kind = 1;
                }
            }
        }
        for &purpose in &[Use::Road, Use::Waste, Use::Leave][..2 + usize::from(is_optional)] {
            self.dot.cover((window, open), at, purpose, stamps);
        }
    }
}
