//! Takes a game that is a program through what its authors most often get wrong.

use std::time::Duration;

use anyhow::{Result, anyhow};
use serde_json::{Map, Value, json};

use super::findings::{Finding, Findings, Step};
use super::probe::{Extension, Length, Probe};
use crate::entrants::Built;
use crate::process::{Sandbox, Supervisor};
use crate::protocol::{Prompt, Start, is_color};
use crate::records::{LogHeader, TurnRecord};
use crate::referee::{
    self, ChildPlayer, GameFailure, GameKind, Observer, Player, Position, ProgramGame, Reply, Stop,
    Supervision,
};
use crate::text;

/// How many seeds are played on each generator.
const SEEDS: u64 = 3;
const THINKING_TIME: Duration = Duration::from_secs(3);
/// With no bot, a game gets this many empty moves.
const EMPTY_MOVES: usize = 500;
const EMPTY: &[u8] = b"{}";

/// Plays these moves, and then stops the game.
struct Script<'a>(std::slice::Iter<'a, Vec<u8>>);

impl Player for Script<'_> {
    fn choose(
        &mut self,
        position: &mut dyn Position,
        _: &Prompt<'_>,
        _: &mut Reply,
    ) -> Result<(), Stop> {
        let read = position.read_answer(self.0.next().ok_or(Stop::Quit("check_over"))?);
        Ok(read.map(drop).map_err(|bad| anyhow!(bad.problem))?)
    }
}

/// A game's moves, and all that it showed at the start and after each.
#[derive(Default)]
struct Trace {
    moves: Vec<Vec<u8>>,
    states: Vec<String>,
    /// At the start and after each legal move.
    scores: Vec<i32>,
}

impl Trace {
    fn note(&mut self, position: &dyn Position, broken_rule: Option<&str>) {
        let (mut view, score) = (Vec::new(), position.score());
        position.write_view(&mut view);
        let ending = broken_rule.or(position.end_reason()).unwrap_or_default();
        let (view, board) = (String::from_utf8_lossy(&view), position.draw());
        self.states
            .push(format!("score {score} {ending} {{{view}}} {board}"));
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

pub struct GameCheck<'a> {
    pub game: &'a ProgramGame,
    /// The first seed of each generator that is checked.
    pub deals: Vec<LogHeader>,
    /// The bot whose moves take the game past its start.
    pub bot: Option<(&'a Built, Option<&'a Sandbox>)>,
}

impl GameCheck<'_> {
    pub fn findings(&self) -> Result<Findings> {
        let mut findings = Findings::of(Step::OF_A_GAME);
        findings.set(Step::Legend, self.legend());
        let games = match self.play_games() {
            Ok(games) => games,
            Err(error) => {
                let fix = "answer each line as docs/game-programs.md has it, and any move that breaks a rule with `illegal`";
                findings.set(Step::Answers, failed(error, fix)?);
                return Ok(findings);
            }
        };
        let moves: usize = games.iter().map(|(_, trace)| trace.scores.len() - 1).sum();
        let detail = format!(
            "it played {} in {} games",
            text::count(moves, "legal move"),
            games.len()
        );
        findings.set(
            Step::Answers,
            match moves {
                0 => Finding::warning(
                    detail,
                    "add --bot with a bot that plays legal moves, so that the rest is checked",
                ),
                _ => Finding::ok(detail),
            },
        );
        let fix = "draw every random choice from a generator that `start` seeds with `seed`, \
                   and depend on no clock, set order or file";
        let same_seed = self.repeat(&games, true, fix);
        let same_seed = same_seed.or_else(|error| failed(error, fix))?;
        if same_seed.fix.is_none() {
            let fix = "on `start`, forget all of the last game, even if that game was not over";
            let after = self.repeat(&games, false, fix);
            findings.set(
                Step::AfterAnotherGame,
                after.or_else(|error| failed(error, fix))?,
            );
        }
        findings.set(Step::SameSeed, same_seed);
        findings.set(Step::MalformedMove, self.malformed_moves(&games[0])?);
        if moves > 0 {
            findings.set(Step::Quitting, quitting(&games));
        }
        Ok(findings)
    }

    fn play(&self, header: &LogHeader, player: &mut dyn Player) -> Result<Trace> {
        let source = self
            .game
            .open_generator(&header.generator, None, &mut drop)?;
        let (position, mut trace) = (
            source.begin(&header.settings.rules, header.seed)?,
            Trace::default(),
        );
        referee::play(header, position, player, &mut [&mut trace])?;
        Ok(trace)
    }

