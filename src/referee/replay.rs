//! Plays a log's moves again, and holds every row to the verdict.

use std::cell::RefCell;
use std::fmt::Display;

use anyhow::{Error, Result};

use super::{Fault, Limit, Observer, Outcome, Player, Reply, Stop, play};
use crate::deals;
use crate::games::{FullGame, Refusal, State, Token};
use crate::protocol::{Prompt, Start};
use crate::records::{Ending, GAVE_UP, LogReader, PERSON, Status, TurnRecord};

/// A log that can be read, but is not what the rules give. Any other error means that it is damaged.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Mismatch(pub String);

/// Judges a log of the game `G` again. The flag says whether the deal was checked against the seed,
/// which it cannot be if it came from a user's file or program.
pub fn replay<G: FullGame>(
    log: &mut LogReader,
    observer: &mut (impl Observer<G> + ?Sized),
) -> Result<(Outcome<G>, bool)> {
    let header = log.header().clone();
    State::<G>::new(&header.settings.rules).map_err(|error| log.error(error))?;
    let generator = deals::built_in::<G>(&header.generator).map_err(|error| log.error(error))?;
    let mut dealer = generator.map(|generator| (generator.start)(header.seed));
    let log = RefCell::new(log);
    let deal = |game: &G| match &mut dealer {
        Some(dealer) => Ok(dealer()),
        None => {
            let log = log.borrow();
            let item = log.dealt()?.get(game.dealt().len()).copied();
            item.ok_or_else(|| mismatch(&log, "the game goes on, but the row deals too little"))
        }
    };
    let mut player = LogPlayer {
        log: &log,
        generator: generator.map(|generator| generator.name),
    };
    Ok((
        play(&header, deal, &mut player, observer)?,
        generator.is_some(),
    ))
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

struct LogPlayer<'a, 'log> {
    log: &'a RefCell<&'log mut LogReader>,
    generator: Option<&'static str>,
}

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

impl<G: FullGame> Player<G> for LogPlayer<'_, '_> {
    fn start(&mut self, _start: &Start) -> Result<(), Stop> {
        let log = self.log.borrow();
        if log.row().is_end && log.row().turn == 0 {
            Err(logged_fault(&log))
        } else {
            Ok(())
        }
    }

    #[inline]
    fn choose(
        &mut self,
        game: &G,
        prompt: &Prompt<'_>,
        reply: &mut Reply<G::Move>,
    ) -> Result<(), Stop> {
        let log = &mut *self.log.borrow_mut();
        let row = log.row();
        if row.is_end && row.turn != prompt.turn {
            return Err(mismatch(log, "the log ends here, but the game is not over").into());
        }
        agree(log, "turn", row.turn, prompt.turn)?;
        if !log.has_dealt(game.dealt())? {
            let tokens = |items: &[G::Item]| {
                items
                    .iter()
                    .map(|item| item.token())
                    .collect::<Vec<_>>()
                    .join(" ")
            };
            let source = match self.generator {
                Some(name) => format!("{name} with seed {} deals", log.header().seed),
                None => "the rows above leave".into(),
            };
            let (logged, dealt) = (tokens(&log.dealt()?), tokens(game.dealt()));
            let problem = format!("`dealt` is `{logged}`, but {source} `{dealt}`");
            return Err(mismatch(log, problem).into());
        }
        if row.is_end {
            return Err(logged_fault(log));
        }
        let (_, allowed) = Limit::of_turn(&log.header().settings, prompt);
        if allowed.is_some_and(|allowed| row.time > allowed) {
            return Err(mismatch(log, "`time_us` is over the limit, but the move counts").into());
        }
        log.read_move::<G>(&mut reply.chosen)?;
        reply.note.clear();
        reply.note.push_str(&log.note());
        reply.time = row.time;
        Ok(())
    }

    /// The bot was sent the logged words, whatever this release would say.
    fn explain(&mut self, refusal: &mut Refusal) {
        let log = self.log.borrow();
        if log.reason() == refusal.rule {
            refusal.message = log.message().into();
        }
    }

    #[inline]
    fn hear(&mut self, record: &TurnRecord<'_, G>) -> Result<()> {
        let log = &mut *self.log.borrow_mut();
        let logged = log.refused_under()?;
        if logged.as_deref() != record.refusal.map(|refusal| refusal.rule) {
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
            None => Ok(()),
        }
    }

    fn end(&mut self, _game: &G, ending: &Ending) -> Result<()> {
        let log = &mut *self.log.borrow_mut();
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
