//! What the Python package needs of the referee, beyond the documented API.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::Value;

pub use crate::deals::{Deal, PROGRAM_PREFIX, Source, draw_seed};
pub use crate::protocol::bot_seed;
pub use crate::records::LogHeader;

use crate::games::{FullGame, State};
use crate::protocol::{self, Limits, OnIllegal, Prompt};
use crate::records::{
    self, Ending, GAVE_UP, GameResult, LogReader, LogWriter, Settings, TurnRecord,
};
use crate::referee::{self, BuiltInPosition, Observer, Position, Script};
use crate::reports::svg;

/// The `turn` message for a state that has all its items.
pub fn turn_line<G: FullGame>(state: &State<G>) -> Vec<u8> {
    let prompt = Prompt {
        turn: state.turns().saturating_add(1),
        score: state.score(),
        time_left: None,
        error: None,
    };
    let mut line = Vec::new();
    protocol::write_turn(&mut line, &prompt, |out| state.game().write_view(out));
    line
}

/// Reads a move as the referee reads an answer.
#[inline]
pub fn read_move<G: FullGame>(json: &[u8]) -> Result<G::Move, String> {
    protocol::read_answer::<G>(json)
        .map(|(chosen, _)| chosen)
        .map_err(|bad| bad.problem)
}

/// The heading of a game that had no limits.
pub fn header<G: FullGame>(rules: &str, generator: &str, seed: u64, bot: &str) -> LogHeader {
    let settings = Settings {
        rules: rules.into(),
        limits: Limits::default(),
        start_ms: None,
        ..Settings::default()
    };
    LogHeader {
        game: G::NAME.into(),
        generator: generator.into(),
        seed,
        bot: records::cells::one_line(bot, 100),
        settings,
    }
}

/// The board as SVG.
pub fn picture<G: FullGame>(state: &State<G>, header: LogHeader) -> String {
    let mut position = BuiltInPosition::of(state.clone(), &header.settings.rules);
    svg::of_position(&header, &mut position)
}

/// Judges a whole game again from its answers, and gives its log.
pub fn log<G: FullGame>(
    header: &LogHeader,
    items: &[G::Item],
    answers: &[Value],
) -> Result<Vec<u8>> {
    let mut position = Box::new(BuiltInPosition::<G>::new(&header.settings.rules)?);
    position.items = items.into();
    let mut log = LogWriter::new(header, position.log_columns());
    let lines = Vec::from_iter(answers.iter().map(|answer| answer.to_string().into()));
    let outcome = referee::play(header, position, &mut Script(&lines), &mut [&mut log])?;
    ensure!(
        outcome.ending.reason != GAVE_UP,
        "the game is not over: play it to the end first"
    );
    Ok(log.into_bytes())
}

/// The rows of a run's `results.csv`, with its text as it was before it was made safe for spreadsheets.
pub fn results(folder: &Path) -> Result<Vec<u8>> {
    #[derive(Serialize)]
    struct Row<'a> {
        game: &'a str,
        rules: &'a str,
        #[serde(flatten)]
        result: &'a GameResult,
    }
    let (run, results) = records::read_run(folder)?;
    let (game, rules) = (&run.game, &run.settings.rules);
    let rows = results.iter().map(|result| Row {
        game,
        rules,
        result,
    });
    Ok(serde_json::to_vec(&Vec::from_iter(rows))?)
}

/// A verified log, as what it takes to play its game again.
#[derive(Default)]
pub struct LoggedGame {
    /// The items dealt.
    pub tokens: Vec<String>,
    /// Each turn's answer, with its note, metrics and marks. `None` if the turn was lost.
    pub answers: Vec<Option<Value>>,
    ends_on_illegal: bool,
}

pub fn log_header(path: &Path) -> Result<LogHeader> {
    Ok(LogReader::open(path)?.header().clone())
}

pub fn read_log(path: &Path) -> Result<LoggedGame> {
    let mut log = LogReader::open(path)?;
    let mut game = LoggedGame {
        ends_on_illegal: log.header().settings.limits.on_illegal == OnIllegal::End,
        ..LoggedGame::default()
    };
    referee::replay(&mut log, &mut [&mut game])?;
    Ok(game)
}

impl Observer for LoggedGame {
    fn judged(&mut self, position: &mut dyn Position, record: &TurnRecord<'_>) {
        let mut answer: Value = serde_json::from_slice(&position.chosen()).expect("it is JSON");
        answer["note"] = record.note.into();
        for (key, json) in [("metrics", record.metrics), ("marks", record.marks)] {
            answer[key] = serde_json::from_str(json).unwrap_or_default();
        }
        if !(self.ends_on_illegal && record.refusal.is_some_and(|refusal| refusal.illegal)) {
            self.answers
                .push(record.refusal.is_none().then_some(answer));
        }
    }

    fn ended(&mut self, position: &dyn Position, _ending: &Ending) {
        self.tokens = position.deal_so_far();
    }
}
