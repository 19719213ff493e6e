//! What a plan is made of: strips of land, plots, and the states and actions of the beam search.

mod actions;
mod plots;
mod state;
mod strips;

pub use self::actions::{Action, Purpose, ShapeMask};
pub use self::plots::{Plot, PlotBuilder};
pub use self::state::{BeamState, StoredState};
pub use self::strips::{MOST_CELLS, Stretch, Strip, Sweep};
