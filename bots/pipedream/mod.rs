//! Bots for Pipe Dream.

mod greedy;
pub mod planner;
mod random;

pub use greedy::Greedy;
pub use random::Random;

use tilejudge::games::pipedream::{SIDE, SOURCE, View};

/// The `(x, y)` of every cell that can take a tile.
fn empty_cells(view: &View) -> impl Iterator<Item = (i32, i32)> {
    let all = (0..SIDE as i32).flat_map(|y| (0..SIDE as i32).map(move |x| (x, y)));
    all.filter(|&(x, y)| (x, y) != SOURCE && view.board[y as usize][x as usize].is_none())
}
