//! Takes a bot through the protocol, and says how to mend whatever it gets wrong.

mod findings;
mod game;
mod probe;
mod reuse;

use std::time::Duration;

use anyhow::Result;

pub use findings::{Finding, Findings, Step, Verdict};
pub use game::GameCheck;
use probe::{Extension, Length, Observations, Probe};

use crate::entrants::Built;
use crate::games::GAME_NAMES;
use crate::process::{Sandbox, Supervisor};
use crate::records::{Ending, LogHeader, Status};
use crate::referee::{self, ChildPlayer, DealSource, IdleBot, MoveList, Position, Supervision};
use crate::text;

/// A slow bot's game is cut short after this much thinking.
const THINKING_TIME: Duration = Duration::from_secs(10);
/// The length of the runs that try something unknown on the bot.
const SHORT_RUN: Length = Length::Turns(3);

/// One bot on one deal.
pub struct Check<'a> {
    pub supervisor: &'a mut Supervisor,
    pub built: &'a Built,
    pub sandbox: Option<&'a Sandbox>,
    pub source: &'a dyn DealSource,
    pub header: &'a LogHeader,
    /// The `play` command that repeats this game.
    pub again: &'a str,
}

/// One game, or the start of one.
struct Run {
    seen: Observations,
    ending: Ending,
    moves: MoveList,
    position: Box<dyn Position>,
    /// The bot's process, if it waits for another game.
    idle: Option<IdleBot>,
}

impl Check<'_> {
    pub fn findings(mut self) -> Result<Findings> {
        let first = self.run(Extension::None, Length::Time(THINKING_TIME))?;
        let mut findings = judge_plain_run(&first);
        if first.seen.failure.is_none() && first.seen.spare_line.is_none() {
            let ended_well = end_problem(&first.seen).is_none();
            findings.set(Step::UnknownField, self.unknown_field(ended_well)?);
            findings.set(Step::UnknownMessage, self.unknown_message()?);
            let second_run = self.second_run(&first)?;
            if second_run.verdict == Verdict::Ok {
                findings.set(Step::Reuse, self.reuse(&first)?);
            }
            findings.set(Step::SecondRun, second_run);
        }
        Ok(findings)
    }

    /// Plays the check's deal in a new process.
    fn run(&mut self, extension: Extension, length: Length) -> Result<Run> {
        self.play(
            None,
            &self.header_with(self.header.seed, false),
            extension,
            length,
        )
    }

    fn header_with(&self, seed: u64, reuse: bool) -> LogHeader {
        let mut header = self.header.clone();
        (header.seed, header.settings.reuse) = (seed, reuse);
        header
    }

    /// Plays a game in the `idle` process, or else in a new one.
    fn play(
        &mut self,
        idle: Option<IdleBot>,
        header: &LogHeader,
        extension: Extension,
        length: Length,
    ) -> Result<Run> {
        let settings = &header.settings;
        let position = self.source.begin(&settings.rules, header.seed)?;
        let child = match idle {
            Some(idle) => ChildPlayer::reuse(idle, settings),
            None => {
                let launch = self.built.launch(self.sandbox)?;
                ChildPlayer::spawn(
                    self.supervisor,
                    Ok(&launch),
                    settings,
                    Supervision::default(),
                )?
            }
        };
        let (mut probe, mut moves) = (Probe::new(child, extension, length), MoveList::default());
        let outcome = referee::play(header, position, &mut probe, &mut [&mut moves])?;
        let mut seen = probe.seen;
        if outcome.ending.status == Status::IllegalMove
            // A spare line means that the move was meant for another turn.
            && seen.spare_line.is_none()
        {
            let Ending {
                turns: turn,
                reason: rule,
                message,
                ..
            } = &outcome.ending;
            let remedy = match &seen.misspelling {
                Some(_) if message.contains("did you mean") => "rename the field".into(),
                _ => format!("make each move keep the rule `{rule}`"),
            };
            let mut finding = Finding::failed(
                format!("turn {turn}: {message} ({rule})"),
                format!("{remedy}. To play this game again: {}", self.again),
            );
            let picture = outcome.draw_illegal();
            let picture = anstream::adapter::strip_str(&picture).to_string();
            finding.evidence = picture.lines().map(str::to_owned).collect();
            seen.failure = Some((Step::LegalMove, finding));
        }
        Ok(Run {
            seen,
            ending: outcome.ending,
            position: outcome.position,
            moves,
            idle: probe.child.idle,
        })
    }

    fn unknown_field(&mut self, ended_well: bool) -> Result<Finding> {
        let extension = match GAME_NAMES.contains(&&*self.header.game) {
            true => Extension::UnknownFields,
            false => Extension::UnknownOuterField,
        };
        let seen = self.run(extension, SHORT_RUN)?.seen;
        let at_end = end_problem(&seen).filter(|_| ended_well);
        let Some(problem) = seen.failure.map(|failure| failure.1).or(at_end) else {
            return Ok(Finding::ok("it ignores fields that it does not know"));
        };
        Ok(Finding {
            evidence: problem.evidence,
            ..Finding::failed(
                format!("with one more field in each object, {}", problem.detail),
                "take the fields that you need by name and ignore the rest: a later referee may add some",
            )
        })
    }

    /// Only a warning, as this version of the referee sends no such message.
    fn unknown_message(&mut self) -> Result<Finding> {
        let seen = self.run(Extension::UnknownMessage, SHORT_RUN)?.seen;
        let spare = seen.spare_line.map(|line| format!("it answered `{line}`"));
        Ok(match spare.or(seen.failure.map(|failed| failed.1.detail)) {
            None => Finding::ok("it ignores a type of message that it does not know"),
            Some(detail) => Finding::warning(
                format!("after a message of a new type, {detail}"),
                "skip, without answering, any type but `start`, `turn` and `end`",
            ),
        })
    }

    fn second_run(&mut self, first: &Run) -> Result<Finding> {
        let mut second = self.run(Extension::None, Length::Turns(first.ending.turns))?;
        if let Some((_, mut finding)) = second.seen.failure.take() {
            finding.detail = format!("this time, {}", finding.detail);
            return Ok(finding);
        }
        Ok(match first_difference(first, &mut second) {
            None => Finding::ok("it made the same moves on the same deal"),
            Some((turn, evidence)) => Finding {
                evidence,
                ..Finding::warning(
                    format!("its moves differ between runs, first on turn {turn}"),
                    "this is allowed, but its scores cannot be repeated. Seed random choices with \
                     `bot_seed` from `start`, and depend on no clock, hash order or saved file",
                )
            },
        })
    }
}

