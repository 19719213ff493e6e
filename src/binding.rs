//! What the Python package needs of the referee, beyond the documented API.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

pub use crate::deals::{Deal, PROGRAM_PREFIX, Source, draw_seed};
pub use crate::protocol::bot_seed;

use crate::games::{FullGame, State};
use crate::protocol::{self, Limits, OnIllegal, Prompt, Start};
use crate::records::{
    self, Ending, GameResult, LogHeader, LogReader, LogWriter, Settings, TurnRecord,
};
use crate::referee::{self, Observer, Player, Reply, Stop};
use crate::reports::svg;

/// The `turn` message for a state that has all its items.
pub fn turn_line<G: FullGame>(state: &State<G>) -> Vec<u8> {
    let prompt = Prompt {
        turn: state.turns().saturating_add(1),
        time_left: None,
        error: None,
    };
    let mut line = Vec::new();
    protocol::write_turn(&mut line, state.game(), &prompt);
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
pub fn picture<G: FullGame>(game: &G, header: LogHeader) -> String {
    svg::picture(&[svg::FinalBoard::of(game, header)])
}

/// Judges a whole game again, and gives its log.
pub fn log<G: FullGame>(
    header: &LogHeader,
    items: &[G::Item],
    moves: Vec<G::Move>,
) -> Result<Vec<u8>> {
    let mut items = items.iter().copied();
    let deal = |_: &G| items.next().context("the deal ran out");
    let mut observers = (Some(LogWriter::new(header)), &mut ());
    let outcome = referee::play(header, deal, &mut Script(moves.into_iter()), &mut observers)?;
    let writer = observers.0.context("the log was not kept")?;
    Ok(writer.finish(&outcome.game, &outcome.ending))
}

struct Script<Move>(std::vec::IntoIter<Move>);

impl<G: FullGame> Player<G> for Script<G::Move> {
    fn start(&mut self, _start: &Start) -> Result<(), Stop> {
        Ok(())
    }

    fn choose(&mut self, _: &G, _: &Prompt<'_>, reply: &mut Reply<G::Move>) -> Result<(), Stop> {
        reply.chosen = self
            .0
            .next()
            .context("the game is not over: play it to the end first")?;
        Ok(())
    }

    fn end(&mut self, _game: &G, _ending: &Ending) -> Result<()> {
        Ok(())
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
    crate::reports::recording::check_game::<G>(&log)?;
    let on_illegal = log.header().settings.limits.on_illegal;
    let mut collector = StepCollector {
        on_illegal,
        before: None,
        steps: Vec::new(),
    };
    referee::replay(&mut log, &mut collector)?;
    Ok(collector.steps)
}

struct StepCollector<G: FullGame> {
    on_illegal: OnIllegal,
    before: Option<G>,
    steps: Vec<Step<G>>,
}

impl<G: FullGame> Observer<G> for StepCollector<G> {
    fn asked(&mut self, game: &G, _prompt: &Prompt<'_>) {
        self.before = Some(game.clone());
    }

    fn judged(&mut self, _game: &G, record: &TurnRecord<'_, G>) {
        let played = match record.refusal {
            None => record.chosen.clone(),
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
