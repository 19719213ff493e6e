//! Starts a job's children.

use std::io;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{ExchangeError, Finished, Launch, Process, Watch, os};

/// Starts children, and sees that nothing of them survives.
pub struct Supervisor(os::Supervisor);

const MORE_ROOM: &str = if os::IS_WINDOWS {
    ""
} else {
    ", or raise the limits of `ulimit`"
};

/// Why a child did not start.
#[derive(Debug, thiserror::Error)]
pub enum SpawnError {
    /// The program is at fault.
    #[error(transparent)]
    Program(io::Error),
    /// The machine is.
    #[error("cannot start a process: {0}; use fewer --jobs{MORE_ROOM}")]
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
        if let Some(job) = pin_as_job {
            // A pinned thread would count only its own core.
            cores();
            os::pin_thread(job).context("cannot pin a job to a core")?;
        }
        Ok(Self(os::Supervisor::start().map_err(SpawnError::Host)?))
    }

    pub fn spawn(&mut self, launch: &Launch, watch: Watch) -> Result<Process, SpawnError> {
        let (child, pipes) = self.0.spawn(launch, watch.merges_output)?;
        Ok(Process::new(child, pipes, watch)?)
    }

    /// Runs a command that reads nothing, and keeps all that it prints.
    /// It is killed after `limit`, and the flag then says so.
    pub fn run(&mut self, launch: &Launch, limit: Option<Duration>) -> Result<(Finished, bool)> {
        let watch = Watch {
            merges_output: true,
            ..Watch::default()
        };
        let mut process = self.spawn(launch, watch)?;
        process.close_input();
        let is_late = match process.exchange(b"", limit) {
            Err(ExchangeError::Referee(error)) => return Err(error),
            Err(ExchangeError::Late(_)) => true,
            _ => false,
        };
        Ok((process.finish(b"", Duration::ZERO)?, is_late))
    }
}