    /// Plays each deal in a new process of the game.
    fn play_games(&self) -> Result<Vec<(LogHeader, Trace)>> {
        let (supervisor, mut games) = (&mut Supervisor::start(None)?, Vec::new());
        for (first, offset) in self
            .deals
            .iter()
            .flat_map(|first| (0..SEEDS).map(move |at| (first, at)))
        {
            let header = LogHeader {
                seed: first.seed.wrapping_add(offset),
                ..first.clone()
            };
            self.game.end_processes();
            let trace = match self.bot {
                Some((built, sandbox)) => {
                    let (launch, usual) = (built.launch(sandbox)?, Supervision::default());
                    let child =
                        ChildPlayer::spawn(supervisor, Ok(&launch), &header.settings, usual)?;
                    self.play(
                        &header,
                        &mut Probe::new(child, Extension::None, Length::Time(THINKING_TIME)),
                    )?
                }
                None => self.play(&header, &mut Script(vec![EMPTY.into(); EMPTY_MOVES].iter()))?,
            };
            games.push((header, trace));
        }
        Ok(games)
    }

    /// Plays the games' moves again, each in a new process or all in one.
    fn repeat(&self, games: &[(LogHeader, Trace)], is_fresh: bool, fix: &str) -> Result<Finding> {
        for (header, first) in games {
            if is_fresh {
                self.game.end_processes();
            } else {
                // A bot's fault leaves a game unfinished.
                let (other, trace) = &games[games.len() - 1];
                self.play(
                    other,
                    &mut Script(trace.moves[..trace.moves.len() / 2].iter()),
                )?;
            }
            let again = self.play(header, &mut Script(first.moves.iter()))?;
            let mut states = first.states.iter().zip(&again.states).enumerate();
            if let Some((moves, (one, other))) = states.find(|(_, (one, other))| one != other) {
                let LogHeader {
                    generator, seed, ..
                } = header;
                let detail = format!(
                    "on {generator}, seed {seed}, it differs after {}",
                    text::count(moves, "move")
                );
                return Ok(Finding {
                    evidence: [one, other]
                        .map(|state| text::excerpt(state.as_bytes(), 300))
                        .into(),
                    ..Finding::failed(detail, fix)
                });
            }
        }
        Ok(Finding::ok("the same moves give the same game"))
    }

    /// Tries `{}`, and then the first move with each field spoilt.
    fn malformed_moves(&self, (header, trace): &(LogHeader, Trace)) -> Result<Finding> {
        let fix = "check each field's type and range before you use it, and answer with `illegal`";
        if let Err(error) = self.play(header, &mut Script([EMPTY.into()].iter())) {
            return failed(error, fix);
        }
        let sound = trace
            .moves
            .first()
            .map(|json| serde_json::from_slice(json).ok());
        let sound: Map<String, Value> = sound.flatten().unwrap_or_default();
        for name in sound.keys().take(10) {
            for value in [
                json!(null),
                json!("?"),
                json!([]),
                json!(-1),
                json!(0.5),
                json!(1_000_000),
            ] {
                let mut spoilt = sound.clone();
                spoilt.insert(name.clone(), value);
                if let Err(error) =
                    self.play(header, &mut Script([serde_json::to_vec(&spoilt)?].iter()))
                {
                    let Finding {
                        detail, evidence, ..
                    } = failed(error, fix)?;
                    return Ok(Finding {
                        evidence,
                        ..Finding::warning(detail, fix)
                    });
                }
            }
        }
        Ok(Finding::ok("it answers `{}` and moves with spoilt fields"))
    }

    fn legend(&self) -> Finding {
        let mut legend = self.game.manifest.legend.iter();
        match legend.find(|(_, it)| !it.color.is_empty() && !is_color(&it.color)) {
            None => Finding::ok("its colours can be drawn"),
            Some((symbol, _)) => Finding::warning(
                text::printable(&format!(
                    "the `color` of `{symbol}` is not a colour, so another is used"
                )),
                "write a colour as \"#d9822b\" or \"orange\"",
            ),
        }
    }
}

/// The finding for a failure of the game. Any other error is the referee's own.
fn failed(error: anyhow::Error, fix: &str) -> Result<Finding> {
    let GameFailure {
        asked,
        problem,
        stderr,
    } = error.downcast()?;
    Ok(Finding {
        evidence: stderr,
        ..Finding::failed(format!("on {asked}: {problem}"), fix)
    })
}

/// A bot that faults keeps its score, so the score at the start must not be worth keeping.
fn quitting(games: &[(LogHeader, Trace)]) -> Finding {
    let [at_once, played] = [<[i32]>::first, <[i32]>::last].map(|pick| {
        let scores = games.iter().filter_map(|(_, trace)| pick(&trace.scores));
        scores.map(|&score| f64::from(score)).sum::<f64>() / games.len() as f64
    });
    let detail = format!("quitting at once scores {at_once:.1}, and playing on {played:.1}");
    match at_once > played {
        true => Finding::failed(
            detail,
            "a bot that faults keeps its score: start at the least score, and give points for progress",
        ),
        false => Finding::ok(detail),
    }
}
