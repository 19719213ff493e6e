//! A game as a value. Nothing that uses these traits knows a game's Rust types.

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value};

use super::ProgramGame;
use crate::deals::Program;
use crate::games::Suite;
use crate::games::scene::{Art, Attempt, Frame};
use crate::protocol::{BadAnswer, OnIllegal, Start};
use crate::records::{LogReader, Refused};

/// A game that can be refereed, such as Pentocity.
pub trait GameKind: Send + Sync {
    /// Its name in commands, in the protocol and in logs.
    fn name(&self) -> &str;
    /// Its name in prose.
    fn title(&self) -> &str;
    /// `None` for a built-in game.
    fn program(&self) -> Option<&ProgramGame> {
        None
    }
    /// Reads what `--rules` takes, and gives its one spelling.
    fn parse_rules(&self, text: &str) -> Result<String>;
    /// The generators that it has by name. The first is the default.
    fn generators(&self) -> Vec<&str>;
    /// The lowest and the highest score that the rules allow, if they are known.
    fn score_range(&self, rules: &str) -> Option<[i32; 2]>;
    /// The most items that one game can use, if it is dealt from a sequence.
    fn longest_deal(&self, _rules: &str) -> Result<usize> {
        let game = self.title();
        anyhow::bail!("{game} deals for itself, so it takes no other generators")
    }
    fn suites(&self) -> &'static [Suite];
    /// Opens a named generator, a list or a mix, or else takes `program` under that name.
    fn open_generator(&self, name: &str, program: Option<Program>) -> Result<Box<dyn DealSource>>;
    /// A position with no deal. It can be drawn, and it names the facts.
    fn blank(&self, rules: &str) -> Result<Box<dyn Position>>;
    /// The first position of a log's game.
    fn begin_logged(&self, log: &LogReader) -> Result<Box<dyn Position>>;
    /// A built-in bot that plays in this process.
    fn bot(&self, name: &str, start: &Start, effort: Option<u32>) -> Result<InProcessBot>;
}

/// Takes the line of a turn, and gives the line that answers it.
pub type InProcessBot = Box<dyn FnMut(&[u8]) -> Result<Vec<u8>> + Send>;

/// An open generator: it turns a seed into a game to play.
pub trait DealSource: Send + Sync {
    /// As `--generator` takes it.
    fn name(&self) -> &str;
    /// False if every seed deals the same.
    fn is_seeded(&self) -> bool;
    fn begin(&self, rules: &str, seed: u64) -> Result<Box<dyn Position>>;
    /// The first `count` items of a deal, each as its token and its token without an orientation.
    fn tokens(&self, seed: u64, count: usize) -> Result<Vec<[&'static str; 2]>>;
}

/// How a game departs from the log that it is replaying.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Differs(pub String);

/// What a row of a log is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Row {
    /// The move that was just played.
    Move,
    /// The end of a game in which the bot failed to answer a turn.
    Unanswered,
    End,
}

/// One game as it stands, with the move that was last chosen in it.
///
/// A turn is [`deal`](Self::deal) and [`read_answer`](Self::read_answer), or else
/// [`read_row`](Self::read_row); and then [`play`](Self::play).
/// The methods that have a body are those that only a built-in game needs.
pub trait Position: Send {
    /// The `parameters` of the `start` message.
    fn parameters(&self) -> Option<Map<String, Value>>;
    fn score(&self) -> i32;
    /// Why the game is over, if it is.
    fn end_reason(&self) -> Option<&str>;
    /// Gets the next turn ready.
    fn deal(&mut self) -> Result<()> {
        Ok(())
    }
    /// Appends the game's own fields of a turn, without braces.
    fn write_view(&self, out: &mut Vec<u8>);
    /// The fields that a move is known to have.
    fn move_fields(&self) -> &'static [&'static str] {
        &[]
    }
    /// Chooses the move in a bot's answer, and gives its note.
    fn read_answer(&mut self, line: &[u8]) -> Result<Option<String>, BadAnswer>;
    /// Judges the chosen move, and makes it if it is not refused.
    fn play(&mut self, on_illegal: OnIllegal) -> Result<Option<Refused>>;
    /// Goes back to the start of the same deal, which may now be played under other rules.
    fn rewind(&mut self, rules: &str) -> Result<()>;

    /// The chosen move, as JSON.
    fn chosen(&self) -> Vec<u8>;
    /// Whether the chosen move does the same as the move in `answer`, however each is written.
    fn is_same_move(&self, answer: &[u8]) -> bool;
    /// Whether the chosen move is the one that does nothing.
    fn is_pass(&self) -> bool {
        false
    }
    /// Words for what has been dealt so far. Games of one deal agree as far as both have gone.
    fn deal_so_far(&self) -> Vec<String>;

    /// The game's own columns of a log. One of them is `action`.
    fn log_columns(&self) -> Vec<&'static str>;
    /// Appends a cell of a log's row.
    fn write_cell(&self, row: Row, column: usize, out: &mut Vec<u8>);
    /// Gets the next turn ready as the log's row shows it, and chooses the row's move if it has one.
    fn read_row(&mut self, log: &LogReader) -> Result<()>;
    /// False if a replay takes the deal from the log, and so cannot check it against the seed.
    fn is_dealt_from_seed(&self) -> bool;

    /// The board as text with ANSI colours.
    fn draw(&self) -> String;
    /// The same for the place where the last move was tried, if that move was illegal.
    fn draw_illegal(&self) -> String;
    fn art(&self) -> Art;
    /// Starts a series of pictures with the board as it stands.
    fn draw_opening(&mut self) -> Frame;
    /// Draws what the last move changed, and gives the attempt if it was refused.
    /// The series needs a call after every move.
    fn draw_move(&mut self, frame: &mut Frame) -> Option<Attempt>;
    /// The sprites of the items that this turn offers.
    fn offer(&self) -> Vec<u16> {
        Vec::new()
    }
    fn preview(&self) -> Preview {
        Preview::default()
    }

    /// Adds the last move to the facts, which need a call after every move.
    fn count_move(&mut self) {}
    /// Named numbers and texts that explain the score.
    fn facts(&self) -> Vec<(String, Value)>;
    /// Parts that add up to the score.
    fn score_parts(&self) -> Vec<(&'static str, i32)> {
        Vec::new()
    }
}

/// What the chosen move would do, before it is played.
#[derive(Default, Serialize)]
pub struct Preview {
    #[serde(flatten)]
    pub frame: Frame,
    pub points: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refused: Option<Attempt>,
}
