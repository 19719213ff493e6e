//! The referee's side of a supervisor process, and of the child that it runs.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::fchown;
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
use super::{Tree, supervisor, system};
use crate::process::os::{Ended, Interest, Pipes, Ready};
use crate::process::{Launch, SpawnError};

pub type Input = io::PipeWriter;
pub type Output = io::PipeReader;

/// A supervisor process has one child at a time. If that is still held, another is started.
/// A sandboxed child gets a supervisor of its own, inside the sandbox.
pub struct Supervisor(Arc<Link>);

struct Link {
    socket: UnixStream,
    process: std::process::Child,
    stderr: Option<File>,
}

impl Supervisor {
    pub fn start() -> io::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        Ok(Self(Link::start(command.stderr(Stdio::null()))?))
    }

    /// With `merges_output`, the child's stdout goes to its stderr.
    pub fn spawn(
        &mut self,
        launch: &Launch,
        merges_output: bool,
    ) -> Result<(Child, Pipes), SpawnError> {
        let link = if let Some(enclosure) = &launch.enclosure {
            Link::start(supervisor::command(enclosure).stderr(Stdio::piped()))?
        } else {
            if Arc::strong_count(&self.0) > 1 {
                *self = Self::start()?;
            }
            self.0.clone()
        };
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
            launch: Box::new(launch.clone()),
            program: launch.program.clone().into(),
            folder: launch.folder.clone().map(Into::into),
        };
        if let Some(user) = launch.enclosure.as_deref().unwrap_or(launch).user {
            // Opening /dev/stdin or /dev/stderr takes permission on the pipe itself.
            (theirs.iter()).try_for_each(|pipe| fchown(pipe, Some(user.id), None))?;
        }
        let sent = messages::send(&link.socket, &order, &theirs);
        let started = sent.and_then(|()| link.receive::<Started>());
        let pid = started
            .map_err(|error| link.last_words().unwrap_or(error))?
            .map_err(|errno| {
                let error = io::Error::from_raw_os_error(errno);
                match errno {
                    libc::EAGAIN | libc::ENOMEM | libc::EMFILE | libc::ENFILE => error.into(),
                    _ => SpawnError::Program(error),
                }
            })?;
        let (mut supervisor, mut pid) = (Pid::from_child(&link.process), Pid::from_raw(pid));
        if launch.enclosure.is_some() {
            // The supervisor is bubblewrap's one child, and its ids mean nothing outside the sandbox.
            let inside = system::children(supervisor)?.pop();
            supervisor =
                inside.ok_or_else(|| io::Error::other("its sandbox cannot be seen in /proc"))?;
            pid = None;
        }
        let child = Child {
            supervisor: link,
            tree: Tree::below(supervisor),
            pid,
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
    fn start(command: &mut Command) -> io::Result<Arc<Self>> {
        let (socket, far_end) = UnixStream::pair()?;
        let mut process = command
            .arg(supervisor::ARGUMENT)
            .stdin(OwnedFd::from(far_end))
            .stdout(Stdio::null())
            // A kill of the referee's group must leave the supervisor to clean up.
            .process_group(0)
            .spawn()?;
        // The command holds its copy of the far end, which would hide the supervisor's death.
        command.stdin(Stdio::null());
        let stderr = process
            .stderr
            .take()
            .map(|stderr| File::from(OwnedFd::from(stderr)));
        Ok(Arc::new(Self {
            socket,
            process,
            stderr,
        }))
    }

    /// What bubblewrap said, if it died before the supervisor started.
    fn last_words(&self) -> Option<io::Error> {
        let _ = self.socket.shutdown(std::net::Shutdown::Both);
        let said = io::read_to_string(self.stderr.as_ref()?).ok()?;
        let said = crate::text::last_lines(said.as_bytes(), 3).join(" ");
        (!said.is_empty()).then(|| io::Error::other(said))
    }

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
    tree: Tree,
    pid: Option<Pid>,
    pub ended: Option<Ended>,
}

impl Child {
    pub fn tree(&self) -> Tree {
        self.tree.clone()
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
        // At the end that writes, Linux gives the count to the first call and macOS to the second.
        ioctl_fionread(stdin).is_ok_and(|bytes| bytes > 0)
            || rustix::fs::fstat(stdin).is_ok_and(|pipe| pipe.st_size > 0)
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
