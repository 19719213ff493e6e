//! How many more processes the machine will let this user start.

use std::path::Path;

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
    let number = |file| {
        std::fs::read_to_string(file)
            .ok()?
            .trim()
            .parse::<u64>()
            .ok()
    };
    let room = |group: &Path| {
        Some(number(group.join("pids.max"))?.saturating_sub(number(group.join("pids.current"))?))
    };
    let groups = Process::myself().ok()?.cgroups().ok()?.into_iter();
    let rooms = groups.filter_map(|group| {
        // Version 2 names no controller.
        let controller = group.controllers.join(",");
        let folder = format!("/sys/fs/cgroup/{controller}{}", group.pathname);
        Path::new(&folder).ancestors().filter_map(room).min()
    });
    rooms.min()
}
