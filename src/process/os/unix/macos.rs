//! What macOS does in its own way: orphans go to launchd, and libproc measures processes.

use std::io;
use std::mem::MaybeUninit;
use std::process::Command;
use std::ptr::null_mut;
use std::sync::LazyLock;
use std::time::Duration;

use rustix::process::{self, Pid};

use super::orphans;
use super::tree::Sample;
use crate::process::{Cap, Caps};

/// The most processes that macOS allows, as it has no larger id.
const MAX_PROCESSES: usize = 99_999;

/// No process can adopt orphans here, so [`lost_orphans`] finds them instead.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

/// Caps come only with a sandbox or another user, which need Linux.
pub enum Guard {}

impl Guard {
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
pub fn lost_orphans(supervisor: Pid) -> io::Result<Vec<Pid>> {
    let started = |pid| usage(pid).map(|usage| usage.ri_proc_start_abstime);
    let (mut adopted, earliest) = (children(Pid::INIT)?, started(supervisor));
    // This spares reading the environments of some hundreds of services.
    adopted.retain(|&pid| started(pid) >= earliest);
    Ok(orphans::marked(adopted, supervisor, environment))
}

/// A process's arguments and first environment, each ended by a NUL.
/// Apple's own programs, such as /bin/sh, show no environment.
fn environment(pid: Pid) -> Option<Vec<u8>> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.as_raw_pid()];
    // ARG_MAX, which is also the most that the call accepts.
    // SAFETY: the call takes only a number.
    let mut size = usize::try_from(unsafe { libc::sysconf(libc::_SC_ARG_MAX) }).ok()?;
    let mut bytes = vec![0; size];
    // SAFETY: no more than `size` bytes are written.
    let status = unsafe {
        libc::sysctl(
            name.as_mut_ptr(),
            3,
            bytes.as_mut_ptr().cast(),
            &raw mut size,
            null_mut(),
            0,
        )
    };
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
    let mut ids = vec![0_i32; MAX_PROCESSES];
    let size = size_of_val(&ids[..]) as i32;
    // SAFETY: no more than `size` bytes are written. The result counts ids, not bytes.
    let count =
        unsafe { libc::proc_listchildpids(parent.as_raw_pid(), ids.as_mut_ptr().cast(), size) };
    ids.truncate(count.try_into().map_err(|_| io::Error::last_os_error())?);
    Ok(ids.into_iter().filter_map(Pid::from_raw).collect())
}

fn usage(pid: Pid) -> Option<libc::rusage_info_v2> {
    let mut usage = MaybeUninit::<libc::rusage_info_v2>::uninit();
    // SAFETY: on success, the call has filled the struct of the version that it was given.
    unsafe {
        let status = libc::proc_pid_rusage(
            pid.as_raw_pid(),
            libc::RUSAGE_INFO_V2,
            usage.as_mut_ptr().cast(),
        );
        (status == 0).then(|| usage.assume_init())
    }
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
    let mut task = MaybeUninit::<libc::proc_taskinfo>::uninit();
    let size = size_of_val(&task) as i32;
    // SAFETY: the result is the number of bytes that were filled, which is 0 if the process is gone.
    Ok(unsafe {
        let filled = libc::proc_pidinfo(
            pid.as_raw_pid(),
            libc::PROC_PIDTASKINFO,
            0,
            task.as_mut_ptr().cast(),
            size,
        );
        filled == size && task.assume_init().pti_numrunning > 0
    })
}
