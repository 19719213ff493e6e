//! Starts a child inside a job object, and waits for it.

use std::io;
use std::os::windows::process::CommandExt;
use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation as error_code;
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED};

use super::pipes::{self, Event, Input};
use super::{Tree, job, threads};
use crate::process::output::{Ended, Output};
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
    pub fn spawn(&mut self, launch: &Launch, merges_output: bool) -> Result<Child, SpawnError> {
        let (sender, events) = mpsc::sync_channel(4);
        // Nothing is sent on this channel. It closes when both outputs have been read to their ends.
        let (reading, all_read) = mpsc::channel();
        let (stdin, their_stdin) = Input::open(sender.clone())?;
        let their_stderr = pipes::open_output(Event::Stderr, sender.clone(), reading.clone())?;
        let their_stdout = match merges_output {
            true => their_stderr.try_clone()?,
            false => pipes::open_output(Event::Stdout, sender.clone(), reading)?,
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
        let child = Child {
            tree: tree.clone(),
            stdin: Some(stdin),
            events,
        };
        thread::Builder::new().spawn(move || {
            let ended = process.wait().and_then(|status| {
                tree.kill_and_wait()?;
                let exit = Exit::Status(status.code().unwrap_or(-1));
                let cpu = tree.total_cpu();
                Ok(Ended { exit, cpu })
            });
            let _ = all_read.recv_timeout(LAST_BYTES_WAIT);
            let _ = sender.send(Event::Ended(ended));
        })?;
        Ok(child)
    }
}

pub struct Child {
    pub tree: Tree,
    pub stdin: Option<Input>,
    events: Receiver<Event>,
}

impl Child {
    /// Writes as much as the pipe takes. What a child can no longer read is dropped.
    pub fn write(&mut self, unsent: &mut &[u8]) {
        if !unsent.is_empty() && self.stdin.as_ref().is_none_or(|stdin| stdin.offer(unsent)) {
            *unsent = &[];
        }
    }

    pub fn has_unread_input(&self) -> bool {
        self.stdin.as_ref().is_some_and(Input::has_unread_bytes)
    }

    /// Sleeps for `timeout` at most, until the child has written, made room in its stdin, or ended.
    /// Says whether there was anything to read.
    pub fn wait(
        &mut self,
        output: &mut Output,
        _wants_room: bool,
        timeout: Duration,
    ) -> io::Result<bool> {
        match self.events.recv_timeout(timeout) {
            Ok(Event::Stdout(Some(bytes))) => output.stdout.push(&bytes),
            Ok(Event::Stdout(None)) => output.stdout_closed_at = Some(Instant::now()),
            Ok(Event::Stderr(Some(bytes))) => output.stderr.push(&bytes),
            Ok(Event::Stderr(None) | Event::Room) => {}
            Ok(Event::Ended(ended)) => output.ended = Some(ended?),
            Err(_) => return Ok(false),
        }
        Ok(true)
    }

    /// Windows has no SIGTERM: the end of its stdin is all that asks a child to exit.
    pub fn terminate(&self) {}

    /// Kills the child and all that it started.
    pub fn kill(&self) {
        let _ = self.tree.kill();
    }
}
