//! Which shapes will be requested, and so what a plot for each is worth.

mod catalogue;
mod change_point;
mod prices;

pub use self::catalogue::{Catalogue, SHAPES, SIGNALS};
pub use self::change_point::ChangePointModel;
pub use self::prices::{Price, Pricing};
