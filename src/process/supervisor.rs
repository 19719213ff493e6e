//! Starts a job's children.

use std::io;
use std::sync::{LazyLock, Once};
use std::time::Duration;

use anyhow::{Context, Result};

use super::{
    Completed, ExchangeError, Launch, Process, SpawnOptions, check_interrupt, mentions_shortage, os,
};

/// Starts children, and sees that nothing of them survives.
pub struct Supervisor {
    spawner: os::Spawner,
    /// The cores that its children may use.
    cores: u32,
}

/// Why a child did not start.
#[derive(Debug, thiserror::Error)]
pub enum SpawnError {
    /// The program is at fault.
    #[error(transparent)]
    Program(io::Error),
    /// The machine is.
    #[error(
        "cannot start a process (run less at once, or raise the system's limits, as with `ulimit`)"
    )]
    Host(#[from] io::Error),
}

/// The cores available, counting affinity and a container's quota.
pub fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

impl Supervisor {
    /// With `pin_as_job`, the calling thread and the children share that job's core.
    pub fn start(pin_as_job: Option<usize>) -> Result<Self> {
        // A supervisor passes the limits on to its children.
        static LIMITS: Once = Once::new();
        LIMITS.call_once(os::settle_limits);
        if let Some(job) = pin_as_job {
            // A pinned thread would count only its own core.
            cores();
            os::pin_thread(job).context("cannot pin a job to a core")?;
        }
        Ok(Self {
            spawner: os::Spawner::start().map_err(SpawnError::Host)?,
            cores: pin_as_job.map_or(cores() as u32, |_| 1),
        })
    }

    /// If the machine is short of something, this tries again for a few seconds.
    pub fn spawn(&mut self, launch: &Launch, options: SpawnOptions) -> Result<Process, SpawnError> {
        let mut waits = [10, 100, 400, 1000, 1500]
            .map(Duration::from_millis)
            .into_iter();
        let memory_kills = os::memory_kills();
        loop {
            let result = self.spawner.spawn(launch, options.merges_output);
            if let Err(SpawnError::Host(error)) = &result
                && mentions_shortage(error.to_string().as_bytes())
                && let (Some(wait), Ok(())) = (waits.next(), check_interrupt())
            {
                std::thread::sleep(wait);
                continue;
            }
            return Ok(Process::new(result?, options, self.cores, memory_kills));
        }
    }

    /// Runs a command that reads nothing, and keeps all that it prints.
    /// The flag says whether the command was killed for running past `limit`.
    pub fn run(&mut self, launch: &Launch, limit: Option<Duration>) -> Result<(Completed, bool)> {
        let options = SpawnOptions {
            merges_output: true,
            ..SpawnOptions::default()
        };
        let mut process = self.spawn(launch, options)?;
        process.close_input();
        let is_late = match process.exchange(b"", limit) {
            Err(ExchangeError::Referee(error)) => return Err(error),
            Err(ExchangeError::Late(_)) => true,
            _ => false,
        };
        Ok((process.finish(b"", Duration::ZERO)?, is_late))
    }
}
