//! Bots for Pentocity.

mod greedy;
mod random;
mod siting;

pub use greedy::Greedy;
pub use random::Random;
