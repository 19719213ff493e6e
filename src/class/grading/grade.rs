//! From a bot's games to its grade.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

use super::figure;
use crate::records::{Anchor, GameResult, Part, Rubric, RunFile};
use crate::reports::Summary;
use crate::reports::standings_csv::round;
use crate::statistics::Interval;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Grade {
    /// The parts less the late penalty, or else the override.
    pub total: f64,
    /// Where the total would lie on other seeds, with 95% confidence. It needs two seeds.
    pub interval: Option<Interval>,
    /// In the rubric's order. Empty if an override is all there is.
    pub parts: Vec<PartGrade>,
    /// The points that lateness cost.
    pub late_penalty: f64,
    pub is_override: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PartGrade {
    pub name: String,
    pub mean: f64,
    pub zero_at: f64,
    pub full_at: f64,
    pub points: f64,
}

impl Grade {
    /// The same parts, under a total that staff have set.
    pub fn overridden(self, total: f64) -> Self {
        let total = round(total);
        let (low, high) = (total, total);
        Self {
            total,
            interval: Some(Interval { low, high }),
            is_override: true,
            ..self
        }
    }
}

/// A rubric, with its anchors worked out on a run's deals.
pub struct Grader<'a> {
    run: &'a RunFile,
    rubric: &'a Rubric,
    /// For each part, `zero_at` and `full_at` on each seed.
    anchors: Vec<[Vec<f64>; 2]>,
    /// The half-width of a 95% interval, in standard deviations of one seed.
    margin: Option<f64>,
}

impl<'a> Grader<'a> {
    /// Fails if a baseline lacks a game, or if its scores leave a part with no range.
    pub fn new(summary: &Summary<'a>, rubric: &'a Rubric, seeds: usize) -> Result<Self> {
        let (run, mut anchors) = (summary.run, Vec::new());
        for part in &rubric.parts {
            let name = &part.name;
            let generators = run.generators.iter().filter(|it| part.counts(&it.name));
            let deals = generators.count() * seeds;
            ensure!(deals > 0, "the part `{name}` has no games");
            let on_each_seed = |anchor: &Anchor| match anchor {
                Anchor::Score(score) => Ok(vec![*score; seeds]),
                Anchor::Bot(label) => {
                    let own = summary.games_of(label);
                    ensure!(
                        own.iter().filter(|it| part.counts(&it.generator)).count() >= deals,
                        "the part `{name}` needs every game of {label}: play them with `tournament --resume`"
                    );
                    Ok(means_by_seed(run, part, own))
                }
            };
            let (zero, full) = (on_each_seed(&part.zero_at)?, on_each_seed(&part.full_at)?);
            ensure!(
                mean(&full) > mean(&zero),
                "the part `{name}`: on these deals full_at ({}) is {}, which is not above zero_at ({}), \
                 which is {}: change the rubric, and give it to `report --rubric`",
                part.full_at,
                figure(mean(&full)),
                part.zero_at,
                figure(mean(&zero)),
            );
            anchors.push([zero, full]);
        }
        let student = StudentsT::new(0.0, 1.0, seeds as f64 - 1.0).ok();
        let student = student.filter(|_| run.generators.iter().any(|it| it.seeded));
        Ok(Self {
            run,
            rubric,
            anchors,
            margin: student.map(|it| it.inverse_cdf(0.975) / (seeds as f64).sqrt()),
        })
    }

    /// Grades a bot that has played every deal.
    pub fn grade(&self, games: &[&GameResult], is_late: bool) -> Grade {
        // A bot that never made a move earns nothing, even where a mean of 0 would.
        let has_moved = games.iter().any(|game| game.turns > 0);
        let (mut parts, mut low, mut high) = (Vec::new(), 0.0, 0.0);
        for (part, [zero, full]) in self.rubric.parts.iter().zip(&self.anchors) {
            let own = means_by_seed(self.run, part, games);
            let (zero_at, full_at) = (mean(zero), mean(full));
            let share = (mean(&own) - zero_at) / (full_at - zero_at);
            let points = |share: f64| match has_moved {
                true => round(part.points * share.clamp(0.0, 1.0)),
                false => 0.0,
            };
            // Each seed is measured against the anchors on that seed, so luck that a baseline shares cancels.
            let residuals = (own.iter().zip(zero).zip(full))
                .map(|((own, zero), full)| own - zero - share * (full - zero));
            let margin = self.margin.unwrap_or(0.0) * residuals.std_dev() / (full_at - zero_at);
            low += points(share - margin);
            high += points(share + margin);
            parts.push(PartGrade {
                name: part.name.clone(),
                mean: mean(&own),
                zero_at,
                full_at,
                points: points(share),
            });
        }
        // Each part is rounded, so that the parts as they are written add up to the total.
        let earned: f64 = parts.iter().map(|part| part.points).sum();
        let kept = 1.0 - self.rubric.late_penalty * f64::from(is_late);
        let [total, low, high] = [earned, low, high].map(|points| round(points * kept));
        Grade {
            total,
            interval: self.margin.map(|_| Interval { low, high }),
            parts,
            late_penalty: round(earned - total),
            is_override: false,
        }
    }
}

/// The mean of the games that a part counts, for each seed in order.
fn means_by_seed(run: &RunFile, part: &Part, games: &[&GameResult]) -> Vec<f64> {
    let mut scores = BTreeMap::<u64, Vec<f64>>::new();
    for game in games.iter().filter(|game| part.counts(&game.generator)) {
        (scores.entry(game.seed).or_default()).push(run.fault_score.score(game).into());
    }
    scores.values().map(|scores| mean(scores)).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
