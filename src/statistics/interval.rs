//! The 95% interval of a bot's mean score.

use std::collections::BTreeMap;

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{Entry, mean_score};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// The interval for the mean of one bot's sorted entries. `None` with fewer than two seeds.
///
/// Only the seeds are drawn at random, so differences between generators do not count as noise.
/// Generators share a seed's random stream, so each seed is one observation. In a complete run
/// this is Student's interval on the mean score of each seed.
pub(super) fn of_mean(entries: &[Entry], seeded: &[bool]) -> Option<Interval> {
    let mean = mean_score(entries);
    let mut residual_of_seed = BTreeMap::<u64, f64>::new();
    let mut variance_of_total = 0.0;
    for games in entries.chunk_by(|a, b| a.generator == b.generator) {
        let count = games.len() as f64;
        if seeded[games[0].generator] {
            for (game, residual) in games.iter().zip(residuals(games, mean)) {
                *residual_of_seed.entry(game.seed).or_default() += residual;
            }
        } else if games.len() > 1 {
            // Repeats of one deal are one observation, however many of them the mean counts.
            variance_of_total += count * residuals(games, mean).map(|r| r * r).sum::<f64>();
        }
    }
    variance_of_total += residual_of_seed.values().map(|r| r * r).sum::<f64>();

    let freedom = residual_of_seed.len().checked_sub(1)?;
    let student = StudentsT::new(0.0, 1.0, freedom as f64).ok()?;
    let margin = student.inverse_cdf(0.975) * variance_of_total.sqrt() / entries.len() as f64;
    Some(Interval {
        low: mean - margin,
        high: mean + margin,
    })
}

/// Each score less its generator's mean, scaled so that its square estimates the variance.
/// A generator's only game is measured from `overall_mean`, which errs on the wide side.
fn residuals(games: &[Entry], overall_mean: f64) -> impl Iterator<Item = f64> {
    let count = games.len() as f64;
    let (centre, scale) = match games {
        [_] => (overall_mean, 1.0),
        _ => (mean_score(games), (count / (count - 1.0)).sqrt()),
    };
    games
        .iter()
        .map(move |game| (f64::from(game.score) - centre) * scale)
}
