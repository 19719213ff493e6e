//! Bots for Pentocity.

mod greedy;
pub mod planner;
mod random;
mod siting;

pub use greedy::Greedy;
pub use random::Random;
