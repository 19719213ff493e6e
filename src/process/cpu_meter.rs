//! Follows the CPU time of one child and all that it starts, while they run.
//!
//! A scan for the child's processes takes ten times as long as a quick move. So between scans,
//! which are at most [`SCAN_PERIOD`] apart, only the clocks of the known processes are read.
//! The time of a process that starts in between is not lost: the next scan finds it.

use std::io;
use std::time::{Duration, Instant};

use super::cores;
use super::os::{self, Tree, Usage};

const SCAN_PERIOD: Duration = Duration::from_millis(2);
/// A scan is made sooner if unknown processes could have used 1/16 of the limit.
const UNSEEN_SHARE: u32 = 16;

pub struct CpuMeter {
    pub tree: Tree,
    usage: Usage,
    /// The last readings of processes that have exited. The kernel keeps no total for a process
    /// whose parent ignores SIGCHLD.
    exited: Duration,
    scanned_at: Instant,
    /// The most that the last reading can have missed.
    unseen: Duration,
}

impl CpuMeter {
    pub fn new(tree: Tree) -> Self {
        Self {
            tree,
            usage: Usage::default(),
            exited: Duration::ZERO,
            scanned_at: Instant::now(),
            unseen: Duration::ZERO,
        }
    }

    /// Reads the clocks of the known processes. Gives `None` if a scan is due instead.
    #[inline]
    pub fn read_known(&mut self, limit: Duration) -> Option<()> {
        for (&pid, cpu) in &mut self.usage.living_cpu {
            *cpu = self.tree.cpu_of(pid)?;
        }
        let passed = self.scanned_at.elapsed();
        let unseen = passed * cores() as u32;
        let is_recent = passed <= SCAN_PERIOD && unseen * UNSEEN_SHARE <= limit;
        (is_recent && !self.usage.living_cpu.is_empty()).then(|| self.unseen = unseen)
    }

    /// Finds and reads every process. Gives how much of the rise in [`total`](Self::total) may be
    /// time that earlier readings missed.
    pub fn scan(&mut self) -> io::Result<Duration> {
        let before = std::mem::replace(&mut self.usage, self.tree.usage()?);
        let (known, living) = (before.living_cpu, &self.usage.living_cpu);
        let mut missed = Duration::ZERO;
        if self.usage.coarse_cpu != before.coarse_cpu {
            missed = self.unseen + os::coarse_cpu_error();
        } else if living.keys().any(|pid| !known.contains_key(pid)) {
            missed = self.unseen;
        }
        let gone = known.iter().filter(|(pid, _)| !living.contains_key(pid));
        self.exited += gone.map(|(_, cpu)| cpu).sum();
        (self.scanned_at, self.unseen) = (Instant::now(), Duration::ZERO);
        Ok(missed)
    }

    /// The CPU time at the last reading. It is never overstated.
    pub fn total(&self) -> Duration {
        self.usage.living_cpu.values().sum::<Duration>() + self.usage.coarse_cpu.max(self.exited)
    }
}
