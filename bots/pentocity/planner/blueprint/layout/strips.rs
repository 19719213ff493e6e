//! Which land is planned next. Residences take strips from the left and fill each from the bottom;
//! factories take them from the right and fill each from the top. A strip is about as wide as one
//! road can serve, and the tuned drafts tend to put that road along its far side.

use crate::bots::pentocity::planner::board::{
    Bitboard, HEIGHT, SIDE, Site, Terrain, WIDTH, Window,
};

/// The columns before a strip's first in which it also plans the cells that the last strip left.
const BEHIND: usize = 3;
/// A strip also takes the columns beyond it if they are no more than this.
const ABSORBED: usize = 2;
/// The most rows of a stretch, which with its buildings must fit in a window.
const LONGEST: usize = 15;
/// The most cells in a stretch.
pub const MOST_CELLS: usize = 130;

/// Counts rows and columns from the corner where one kind of building starts.
#[derive(Clone, Copy)]
pub struct Sweep(pub Terrain);

impl Sweep {
    pub fn site(self, along: usize, across: usize) -> Site {
        match self.0 {
            Terrain::Residence => Site::on_land(SIDE - 1 - along, across),
            _ => Site::on_land(along, SIDE - 1 - across),
        }
    }

    fn count(self, cells: &Bitboard, across: usize) -> usize {
        (0..SIDE)
            .filter(|&along| cells.has(self.site(along, across)))
            .count()
    }

    /// The columns of a strip that must be settled, all its columns, and the cells of a stretch.
    fn sizes(self) -> (usize, usize, usize) {
        match self.0 {
            Terrain::Residence => (7, 8, 100),
            _ => (9, 11, MOST_CELLS),
        }
    }

    /// The first columns that hold `area` cells of `usable`.
    pub fn reserve(self, usable: &Bitboard, mut area: usize) -> Bitboard {
        let mut columns = 0;
        for across in 0..SIDE {
            columns |= u64::from(area > 0) << self.site(0, across).column();
            area = area.saturating_sub(self.count(usable, across));
        }
        Bitboard::build(|_| columns)
    }
}

pub struct Strip {
    /// The cells that are still to settle.
    pub cells: Bitboard,
    sweep: Sweep,
    /// From this column on, a draft may leave cells to the next strip.
    optional: usize,
}

/// The part of a strip that one draft settles.
#[derive(Default)]
pub struct Stretch {
    /// Each cell, and whether it may be left to the next strip.
    pub order: Vec<(Site, bool)>,
    pub window: Window,
    pub ends_strip: bool,
}

impl Strip {
    pub fn none(sweep: Sweep) -> Self {
        Strip {
            cells: Bitboard::NONE,
            sweep,
            optional: SIDE,
        }
    }

    /// The first strip of the `free` land, leaving out pockets too small to plan.
    pub fn cut(sweep: Sweep, free: &Bitboard) -> Self {
        let middles = free.middles();
        let open = Bitboard::build(|row| {
            let column = middles.0[row - 1] | middles.0[row] | middles.0[row + 1];
            column | column << 1 | column >> 1
        });
        let counts: [_; SIDE] = std::array::from_fn(|across| sweep.count(&open, across));
        let most = counts.into_iter().max().unwrap_or(0);
        let is_mostly_open = |count: &&usize| 2 * **count > most;
        let first = counts.iter().take_while(|it| !is_mostly_open(it)).count();
        let room = counts[first..].iter().take_while(is_mostly_open).count();
        let (mut firm, mut width, _) = sweep.sizes();
        if room <= width + ABSORBED {
            width = width.max(room + 1);
            firm = width;
        }
        let columns = (first.saturating_sub(BEHIND)..SIDE.min(first + width))
            .fold(0, |all, across| all | 1 << sweep.site(0, across).column());
        let near = Bitboard::build(|row| open.0[row] | open.beside(row));
        let cells = Bitboard::build(|row| free.0[row] & columns & (near.0[row] | near.beside(row)));
        Strip {
            cells,
            sweep,
            optional: first + firm,
        }
    }

    /// Fills `stretch` with the next cells that are still `usable`, and says if there are any.
    pub fn next_stretch(&mut self, usable: &Bitboard, stretch: &mut Stretch) -> bool {
        let (sweep, optional, order) = (self.sweep, self.optional, &mut stretch.order);
        self.cells = Bitboard::build(|row| self.cells.0[row] & usable.0[row]);
        let is_left = |along: &usize| self.cells.0[sweep.site(*along, 0).row()] != 0;
        order.clear();
        let Some(start) = (0..SIDE).find(is_left) else {
            return false;
        };
        let places = (start..SIDE.min(start + LONGEST)).flat_map(|along| {
            (0..SIDE).map(move |across| (sweep.site(along, across), across >= optional))
        });
        order.extend(
            places
                .filter(|&(site, _)| self.cells.has(site))
                .take(sweep.sizes().2),
        );
        stretch.ends_strip = order.len() == self.cells.count() as usize;

        // The window shows a little of what is settled, and as much as it can of the open land.
        let (row, columns) = (
            order[0].0.row(),
            order.iter().map(|(site, _)| site.column()),
        );
        stretch.window = match sweep.0 {
            Terrain::Residence => Window::at(
                (row + 4).saturating_sub(HEIGHT),
                columns.min().unwrap_or(0) - 3,
            ),
            _ => Window::at(
                row - 3,
                (columns.max().unwrap_or(0) + 3).saturating_sub(WIDTH),
            ),
        };
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_starts_in_its_own_corner_and_within_its_window() {
        for (kind, corner) in [(Terrain::Residence, (49, 0)), (Terrain::Factory, (0, 49))] {
            let (mut strip, mut stretch) =
                (Strip::cut(Sweep(kind), &Bitboard::LAND), Stretch::default());
            assert!(strip.next_stretch(&Bitboard::LAND, &mut stretch));
            assert_eq!(stretch.order[0], (Site::on_land(corner.0, corner.1), false));
            assert!(
                stretch
                    .order
                    .iter()
                    .all(|&(site, _)| stretch.window.shows(site))
            );
            assert!(!stretch.ends_strip);
            assert!(!strip.next_stretch(&Bitboard::NONE, &mut stretch));
        }
    }
}
