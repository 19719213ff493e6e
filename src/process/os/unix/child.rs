//! The referee's side of a child that a supervisor process runs.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionread};
use rustix::process::{Pid, Signal, kill_process_group};

use super::Tree;
use super::messages::{self, Instruction};
use super::spawner::Connection;
use crate::process::os::READS_TO_DRAIN;
use crate::process::output::Output;

/// Its pipes never block, and each is `None` once it is closed.
pub struct Child {
    pub(super) connection: Arc<Connection>,
    pub(super) pid: Option<Pid>,
    pub tree: Tree,
    pub stdin: Option<PipeWriter>,
    pub(super) stdout: Option<PipeReader>,
    pub(super) stderr: Option<PipeReader>,
    pub(super) buffer: Vec<u8>,
}

impl Child {
    /// Writes as much as the pipe takes. What a child can no longer read is dropped.
    #[inline]
    pub fn write(&mut self, unsent: &mut &[u8]) {
        while !unsent.is_empty() {
            match self.stdin.as_mut().map(|stdin| stdin.write(unsent)) {
                Some(Ok(count)) => *unsent = &unsent[count..],
                Some(Err(error)) if error.kind() == ErrorKind::WouldBlock => return,
                _ => (*unsent, self.stdin) = (&[], None),
            }
        }
    }

    pub fn has_unread_input(&self) -> bool {
        // At the end that writes, Linux gives the count to the first call and macOS to the second.
        match &self.stdin {
            Some(stdin) if cfg!(target_os = "linux") => ioctl_fionread(stdin).unwrap_or(0) > 0,
            Some(stdin) => rustix::fs::fstat(stdin).is_ok_and(|pipe| pipe.st_size > 0),
            None => false,
        }
    }

    /// Sleeps for `timeout` at most, until the child has written, made room in its stdin, or ended.
    /// Says whether there was anything to read.
    #[inline]
    pub fn wait(
        &mut self,
        output: &mut Output,
        wants_room: bool,
        timeout: Duration,
    ) -> io::Result<bool> {
        // A pipe that is closed is polled as the socket again, for no events.
        let socket = self.connection.socket.as_fd();
        let entry = |source, flags| match source {
            Some(descriptor) => PollFd::from_borrowed_fd(descriptor, flags),
            None => PollFd::from_borrowed_fd(socket, PollFlags::empty()),
        };
        let mut sources = [
            entry(self.stdout.as_ref().map(AsFd::as_fd), PollFlags::IN),
            entry(self.stderr.as_ref().map(AsFd::as_fd), PollFlags::IN),
            entry(Some(socket), PollFlags::IN),
            entry(self.stdin.as_ref().map(AsFd::as_fd), PollFlags::OUT),
        ];
        let wanted = &mut sources[..3 + usize::from(wants_room)];
        match poll(wanted, Timespec::try_from(timeout).ok().as_ref()) {
            Err(Errno::INTR) => return Ok(false),
            result => result?,
        };
        let [has_stdout, has_stderr, has_ended, _] =
            sources.map(|source| !source.revents().is_empty());
        if has_ended {
            output.ended = Some(self.connection.receive().inspect_err(|_| {
                // Without its supervisor, this is as much of the child as can be found.
                if let Some(group) = self.pid.take() {
                    let _ = kill_process_group(group, Signal::KILL);
                }
            })?);
        }
        // Once the child has ended, its pipes hold all that they ever will.
        let reads = if has_ended { READS_TO_DRAIN } else { 1 };
        if has_stdout || has_ended {
            let push = |bytes: &[u8]| output.stdout.push(bytes);
            read(&mut self.stdout, reads, &mut self.buffer, push)?;
            output.stdout_closed_at = self.stdout.is_none().then(Instant::now);
        }
        if has_stderr || has_ended {
            let push = |bytes: &[u8]| output.stderr.push(bytes);
            read(&mut self.stderr, reads, &mut self.buffer, push)?;
        }
        Ok(has_stdout || has_stderr)
    }

    /// Sends SIGTERM to the child's group. If the supervisor is dead, the next wait says so.
    pub fn terminate(&self) {
        let _ = messages::send(&self.connection.socket, &Instruction::Terminate, &[]);
    }

    /// Kills the child and all that it started.
    pub fn kill(&self) {
        let _ = messages::send(&self.connection.socket, &Instruction::Kill, &[]);
    }
}

/// Reads at most so many times, and closes the pipe if it finds its end.
#[inline]
fn read(
    pipe: &mut Option<PipeReader>,
    reads: usize,
    buffer: &mut [u8],
    mut push: impl FnMut(&[u8]),
) -> io::Result<()> {
    for _ in 0..reads {
        let Some(reader) = pipe else { break };
        match reader.read(buffer) {
            Ok(0) => *pipe = None,
            Err(error) if error.kind() == ErrorKind::WouldBlock => break,
            count => push(&buffer[..count?]),
        }
    }
    Ok(())
}
