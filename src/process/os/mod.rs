//! All calls to the operating system. Each system gives the same items:
//!
//! | Item | Job |
//! |---|---|
//! | `Spawner` | starts a `Child`, and sees that nothing of it outlives the referee |
//! | `Child` | waits for its pipes or its end, asks it to exit, and kills it |
//! | `Input`, `Output` | pipes whose reads and writes never block |
//! | `Tree` | measures a child and all that it has started |
//! | functions | signals, cores, limits, and what files say about themselves |

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub use windows::*;

#[cfg(not(target_os = "linux"))]
mod not_linux;
#[cfg(not(target_os = "linux"))]
pub use not_linux::*;

use std::collections::HashMap;
use std::time::Duration;

use super::Exit;

/// Whether a job can be kept on one core.
pub const CAN_PIN: bool = cfg!(not(target_os = "macos"));
/// Whether bubblewrap exists for this system.
pub const HAS_SANDBOX: bool = cfg!(target_os = "linux");
/// A locale with UTF-8 and no regional habits. Windows takes none from variables.
pub const UTF8_LOCALE: &str = if cfg!(target_os = "macos") {
    "en_US.UTF-8"
} else {
    "C.UTF-8"
};
/// Whether users type commands into PowerShell, and a backslash in a path is a separator.
pub const IS_WINDOWS: bool = cfg!(windows);

/// The referee's ends of a child's standard streams. Each is `None` once it is closed.
pub struct Pipes {
    pub stdin: Option<Input>,
    pub stdout: Option<Output>,
    pub stderr: Option<Output>,
}

/// What to wait for, besides stderr and the child's end.
#[derive(Clone, Copy)]
pub struct Interest {
    pub stdout: bool,
    pub room_in_stdin: bool,
}

/// The pipes that have bytes to read, or have closed.
#[derive(Default)]
pub struct Ready {
    pub stdout: bool,
    pub stderr: bool,
}

/// A child and all that it started are gone.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Ended {
    pub exit: Exit,
    pub cpu: Duration,
}

/// How one thread has fared with the scheduler.
#[derive(Clone, Copy, Default)]
pub struct ThreadTimes {
    pub id: u32,
    pub ran: Duration,
    /// Its finished waits for a core, where the system counts them.
    pub waited: Option<Duration>,
    /// Whether it is running or waiting for a core.
    pub is_runnable: bool,
}

/// What a `Tree` is using.
#[derive(Default)]
pub struct Usage {
    /// The exact time of each living process, by its id.
    pub living_cpu: HashMap<u32, Duration>,
    /// The rest, which the system counts in coarse ticks.
    pub coarse_cpu: Duration,
    pub resident_bytes: u64,
}
