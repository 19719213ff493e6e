//! A scratch folder to run `tilejudge` in, and ways to look at what it did.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const TILEJUDGE: &str = env!("CARGO_BIN_EXE_tilejudge");

/// A CSV row, by column name.
pub type Row = BTreeMap<String, String>;

// `test_with` looks for a test's programs when the tests are compiled.
// Reading the PATH here makes Cargo compile them again when it changes.
const _: Option<&str> = option_env!("PATH");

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

    /// Writes an executable shell script.
    pub fn script(&self, name: &str, body: &str) {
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

    /// Runs a line of shell, with `tilejudge` on the PATH.
    pub fn shell(&self, line: &str) -> Ran {
        Ran::from(self.program("sh").args(["-c", line]))
    }

    fn program(&self, program: &str) -> Command {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let ours = Path::new(TILEJUDGE).parent().unwrap().to_owned();
        let path = std::env::join_paths([ours].into_iter().chain(std::env::split_paths(&path)));
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env("PATH", path.unwrap())
            .stdin(Stdio::null());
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
        let is_said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(is_said, "no `{text}` in:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}
