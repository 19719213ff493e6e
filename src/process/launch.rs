//! What to run, whether it can run, and how it ended.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use anyhow::{Result, bail};
use rustix::fs::{Access, access};

/// A command, to be run without a shell.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    /// The working folder, if not the referee's.
    pub folder: Option<PathBuf>,
    /// Variables to set on top of the referee's.
    pub env: Vec<(OsString, OsString)>,
    /// Passes on none of the referee's variables.
    pub clears_env: bool,
}

impl Launch {
    pub fn new(
        program: impl Into<PathBuf>,
        args: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        let args = args.into_iter().map(Into::into).collect();
        Self {
            program: program.into(),
            args,
            ..Self::default()
        }
    }

    pub fn in_folder(self, folder: &Path) -> Self {
        Self {
            folder: Some(folder.to_owned()),
            ..self
        }
    }

    /// Finds the program, and says why if the system would not run it.
    pub fn located(self) -> Result<Self> {
        let folder = self.folder.as_deref().unwrap_or(Path::new("."));
        let shown = self.program.display();
        let program = if self.program.as_os_str().as_bytes().contains(&b'/') {
            std::path::absolute(folder.join(&self.program))?
        } else if let Ok(found) = which::which(&self.program) {
            std::path::absolute(found)?
        } else if folder.join(&self.program).is_file() {
            bail!("`{shown}` is not on the PATH: to run the file of that name, write ./{shown}");
        } else {
            bail!("`{shown}` is not on the PATH: install it, or give its path");
        };
        if !program.exists() {
            bail!("{shown} does not exist");
        } else if !program.is_file() {
            bail!("{shown} is not a file that can be run");
        } else if access(&program, Access::EXEC_OK).is_err() {
            bail!("{shown} is not executable: run `chmod +x` on it, or put its interpreter first");
        } else if let Some(problem) = format_problem(&program) {
            bail!("{shown} cannot be run: {problem}");
        }
        Ok(Self { program, ..self })
    }
}

/// What is wrong with a program's first bytes. The C library would hand such a file to `sh`.
fn format_problem(program: &Path) -> Option<String> {
    let mut head = Vec::new();
    File::open(program)
        .ok()?
        .take(256)
        .read_to_end(&mut head)
        .ok()?;
    let Some(script) = head.strip_prefix(b"#!") else {
        let is_native = head.starts_with(b"\x7fELF") || cfg!(not(target_os = "linux"));
        let advice = "it is not a program for this system, and has no #! line";
        return (!is_native).then(|| advice.into());
    };
    let line = script.split(|&byte| byte == b'\n').next()?;
    if line.ends_with(b"\r") {
        return Some("its #! line ends in CRLF; save it with Unix line ends".into());
    }
    let words = line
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

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Status(i32),
    Signal(i32),
}

impl Exit {
    pub(super) fn from_raw(raw: i32) -> Self {
        let status = ExitStatus::from_raw(raw);
        status
            .signal()
            .map_or(Self::Status(status.code().unwrap_or(-1)), Self::Signal)
    }

    pub fn is_success(self) -> bool {
        self == Self::Status(0)
    }

    /// Whether it ended on a signal that a scheduler may have sent to the referee too.
    pub(super) fn is_from_shutdown(self) -> bool {
        let (Self::Signal(number) | Self::Status(number)) = self;
        // Shells, the JVM and bubblewrap report a signal as a status of 128 more.
        let signal = if let Self::Status(_) = self {
            number - 128
        } else {
            number
        };
        [libc::SIGTERM, libc::SIGINT, libc::SIGHUP].contains(&signal)
    }
}

fn signal_name(number: i32) -> Option<&'static str> {
    macro_rules! names {
        ($($name:ident)+) => { [$((libc::$name, stringify!($name))),+] };
    }
    let names = names!(SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGBUS SIGFPE SIGKILL
        SIGSEGV SIGPIPE SIGALRM SIGTERM SIGXCPU SIGXFSZ SIGSYS);
    names
        .iter()
        .find(|name| name.0 == number)
        .map(|name| name.1)
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Status(code) => {
                write!(f, "exited with status {code}")?;
                signal_name(code - 128).map_or(Ok(()), |name| write!(f, " (often {name})"))
            }
            Self::Signal(number) => {
                write!(f, "was killed by signal {number}")?;
                signal_name(number).map_or(Ok(()), |name| write!(f, " ({name})"))
            }
        }
    }
}
