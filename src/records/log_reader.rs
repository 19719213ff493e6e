//! Reads a game's log a row at a time. It checks the form; the referee judges the content.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use anyhow::{Error, Result};

use super::log::{ACTION, ANNOTATION_COLUMNS, END, HEADER_COLUMNS, OFF, REFUSED, VERDICT_COLUMNS};
use super::table::{Column, Table};
use super::{LogHeader, Settings, Status, check_format};
use crate::protocol::Limits;
use crate::text;

const MAX_BYTES: u64 = 64 * text::MIB;

/// The numbers that every row has.
#[derive(Clone, Copy, Default)]
pub struct LogRow {
    pub is_end: bool,
    pub turn: u32,
    pub points: i32,
    pub score: i32,
    pub time: Duration,
}

/// A log, standing on one of its rows.
pub struct LogReader {
    header: LogHeader,
    table: Table,
    first_row: csv::StringRecord,
    row: LogRow,
    turn: Column,
    action: Column,
    verdict: [Column; VERDICT_COLUMNS.len()],
    annotations: [Option<Column>; ANNOTATION_COLUMNS.len()],
    header_columns: [Column; HEADER_COLUMNS.len()],
}

fn cut_short(table: &Table) -> Error {
    table.error("the log is cut short: it stops before a whole `end` row")
}

impl LogReader {
    /// Opens a log and stands on its first row.
    pub fn open(path: &Path) -> Result<Self> {
        Self::from_text(path, text::read(path, MAX_BYTES)?)
    }

    pub fn from_text(path: &Path, text: String) -> Result<Self> {
        let mut table = Table::new(path, text, &["turn", "format"], "a game's log")?;
        let format = table.column("format")?;
        if !table.advance()? || table.lacks(format) {
            return Err(cut_short(&table));
        }
        check_format(table.number(format)?).map_err(|problem| table.error(problem))?;
        let header_columns = table.columns(HEADER_COLUMNS)?;
        let header = read_header(&table, header_columns).map_err(|error| {
            if table.is_unterminated() {
                cut_short(&table)
            } else {
                error
            }
        })?;
        let mut reader = Self {
            header,
            first_row: table.row().clone(),
            row: LogRow::default(),
            turn: table.column("turn")?,
            action: table.column(ACTION)?,
            verdict: table.columns(VERDICT_COLUMNS)?,
            annotations: ANNOTATION_COLUMNS.map(|name| table.column(name).ok()),
            header_columns,
            table,
        };
        reader.read_numbers()?;
        Ok(reader)
    }

    pub fn header(&self) -> &LogHeader {
        &self.header
    }

    pub fn path(&self) -> &Path {
        self.table.path()
    }

    #[inline]
    pub fn row(&self) -> LogRow {
        self.row
    }

    /// An error that names the file and this row's line.
    pub fn error(&self, problem: impl Display) -> Error {
        self.table.error(problem)
    }

    /// Moves to the next row. Gives the name of a column in which it contradicts the first row.
    #[inline]
    pub fn advance(&mut self) -> Result<Option<&'static str>> {
        if !self.table.advance()? {
            return Err(cut_short(&self.table));
        }
        let contradicted = self.table.difference(&self.first_row, &self.header_columns);
        if let Some(column) = contradicted
            && (self.table.lacks(column) || self.table.is_unterminated())
        {
            return Err(cut_short(&self.table));
        }
        self.read_numbers()?;
        Ok(contradicted.map(Column::name))
    }

    /// Moves past the `end` row, and says whether the file stops there.
    pub fn is_exhausted(&mut self) -> Result<bool> {
        Ok(!self.table.advance()?)
    }

    #[inline]
    fn read_numbers(&mut self) -> Result<()> {
        let (table, [points, score, time, ..]) = (&self.table, self.verdict);
        self.row = LogRow {
            is_end: table.cell(self.action) == END,
            turn: table.number(self.turn)?,
            points: table.number(points)?,
            score: table.number(score)?,
            time: Duration::from_micros(table.number(time)?),
        };
        Ok(())
    }

    /// Finds a game's own columns.
    pub fn columns(&self, names: &[&'static str]) -> Result<Vec<Column>> {
        names.iter().map(|name| self.table.column(name)).collect()
    }

    /// A cell of this row, as it was saved.
    #[inline]
    pub fn cell(&self, column: Column) -> &str {
        self.table.cell(column)
    }

    /// A cell of this row, as it was before it was made safe for spreadsheets.
    pub fn text(&self, column: Column) -> Cow<'_, str> {
        self.table.text(column)
    }

    /// The rule under which the row says that its move was refused.
    #[inline]
    pub fn refused_under(&self) -> Result<Option<Cow<'_, str>>> {
        let [.., status, reason, _, _] = self.verdict;
        match (self.table.cell(status), self.table.cell(reason)) {
            ("", "") => Ok(None),
            (cell, _) if cell == REFUSED => Ok(Some(self.reason())),
            _ => Err(self
                .table
                .bad_cell(status, "`refused` with a reason, or empty with none")),
        }
    }

    /// The `end` row's status.
    pub fn status(&self) -> Result<Status> {
        self.table.choice(self.verdict[3])
    }

    pub fn reason(&self) -> Cow<'_, str> {
        self.table.text(self.verdict[4])
    }

    pub fn message(&self) -> Cow<'_, str> {
        self.table.text(self.verdict[5])
    }

    /// The row's note, metrics and marks.
    #[inline]
    pub fn remarks(&self) -> [Cow<'_, str>; 3] {
        let cell = |column: Option<_>| column.map_or("", |column| self.table.cell(column));
        let [metrics, marks] = self.annotations.map(cell);
        [
            self.table.text(self.verdict[6]),
            metrics.into(),
            marks.into(),
        ]
    }
}

fn read_header(table: &Table, columns: [Column; HEADER_COLUMNS.len()]) -> Result<LogHeader> {
    let [
        _,
        game,
        rules,
        generator,
        seed,
        bot,
        move_ms,
        game_ms,
        start_ms,
        memory,
        clock,
        illegal,
    ] = columns;
    let limit = |column| {
        let is_set = table.cell(column) != OFF;
        is_set.then(|| table.number(column)).transpose()
    };
    let limits = Limits {
        move_ms: limit(move_ms)?,
        game_ms: limit(game_ms)?,
        clock: table.choice(clock)?,
        on_illegal: table.choice(illegal)?,
    };
    Ok(LogHeader {
        game: table.text(game).into_owned(),
        generator: table.text(generator).into_owned(),
        seed: table.seed(seed)?,
        bot: table.text(bot).into_owned(),
        settings: Settings {
            rules: table.text(rules).into_owned(),
            limits,
            start_ms: limit(start_ms)?,
            memory_bytes: limit(memory)?,
            ..Settings::default()
        },
    })
}
