//! A scratch folder to run `tilejudge` in, and ways to look at what it did.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const TILEJUDGE: &str = env!("CARGO_BIN_EXE_tilejudge");

/// A CSV row, by column name.
pub type Row = BTreeMap<String, String>;

// `test_with` looks for a test's programs when the tests are compiled.
// Reading the PATH here makes Cargo compile them again when it changes.
const _: Option<&str> = option_env!("PATH");

/// The programs of an empty Python environment. It has none of the user's packages, and starts
/// several times as fast as a version manager's shim.
static PYTHON_FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let environment = Path::new(env!("CARGO_TARGET_TMPDIR")).join("python");
    // Each test may be a process of its own.
    let lock = fs::File::create(environment.with_extension("lock")).ok()?;
    lock.lock().ok()?;
    let folder = environment.join("bin");
    if cfg!(unix) && !folder.join("python3").exists() {
        // It is closed to other users, so that a bot under --run-as gets the system's Python.
        let script = r#"python3 -m venv --clear --without-pip "$0" && chmod 700 "$0""#;
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).arg(&environment).output().ok()?;
    }
    folder.is_dir().then_some(folder)
});

/// A file of the repository.
pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Text as Windows tools save it under the name "Unicode".
pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

/// Waits for a condition, far longer than it should take.
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "waited in vain: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Starts a referee that can be given to [`interrupt`].
pub fn start(command: &mut Command) -> Child {
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        command,
        windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP,
    );
    command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// Presses Ctrl-C, or on Windows Ctrl-Break, which alone can be sent to one process.
pub fn interrupt(mut referee: Child) -> Ran {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process};
        kill_process(Pid::from_child(&referee), Signal::INT).unwrap();
    }
    #[cfg(windows)]
    {
        use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, GenerateConsoleCtrlEvent};
        // SAFETY: the call takes only numbers.
        if unsafe { GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, referee.id()) } == 0 {
            let error = std::io::Error::last_os_error();
            referee.kill().unwrap();
            panic!("this test needs a console: {error}");
        }
    }
    eventually("the referee stops", || {
        referee.try_wait().unwrap().is_some()
    });
    referee.wait_with_output().unwrap().into()
}

/// An empty working folder, removed when dropped.
pub struct Workdir(TempDir);

impl Workdir {
    pub fn new() -> Self {
        Self(TempDir::with_prefix("tilejudge-test-").unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// Writes a Python script, which may use all that `tests/prelude.py` has.
    pub fn python(&self, name: &str, body: &str) {
        self.write(name, format!("{}\n{body}\n", include_str!("../prelude.py")));
    }

    /// Writes a starter kit that builds without optimising, as that would take longer than the test.
    pub fn new_kit(&self, folder: &str, game: &str, language: &str) {
        self.run(&format!("new '{folder}' --game {game} --lang {language}"))
            .exits(0);
        let manifest = format!("{folder}/bot.toml");
        let mut text = self.read(&manifest);
        for (old, new) in [(" -O2", ""), (" --release", ""), ("/release/", "/debug/")] {
            text = text.replace(old, new);
        }
        self.write(&manifest, text);
    }

    /// Copies in all that a folder holds.
    pub fn copy_in(&self, folder: &Path) {
        let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            let name = file.path().strip_prefix(folder).unwrap();
            self.write(name.to_str().unwrap(), fs::read(file.path()).unwrap());
        }
    }

    /// Copies the referee. A child does it, as another test's fork could hold our file open for
    /// writing, and then it could not be run.
    #[cfg(unix)]
    pub fn copy_referee(&self, name: &str) {
        Ran::from(self.program("cp").args([TILEJUDGE, name])).exits(0);
    }

    /// Writes an executable shell script.
    #[cfg(unix)]
    pub fn script(&self, name: &str, body: &str) {
        use std::os::unix::fs::PermissionsExt;
        self.write(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).expect(name)).into_owned()
    }

    #[track_caller]
    pub fn rows(&self, name: &str) -> Vec<Row> {
        let mut reader = csv::Reader::from_path(self.path(name)).expect(name);
        reader.deserialize().map(Result::unwrap).collect()
    }

    /// A run's results, without the times, in the order of its file.
    #[track_caller]
    pub fn scores(&self, run: &str) -> Vec<Row> {
        let mut rows = self.rows(&format!("{run}/results.csv"));
        rows.iter_mut()
            .for_each(|row| row.retain(|column, _| !column.ends_with("_ms")));
        rows
    }

    /// `tilejudge` with these arguments, which are split as a shell would.
    pub fn command(&self, args: &str) -> Command {
        let mut command = self.program(TILEJUDGE);
        command.args(shell_words::split(args).unwrap());
        command
    }

    pub fn run(&self, args: &str) -> Ran {
        Ran::from(&mut self.command(args))
    }

    /// Runs a command that `tilejudge` printed, split as the shell of this system would.
    pub fn paste(&self, line: &str) -> Ran {
        let args = line.strip_prefix("tilejudge ").expect(line);
        // Between single quotes, PowerShell reads two of them as one.
        self.run(&if cfg!(windows) {
            args.replace("''", r"'\''")
        } else {
            args.into()
        })
    }

    /// Runs a line of shell, with `tilejudge` on the PATH.
    #[cfg(unix)]
    pub fn shell(&self, line: &str) -> Ran {
        Ran::from(self.program("sh").args(["-c", line]))
    }

    pub fn program(&self, program: &str) -> Command {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let ours = Path::new(TILEJUDGE).parent().unwrap().to_owned();
        let first = [ours].into_iter().chain(PYTHON_FOLDER.clone());
        let path = std::env::join_paths(first.chain(std::env::split_paths(&path)));
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env("PATH", path.unwrap())
            .stdin(Stdio::null());
        command.env("XDG_CACHE_HOME", self.path(".cache"));
        command.env_remove("CLICOLOR_FORCE");
        command
    }
}

/// A command that has finished. Each check gives it back, so checks can be chained.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<&mut Command> for Ran {
    fn from(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).expect("tilejudge prints UTF-8");
        let ran = Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        };
        assert!(!ran.stderr.contains("panicked at src/"), "{}", ran.stderr);
        ran
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Checks that stdout or stderr has this text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        // A path that is shown may have the system's own separators.
        let has_it = |said: &str| {
            said.contains(text) || cfg!(windows) && said.replace('\\', "/").contains(text)
        };
        let is_said = has_it(&self.stdout) || has_it(&self.stderr);
        assert!(is_said, "no `{text}` in:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}
