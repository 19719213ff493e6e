//! Tells why the system would not run a file, so that its failure cannot pass for a bot's crash.

use std::ffi::{CString, OsStr};
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::ptr::null;

use rustix::fs::{Access, access};
use rustix::process::{Pid, WaitOptions, waitpid};

/// The end of a sentence that starts with the file's name.
pub fn why_not_runnable(program: &Path) -> Option<String> {
    if access(program, Access::EXEC_OK).is_err() {
        return Some(
            "is not executable: run `chmod +x` on it, or put its interpreter first".into(),
        );
    }
    let mut head = Vec::new();
    File::open(program)
        .ok()?
        .take(256)
        .read_to_end(&mut head)
        .ok()?;
    let problem = if let Some(script) = head.strip_prefix(b"#!") {
        script_problem(script.split(|&byte| byte == b'\n').next()?)?
    } else if cfg!(not(target_os = "linux")) {
        return None;
    } else if !head.starts_with(b"\x7fELF") {
        "it is not a program for this system, and has no #! line".into()
    } else {
        match load(program).err()?.raw_os_error()? {
            libc::ENOENT => "its loader is not installed; build it here".into(),
            libc::ENOEXEC | libc::EIO => "it was built for another kind of processor, or is cut short or not linked; build it here".into(),
            _ => return None,
        }
    };
    Some(format!("cannot be run: {problem}"))
}

fn script_problem(first_line: &[u8]) -> Option<String> {
    if first_line.ends_with(b"\r") {
        return Some("its #! line ends in CRLF; save it with Unix line ends".into());
    }
    let words = first_line
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty());
    let mut words = words.map(|word| Path::new(OsStr::from_bytes(word)));
    let interpreter = words.next()?;
    let missing = if !interpreter.exists() {
        interpreter
    } else if interpreter.ends_with("env") {
        let is_flag = |word: &Path| word.as_os_str().as_bytes().starts_with(b"-");
        words
            .next()
            .filter(|word| !is_flag(word) && which::which(word).is_err())?
    } else {
        return None;
    };
    Some(format!(
        "its interpreter {} is not installed",
        missing.display()
    ))
}

/// Has the kernel load a program. Being traced, it stops before its first instruction.
fn load(program: &Path) -> io::Result<()> {
    const TRACE_ME: u8 = 0;
    let path = CString::new(program.as_os_str().as_bytes())?;
    let mut command = Command::new(program);
    // SAFETY: the closure only makes system calls, with lists that end in a null pointer.
    // It calls `execv` itself, as `Command` would hand a file that is refused to `sh`.
    unsafe {
        command.pre_exec(move || {
            if libc::ptrace(TRACE_ME.into(), 0, std::ptr::null_mut::<libc::c_char>(), 0) == 0 {
                libc::execv(path.as_ptr(), [path.as_ptr(), null()].as_ptr());
            }
            Err(io::Error::last_os_error())
        })
    };
    let mut stopped = command.spawn()?;
    stopped.kill()?;
    // A traced child's stop is reported too, and may come first.
    let pid = Some(Pid::from_child(&stopped));
    while waitpid(pid, WaitOptions::empty()).is_ok() {}
    Ok(())
}
