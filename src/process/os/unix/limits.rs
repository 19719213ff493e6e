//! The limits of `ulimit`, which children inherit from the user's shell.

use log::warn;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// The stack that every bot gets. macOS allows 16 KiB less than 64 MiB.
const STACK_BYTES: u64 = (64 << 20) - (16 << 10) * cfg!(target_os = "macos") as u64;

/// How many jobs the limit on open files leaves room for.
pub fn max_jobs(is_sandboxed: bool) -> usize {
    /// The lock, the results, the sockets that signals write to, and a few for passing work.
    const SHARED: u64 = 8;
    // Besides the standard streams, a shell or a scheduler may have left any number open.
    let open = std::fs::read_dir("/dev/fd").map_or(3, Iterator::count) as u64;
    // A supervisor's socket, and both ends of three pipes while a bot starts.
    // A second sandbox, and the start of a third, add their sockets and bubblewrap's streams.
    let each = if is_sandboxed { 15 } else { 7 };
    let limit = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    let jobs = limit.saturating_sub(open + SHARED) / each;
    jobs.try_into().unwrap_or(usize::MAX)
}

/// Sets the size of the stack for later children, and warns of each limit that may still hurt one.
pub fn settle_limits() {
    let set_stack = |current, maximum| setrlimit(Resource::Stack, Rlimit { current, maximum });
    let hard = getrlimit(Resource::Stack).maximum;
    if set_stack(Some(STACK_BYTES), hard.map(|hard| hard.max(STACK_BYTES))).is_err()
        && let Some(hard) = hard
    {
        let _ = set_stack(Some(hard), Some(hard));
        warn!(
            "bots get {} KiB of stack and not 64 MiB, so deep recursion may crash: \
             raise the hard limit, which `ulimit -H -s` shows",
            hard >> 10
        );
    }
    for (resource, flag, what) in [
        (Resource::As, 'v', "address space"),
        (Resource::Cpu, 't', "CPU time"),
        (Resource::Fsize, 'f', "the size of a file"),
    ] {
        if getrlimit(resource).current.unwrap_or(u64::MAX) < 1 << 40 {
            warn!(
                "bots inherit this shell's limit on {what}, so a sound one may crash: \
                 lift it with `ulimit -{flag} unlimited`"
            );
        }
    }
}
