//! Takes a bot through the protocol, and says how to mend whatever it gets wrong.

use std::time::Duration;

use anyhow::Result;

use super::probe::{Probe, Subject, Trial};
use super::{Finding, Findings, Verdict};
use crate::entrants::BuildFailure;
use crate::records::{LogHeader, Status};
use crate::referee::{self, ChildPlayer, DealSource, IdleBot};
use crate::text;

pub const STEPS: &[&str] = &[
    "start",
    "flush",
    "legal move",
    "field names",
    "metrics, marks",
    "unknown field",
    "unknown message",
    "end",
    "second run",
    "reuse",
];

/// A slow bot's game is cut short after this much thinking.
const THINKING_TIME: Duration = Duration::from_secs(10);

/// The findings for a submission that cannot be started at all.
pub fn unbuilt(bot: &str, failure: &BuildFailure) -> Findings {
    let mut finding = Finding::new(Verdict::Failed, &failure.message, None);
    if failure.reason == "build_failed" {
        finding.evidence = text::ends(&failure.output, 40);
    }
    let mut findings = Findings::new(bot, STEPS);
    findings.note("start", finding);
    findings
}

/// The findings for a bot whose game failed.
pub fn unchecked(bot: &str) -> Findings {
    let mut findings = Findings::new(bot, STEPS);
    findings.note(
        "legal move",
        Finding::new(Verdict::Skipped, "the game failed", None),
    );
    findings
}

/// One bot on one deal.
pub struct Check<'a> {
    pub bot: Subject<'a>,
    pub source: &'a dyn DealSource,
    pub header: LogHeader,
    /// The `play` command that repeats this game.
    pub again: String,
}

/// What one game, or the start of one, showed.
struct Run {
    findings: Findings,
    /// The first failure before `end`.
    failure: Option<Finding>,
    moves: Vec<Vec<u8>>,
    difference: Option<(u32, [String; 2])>,
    /// The bot's process, if it waits for another game.
    idle: Option<IdleBot>,
}

impl Check<'_> {
    pub fn findings(mut self) -> Result<Findings> {
        self.header.settings.reuse = false;
        let first = self.play(Trial::Plain(THINKING_TIME), None)?;
        let mut findings = first.findings;
        findings.name.clone_from(&self.header.bot);
        if first.failure.is_some() {
            return Ok(findings);
        }
        findings.note("unknown field", self.unknown_field(findings.ok)?);
        findings.note("unknown message", self.unknown_message()?);
        let second_run = self.second_run(&first.moves)?;
        if second_run.verdict == Verdict::Ok {
            findings.note("reuse", self.reuse(&first.moves)?);
        }
        findings.note("second run", second_run);
        Ok(findings)
    }

    /// Plays the header's deal in the `idle` process, or else in a new one.
    fn play(&mut self, trial: Trial<'_>, idle: Option<IdleBot>) -> Result<Run> {
        let header = &self.header;
        let position = self.source.begin(&header.settings.rules, header.seed)?;
        let child = match idle {
            Some(idle) => ChildPlayer::reuse(idle, &header.settings),
            None => self.bot.spawn(header)?,
        };
        let mut probe = Probe::new(child, trial);
        let ending = referee::play(header, position, &mut probe, &mut [])?.ending;
        let is_failure =
            |found: &&mut Finding| found.verdict == Verdict::Failed && found.step != "end";
        let mut failure = probe.findings.steps.iter_mut().find(is_failure);
        if ending.status == Status::IllegalMove
            && let Some(Finding { fix: Some(fix), .. }) = &mut failure
        {
            *fix += &format!(". To play this game again: {}", self.again);
        }
        Ok(Run {
            failure: failure.cloned(),
            findings: probe.findings,
            moves: probe.moves,
            difference: probe.difference,
            idle: probe.child.idle,
        })
    }

    /// A bad exit counts here only if the plain game `ended_well`.
    fn unknown_field(&mut self, ended_well: bool) -> Result<Finding> {
        let run = self.play(Trial::UnknownFields, None)?;
        let failure = run.findings.with(Verdict::Failed).next();
        let Some(failure) = failure.filter(|failure| ended_well || failure.step != "end") else {
            return Ok(Finding::ok("it ignores fields that it does not know"));
        };
        let detail = format!("with one more field in each object, {}", failure.detail);
        let fix = "take the fields that you need by name and ignore the rest: a later referee may add some";
        Ok(Finding::failed(detail, fix).showing(failure.evidence.clone()))
    }

    /// Only a warning, as this version of the referee sends no such message.
    fn unknown_message(&mut self) -> Result<Finding> {
        Ok(match self.play(Trial::UnknownMessage, None)?.failure {
            None => Finding::ok("it ignores a type of message that it does not know"),
            Some(failure) => Finding::warning(
                format!("after a message of a new type, {}", failure.detail),
                "skip, without answering, any type but `start`, `turn` and `end`",
            ),
        })
    }

    fn second_run(&mut self, moves: &[Vec<u8>]) -> Result<Finding> {
        let run = self.play(Trial::Repeat(moves), None)?;
        if let Some(mut failure) = run.failure {
            failure.detail.insert_str(0, "this time, ");
            return Ok(failure);
        }
        let Some((turn, both)) = run.difference else {
            return Ok(Finding::ok("it made the same moves on the same deal"));
        };
        let detail = format!("its moves differ between runs, first on turn {turn}");
        let fix = "this is allowed, but its scores cannot be repeated. Seed random choices with \
                   `bot_seed` from `start`, and depend on no clock, hash order or saved file";
        Ok(Finding::warning(detail, fix).showing(both.into()))
    }

    /// Plays another deal and then the check's own, in one process.
    fn reuse(mut self, moves: &[Vec<u8>]) -> Result<Finding> {
        let (seed, other_seed) = (self.header.seed, self.header.seed ^ 1);
        (self.header.seed, self.header.settings.reuse) = (other_seed, true);
        let earlier = self.play(Trial::Plain(THINKING_TIME / 2), None)?;
        if let Some(failure) = earlier.failure {
            let detail = format!("on seed {other_seed}, {}", failure.detail);
            return Ok(Finding::new(Verdict::Skipped, detail, None));
        } else if earlier.idle.is_none() {
            let detail = "it declines, and gets a new process for each game";
            return Ok(Finding::ok(detail));
        }

        self.header.seed = seed;
        let run = self.play(Trial::Repeat(moves), earlier.idle)?;
        let mut fix = "before you use --reuse, start each game afresh: on `start`, or on turn 1 in a \
                       kit, clear what the bot remembers and seed its random choices again";
        let (detail, evidence) = match (run.difference, run.failure) {
            (None, None) => return Ok(Finding::ok("it made the same moves after another game")),
            (Some((turn, both)), _) => (
                format!("its moves differ, first on turn {turn}"),
                both.into(),
            ),
            (None, Some(failure)) => {
                if failure.step == "start" {
                    fix = "a bot that accepts reuse prints nothing after `end`, and waits for the \
                           next `start`";
                }
                (failure.detail, failure.evidence)
            }
        };
        Ok(Finding::warning(format!("after another game, {detail}"), fix).showing(evidence))
    }
}
