//! The part of the land around a building: all that is looked at to value a move.

use std::ops::Range;

use super::bitboard::{Bitboard, Bits, LAND, Site};
use super::patch::{HEIGHT, Patch, StoredPatch, WIDTH};
use super::pieces::Outline;
use crate::bots::simd::{Lanes, ROW_BITS};

/// Windows start on a coarse grid, so that nearby moves share one, and its value before the move.
const STRIDE: (usize, usize) = (4, 3);
/// Where the first window starts: it takes in the road round the land, and its gutter is beyond.
const FIRST: (usize, usize) = (LAND.start - 1, LAND.start - 2);
const DOWN: usize = (LAND.end + 1 - HEIGHT - FIRST.0).div_ceil(STRIDE.0) + 1;
const ACROSS: usize = (LAND.end + 1 - WIDTH - FIRST.1).div_ceil(STRIDE.1) + 1;
pub const WINDOWS: usize = DOWN * ACROSS;

/// The gutter's bit of each row of a patch.
const ROW_STARTS: [[u64; 8]; HEIGHT] = {
    let mut starts = [[0; 8]; HEIGHT];
    let mut row = 0;
    while row < HEIGHT {
        starts[row][row % 8] = 1 << (row / 8 * WIDTH);
        row += 1;
    }
    starts
};

#[derive(Clone, Copy, Default)]
pub struct Window {
    pub number: usize,
    top: usize,
    left: usize,
}

impl Window {
    /// The window whose middle is nearest to that of a building.
    #[inline(always)]
    pub fn around(outline: &Outline, corner: Site) -> Self {
        let (height, width) = outline.extent;
        let top = (2 * corner.row() + height + STRIDE.0).saturating_sub(HEIGHT + 2 * FIRST.0);
        let left = (2 * corner.column() + width + STRIDE.1).saturating_sub(WIDTH + 1 + 2 * FIRST.1);
        let down = (top / (2 * STRIDE.0)).min(DOWN - 1);
        let across = (left / (2 * STRIDE.1)).min(ACROSS - 1);
        Window {
            number: down * ACROSS + across,
            top: FIRST.0 + down * STRIDE.0,
            left: FIRST.1 + across * STRIDE.1,
        }
    }

    /// The window that starts nearest to a row and a column. It has no number.
    pub fn at(top: usize, left: usize) -> Self {
        Window {
            number: WINDOWS,
            top: top.clamp(FIRST.0, LAND.end + 1 - HEIGHT),
            left: left.clamp(FIRST.1, LAND.end + 1 - WIDTH),
        }
    }

    /// Visits the numbers of the windows that show `site`, a run at a time.
    #[inline(always)]
    pub fn showing(site: Site, mut visit: impl FnMut(Range<usize>)) {
        let along = |offset: usize, length: usize, stride: usize, count: usize| {
            (offset + stride).saturating_sub(length) / stride..count.min(offset / stride + 1)
        };
        let across = along(site.column() - FIRST.1 - 1, WIDTH - 1, STRIDE.1, ACROSS);
        for down in along(site.row() - FIRST.0, HEIGHT, STRIDE.0, DOWN) {
            visit(down * ACROSS + across.start..down * ACROSS + across.end);
        }
    }

    /// The row and column of `site` in a patch.
    #[inline(always)]
    pub fn locate(self, site: Site) -> (usize, usize) {
        (site.row() - self.top, site.column() - self.left)
    }

    #[inline(always)]
    pub fn shows(self, site: Site) -> bool {
        site.row().wrapping_sub(self.top) < HEIGHT
            && site.column().wrapping_sub(self.left + 1) < WIDTH - 1
    }

    #[inline(always)]
    pub fn cut<L: Lanes>(self, rows: &Bitboard) -> Patch<L> {
        let columns = Patch(L::splat((1 << ROW_BITS) - 2));
        let mut patch = Patch::none();
        for third in 0..3 {
            let words = Patch(rows.eight_from::<L>(self.top + 8 * third));
            patch = patch | (words.left(self.left) & columns).right(third * WIDTH);
        }
        patch
    }

    /// Those of `sites` that the window shows.
    #[inline(always)]
    pub fn patch<L: Lanes>(self, sites: impl IntoIterator<Item = Site>) -> Patch<L> {
        let mut patch = Patch::none();
        for site in sites {
            if self.shows(site) {
                let start = Patch(L::load(&ROW_STARTS[site.row() - self.top]));
                patch = patch | start.right(site.column() - self.left);
            }
        }
        patch
    }

    /// Whether `site` is in the patch that has these words.
    #[inline(always)]
    pub fn has(self, words: &[u64; 8], site: Site) -> bool {
        self.shows(site) && {
            let (row, column) = (site.row() - self.top, site.column() - self.left);
            words[row % 8] >> (row / 8 * WIDTH + column) & 1 == 1
        }
    }

    #[inline(always)]
    pub fn for_each<L: Lanes>(self, patch: Patch<L>, mut visit: impl FnMut(Site)) {
        if patch.is_empty() {
            return;
        }
        for (lane, word) in patch.0.words().into_iter().enumerate() {
            for bit in Bits(word) {
                visit(self.site(lane, bit));
            }
        }
    }

    pub fn sites(self, patch: &StoredPatch) -> impl Iterator<Item = Site> + Clone {
        (patch.0.iter().enumerate())
            .flat_map(move |(lane, &word)| Bits(word).map(move |bit| self.site(lane, bit)))
    }

    #[inline(always)]
    fn site(self, lane: usize, bit: usize) -> Site {
        Site::new(self.top + lane + bit / WIDTH * 8, self.left + bit % WIDTH)
    }
}

#[cfg(test)]
mod tests {
    use crate::bots::pentocity::planner::board::Piece;

    use super::*;

    #[test]
    fn a_window_shows_its_building_and_is_known_to_show_each_of_its_cells() {
        let dot = Piece::factory(1, 1);
        let sites = || LAND.flat_map(|row| LAND.map(move |column| Site::new(row, column)));
        for site in sites() {
            let mut showing = [false; WINDOWS];
            Window::showing(site, |numbers| showing[numbers].fill(true));
            assert!(Window::around(&dot.outlines[0], site).shows(site));
            for window in sites()
                .step_by(7)
                .map(|it| Window::around(&dot.outlines[0], it))
            {
                assert_eq!(showing[window.number], window.shows(site));
            }
        }
    }
}
