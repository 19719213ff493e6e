//! Bots for Pentocity.

mod greedy;
mod heuristic;
pub mod planner;
mod random;

use tilejudge::bot::{Bot, Start};
use tilejudge::games::pentocity::{Pentocity, Variant};

use super::Error;

pub(super) fn create(
    name: &str,
    start: &Start,
    effort: Option<u32>,
) -> Result<Box<dyn Bot<Pentocity> + Send>, Error> {
    let rules = Variant::parse(&start.rules)?;
    let effort = effort.unwrap_or(planner::DEFAULT_EFFORT);
    Ok(match name {
        "random" => Box::new(random::Random::new(rules, start.bot_seed)),
        "greedy" => Box::new(greedy::Greedy::new(rules)),
        "heuristic" => Box::new(heuristic::Heuristic::new(rules)),
        "planner" => Box::new(planner::Planner::new(start, effort)),
        _ => return Err(Error::UnknownBot(name.to_owned())),
    })
}
