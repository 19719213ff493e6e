//! Starts a child inside a job object, and waits for it.

use std::io;
use std::os::windows::process::CommandExt;
use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation as error_code;
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED};

use super::pipes::Waker;
use super::{Input, Output, Tree, job, threads};
use crate::process::os::{Ended, Interest, Pipes, Ready};
use crate::process::{Exit, Launch, SpawnError};

/// How long a pipe's thread gets to pass on the last bytes, once the child has ended.
const LAST_BYTES_WAIT: Duration = Duration::from_secs(5);

/// The errors of starting a process that are not the program's fault.
const HOST_ERRORS: [u32; 5] = [
    error_code::ERROR_NOT_ENOUGH_MEMORY,
    error_code::ERROR_OUTOFMEMORY,
    error_code::ERROR_COMMITMENT_LIMIT,
    error_code::ERROR_NO_SYSTEM_RESOURCES,
    error_code::ERROR_NOT_ENOUGH_QUOTA,
];

pub struct Spawner;

impl Spawner {
    pub fn start() -> io::Result<Self> {
        static ENCLOSED: LazyLock<io::Result<()>> = LazyLock::new(job::enclose_referee);
        // Children inherit this, so a child that crashes or lacks a DLL shows no dialog.
        // SAFETY: the call takes only a number.
        unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
        let enclosed = ENCLOSED.as_ref().map(|()| Self);
        enclosed.map_err(|error| io::Error::other(error.to_string()))
    }

    /// With `merges_output`, the child's stdout goes to its stderr.
    pub fn spawn(
        &mut self,
        launch: &Launch,
        merges_output: bool,
    ) -> Result<(Child, Pipes), SpawnError> {
        let (waker, wakeups) = Waker::new();
        let (their_stdin, stdin) = io::pipe()?;
        let (stdout, mut their_stdout) = io::pipe()?;
        let (stderr, their_stderr) = io::pipe()?;
        if merges_output {
            their_stdout = their_stderr.try_clone()?;
        }
        let pipes = Pipes {
            stdin: Some(Input::new(stdin, &waker)?),
            stdout: (!merges_output)
                .then(|| Output::new(stdout, &waker))
                .transpose()?,
            stderr: Some(Output::new(stderr, &waker)?),
        };
        let tree = Tree::new()?;
        // Suspended, it can start nothing outside the job. In its own group, it gets no Ctrl-C.
        let mut process = (launch.command())
            .stdin(their_stdin)
            .stdout(their_stdout)
            .stderr(their_stderr)
            .creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP)
            .spawn()
            .map_err(|error| match error.raw_os_error() {
                Some(code) if HOST_ERRORS.contains(&(code as u32)) => SpawnError::Host(error),
                _ => SpawnError::Program(error),
            })?;
        if let Err(error) = tree.add(&process).and_then(|()| threads::resume(&process)) {
            let _ = process.kill();
            return Err(error.into());
        }
        let (report, end) = mpsc::channel();
        let child = Child {
            tree: tree.clone(),
            wakeups,
            end,
            ended: None,
        };
        waker.spawn(move |_| {
            let _ = report.send(process.wait().and_then(|status| {
                tree.kill_and_wait()?;
                let exit = Exit::Status(status.code().unwrap_or(-1));
                let cpu = tree.total_cpu();
                Ok(Ended { exit, cpu })
            }));
        })?;
        Ok((child, pipes))
    }
}

pub struct Child {
    pub tree: Tree,
    wakeups: Receiver<()>,
    end: Receiver<io::Result<Ended>>,
    pub ended: Option<Ended>,
}

impl Child {
    /// Sleeps for `timeout` at most, until a pipe is ready or the child has ended.
    /// After its end, a pipe that is not ready never will be.
    pub fn wait(
        &mut self,
        pipes: &mut Pipes,
        interest: Interest,
        timeout: Duration,
    ) -> io::Result<Ready> {
        let deadline = Instant::now() + self.ended.map_or(timeout, |_| LAST_BYTES_WAIT);
        loop {
            let stdout = pipes.stdout.as_mut().filter(|_| interest.stdout);
            let [stdout, stderr] =
                [stdout, pipes.stderr.as_mut()].map(|pipe| pipe.map(Output::is_ready));
            let has_news = if self.ended.is_some() {
                stdout != Some(false) && stderr != Some(false)
            } else {
                self.ended = self.end.try_recv().ok().transpose()?;
                let has_room =
                    interest.room_in_stdin && pipes.stdin.as_ref().is_some_and(Input::has_room);
                self.ended.is_some() || has_room || stdout == Some(true) || stderr == Some(true)
            };
            let left = deadline.saturating_duration_since(Instant::now());
            if has_news || self.wakeups.recv_timeout(left).is_err() {
                return Ok(Ready {
                    stdout: stdout == Some(true),
                    stderr: stderr == Some(true),
                });
            }
        }
    }

    /// Windows has no SIGTERM: the end of its stdin is all that asks a child to exit.
    pub fn terminate(&self) {}

    /// Kills the child and all that it started.
    pub fn kill(&self) {
        let _ = self.tree.kill();
    }
}
