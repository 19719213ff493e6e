//! All calls to the operating system. Each system gives the same items:
//!
//! | Item | Job |
//! |---|---|
//! | `Spawner` | starts a `Child`, and sees that nothing of it outlives the referee |
//! | `Child` | writes to a child without blocking, waits for its output or its end, and kills it |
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

/// The most that one read takes from a child's pipe.
const READ_BYTES: usize = 16 << 10;
/// This many reads empty the largest pipe, of 1 MiB. The bound is for a child that keeps writing.
pub const READS_TO_DRAIN: usize = 64;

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
