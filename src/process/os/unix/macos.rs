//! What macOS does in its own way: orphans go to launchd, and libproc measures processes.

use std::io;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use libproc::pid_rusage::{RUsageInfoV2, pidrusage};
use libproc::proc_pid::pidinfo;
use libproc::processes::{ProcFilter, pids_by_type};
use libproc::task_info::TaskInfo;
use rustix::process::{self, Pid};

use super::orphans;
use super::tree::Sample;
use crate::process::os::ThreadTimes;
use crate::process::{Cap, Caps};

/// No process can adopt orphans here, so [`lost_orphans`] finds them instead.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

/// Caps come only with a sandbox or another user, which need Linux.
pub enum CapMonitor {}

impl CapMonitor {
    pub fn new(_caps: &Caps, _command: &mut Command) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn check(&mut self, _is_last: bool) -> Option<Cap> {
        match *self {}
    }
}

pub fn prepare(command: &mut Command) {
    orphans::mark(command, process::getpid());
}

/// The processes of `supervisor` that launchd has adopted.
pub fn lost_orphans(supervisor: Pid) -> Vec<Pid> {
    let started = |pid| usage(pid).map(|usage| usage.ri_proc_start_abstime);
    let (mut adopted, earliest) = (children(Pid::INIT).unwrap_or_default(), started(supervisor));
    // This spares reading the environments of some hundreds of services.
    adopted.retain(|&pid| started(pid) >= earliest);
    orphans::marked(adopted, supervisor, environment)
}

/// A process's arguments and first environment, each ended by a NUL.
/// Apple's own programs, such as /bin/sh, show no environment.
fn environment(pid: Pid) -> Option<Vec<u8>> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.as_raw_pid()];
    // SAFETY: the call takes only a number. ARG_MAX is also the most that `sysctl` accepts.
    let mut size = usize::try_from(unsafe { libc::sysconf(libc::_SC_ARG_MAX) }).ok()?;
    let mut bytes = vec![0; size];
    let (name, start) = (name.as_mut_ptr(), bytes.as_mut_ptr().cast());
    // SAFETY: no more than `size` bytes are written.
    let status = unsafe { libc::sysctl(name, 3, start, &raw mut size, std::ptr::null_mut(), 0) };
    bytes.truncate(size);
    (status == 0).then_some(bytes)
}

pub fn pin_thread(_job: usize) -> io::Result<()> {
    Err(io::Error::other("macOS cannot keep a process on one core"))
}

/// The time of reaped children is as exact as any other here.
pub fn coarse_cpu_error() -> Duration {
    Duration::ZERO
}

pub fn children(parent: Pid) -> io::Result<Vec<Pid>> {
    let ppid = parent.as_raw_pid() as u32;
    // libproc gives an empty list as an error whenever `errno` was already set.
    let ids = pids_by_type(ProcFilter::ByParentProcess { ppid }).unwrap_or_default();
    Ok(ids
        .iter()
        .flat_map(|&id| Pid::from_raw(id as i32))
        .collect())
}

fn usage(pid: Pid) -> Option<RUsageInfoV2> {
    pidrusage(pid.as_raw_pid()).ok()
}

/// The kernel's times are in ticks of its clock: 1 ns on Intel, and about 42 ns on Apple silicon.
/// Under Rosetta `mach_timebase_info` gives Intel's tick, though the counts are in Apple silicon's
/// (htop's issue 765). `hw.tbfrequency` is right there too, as psutil's pull request 2728 found.
fn duration(ticks: u64) -> Duration {
    static TICKS_A_SECOND: LazyLock<u64> = LazyLock::new(|| {
        let (mut rate, mut size) = (0_u64, size_of::<u64>());
        let (name, place) = (c"hw.tbfrequency".as_ptr(), (&raw mut rate).cast());
        // SAFETY: no more than `size` bytes are written.
        unsafe { libc::sysctlbyname(name, place, &raw mut size, std::ptr::null_mut(), 0) };
        if rate == 0 { 1_000_000_000 } else { rate }
    });
    Duration::from_nanos((u128::from(ticks) * 1_000_000_000 / u128::from(*TICKS_A_SECOND)) as u64)
}

pub fn exact_cpu(pid: Pid) -> Option<Duration> {
    usage(pid).map(|usage| duration(usage.ri_user_time + usage.ri_system_time))
}

/// Gives `None` for a process that is gone.
pub fn sample(pid: Pid) -> io::Result<Option<Sample>> {
    Ok(usage(pid).map(|usage| Sample {
        cpu: duration(usage.ri_user_time + usage.ri_system_time),
        coarse_cpu: duration(usage.ri_child_user_time + usage.ri_child_system_time),
        // Unlike the resident size alone, the footprint counts pages that macOS has compressed.
        resident_bytes: usage.ri_resident_size.max(usage.ri_phys_footprint),
    }))
}

/// A process's threads are taken as one.
pub fn threads(pid: Pid) -> io::Result<Vec<ThreadTimes>> {
    let task = pidinfo::<TaskInfo>(pid.as_raw_pid(), 0).map(|task| ThreadTimes {
        id: pid.as_raw_pid() as u32,
        ran: duration(task.pti_total_user + task.pti_total_system),
        waited: None,
        is_runnable: task.pti_numrunning > 0,
    });
    Ok(Vec::from_iter(task))
}
