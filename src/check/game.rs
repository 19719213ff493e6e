//! Takes a game that is a program through what its authors most often get wrong.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Map, Value};

use super::findings::{Finding, Findings, Verdict};
use super::probe::{Probe, Subject, Trial};
use crate::protocol::{Start, is_color};
use crate::records::{LogHeader, TurnRecord};
use crate::referee::{
    self, GameFailure, GameKind, Observer, Player, Position, ProgramGame, Script,
};
use crate::text;

const STEPS: &[&str] = &[
    "answers",
    "same seed",
    "another game",
    "malformed move",
    "quitting",
    "legend",
];

/// How many seeds are played on each generator.
const SEEDS: u64 = 3;
const THINKING_TIME: Duration = Duration::from_secs(3);
/// With no bot, a game gets this many empty moves.
const EMPTY_MOVES: usize = 500;

/// A game's moves, and all that it showed at the start and after each.
struct Trace {
    header: LogHeader,
    moves: Vec<Vec<u8>>,
    states: Vec<String>,
    /// At the start and after each legal move.
    scores: Vec<i32>,
}

impl Trace {
    fn of(game: &ProgramGame, header: &LogHeader, player: &mut dyn Player) -> Result<Self> {
        let mut trace = Self {
            header: header.clone(),
            moves: Vec::new(),
            states: Vec::new(),
            scores: Vec::new(),
        };
        let position = game.begin(&header.generator, &header.settings.rules, header.seed)?;
        referee::play(header, position, player, &mut [&mut trace])?;
        Ok(trace)
    }

    fn note(&mut self, position: &dyn Position, broken_rule: Option<&str>) {
        let (mut view, score) = (Vec::new(), position.score());
        position.write_view(&mut view);
        let ending = broken_rule.or(position.end_reason()).unwrap_or_default();
        let facts = Value::from_iter(position.facts());
        let (view, board) = (String::from_utf8_lossy(&view), position.draw());
        let state = format!("score {score} {ending} facts {facts} view {{{view}}} {board}");
        self.states.push(state);
        self.scores.extend(broken_rule.is_none().then_some(score));
    }
}

impl Observer for Trace {
    fn started(&mut self, position: &mut dyn Position, _start: &Start) {
        self.note(position, None);
    }

    fn judged(&mut self, position: &mut dyn Position, record: &TurnRecord<'_>) {
        self.moves.push(position.chosen());
        self.note(position, record.refusal.map(|refusal| &*refusal.rule));
    }
}

/// `deals` has the first seed of each generator. The moves of `bot` take the game past its start.
pub fn check_game(
    game: &ProgramGame,
    deals: Vec<LogHeader>,
    bot: Option<Subject<'_>>,
) -> Result<Findings> {
    let mut findings = Findings::new(game.name(), STEPS);
    findings.note("legend", legend(game));
    let games = match play_deals(game, deals, bot) {
        Ok(games) => games,
        Err(error) => {
            let fix = "answer each line once, as docs/game-programs.md has it, and any move that breaks a rule with `illegal`";
            findings.note("answers", failed(error, fix)?);
            return Ok(findings);
        }
    };
    let moves: usize = games.iter().map(|trace| trace.scores.len() - 1).sum();
    let legal_moves = text::count(moves, "legal move");
    let played = format!("it played {legal_moves} in {} games", games.len());
    if moves == 0 {
        let fix = "add --bot with a bot that plays legal moves, so that the rest is checked";
        findings.note("answers", Finding::warning(played, fix));
    } else {
        findings.note("answers", Finding::ok(played));
        findings.note("quitting", quitting(&games));
    }

    let fix = "draw every random choice from a generator that `start` seeds with `seed`, \
               and depend on no clock, set order or file";
    let same_seed = repeat(game, &games, None, fix).or_else(|error| failed(error, fix))?;
    if same_seed.verdict == Verdict::Ok {
        let fix = "on `start`, forget all of the last game, even if that game was not over";
        let after = repeat(game, &games, games.last(), fix).or_else(|error| failed(error, fix))?;
        findings.note("another game", after);
    }
    findings.note("same seed", same_seed);
    findings.note("malformed move", malformed_moves(game, &games[0])?);
    Ok(findings)
}

