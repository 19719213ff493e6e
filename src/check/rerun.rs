//! Holds a bot to its logs, by having it play their deals again.

use anyhow::{Context, Result, bail};

use super::logs::{SavedLog, Verified};
use super::probe::{Probe, Subject, Trial};
use crate::entrants::{BuildOptions, Entry};
use crate::process::Supervisor;
use crate::records::{Ending, LogReader, Settings};
use crate::referee::{self, Differs, GameKind, Mismatch, MoveList};
use crate::reports::faults;
use crate::text;
use crate::tournament::{self, FaultReport};

/// Plays each log's deal with the bot that `enter` gives, which is built for the first log.
/// `adjust` gives the settings to play under, from the log's.
pub fn rerun_all(
    logs: &[SavedLog<'_>],
    given: Option<&dyn GameKind>,
    build: BuildOptions,
    adjust: impl Fn(&dyn GameKind, Settings) -> Result<Settings>,
    enter: impl Fn(&dyn GameKind, &Settings) -> Result<Entry>,
) -> Result<Vec<Result<Verified>>> {
    let (supervisor, mut bots) = (&mut Supervisor::start(None)?, Vec::new());
    let mut findings = Vec::new();
    for saved in logs {
        let log = LogReader::open(&saved.path)?;
        let name = &log.header().game;
        let built_in = referee::built_in(name).ok();
        let game = (given.or(built_in.as_deref()))
            .with_context(|| format!("playing {name} needs its program: add --game DIR"))?;
        let settings = adjust(game, log.header().settings.clone())?;
        if bots.is_empty() {
            let bot = vec![enter(game, &settings)?];
            bots = tournament::build_apart(game, bot, &settings, build, supervisor)?;
        }
        // Only a submission is entered if its build fails.
        let built = bots[0].built.as_ref().map_err(Clone::clone)?;
        match rerun(game, log, settings, Subject { supervisor, built }) {
            Err(error) if !error.is::<Mismatch>() => return Err(error),
            finding => findings.push(finding),
        }
    }
    Ok(findings)
}

/// Has `bot` play a log's deal under `settings`, up to its first move that differs.
fn rerun(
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
