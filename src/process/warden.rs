//! The life of a keeper process: start a child, wait, kill all that is left, and report.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, IntoRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{self, Pid, Signal, WaitOptions, kill_process, kill_process_group};
use wait_timeout::ChildExt;

use super::link::{self, Order, Report};
use super::{Launch, signals, tree};

/// Where the SIGCHLD handler writes a byte, to wake the keeper.
static WAKE: AtomicI32 = AtomicI32::new(-1);

extern "C" fn on_child_signal(_: libc::c_int) {
    // SAFETY: `write` may be called in a handler, and the descriptor is never closed.
    unsafe { libc::write(WAKE.load(Ordering::Relaxed), b"!".as_ptr().cast(), 1) };
}

/// Serves orders until the socket closes. It runs in a fresh fork of the referee.
pub fn serve(socket: &UnixStream) -> io::Result<()> {
    detach(socket.as_raw_fd())?;
    let (woken, wake) = UnixStream::pair()?;
    wake.set_nonblocking(true)?;
    WAKE.store(wake.into_raw_fd(), Ordering::Relaxed);
    signals::set_up_keeper(on_child_signal);
    loop {
        // A stop can cross with the report that made it needless.
        let Order::Spawn(launch, stdio) = link::receive_order(socket)? else {
            continue;
        };
        let cpu_before = reaped_cpu();
        let mut child = match spawn(&launch, stdio) {
            Ok(child) => child,
            Err(error) => {
                let errno = error.raw_os_error().unwrap_or(libc::EINVAL);
                link::send_report(socket, Report::Failed { errno })?;
                continue;
            }
        };
        let watched = link::send_report(
            socket,
            Report::Started {
                pid: child.id() as i32,
            },
        )
        .and_then(|()| watch(socket, &woken, &mut child));
        let raw_status = kill_everything(child).map_or(0, ExitStatus::into_raw);
        let cpu = watched?.max(reaped_cpu()).saturating_sub(cpu_before);
        link::send_report(socket, Report::Ended { raw_status, cpu })?;
    }
}

/// Lets go of the referee's descriptors, process group and terminal.
fn detach(keep: RawFd) -> io::Result<()> {
    close_all_but(keep);
    // A kill of the referee's group must leave the keeper to clean up.
    process::setpgid(None, None)?;
    // So that no child can open the user's terminal. A new session would do that too, but
    // Linux schedules sessions as equals, which would defeat `nice`.
    if let Ok(terminal) = File::open("/dev/tty") {
        // SAFETY: this request takes no argument.
        unsafe { libc::ioctl(terminal.as_raw_fd(), libc::TIOCNOTTY as _) };
    }
    let null = File::options().read(true).write(true).open("/dev/null")?;
    rustix::stdio::dup2_stdin(&null)?;
    rustix::stdio::dup2_stdout(&null)?;
    rustix::stdio::dup2_stderr(&null)?;
    #[cfg(target_os = "linux")]
    {
        process::set_child_subreaper(Some(process::getpid()))?;
        rustix::thread::set_name(c"bot-keeper")?;
    }
    Ok(())
}

fn close_all_but(keep: RawFd) {
    #[cfg(target_os = "linux")]
    {
        // SAFETY: the owners of these descriptors never run again in this process.
        let close = |first: RawFd, last: RawFd| unsafe {
            first > last || libc::syscall(libc::SYS_close_range, first, last, 0) == 0
        };
        if close(3, keep - 1) && close(keep + 1, RawFd::MAX) {
            return;
        }
    }
    let limit = process::getrlimit(process::Resource::Nofile).current;
    let limit = limit.unwrap_or(u64::MAX).min(1 << 16) as RawFd;
    for descriptor in (3..limit).filter(|&descriptor| descriptor != keep) {
        // SAFETY: as above.
        unsafe { libc::close(descriptor) };
    }
}

