//! Measures every process below a keeper, through Linux's /proc.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::time::Duration;

use rustix::process::Pid;

/// Whether this system can measure a running bot's CPU time and memory.
pub const CAN_MEASURE: bool = cfg!(target_os = "linux");

/// Summed over a keeper's descendants.
#[derive(Default)]
pub struct Usage {
    /// The time of each living process itself.
    pub living_cpu: HashMap<Pid, Duration>,
    /// That of all that they and the keeper have reaped, in earlier games too.
    pub reaped_cpu: Duration,
    pub resident_bytes: u64,
}

impl Usage {
    pub fn cpu(&self) -> Duration {
        self.reaped_cpu + self.living_cpu.values().sum::<Duration>()
    }
}

/// How far a process's reaped time can lag: its user and system parts are each cut to whole ticks.
pub fn reaped_cpu_error() -> Duration {
    Duration::from_secs(2) / rustix::param::clock_ticks_per_second() as u32
}

/// A process may end at any moment, which leaves nothing to read and is no error.
fn unless_gone<T: Default>(result: io::Result<T>) -> io::Result<T> {
    match result {
        Err(error) if matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE)) => {
            Err(error)
        }
        result => Ok(result.unwrap_or_default()),
    }
}

/// The fields of a `stat` file, numbered as in proc(5).
struct Stat(String);

impl Stat {
    const STATE: usize = 3;
    const PARENT: usize = 4;
    const REAPED_TICKS: [usize; 2] = [16, 17];
    const RESIDENT_PAGES: usize = 24;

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

/// Parents come before their children.
fn descendants(keeper: Pid) -> io::Result<Vec<Pid>> {
    let mut found = children(keeper)?;
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        let mut more = children(parent)?;
        more.retain(|child| !found.contains(child));
        found.extend(more);
        next += 1;
    }
    Ok(found)
}

pub fn usage(keeper: Pid) -> io::Result<Usage> {
    let mut usage = Usage {
        reaped_cpu: Stat::read(&folder(keeper))?.time(Stat::REAPED_TICKS),
        ..Usage::default()
    };
    // Reading parents first means that a child reaped meanwhile is never counted twice.
    for pid in descendants(keeper)? {
        let stat = Stat::read(&folder(pid))?;
        let Some(cpu) = exact_cpu(pid) else { continue };
        usage.living_cpu.insert(pid, cpu);
        usage.reaped_cpu += stat.time(Stat::REAPED_TICKS);
        usage.resident_bytes += resident_pages(pid, &stat)? * rustix::param::page_size() as u64;
    }
    Ok(usage)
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

/// Whether any thread is running or waiting for a core.
pub fn is_busy(keeper: Pid) -> io::Result<bool> {
    for pid in descendants(keeper)? {
        for thread in thread_folders(pid)? {
            if Stat::read(&thread)?.field(Stat::STATE) == "R" {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// The time of all a process's threads, to the nanosecond; /proc counts in hundredths of a second.
#[cfg(target_os = "linux")]
fn exact_cpu(pid: Pid) -> Option<Duration> {
    let mut clock = 0;
    // SAFETY: both calls only fill the values given to them.
    unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        (libc::clock_getcpuclockid(pid.as_raw_nonzero().get(), &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0)
            .then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
}

#[cfg(not(target_os = "linux"))]
fn exact_cpu(_pid: Pid) -> Option<Duration> {
    None
}
