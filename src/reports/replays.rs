//! The replays that a report holds.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::Summary;
use super::recording::{Recording, replay_json};
use crate::records::GameResult;
use crate::referee;

pub const MOST_REPLAYS: usize = 150;

/// By [`GameResult::key`].
pub type Replays<'a> = BTreeMap<(&'a str, u64, &'a str), Replay>;

/// What a report has of one game.
pub enum Replay {
    Embedded {
        json: String,
        /// What the fault was, if any.
        message: String,
    },
    /// Why the log could not be replayed.
    Damaged(String),
    TooLarge,
}

/// Replays the `wanted` games in order, up to a number of replays and `room` bytes.
pub fn gather<'a>(summary: &Summary, wanted: &[&'a GameResult], mut room: usize) -> Replays<'a> {
    let mut replays = Replays::new();
    for result in wanted.iter().filter(|result| !result.log.is_empty()) {
        if replays.len() < MOST_REPLAYS && !replays.contains_key(&result.key()) {
            let replay = read(summary, result, &mut room);
            let replay = replay.unwrap_or_else(|error| Replay::Damaged(format!("{error:#}")));
            replays.insert(result.key(), replay);
        }
    }
    replays
}

/// The replay of a row's game, which takes its bytes from `room`.
fn read(summary: &Summary, row: &GameResult, room: &mut usize) -> Result<Replay> {
    let Summary { folder, run, .. } = summary;
    let mut recording = Recording::default();
    let (header, outcome) = referee::replay_result(folder, row, &mut [&mut recording])?;
    let (game, rules) = (&header.game, &header.settings.rules);
    ensure!(
        (game, rules) == (&run.game, &run.settings.rules),
        "{} is not this row's game: it is {game} under the rules {rules}",
        row.log
    );
    recording.read_output(&folder.join(&row.log), &outcome.ending);
    let (json, message) = (
        replay_json(&header, recording.events()),
        outcome.ending.message,
    );
    if json.len() > *room {
        return Ok(Replay::TooLarge);
    }
    *room -= json.len();
    Ok(Replay::Embedded { json, message })
}
