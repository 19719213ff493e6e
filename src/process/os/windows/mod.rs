//! Windows. A job object holds each child, and the system empties it if the referee dies.

mod child;
mod job;
mod pipes;
mod threads;

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use windows_sys::Win32::Foundation as status;

pub use child::{Child, Spawner};
pub use job::{Tree, coarse_cpu_error};
pub use threads::pin_thread;

use crate::process::Exit;

/// The ends of the names of files that Windows runs by itself.
const PROGRAM_EXTENSIONS: [&str; 4] = ["exe", "com", "cmd", "bat"];

/// Turns the result of a call that gives zero on failure into an error.
fn check(result: i32) -> io::Result<()> {
    if result == 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(())
    }
}

/// Windows needs no supervisor process.
pub fn run_as_supervisor() {}

/// Calls `on_stop`, on a thread of its own, at Ctrl-C or Ctrl-Break.
pub fn handle_signals(on_stop: fn()) -> anyhow::Result<()> {
    Ok(ctrlc::set_handler(on_stop)?)
}

/// Whether a child ended on something that may have been sent to the referee too.
pub fn is_from_shutdown(exit: Exit) -> bool {
    exit == Exit::Status(status::STATUS_CONTROL_C_EXIT)
}

/// What an exit status stands for, if the system chose it.
pub fn explain(exit: Exit) -> Option<String> {
    let Exit::Status(code @ ..-1) = exit else {
        return None;
    };
    let meaning = match code {
        status::STATUS_ACCESS_VIOLATION => ", an access violation",
        status::STATUS_STACK_OVERFLOW => ", a stack overflow",
        status::STATUS_STACK_BUFFER_OVERRUN => ", an abort",
        status::STATUS_INTEGER_DIVIDE_BY_ZERO => ", a division by zero",
        status::STATUS_DLL_NOT_FOUND | status::STATUS_ENTRYPOINT_NOT_FOUND => {
            ": a DLL that it needs is missing or too old"
        }
        status::STATUS_CONTROL_C_EXIT => ", Ctrl-C or Ctrl-Break",
        _ => "",
    };
    Some(format!("{code:#X}{meaning}"))
}

/// Handles are not scarce, so they set no limit.
pub fn max_jobs(_is_sandboxed: bool) -> usize {
    usize::MAX
}

/// A child inherits no limits here. The size of its stack is fixed when it is linked.
pub fn settle_limits() {}

/// Whether a file system lacks a call, as a network share may lack a sync.
pub fn is_unsupported(error: &io::Error) -> bool {
    [
        status::ERROR_INVALID_FUNCTION,
        status::ERROR_INVALID_PARAMETER,
        status::ERROR_NOT_SUPPORTED,
        status::ERROR_CALL_NOT_IMPLEMENTED,
    ]
    .map(|code| Some(code as i32))
    .contains(&error.raw_os_error())
}

/// Whether an error may have come from another program having the file open.
pub fn is_held_open(error: &io::Error) -> bool {
    [
        status::ERROR_SHARING_VIOLATION,
        status::ERROR_LOCK_VIOLATION,
        status::ERROR_ACCESS_DENIED,
    ]
    .map(|code| Some(code as i32))
    .contains(&error.raw_os_error())
}

/// What a user can do about an error of the system's.
pub fn advice(error: &io::Error) -> Option<&'static str> {
    is_held_open(error).then_some("if the file is open in another program, such as Excel, close it")
}

/// A file's name, not its mode, makes it a program here.
pub fn is_executable(_file: &Metadata) -> bool {
    false
}

pub fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}

/// The file that runs when `path` is named: `bot` means `bot.exe`.
pub fn program_file(path: &Path) -> PathBuf {
    let with = |extension| {
        let mut name = path.as_os_str().to_owned();
        name.extend([".", extension].map(std::ffi::OsStr::new));
        PathBuf::from(name)
    };
    let found = PROGRAM_EXTENSIONS
        .map(with)
        .into_iter()
        .find(|file| file.is_file());
    found.unwrap_or_else(|| path.to_owned())
}

/// The end of a sentence that starts with the file's name.
pub fn why_not_runnable(program: &Path) -> Option<String> {
    let extension = program.extension().unwrap_or_default().to_ascii_lowercase();
    let mut head = Vec::new();
    // The Microsoft Store's programs run, but cannot be read.
    File::open(program)
        .ok()?
        .take(2)
        .read_to_end(&mut head)
        .ok()?;
    (head != b"MZ" && extension != "cmd" && extension != "bat")
        .then(|| "is not a Windows program: put its interpreter first, or build it here".into())
}

pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    std::os::windows::fs::symlink_file(target, link)
}

/// A junction, which needs no privilege, unlike a symbolic link.
pub fn link_folder(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    junction::create(target, link)
}
