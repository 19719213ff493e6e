//! Which time limit an answer is held to.

use std::time::Duration;

use crate::protocol::Prompt;
use crate::records::{Setting, Settings};

#[derive(Clone, Copy)]
pub enum Limit {
    Start,
    Move,
    Game,
}

impl Limit {
    /// The limit that a turn meets first, and the time that it leaves.
    #[inline]
    pub fn of_turn(settings: &Settings, prompt: &Prompt<'_>) -> (Self, Option<Duration>) {
        let move_time = settings.limits.move_ms.map(Duration::from_millis);
        match prompt.time_left {
            Some(left) if move_time.is_none_or(|time| left < time) => (Self::Game, Some(left)),
            _ => (Self::Move, move_time),
        }
    }

    pub fn setting(self) -> Setting {
        match self {
            Self::Start => Setting::StartTime,
            Self::Move => Setting::MoveTime,
            Self::Game => Setting::GameTime,
        }
    }

    /// The `reason` of a game in which it is broken.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Start => "start_time",
            Self::Move => "move_time",
            Self::Game => "game_time",
        }
    }
}
