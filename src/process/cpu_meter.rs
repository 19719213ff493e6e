//! Follows the CPU time of one child and all that it starts, while they run.

use std::io;
use std::time::Duration;

use super::os::{Tree, Usage};

pub struct CpuMeter {
    tree: Tree,
    /// The coarse time of earlier games.
    coarse_before: Duration,
    last: Usage,
    /// The last readings of processes that have gone. If its parent ignores SIGCHLD, the kernel
    /// keeps nothing of a process, and this is all that is known of it.
    departed: Duration,
}

impl CpuMeter {
    pub fn start(tree: Tree) -> io::Result<Self> {
        let last = tree.usage()?;
        Ok(Self {
            tree,
            coarse_before: last.coarse_cpu,
            last,
            departed: Duration::ZERO,
        })
    }

    /// The time since the start. It is never overstated.
    pub fn read(&mut self) -> io::Result<Duration> {
        let now = self.tree.usage()?;
        for (pid, cpu) in &self.last.living_cpu {
            if !now.living_cpu.contains_key(pid) {
                self.departed += *cpu;
            }
        }
        self.last = now;
        let living: Duration = self.last.living_cpu.values().sum();
        Ok(living + self.coarse().max(self.departed))
    }

    /// The part of the last reading that the kernel gives in coarse ticks.
    pub fn coarse(&self) -> Duration {
        self.last.coarse_cpu.saturating_sub(self.coarse_before)
    }
}
