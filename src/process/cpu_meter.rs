//! Follows the CPU time of one child and all that it starts, while they run.

use std::io;
use std::time::Duration;

use rustix::process::Pid;

use super::tree;

pub struct CpuMeter {
    keeper: Pid,
    /// What the keeper had reaped of earlier games.
    reaped_before: Duration,
    last: tree::Usage,
    /// The last readings of processes that have gone. If its parent ignores SIGCHLD, the kernel
    /// keeps nothing of a process, and this is all that is known of it.
    departed: Duration,
}

impl CpuMeter {
    pub fn start(keeper: Pid) -> io::Result<Self> {
        let last = tree::usage(keeper)?;
        Ok(Self {
            keeper,
            reaped_before: last.reaped_cpu,
            last,
            departed: Duration::ZERO,
        })
    }

    /// The time since the start. It is never overstated.
    pub fn read(&mut self) -> io::Result<Duration> {
        let now = tree::usage(self.keeper)?;
        for (pid, cpu) in &self.last.living_cpu {
            if !now.living_cpu.contains_key(pid) {
                self.departed += *cpu;
            }
        }
        self.last = now;
        let living: Duration = self.last.living_cpu.values().sum();
        Ok(living + self.reaped().max(self.departed))
    }

    /// The part of the last reading that the kernel gives in coarse ticks.
    pub fn reaped(&self) -> Duration {
        self.last.reaped_cpu.saturating_sub(self.reaped_before)
    }
}
