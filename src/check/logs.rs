//! Holds logs to the rules, to their run, or to a bot that plays their deals again.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::probe::{Probe, Subject, Trial};
use crate::records::{Ending, GameResult, LogHeader, LogReader, RunFile, Settings};
use crate::referee::{self, Differs, GameKind, Mismatch, MoveList};
use crate::reports::faults;
use crate::text;
use crate::tournament::FaultReport;

/// A log, and the run's folder, file and row of results that it must agree with.
pub struct SavedLog<'a> {
    pub path: PathBuf,
    pub row: Option<(&'a Path, &'a RunFile, &'a GameResult)>,
}

/// A log that agrees.
pub struct Verified {
    /// What to say if it is the only log; empty for a log of a run.
    pub summary: String,
    pub is_seed_checked: bool,
}

impl SavedLog<'_> {
    /// Judges the log again, on `game` if that is given.
    pub fn verify(&self, game: Option<&dyn GameKind>) -> Result<Verified> {
        let (summary, outcome) = if let Some((folder, run, row)) = self.row {
            let (header, outcome) = referee::replay_result_on(game, folder, row, &mut [])?;
            if let Some(difference) = difference_from_run(header, run) {
                let path = self.path.display();
                bail!(Mismatch(format!("{path}: {difference} in run.json")));
            }
            (String::new(), outcome)
        } else {
            let mut log = LogReader::open(&self.path)?;
            let outcome = referee::replay_on(game, &mut log, &mut [])?;
            let header = log.header();
            (
                outcome.summary(&header.bot, &header.generator, header.seed),
                outcome,
            )
        };
        Ok(Verified {
            summary,
            is_seed_checked: outcome.position.is_dealt_from_seed(),
        })
    }
}

fn difference_from_run(header: LogHeader, run: &RunFile) -> Option<String> {
    if header.game != run.game {
        return Some(format!("`game` is {}, but {}", header.game, run.game));
    }
    let logged = Settings {
        rules: header.settings.rules,
        limits: header.settings.limits,
        start_ms: header.settings.start_ms,
        memory_bytes: header.settings.memory_bytes,
        // A log records no others.
        ..run.settings.clone()
    };
    if logged == run.settings {
        return None;
    }
    let (setting, in_log, in_run) = logged.differences(&run.settings).remove(0);
    Some(format!("{setting} is {in_log}, but {in_run}"))
}

/// Has `bot` play a log's deal under `settings`, up to its first move that differs.
pub fn rerun(
    game: &dyn GameKind,
    mut log: LogReader,
    settings: Settings,
    mut bot: Subject<'_>,
) -> Result<Verified> {
    let mut logged = MoveList::default();
    let outcome = referee::replay_on(Some(game), &mut log, &mut [&mut logged])?;
    let (mut position, then) = (outcome.position, outcome.ending);
    let mut header = log.header().clone();
    header.settings = settings;
    position.rewind(&header.settings.rules)?;
    let mut probe = Probe::new(bot.spawn(&header)?, Trial::Follow(&logged.0));
    let played = referee::play(&header, position, &mut probe, &mut []);

    let path = log.path().display();
    if let Some((turn, [then, now])) = probe.difference {
        bail!(Mismatch(format!(
            "{path}: turn {turn} is the first difference\n  log: {then}\n  bot: {now}"
        )));
    }
    let logged_end = format!("the log ends with {} ({})", then.status, then.reason);
    // A deal that comes from the log runs out with it.
    let has_run_out = played.as_ref().is_err_and(|error| error.is::<Differs>());
    if has_run_out || probe.moves.len() > logged.0.len() {
        let turn = then.turns + 1;
        bail!(Mismatch(format!(
            "{path}: turn {turn}: {logged_end}, but the bot now plays on"
        )));
    }
    let outcome = played?;
    let (now, score) = (&outcome.ending, outcome.ending.score);
    let result = |end: &Ending| (end.status, end.reason.clone(), end.turns, end.score);
    if result(now) != result(&then) {
        let difference = match now.status.is_fault() {
            true => faults::describe("the bot", &FaultReport::new(&outcome, &probe.child.stderr)),
            false => format!("the bot now scores {score}"),
        };
        let (difference, score) = (anstream::adapter::strip_str(&difference), then.score);
        bail!(Mismatch(format!(
            "{path}: {logged_end}, on {score}, but {difference}"
        )));
    }
    let moves = text::count(now.turns as usize, "move");
    Ok(Verified {
        summary: format!("the bot played the same {moves}, and scored {score}"),
        is_seed_checked: outcome.position.is_dealt_from_seed(),
    })
}
