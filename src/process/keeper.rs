//! A job's handle on its keeper process.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::panic;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::io::{ioctl_fionbio, retry_on_intr};
use rustix::process::{Pid, WaitOptions, waitpid};

use super::link::{self, Report};
use super::{Launch, Process, Remains, Trouble, Watch, host, warden};

/// Starts children, one at a time, and sees that nothing of them survives.
pub struct Keeper {
    pub(super) socket: UnixStream,
    pub(super) pid: Pid,
    /// Set if a child would not die, so that nothing waits for the keeper.
    pub(super) is_stuck: bool,
}

/// Why a child did not start.
#[derive(Debug, thiserror::Error)]
pub enum SpawnError {
    /// The program is at fault.
    #[error(transparent)]
    Program(io::Error),
    /// The machine is.
    #[error("cannot start a process: {0}; use fewer --jobs, or raise the limits of `ulimit`")]
    Host(#[from] io::Error),
}

impl Keeper {
    /// With `pin_as_job`, the calling thread and the keeper's children share that job's core.
    pub fn start(pin_as_job: Option<usize>) -> Result<Self> {
        if let Some(job) = pin_as_job {
            host::pin_thread(job).context("cannot pin a job to a core")?;
        }
        let (socket, far_end) = UnixStream::pair().map_err(SpawnError::Host)?;
        // SAFETY: the child takes no lock but the allocator's, which the C library keeps sound
        // across a fork, and a read lock on the environment, which the referee never writes.
        // Forking, rather than starting the binary again, saves a millisecond in every run.
        let pid = unsafe { libc::fork() };
        if pid == 0 {
            let _ = panic::catch_unwind(|| warden::serve(&far_end));
            // SAFETY: leaves at once, as the referee's destructors must not run twice.
            unsafe { libc::_exit(0) }
        }
        let pid = Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error);
        Ok(Self {
            socket,
            pid: pid.map_err(SpawnError::Host)?,
            is_stuck: false,
        })
    }

    pub fn spawn(&mut self, launch: &Launch, watch: Watch) -> Result<Process<'_>, SpawnError> {
        let (their_stdin, stdin) = io::pipe()?;
        let (stdout, their_stdout) = io::pipe()?;
        let (stderr, their_stderr) = io::pipe()?;
        for ours in [stdin.as_fd(), stdout.as_fd(), stderr.as_fd()] {
            ioctl_fionbio(ours, true).map_err(io::Error::from)?;
        }
        let output = if watch.merges_output {
            &their_stderr
        } else {
            &their_stdout
        };
        let theirs = [their_stdin.as_fd(), output.as_fd(), their_stderr.as_fd()];
        let stopwatch = watch.stopwatch(self.pid)?;
        link::send_spawn(&self.socket, launch, &theirs)?;
        drop((their_stdin, their_stdout, their_stderr));
        match link::receive_report(&self.socket)? {
            Report::Started { pid } => Ok(Process::new(
                self,
                pid,
                (stdin, stdout, stderr),
                watch,
                stopwatch,
            )),
            Report::Failed { errno } => {
                let error = io::Error::from_raw_os_error(errno);
                Err(match errno {
                    libc::EAGAIN | libc::ENOMEM | libc::EMFILE | libc::ENFILE => error.into(),
                    _ => SpawnError::Program(error),
                })
            }
            Report::Ended { .. } => Err(io::Error::other("a keeper is out of step").into()),
        }
    }

    /// Runs a command that reads nothing, and keeps all that it prints.
    /// It is killed after `limit`, and the flag then says so.
    pub fn run(&mut self, launch: &Launch, limit: Option<Duration>) -> Result<(Remains, bool)> {
        let mut process = self.spawn(
            launch,
            Watch {
                merges_output: true,
                ..Watch::default()
            },
        )?;
        process.close_input();
        let is_late = match process.exchange(b"", limit) {
            Err(Trouble::Referee(error)) => return Err(error),
            Err(Trouble::Late(_)) => true,
            _ => false,
        };
        Ok((process.finish(b"", Duration::ZERO)?, is_late))
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(std::net::Shutdown::Both);
        if !self.is_stuck {
            let _ = retry_on_intr(|| waitpid(Some(self.pid), WaitOptions::empty()));
        }
    }
}
