//! Evolution strategies: play one stream twice, with the weights nudged one way and then the
//! opposite way, and step towards the better game.
//!
//! Two things make thousands of weights tractable. The features overlap heavily, so nudges are
//! shaped to disturb the ranking of rival moves equally in every direction. And a nudge is drawn
//! for the features only; the signals that the games met say which weights get the credit.

use crate::moments::{Factor, Moments};
use crate::planner::Planner;
use crate::planner::context::SIGNALS;
use crate::planner::evaluation::{FEATURES, POINT};
use crate::planner::settings::Breadth;
use crate::planner::vector::Instructions;
use crate::planner::weights::Weights;
use crate::{describe, games, guess, streams};
use anyhow::Context;
use std::fs;
use std::path::PathBuf;
use tilejudge::bot::Start;
use tilejudge::games::generator::Draws;

/// The pairs of games between reports.
const ROUND: usize = 2000;
/// The games, at the start of each round, on which features and signals are sampled.
const SAMPLED_GAMES: usize = 100;
/// The first three signals: always on, progress and its square. Each gets a nudge of its own, so
/// that the opening can be tuned apart from the end. These are the sizes of those nudges, and the
/// scales that give the signals a mean square of about 1.
const PHASES: [(f64, f64); 3] = [(1.0, 1.0), (0.5, 1.7), (0.4, 2.2)];
/// A larger difference between a pair's scores is an accident, and is cut to this.
const LARGEST_DIFFERENCE: f64 = 200.0;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write the weights, after every round
    #[arg(long)]
    out: PathBuf,
    /// Weights to go on from, in place of the first guess
    #[arg(long)]
    from: Option<PathBuf>,
    /// How many rounds to play, of 2000 pairs of games each
    #[arg(long, default_value_t = 30)]
    rounds: usize,
    /// How many points a nudge moves a move's worth against a rival's
    #[arg(long, default_value_t = 2.5)]
    nudge: f64,
    /// The part of a nudge that is kept for each point that it gained, in the first round
    #[arg(long, default_value_t = 1.8e-4)]
    rate: f64,
    /// Slows the learning of what depends on a signal; lower is faster and noisier
    #[arg(long, default_value_t = 0.1)]
    caution: f64,
    /// Picks the streams and the nudges
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut weights = match &args.from {
        Some(path) => describe::read(path)?,
        None => guess::weights(),
    };
    // The weights wander with the noise of the scores. Their mean, with recent ones counting most,
    // wanders less, and is the result.
    let mut average = weights.clone();
    let mut draws = Draws::new(args.seed);
    let mut samples = Samples {
        rivals: Moments::new(FEATURES),
        signals: Moments::new(SIGNALS),
    };
    for round in 0..args.rounds {
        let plain = samples.add_games(&average, &mut draws);
        let tuner = Tuner {
            // The ridge keeps rare features, and near copies, from getting huge nudges.
            rivals: samples.rivals.factor(|_, entry| 0.02 * entry + 0.05),
            signals: (samples.signals).factor(|index, _| args.caution * index.min(1) as f64),
            nudge: args.nudge * f64::from(POINT) / (FEATURES as f64).sqrt(),
        };
        let rate = args.rate / (1.0 + round as f64 / 4.0).sqrt();
        let mut nudged = 0.0;
        for pair in 0..ROUND {
            nudged += tuner.step(&mut weights, rate, &mut draws) / ROUND as f64;
            let share = 4.0 / (round * ROUND + pair + 4) as f32;
            let means = average.0.as_flattened_mut().iter_mut();
            (means.zip(weights.0.as_flattened()))
                .for_each(|(mean, it)| *mean += share * (it - *mean));
        }
        println!(
            "round {}: {plain:.0} before it, {nudged:.0} when nudged",
            round + 1
        );
        fs::write(&args.out, describe::text(&describe::names(), &average))
            .with_context(|| format!("cannot write {}", args.out.display()))?;
    }
    Ok(())
}

