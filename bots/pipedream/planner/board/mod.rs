//! The grid, the tiles and the ooze.

mod grid;
mod position;

pub use self::grid::{
    CELLS, CROSS, Cells, DOWN, DOWN_LEFT, Entry, HORIZONTAL, LEFT, LEFT_UP, Layout, NO_TILE,
    OUTSIDE, PARTNERS, PLAYABLE, QUEUE, RIGHT, RIGHT_DOWN, SOURCE, TILES, UP, UP_RIGHT, VERTICAL,
    WIDTH, bit, count_tiles, each, is_open, neighbour,
};
pub use self::position::{CROSSING_POINTS, DESTROY_COST, ENTRY_POINTS, FLOW_PERIOD, Position};
