//! Evolution strategies: play one stream twice, with the weights nudged one way and then the
//! opposite way, and step towards the better game.
//!
//! Two things make thousands of weights tractable. The features overlap heavily, so nudges are
//! shaped to disturb the ranking of rival moves equally in every direction. And a nudge is drawn
//! for the features only; the signals that the games met say which weights get the credit.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use tilejudge::bots::pentocity::planner::evaluation::{Names, POINT, Table};
use tilejudge::games::generator::Draws;

use crate::moments::{Factor, Moments};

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
    /// How many rounds to play: 2000 pairs of games each in `train`, and 1000 in `drafts`
    #[arg(long, default_value_t = 30)]
    rounds: usize,
    /// How many points a nudge moves a choice's worth against a rival's
    #[arg(long, default_value_t = 2.5)]
    nudge: f64,
    /// The part of a nudge that is kept for each point that it gained, in the first round
    #[arg(long, default_value_t = 1.8e-4)]
    rate: f64,
    /// Slows the learning of what depends on a signal; lower is faster and noisier
    #[arg(long, default_value_t = 0.1)]
    caution: f64,
    /// Picks the games and the nudges
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// A table of `F` features by `S` signals to tune, and the games that score it.
pub trait Objective<const F: usize, const S: usize> {
    const PAIRS_PER_ROUND: usize;
    /// The first signals each get a nudge of their own. For each, this is the size of that nudge,
    /// and the scale that gives the signal a mean square of about 1.
    const NUDGED_SIGNALS: &[(f64, f64)];
    /// Keeps rare features, and near copies, from getting huge nudges.
    const RIDGE: f64;
    /// After this many rounds the learning rate has fallen by the square root of 2.
    const DECAY_ROUNDS: f64;

    fn names(&self) -> Names<F, S>;
    fn first_guess(&self) -> Table<F, S>;
    /// Plays some games to add to `samples`, and returns their mean score.
    fn sample(&self, weights: &Table<F, S>, draws: &mut Draws, samples: &mut Samples) -> f64;
    /// Plays the game that `seed` picks with each of `weights`.
    fn play_pair(&self, weights: &[Table<F, S>; 2], seed: u64) -> Pair<S>;
}

/// What the games so far say about the features and the signals.
pub struct Samples {
    /// How the features of rival choices differ.
    pub rivals: Moments,
    pub signals: Moments,
}

pub struct Pair<const S: usize> {
    pub scores: [f64; 2],
    /// For each nudged signal, the signals that were met while it was on, summed over `turns`.
    pub met: Vec<[f64; S]>,
    pub turns: f64,
}

pub fn run<const F: usize, const S: usize, O: Objective<F, S>>(
    objective: &O,
    args: &Args,
) -> anyhow::Result<()> {
    let names = objective.names();
    let mut weights = match &args.from {
        Some(path) => read(path, &names)?,
        None => objective.first_guess(),
    };
    // The weights wander with the noise of the scores. Their mean, with recent ones counting most,
    // wanders less, and is the result.
    let mut average = weights.clone();
    let mut draws = Draws::new(args.seed);
    let mut samples = Samples {
        rivals: Moments::new(F),
        signals: Moments::new(S),
    };
    for round in 0..args.rounds {
        let plain = objective.sample(&average, &mut draws, &mut samples);
        let stepper = Stepper {
            rivals: samples.rivals.factor(|_, entry| O::RIDGE * entry + 0.05),
            signals: (samples.signals).factor(|index, _| args.caution * index.min(1) as f64),
            nudge: args.nudge * f64::from(POINT) / (F as f64).sqrt(),
            rate: args.rate / (1.0 + round as f64 / O::DECAY_ROUNDS).sqrt(),
        };
        let mut nudged = 0.0;
        for pair in 0..O::PAIRS_PER_ROUND {
            nudged += stepper.step(objective, &mut weights, &mut draws) / O::PAIRS_PER_ROUND as f64;
            let share = 4.0 / (round * O::PAIRS_PER_ROUND + pair + 4) as f32;
            let means = average.0.as_flattened_mut().iter_mut();
            for (mean, weight) in means.zip(weights.0.as_flattened()) {
                *mean += share * (weight - *mean);
            }
        }
        println!(
            "round {}: {plain:.0} before it, {nudged:.0} when nudged",
            round + 1
        );
        fs::write(&args.out, average.to_text(&names))
            .with_context(|| format!("cannot write {}", args.out.display()))?;
    }
    Ok(())
}

fn read<const F: usize, const S: usize>(
    path: &Path,
    names: &Names<F, S>,
) -> anyhow::Result<Table<F, S>> {
    let name = path.display();
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
    Table::parse(&text, names)
        .map_err(|error| anyhow!("in {name}, {error}: mend it, or leave out --from"))
}

/// The sizes and shapes of one round's steps.
struct Stepper {
    rivals: Factor,
    signals: Factor,
    nudge: f64,
    rate: f64,
}

impl Stepper {
    /// Plays one pair of games, moves `weights` towards the better, and returns their mean score.
    fn step<const F: usize, const S: usize, O: Objective<F, S>>(
        &self,
        objective: &O,
        weights: &mut Table<F, S>,
        draws: &mut Draws,
    ) -> f64 {
        let draw_nudges = |_| {
            let noise = (0..F).map(|_| draws.pick(&[-self.nudge, self.nudge]));
            self.rivals.shape(noise.collect())
        };
        let nudges: Vec<Vec<f64>> = O::NUDGED_SIGNALS.iter().map(draw_nudges).collect();
        let nudged = [1.0, -1.0].map(|sign| {
            let mut nudged = weights.clone();
            for (signal, (size, scale)) in O::NUDGED_SIGNALS.iter().enumerate() {
                for (row, nudge) in nudged.0.iter_mut().zip(&nudges[signal]) {
                    row[signal] += (sign * size * scale * nudge) as f32;
                }
            }
            nudged
        });
        let pair = objective.play_pair(&nudged, draws.below(u64::MAX));
        let [ahead, behind] = pair.scores;
        let gain = (ahead - behind).clamp(-LARGEST_DIFFERENCE, LARGEST_DIFFERENCE) / 2.0;
        for (nudges, met) in nudges.iter().zip(&pair.met) {
            let credits = self.signals.solve(met);
            for (row, nudge) in weights.0.iter_mut().zip(nudges) {
                for (weight, credit) in row.iter_mut().zip(&credits) {
                    *weight += (self.rate * gain * nudge * credit / pair.turns) as f32;
                }
            }
        }
        (ahead + behind) / 2.0
    }
}
