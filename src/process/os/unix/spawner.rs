//! The referee's side of a supervisor process.

use std::ffi::OsString;
use std::io;
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::fchown;
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use rustix::io::ioctl_fionbio;
use rustix::process::Pid;
use serde::de::DeserializeOwned;
use wait_timeout::ChildExt;

use super::messages::{self, Instruction, Started};
use super::{Child, Tree, command, supervisor, system};
use crate::process::os::READ_BYTES;
use crate::process::{Launch, SpawnError};

/// Starting a sandbox costs several times as much as a short game. So a job keeps this many
/// supervisors, which is enough for two bots that take turns.
const KEPT_SUPERVISORS: usize = 2;

/// A supervisor has one child at a time. One in a sandbox runs a single build, or one bot's games.
pub struct Spawner {
    /// The last used comes last.
    kept: Vec<Arc<Connection>>,
}

pub struct Connection {
    pub socket: UnixStream,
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
    pub fn spawn(&mut self, launch: &Launch, merges_output: bool) -> Result<Child, SpawnError> {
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
            theirs[1] = their_stderr.as_fd();
        }
        let sandbox = launch.sandbox.as_deref();
        if let Some(user) = sandbox.unwrap_or(launch).user {
            // Opening /dev/stdin or /dev/stderr takes permission on the pipe itself.
            for pipe in theirs {
                fchown(pipe, Some(user.id), None)?;
            }
        }
        let (connection, started) = self.send(launch, &theirs)?;
        if sandbox.is_none() || launch.layout.is_some() {
            if self.kept.len() == KEPT_SUPERVISORS {
                self.kept.remove(0);
            }
            self.kept.push(connection.clone());
        }
        let (pid, cpu_before) = started.map_err(spawn_error)?;
        Ok(Child {
            tree: Tree {
                supervisor: connection.supervisor()?,
                cpu_before,
            },
            connection,
            // An id in a sandbox means nothing outside it.
            pid: Pid::from_raw(pid).filter(|_| sandbox.is_none()),
            stdin: Some(stdin),
            stdout: (!merges_output).then_some(stdout),
            stderr: Some(stderr),
            buffer: vec![0; READ_BYTES],
        })
    }

    /// Gives the command to a kept supervisor that is idle and takes it, or else to a new one.
    fn send(
        &mut self,
        launch: &Launch,
        stdio: &[BorrowedFd<'_>],
    ) -> io::Result<(Arc<Connection>, Started)> {
        let sandbox = launch.sandbox.as_deref();
        let fits = |kept: &Arc<Connection>| {
            let is_idle = Arc::strong_count(kept) == 1;
            is_idle && kept.sandbox.as_ref() == sandbox.map(|sandbox| &sandbox.args)
        };
        if let Some(index) = self.kept.iter().position(fits) {
            let kept = self.kept.remove(index);
            if let Ok(started) = kept.spawn(launch, stdio) {
                return Ok((kept, started));
            }
        }
        let mut new = Connection::start(sandbox)?;
        let stderr = new.process.stderr.take();
        let error = match new.spawn(launch, stdio) {
            Ok(started) => return Ok((new.into(), started)),
            Err(error) => error,
        };
        drop(new);
        // Bubblewrap says why, if it died before the supervisor started.
        let said = stderr.and_then(|stderr| io::read_to_string(stderr).ok());
        match crate::text::last_lines(said.unwrap_or_default().as_bytes(), 3).join(" ") {
            said if said.is_empty() => Err(error),
            said => Err(io::Error::other(said)),
        }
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

    /// In a sandbox, the supervisor is bubblewrap's one child.
    fn supervisor(&self) -> io::Result<Pid> {
        let started = Pid::from_child(&self.process);
        if self.sandbox.is_none() {
            return Ok(started);
        }
        let unseen = || io::Error::other("its sandbox cannot be seen in /proc");
        system::children(started)?.pop().ok_or_else(unseen)
    }

    pub fn receive<T: DeserializeOwned>(&self) -> io::Result<T> {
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
