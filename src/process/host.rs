//! What this machine gives the referee: cores, descriptors and a stdout.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, OnceLock};

use rustix::process::{Resource, getrlimit};

/// The cores available, counting affinity and a container's quota.
pub fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// How many jobs the limit on open files leaves room for.
pub fn max_jobs() -> usize {
    /// The standard streams, the lock, the results and a few for passing work.
    const SHARED: u64 = 8;
    /// A keeper's socket, and both ends of three pipes while a bot starts.
    const EACH: u64 = 7;
    let limit = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    (limit.saturating_sub(SHARED) / EACH)
        .try_into()
        .unwrap_or(usize::MAX)
}

/// Keeps the calling thread, and what it starts, on the core for job number `job`.
#[cfg(target_os = "linux")]
pub(super) fn pin_thread(job: usize) -> io::Result<()> {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
    // Read before any thread is pinned.
    static ALLOWED: LazyLock<Vec<usize>> = LazyLock::new(|| {
        let allowed = sched_getaffinity(None).unwrap_or_default();
        (0..CpuSet::MAX_CPU)
            .filter(|&core| allowed.is_set(core))
            .collect()
    });
    cores();
    let mut only = CpuSet::new();
    only.set(
        *ALLOWED
            .iter()
            .cycle()
            .nth(job)
            .ok_or(io::ErrorKind::Unsupported)?,
    );
    Ok(sched_setaffinity(None, &only)?)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn pin_thread(_job: usize) -> io::Result<()> {
    Err(io::Error::other("--pin needs Linux"))
}

static HAS_STDOUT: AtomicBool = AtomicBool::new(true);

/// False if the referee was started with its stdout closed.
pub fn has_stdout() -> bool {
    HAS_STDOUT.load(Ordering::Relaxed)
}

/// Runs before Rust's own start-up, which hides a closed stdout by opening /dev/null in its place.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static PROBE_STDOUT: extern "C" fn() = {
    extern "C" fn probe() {
        // SAFETY: this only asks for a descriptor's flags.
        let flags = unsafe { libc::fcntl(libc::STDOUT_FILENO, libc::F_GETFD) };
        HAS_STDOUT.store(flags != -1, Ordering::Relaxed);
    }
    probe
};
