//! What to run, whether it can run, and how it ended.

use std::ffi::OsString;
use std::fmt;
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
        } else if let Some(problem) = super::executable::problem(&program) {
            bail!("{shown} cannot be run: {problem}");
        }
        Ok(Self { program, ..self })
    }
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
