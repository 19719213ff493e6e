//! A run's folder: claiming it, and the names of the files in it.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use log::warn;

use super::{Command, GameResult, ResultsWriter, RunFile, results, save, write_atomically};

const RUN_FILE: &str = "run.json";
const RESULTS: &str = "results.csv";
const LOCK: &str = ".lock";
/// A folder with any of these is not free for a new run.
const OUR_NAMES: &[&str] = &[
    RUN_FILE,
    RESULTS,
    "report.html",
    "standings.csv",
    "facts.csv",
    "facts.json",
    "comparison.json",
    "games",
];

/// A run's folder that this process alone may write.
pub struct RunFolder {
    path: PathBuf,
    lock: File,
}

impl RunFolder {
    /// Makes a folder under `results/` that no other run has.
    pub fn create_unique(game: &str) -> Result<Self> {
        let advice = "cannot make a folder under results/: choose another with --out";
        fs::create_dir_all("results").context(advice)?;
        let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let stamp = now.replace(['-', ':', 'Z'], "").replace('T', "-");
        let mut path = PathBuf::from(format!("results/{game}-{stamp}"));
        let mut attempt = 1;
        while let Err(error) = fs::create_dir(&path) {
            if error.kind() != ErrorKind::AlreadyExists {
                return Err(error).context(advice);
            }
            attempt += 1;
            path = format!("results/{game}-{stamp}-{attempt}").into();
        }
        Self::lock(&path)
    }

    /// Claims a folder for a new run, unless that would overwrite something.
    pub fn create(path: &Path) -> Result<Self> {
        Self::check_free(path)?;
        let folder = Self::lock(path)?;
        // Another process may have finished a run there since the first look.
        Self::check_free(path)?;
        Ok(folder)
    }

    /// Fails if a new run in `path` would overwrite something.
    pub fn check_free(path: &Path) -> Result<()> {
        let shown = path.display();
        // A merge writes these before `run.json`, so without it they are from an unfinished merge.
        let is_leftover =
            |name: &str| ["games", RESULTS].contains(&name) && Self::was_written_here(path);
        match OUR_NAMES
            .iter()
            .find(|name| path.join(name).symlink_metadata().is_ok() && !is_leftover(name))
        {
            None => Ok(()),
            Some(&RUN_FILE) if is_unplayed_game(path) => Ok(()),
            Some(&RUN_FILE) => bail!("{shown} already holds a run: choose another --out"),
            Some(name) => bail!("{shown} already holds {name}: choose another --out"),
        }
    }

    /// Claims a folder, whether or not it holds a run.
    pub fn lock(path: &Path) -> Result<Self> {
        let shown = path.display();
        let mut options = File::options();
        // Windows locks no file that is open only to append.
        options.create(true).read(true).append(true);
        let lock = fs::create_dir_all(path)
            .and_then(|()| options.open(path.join(LOCK)))
            .with_context(|| format!("cannot write to {shown}"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!(
                "another tilejudge process is writing {shown}: wait for it, or choose another --out"
            ),
            // Some cluster file systems have no locks.
            Err(TryLockError::Error(error)) => warn!(
                "cannot lock {shown} ({error}): see that no other tilejudge writes there meanwhile"
            ),
            Ok(()) => {}
        }
        Ok(Self {
            path: path.to_owned(),
            lock,
        })
    }

    /// Fails if the folder has been moved or deleted, so that the run is never split between two.
    fn check_in_place(&self) -> Result<()> {
        let time = |file: io::Result<fs::Metadata>| file.and_then(|file| file.modified()).ok();
        if time(self.path.join(LOCK).metadata()) != time(self.lock.metadata()) {
            bail!(
                "{} was moved or deleted during the run: if it was moved, resume it where it is now",
                self.path.display()
            );
        }
        Ok(())
    }

    /// Call this often while a run plays. It sends the results to the disk once a second,
    /// and if someone has saved over them, puts them back with a warning.
    pub fn sync_results(&self, writer: &mut ResultsWriter, results: &[GameResult]) -> Result<()> {
        self.check_in_place()?;
        if writer.sync_when_due()? {
            // Also sync `run.json` and the folder's entries, on the systems that allow it.
            for path in [self.path.join(RUN_FILE), self.path.clone()] {
                let _ = File::open(path).and_then(|file| file.sync_all());
            }
        }
        writer.restore(results)
    }

    /// Whether a run writes a file or folder of this name.
    pub fn is_own_name(name: &std::ffi::OsStr) -> bool {
        let mut names = OUR_NAMES.iter().chain(&[LOCK, "bots", "written"]);
        names.any(|own| name == *own)
    }

    pub fn holds_run(path: &Path) -> bool {
        path.join(RUN_FILE).exists()
    }

    /// Whether tilejudge made this folder. A bot's folder may also hold a file named `run.json`.
    pub fn is_run(path: &Path) -> bool {
        Self::holds_run(path) && (path.join(RESULTS).exists() || Self::was_written_here(path))
    }

    pub fn was_written_here(path: &Path) -> bool {
        path.join(LOCK).exists()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn write_run_file(&self, run: &RunFile) -> Result<()> {
        let text = serde_json::to_string_pretty(run)? + "\n";
        self.replace(RUN_FILE, text.as_bytes())
    }

    /// Replaces the rows of `results.csv` with `results`, and opens it for more.
    pub fn write_results(&self, run: &RunFile, results: &[GameResult]) -> Result<ResultsWriter> {
        self.write_merged_results(run, results, std::slice::from_ref(&self.path))
    }

    /// Like [`Self::write_results`], with the columns that people added to the results of `runs`.
    pub fn write_merged_results(
        &self,
        run: &RunFile,
        results: &[GameResult],
        runs: &[PathBuf],
    ) -> Result<ResultsWriter> {
        let earlier = runs.iter().map(|run| run.join(RESULTS));
        ResultsWriter::create(self.path.join(RESULTS), run, results, earlier)
    }

    /// Replaces a file of the run atomically.
    pub fn replace(&self, name: &str, contents: &[u8]) -> Result<()> {
        write_atomically(&self.path.join(name), |file| file.write_all(contents)).map(drop)
    }

    /// Writes a file of one game. Until its row is in the results, nothing refers to it.
    pub fn write_game_file(&self, name: &Path, contents: &[u8]) -> Result<()> {
        self.check_in_place()?;
        let path = self.path.join(name);
        save(&path, contents).inspect_err(|_| drop(fs::remove_file(&path)))
    }
}

pub fn read_run_file(path: &Path) -> Result<RunFile> {
    if !RunFolder::holds_run(path) {
        let problem = match path.exists() {
            true => "it has no run.json",
            false => "it does not exist",
        };
        bail!("{} is not a run's folder: {problem}", path.display());
    }
    RunFile::read(&path.join(RUN_FILE))
}

/// Whether `play` was stopped here before it saved its game, which leaves nothing worth keeping.
fn is_unplayed_game(path: &Path) -> bool {
    read_run_file(path).is_ok_and(|run| run.command == Command::Play)
        && !OUR_NAMES[2..].iter().any(|name| path.join(name).exists())
        && read_run(path).is_ok_and(|(_, results)| results.is_empty())
}

/// Reads a run's settings and results. A last row that a kill cut short is left out.
pub fn read_run(path: &Path) -> Result<(RunFile, Vec<GameResult>)> {
    let run = read_run_file(path)?;
    // A kill can come between the writing of the two files.
    if !path.join(RESULTS).exists() && !path.join("games").exists() {
        return Ok((run, Vec::new()));
    }
    results::read(&path.join(RESULTS), &run).map(|results| (run, results))
}
