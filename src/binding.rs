//! What the Python package needs of the referee, beyond the documented API.

use std::any::Any;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Serialize;

pub use crate::deals::{Deal, PROGRAM_PREFIX, Source, draw_seed};
pub use crate::protocol::bot_seed;

use crate::games::{FullGame, State};
use crate::protocol::{self, Limits, OnIllegal, Prompt};
use crate::records::{self, GameResult, LogHeader, LogReader, LogWriter, Settings, TurnRecord};
use crate::referee::{self, BuiltInPosition, Observer, Player, Position, Reply, Stop};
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
    let board = svg::FinalBoard::of(&mut position);
    svg::picture(&position.art(), &[(header, board)])
}

/// Judges a whole game again, and gives its log.
pub fn log<G: FullGame>(
    header: &LogHeader,
    items: &[G::Item],
    moves: Vec<G::Move>,
) -> Result<Vec<u8>> {
    let position = BuiltInPosition::<G>::new(&header.settings.rules, items.into())?;
    let mut log = LogWriter::new(header, position.log_columns());
    let script = &mut Script(moves.into_iter());
    referee::play(header, Box::new(position), script, &mut [&mut log])?;
    Ok(log.into_bytes())
}

struct Script<Move>(std::vec::IntoIter<Move>);

impl<Move: Serialize> Player for Script<Move> {
    fn choose(
        &mut self,
        position: &mut dyn Position,
        _: &Prompt<'_>,
        _: &mut Reply,
    ) -> Result<(), Stop> {
        let chosen = (self.0.next()).context("the game is not over: play it to the end first")?;
        let read = position.read_answer(&serde_json::to_vec(&chosen)?);
        Ok(read.map(drop).map_err(|bad| anyhow!(bad.problem))?)
    }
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
    let rows: Vec<Row<'_>> = results
        .iter()
        .map(|result| Row {
            game,
            rules,
            result,
        })
        .collect();
    Ok(serde_json::to_vec(&rows)?)
}

/// A move that took effect, with the game before it and the points that it earned.
pub struct Step<G: FullGame> {
    pub before: G,
    pub played: G::Move,
    pub points: i32,
}

/// Verifies a log, and gives its steps. For a refused move, the default was played.
pub fn steps<G: FullGame>(path: &Path) -> Result<Vec<Step<G>>> {
    let mut log = LogReader::open(path)?;
    let (shown, game) = (path.display(), &log.header().game);
    ensure!(
        game == G::NAME,
        "{shown} is a game of {game}, not of {}",
        G::NAME
    );
    let on_illegal = log.header().settings.limits.on_illegal;
    let mut collector = StepCollector {
        on_illegal,
        before: None,
        steps: Vec::new(),
    };
    referee::replay(&mut log, &mut [&mut collector])?;
    Ok(collector.steps)
}

fn typed<G: FullGame>(position: &dyn Position) -> &BuiltInPosition<G> {
    (position as &dyn Any)
        .downcast_ref()
        .expect("the log's game has been checked")
}

struct StepCollector<G: FullGame> {
    on_illegal: OnIllegal,
    before: Option<G>,
    steps: Vec<Step<G>>,
}

impl<G: FullGame> Observer for StepCollector<G> {
    fn asked(&mut self, position: &dyn Position, _prompt: &Prompt<'_>) {
        self.before = Some(typed::<G>(position).state.game().clone());
    }

    fn judged(&mut self, position: &mut dyn Position, record: &TurnRecord<'_>) {
        let played = match record.refusal {
            None => typed::<G>(position).chosen.clone(),
            Some(refusal) if refusal.illegal && self.on_illegal == OnIllegal::End => return,
            Some(_) => G::Move::default(),
        };
        let step = |before| Step {
            before,
            played,
            points: record.points,
        };
        self.steps.extend(self.before.take().map(step));
    }
}
