//! What the planners' benchmarks measure.

mod allocations;

pub use allocations::allocations;
