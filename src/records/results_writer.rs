//! Writes `results.csv`, and keeps the columns that people add to it.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use log::warn;

use super::added_columns::{AddedColumns, Key};
use super::cells::{guard, guard_value};
use super::results::{COLUMNS, max_bytes};
use super::save::{copy_aside, sync, write_atomically};
use super::{GameResult, RunFile};

fn key(row: &GameResult) -> Key {
    vec![
        row.generator.to_string(),
        row.seed.to_string(),
        row.bot.to_string(),
    ]
}

/// Appends rows to `results.csv`, each as soon as its game is over.
pub struct ResultsWriter {
    path: PathBuf,
    game: String,
    rules: String,
    max_bytes: u64,
    added: AddedColumns,
    /// `None` while the file is replaced, which Windows refuses for an open file.
    file: Option<File>,
    /// The bytes written so far.
    length: u64,
    synced_at: Instant,
}

impl ResultsWriter {
    /// Replaces the file with `results`, and with the added columns of the files `earlier`.
    pub(super) fn create(
        path: PathBuf,
        run: &RunFile,
        results: &[GameResult],
        earlier: impl Iterator<Item = PathBuf>,
    ) -> Result<Self> {
        let mut writer = Self {
            path,
            game: run.game.clone(),
            rules: run.settings.rules.clone(),
            max_bytes: max_bytes(run),
            added: AddedColumns::new(&["generator", "seed", "bot"]),
            file: None,
            length: 0,
            synced_at: Instant::now(),
        };
        for path in earlier {
            // Each file has been read as a run's results, so it fails only if a kill cut its header short.
            let _ = writer.read_added_columns(&path);
        }
        writer.rewrite(results).map(|()| writer)
    }

    fn read_added_columns(&mut self, path: &Path) -> Result<()> {
        (self.added).read(path, self.max_bytes, |name| COLUMNS.contains(&name))
    }

    fn write_row(&self, out: &mut csv::Writer<impl Write>, row: &GameResult) -> csv::Result<()> {
        out.serialize((
            (&self.game, &self.rules),
            (guard_value(&row.bot), guard(&row.generator), row.seed),
            (row.score, row.status, guard(&row.reason), row.turns),
            (row.time_ms, row.cpu_ms, guard(&row.log)),
            self.added.cells(&key(row)),
        ))
    }

    pub fn append(&mut self, result: &GameResult) -> Result<()> {
        let mut out = csv::Writer::from_writer(Vec::new());
        self.write_row(&mut out, result)?;
        let row = out.into_inner()?;
        self.length += row.len() as u64;
        self.with_file(|mut file| file.write_all(&row))
    }

    /// Replaces the whole file in one step.
    pub fn rewrite(&mut self, results: &[GameResult]) -> Result<()> {
        self.file = None;
        let fill = |file: &mut File| {
            let mut out = csv::Writer::from_writer(file);
            let added = self.added.names.iter().map(String::as_str);
            out.write_record(COLUMNS.into_iter().chain(added))?;
            for result in results {
                self.write_row(&mut out, result)?;
            }
            out.flush()
        };
        let (keys, write) = (results.iter().map(key), || {
            write_atomically(&self.path, fill)
        });
        let mut file = self.added.replace_table(&self.path, keys, write)?;
        self.length = file.stream_position()?;
        self.file = Some(file);
        Ok(())
    }

    fn with_file(&self, write: impl FnOnce(&File) -> io::Result<()>) -> Result<()> {
        let failure = || format!("cannot write {}", self.path.display());
        write(self.file.as_ref().with_context(failure)?).with_context(failure)
    }

    /// Sends the rows to the disk if a second has passed since the last time. True if it did.
    pub(super) fn sync_when_due(&mut self) -> Result<bool> {
        let is_due = self.synced_at.elapsed() >= Duration::from_secs(1);
        if is_due {
            self.synced_at = Instant::now();
            self.with_file(sync)?;
        }
        Ok(is_due)
    }

    /// If someone has saved over the file, writes every row again with their added columns, and warns.
    /// Only the length is compared, so an overwrite of the same length is noticed after the next row.
    pub(super) fn restore(&mut self, results: &[GameResult]) -> Result<()> {
        let path = self.path.clone();
        if path.metadata().is_ok_and(|file| file.len() == self.length) {
            return Ok(());
        }
        // An editor that saves in place empties the file first. To replace it then would lose the save.
        if path.metadata().is_ok_and(|file| file.len() == 0) {
            std::thread::sleep(Duration::from_secs(1));
        }
        if self.read_added_columns(&path).is_err() {
            // What was saved is unreadable, so it is kept beside the results.
            let _ = copy_aside(&path, "unreadable");
        }
        self.rewrite(results)?;
        warn!(
            "{} was saved over during the run: its rows are restored, and added columns are kept",
            path.display()
        );
        Ok(())
    }
}
