//! Writes `results.csv`, and keeps the columns that people add to it.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::added_columns::AddedColumns;
use super::cells::{guard, guard_value};
use super::results::{COLUMNS, max_bytes, read_text};
use super::save::{sync, write_atomically};
use super::table::Table;
use super::{GameResult, RunFile};

/// Appends rows to `results.csv`, each as soon as its game is over.
pub struct ResultsWriter {
    path: PathBuf,
    game: String,
    rules: String,
    max_bytes: u64,
    /// By generator, seed and bot.
    added: AddedColumns<(String, u64, String)>,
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
            added: AddedColumns::default(),
            file: None,
            length: 0,
            synced_at: Instant::now(),
        };
        for path in earlier {
            // Each file has been read as a run's results, so it fails only if it is missing or empty.
            let _ = writer.read_added_columns(&path);
        }
        writer.rewrite(results).map(|()| writer)
    }

    fn read_added_columns(&mut self, path: &Path) -> Result<()> {
        let text = read_text(path, self.max_bytes)?;
        let table = Table::new(path, text, &["bot", "score"], "a run's results")?;
        let [generator, seed, bot] = table.columns(["generator", "seed", "bot"])?;
        let key = |table: &Table| {
            let seed = table.seed(seed).ok()?;
            Some((table.text(generator).into(), seed, table.text(bot).into()))
        };
        self.added.read(table, |name| COLUMNS.contains(&name), key)
    }

    fn write_row(&self, out: &mut csv::Writer<impl Write>, row: &GameResult) -> csv::Result<()> {
        let key = (row.generator.to_string(), row.seed, row.bot.to_string());
        out.serialize((
            (&self.game, &self.rules),
            (guard_value(&row.bot), guard(&row.generator), row.seed),
            (row.score, row.status, guard(&row.reason), row.turns),
            (row.time_ms, row.cpu_ms, guard(&row.log)),
            self.added.cells(&key),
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
        let mut file = write_atomically(&self.path, |file| {
            let mut out = csv::Writer::from_writer(file);
            let added = self.added.names.iter().map(String::as_str);
            out.write_record(COLUMNS.into_iter().chain(added))?;
            for result in results {
                self.write_row(&mut out, result)?;
            }
            out.flush()
        })?;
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
    pub(super) fn restore(&mut self, results: &[GameResult]) -> Result<Option<String>> {
        let path = self.path.clone();
        if path.metadata().is_ok_and(|file| file.len() == self.length) {
            return Ok(None);
        }
        if self.read_added_columns(&path).is_err() {
            // What was saved is unreadable, so it is kept beside the results, unless it is gone.
            let _ = std::fs::copy(&path, path.with_extension("unreadable.csv"));
        }
        self.rewrite(results)?;
        Ok(Some(format!(
            "{} was saved over during the run: its rows are restored, and added columns are kept",
            path.display()
        )))
    }
}
