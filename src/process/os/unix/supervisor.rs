//! The life of a supervisor process: start a child, wait, kill all that is left, and report.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{
    self, Pid, Signal, WaitOptions, WaitStatus, kill_process, kill_process_group,
};

use super::messages::{self, Order, Started};
use super::system::Guard;
use super::{STOP_SIGNALS, Tree, system};
use crate::process::os::Ended;
use crate::process::{Cap, Exit, Launch};

/// The argument that makes the referee's binary a supervisor, with its socket as stdin.
pub const ARGUMENT: &str = "--internal-supervisor";

/// How often a child with caps is measured.
const GUARD_PERIOD: Duration = Duration::from_millis(20);

/// If this process was started as a supervisor, serves until its job hangs up, and exits.
pub fn run_as_supervisor() {
    if std::env::args_os()
        .nth(1)
        .is_some_and(|first| first == ARGUMENT)
    {
        let _ = serve();
        std::process::exit(0);
    }
}

fn serve() -> io::Result<()> {
    let woken = detach()?;
    let socket = &UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    loop {
        // An order to stop can cross with the report that made it needless.
        let (
            Order::Spawn {
                mut launch,
                program,
                folder,
            },
            stdio,
        ) = messages::receive(socket)?
        else {
            continue;
        };
        (launch.program, launch.folder) = (program.into(), folder.map(Into::into));
        let cpu_before = reaped_cpu();
        let spawned = spawn(&launch, stdio);
        let started: Started = match &spawned {
            Ok((pid, _)) => Ok(pid.as_raw_pid()),
            Err(error) => Err(error.raw_os_error().unwrap_or(libc::EINVAL)),
        };
        let reported = messages::send(socket, &started, &[]);
        let Ok((pid, guard)) = spawned else { continue };
        let mut child = Supervised {
            pid,
            status: None,
            guard,
            broken_cap: None,
            cpu_seen: Duration::ZERO,
        };
        let watched = reported.and_then(|()| child.watch(socket, &woken));
        child.kill_everything();
        watched?;
        let status = ExitStatus::from_raw(child.status.map_or(0, WaitStatus::as_raw));
        let code = Exit::Status(status.code().unwrap_or(-1));
        let ended = Ended {
            exit: child
                .broken_cap
                .map_or(status.signal().map_or(code, Exit::Signal), Exit::Over),
            cpu: child.cpu_seen.max(reaped_cpu()).saturating_sub(cpu_before),
        };
        messages::send(socket, &ended, &[])?;
    }
}

/// Lets go of what the referee inherited, and gives a socket that every signal writes to.
fn detach() -> io::Result<UnixStream> {
    let open = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<i32> = open
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: nothing in this process owns a descriptor yet.
        unsafe { libc::close(descriptor) };
    }
    // So that no child can open the user's terminal. A new session would do that too, but
    // Linux schedules sessions as equals, which would defeat `nice`.
    if let Ok(terminal) = File::open("/dev/tty") {
        // SAFETY: this request takes no argument.
        unsafe { libc::ioctl(terminal.as_raw_fd(), libc::TIOCNOTTY as _) };
    }
    system::adopt_orphans()?;
    // With handlers, it outlives what stops the referee, and its children start with the defaults.
    let (woken, wake) = UnixStream::pair()?;
    for signal in STOP_SIGNALS
        .into_iter()
        .chain([libc::SIGQUIT, libc::SIGCHLD])
    {
        signal_hook::low_level::pipe::register(signal, wake.try_clone()?)?;
    }
    // SAFETY: the set is emptied before it is used.
    unsafe {
        let mut none: libc::sigset_t = std::mem::zeroed();
        libc::sigemptyset(&raw mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &raw const none, std::ptr::null_mut());
    }
    Ok(woken)
}

pub fn command(launch: &Launch) -> Command {
    let mut command = launch.command();
    if let Some(user) = launch.user {
        // This also drops the referee's other groups.
        command.uid(user.id).gid(user.group);
    }
    command
}

fn spawn(launch: &Launch, stdio: Vec<OwnedFd>) -> io::Result<(Pid, Option<Guard>)> {
    // Descriptors are dropped on the way if this process has no room for them.
    let [stdin, stdout, stderr] = stdio.try_into().map_err(|_| Errno::MFILE)?;
    let mut command = command(launch);
    command
        .stdin(stdin)
        .stdout(stdout)
        .stderr(stderr)
        .process_group(0);
    system::prepare(&mut command);
    let guard = launch
        .caps
        .as_ref()
        .map(|caps| Guard::new(caps, &mut command))
        .transpose()?;
    Ok((Pid::from_child(&command.spawn()?), guard))
}

