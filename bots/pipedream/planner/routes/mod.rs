//! Routes, which are complete pipes from the source, and how to sample them.

mod lattice;
mod route;
mod sampler;

pub use self::lattice::{PIECES, TAIL};
#[cfg(test)]
pub use self::route::tests::small_loop;
pub use self::route::{HORIZON, Needs, Route, Sampled};
pub use self::sampler::{MOST_CARRIED, POOL_CAPACITY, PieceWeights, Sampler};
