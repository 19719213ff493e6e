//! What a player is shown before each move.

use serde::{Deserialize, Serialize};

/// A request for a move. It holds the whole state, so a bot need remember nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Turn<View> {
    /// The turn's number, from 1.
    pub turn: u32,
    pub score: i32,
    /// What is left of the game's time; `null` if that limit is off.
    pub time_left_ms: Option<u64>,
    /// The game's own fields.
    #[serde(flatten)]
    pub view: View,
    /// Present when the last move was refused and the game went on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<MoveError>,
}

impl<View> Turn<View> {
    /// A turn with no time limit, for testing a bot without a referee.
    pub fn new(turn: u32, score: i32, view: View) -> Self {
        Self {
            turn,
            score,
            time_left_ms: None,
            view,
            error: None,
        }
    }
}

/// Why the last move was refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct MoveError {
    pub rule: String,
    pub message: String,
}
