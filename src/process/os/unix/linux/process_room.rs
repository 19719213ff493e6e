//! How many more processes the machine will let this user start.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::process::{Resource, getrlimit, getuid};

use super::{Stat, folder, numbered_entries};

/// The room under `ulimit -u` and the limits of control groups, in threads, up to `wanted`.
pub fn process_room(wanted: u64) -> u64 {
    let limits = [under_user_limit(wanted), under_group_limits()];
    limits.into_iter().flatten().fold(wanted, u64::min)
}

fn under_user_limit(wanted: u64) -> Option<u64> {
    // The kernel does not hold root to it.
    let limit = getrlimit(Resource::Nproc)
        .current
        .filter(|_| !getuid().is_root())?;
    // The machine's total spares a walk through /proc, unless the limit is near.
    let load = fs::read_to_string("/proc/loadavg").ok()?;
    let everyones: u64 = load.split(['/', ' ']).nth(4)?.parse().ok()?;
    if limit.saturating_sub(everyones) >= wanted {
        return None;
    }
    let is_ours =
        |folder: &String| fs::metadata(folder).is_ok_and(|it| it.uid() == getuid().as_raw());
    let folders = numbered_entries("/proc").ok()?.into_iter().map(folder);
    let ours = folders
        .filter(is_ours)
        .flat_map(|folder| Stat::read(&folder));
    Some(limit.saturating_sub(ours.map(|stat| stat.number(Stat::THREADS)).sum()))
}

/// Docker, Slurm and systemd set these.
fn under_group_limits() -> Option<u64> {
    let room = |group: &Path| {
        let read = |name| {
            fs::read_to_string(group.join(name))
                .ok()?
                .trim()
                .parse::<u64>()
                .ok()
        };
        Some(read("pids.max")?.saturating_sub(read("pids.current")?))
    };
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    let rooms = groups.lines().filter_map(|line| {
        let (controller, path) = line.split_once(':')?.1.split_once(':')?;
        // Version 2 names no controller.
        let group = ["", "pids"]
            .contains(&controller)
            .then(|| format!("/sys/fs/cgroup/{controller}{path}"))?;
        Path::new(&group).ancestors().filter_map(room).min()
    });
    rooms.min()
}
