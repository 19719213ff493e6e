//! Plays a log's moves again, and holds every row to the verdict.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::{
    Differs, Fault, GameKind, Observer, Outcome, Player, Position, ProgramGame, Reply, Stop,
    built_in, play, turn_limit,
};
use crate::protocol::{Prompt, Start};
use crate::records::{
    Ending, GAVE_UP, GameResult, LogHeader, LogReader, PERSON, Refused, Status, TurnRecord,
};

/// A log that can be read, but is not what the rules give. Any other error means that it is damaged.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Mismatch(pub String);

/// Judges a log again. It runs no program: the answers of a game that is a program come from the log.
pub fn replay(log: &mut LogReader, observers: &mut [&mut dyn Observer]) -> Result<Outcome> {
    replay_on(None, log, observers)
}

/// The same on `game`, if that is given.
pub fn replay_on(
    game: Option<&dyn GameKind>,
    log: &mut LogReader,
    observers: &mut [&mut dyn Observer],
) -> Result<Outcome> {
    let header = log.header().clone();
    let logged: Arc<dyn GameKind> = match built_in(&header.game) {
        Ok(game) => game,
        Err(_) if log.columns(&["answer"]).is_ok() => Arc::new(ProgramGame::named(&header.game)),
        Err(unknown) => return Err(log.error(unknown)),
    };
    let game = game.unwrap_or(&*logged);
    if game.name() != header.game {
        let (logged, given) = (&header.game, game.name());
        bail!(log.error(format_args!("it is a game of {logged}, not of {given}")));
    }
    let position = game.begin_logged(log);
    match position.and_then(|position| play(&header, position, &mut LogPlayer(log), observers)) {
        Err(problem) if problem.is::<Differs>() => {
            let located = match log.row() {
                row if row.is_end => log.error(format_args!("the end row: {problem}")),
                row => log.error(format_args!("turn {}: {problem}", row.turn)),
            };
            bail!(Mismatch(located.to_string()))
        }
        outcome => outcome,
    }
}

/// Judges the log that a row of `folder`'s results names, and holds the row to that log.
pub fn replay_result(
    folder: &Path,
    row: &GameResult,
    observers: &mut [&mut dyn Observer],
) -> Result<(LogHeader, Outcome)> {
    replay_result_on(None, folder, row, observers)
}

/// The same on `game`, if that is given.
pub fn replay_result_on(
    game: Option<&dyn GameKind>,
    folder: &Path,
    row: &GameResult,
    observers: &mut [&mut dyn Observer],
) -> Result<(LogHeader, Outcome)> {
    ensure!(!row.log.is_empty(), "its log was not kept");
    let mut log = LogReader::open(&folder.join(&row.log))?;
    let outcome = replay_on(game, &mut log, observers)?;
    let (header, ending) = (log.header(), &outcome.ending);
    let generator = if header.is_dealt_by(&row.generator) {
        &row.generator
    } else {
        header.generator.as_str()
    };
    let columns: [(&str, &dyn Display, &dyn Display); 7] = [
        ("bot", &header.bot, &row.bot),
        ("generator", &generator, &row.generator),
        ("seed", &header.seed, &row.seed),
        ("score", &ending.score, &row.score),
        ("status", &ending.status, &row.status),
        ("reason", &ending.reason, &row.reason),
        ("turns", &ending.turns, &row.turns),
    ];
    for (column, logged, listed) in columns {
        let (generator, seed, bot) = row.key();
        ensure!(
            logged.to_string() == listed.to_string(),
            Mismatch(format!(
                "results.csv, the row of {bot} on {generator}, seed {seed}: \
                 `{column}` is {listed} there, but {logged} in {}",
                log.path().display()
            ))
        );
    }
    Ok((header.clone(), outcome))
}

#[inline]
fn agree<T: PartialEq + Display>(column: &str, logged: T, judged: T) -> Result<()> {
    if logged != judged {
        let problem = format!("`{column}` is {logged}, but the rules give {judged}");
        bail!(Differs(problem));
    }
    Ok(())
}

const NOT_OVER: &str = "the log ends here, but the game is not over";

/// It fails with [`Differs`] while the log stands on the row at fault.
struct LogPlayer<'a>(&'a mut LogReader);

