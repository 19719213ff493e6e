//! Times an answer by the CPU time of a child and all that it starts.
//!
//! A scan for the child's processes takes ten times as long as a quick move. So between scans,
//! which are at most [`SCAN_PERIOD`] apart, only the clocks of the known processes are read.
//! The time of a process that starts in between is not lost: the next scan finds it.

use std::io;
use std::time::{Duration, Instant};

use super::cores;
use super::os::{self, ThreadTimes, Tree, Usage};
use super::stopwatch::{POLL_PERIOD, STALL};

const SCAN_PERIOD: Duration = Duration::from_millis(2);
/// A scan is made sooner if unknown processes could have used 1/16 of the limit.
const UNSEEN_SHARE: u32 = 16;

/// The least delay that is taken for a stop of the referee. It is long where the system does not
/// count the wait for a core, or a bot could earn free time by crowding the referee.
const PAUSE: Duration = match cfg!(target_os = "linux") {
    true => STALL,
    false => Duration::from_secs(1),
};

pub struct CpuClock {
    tree: Tree,
    usage: Usage,
    /// The last readings of processes that have exited. The kernel keeps no total for a process
    /// whose parent ignores SIGCHLD.
    exited: Duration,
    scanned_at: Instant,
    /// The most that the last reading can have missed.
    unseen: Duration,
    /// The total when the last answer came, so that work between turns is charged too.
    mark: Duration,
    /// The time of the answer that is awaited.
    pub used: Duration,
    /// How much of `used` may belong to earlier answers, and so cannot make this one late.
    margin: Duration,
    /// When the referee last checked for a pause, and how long its thread had been awake by then.
    last_check: (Instant, Duration),
}

impl CpuClock {
    /// `own` is a present reading of the referee's thread.
    pub fn new(tree: Tree, own: ThreadTimes) -> Self {
        Self {
            tree,
            usage: Usage::default(),
            exited: Duration::ZERO,
            scanned_at: Instant::now(),
            unseen: Duration::ZERO,
            mark: Duration::ZERO,
            used: Duration::ZERO,
            margin: Duration::ZERO,
            last_check: (Instant::now(), time_awake(own)),
        }
    }

    #[inline]
    pub fn restart(&mut self) {
        self.mark += self.used;
        (self.used, self.margin) = (Duration::ZERO, Duration::ZERO);
    }

    #[inline]
    pub fn is_over(&self, limit: Duration) -> bool {
        self.used.saturating_sub(self.margin) > limit
    }

    /// Brings `used` up to date.
    #[inline]
    pub fn read(&mut self, limit: Duration) -> io::Result<()> {
        if !self.read_known(limit) {
            self.margin = self.margin.max(self.scan()?);
            if self.pause() > PAUSE {
                // The referee was stopped, so the CPU time used meanwhile is not charged.
                self.scan()?;
                self.mark = self.total().saturating_sub(self.used);
            }
        }
        self.used = self.used.max(self.total().saturating_sub(self.mark));
        Ok(())
    }

    /// Reads the clocks of the known processes. Says whether that will do in place of a scan.
    #[inline]
    fn read_known(&mut self, limit: Duration) -> bool {
        for (&pid, cpu) in &mut self.usage.living_cpu {
            match self.tree.cpu_of(pid) {
                Some(now) => *cpu = now,
                None => return false,
            }
        }
        let passed = self.scanned_at.elapsed();
        let unseen = passed * cores() as u32;
        let is_recent = passed <= SCAN_PERIOD && unseen * UNSEEN_SHARE <= limit;
        if !is_recent || self.usage.living_cpu.is_empty() {
            return false;
        }
        self.unseen = unseen;
        true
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

    /// All the child's CPU time at the last reading. It is never overstated.
    pub fn total(&self) -> Duration {
        self.usage.living_cpu.values().sum::<Duration>() + self.usage.coarse_cpu.max(self.exited)
    }

    /// How long the referee has overslept. Waiting for a core does not count, as a bot can cause that.
    fn pause(&mut self) -> Duration {
        let (now, awake) = (Instant::now(), time_awake(os::own_thread_times()));
        let (before, awake_before) = std::mem::replace(&mut self.last_check, (now, awake));
        (now - before).saturating_sub(awake.saturating_sub(awake_before) + POLL_PERIOD)
    }
}

fn time_awake(thread: ThreadTimes) -> Duration {
    thread.ran + thread.waited.unwrap_or_default()
}
