//! Child processes: starting them, trading lines against a deadline, limits and killing.
//! All of the referee's OS code and `unsafe` is here.
//!
//! Each job has a [`Keeper`]: a small process that starts one child at a time and inherits its
//! orphans. So whatever a child leaves behind can be found, measured and killed, even after the
//! referee itself has been killed.

mod capture;
mod child;
mod cpu_meter;
mod executable;
mod host;
mod keeper;
mod launch;
mod lines;
mod link;
mod sandbox;
mod signals;
mod stopwatch;
mod toolchains;
mod tree;
mod warden;

pub use capture::Echo;
pub use child::{Overrun, Process, Remains, Trouble, Watch};
pub use host::{cores, has_stdout, max_jobs};
pub use keeper::{Keeper, SpawnError};
pub use launch::{Exit, Launch};
pub use lines::MAX_LINE_BYTES;
pub use sandbox::{Access, Confined, Sandbox, Sight};
pub use signals::{Interrupted, check_interrupt, handle_signals, set_cancelled};
pub use stopwatch::Charge;
pub use toolchains::{installation, needed_to_run};
pub use tree::CAN_MEASURE;
