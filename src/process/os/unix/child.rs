//! The referee's side of a supervisor process, and of the child that it runs.

use std::ffi::OsString;
use std::io;
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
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

/// Starting a sandbox costs several times as much as a short game. So a job keeps this many
/// supervisors, which is enough for two bots that take turns.
const KEPT_SUPERVISORS: usize = 2;

/// A supervisor has one child at a time. One in a sandbox runs a single build, or one bot's games.
pub struct Spawner {
    /// The last used comes last.
    kept: Vec<Arc<Connection>>,
}

struct Connection {
    socket: UnixStream,
    process: std::process::Child,
    /// Bubblewrap's arguments, if the supervisor is in a sandbox.
    sandbox: Option<Vec<OsString>>,
}

impl Spawner {
    pub fn start() -> io::Result<Self> {
        let kept = vec![Connection::start(None)?.into()];
        Ok(Self { kept })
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
        let (connection, started) = self.send(launch, &theirs)?;
        let (pid, cpu_before) = started.map_err(spawn_error)?;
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

    /// Gives the command to a kept supervisor that is idle and takes it, or else to a new one.
    fn send(
        &mut self,
        launch: &Launch,
        stdio: &[BorrowedFd<'_>],
    ) -> io::Result<(Arc<Connection>, Started)> {
        let sandbox = launch.sandbox.as_deref();
        let fits = |kept: &Arc<Connection>| {
            Arc::strong_count(kept) == 1 && kept.sandbox.as_ref() == sandbox.map(|it| &it.args)
        };
        let kept = self
            .kept
            .iter()
            .position(fits)
            .map(|at| self.kept.remove(at));
        let (connection, started) =
            match kept.and_then(|kept| Some((kept.spawn(launch, stdio).ok()?, kept))) {
                Some((started, kept)) => (kept, started),
                None => {
                    let mut new = Connection::start(sandbox)?;
                    let stderr = new.process.stderr.take();
                    let started = new.spawn(launch, stdio);
                    let started =
                        started.map_err(|error| new.startup_error(stderr).unwrap_or(error))?;
                    (new.into(), started)
                }
            };
        if sandbox.is_none() || launch.layout.is_some() {
            self.kept.push(connection.clone());
            self.kept
                .drain(..self.kept.len().saturating_sub(KEPT_SUPERVISORS));
        }
        Ok((connection, started))
    }
}

impl Connection {
    fn start(sandbox: Option<&Launch>) -> io::Result<Self> {
        let mut command = match sandbox {
            Some(sandbox) => command(sandbox),
            None => command(&Launch::new(std::env::current_exe()?, [""; 0])),
        };
        let (socket, far_end) = UnixStream::pair()?;
        let process = command
            .arg(supervisor::ARGUMENT)
            .stdin(OwnedFd::from(far_end))
            .stdout(Stdio::null())
            .stderr(sandbox.map_or(Stdio::null(), |_| Stdio::piped()))
            .spawn()?;
        let sandbox = sandbox.map(|it| it.args.clone());
        Ok(Self {
            socket,
            process,
            sandbox,
        })
    }

    fn spawn(&self, launch: &Launch, stdio: &[BorrowedFd<'_>]) -> io::Result<Started> {
        let (program, folder) = (launch.program.clone(), launch.folder.clone());
        let spawn = Instruction::Spawn(
            launch.clone().into(),
            program.into(),
            folder.map(Into::into),
        );
        messages::send(&self.socket, &spawn, stdio)?;
        self.receive()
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
        if has_ended && self.ended.is_none() {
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
