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
fn duration(ticks: u64) -> Duration {
    static TICK: LazyLock<(u32, u32)> = LazyLock::new(|| {
        let mut tick = mach2::mach_time::mach_timebase_info { numer: 1, denom: 1 };
        // SAFETY: the call only fills the struct.
        unsafe { mach2::mach_time::mach_timebase_info(&raw mut tick) };
        (tick.numer, tick.denom)
    });
    Duration::from_nanos(ticks) * TICK.0 / TICK.1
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

pub fn is_runnable(pid: Pid) -> io::Result<bool> {
    Ok(pidinfo::<TaskInfo>(pid.as_raw_pid(), 0).is_ok_and(|task| task.pti_numrunning > 0))
}
