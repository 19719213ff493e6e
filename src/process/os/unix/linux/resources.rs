//! Whether the machine is short of processes or memory.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use procfs::process::{Process, all_processes};
use procfs::{Current, LoadAverage};
use rustix::process::{Resource, getrlimit, getuid};

/// The room under `ulimit -u` and the limits of control groups, in threads, up to `wanted`.
pub fn process_room(wanted: u64) -> u64 {
    let limits = [under_user_limit(wanted), under_group_limits()];
    limits.into_iter().flatten().fold(wanted, u64::min)
}

fn under_user_limit(wanted: u64) -> Option<u64> {
    let limit = getrlimit(Resource::Nproc).current?;
    // The kernel does not limit root. The machine's total spares a scan, unless the limit is near.
    if getuid().is_root() || limit >= wanted + u64::from(LoadAverage::current().ok()?.max) {
        return None;
    }
    let is_ours = |process: &Process| process.uid().is_ok_and(|id| id == getuid().as_raw());
    let ours = all_processes().ok()?.flatten().filter(is_ours);
    let threads = ours.flat_map(|process| process.stat().map(|stat| stat.num_threads as u64));
    Some(limit.saturating_sub(threads.sum()))
}

/// Docker, Slurm and systemd set these.
fn under_group_limits() -> Option<u64> {
    let number = |file| read_to_string(file).ok()?.trim().parse::<u64>().ok();
    let room = |group: &Path| {
        Some(number(group.join("pids.max"))?.saturating_sub(number(group.join("pids.current"))?))
    };
    let groups = control_groups("pids");
    groups
        .iter()
        .flat_map(|it| it.ancestors())
        .filter_map(room)
        .min()
}

/// The folders of the referee's control groups that may have this controller.
fn control_groups(controller: &str) -> Vec<PathBuf> {
    let groups = Process::myself().and_then(|process| process.cgroups());
    let folders = groups.into_iter().flatten().filter_map(|group| {
        // Version 2 names no controller.
        let named = group.controllers.join(",");
        let folder = format!("/sys/fs/cgroup/{named}{}", group.pathname);
        (named.is_empty() || named == controller).then(|| folder.into())
    });
    folders.collect()
}

/// How many processes the kernel has killed for lack of memory: in the nearest control group
/// that counts them, or else on the whole machine.
pub fn memory_kills() -> u64 {
    fn count(file: &Path) -> Option<u64> {
        let text = read_to_string(file).ok()?;
        text.lines()
            .find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
    }
    static COUNTER: LazyLock<PathBuf> = LazyLock::new(|| {
        let groups = control_groups("memory");
        let folders = groups.iter().flat_map(|it| it.ancestors());
        let mut files = folders
            .flat_map(|it| ["memory.events", "memory.oom_control"].map(|name| it.join(name)));
        files
            .find(|file| count(file).is_some())
            .unwrap_or("/proc/vmstat".into())
    });
    count(&COUNTER).unwrap_or(0)
}
