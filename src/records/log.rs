//! A game's log, and how it is written: a row a turn, then a row that marks the end.

use std::time::Duration;

use super::cells::{guard, guard_value};
use super::{FORMAT_VERSION, Settings, Status};
use crate::games::wire::push_number;
use crate::text;

/// After `turn` and the game's own columns.
pub(super) const VERDICT_COLUMNS: [&str; 7] = [
    "points", "score", "time_us", "status", "reason", "message", "note",
];

/// After the verdict. The logs of release 0.1.0 lack them.
pub(super) const ANNOTATION_COLUMNS: [&str; 2] = ["metrics", "marks"];

/// These repeat on every row, so that logs can be stacked into one table.
pub(super) const HEADER_COLUMNS: [&str; 12] = [
    "format",
    "game",
    "rules",
    "generator",
    "seed",
    "bot",
    "move_ms",
    "game_ms",
    "start_ms",
    "memory_bytes",
    "clock",
    "on_illegal",
];

/// Every game has this column.
pub(super) const ACTION: &str = "action";
/// The `action` of the last row.
pub(super) const END: &str = "end";
/// The `status` of a turn whose move was not made.
pub(super) const REFUSED: &str = "refused";
/// A limit that is not set.
pub(super) const OFF: &str = "off";

/// The `bot` of a game that was played by hand.
pub const PERSON: &str = "human";
/// The `reason` of such a game that was stopped early. Its status is `ok`.
pub const GAVE_UP: &str = "gave_up";

/// Which game a log is of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogHeader {
    pub game: String,
    pub generator: String,
    pub seed: u64,
    pub bot: String,
    /// A log does not record `sandbox`.
    pub settings: Settings,
}

impl LogHeader {
    /// The generator that dealt the game, less any label.
    pub fn dealer(&self) -> &str {
        let labelled = self
            .generator
            .split_once('=')
            .filter(|(label, _)| !label.contains(['/', ':']));
        labelled.map_or(&self.generator, |(_, generator)| generator)
    }

    /// Whether results may give its generator this name. A log does not say whose a student's generator is.
    pub fn is_dealt_by(&self, name: &str) -> bool {
        let logged = &self.generator;
        logged == name
            || logged.strip_prefix("./") == Some(name)
            || logged
                .split_once('=')
                .is_some_and(|(label, _)| label == name)
            || logged.starts_with(super::run_file::STUDENT_PREFIX)
    }
}

/// Why a move was not made.
pub struct Refused {
    pub rule: String,
    pub message: String,
    /// Whether it is a fault. If not, the turn is lost.
    pub illegal: bool,
}

/// One answered turn, as judged.
pub struct TurnRecord<'a> {
    pub turn: u32,
    pub refusal: Option<&'a Refused>,
    pub points: i32,
    pub score: i32,
    /// The time charged, by the game's clock.
    pub time: Duration,
    pub note: &'a str,
    /// These two are JSON, or empty. In a replay they are whatever the log's cells hold.
    pub metrics: &'a str,
    pub marks: &'a str,
}

/// How a game ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ending {
    pub score: i32,
    pub status: Status,
    pub reason: String,
    /// What the fault was, in a line; empty if there was none.
    pub message: String,
    /// The turns that the bot answered.
    pub turns: u32,
    /// The turns that it was sent: one more, if it failed to answer the last.
    pub turns_sent: u32,
    /// The time charged for a turn that it failed to answer.
    pub unanswered_time: Duration,
}

impl Ending {
    /// The lines of a faulted bot's stderr, or of its build's output, that are worth showing.
    pub fn excerpt(&self, output: &[u8]) -> Vec<String> {
        match self.status {
            Status::LaunchFailed if self.reason == "build_failed" => text::ends(output, 16),
            Status::Ok | Status::LaunchFailed | Status::IllegalMove => Vec::new(),
            _ => text::last_lines(output, 12),
        }
    }
}

/// Builds a log in memory, so that a move costs no write.
pub struct LogWriter {
    rows: csv::Writer<Vec<u8>>,
    header_cells: [String; HEADER_COLUMNS.len()],
    cell: Vec<u8>,
    game_columns: Vec<&'static str>,
}

const IN_MEMORY: &str = "rows of one length always fit in a vector";

impl LogWriter {
    pub fn new(header: &LogHeader, game_columns: Vec<&'static str>) -> Self {
        let settings = &header.settings;
        let limit = |limit: Option<u64>| limit.map_or(OFF.into(), |limit| limit.to_string());
        let header_cells = [
            FORMAT_VERSION.to_string(),
            header.game.clone(),
            settings.rules.clone(),
            guard(&header.generator).into_owned(),
            header.seed.to_string(),
            guard_value(&header.bot).into_owned(),
            limit(settings.limits.move_ms),
            limit(settings.limits.game_ms),
            limit(settings.start_ms),
            limit(settings.memory_bytes),
            settings.limits.clock.to_string(),
            settings.limits.on_illegal.to_string(),
        ];
        let mut rows = csv::Writer::from_writer(Vec::with_capacity(1 << 16));
        let names = [
            &["turn"],
            &game_columns[..],
            &VERDICT_COLUMNS,
            &ANNOTATION_COLUMNS,
            &HEADER_COLUMNS,
        ];
        rows.write_record(names.concat()).expect(IN_MEMORY);
        Self {
            rows,
            header_cells,
            cell: Vec::new(),
            game_columns,
        }
    }

    /// `write_cell` appends the cell for one of the game's columns.
    pub fn turn(&mut self, record: &TurnRecord<'_>, write_cell: impl Fn(usize, &mut Vec<u8>)) {
        self.field(|cell| push_number(cell, record.turn));
        for column in 0..self.game_columns.len() {
            self.field(|cell| write_cell(column, cell));
        }
        let verdict = match record.refusal {
            Some(refusal) => [REFUSED, &refusal.rule, &refusal.message],
            None => [""; 3],
        };
        self.close_row(
            [record.points, record.score],
            record.time,
            verdict,
            [record.note, record.metrics, record.marks],
        );
    }

    pub fn end(&mut self, ending: &Ending, write_cell: impl Fn(usize, &mut Vec<u8>)) {
        self.field(|cell| push_number(cell, ending.turns_sent));
        for column in 0..self.game_columns.len() {
            match self.game_columns[column] {
                ACTION => self.field(|cell| cell.extend_from_slice(END.as_bytes())),
                _ => self.field(|cell| write_cell(column, cell)),
            }
        }
        let verdict = [&ending.status.to_string(), &ending.reason, &ending.message];
        self.close_row(
            [0, ending.score],
            ending.unanswered_time,
            verdict.map(String::as_str),
            [""; 3],
        );
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.rows.into_inner().map_err(drop).expect(IN_MEMORY)
    }

    fn field(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        self.cell.clear();
        write(&mut self.cell);
        self.rows.write_field(&self.cell).expect(IN_MEMORY);
    }

    fn close_row(
        &mut self,
        scores: [i32; 2],
        time: Duration,
        verdict: [&str; 3],
        [note, metrics, marks]: [&str; 3],
    ) {
        for number in scores {
            self.field(|cell| push_number(cell, number));
        }
        self.field(|cell| push_number(cell, time.as_micros() as u64));
        for text in verdict {
            self.rows.write_field(&*guard(text)).expect(IN_MEMORY);
        }
        // JSON starts with a bracket, so it needs no guard.
        for text in [&*guard_value(note), metrics, marks] {
            self.rows.write_field(text).expect(IN_MEMORY);
        }
        self.rows.write_record(&self.header_cells).expect(IN_MEMORY);
    }
}
