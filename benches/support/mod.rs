//! What the planners' benchmarks measure.

mod allocations;
mod clock;

pub use allocations::allocations;
pub use clock::cpu_time;
