//! What to run, whether it can run, and how it ended.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf, is_separator};
use std::process::Command;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::os;
use super::sandbox::GameLayout;

/// A command, to be run without a shell.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Launch {
    #[serde(skip)]
    pub program: PathBuf,
    pub args: Vec<OsString>,
    /// The working folder, if not the referee's.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
    /// Variables to set on top of the referee's.
    pub env: Vec<(OsString, OsString)>,
    /// Passes on none of the referee's variables.
    pub clears_env: bool,
    /// Who runs it, if not the referee's user.
    pub user: Option<User>,
    pub caps: Option<Caps>,
    /// A command that starts a supervisor inside a sandbox, to use in place of the job's supervisor.
    #[serde(skip)]
    pub sandbox: Option<Box<Launch>>,
    /// Set for a game in a sandbox.
    pub layout: Option<GameLayout>,
}

/// One of the system's users.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct User {
    pub(super) id: u32,
    pub(super) group: u32,
}

/// The most that a command may use, with all that it starts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Caps {
    /// Each thread counts as one.
    pub processes: u32,
    /// What it may add to the places below.
    pub bytes: u64,
    /// File systems that it alone writes.
    pub file_systems: Vec<OsString>,
    /// A folder that it writes, on a disk that others share.
    pub folder: Option<OsString>,
}

impl Caps {
    /// Where writes start to fail. This is past the cap, so that a sample shows the bot over it.
    pub(super) fn hard_bytes(&self) -> u64 {
        self.bytes + crate::text::MIB
    }
}

/// One of the [`Caps`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cap {
    Processes,
    Disk,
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
        let program = if self.program.to_string_lossy().contains(is_separator) {
            os::program_file(&std::path::absolute(folder.join(&self.program))?)
        } else if let Ok(found) = which::which(&self.program) {
            std::path::absolute(found)?
        } else if os::program_file(&folder.join(&self.program)).is_file() {
            bail!("`{shown}` is not on the PATH: to run the file of that name, write ./{shown}");
        } else {
            bail!("`{shown}` is not on the PATH: install it, or give its path");
        };
        if !program.exists() {
            bail!("{shown} does not exist");
        } else if !program.is_file() {
            bail!("{shown} is not a file that can be run");
        } else if let Some(problem) = os::why_not_runnable(&program) {
            bail!("{shown} {problem}");
        }
        Ok(Self { program, ..self })
    }

    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        if self.clears_env {
            command.env_clear();
        }
        command.args(&self.args).envs(self.env.iter().cloned());
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        command
    }
}

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Status(i32),
    Signal(i32),
    /// Its supervisor stopped it.
    Over(Cap),
}

impl Exit {
    pub fn is_success(self) -> bool {
        self == Self::Status(0)
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Status(code) => write!(f, "exited with status {code}")?,
            Self::Signal(number) => write!(f, "was killed by signal {number}")?,
            Self::Over(Cap::Processes) => write!(f, "had too many processes and threads")?,
            Self::Over(Cap::Disk) => write!(f, "wrote too much to files")?,
        }
        os::explain(*self).map_or(Ok(()), |meaning| write!(f, " ({meaning})"))
    }
}