/// Plays a stream with no look-ahead, and calls `watch` after each move.
fn play(weights: &Weights, stream: u64, mut watch: impl FnMut(&mut Planner)) -> f64 {
    let start = Start::new("pentocity", "standard", 1);
    let mut planner = Planner::with(&start, 1, weights, Instructions::detect());
    // Among other shapes, tiny factories have no comb to rely on, nor I and X their stripes, so
    // the weights must learn them too.
    planner.settings.breadth = Breadth::QUICK;
    planner.settings.comb = false;
    planner.settings.stripes_beside_crosses = false;
    let requests = streams::stream(stream);
    games::play(&mut planner, "standard", requests, |planner, _| {
        watch(planner)
    })
    .into()
}

fn signals(planner: &Planner) -> [f64; SIGNALS] {
    planner.context.expect("a move was made").0.map(f64::from)
}

struct Samples {
    /// How the features of the best move differ from those of its rivals.
    rivals: Moments,
    signals: Moments,
}

impl Samples {
    /// Returns the games' mean score.
    fn add_games(&mut self, weights: &Weights, draws: &mut Draws) -> f64 {
        let mut total = 0.0;
        for _ in 0..SAMPLED_GAMES {
            total += play(weights, draws.below(u64::MAX), |planner| {
                if draws.below(32) == 0 {
                    self.add_turn(planner);
                }
            });
        }
        total / SAMPLED_GAMES as f64
    }

    fn add_turn(&mut self, planner: &mut Planner) {
        self.signals.add(&signals(planner));
        let piece = planner.forecast.latest();
        let search = &mut planner.search;
        let best = (search.best_moves(&planner.position, piece, &Breadth::QUICK, 8)).to_vec();
        let mut changes = (best.iter()).map(|it| describe::changes(planner, piece, &it.tried));
        let first = changes.next().unwrap_or_default();
        for rival in changes {
            let difference: Vec<f64> = rival.iter().zip(&first).map(|(a, b)| a - b).collect();
            self.rivals.add(&difference);
        }
    }
}

struct Tuner {
    rivals: Factor,
    signals: Factor,
    nudge: f64,
}

impl Tuner {
    /// Plays one pair of games, and returns their mean score.
    fn step(&self, weights: &mut Weights, rate: f64, draws: &mut Draws) -> f64 {
        let nudges = PHASES.map(|_| {
            let noise = (0..FEATURES).map(|_| draws.pick(&[-self.nudge, self.nudge]));
            self.rivals.shape(noise.collect())
        });
        let stream = draws.below(u64::MAX);
        // For each phase, the signals that were met while it was on.
        let (mut met, mut turns) = ([[0.0; SIGNALS]; PHASES.len()], 0.0);
        let [ahead, behind] = [1.0, -1.0].map(|sign| {
            let mut nudged = weights.clone();
            for (phase, (size, scale)) in PHASES.into_iter().enumerate() {
                for (row, nudge) in nudged.0.iter_mut().zip(&nudges[phase]) {
                    row[phase] += (sign * size * scale * nudge) as f32;
                }
            }
            play(&nudged, stream, |planner| {
                let signals = signals(planner);
                for (phase, met) in met.iter_mut().enumerate() {
                    let strength = signals[phase] * PHASES[phase].1;
                    (met.iter_mut().zip(signals)).for_each(|(sum, it)| *sum += strength * it);
                }
                turns += 1.0;
            })
        });
        let gain = (ahead - behind).clamp(-LARGEST_DIFFERENCE, LARGEST_DIFFERENCE) / 2.0;
        for (nudges, met) in nudges.iter().zip(met) {
            let credits = self.signals.solve(&met);
            for (row, nudge) in weights.0.iter_mut().zip(nudges) {
                for (weight, credit) in row.iter_mut().zip(&credits) {
                    *weight += (rate * gain * nudge * credit / turns) as f32;
                }
            }
        }
        (ahead + behind) / 2.0
    }
}
