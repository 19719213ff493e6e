//! Follows the CPU time of one child and all that it starts, while they run.
//!
//! Finding the child's processes takes ten times as long as a quick move. So between walks, which
//! are at most [`WALK_PERIOD`] apart, only the clocks of the known processes are read. The time of
//! a process that starts in between is not lost: the next walk finds it.

use std::io;
use std::time::{Duration, Instant};

use super::cores;
use super::os::{self, Tree, Usage};

const WALK_PERIOD: Duration = Duration::from_millis(2);
/// A walk is made sooner if unknown processes could have used this fraction of the limit.
const UNSEEN_SHARE: u32 = 16;

pub struct CpuMeter {
    tree: Tree,
    /// The coarse time of earlier games.
    coarse_before: Duration,
    last: Usage,
    /// The last readings of processes that have gone. If its parent ignores SIGCHLD, the kernel
    /// keeps nothing of a process, and this is all that is known of it.
    departed: Duration,
    walked_at: Instant,
    /// The most that the last reading can have missed.
    unseen: Duration,
}

/// The result of a walk.
pub struct Reading {
    /// The time since the start. It is never overstated.
    pub total: Duration,
    /// How much of its rise may be time that earlier readings missed.
    pub doubt: Duration,
}

impl CpuMeter {
    pub fn start(tree: Tree) -> io::Result<Self> {
        let last = tree.usage()?;
        Ok(Self {
            tree,
            coarse_before: last.coarse_cpu,
            last,
            departed: Duration::ZERO,
            walked_at: Instant::now(),
            unseen: Duration::ZERO,
        })
    }

    /// The time since the start, from the known processes alone. Gives `None` if a walk is due.
    #[inline]
    pub fn glance(&mut self, limit: Duration) -> Option<Duration> {
        for (&pid, cpu) in &mut self.last.living_cpu {
            *cpu = self.tree.cpu_of(pid)?;
        }
        let passed = self.walked_at.elapsed();
        let unseen = passed * cores() as u32;
        if passed > WALK_PERIOD || unseen * UNSEEN_SHARE > limit || self.last.living_cpu.is_empty()
        {
            return None;
        }
        self.unseen = unseen;
        Some(self.total())
    }

    pub fn walk(&mut self) -> io::Result<Reading> {
        let now = self.tree.usage()?;
        let (before, mut doubt) = (&self.last.living_cpu, Duration::ZERO);
        if now.coarse_cpu != self.last.coarse_cpu {
            doubt = self.unseen + os::coarse_cpu_error();
        } else if now.living_cpu.keys().any(|pid| !before.contains_key(pid)) {
            doubt = self.unseen;
        }
        let gone = before
            .iter()
            .filter(|(pid, _)| !now.living_cpu.contains_key(pid));
        self.departed += gone.map(|(_, cpu)| cpu).sum();
        (self.last, self.walked_at, self.unseen) = (now, Instant::now(), Duration::ZERO);
        Ok(Reading {
            total: self.total(),
            doubt,
        })
    }

    fn total(&self) -> Duration {
        let coarse = self.last.coarse_cpu.saturating_sub(self.coarse_before);
        self.last.living_cpu.values().sum::<Duration>() + coarse.max(self.departed)
    }
}
