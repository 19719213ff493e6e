//! The rules and limits that a game is played under.

use serde::{Deserialize, Serialize};

use crate::protocol::{Clock, Limits, OnIllegal};

/// Everything besides the bot and the deal that can change a game's result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub rules: String,
    pub limits: Limits,
    pub start_ms: Option<u64>,
    pub memory_bytes: Option<u64>,
    pub sandbox: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let limits = Limits {
            move_ms: Some(10_000),
            game_ms: Some(300_000),
            clock: Clock::Wall,
            on_illegal: OnIllegal::End,
        };
        Self {
            rules: "standard".into(),
            limits,
            start_ms: Some(10_000),
            memory_bytes: None,
            sandbox: false,
        }
    }
}

/// One of the [`Settings`]. Its `Display` is in `cli`, and shows the flag that sets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Rules,
    MoveTime,
    GameTime,
    StartTime,
    Clock,
    OnIllegal,
    Memory,
    Sandbox,
}

impl Setting {
    /// Each one, with its name in words.
    pub const ALL: &[(Self, &str)] = &[
        (Self::Rules, "rules"),
        (Self::MoveTime, "move time"),
        (Self::GameTime, "game time"),
        (Self::StartTime, "start time"),
        (Self::Clock, "clock"),
        (Self::OnIllegal, "on illegal"),
        (Self::Memory, "memory"),
        (Self::Sandbox, "sandbox"),
    ];
}

impl Settings {
    /// A setting's value, as a user would type it.
    pub fn value(&self, setting: Setting) -> String {
        let time = |limit: Option<u64>| match limit {
            None => "off".to_owned(),
            Some(ms) if ms % 1000 == 0 => format!("{}s", ms / 1000),
            Some(ms) => format!("{ms}ms"),
        };
        let size = |bytes: u64| {
            let power = (bytes.trailing_zeros() / 10).min(3);
            format!(
                "{}{}",
                bytes >> (10 * power),
                ["B", "K", "M", "G"][power as usize]
            )
        };
        match setting {
            Setting::Rules => self.rules.clone(),
            Setting::MoveTime => time(self.limits.move_ms),
            Setting::GameTime => time(self.limits.game_ms),
            Setting::StartTime => time(self.start_ms),
            Setting::Clock => self.limits.clock.to_string(),
            Setting::OnIllegal => self.limits.on_illegal.to_string(),
            Setting::Memory => self.memory_bytes.map_or("off".into(), size),
            Setting::Sandbox => if self.sandbox { "on" } else { "off" }.into(),
        }
    }

    /// A setting with its value, for a message.
    pub fn describe(&self, setting: Setting) -> String {
        format!("{setting} {}", self.value(setting))
    }

    /// The settings in which `other` differs, each with this value and the other's.
    pub fn differences(&self, other: &Self) -> Vec<(Setting, String, String)> {
        let values = |&(setting, _): &_| (setting, self.value(setting), other.value(setting));
        let all = Setting::ALL.iter().map(values);
        all.filter(|(_, ours, theirs)| ours != theirs).collect()
    }
}
