//! A run's folder: claiming it, and the names of the files in it.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use sha2::{Digest, Sha256};

use super::{GameResult, ResultsWriter, RunFile, results};

const RUN_FILE: &str = "run.json";
const RESULTS: &str = "results.csv";
const LOCK: &str = ".lock";
/// A folder with any of these is not free for a new run.
const OUR_NAMES: [&str; 5] = [RUN_FILE, RESULTS, "games", "report.html", "standings.csv"];

/// A run's folder that this process alone may write.
pub struct RunFolder {
    path: PathBuf,
    lock: File,
}

impl RunFolder {
    /// Makes a folder under `results/` that no other run has.
    pub fn create_unique(game: &str) -> Result<Self> {
        let parent = Path::new("results");
        let advice = "cannot make a folder under results/: choose another with --out";
        fs::create_dir_all(parent).context(advice)?;
        let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let stamp = now.replace(['-', ':', 'Z'], "").replace('T', "-");
        let mut path = parent.join(format!("{game}-{stamp}"));
        for attempt in 2.. {
            match fs::create_dir(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    path = parent.join(format!("{game}-{stamp}-{attempt}"));
                }
                made => {
                    made.context(advice)?;
                    break;
                }
            }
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
        match OUR_NAMES
            .iter()
            .find(|name| path.join(name).symlink_metadata().is_ok())
        {
            None => Ok(()),
            Some(&RUN_FILE) => bail!(
                "{shown} already holds a run: choose another --out, \
                 or continue a tournament with --resume"
            ),
            Some(name) => bail!("{shown} already holds {name}: choose another --out"),
        }
    }

    /// Claims a folder, whether or not it holds a run.
    pub fn lock(path: &Path) -> Result<Self> {
        let shown = path.display();
        let mut options = File::options();
        let lock = fs::create_dir_all(path)
            .and_then(|()| options.create(true).append(true).open(path.join(LOCK)))
            .with_context(|| format!("cannot write to {shown}"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!(
                "another tilejudge process is writing {shown}: wait for it, or choose another --out"
            ),
            Err(TryLockError::Error(error)) => bail!("cannot lock {shown}: {error}"),
            Ok(()) => Ok(Self {
                path: path.to_owned(),
                lock,
            }),
        }
    }

    pub fn holds_run(path: &Path) -> bool {
        path.join(RUN_FILE).exists()
    }

    pub fn was_written_here(path: &Path) -> bool {
        path.join(LOCK).exists()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Records that bots of this run may be running until `time`.
    pub fn mark_active_until(&self, time: SystemTime) {
        // Without the mark, a resume is only stricter about changed files.
        let _ = self.lock.set_modified(time);
    }

    /// The last time at which a bot of this run can have been running.
    pub fn active_until(&self) -> SystemTime {
        let modified = self
            .lock
            .metadata()
            .and_then(|metadata| metadata.modified());
        modified.unwrap_or(SystemTime::UNIX_EPOCH)
    }

    pub fn write_run_file(&self, run: &RunFile) -> Result<()> {
        let text = serde_json::to_string_pretty(run)? + "\n";
        self.replace(RUN_FILE, text.as_bytes())
    }

    /// Replaces `results.csv` with `results`, and opens it for more.
    pub fn write_results(&self, run: &RunFile, results: &[GameResult]) -> Result<ResultsWriter> {
        ResultsWriter::create(self.path.join(RESULTS), run, results)
    }

    /// Writes a file of the run so that a kill leaves the old one or the new, whole.
    pub fn replace(&self, name: &str, contents: &[u8]) -> Result<()> {
        write_atomically(&self.path.join(name), |file| file.write_all(contents)).map(drop)
    }

    /// Writes a file of one game. Until its row is in the results, nothing refers to it.
    pub fn write_game_file(&self, name: &Path, contents: &[u8]) -> Result<()> {
        let path = self.path.join(name);
        let written = fs::write(&path, contents).or_else(|error| match path.parent() {
            Some(parent) if error.kind() == ErrorKind::NotFound => {
                fs::create_dir_all(parent).and_then(|()| fs::write(&path, contents))
            }
            _ => Err(error),
        });
        if written.is_err() {
            let _ = fs::remove_file(&path);
        }
        written.with_context(|| format!("cannot write {}", path.display()))
    }
}

pub fn read_run_file(path: &Path) -> Result<RunFile> {
    if !RunFolder::holds_run(path) {
        let problem = if path.exists() {
            "it has no run.json"
        } else {
            "it does not exist"
        };
        bail!("{} is not a run's folder: {problem}", path.display());
    }
    RunFile::read(&path.join(RUN_FILE))
}

/// Reads a run's settings and results. A last row that a kill cut short is left out.
pub fn read_run(path: &Path) -> Result<(RunFile, Vec<GameResult>)> {
    let run = read_run_file(path)?;
    // A kill can come between the writing of the two files.
    let is_unstarted = !path.join(RESULTS).exists() && !path.join("games").exists();
    let results = if is_unstarted {
        Vec::new()
    } else {
        results::read(&path.join(RESULTS), &run)?
    };
    Ok((run, results))
}

/// Fills a file beside `path`, then moves it there. Returns it, still open.
pub fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<File> {
    // Unlike a plain temporary file, one that is made so gets the usual permissions.
    let draft =
        tempfile::Builder::new().make_in(path.with_file_name(""), |path| File::create_new(path));
    let written = draft.and_then(|mut draft| {
        fill(draft.as_file_mut())?;
        Ok(draft.persist(path)?)
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Where a game's log goes, from the run's folder.
pub fn log_path(bot: &str, generator: &str, seed: u64) -> String {
    format!(
        "games/{}/{}-{seed}.csv",
        file_name(bot),
        file_name(generator)
    )
}

/// Where the bot's stderr goes, beside its log.
pub fn stderr_path(log: &str) -> PathBuf {
    Path::new(log).with_extension("stderr")
}

/// A name that is safe on any file system. If that changes the text, a hash keeps it apart from others.
fn file_name(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let words = text.split(|c| !is_plain(c)).filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join("-");
    name.truncate(48);
    if name != text || name.is_empty() {
        let hash = Sha256::digest(text);
        name += &format!(
            "+{:08x}",
            u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]])
        );
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_never_leads_out_of_the_run() {
        assert_eq!(
            log_path("my-bot", "uniform", 7),
            "games/my-bot/uniform-7.csv"
        );
        let names = ["..", "../a", "/a", "a/", "a", "a b", "é", &"a".repeat(300)].map(file_name);
        for (index, name) in names.iter().enumerate() {
            assert!(!name.contains(['/', '.']) && name.len() < 64, "{name}");
            assert!(!names[..index].contains(name), "{name}");
        }
    }
}
