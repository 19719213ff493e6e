//! Bots for Pentocity.

mod greedy;
pub mod planner;
mod random;
mod siting;

use tilejudge::bot::{Bot, Start};
use tilejudge::games::pentocity::Pentocity;

use super::Error;

pub(super) fn create(
    name: &str,
    start: &Start,
    effort: Option<u32>,
) -> Result<Box<dyn Bot<Pentocity> + Send>, Error> {
    let effort = effort.unwrap_or(planner::DEFAULT_EFFORT);
    Ok(match name {
        "random" => Box::new(random::Random::new(start)),
        "greedy" => Box::new(greedy::Greedy::new(start)),
        "planner" => Box::new(planner::Planner::new(start, effort)),
        _ => return Err(Error::UnknownBot(name.to_owned())),
    })
}
