//! The tests of this layer, and the results that they and the reports' tests are built from.

mod comparison;
mod sequential;
mod standings;
mod wins;

use super::{RankOptions, Standings};
use crate::games::generator::Draws;
use crate::records::{GameResult, Status};

/// A bot's games on the seeds 1, 2, 3 and so on.
pub fn games(bot: &str, generator: &str, scores: &[i32]) -> Vec<GameResult> {
    let game = |(&score, seed)| GameResult {
        bot: bot.into(),
        generator: generator.into(),
        seed,
        score,
        status: Status::Ok,
        reason: "spill".into(),
        turns: 10,
        time_ms: 25,
        cpu_ms: 20,
        log: String::new(),
    };
    scores.iter().zip(1..).map(game).collect()
}

/// With the default options. The generator `fixed` deals the same on every seed.
pub fn standings(results: &[GameResult]) -> Standings {
    Standings::new(
        results,
        &RankOptions::default(),
        |name| name != "fixed",
        |_| false,
    )
}

/// Close to normal, around 0.
fn noise(draws: &mut Draws, deviation: i32) -> i32 {
    let sum: u64 = (0..4).map(|_| draws.below(1733)).sum();
    (sum as i32 - 3464) * deviation / 1000
}
