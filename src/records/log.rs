//! A game's log, and how it is written: a row a turn, then a row that marks the end.

use std::marker::PhantomData;
use std::time::Duration;

use super::cells::{guard, guard_value};
use super::{FORMAT_VERSION, Settings, Status};
use crate::games::wire::push_number;
use crate::games::{FullGame, Refusal, Token};
use crate::text;

/// After `turn`, `dealt` and the move's own columns.
pub(super) const VERDICT_COLUMNS: [&str; 7] = [
    "points", "score", "time_us", "status", "reason", "message", "note",
];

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

/// One answered turn, as judged.
pub struct TurnRecord<'a, G: FullGame> {
    pub turn: u32,
    /// The items that the bot could see.
    pub dealt: &'a [G::Item],
    pub chosen: &'a G::Move,
    pub refusal: Option<&'a Refusal>,
    pub points: i32,
    pub score: i32,
    /// The time charged, by the game's clock.
    pub time: Duration,
    pub note: &'a str,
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

/// Several items go in brackets, which keep `+` and `-` from starting a formula.
#[inline]
pub(super) fn write_dealt<Item: Token>(dealt: &[Item], out: &mut Vec<u8>) {
    match dealt {
        [] => {}
        [item] if item.token().starts_with(char::is_alphanumeric) => {
            out.extend_from_slice(item.token().as_bytes());
        }
        _ => {
            for (index, item) in dealt.iter().enumerate() {
                out.push(if index == 0 { b'[' } else { b' ' });
                out.extend_from_slice(item.token().as_bytes());
            }
            out.push(b']');
        }
    }
}

/// Builds a log in memory, so that a move costs no write.
pub struct LogWriter<G> {
    rows: csv::Writer<Vec<u8>>,
    header_cells: [String; HEADER_COLUMNS.len()],
    cell: Vec<u8>,
    game: PhantomData<G>,
}

const IN_MEMORY: &str = "rows of one length always fit in a vector";

impl<G: FullGame> LogWriter<G> {
    pub fn new(header: &LogHeader) -> Self {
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
            &["turn", "dealt"],
            G::MOVE_FIELDS,
            &VERDICT_COLUMNS,
            &HEADER_COLUMNS,
        ];
        rows.write_record(names.concat()).expect(IN_MEMORY);
        Self {
            rows,
            header_cells,
            cell: Vec::new(),
            game: PhantomData,
        }
    }

    pub fn turn(&mut self, record: &TurnRecord<'_, G>) {
        self.field(|cell| push_number(cell, record.turn));
        self.field(|cell| write_dealt(record.dealt, cell));
        for field in 0..G::MOVE_FIELDS.len() {
            self.field(|cell| G::write_move_field(record.chosen, field, cell));
        }
        let verdict = match record.refusal {
            Some(refusal) => [REFUSED, refusal.rule, &refusal.message],
            None => [""; 3],
        };
        self.close_row(
            [record.points, record.score],
            record.time,
            verdict,
            record.note,
        );
    }

    /// Adds the last row and gives the whole log. `game` is as it stood at the end.
    pub fn finish(mut self, game: &G, ending: &Ending) -> Vec<u8> {
        let is_unanswered = ending.turns_sent > ending.turns;
        self.field(|cell| push_number(cell, ending.turns_sent));
        self.field(|cell| write_dealt(if is_unanswered { game.dealt() } else { &[] }, cell));
        self.field(|cell| cell.extend_from_slice(END.as_bytes()));
        G::MOVE_FIELDS[1..].iter().for_each(|_| self.field(|_| {}));
        let verdict = [&ending.status.to_string(), &ending.reason, &ending.message];
        self.close_row(
            [0, ending.score],
            ending.unanswered_time,
            verdict.map(String::as_str),
            "",
        );
        self.rows.into_inner().map_err(drop).expect(IN_MEMORY)
    }

    fn field(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        self.cell.clear();
        write(&mut self.cell);
        self.rows.write_field(&self.cell).expect(IN_MEMORY);
    }

    fn close_row(&mut self, scores: [i32; 2], time: Duration, verdict: [&str; 3], note: &str) {
        for number in scores {
            self.field(|cell| push_number(cell, number));
        }
        self.field(|cell| push_number(cell, time.as_micros() as u64));
        for text in verdict {
            self.rows.write_field(&*guard(text)).expect(IN_MEMORY);
        }
        self.rows.write_field(&*guard_value(note)).expect(IN_MEMORY);
        self.rows.write_record(&self.header_cells).expect(IN_MEMORY);
    }
}
