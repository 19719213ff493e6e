//! Plays a log's moves again, and holds every row to the verdict.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Error, Result, ensure};

use super::{
    Differs, Fault, GameKind, Limit, Observer, Outcome, Player, Position, ProgramGame, Reply, Stop,
    built_in, play,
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
        return Err(log.error(format_args!(
            "it is a game of {}, not of {}",
            header.game,
            game.name()
        )));
    }
    let outcome = game.begin_logged(log).and_then(|mut position| {
        position.follow_log(log)?;
        play(&header, position, &mut LogPlayer(log), observers)
    });
    outcome.map_err(|error| match error.is::<Differs>() {
        true => mismatch(log, error),
        false => error,
    })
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

#[cold]
fn mismatch(log: &LogReader, problem: impl Display) -> Error {
    let row = log.row();
    let place = if row.is_end {
        "the end row".into()
    } else {
        format!("turn {}", row.turn)
    };
    Mismatch(log.error(format_args!("{place}: {problem}")).to_string()).into()
}

#[inline]
fn agree<T: PartialEq + Display>(
    log: &LogReader,
    column: &str,
    logged: T,
    judged: T,
) -> Result<()> {
    if logged == judged {
        return Ok(());
    }
    Err(mismatch(
        log,
        format_args!("`{column}` is {logged}, but the rules give {judged}"),
    ))
}

struct LogPlayer<'a>(&'a mut LogReader);

/// Why an `end` row stops a game that could still go on.
fn logged_fault(log: &LogReader) -> Stop {
    match log.status() {
        Err(error) => error.into(),
        Ok(Status::Ok) if log.reason() == GAVE_UP && log.header().bot == PERSON => {
            Stop::Quit(GAVE_UP)
        }
        Ok(Status::Ok | Status::IllegalMove) => {
            mismatch(log, "the log ends here, but the game is not over").into()
        }
        Ok(status) if !could_happen(status, log) => {
            let problem = format!(
                "{status} ({}) cannot happen here, under these limits",
                log.reason()
            );
            mismatch(log, problem).into()
        }
        Ok(status) => Stop::Fault(Fault {
            status,
            reason: log.reason().into(),
            message: log.message().into(),
            time: log.row().time,
        }),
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
        let log = &*self.0;
        if log.row().is_end && log.row().turn == 0 {
            Err(logged_fault(log))
        } else {
            Ok(())
        }
    }

    #[inline]
    fn choose(
        &mut self,
        position: &mut dyn Position,
        prompt: &Prompt<'_>,
        reply: &mut Reply,
    ) -> Result<(), Stop> {
        let log = &mut *self.0;
        let row = log.row();
        if row.is_end && row.turn != prompt.turn {
            return Err(mismatch(log, "the log ends here, but the game is not over").into());
        }
        agree(log, "turn", row.turn, prompt.turn)?;
        if let Some(problem) = position.differs_from_log(log)? {
            return Err(mismatch(log, problem).into());
        }
        if row.is_end {
            return Err(logged_fault(log));
        }
        let (_, allowed) = Limit::of_turn(&log.header().settings, prompt);
        if allowed.is_some_and(|allowed| row.time > allowed) {
            return Err(mismatch(log, "`time_us` is over the limit, but the move counts").into());
        }
        position.read_logged_move(log)?;
        let [note, metrics, marks] = log.remarks();
        note.as_ref().clone_into(&mut reply.note);
        metrics.as_ref().clone_into(&mut reply.annotations.metrics);
        marks.as_ref().clone_into(&mut reply.annotations.marks);
        reply.time = row.time;
        Ok(())
    }

    /// The bot was sent the logged words, whatever this release would say.
    fn explain(&mut self, _position: &dyn Position, refusal: &mut Refused) {
        let log = &*self.0;
        if log.reason() == refusal.rule {
            refusal.message = log.message().into();
        }
    }

    #[inline]
    fn hear(&mut self, position: &mut dyn Position, record: &TurnRecord<'_>) -> Result<()> {
        let log = &mut *self.0;
        let logged = log.refused_under()?;
        if logged.as_deref() != record.refusal.map(|refusal| &*refusal.rule) {
            let logged = logged.map_or("legal".into(), |rule| format!("refused ({rule})"));
            let judged = record.refusal.map_or("it is legal".into(), |refusal| {
                format!("{} ({})", refusal.message, refusal.rule)
            });
            return Err(mismatch(
                log,
                format_args!("the move is logged as {logged}, but {judged}"),
            ));
        }
        agree(log, "points", log.row().points, record.points)?;
        agree(log, "score", log.row().score, record.score)?;
        match log.advance()? {
            Some(column) => Err(mismatch(
                log,
                format_args!("`{column}` differs from the first row"),
            )),
            None => position.follow_log(log),
        }
    }

    fn end(&mut self, _position: &mut dyn Position, ending: &Ending) -> Result<()> {
        let log = &mut *self.0;
        let row = log.row();
        if !row.is_end {
            return Err(mismatch(
                log,
                format_args!("the game was already over ({})", ending.reason),
            ));
        }
        agree(log, "turn", row.turn, ending.turns_sent)?;
        agree(log, "points", row.points, 0)?;
        agree(log, "score", row.score, ending.score)?;
        agree(log, "status", log.status()?, ending.status)?;
        agree(log, "reason", &*log.reason(), &ending.reason)?;
        if !log.is_exhausted()? {
            return Err(Mismatch(log.error("there is a row after the end row").to_string()).into());
        }
        Ok(())
    }
}
