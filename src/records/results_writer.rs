//! Writes `results.csv`, and keeps the columns that people add to it.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::added_columns::AddedColumns;
use super::cells::{guard, guard_value};
use super::durable::{sync, write_atomically};
use super::results::{COLUMNS, max_bytes};
use super::table::Table;
use super::{GameResult, RunFile};
use crate::text;

/// How a run's rows are written.
struct Rows {
    game: String,
    rules: String,
    max_bytes: u64,
    /// By generator, seed and bot.
    added: AddedColumns<(String, u64, String)>,
}

impl Rows {
    /// Takes in the added columns of a results file.
    fn adopt(&mut self, path: &Path) -> Result<()> {
        let text = text::read(path, self.max_bytes)?;
        let table = Table::new(path, text, &["bot", "score"], "a run's results")?;
        let [generator, seed, bot] = table.columns(["generator", "seed", "bot"])?;
        let key = |table: &Table| {
            Some((
                table.text(generator).into(),
                table.seed(seed).ok()?,
                table.text(bot).into(),
            ))
        };
        self.added.adopt(table, |name| COLUMNS.contains(&name), key)
    }

    fn write(&self, out: &mut csv::Writer<impl Write>, row: &GameResult) -> csv::Result<()> {
        let added = self
            .added
            .cells(&(row.generator.to_string(), row.seed, row.bot.to_string()));
        out.serialize((
            (
                &self.game,
                &self.rules,
                guard_value(&row.bot),
                guard(&row.generator),
                row.seed,
            ),
            (row.score, row.status, guard(&row.reason), row.turns),
            (row.time_ms, row.cpu_ms, guard(&row.log), added),
        ))
    }

    fn write_all(&self, path: &Path, results: &[GameResult]) -> Result<(File, u64)> {
        let mut file = write_atomically(path, |file| {
            let mut out = csv::Writer::from_writer(file);
            out.write_record(
                COLUMNS
                    .into_iter()
                    .chain(self.added.names.iter().map(String::as_str)),
            )?;
            results
                .iter()
                .try_for_each(|result| self.write(&mut out, result))?;
            out.flush()
        })?;
        let length = file.stream_position()?;
        Ok((file, length))
    }
}

/// Appends rows to `results.csv`, each as soon as its game is over.
pub struct ResultsWriter {
    path: PathBuf,
    rows: Rows,
    /// It is closed only while it is replaced, which Windows refuses for an open file.
    file: Option<File>,
    /// The bytes that it has written.
    length: u64,
    synced_at: Instant,
}

impl ResultsWriter {
    /// Writes the file anew, in one step, with `results` and the added columns of the files `earlier`.
    pub(super) fn create(
        path: PathBuf,
        run: &RunFile,
        results: &[GameResult],
        earlier: &[PathBuf],
    ) -> Result<Self> {
        let mut rows = Rows {
            game: run.game.clone(),
            rules: run.settings.rules.clone(),
            max_bytes: max_bytes(run),
            added: AddedColumns::new(),
        };
        for path in earlier {
            // Its rows have been read already, so it can only be missing or have none.
            let _ = rows.adopt(path);
        }
        let (file, length) = rows.write_all(&path, results)?;
        Ok(Self {
            path,
            rows,
            file: Some(file),
            length,
            synced_at: Instant::now(),
        })
    }

    pub fn append(&mut self, result: &GameResult) -> Result<()> {
        let mut out = csv::Writer::from_writer(Vec::new());
        self.rows.write(&mut out, result)?;
        let row = out.into_inner()?;
        self.length += row.len() as u64;
        self.file()
            .and_then(|mut file| file.write_all(&row))
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    pub fn rewrite(&mut self, results: &[GameResult]) -> Result<()> {
        self.file = None;
        let (file, length) = self.rows.write_all(&self.path, results)?;
        (self.file, self.length) = (Some(file), length);
        Ok(())
    }

    fn file(&self) -> std::io::Result<&File> {
        self.file
            .as_ref()
            .ok_or_else(|| std::io::Error::other("it could not be replaced"))
    }

    /// Whether nobody else has saved over the file. One who kept its length shows at the next row.
    pub(super) fn is_intact(&self) -> bool {
        self.path
            .metadata()
            .is_ok_and(|file| file.len() == self.length)
    }

    /// Writes every row again over what someone else saved, keeping any columns that they added.
    pub(super) fn restore(&mut self, results: &[GameResult]) -> Result<()> {
        // They may have removed it, or saved something that is no table.
        let _ = self.rows.adopt(&self.path);
        self.rewrite(results)
    }

    /// Sends the rows to the disk if a second has passed since it last did, and says whether it had.
    pub(super) fn sync_when_due(&mut self) -> Result<bool> {
        let is_due = self.synced_at.elapsed() >= Duration::from_secs(1);
        if is_due {
            self.synced_at = Instant::now();
            self.file()
                .and_then(sync)
                .with_context(|| format!("cannot write {}", self.path.display()))?;
        }
        Ok(is_due)
    }
}
