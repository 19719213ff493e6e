//! The life of a supervisor process: start a child, wait, kill all that is left, and report.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{self, Pid, Signal, WaitOptions, kill_process, kill_process_group};

use super::game_files::GameFiles;
use super::messages::{self, Instruction, Started};
use super::system::{self, CapMonitor};
use super::tree::members;
use super::{STOP_SIGNALS, command};
use crate::process::output::Ended;
use crate::process::{Exit, Launch};

/// The argument that makes the referee's binary a supervisor, with its socket as stdin.
pub const ARGUMENT: &str = "--internal-supervisor";

/// How often a child with caps is measured.
const CAP_PERIOD: Duration = Duration::from_millis(20);

/// If this process was started as a supervisor, serves until its job hangs up, and exits.
pub fn run_as_supervisor() {
    if std::env::args_os().nth(1) == Some(ARGUMENT.into()) {
        let _ = serve();
        std::process::exit(0);
    }
}

fn serve() -> io::Result<()> {
    let signals = detach()?;
    let socket = &UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (mut files, mut is_clean) = (None, true);
    loop {
        let (instruction, stdio) = messages::receive(socket)?;
        // An instruction to stop a child can cross with the report of that child's end.
        let Instruction::Spawn(mut launch, program, folder) = instruction else {
            continue;
        };
        (launch.program, launch.folder) = (program.into(), folder.map(Into::into));
        if !is_clean {
            // The job then starts a new sandbox.
            return Ok(());
        } else if files.is_none() {
            files = launch.layout.take().map(GameFiles::new).transpose()?;
        }
        let filled = files.iter().try_for_each(GameFiles::fill);
        match filled.and_then(|()| Supervised::spawn(&launch, stdio)) {
            Ok(mut child) => {
                let started = Started::Ok((child.pid.as_raw_pid(), child.cpu_before));
                let watched = messages::send(socket, &started, &[])
                    .and_then(|()| child.watch(socket, &signals));
                child.kill_everything();
                watched?;
                messages::send(socket, &child.ended(), &[])?;
            }
            Err(error) => {
                let errno = error.raw_os_error().unwrap_or(libc::EINVAL);
                messages::send(socket, &Started::Err(errno), &[])?;
            }
        }
        is_clean = files.iter().all(|files| files.clear().unwrap_or(false));
    }
}

/// Closes what the referee inherited, and gives a socket that every signal writes to.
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
    // With handlers, the supervisor outlives what stops the referee, and its children start with the defaults.
    let (woken, wake) = UnixStream::pair()?;
    for &signal in STOP_SIGNALS.iter().chain(&[libc::SIGQUIT, libc::SIGCHLD]) {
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

struct Supervised {
    pid: Pid,
    /// The CPU time of earlier children.
    cpu_before: Duration,
    /// Set when the child has been reaped, or has passed a cap.
    exit: Option<Exit>,
    is_reaped: bool,
    monitor: Option<CapMonitor>,
}

impl Supervised {
    fn spawn(launch: &Launch, stdio: Vec<OwnedFd>) -> io::Result<Self> {
        // Descriptors are dropped on the way if this process has no room for them.
        let [stdin, stdout, stderr] = stdio.try_into().map_err(|_| Errno::MFILE)?;
        let mut command = command(launch);
        command.stdin(stdin).stdout(stdout).stderr(stderr);
        system::prepare(&mut command);
        let monitor = (launch.caps.as_ref()).map(|caps| CapMonitor::new(caps, &mut command));
        Ok(Self {
            monitor: monitor.transpose()?,
            pid: Pid::from_child(&command.spawn()?),
            cpu_before: reaped_cpu(),
            exit: None,
            is_reaped: false,
        })
    }

    /// Returns when the child has exited, or is to be killed.
    fn watch(&mut self, socket: &UnixStream, mut signals: &UnixStream) -> io::Result<()> {
        let mut next_check = Instant::now() + CAP_PERIOD;
        while self.exit.is_none() {
            let wait = Timespec::try_from(next_check.saturating_duration_since(Instant::now()));
            let timeout = self.monitor.as_ref().and(wait.ok());
            let mut ready = [socket, signals].map(|source| PollFd::new(source, PollFlags::IN));
            retry_on_intr(|| poll(&mut ready, timeout.as_ref()))?;
            let [has_instruction, has_signal] = ready.map(|source| !source.revents().is_empty());
            if has_instruction {
                let (Instruction::Terminate, _) = messages::receive(socket)? else {
                    break;
                };
                let _ = kill_process_group(self.pid, Signal::TERM);
            } else if has_signal {
                let _ = signals.read(&mut [0; 256])?;
                while self.reap(WaitOptions::NOHANG) == Ok(true) {}
            }
            if let Some(monitor) = &mut self.monitor
                && (self.is_reaped || Instant::now() >= next_check)
            {
                self.exit = monitor.check(self.is_reaped).map(Exit::Over).or(self.exit);
                next_check = Instant::now() + CAP_PERIOD;
            }
        }
        Ok(())
    }

    fn ended(&self) -> Ended {
        Ended {
            exit: self.exit.unwrap_or(Exit::Status(-1)),
            cpu: reaped_cpu() - self.cpu_before,
        }
    }

    /// Says whether a child or an orphan had exited. It fails if there are none.
    fn reap(&mut self, options: WaitOptions) -> Result<bool, Errno> {
        let reaped = retry_on_intr(|| process::wait(options))?;
        if let Some((_, status)) = reaped.filter(|(pid, _)| *pid == self.pid) {
            let signal = status.terminating_signal().map(Exit::Signal);
            self.exit = self
                .exit
                .or(signal)
                .or(status.exit_status().map(Exit::Status));
            self.is_reaped = true;
        }
        Ok(reaped.is_some())
    }

    /// On Linux only the supervisor's own children are killed, as nobody else can recycle their ids.
    /// Their children then become its own, for the next round.
    fn kill_everything(&mut self) {
        if cfg!(target_os = "macos") {
            // There, a process is out of reach once its parent has died, so the tree goes first.
            kill_all(&members(process::getpid()).unwrap_or_default());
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
                children.extend((!self.is_reaped).then_some(self.pid));
                kill_all(&children);
                let _ = self.reap(WaitOptions::empty());
            }
        }
        kill_until_gone(|| system::lost_orphans(process::getpid()));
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
