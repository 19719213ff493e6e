//! Finds and measures every process below a supervisor.

use std::io;
use std::time::Duration;

use rustix::process::Pid;

use super::system;
use crate::process::os::{ThreadTimes, Usage};

/// What one process is using.
pub struct Sample {
    pub cpu: Duration,
    /// Time that is not known exactly, such as that of the children that it has waited for.
    pub coarse_cpu: Duration,
    pub resident_bytes: u64,
}

#[derive(Clone)]
pub struct Tree {
    pub(super) supervisor: Pid,
    /// The CPU time of the supervisor's earlier children.
    pub(super) cpu_before: Duration,
}

/// Every process below a supervisor. Parents come before their children.
pub fn members(supervisor: Pid) -> io::Result<Vec<Pid>> {
    let mut found = system::children(supervisor)?;
    found.extend(system::lost_orphans(supervisor));
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        let mut more = system::children(parent)?;
        more.retain(|child| !found.contains(child));
        found.extend(more);
        next += 1;
    }
    Ok(found)
}

impl Tree {
    pub fn usage(&self) -> io::Result<Usage> {
        let Some(supervisor) = system::sample(self.supervisor)? else {
            return Err(io::Error::other("its CPU time and memory cannot be read"));
        };
        let mut usage = Usage {
            coarse_cpu: supervisor.coarse_cpu.saturating_sub(self.cpu_before),
            ..Usage::default()
        };
        // Reading parents first means that a child reaped meanwhile is never counted twice.
        for pid in members(self.supervisor)? {
            if let Some(sample) = system::sample(pid)? {
                usage.living_cpu.insert(pid.as_raw_pid() as u32, sample.cpu);
                usage.coarse_cpu += sample.coarse_cpu;
                usage.resident_bytes += sample.resident_bytes;
            }
        }
        Ok(usage)
    }

    /// The exact CPU time of one living process, if that can be read.
    #[inline]
    pub fn cpu_of(&self, id: u32) -> Option<Duration> {
        system::exact_cpu(Pid::from_raw(id as i32)?)
    }

    pub fn threads(&self) -> io::Result<Vec<ThreadTimes>> {
        let each = members(self.supervisor)?.into_iter().map(system::threads);
        Ok(each.collect::<io::Result<Vec<_>>>()?.concat())
    }

    /// Whether any thread is running or waiting for a core.
    pub fn is_busy(&self) -> io::Result<bool> {
        Ok(self.threads()?.iter().any(|thread| thread.is_runnable))
    }
}