fn spawn(launch: &Launch, [stdin, stdout, stderr]: [OwnedFd; 3]) -> io::Result<Child> {
    let mut command = Command::new(&launch.program);
    if launch.clears_env {
        command.env_clear();
    }
    command.args(&launch.args).envs(launch.env.iter().cloned());
    command
        .stdin(stdin)
        .stdout(stdout)
        .stderr(stderr)
        .process_group(0);
    if let Some(folder) = &launch.folder {
        command.current_dir(folder);
    }
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call. It covers the keeper itself being killed.
    unsafe {
        command.pre_exec(|| {
            Ok(process::set_parent_process_death_signal(Some(
                Signal::KILL,
            ))?)
        });
    }
    command.spawn()
}

/// Returns when the child has exited, or has had its time to, with the reading of [`ask_to_exit`].
fn watch(socket: &UnixStream, mut woken: &UnixStream, child: &mut Child) -> io::Result<Duration> {
    loop {
        let mut ready = [
            PollFd::new(socket, PollFlags::IN),
            PollFd::new(woken, PollFlags::IN),
        ];
        retry_on_intr(|| poll(&mut ready, None))?;
        if !ready[0].revents().is_empty() {
            return match link::receive_order(socket)? {
                Order::Stop(grace) => ask_to_exit(child, grace),
                Order::Spawn(..) => Err(io::Error::other("one child at a time")),
            };
        }
        let _ = woken.read(&mut [0; 256])?;
        while let Some(pid) = exited_child() {
            // `Child` must reap its own process, or it and `wait_timeout` lose track.
            if pid == Pid::from_child(child) {
                return Ok(Duration::ZERO);
            }
            process::waitpid(Some(pid), WaitOptions::empty())?;
        }
    }
}

/// A child that has exited, left unreaped.
fn exited_child() -> Option<Pid> {
    // SAFETY: `waitid` fills the zeroed struct, and leaves its pid 0 if no child has exited.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        libc::waitid(
            libc::P_ALL,
            0,
            &mut info,
            libc::WEXITED | libc::WNOHANG | libc::WNOWAIT,
        );
        Pid::from_raw(info.si_pid())
    }
}

/// Nine tenths of the grace pass in peace, and the rest after SIGTERM. Before signalling, it
/// reads the CPU time, as the kernel drops that of processes which die with their sandbox.
fn ask_to_exit(child: &mut Child, grace: Duration) -> io::Result<Duration> {
    let mut cpu = None;
    for share in [0.9, 0.1] {
        if child.wait_timeout(grace.mul_f64(share))?.is_some() {
            break;
        }
        cpu.get_or_insert_with(|| tree::usage(process::getpid()).unwrap_or_default().cpu());
        let _ = kill_process_group(Pid::from_child(child), Signal::TERM);
    }
    Ok(cpu.unwrap_or_default())
}

fn kill_everything(mut child: Child) -> io::Result<ExitStatus> {
    let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    let _ = child.kill();
    let status = child.wait();
    // Only the keeper's own children are killed, as nobody else can recycle their ids.
    // Their children then become its own, for the next round.
    loop {
        match process::wait(WaitOptions::NOHANG) {
            Ok(Some(_)) | Err(Errno::INTR) => continue,
            Ok(None) => {}
            Err(_) => return status,
        }
        let orphans = tree::children(process::getpid()).unwrap_or_default();
        for &orphan in &orphans {
            let _ = kill_process_group(orphan, Signal::KILL);
            let _ = kill_process(orphan, Signal::KILL);
        }
        for orphan in orphans {
            let _ = retry_on_intr(|| process::waitpid(Some(orphan), WaitOptions::empty()));
        }
    }
}

/// The CPU time of all reaped children. A keeper has one game at a time, so games never mix.
fn reaped_cpu() -> Duration {
    // SAFETY: `getrusage` fills the zeroed struct.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    time(usage.ru_utime) + time(usage.ru_stime)
}
