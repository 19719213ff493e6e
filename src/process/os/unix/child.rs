//! The referee's side of a supervisor process, and of the child that it runs.

use std::io;
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::fchown;
use std::os::unix::net::UnixStream;
use std::process::{ChildStderr, Stdio};
use std::sync::Arc;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio, ioctl_fionread};
use rustix::process::{Pid, Signal, kill_process_group};
use serde::de::DeserializeOwned;
use wait_timeout::ChildExt;

use super::messages::{self, Instruction, Started};
use super::{Tree, command, supervisor, system};
use crate::process::os::{Ended, Interest, Pipes, Ready};
use crate::process::{Launch, SpawnError};

pub type Input = io::PipeWriter;
pub type Output = io::PipeReader;

/// A supervisor process has one child at a time. If that child is still held, another supervisor
/// is started. A sandboxed child gets a supervisor of its own, inside the sandbox.
pub struct Spawner(Arc<Connection>);

struct Connection {
    socket: UnixStream,
    process: std::process::Child,
}

impl Spawner {
    pub fn start() -> io::Result<Self> {
        let referee = Launch::new(std::env::current_exe()?, [""; 0]);
        Connection::start(&referee, Stdio::null()).map(|it| Self(it.into()))
    }

    /// With `merges_output`, the child's stdout goes to its stderr.
    pub fn spawn(
        &mut self,
        launch: &Launch,
        merges_output: bool,
    ) -> Result<(Child, Pipes), SpawnError> {
        let (their_stdin, stdin) = io::pipe()?;
        let (stdout, their_stdout) = io::pipe()?;
        let (stderr, their_stderr) = io::pipe()?;
        for ours in [stdin.as_fd(), stdout.as_fd(), stderr.as_fd()] {
            ioctl_fionbio(ours, true).map_err(io::Error::from)?;
        }
        let their_stdout = if merges_output {
            &their_stderr
        } else {
            &their_stdout
        };
        let theirs = [
            their_stdin.as_fd(),
            their_stdout.as_fd(),
            their_stderr.as_fd(),
        ];
        if let Some(user) = launch.sandbox.as_deref().unwrap_or(launch).user {
            // Opening /dev/stdin or /dev/stderr takes permission on the pipe itself.
            (theirs.iter()).try_for_each(|pipe| fchown(pipe, Some(user.id), None))?;
        }
        let (connection, said) = match &launch.sandbox {
            Some(sandbox) => {
                let mut connection = Connection::start(sandbox, Stdio::piped())?;
                let stderr = connection.process.stderr.take();
                (connection.into(), stderr)
            }
            None => (self.idle_supervisor()?, None),
        };
        let (program, folder) = (launch.program.clone(), launch.folder.clone());
        let spawn = Instruction::Spawn(
            launch.clone().into(),
            program.into(),
            folder.map(Into::into),
        );
        let (pid, cpu_before) = messages::send(&connection.socket, &spawn, &theirs)
            .and_then(|()| connection.receive::<Started>())
            .map_err(|error| connection.startup_error(said).unwrap_or(error))?
            .map_err(spawn_error)?;
        let (mut supervisor, mut pid) = (Pid::from_child(&connection.process), Pid::from_raw(pid));
        if launch.sandbox.is_some() {
            // The supervisor is bubblewrap's one child, and its ids mean nothing outside the sandbox.
            let unseen = || io::Error::other("its sandbox cannot be seen in /proc");
            (supervisor, pid) = (
                system::children(supervisor)?.pop().ok_or_else(unseen)?,
                None,
            );
        }
        let child = Child {
            connection,
            tree: Tree {
                supervisor,
                cpu_before,
            },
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

    fn idle_supervisor(&mut self) -> io::Result<Arc<Connection>> {
        if Arc::strong_count(&self.0) > 1 {
            *self = Self::start()?;
        }
        Ok(self.0.clone())
    }
}

impl Connection {
    fn start(launch: &Launch, stderr: Stdio) -> io::Result<Self> {
        let (socket, far_end) = UnixStream::pair()?;
        let process = command(launch)
            .arg(supervisor::ARGUMENT)
            .stdin(OwnedFd::from(far_end))
            .stdout(Stdio::null())
            .stderr(stderr)
            .spawn()?;
        Ok(Self { socket, process })
    }

    /// What bubblewrap said, if it died before the supervisor started.
    fn startup_error(&self, stderr: Option<ChildStderr>) -> Option<io::Error> {
        let _ = self.socket.shutdown(Shutdown::Both);
        let said = io::read_to_string(stderr?).ok()?;
        let said = crate::text::last_lines(said.as_bytes(), 3).join(" ");
        (!said.is_empty()).then(|| io::Error::other(said))
    }

    fn receive<T: DeserializeOwned>(&self) -> io::Result<T> {
        let (message, _) = messages::receive(&self.socket)
            .map_err(|_| io::Error::other("the process that supervises it has died"))?;
        Ok(message)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both);
        // The supervisor exits at once, unless it is waiting for a child that will not die.
        let _ = self.process.wait_timeout(Duration::from_secs(1));
    }
}

fn spawn_error(errno: i32) -> SpawnError {
    let error = io::Error::from_raw_os_error(errno);
    match errno {
        libc::EAGAIN | libc::ENOMEM | libc::EMFILE | libc::ENFILE => SpawnError::Host(error),
        _ => SpawnError::Program(error),
    }
}

pub fn has_unread_bytes(stdin: &Input) -> bool {
    // At the end that writes, Linux gives the count to the first call and macOS to the second.
    ioctl_fionread(stdin).is_ok_and(|bytes| bytes > 0)
        || rustix::fs::fstat(stdin).is_ok_and(|pipe| pipe.st_size > 0)
}

pub struct Child {
    connection: Arc<Connection>,
    pid: Option<Pid>,
    pub tree: Tree,
    pub ended: Option<Ended>,
}

impl Child {
    /// Sleeps for `timeout` at most, until a pipe is ready or the child has ended.
    #[inline]
    pub fn wait(
        &mut self,
        pipes: &mut Pipes,
        interest: Interest,
        timeout: Duration,
    ) -> io::Result<Ready> {
        // A source that is not wanted is polled as the socket again, for no events.
        let socket = self.connection.socket.as_fd();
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
        let timeout = self.ended.map_or(timeout, |_| Duration::ZERO);
        match poll(
            &mut sources[..count],
            Timespec::try_from(timeout).ok().as_ref(),
        ) {
            Err(Errno::INTR) if self.ended.is_none() => return Ok(Ready::default()),
            result => result?,
        };
        let [stdout, stderr, has_ended, _] = sources.map(|source| !source.revents().is_empty());
        if has_ended {
            self.ended = Some(self.connection.receive().inspect_err(|_| {
                // Without its supervisor, this is as much of the child as can be found.
                let group = self.pid.take();
                let _ = group.map(|group| kill_process_group(group, Signal::KILL));
            })?);
        }
        Ok(Ready { stdout, stderr })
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
