//! The referee's side of a supervisor process, and of the child that it runs.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio, ioctl_fionread};
use rustix::process::{Pid, Signal, kill_process_group};
use serde::de::DeserializeOwned;
use wait_timeout::ChildExt;

use super::messages::{self, Order, Started};
use super::{Tree, supervisor};
use crate::process::os::{Ended, Interest, Pipes, Ready};
use crate::process::{Launch, SpawnError};

pub type Input = io::PipeWriter;
pub type Output = io::PipeReader;

/// A supervisor process has one child at a time. If that is still held, another is started.
pub struct Supervisor(Arc<Link>);

struct Link {
    socket: UnixStream,
    process: std::process::Child,
}

impl Supervisor {
    pub fn start() -> io::Result<Self> {
        let (socket, far_end) = UnixStream::pair()?;
        let process = Command::new(std::env::current_exe()?)
            .arg(supervisor::ARGUMENT)
            .stdin(OwnedFd::from(far_end))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // A kill of the referee's group must leave the supervisor to clean up.
            .process_group(0)
            .spawn()?;
        Ok(Self(Arc::new(Link { socket, process })))
    }

    /// With `merges_output`, the child's stdout goes to its stderr.
    pub fn spawn(
        &mut self,
        launch: &Launch,
        merges_output: bool,
    ) -> Result<(Child, Pipes), SpawnError> {
        if Arc::strong_count(&self.0) > 1 {
            *self = Self::start()?;
        }
        let (their_stdin, stdin) = io::pipe()?;
        let (stdout, their_stdout) = io::pipe()?;
        let (stderr, their_stderr) = io::pipe()?;
        for ours in [stdin.as_fd(), stdout.as_fd(), stderr.as_fd()] {
            ioctl_fionbio(ours, true).map_err(io::Error::from)?;
        }
        let mut theirs = [
            their_stdin.as_fd(),
            their_stdout.as_fd(),
            their_stderr.as_fd(),
        ];
        if merges_output {
            theirs[1] = theirs[2];
        }
        let order = Order::Spawn {
            launch: launch.clone(),
            program: launch.program.clone().into(),
            folder: launch.folder.clone().map(Into::into),
        };
        messages::send(&self.0.socket, &order, &theirs)?;
        let pid = self.0.receive::<Started>()?.map_err(|errno| {
            let error = io::Error::from_raw_os_error(errno);
            match errno {
                libc::EAGAIN | libc::ENOMEM | libc::EMFILE | libc::ENFILE => error.into(),
                _ => SpawnError::Program(error),
            }
        })?;
        let child = Child {
            supervisor: self.0.clone(),
            pid: Pid::from_raw(pid),
            ended: None,
        };
        let pipes = Pipes {
            stdin: Some(stdin),
            stdout: (!merges_output).then_some(stdout),
            stderr: Some(stderr),
        };
        Ok((child, pipes))
    }
}

impl Link {
    fn receive<T: DeserializeOwned>(&self) -> io::Result<T> {
        let (message, _) = messages::receive(&self.socket)
            .map_err(|_| io::Error::other("the process that supervises it has died"))?;
        Ok(message)
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(std::net::Shutdown::Both);
        // It exits at once, unless it is waiting for a child that will not die.
        let _ = self.process.wait_timeout(Duration::from_secs(1));
    }
}

pub struct Child {
    supervisor: Arc<Link>,
    pid: Option<Pid>,
    pub ended: Option<Ended>,
}

impl Child {
    pub fn tree(&self) -> Tree {
        Tree::below(Pid::from_child(&self.supervisor.process))
    }

    /// Sleeps for `nap` at most, until a pipe is ready or the child has ended.
    #[inline]
    pub fn wait(
        &mut self,
        pipes: &mut Pipes,
        interest: Interest,
        nap: Duration,
    ) -> io::Result<Ready> {
        // A source that is not wanted is polled as the socket again, for no events.
        let socket = self.supervisor.socket.as_fd();
        let entry = |source, flags| match source {
            Some(descriptor) => PollFd::from_borrowed_fd(descriptor, flags),
            None => PollFd::from_borrowed_fd(socket, PollFlags::empty()),
        };
        let stdout = pipes.stdout.as_ref().filter(|_| interest.stdout);
        let mut sources = [
            entry(stdout.map(AsFd::as_fd), PollFlags::IN),
            entry(pipes.stderr.as_ref().map(AsFd::as_fd), PollFlags::IN),
            entry(Some(socket), PollFlags::IN),
            entry(pipes.stdin.as_ref().map(AsFd::as_fd), PollFlags::OUT),
        ];
        let count = 3 + usize::from(interest.room_in_stdin);
        // Once the child has ended, its pipes hold all that they ever will.
        let timeout = Timespec::try_from(nap)
            .ok()
            .filter(|_| self.ended.is_none());
        match poll(&mut sources[..count], Some(&timeout.unwrap_or_default())) {
            Err(Errno::INTR) if self.ended.is_none() => return Ok(Ready::default()),
            result => result?,
        };
        let [stdout, stderr, has_ended, _] = sources.map(|source| !source.revents().is_empty());
        if has_ended {
            self.ended = Some(self.supervisor.receive().inspect_err(|_| {
                // Without its supervisor, this is as much of the child as can be found.
                let group = self.pid.take();
                let _ = group.map(|group| kill_process_group(group, Signal::KILL));
            })?);
        }
        Ok(Ready { stdout, stderr })
    }

    pub fn has_unread_input(&self, stdin: &Input) -> bool {
        ioctl_fionread(stdin).is_ok_and(|bytes| bytes > 0)
    }

    /// Sends SIGTERM to the child's group. If the supervisor is dead, the next wait says so.
    pub fn terminate(&self) {
        let _ = messages::send(&self.supervisor.socket, &Order::Terminate, &[]);
    }

    /// Kills the child and all that it started.
    pub fn kill(&self) {
        let _ = messages::send(&self.supervisor.socket, &Order::Kill, &[]);
    }
}