/// The first turn on which two runs' moves differ, and the two moves.
fn first_difference(first: &Run, second: &mut Run) -> Option<(usize, Vec<String>)> {
    let mut turns = (1..).zip(first.moves.0.iter().zip(&second.moves.0));
    let (turn, (one, other)) = turns.find(|(_, (one, other))| {
        second.position.read_answer(one).is_err() || !second.position.is_same_move(other)
    })?;
    let show = |chosen| text::excerpt(chosen, 160);
    Some((turn, vec![show(one), show(other)]))
}

/// The findings of the steps that one plain game settles.
fn judge_plain_run(run: &Run) -> Findings {
    let Run { seen, ending, .. } = run;
    let mut findings = Findings::default();
    if let Some(time) = seen.start_time {
        let detail = format!("it was ready in {} ms", time.as_millis());
        findings.set(Step::Start, Finding::ok(detail));
        findings.set(Step::Flush, Finding::ok("its answers arrive"));
    }
    if let Some((turn, hint)) = &seen.misspelling {
        let finding = Finding::warning(format!("turn {turn}: {hint}"), "rename the field");
        findings.set(Step::FieldNames, finding);
    } else if ending.turns > 0 {
        findings.set(Step::FieldNames, Finding::ok("none looks misspelt"));
    }
    if let Some((turn, entry)) = &seen.dropped {
        let fix =
            "the move still counts. protocol.md gives the form and limits of metrics and marks";
        let finding = Finding::warning(format!("turn {turn}: dropped {entry}"), fix);
        findings.set(Step::Annotations, finding);
    } else if ending.turns > 0 {
        findings.set(Step::Annotations, Finding::ok("none is malformed"));
    }
    if let Some((step, finding)) = &seen.failure {
        if *step == Step::Flush && seen.start_time.is_none() {
            findings.set(Step::Start, Finding::ok("it runs"));
        }
        findings.set(*step, finding.clone());
        return findings;
    }

    let turns = text::count(ending.turns as usize, "turn");
    let moves = if let Some(line) = &seen.spare_line {
        Finding::failed(
            format!("after {turns}, a line was left over: {line}"),
            "answers are taken in order, so print exactly one line for each `start` and `turn`",
        )
    } else if let Some((turn, message)) = &seen.refusal {
        Finding::warning(
            format!("turn {turn}: {message}"),
            "this is no fault, but it wastes time. The next turn's `error` says what was wrong",
        )
    } else {
        Finding::ok(format!("it played {turns} and scored {}", ending.score))
    };
    findings.set(Step::LegalMove, moves);
    let end = end_problem(seen).unwrap_or_else(|| Finding::ok("it exits after `end`"));
    findings.set(Step::End, end);
    findings
}

fn end_problem(seen: &Observations) -> Option<Finding> {
    let fix = "on `end`, or when stdin closes, answer nothing and exit with status 0";
    Some(Finding {
        evidence: seen.stderr.clone(),
        ..Finding::failed(seen.bad_exit.as_ref()?, fix)
    })
}
