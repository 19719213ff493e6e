//! Linux and macOS. A job's supervisor is a process of its own, so it outlives a killed referee.

mod child;
mod executable;
mod messages;
mod supervisor;
mod tree;

#[cfg_attr(target_os = "linux", path = "linux.rs")]
mod system;

use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rustix::process::{Resource, getrlimit};

pub use child::{Child, Input, Output, Supervisor};
pub use executable::why_not_runnable;
pub use signal_hook::low_level::signal_name;
pub use std::os::unix::fs::symlink;
pub use supervisor::run_as_supervisor;
pub use system::{coarse_cpu_error, pin_thread};
pub use tree::Tree;

/// The signals that ask the referee to stop.
pub const STOP_SIGNALS: [i32; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];

/// Calls `on_stop`, on a thread of its own, when one of [`STOP_SIGNALS`] comes.
pub fn handle_signals(on_stop: fn()) -> anyhow::Result<()> {
    // SAFETY: only the default action and "ignore" are given, so no handler runs.
    let set_action = |signal, action| unsafe { libc::signal(signal, action) };
    // An inherited "ignore" would make children vanish before they are waited for.
    set_action(libc::SIGCHLD, libc::SIG_DFL);
    // A file size limit should fail a write with a message, as a full disk does.
    signal_hook::flag::register(libc::SIGXFSZ, Arc::default())?;
    let is_under_nohup = set_action(libc::SIGHUP, libc::SIG_DFL) == libc::SIG_IGN;
    ctrlc::set_handler(on_stop)?;
    if is_under_nohup {
        set_action(libc::SIGHUP, libc::SIG_IGN);
    }
    Ok(())
}

/// How many jobs the limit on open files leaves room for.
pub fn max_jobs() -> usize {
    /// The standard streams, the lock, the results and a few for passing work.
    const SHARED: u64 = 8;
    /// A supervisor's socket, and both ends of three pipes while a bot starts.
    const EACH: u64 = 7;
    let limit = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    let jobs = limit.saturating_sub(SHARED) / EACH;
    jobs.try_into().unwrap_or(usize::MAX)
}

/// What a user can do about an error of the system's.
pub fn advice(error: &io::Error) -> Option<&'static str> {
    (error.raw_os_error() == Some(libc::EMFILE)).then_some("raise `ulimit -n`")
}

pub fn is_executable(file: &Metadata) -> bool {
    file.mode() & 0o111 != 0
}

/// When a file last changed. Unlike its modification time, a copy cannot keep this.
pub fn changed_at(file: &Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(file.ctime() as u64, file.ctime_nsec() as u32)
}
