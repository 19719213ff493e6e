//! Child processes: starting them, trading lines against a deadline, limits and killing.
//!
//! Each job has a [`Supervisor`], which starts its children and keeps track of all that
//! a child starts. So whatever it leaves behind can be measured and killed, even if the referee
//! itself is killed. Deadlines, clocks, line reading and the steps of stopping a child are the
//! same on every system. The system calls, and all of the referee's `unsafe`, are in [`os`].

mod child;
pub mod command_line;
mod copy;
mod cpu_clock;
mod interrupt;
mod launch;
mod lines;
mod os;
mod output;
mod rename;
mod sandbox;
mod shortage;
mod stopwatch;
mod supervisor;
mod wall_clock;

pub use child::{Completed, ExchangeError, OutOfMemory, Overrun, Process, SpawnOptions};
pub use copy::{copy_entry, copy_file, copy_tree, link};
/// Unlike the standard one, it gives no `\\?\` path on Windows, which many programs cannot use.
pub use dunce::canonicalize;
pub use interrupt::{Interrupted, check_interrupt, handle_signals, set_cancelled};
pub use launch::{Cap, Caps, Exit, Launch, User};
pub use lines::MAX_LINE_BYTES;
pub use os::{
    CAN_PIN, UTF8_LOCALE, advice, is_executable, is_unsupported, make_executable, max_jobs,
    process_room, program_file, run_as_supervisor,
};
pub use output::Echo;
pub use rename::rename;
pub use sandbox::{Sandbox, SandboxOptions, SandboxPaths};
pub use shortage::{check_disk, check_shortage, check_writable, is_shortage, mentions_shortage};
pub use supervisor::{SpawnError, Supervisor, cores};
