//! One game: deal, ask a [`Player`], judge, and tell an [`Observer`].
//! A player's fault is a value; the referee's own failure is an error.

mod built_in;
mod child;
mod game;
mod observers;
mod program;
mod replay;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};

pub use built_in::{BuiltInPosition, built_in};
pub use child::{ChildPlayer, GRACE, IdleBot, Supervision};
use game::Row;
pub use game::{DealSource, Differs, GameKind, InProcessBot, Position};
pub use observers::{InputLines, MoveList};
pub use program::{GameFailure, MANIFEST, ProgramGame, STARTERS, templates};
pub use replay::{Mismatch, replay, replay_on, replay_result, replay_result_on};

pub use crate::games::scene::Art;
use crate::protocol::{
    self, Annotations, BadAnswer, End, MoveError, OnIllegal, Prompt, Start, bot_seed,
};
use crate::records::{
    Ending, GAVE_UP, LogHeader, Refused, RunFile, Setting, Settings, Status, TurnRecord, cells,
};
use crate::text;

const MAX_NOTE_CHARS: usize = 1000;

/// The game that a command's `GAME` names: a built-in game, or a folder with a `game.toml`.
pub fn open(name: &str) -> Result<Arc<dyn GameKind>> {
    let folder = Path::new(name);
    match (built_in(name), folder.join(MANIFEST).is_file()) {
        (Ok(game), false) => Ok(game),
        (Err(_), true) => Ok(Arc::new(ProgramGame::open(folder)?)),
        (Ok(_), true) => bail!(
            "`{name}` is both a built-in game and a folder: write ./{name}, or rename the folder"
        ),
        (Err(_), false) if folder.is_dir() => {
            bail!("{name} has no {MANIFEST}: add one, or start from `tilejudge new-game`")
        }
        (Err(unknown), false) => bail!("{unknown}; or give a folder with a {MANIFEST}"),
    }
}

/// A run's game, as far as its reports need it. This runs nothing.
pub fn game_of(run: &RunFile) -> Result<Arc<dyn GameKind>> {
    match run.game_folder {
        Some(_) => Ok(Arc::new(ProgramGame::named(&run.game))),
        None => built_in(&run.game),
    }
}

/// Why a player gave no move.
pub enum Stop {
    Fault(Fault),
    /// The game ends here for this reason, with no fault. A bot cannot ask for this.
    Quit(&'static str),
    /// The player is not at fault, and the game is not scored.
    Error(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub status: Status,
    pub reason: String,
    /// One line that says what happened and what to do.
    pub message: String,
    /// The time charged for the turn.
    pub time: Duration,
}

impl Fault {
    pub fn new(status: Status, reason: &str, message: &str) -> Self {
        Self {
            status,
            reason: reason.into(),
            message: cells::one_line(message, 2000),
            time: Duration::ZERO,
        }
    }
}

/// What comes with a player's move. The same one is filled on every turn, so its buffers are reused.
#[derive(Default)]
pub struct Reply {
    pub note: String,
    pub annotations: Annotations,
    /// In whole microseconds, as the log has it.
    pub time: Duration,
}

impl Reply {
    /// Reads a bot's answer, and leaves its move chosen in `position`.
    #[inline]
    pub fn read(&mut self, position: &mut dyn Position, line: &[u8]) -> Result<(), BadAnswer> {
        let note = position.read_answer(&self.annotations.take_from(line))?;
        self.note = note.map_or(String::new(), |note| cells::one_line(&note, MAX_NOTE_CHARS));
        Ok(())
    }
}

/// A child process, a log being replayed, or a person.
pub trait Player {
    fn start(&mut self, _start: &Start) -> Result<(), Stop> {
        Ok(())
    }

    /// Gets this turn ready. Only a log has a say in that.
    fn deal(&mut self, position: &mut dyn Position, _turn: u32) -> Result<()> {
        position.deal()
    }

    /// Leaves its move chosen in `position`.
    fn choose(
        &mut self,
        position: &mut dyn Position,
        prompt: &Prompt<'_>,
        reply: &mut Reply,
    ) -> Result<(), Stop>;

    /// May add to the message for a refused move, before anyone else sees it.
    fn explain(&mut self, _position: &dyn Position, _refusal: &mut Refused) {}

    /// Hears the verdict on its move.
    fn hear(&mut self, _record: &TurnRecord<'_>) -> Result<()> {
        Ok(())
    }

    fn end(&mut self, _position: &mut dyn Position, _ending: &Ending) -> Result<()> {
        Ok(())
    }
}

/// Gives these answers in turn, and then stops the game.
pub struct Script<'a>(pub &'a [Vec<u8>]);

impl Player for Script<'_> {
    fn choose(
        &mut self,
        position: &mut dyn Position,
        _prompt: &Prompt<'_>,
        reply: &mut Reply,
    ) -> Result<(), Stop> {
        let answer = self.0.split_off_first().ok_or(Stop::Quit(GAVE_UP))?;
        let read = reply.read(position, answer);
        Ok(read.map_err(|bad| anyhow!(bad.problem))?)
    }
}

/// Follows a game. It may draw or count the position, but makes no move in it.
pub trait Observer {
    fn started(&mut self, _position: &mut dyn Position, _start: &Start) {}