struct Supervised {
    pid: Pid,
    /// Set when it has been reaped.
    status: Option<WaitStatus>,
    guard: Option<Guard>,
    broken_cap: Option<Cap>,
    /// Read before a signal, as the time of a process that nobody waits for is lost with it.
    cpu_seen: Duration,
}

impl Supervised {
    /// Returns when the child has exited, or is to be killed.
    fn watch(&mut self, socket: &UnixStream, mut woken: &UnixStream) -> io::Result<()> {
        let mut next_check = Instant::now() + GUARD_PERIOD;
        while self.status.is_none() && self.broken_cap.is_none() {
            let wait = Timespec::try_from(next_check.saturating_duration_since(Instant::now()));
            let timeout = self.guard.as_ref().and(wait.ok());
            let mut ready = [socket, woken].map(|source| PollFd::new(source, PollFlags::IN));
            retry_on_intr(|| poll(&mut ready, timeout.as_ref()))?;
            let [has_order, has_signal] = ready.map(|source| !source.revents().is_empty());
            if has_order {
                let (Order::Terminate, _) = messages::receive(socket)? else {
                    break;
                };
                self.read_cpu();
                let _ = kill_process_group(self.pid, Signal::TERM);
            } else if has_signal {
                let _ = woken.read(&mut [0; 256])?;
                while self.reap(WaitOptions::NOHANG) == Ok(true) {}
            }
            let has_exited = self.status.is_some();
            if let Some(guard) = &mut self.guard
                && (has_exited || Instant::now() >= next_check)
            {
                self.broken_cap = guard.check(has_exited);
                next_check = Instant::now() + GUARD_PERIOD;
            }
        }
        Ok(())
    }

    fn read_cpu(&mut self) {
        let usage = Tree::below(process::getpid()).usage().unwrap_or_default();
        let cpu = usage.coarse_cpu + usage.living_cpu.values().sum::<Duration>();
        self.cpu_seen = self.cpu_seen.max(cpu);
    }

    /// Says whether a child or an orphan had exited. It fails if there are none.
    fn reap(&mut self, options: WaitOptions) -> Result<bool, Errno> {
        let reaped = retry_on_intr(|| process::wait(options))?;
        if let Some((_, status)) = reaped.filter(|(pid, _)| *pid == self.pid) {
            self.status.get_or_insert(status);
        }
        Ok(reaped.is_some())
    }

    /// On Linux only the supervisor's own children are killed, as nobody else can recycle their ids.
    /// Their children then become its own, for the next round.
    fn kill_everything(&mut self) {
        let lost_orphans = || system::lost_orphans(process::getpid()).unwrap_or_default();
        if cfg!(target_os = "macos") {
            // There, a process is out of reach once its parent has died, so the tree goes first.
            self.read_cpu();
            kill_all(&Tree::below(process::getpid()).members().unwrap_or_default());
        }
        if process::getpid().is_init() {
            // In a sandbox, one call reaches every process, however fast they fork.
            // SAFETY: the call takes only numbers.
            unsafe { libc::kill(-1, libc::SIGKILL) };
        }
        let _ = kill_process_group(self.pid, Signal::KILL);
        while let Ok(has_reaped) = self.reap(WaitOptions::NOHANG) {
            if !has_reaped {
                let mut children = system::children(process::getpid()).unwrap_or_default();
                children.extend(self.status.is_none().then_some(self.pid));
                kill_all(&children);
                let _ = self.reap(WaitOptions::empty());
            }
        }
        kill_until_gone(lost_orphans);
    }
}

/// Kills each process, and the group that it leads. Says whether any was there to kill.
fn kill_all(processes: &[Pid]) -> bool {
    let kill = |&&pid: &&Pid| {
        let _ = kill_process_group(pid, Signal::KILL);
        kill_process(pid, Signal::KILL).is_ok()
    };
    processes.iter().filter(kill).count() > 0
}

/// For processes that cannot be waited for, as they are not children of this one.
pub fn kill_until_gone(find: impl Fn() -> Vec<Pid>) {
    while kill_all(&find()) {
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// The CPU time of all reaped children. A supervisor has one game at a time, so games never mix.
fn reaped_cpu() -> Duration {
    // SAFETY: `getrusage` fills the zeroed struct.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
        usage
    };
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    time(usage.ru_utime) + time(usage.ru_stime)
}
