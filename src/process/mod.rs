//! Child processes: starting them, trading lines against a deadline, limits and killing.
//!
//! Each job has a [`Supervisor`], which starts one child at a time and keeps track of all that
//! the child starts. So whatever it leaves behind can be measured and killed, even if the referee
//! itself is killed. Deadlines, clocks, line reading and the steps of stopping a child are the
//! same on every system. The system calls, and all of the referee's `unsafe`, are in [`os`].

mod capture;
mod child;
mod cpu_meter;
mod interrupt;
mod launch;
mod lines;
mod os;
mod sandbox;
mod stopwatch;
mod supervisor;
mod toolchains;

pub use capture::Echo;
pub use child::{ExchangeError, Finished, Overrun, Process, Watch};
pub use interrupt::{Interrupted, check_interrupt, handle_signals, set_cancelled};
pub use launch::{Exit, Launch};
pub use lines::MAX_LINE_BYTES;
pub use os::{advice, changed_at, is_executable, max_jobs, run_as_supervisor};
pub use sandbox::{Access, Confined, Sandbox, Sight};
pub use stopwatch::Charge;
pub use supervisor::{SpawnError, Supervisor, cores};
pub use toolchains::{installation, needed_to_run};
