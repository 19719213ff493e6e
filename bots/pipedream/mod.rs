//! Bots for Pipe Dream.

mod greedy;
mod heuristic;
pub mod planner;
mod random;

use tilejudge::bot::{Bot, Start};
use tilejudge::games::pipedream::{PipeDream, SIDE, SOURCE, Variant, View};

use super::Error;

pub(super) fn create(
    name: &str,
    start: &Start,
    effort: Option<u32>,
) -> Result<Box<dyn Bot<PipeDream> + Send>, Error> {
    let rules = Variant::parse(&start.rules)?;
    let effort = effort.unwrap_or(planner::DEFAULT_EFFORT);
    Ok(match name {
        "random" => Box::new(random::Random::new(start)),
        "greedy" => Box::new(greedy::Greedy),
        "heuristic" => Box::new(heuristic::Heuristic::new(rules)),
        "planner" => Box::new(planner::Planner::new(start, effort)),
        _ => return Err(Error::UnknownBot(name.to_owned())),
    })
}

/// The `(x, y)` of every cell that can take a tile.
fn empty_cells(view: &View) -> impl Iterator<Item = (i32, i32)> {
    let all = (0..SIDE as i32).flat_map(|y| (0..SIDE as i32).map(move |x| (x, y)));
    all.filter(|&(x, y)| (x, y) != SOURCE && view.board[y as usize][x as usize].is_none())
}
