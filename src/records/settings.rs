//! The rules and limits that a game is played under.

use serde::{Deserialize, Serialize};

use crate::process::{Cap, Exit};
use crate::protocol::{Clock, Limits, OnIllegal};

/// Everything besides the bot and the deal that can change a game's result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub rules: String,
    pub limits: Limits,
    pub start_ms: Option<u64>,
    pub memory_bytes: Option<u64>,
    pub sandbox: bool,
    /// The user that builds and games run as.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run_as: Option<String>,
    /// The most processes and threads of a build or a game, if it [is isolated](Self::is_isolated).
    #[serde(default = "default_processes")]
    pub processes: u32,
    /// Likewise, the most that it may write to files.
    #[serde(default = "default_disk_bytes")]
    pub disk_bytes: u64,
    /// Variables for every bot: `NAME=VALUE`, or a `NAME` whose value is not recorded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub env: Vec<String>,
    /// Whether a bot may play many games in one process.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reuse: bool,
}

/// A JVM or a parallel build on a large machine has up to about 200 threads.
fn default_processes() -> u32 {
    512
}

fn default_disk_bytes() -> u64 {
    1 << 30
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
            run_as: None,
            processes: default_processes(),
            disk_bytes: default_disk_bytes(),
            env: Vec::new(),
            reuse: false,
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
    RunAs,
    Processes,
    Disk,
    Env,
    Reuse,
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
        (Self::RunAs, "run as"),
        (Self::Processes, "processes"),
        (Self::Disk, "disk"),
        (Self::Env, "env"),
        (Self::Reuse, "reuse"),
    ];
}

impl Settings {
    /// Whether bots are kept from the user's files, by the sandbox or by running as another user.
    pub fn is_isolated(&self) -> bool {
        self.sandbox || self.run_as.is_some()
    }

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
            Setting::Reuse => if self.reuse { "on" } else { "off" }.into(),
            Setting::RunAs => self.run_as.clone().unwrap_or("off".into()),
            Setting::Processes if self.is_isolated() => self.processes.to_string(),
            Setting::Disk if self.is_isolated() => size(self.disk_bytes),
            Setting::Env if !self.env.is_empty() => self.env.join(" "),
            Setting::Processes | Setting::Disk | Setting::Env => "off".into(),
        }
    }

    /// A setting with its value, for a message.
    pub fn describe(&self, setting: Setting) -> String {
        format!("{setting} {}", self.value(setting))
    }

    /// How a process ended, with the setting that ended it, if one did.
    pub fn describe_exit(&self, exit: Exit) -> String {
        match exit {
            Exit::Over(Cap::Processes) => {
                format!("{exit} (over {})", self.describe(Setting::Processes))
            }
            Exit::Over(Cap::Disk) => format!("{exit} (over {})", self.describe(Setting::Disk)),
            _ => exit.to_string(),
        }
    }

    /// The settings in which `other` differs, each with this value and the other's.
    pub fn differences(&self, other: &Self) -> Vec<(Setting, String, String)> {
        let values = |&(setting, _): &_| (setting, self.value(setting), other.value(setting));
        let all = Setting::ALL.iter().map(values);
        all.filter(|(_, ours, theirs)| ours != theirs).collect()
    }
}
