//! The network's inputs: named numbers about the board, the good routes, each tile and each cell.

mod board;
mod cell;
mod declare;
mod observation;
mod route;
mod tile;
mod votes;

pub use self::board::BoardFeatures;
pub use self::cell::{CellContext, CellFeatures, Wants};
pub use self::observation::Observation;
pub use self::route::{DemandFeatures, RouteFeatures};
pub use self::tile::TileFeatures;