/// Why an `end` row stops a game that could still go on.
fn logged_stop(log: &LogReader) -> Result<Stop> {
    let (status, reason) = (log.status()?, log.reason());
    match status {
        Status::Ok if reason == GAVE_UP && log.header().bot == PERSON => Ok(Stop::Quit(GAVE_UP)),
        Status::Ok | Status::IllegalMove => bail!(Differs(NOT_OVER.into())),
        _ if !could_happen(status, log) => {
            let problem = format!("{status} ({reason}) cannot happen here, under these limits");
            bail!(Differs(problem))
        }
        _ => Ok(Stop::Fault(Fault {
            status,
            reason: reason.into(),
            message: log.message().into(),
            time: log.row().time,
        })),
    }
}

fn could_happen(status: Status, log: &LogReader) -> bool {
    let (settings, is_start) = (&log.header().settings, log.row().turn == 0);
    match (status, &*log.reason()) {
        (Status::Timeout, "start_time") => is_start && settings.start_ms.is_some(),
        (Status::Timeout, "move_time") => !is_start && settings.limits.move_ms.is_some(),
        (Status::Timeout, "game_time") => !is_start && settings.limits.game_ms.is_some(),
        (Status::Timeout, _) => false,
        (Status::MemoryLimit, _) => settings.memory_bytes.is_some(),
        (Status::LaunchFailed, _) => is_start,
        _ => true,
    }
}

impl Player for LogPlayer<'_> {
    fn start(&mut self, _start: &Start) -> Result<(), Stop> {
        // A game that is a program may be over from the start, with no fault.
        if self.0.row().is_end && self.0.row().turn == 0 && self.0.status()?.is_fault() {
            return Err(logged_stop(self.0)?);
        }
        Ok(())
    }

    fn deal(&mut self, position: &mut dyn Position, turn: u32) -> Result<()> {
        let row = self.0.row();
        ensure!(!row.is_end || row.turn == turn, Differs(NOT_OVER.into()));
        agree("turn", row.turn, turn)?;
        position.read_row(self.0)
    }

    fn choose(
        &mut self,
        _position: &mut dyn Position,
        prompt: &Prompt<'_>,
        reply: &mut Reply,
    ) -> Result<(), Stop> {
        let (log, row) = (&*self.0, self.0.row());
        if row.is_end {
            return Err(logged_stop(log)?);
        }
        let (_, allowed) = turn_limit(&log.header().settings, prompt);
        if allowed.is_some_and(|allowed| row.time > allowed) {
            return Err(Differs("`time_us` is over the limit, but the move counts".into()).into());
        }
        let [note, metrics, marks] = log.remarks();
        note.as_ref().clone_into(&mut reply.note);
        metrics.as_ref().clone_into(&mut reply.annotations.metrics);
        marks.as_ref().clone_into(&mut reply.annotations.marks);
        reply.time = row.time;
        Ok(())
    }

    /// The bot was sent the logged words, whatever this release would say.
    fn explain(&mut self, _position: &dyn Position, refusal: &mut Refused) {
        if self.0.reason() == refusal.rule {
            refusal.message = self.0.message().into();
        }
    }

    fn hear(&mut self, record: &TurnRecord<'_>) -> Result<()> {
        let log = &mut *self.0;
        let logged = log.refused_under()?;
        if logged.as_deref() != record.refusal.map(|refusal| &*refusal.rule) {
            let logged = logged.map_or("legal".into(), |rule| format!("refused ({rule})"));
            let judged = match record.refusal {
                Some(Refused { message, rule, .. }) => format!("{message} ({rule})"),
                None => "it is legal".into(),
            };
            let problem = format!("the move is logged as {logged}, but {judged}");
            bail!(Differs(problem));
        }
        agree("points", log.row().points, record.points)?;
        agree("score", log.row().score, record.score)?;
        match log.advance()? {
            Some(column) => bail!(Differs(format!("`{column}` differs from the first row"))),
            None => Ok(()),
        }
    }

    fn end(&mut self, _position: &mut dyn Position, ending: &Ending) -> Result<()> {
        let (row, reason) = (self.0.row(), &*ending.reason);
        if !row.is_end {
            bail!(Differs(format!("the game was already over ({reason})")));
        }
        agree("turn", row.turn, ending.turns_sent)?;
        agree("points", row.points, 0)?;
        agree("score", row.score, ending.score)?;
        agree("status", self.0.status()?, ending.status)?;
        agree("reason", &*self.0.reason(), reason)?;
        if !self.0.is_exhausted()? {
            let problem = self.0.error("there is a row after the end row");
            bail!(Mismatch(problem.to_string()));
        }
        Ok(())
    }
}
