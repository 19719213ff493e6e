//! Which games a report shows, and their replays.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Result, ensure};

use super::recording::{Recording, replay_json};
use crate::records::{FaultScore, GameResult, RunFile, Status};
use crate::referee;
use crate::statistics::Standing;

pub const MOST_REPLAYS: usize = 150;
pub const MOST_FAULTS_OF_A_BOT: usize = 5;

const FAULT_SCORES: [FaultScore; 2] = [FaultScore::Keep, FaultScore::Zero];

/// The games of one bot that are worth a look.
pub struct Highlights<'a> {
    pub best: &'a GameResult,
    pub worst: &'a GameResult,
    /// The worst and best under each way of scoring a fault, so that no ranking loses a replay.
    extremes: [[&'a GameResult; 2]; FAULT_SCORES.len()],
    pub faults: BTreeMap<(Status, &'a str), Faults<'a>>,
}

/// A bot's faults of one status and reason.
#[derive(Default)]
pub struct Faults<'a> {
    pub count: usize,
    /// The first few.
    pub examples: Vec<&'a GameResult>,
}

impl<'a> Highlights<'a> {
    /// For each of `rows`, in one pass over `results`.
    pub fn of_each(rows: &[Standing], results: &'a [GameResult], rule: FaultScore) -> Vec<Self> {
        let mut by_bot = HashMap::<&str, Self>::new();
        for result in results {
            let own = by_bot.entry(&result.bot).or_insert_with(|| Self {
                best: result,
                worst: result,
                extremes: [[result; 2]; FAULT_SCORES.len()],
                faults: BTreeMap::new(),
            });
            for (each, [worst, best]) in FAULT_SCORES.into_iter().zip(&mut own.extremes) {
                if each.score(result) > each.score(best) {
                    *best = result;
                } else if each.score(result) < each.score(worst) {
                    *worst = result;
                }
                if each == rule {
                    (own.worst, own.best) = (worst, best);
                }
            }
            if result.status.is_fault() {
                let faults = own
                    .faults
                    .entry((result.status, &result.reason))
                    .or_default();
                faults.count += 1;
                if faults.count <= MOST_FAULTS_OF_A_BOT {
                    faults.examples.push(result);
                }
            }
        }
        rows.iter()
            .filter_map(|row| by_bot.remove(&*row.bot))
            .collect()
    }

    /// The games to show, most wanted first. Each kind of fault gets one before any gets two.
    fn wanted(&self) -> Vec<Option<&'a GameResult>> {
        let nth = |n| {
            self.faults
                .values()
                .filter_map(move |faults| faults.examples.get(n).copied())
        };
        let mut faults = (0..MOST_FAULTS_OF_A_BOT)
            .flat_map(nth)
            .take(MOST_FAULTS_OF_A_BOT);
        let first = faults.next();
        let rest = self.extremes.into_iter().flatten().chain(faults);
        [first].into_iter().chain(rest.map(Some)).collect()
    }
}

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

/// Replays the games of `first`, then each bot's most wanted game, then each bot's next, up to a number of replays
/// and `room` bytes. The logs are in `folder`.
pub fn gather<'a>(
    folder: &Path,
    run: &RunFile,
    first: impl Iterator<Item = &'a GameResult>,
    bots: &[Highlights<'a>],
    mut room: usize,
) -> Replays<'a> {
    // By label, so that the ranking does not decide which replays fit.
    let by_label: BTreeMap<_, _> = bots
        .iter()
        .map(|bot| (&bot.best.bot, bot.wanted()))
        .collect();
    let round = |n| by_label.values().filter_map(move |own| *own.get(n)?);
    let mut replays = Replays::new();
    let rounds = 0..MOST_FAULTS_OF_A_BOT + 2 * FAULT_SCORES.len();
    for result in first.chain(rounds.flat_map(round)) {
        if replays.len() == MOST_REPLAYS {
            break;
        }
        if result.log.is_empty() {
            continue;
        }
        replays.entry(result.key()).or_insert_with(|| {
            let (json, message) = match read(folder, run, result) {
                Ok(replay) => replay,
                Err(error) => return Replay::Damaged(format!("{error:#}")),
            };
            let Some(left) = room.checked_sub(json.len()) else {
                return Replay::TooLarge;
            };
            room = left;
            Replay::Embedded { json, message }
        });
    }
    replays
}

/// The replay of a row's game, and what its fault was.
fn read(folder: &Path, run: &RunFile, row: &GameResult) -> Result<(String, String)> {
    let mut recording = Recording::default();
    let (header, outcome) = referee::replay_result(folder, row, &mut [&mut recording])?;
    let (game, rules) = (&header.game, &header.settings.rules);
    ensure!(
        (game, rules) == (&run.game, &run.settings.rules),
        "{} is not this row's game: it is {game} under the rules {rules}",
        row.log
    );
    recording.read_output(&folder.join(&row.log), &outcome.ending);
    Ok((
        replay_json(&header, recording.events()),
        outcome.ending.message,
    ))
}
