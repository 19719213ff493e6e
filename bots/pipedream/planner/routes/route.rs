//! A route: one complete pipe from the source, and what the board still lacks of it.

use super::lattice::TAIL;
use crate::bots::pipedream::planner::board::{
    CROSS, CROSSING_POINTS, Cells, ENTRY_POINTS, Entry, HORIZONTAL, Layout, OUTSIDE, Position,
    SOURCE, TILES, VERTICAL, bit,
};

/// How many of the ooze's coming entries have their deadlines checked. Later ones are 48 actions
/// away, by when nearly every cell is averaged.
pub const HORIZON: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Route {
    /// The cells that must hold each tile. Every cross is passed twice.
    pub tiles: [Cells; TILES],
    /// All of those cells.
    pub cells: Cells,
    /// The last entry, into a cell where any open tile will do; `OUTSIDE` if there is none.
    pub tail: Entry,
    /// The tile in each cell.
    pub layout: Layout,
    /// The cells that the ooze enters next, as of the last `follow`. A cell is listed only once,
    /// and `OUTSIDE` fills the other places.
    pub ahead: [u8; HORIZON],
}

/// What a position lacks of a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs {
    /// The number of each tile still to be placed.
    pub counts: [u8; TILES],
    /// The cells that wait for them.
    pub cells: Cells,
    /// How many of those cells hold another tile, which must be destroyed.
    pub blocked: u8,
}

impl Route {
    /// `pieces` has the cells of each lattice piece, and `layout` the tile in each cell.
    #[inline(always)]
    pub fn new(pieces: &[Cells], layout: &Layout, ooze: Entry) -> Self {
        let tiles: [Cells; TILES] = std::array::from_fn(|tile| pieces[tile]);
        let mut route = Route {
            tiles,
            cells: tiles.iter().fold(0, |all, cells| all | cells),
            tail: Entry {
                cell: OUTSIDE,
                side: 0,
            },
            layout: *layout,
            ahead: [OUTSIDE; HORIZON],
        };
        for side in 0..4 {
            let cells = pieces[usize::from(TAIL + side)] & !bit(SOURCE);
            if cells != 0 {
                let cell = cells.trailing_zeros() as u8;
                route.tail = Entry { cell, side };
            }
        }
        route.follow(ooze);
        route
    }

    /// Lists the route's next cells from where the ooze stands.
    #[inline(always)]
    pub fn follow(&mut self, mut ooze: Entry) {
        self.ahead = [OUTSIDE; HORIZON];
        let mut listed = 0;
        for step in &mut self.ahead {
            let Some(next) = ooze.next_on(&self.layout) else {
                break;
            };
            *step = if listed & bit(ooze.cell) == 0 {
                ooze.cell
            } else {
                OUTSIDE
            };
            listed |= bit(ooze.cell);
            ooze = next;
        }
    }

    /// The score of the finished route, without its tail.
    #[inline(always)]
    pub fn points(&self) -> i32 {
        ENTRY_POINTS * self.cells.count_ones() as i32
            + CROSSING_POINTS * self.tiles[usize::from(CROSS)].count_ones() as i32
    }

    /// The cells of the route that `tile` would serve. A cross can replace a straight.
    #[inline(always)]
    pub fn served_by(&self, tile: u8) -> Cells {
        let straights = self.tiles[usize::from(VERTICAL)] | self.tiles[usize::from(HORIZONTAL)];
        self.tiles[usize::from(tile)] | if tile == CROSS { straights } else { 0 }
    }

    #[inline(always)]
    pub fn needs(&self, position: &Position) -> Needs {
        let mut needs = Needs {
            counts: [0; TILES],
            cells: 0,
            blocked: 0,
        };
        for tile in 0..TILES {
            let mut lacking = self.tiles[tile] & !position.tiles[tile];
            if matches!(tile as u8, VERTICAL | HORIZONTAL) {
                lacking &= !position.tiles[usize::from(CROSS)];
            }
            needs.counts[tile] = lacking.count_ones() as u8;
            needs.cells |= lacking;
        }
        needs.blocked = (needs.cells & !position.empty).count_ones() as u8;
        needs
    }

    /// Whether the ooze has kept to the route so far.
    #[inline(always)]
    pub fn is_open(&self, position: &Position) -> bool {
        position.flooded & (self.needs(position).cells | !self.cells) == 0
    }

    /// A bit for each place in `ahead` whose cell lacks its tile.
    #[inline(always)]
    pub fn gaps(&self, needs: &Needs) -> u64 {
        let mut gaps = 0;
        for (step, &cell) in self.ahead.iter().enumerate() {
            gaps |= (needs.cells >> (cell & 63) & 1) << step;
        }
        gaps
    }

    /// Tells routes apart, all but certainly.
    #[inline(always)]
    pub fn fingerprint(&self) -> u64 {
        (self.tiles.iter()).fold(u64::from(self.tail.cell), |hash, &cells| {
            (hash.rotate_left(29) ^ cells).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        })
    }
}

/// A route in a weighted sample.
#[derive(Clone, Copy, Debug)]
pub struct Sampled {
    pub route: Route,
    /// The base-2 logarithm of the number of routes that this one stands for.
    pub stands_for: f32,
}

#[cfg(test)]
pub mod tests {
    use crate::bots::pipedream::planner::board::{DOWN_LEFT, LEFT_UP, NO_TILE, RIGHT, RIGHT_DOWN};

    use super::*;

    /// `+ c z q` at (3, 2), (3, 1), (4, 1) and (4, 2), with its tail at (2, 2).
    pub fn small_loop() -> Route {
        let (mut pieces, mut layout) = ([0; 16], [NO_TILE; 64]);
        for (cell, tile) in [
            (17, CROSS),
            (10, RIGHT_DOWN),
            (11, DOWN_LEFT),
            (18, LEFT_UP),
        ] {
            pieces[usize::from(tile)] = bit(cell);
            layout[usize::from(cell)] = tile;
        }
        pieces[usize::from(TAIL + RIGHT)] = bit(16);
        Route::new(&pieces, &layout, Entry::FIRST)
    }

    #[test]
    fn a_route_knows_its_score_and_its_way() {
        let route = small_loop();
        assert_eq!(route.points(), 15);
        assert_eq!(
            route.tail,
            Entry {
                cell: 16,
                side: RIGHT
            }
        );
        assert_eq!(route.ahead[..6], [17, 10, 11, 18, OUTSIDE, OUTSIDE]);
    }

    #[test]
    fn needs_leave_out_what_is_laid_and_count_what_is_in_the_way() {
        let position = Position::opening().with(10, RIGHT_DOWN).with(11, CROSS);
        let expected = Needs {
            counts: [1, 0, 0, 1, 0, 0, 1],
            cells: bit(17) | bit(11) | bit(18),
            blocked: 1,
        };
        assert_eq!(small_loop().needs(&position), expected);
    }
}
