//! Which games a report shows, and their replays.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::recording::Recording;
use crate::games::FullGame;
use crate::records::{FaultScore, GameResult, Status};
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

/// Replays what each bot wants most, then what each wants next, up to a number of replays
/// and `room` bytes. The logs are in `folder`, and should be of games under `rules`.
pub fn gather<'a, G: FullGame>(
    folder: &Path,
    rules: &str,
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
    for result in (0..MOST_FAULTS_OF_A_BOT + 2 * FAULT_SCORES.len()).flat_map(round) {
        if replays.len() == MOST_REPLAYS {
            break;
        }
        if result.log.is_empty() {
            continue;
        }
        replays.entry(result.key()).or_insert_with(|| {
            let recording = match read::<G>(folder, rules, result) {
                Ok(recording) => recording,
                Err(error) => return Replay::Damaged(format!("{error:#}")),
            };
            let message = recording.ending().map(|ending| ending.message.clone());
            let json = recording.into_json();
            let Some(left) = room.checked_sub(json.len()) else {
                return Replay::TooLarge;
            };
            room = left;
            Replay::Embedded {
                json,
                message: message.unwrap_or_default(),
            }
        });
    }
    replays
}

/// Reads the log that a row names, which must be of the row's own game.
fn read<G: FullGame>(folder: &Path, rules: &str, row: &GameResult) -> Result<Recording<G>> {
    let recording = Recording::<G>::read(&folder.join(&row.log))?;
    let header = &recording.header;
    let ending = recording.ending().context("the log has no end")?;
    let facts: [(&str, &dyn Display, &dyn Display); 8] = [
        ("bot", &header.bot, &row.bot),
        ("generator", &header.generator, &row.generator),
        ("seed", &header.seed, &row.seed),
        ("rules", &header.settings.rules, &rules),
        ("score", &ending.score, &row.score),
        ("status", &ending.status, &row.status),
        ("reason", &ending.reason, &row.reason),
        ("turns", &ending.turns, &row.turns),
    ];
    for (column, logged, listed) in facts {
        ensure!(
            logged.to_string() == listed.to_string(),
            "{} is not this row's game: its `{column}` is {logged}, not {listed}",
            row.log
        );
    }
    Ok(recording)
}
