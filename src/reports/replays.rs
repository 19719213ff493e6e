//! Which games a report shows, and their replays.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::recording::Recording;
use crate::games::FullGame;
use crate::records::{FaultScore, GameResult, Status};
use crate::statistics::Standing;

pub const MOST_REPLAYS: usize = 150;
pub const MOST_FAULTS_OF_A_BOT: usize = 5;

/// The games of one bot that are worth a look.
pub struct Highlights<'a> {
    pub best: &'a GameResult,
    pub worst: &'a GameResult,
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
                faults: BTreeMap::new(),
            });
            if rule.score(result) > rule.score(own.best) {
                own.best = result;
            } else if rule.score(result) < rule.score(own.worst) {
                own.worst = result;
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
        let first = [faults.next(), Some(self.worst), Some(self.best)];
        first.into_iter().chain(faults.map(Some)).collect()
    }
}

/// What a report has of one game.
pub enum Replay {
    Embedded {
        /// From 1.
        number: usize,
        json: String,
        /// What the fault was, if any.
        message: String,
    },
    /// Why the log could not be replayed.
    Damaged(String),
    TooLarge,
}

/// Replays what each bot wants most, then what each wants next, up to a number of replays
/// and `room` bytes.
/// The keys are the logs' paths from `folder`.
pub fn gather<'a, G: FullGame>(
    folder: &Path,
    bots: &[Highlights<'a>],
    mut room: usize,
) -> BTreeMap<&'a str, Replay> {
    let wanted: Vec<_> = bots.iter().map(Highlights::wanted).collect();
    let round = |n| wanted.iter().filter_map(move |own| *own.get(n)?);
    let mut replays = BTreeMap::new();
    let mut number = 0;
    for result in (0..MOST_FAULTS_OF_A_BOT + 2).flat_map(round) {
        if replays.len() == MOST_REPLAYS {
            break;
        }
        if result.log.is_empty() {
            continue;
        }
        replays.entry(result.log.as_str()).or_insert_with(|| {
            let recording = match Recording::<G>::read(&folder.join(&result.log)) {
                Ok(recording) => recording,
                Err(error) => return Replay::Damaged(format!("{error:#}")),
            };
            let message = recording.ending().map(|ending| ending.message.clone());
            let json = recording.into_json();
            let Some(left) = room.checked_sub(json.len()) else {
                return Replay::TooLarge;
            };
            (number, room) = (number + 1, left);
            Replay::Embedded {
                number,
                json,
                message: message.unwrap_or_default(),
            }
        });
    }
    replays
}
