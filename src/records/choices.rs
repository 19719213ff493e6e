//! A run's choices that change no game: which logs it keeps, and how it is ranked.

use serde::{Deserialize, Serialize};

use super::{GameResult, Status};

/// Which games' logs are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum KeepLogs {
    #[default]
    All,
    Faults,
    None,
}

impl KeepLogs {
    pub fn keeps(self, status: Status) -> bool {
        self == Self::All || self == Self::Faults && status.is_fault()
    }
}

/// What orders the standings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RankBy {
    #[default]
    Points,
    Mean,
    Worst,
}

/// What a faulted game counts for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FaultScore {
    #[default]
    Keep,
    Zero,
}

impl FaultScore {
    /// What `result` counts for.
    pub fn score(self, result: &GameResult) -> i32 {
        match self {
            Self::Zero if result.status.is_fault() => 0,
            _ => result.score,
        }
    }
}
