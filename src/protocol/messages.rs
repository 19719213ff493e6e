//! The wire types.

use std::fmt;

use serde::{Deserialize, Serialize};

pub use crate::games::turn::{MoveError, Turn};

/// The version of the protocol that this crate speaks.
pub const PROTOCOL_VERSION: u32 = 1;

/// Cells that a bot points out with its move. A replay draws them on the board.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Mark {
    pub(super) cells: Vec<[i64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) color: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) label: Option<String>,
}

impl Mark {
    /// Each cell is `[row, column]`, in every game.
    pub fn new(cells: impl IntoIterator<Item = impl Into<[i64; 2]>>) -> Self {
        let cells = cells.into_iter().map(Into::into).collect();
        Self {
            cells,
            color: None,
            label: None,
        }
    }

    /// Sets the colour, such as `#d33` or `red`.
    pub fn color(self, color: impl Into<String>) -> Self {
        Self {
            color: Some(color.into()),
            ..self
        }
    }

    /// Sets the words that say what the cells are.
    pub fn label(self, label: impl Into<String>) -> Self {
        Self {
            label: Some(label.into()),
            ..self
        }
    }
}

/// A line that the referee sends. A bot ignores, without answering, a type that it does not know.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Message<View> {
    Start(Start),
    Turn(Turn<View>),
    End(End),
    #[serde(other)]
    #[cfg_attr(feature = "cli", schemars(skip))]
    Unknown,
}

/// The first message of a game. The bot answers `{"action":"ready"}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Start {
    pub protocol: u32,
    pub game: String,
    /// A rule set's name. A variant adds what it changes: `standard:side=30,rejections=5`.
    pub rules: String,
    /// For a variant only: every parameter of the game, with its value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parameters: Option<serde_json::Map<String, serde_json::Value>>,
    /// A seed for the bot's own random choices, the same whenever this deal is played.
    pub bot_seed: u32,
    pub limits: Limits,
    /// Present only under `--reuse`. A bot that puts `"reuse":true` in its answer may be sent
    /// another `start` after `end`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reuse: bool,
}

impl Start {
    /// A start with no time limits, for testing a bot without a referee.
    pub fn new(game: &str, rules: &str, bot_seed: u32) -> Self {
        Self {
            protocol: PROTOCOL_VERSION,
            game: game.to_owned(),
            rules: rules.to_owned(),
            parameters: None,
            bot_seed,
            limits: Limits::default(),
            reuse: false,
        }
    }
}

/// What a bot is held to. A limit that is off is `null`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Limits {
    /// The time for one move.
    pub move_ms: Option<u64>,
    /// The time for all moves together.
    pub game_ms: Option<u64>,
    pub clock: Clock,
    pub on_illegal: OnIllegal,
}

/// Which time is charged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Clock {
    /// The time from a message to its answer.
    #[default]
    Wall,
    /// The CPU time of all the bot's threads and children.
    Cpu,
}

/// What an illegal move costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum OnIllegal {
    /// It ends the game.
    #[default]
    End,
    /// It counts as a rejection, and the game goes on.
    Reject,
}

impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for OnIllegal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The last message of a game. It needs no answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct End {
    pub score: i32,
    /// `ok`, or the bot's fault.
    pub status: String,
    /// The end reason, the broken rule, or a short name for the fault.
    pub reason: String,
}
