//! Linux and macOS. A job's supervisor is a process of its own, so it outlives a killed referee.

mod child;
mod executable;
mod game_files;
mod limits;
mod messages;
#[cfg(any(test, target_os = "macos"))]
mod orphans;
mod spawner;
mod supervisor;
mod tree;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod system;

use std::fs::Metadata;
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

pub use child::Child;
pub use executable::why_not_runnable;
pub use limits::{max_jobs, settle_limits};
pub use spawner::Spawner;
pub use std::os::unix::fs::{symlink, symlink as link_folder};
pub use supervisor::run_as_supervisor;
pub use system::{coarse_cpu_error, pin_thread};
#[cfg(target_os = "linux")]
pub use system::{hide_arguments, memory_kills, own_thread_times, process_room};
pub use tree::Tree;

use crate::process::{Exit, Launch};

/// The signals that ask the referee to stop.
const STOP_SIGNALS: [i32; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];

/// In a group of its own, a supervisor survives a kill of the referee's group, and can signal
/// its child's.
fn command(launch: &Launch) -> Command {
    let mut command = launch.command();
    command.process_group(0);
    if let Some(user) = launch.user {
        // This also drops the referee's other groups.
        command.uid(user.id).gid(user.group);
    }
    command
}

/// Calls `on_stop`, on a thread of its own, when one of [`STOP_SIGNALS`] comes.
pub fn handle_signals(on_stop: fn()) -> anyhow::Result<()> {
    // SAFETY: only the default action and "ignore" are given, so no handler runs.
    let set_action = |signal, action| unsafe { libc::signal(signal, action) };
    // An inherited "ignore" would make children vanish before they are waited for.
    set_action(libc::SIGCHLD, libc::SIG_DFL);
    // A file size limit should fail a write with a message, as a full disk does.
    signal_hook::flag::register(libc::SIGXFSZ, Arc::default())?;
    let is_under_nohup = set_action(libc::SIGHUP, libc::SIG_DFL) == libc::SIG_IGN;
    let mut signals = signal_hook::iterator::Signals::new(STOP_SIGNALS)?;
    std::thread::Builder::new().spawn(move || signals.forever().next().map(|_| on_stop()))?;
    if is_under_nohup {
        set_action(libc::SIGHUP, libc::SIG_IGN);
    }
    Ok(())
}

/// Shells, the JVM and bubblewrap report a signal as a status of 128 more.
fn signal_of(exit: Exit) -> i32 {
    match exit {
        Exit::Status(code) => code - 128,
        Exit::Signal(number) => number,
        Exit::Over(_) => 0,
    }
}

/// Whether a child ended on a signal that a scheduler may have sent to the referee too.
pub fn is_from_shutdown(exit: Exit) -> bool {
    STOP_SIGNALS.contains(&signal_of(exit))
}

/// The name of the signal behind an exit.
pub fn explain(exit: Exit) -> Option<String> {
    let name = signal_hook::low_level::signal_name(signal_of(exit))?;
    Some(match exit {
        Exit::Status(_) => format!("often {name}"),
        _ => name.into(),
    })
}

/// The file that runs when `path` is named. As on Windows, `bot` and `bot.exe` can mean each other.
pub fn program_file(path: &Path) -> PathBuf {
    let other = match path.extension() {
        None => path.with_extension("exe"),
        // What a C compiler calls its output, unless it is told.
        Some(_) if path.ends_with("a.exe") && !path.with_extension("").exists() => {
            path.with_extension("out")
        }
        Some(end) if end == "exe" => path.with_extension(""),
        Some(_) => return path.to_owned(),
    };
    let is_meant = !path.exists() && other.is_file();
    if is_meant { other } else { path.to_owned() }
}

/// Whether a file system lacks a call, as a network share may lack a sync.
pub fn is_unsupported(error: &io::Error) -> bool {
    use libc::{EINVAL, ENOSYS, ENOTSUP, ENOTTY, EOPNOTSUPP};
    [EINVAL, ENOSYS, ENOTSUP, ENOTTY, EOPNOTSUPP]
        .map(Some)
        .contains(&error.raw_os_error())
}

/// An open file can be moved or replaced here.
pub fn is_held_open(_error: &io::Error) -> bool {
    false
}

/// What a user can do about an error of the system's.
pub fn advice(error: &io::Error) -> Option<&'static str> {
    (error.raw_os_error() == Some(libc::EMFILE)).then_some("raise `ulimit -n`")
}

pub fn is_executable(file: &Metadata) -> bool {
    file.mode() & 0o111 != 0
}

/// Lets whoever may read a file run it.
pub fn make_executable(path: &Path) -> io::Result<()> {
    let mode = path.metadata()?.mode();
    std::fs::set_permissions(path, PermissionsExt::from_mode(mode | (mode & 0o444) >> 2))
}