    /// A turn has been dealt, and is about to be asked.
    fn asked(&mut self, _position: &dyn Position, _prompt: &Prompt<'_>) {}

    /// `position` is as the move left it.
    fn judged(&mut self, _position: &mut dyn Position, _record: &TurnRecord<'_>) {}

    fn ended(&mut self, _position: &dyn Position, _ending: &Ending) {}
}

/// A finished game.
pub struct Outcome {
    pub position: Box<dyn Position>,
    pub ending: Ending,
}

impl Outcome {
    /// The result in a line.
    pub fn summary(&self, bot: &str, generator: &str, seed: u64) -> String {
        let (score, status, reason) = (self.ending.score, self.ending.status, &self.ending.reason);
        let turns = text::count(self.ending.turns as usize, "turn");
        format!("{bot} scored {score} in {turns} on {generator}, seed {seed}: {status} ({reason})")
    }

    /// Where the move that ended the game was tried, if it was illegal; otherwise empty.
    pub fn draw_illegal(&self) -> String {
        match self.ending.status {
            Status::IllegalMove => self.position.draw_illegal(),
            _ => String::new(),
        }
    }
}

/// What the player of this game is told first.
pub fn start_message(header: &LogHeader, position: &dyn Position) -> Start {
    let settings = &header.settings;
    let mut start = Start::new(&header.game, &settings.rules, bot_seed(header.seed));
    start.parameters = position.parameters();
    start.limits = settings.limits;
    start.reuse = settings.reuse;
    start
}

/// Appends the line that asks for a move.
pub fn write_turn(out: &mut Vec<u8>, position: &dyn Position, prompt: &Prompt<'_>) {
    protocol::write_turn(out, prompt, |out| position.write_view(out));
}

/// The limit that a turn meets first, and the time that it leaves.
#[inline]
fn turn_limit(settings: &Settings, prompt: &Prompt<'_>) -> (Setting, Option<Duration>) {
    let move_time = settings.limits.move_ms.map(Duration::from_millis);
    match prompt.time_left {
        Some(left) if move_time.is_none_or(|time| left < time) => (Setting::GameTime, Some(left)),
        _ => (Setting::MoveTime, move_time),
    }
}

/// Plays one game from its first position.
pub fn play(
    header: &LogHeader,
    mut position: Box<dyn Position>,
    player: &mut dyn Player,
    observers: &mut [&mut dyn Observer],
) -> Result<Outcome> {
    let start = start_message(header, &*position);
    for observer in &mut *observers {
        observer.started(&mut *position, &start);
    }
    let mut ending = Ending {
        score: 0,
        status: Status::Ok,
        reason: String::new(),
        message: String::new(),
        turns: 0,
        turns_sent: 0,
        unanswered_time: Duration::ZERO,
    };
    let played = (player.start(&start))
        .and_then(|()| play_turns(&start, &mut *position, player, observers, &mut ending));
    match played {
        Ok(()) => {}
        Err(Stop::Quit(reason)) => ending.reason = reason.into(),
        Err(Stop::Fault(fault)) => {
            (ending.status, ending.reason) = (fault.status, fault.reason);
            (ending.message, ending.unanswered_time) = (fault.message, fault.time);
        }
        Err(Stop::Error(error)) => return Err(error),
    }
    ending.score = position.score();
    player.end(&mut *position, &ending)?;
    for observer in observers {
        observer.ended(&*position, &ending);
    }
    Ok(Outcome { position, ending })
}

/// Plays until the game is over. It counts the turns in `ending`, and says there how it ended.
fn play_turns(
    start: &Start,
    position: &mut dyn Position,
    player: &mut dyn Player,
    observers: &mut [&mut dyn Observer],
    ending: &mut Ending,
) -> Result<(), Stop> {
    let mut time_left = start.limits.game_ms.map(Duration::from_millis);
    let (mut reply, mut error) = (Reply::default(), None);
    loop {
        if let Some(reason) = position.end_reason() {
            ending.reason = reason.into();
            return Ok(());
        }
        ending.turns_sent += 1;
        player.deal(position, ending.turns_sent)?;
        let prompt = Prompt {
            turn: ending.turns_sent,
            score: position.score(),
            time_left,
            error: error.as_ref(),
        };
        for observer in &mut *observers {
            observer.asked(position, &prompt);
        }
        player.choose(position, &prompt, &mut reply)?;
        ending.turns += 1;
        time_left = time_left.map(|left| left.saturating_sub(reply.time));

        let mut refusal = position.play(start.limits.on_illegal)?;
        if let Some(refusal) = &mut refusal {
            player.explain(position, refusal);
        }
        let score = position.score();
        let record = TurnRecord {
            turn: ending.turns,
            refusal: refusal.as_ref(),
            points: score - prompt.score,
            score,
            time: reply.time,
            note: &reply.note,
            metrics: &reply.annotations.metrics,
            marks: &reply.annotations.marks,
        };
        player.hear(&record)?;
        for observer in &mut *observers {
            observer.judged(position, &record);
        }
        error = match refusal {
            Some(refusal) if refusal.illegal && start.limits.on_illegal == OnIllegal::End => {
                ending.status = Status::IllegalMove;
                (ending.reason, ending.message) = (refusal.rule, refusal.message);
                return Ok(());
            }
            refusal => refusal.map(|Refused { rule, message, .. }| MoveError { rule, message }),
        };
    }
}

fn end_message(ending: &Ending) -> End {
    End {
        score: ending.score,
        status: ending.status.to_string(),
        reason: ending.reason.clone(),
    }
}
