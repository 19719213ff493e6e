//! The ways to cover one cell of a window: with a building, a pond, a field, a road or nothing.

use crate::bots::pentocity::planner::board::{
    HEIGHT, Outline, Patch, Site, StoredPatch, WIDTH, Window,
};
use crate::bots::simd::Lanes;

/// What the cells of an action become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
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
pub struct Action {
    pub cells: StoredPatch,
    /// The cells beside them.
    pub rim: StoredPatch,
    pub purpose: Purpose,
    pub corner: Site,
    /// The place, in the draft's order, of the cell that it was made to cover.
    pub anchor: usize,
}

/// An outline, ready to be moved anywhere in a window by one shift.
#[derive(Clone)]
pub struct ShapeMask {
    /// Its cells and its rim in the window's second column, at each of the eight rows below the
    /// first.
    rows: [[StoredPatch; 2]; 8],
    border: Vec<Site>,
    extent: (usize, usize),
}

impl ShapeMask {
    pub fn new(outline: &Outline) -> Self {
        let rows = std::array::from_fn(|row| {
            let corner = Site::new(row + 1, 2);
            [
                StoredPatch::with(outline.at(corner)),
                StoredPatch::with(outline.rim_at(corner)),
            ]
        });
        ShapeMask {
            rows,
            border: outline.border.clone(),
            extent: outline.extent,
        }
    }

    /// Adds each action that covers `site`, lies within `open` and has its whole rim in the window.
    #[inline(always)]
    pub fn cover<L: Lanes>(
        &self,
        (window, open): (Window, Patch<L>),
        (anchor, site): (usize, Site),
        purpose: Purpose,
        actions: &mut Vec<Action>,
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
                actions.push(Action {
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
