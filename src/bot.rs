//! The bot's side of the protocol.
//!
//! ```no_run
//! use tilejudge::bot::{Bot, Connection, Error, Turn};
//! use tilejudge::games::pipedream::{Move, PipeDream, View};
//!
//! struct Hasty;
//!
//! impl Bot<PipeDream> for Hasty {
//!     fn play(&mut self, turn: &Turn<View>) -> Move {
//!         let ooze = turn.view.ooze;
//!         Move::Place { x: ooze.x, y: ooze.y }
//!     }
//! }
//!
//! fn main() -> Result<(), Error> {
//!     Connection::open()?.play(Hasty)
//! }
//! ```

use std::collections::BTreeMap;
use std::io::{self, BufRead, Write};

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::games::Game;
use crate::protocol::Message;
pub use crate::protocol::{Clock, End, Limits, Mark, MoveError, OnIllegal, Start, Turn};

/// A player of the game `G`.
pub trait Bot<G: Game> {
    /// Chooses the move for this turn.
    fn play(&mut self, turn: &Turn<G::View>) -> G::Move;

    /// A note on the move just chosen, for the log and the replay.
    fn note(&mut self) -> Option<String> {
        None
    }

    /// Named figures about the move just chosen. Replays chart them, and `facts.csv` has their means.
    fn metrics(&mut self) -> Vec<(String, f64)> {
        Vec::new()
    }

    /// Cells for the replay to draw with the move just chosen.
    fn marks(&mut self) -> Vec<Mark> {
        Vec::new()
    }

    /// Called with the game's result. A process that is not reused then has a second to exit.
    fn end(&mut self, _end: &End) {}
}

/// Why a bot could not talk to the referee.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot talk to the referee: {0}")]
    Io(#[from] io::Error),
    #[error("cannot read the referee's message: {0}")]
    Malformed(String),
    #[error("the input had no `start` message; run the bot with `tilejudge play GAME --bot BOT`")]
    NoStart,
    #[error("this bot plays {plays}, but the game is {offered}")]
    WrongGame {
        plays: &'static str,
        offered: String,
    },
}

/// A game that has started, and waits for the bot to be ready.
pub struct Connection {
    input: Box<dyn BufRead>,
    output: Box<dyn Write>,
    start: Start,
}

impl Connection {
    /// Reads `start` from stdin.
    pub fn open() -> Result<Self, Error> {
        Self::over(io::stdin().lock(), io::stdout())
    }

    /// Reads `start` from any stream, such as the output of `tilejudge replay --input`.
    pub fn over(
        input: impl BufRead + 'static,
        output: impl Write + 'static,
    ) -> Result<Self, Error> {
        Self::await_start(Box::new(input), Box::new(output))?.ok_or(Error::NoStart)
    }

    /// Returns `None` if the input ends before a `start`.
    fn await_start(
        mut input: Box<dyn BufRead>,
        output: Box<dyn Write>,
    ) -> Result<Option<Self>, Error> {
        let mut line = String::new();
        loop {
            match receive::<IgnoredAny>(&mut input, &mut line)? {
                Some(Message::Start(start)) => {
                    return Ok(Some(Self {
                        input,
                        output,
                        start,
                    }));
                }
                Some(Message::Unknown) => {}
                Some(_) => return Err(Error::NoStart),
                None => return Ok(None),
            }
        }
    }

    /// The game, its rules and its limits.
    pub fn start(&self) -> &Start {
        &self.start
    }

    /// Answers that the bot is ready, and plays to the end.
    pub fn play<G: Game>(mut self, bot: impl Bot<G>) -> Result<(), Error> {
        self.play_game(bot, false)
    }

    /// Plays as [`play`](Self::play) does, but accepts `--reuse`. Gives the next game for this
    /// process, if there is one.
    ///
    /// ```no_run
    /// # use tilejudge::bot::{Bot, Connection, Error, Start, Turn};
    /// # use tilejudge::games::pipedream::{Move, PipeDream, View};
    /// # struct MyBot;
    /// # impl MyBot { fn new(_: &Start) -> Self { Self } }
    /// # impl Bot<PipeDream> for MyBot { fn play(&mut self, _: &Turn<View>) -> Move { Move::Wait } }
    /// let mut next = Some(Connection::open()?);
    /// while let Some(game) = next {
    ///     let bot = MyBot::new(game.start());
    ///     next = game.play_reusable(bot)?;
    /// }
    /// # Ok::<(), Error>(())
    /// ```
    pub fn play_reusable<G: Game>(mut self, bot: impl Bot<G>) -> Result<Option<Self>, Error> {
        self.play_game(bot, self.start.reuse)?;
        if self.start.reuse {
            Self::await_start(self.input, self.output)
        } else {
            Ok(None)
        }
    }

    fn play_game<G: Game>(&mut self, mut bot: impl Bot<G>, reuse: bool) -> Result<(), Error> {
        if self.start.game != G::NAME {
            return Err(Error::WrongGame {
                plays: G::NAME,
                offered: self.start.game.clone(),
            });
        }
        let mut ready = serde_json::json!({"action": "ready"});
        if reuse {
            ready["reuse"] = true.into();
        }
        self.send(&ready)?;
        let mut line = String::new();
        while let Some(message) = receive(&mut self.input, &mut line)? {
            match message {
                Message::Turn(turn) => self.send(&answer(&mut bot, &turn))?,
                Message::End(end) => {
                    bot.end(&end);
                    break;
                }
                Message::Start(_) | Message::Unknown => {}
            }
        }
        Ok(())
    }

    fn send(&mut self, answer: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(answer)?;
        line.push(b'\n');
        self.output.write_all(&line)?;
        self.output.flush()
    }
}

/// Asks a bot for its move, and for all that goes with the move.
pub(crate) fn answer<G: Game, B: Bot<G>>(
    bot: &mut B,
    turn: &Turn<G::View>,
) -> impl Serialize + use<G, B> {
    #[derive(Serialize)]
    struct Answer<Move> {
        #[serde(flatten)]
        chosen: Move,
        #[serde(skip_serializing_if = "Option::is_none")]
        note: Option<String>,
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        metrics: BTreeMap<String, f64>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        marks: Vec<Mark>,
    }
    Answer {
        chosen: bot.play(turn),
        note: bot.note(),
        metrics: bot.metrics().into_iter().collect(),
        marks: bot.marks(),
    }
}

/// The next message, or `None` at the end of the input.
fn receive<View: DeserializeOwned>(
    input: &mut impl BufRead,
    line: &mut String,
) -> Result<Option<Message<View>>, Error> {
    line.clear();
    while line.trim_start().is_empty() {
        if input.read_line(line)? == 0 {
            return Ok(None);
        }
    }
    serde_json::from_str(line)
        .map(Some)
        .map_err(|error| Error::Malformed(error.to_string()))
}
