//! What Linux does in its own way: orphans, pinning, and measuring through /proc.

mod caps;
mod filter;
mod resources;
mod users;

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;
use std::{fs, io};

use procfs::FromRead;
use procfs::process::{Schedstat, Stat, all_processes};
use rustix::param::{clock_ticks_per_second, page_size};
use rustix::process::{self, Pid, Signal};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

pub use caps::CapMonitor;
pub use resources::{memory_kills, process_room};
pub use users::hide_arguments;

use super::tree::Sample;
use crate::process::os::ThreadTimes;

/// Makes the calling supervisor the parent of every orphan below it.
pub fn adopt_orphans() -> io::Result<()> {
    // Under another name, the supervisor survives a kill of the referee by name.
    rustix::thread::set_name(c"bot-supervisor")?;
    Ok(process::set_child_subreaper(Some(process::getpid()))?)
}

/// There are none, as a supervisor adopts every orphan.
pub fn lost_orphans(_supervisor: Pid) -> Vec<Pid> {
    Vec::new()
}

/// Makes a supervisor's child die with it.
pub fn prepare(command: &mut Command) {
    let signal = Some(Signal::KILL);
    // SAFETY: the closure makes one system call.
    unsafe { command.pre_exec(move || Ok(process::set_parent_process_death_signal(signal)?)) };
}

/// Keeps the calling thread, and what it starts, on the core for job number `job`.
pub fn pin_thread(job: usize) -> io::Result<()> {
    // Read before any thread is pinned.
    static ALLOWED: LazyLock<CpuSet> =
        LazyLock::new(|| sched_getaffinity(None).unwrap_or_default());
    let cores = (0..CpuSet::MAX_CPU).filter(|&core| ALLOWED.is_set(core));
    let mut only = CpuSet::new();
    only.set(cores.cycle().nth(job).ok_or(io::ErrorKind::Unsupported)?);
    Ok(sched_setaffinity(None, &only)?)
}

fn duration(ticks: u64) -> Duration {
    Duration::from_secs(ticks) / clock_ticks_per_second() as u32
}

/// How far a process's reaped time can lag: its user and system parts are each cut to whole ticks.
pub fn coarse_cpu_error() -> Duration {
    duration(2)
}

/// A kernel that keeps no scheduler statistics has no such file, or only zeros in it.
fn scheduler_times(thread: &Path) -> ThreadTimes {
    let counts = Schedstat::from_file(thread.join("schedstat")).ok();
    let counts = counts.filter(|it| it.pcount > 0);
    ThreadTimes {
        ran: Duration::from_nanos(counts.as_ref().map_or(0, |it| it.sum_exec_runtime)),
        waited: counts.map(|it| Duration::from_nanos(it.run_delay)),
        ..ThreadTimes::default()
    }
}

pub fn own_thread_times() -> ThreadTimes {
    scheduler_times("/proc/thread-self".as_ref())
}

fn folder(pid: Pid) -> PathBuf {
    format!("/proc/{}", pid.as_raw_pid()).into()
}

/// A process may end at any moment, which leaves nothing to read and is no error.
fn unless_gone<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ESRCH)) => Ok(None),
        result => result.map(Some),
    }
}

/// Reads by path, as `procfs::Process` would hold more descriptors than a job has to spare.
fn stat(folder: &Path) -> io::Result<Option<Stat>> {
    let bytes = unless_gone(fs::read(folder.join("stat")))?;
    Ok(bytes.and_then(|bytes| Stat::from_read(&bytes[..]).ok()))
}

fn thread_folders(pid: Pid) -> io::Result<Vec<PathBuf>> {
    let entries = unless_gone(fs::read_dir(folder(pid).join("task")))?;
    let entries = entries.into_iter().flatten().flatten();
    Ok(entries.map(|entry| entry.path()).collect())
}

pub fn children(parent: Pid) -> io::Result<Vec<Pid>> {
    // Some kernels are built without these lists.
    static HAS_LISTS: LazyLock<bool> =
        LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
    let mut found = Vec::new();
    if *HAS_LISTS {
        for thread in thread_folders(parent)? {
            let list = unless_gone(fs::read_to_string(thread.join("children")))?;
            found.extend(
                list.unwrap_or_default()
                    .split(' ')
                    .flat_map(str::parse::<i32>),
            );
        }
    } else {
        let all = all_processes().map_err(io::Error::other)?.flatten();
        let stats = all.flat_map(|process| process.stat());
        found.extend(stats.filter_map(|it| (it.ppid == parent.as_raw_pid()).then_some(it.pid)));
    }
    Ok(found.into_iter().filter_map(Pid::from_raw).collect())
}

/// Gives `None` for a process that is gone.
pub fn sample(pid: Pid) -> io::Result<Option<Sample>> {
    let Some(stat) = stat(&folder(pid))? else {
        // A process's clock outlives its folder by a moment at most, unless /proc hides it.
        for _ in 0..500 {
            if exact_cpu(pid).is_none() {
                return Ok(None);
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        let message = "/proc hides it, so its CPU time and memory cannot be read";
        return Err(io::Error::other(message));
    };
    let cpu = exact_cpu(pid);
    // Some kernels and containers refuse another process's clock, which leaves the coarse count.
    let own_ticks = cpu.map_or(stat.utime + stat.stime, |_| 0);
    let mut pages = stat.rss;
    // Once a process's first thread has exited, only its other threads show its memory.
    if pages == 0 {
        for thread in thread_folders(pid)? {
            pages = pages.max(self::stat(&thread)?.map_or(0, |it| it.rss));
        }
    }
    Ok(Some(Sample {
        cpu: cpu.unwrap_or_default(),
        coarse_cpu: duration((stat.cutime + stat.cstime) as u64 + own_ticks),
        resident_bytes: pages * page_size() as u64,
    }))
}

pub fn threads(pid: Pid) -> io::Result<Vec<ThreadTimes>> {
    let mut found = Vec::new();
    for thread in thread_folders(pid)? {
        // The state comes first, so that a wait which ends between the two reads is not missed.
        if let Some(stat) = stat(&thread)? {
            let times = scheduler_times(&thread);
            found.push(ThreadTimes {
                id: stat.pid as u32,
                ran: times.ran.max(duration(stat.utime + stat.stime)),
                is_runnable: stat.state == 'R',
                ..times
            });
        }
    }
    Ok(found)
}

/// The time of all a process's threads, to the nanosecond; /proc counts in hundredths of a second.
pub fn exact_cpu(pid: Pid) -> Option<Duration> {
    let (mut clock, mut time) = (0, libc::timespec::default());
    // SAFETY: both calls only fill the values given to them.
    let is_read = unsafe {
        libc::clock_getcpuclockid(pid.as_raw_pid(), &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    is_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}
