//! What Linux does in its own way: orphans, pinning, and measuring through /proc.

mod filter;
mod guard;
mod process_room;
mod users;

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;
use std::{fs, io};

use rustix::process::{self, Pid, Signal};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

pub use guard::Guard;
pub use process_room::process_room;
pub use users::hide_arguments;

use super::tree::Sample;

/// Makes the calling supervisor the parent of every orphan below it.
pub fn adopt_orphans() -> io::Result<()> {
    // Under another name, it survives a kill of the referee by name.
    rustix::thread::set_name(c"bot-supervisor")?;
    Ok(process::set_child_subreaper(Some(process::getpid()))?)
}

/// None is lost, as a supervisor adopts them all.
pub fn lost_orphans(_supervisor: Pid) -> io::Result<Vec<Pid>> {
    Ok(Vec::new())
}

/// Makes a supervisor's child die with it.
pub fn prepare(command: &mut Command) {
    let die_with_parent = || {
        Ok(process::set_parent_process_death_signal(Some(
            Signal::KILL,
        ))?)
    };
    // SAFETY: the closure makes one system call.
    unsafe { command.pre_exec(die_with_parent) };
}

/// Keeps the calling thread, and what it starts, on the core for job number `job`.
pub fn pin_thread(job: usize) -> io::Result<()> {
    // Read before any thread is pinned.
    static ALLOWED: LazyLock<Vec<usize>> = LazyLock::new(|| {
        let allowed = sched_getaffinity(None).unwrap_or_default();
        (0..CpuSet::MAX_CPU)
            .filter(|&core| allowed.is_set(core))
            .collect()
    });
    let core = ALLOWED.iter().cycle().nth(job);
    let mut only = CpuSet::new();
    only.set(*core.ok_or(io::ErrorKind::Unsupported)?);
    Ok(sched_setaffinity(None, &only)?)
}

/// How far a process's reaped time can lag: its user and system parts are each cut to whole ticks.
pub fn coarse_cpu_error() -> Duration {
    Duration::from_secs(2) / rustix::param::clock_ticks_per_second() as u32
}

/// How long the calling thread has been running or waiting for a core.
pub fn time_awake() -> Duration {
    let counts = fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    Duration::from_nanos(counts.split(' ').take(2).flat_map(str::parse::<u64>).sum())
}

/// A process may end at any moment, which leaves nothing to read and is no error.
fn unless_gone<T: Default>(result: io::Result<T>) -> io::Result<T> {
    match result {
        Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ESRCH)) => {
            Ok(T::default())
        }
        result => result,
    }
}

/// The fields of a `stat` file, numbered as in proc(5).
struct Stat(String);

impl Stat {
    const STATE: usize = 3;
    const PARENT: usize = 4;
    const OWN_TICKS: [usize; 2] = [14, 15];
    const REAPED_TICKS: [usize; 2] = [16, 17];
    const THREADS: usize = 20;
    const RESIDENT_PAGES: usize = 24;
    const ARGUMENTS: [usize; 2] = [48, 49];

    fn read(folder: &str) -> io::Result<Self> {
        let bytes = unless_gone(fs::read(format!("{folder}/stat")))?;
        // The process chooses its name, field 2, which may hold spaces and brackets.
        let fields = bytes
            .rsplit(|&byte| byte == b')')
            .next()
            .unwrap_or_default();
        Ok(Self(String::from_utf8_lossy(fields).into_owned()))
    }

    fn field(&self, number: usize) -> &str {
        self.0
            .split_ascii_whitespace()
            .nth(number - Self::STATE)
            .unwrap_or_default()
    }

    fn number(&self, field: usize) -> u64 {
        self.field(field).parse().unwrap_or(0)
    }

    fn time(&self, fields: [usize; 2]) -> Duration {
        let ticks = self.number(fields[0]) + self.number(fields[1]);
        Duration::from_micros(ticks * 1_000_000 / rustix::param::clock_ticks_per_second())
    }
}

fn folder(pid: Pid) -> String {
    format!("/proc/{}", pid.as_raw_nonzero())
}

fn numbered_entries(folder: &str) -> io::Result<Vec<Pid>> {
    unless_gone(fs::read_dir(folder).map(|entries| {
        let number = |entry: fs::DirEntry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?);
        entries.flatten().filter_map(number).collect()
    }))
}

fn thread_folders(pid: Pid) -> io::Result<Vec<String>> {
    let tasks = folder(pid) + "/task";
    let threads = numbered_entries(&tasks)?.into_iter();
    Ok(threads
        .map(|thread| format!("{tasks}/{}", thread.as_raw_nonzero()))
        .collect())
}

pub fn children(parent: Pid) -> io::Result<Vec<Pid>> {
    let mut found = Vec::new();
    // Some kernels are built without these lists.
    if fs::exists("/proc/thread-self/children").unwrap_or(false) {
        for thread in thread_folders(parent)? {
            let list = unless_gone(fs::read_to_string(thread + "/children"))?;
            found.extend(
                list.split(' ')
                    .filter_map(|pid| Pid::from_raw(pid.parse().ok()?)),
            );
        }
    } else {
        for pid in numbered_entries("/proc")? {
            let parent_id = Stat::read(&folder(pid))?.number(Stat::PARENT);
            if parent_id == parent.as_raw_nonzero().get() as u64 {
                found.push(pid);
            }
        }
    }
    Ok(found)
}

/// Gives `None` for a process that is gone.
pub fn sample(pid: Pid) -> io::Result<Option<Sample>> {
    let (stat, cpu) = (Stat::read(&folder(pid))?, exact_cpu(pid));
    if stat.0.is_empty() {
        // Its clock outlives its folder by a moment at most, unless /proc is hiding it.
        let is_alive = |_| {
            std::thread::sleep(Duration::from_millis(1));
            exact_cpu(pid).is_some()
        };
        return match (0..500).all(|round| cpu.is_some() && is_alive(round)) {
            true => Err(io::Error::other(format!(
                "{} cannot be read, so its CPU time and memory are not known",
                folder(pid)
            ))),
            false => Ok(None),
        };
    }
    // Some kernels and containers refuse another process's clock, which leaves the coarse count.
    let coarse = cpu.map_or_else(|| stat.time(Stat::OWN_TICKS), |_| Duration::ZERO);
    Ok(Some(Sample {
        cpu: cpu.unwrap_or_default(),
        coarse_cpu: stat.time(Stat::REAPED_TICKS) + coarse,
        resident_bytes: resident_pages(pid, &stat)? * rustix::param::page_size() as u64,
    }))
}

/// Once a process's first thread has left, only its other threads show its memory.
fn resident_pages(pid: Pid, stat: &Stat) -> io::Result<u64> {
    let mut pages = stat.number(Stat::RESIDENT_PAGES);
    if pages == 0 {
        for thread in thread_folders(pid)? {
            pages = pages.max(Stat::read(&thread)?.number(Stat::RESIDENT_PAGES));
        }
    }
    Ok(pages)
}

pub fn is_runnable(pid: Pid) -> io::Result<bool> {
    for thread in thread_folders(pid)? {
        if Stat::read(&thread)?.field(Stat::STATE) == "R" {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The time of all a process's threads, to the nanosecond; /proc counts in hundredths of a second.
pub fn exact_cpu(pid: Pid) -> Option<Duration> {
    let mut clock = 0;
    // SAFETY: both calls only fill the values given to them.
    unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        (libc::clock_getcpuclockid(pid.as_raw_nonzero().get(), &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0)
            .then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
}