/// Plays each deal in a new process of the game.
fn play_deals(
    game: &ProgramGame,
    deals: Vec<LogHeader>,
    mut bot: Option<Subject<'_>>,
) -> Result<Vec<Trace>> {
    let (mut games, empty_moves) = (Vec::new(), vec![b"{}".to_vec(); EMPTY_MOVES]);
    for mut header in deals {
        header.settings.reuse = false;
        for _ in 0..SEEDS {
            game.end_processes();
            games.push(match &mut bot {
                Some(bot) => {
                    let mut probe = Probe::new(bot.spawn(&header)?, Trial::Plain(THINKING_TIME));
                    Trace::of(game, &header, &mut probe)?
                }
                None => Trace::of(game, &header, &mut Script(&empty_moves))?,
            });
            header.seed = header.seed.wrapping_add(1);
        }
    }
    Ok(games)
}

/// Plays each game's moves again: in a process that has just played `other`, or else in a new one.
fn repeat(
    game: &ProgramGame,
    games: &[Trace],
    other: Option<&Trace>,
    fix: &str,
) -> Result<Finding> {
    for first in games {
        if let Some(Trace { header, moves, .. }) = other {
            // Only half, as a bot's fault leaves a game unfinished.
            Trace::of(game, header, &mut Script(&moves[..moves.len() / 2]))?;
        } else {
            game.end_processes();
        }
        let again = Trace::of(game, &first.header, &mut Script(&first.moves))?;
        let mut states = first.states.iter().zip(&again.states).enumerate();
        if let Some((moves, (then, now))) = states.find(|(_, (then, now))| then != now) {
            let (generator, seed) = (&first.header.generator, first.header.seed);
            let moves = text::count(moves, "move");
            let detail = format!("on {generator}, seed {seed}, it differs after {moves}");
            let both = [then, now].map(|state| text::excerpt(state.as_bytes(), 300));
            return Ok(Finding::failed(detail, fix).showing(both.into()));
        }
    }
    Ok(Finding::ok("the same moves give the same game"))
}

/// Tries `{}`, and then the first move with each field left out or spoilt.
fn malformed_moves(game: &ProgramGame, trace: &Trace) -> Result<Finding> {
    let first = trace.moves.first().map_or(&b"{}"[..], Vec::as_slice);
    let sound: Map<String, Value> = serde_json::from_slice(first).unwrap_or_default();
    let mut tries = vec![(Map::new(), Verdict::Failed)];
    for name in sound.keys().take(10) {
        let mut lacking = sound.clone();
        lacking.remove(name);
        tries.insert(1, (lacking, Verdict::Failed));
        for value in ["null", "\"?\"", "[]", "-1", "0.5", "1000000"] {
            let mut spoilt = sound.clone();
            spoilt[name] = value.parse()?;
            tries.push((spoilt, Verdict::Warning));
        }
    }
    for (malformed, verdict) in tries {
        let moves = [serde_json::to_vec(&malformed)?];
        if let Err(error) = Trace::of(game, &trace.header, &mut Script(&moves)) {
            let fix =
                "check each field's type and range before you use it, and answer with `illegal`";
            let finding = failed(error, fix)?;
            return Ok(Finding { verdict, ..finding });
        }
    }
    Ok(Finding::ok(
        "it answers `{}` and moves with missing or spoilt fields",
    ))
}

fn legend(game: &ProgramGame) -> Finding {
    for (symbol, entry) in &game.manifest.legend {
        if !entry.color.is_empty() && !is_color(&entry.color) {
            let detail = format!("the `color` of `{symbol}` is not a colour, so another is used");
            let fix = "write a colour as \"#d9822b\" or \"orange\"";
            return Finding::warning(text::printable(&detail), fix);
        }
    }
    Finding::ok("its colours can be drawn")
}

/// A bot that faults keeps its score, so the score at the start must not be worth keeping.
fn quitting(games: &[Trace]) -> Finding {
    let (mut at_once, mut played) = (0.0, 0.0);
    for Trace { scores, .. } in games {
        at_once += f64::from(scores[0]);
        played += f64::from(scores[scores.len() - 1]);
    }
    let [at_once, played] = [at_once, played].map(|sum| sum / games.len() as f64);
    let detail = format!("quitting at once scores {at_once:.1}, and playing on {played:.1}");
    let fix =
        "a bot that faults keeps its score: start at the least score, and give points for progress";
    match at_once > played {
        true => Finding::failed(detail, fix),
        false => Finding::ok(detail),
    }
}

/// The finding for a failure of the game. Any other error is the referee's own.
fn failed(error: anyhow::Error, fix: &str) -> Result<Finding> {
    let failure: GameFailure = error.downcast()?;
    let detail = format!("on {}: {}", failure.asked, failure.problem);
    Ok(Finding::failed(detail, fix).showing(failure.stderr))
}
