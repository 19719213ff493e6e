//! Goes over a self-play game, from its end to its start, to find the network's errors.
//!
//! A position should be worth what the next one is, less the luck of the tile between them. Its
//! error is the TD error of that step and, fading, of the later ones: the method called TD(lambda).

use tilejudge::bots::pipedream::planner::board::TILES;
use tilejudge::bots::pipedream::planner::network::{
    Activations, CORRECTION, HINT, LEAST_UNCERTAINTY, Network, UNCERTAINTY, WHOLE_LUCK,
};
use tilejudge::bots::simd::Instructions;

use crate::gradient::Gradient;
use crate::luck::{EVEN, MISSED_LUCK, STAKES};
use crate::self_play::{GameRecord, Sample};

/// What each later TD error counts for, as a part of the one before: the lambda.
const LAMBDA: f32 = 0.6;
/// An error counts for at most this many times what was expected.
const GREATEST_ERROR: f32 = 15.0;
/// What the errors of each output count for.
const VALUE_WEIGHT: f32 = 3.0;
const UNCERTAINTY_WEIGHT: f32 = 0.3;
const LUCK_WEIGHT: f32 = 1.5;
const HINT_WEIGHT: f32 = 0.5;
/// The positions in one graph. They share the fetching of the weights, and must fit in the cache.
const SIDE_BY_SIDE: usize = 6;

/// Sums over the games studied, to show how learning goes.
#[derive(Default)]
pub struct Progress {
    pub games: f32,
    pub samples: f32,
    /// The score, less luck, had every move been the best one.
    pub skill: f32,
    /// The sizes of the TD errors.
    pub td_error: f32,
}

/// How far the network was off in one sample, in points.
struct Errors {
    td_error: f32,
    /// The TD error, and those that followed.
    error: f32,
    /// The luck that `WHOLE_LUCK` did not foresee.
    unguessed: f32,
}

pub struct TdLearner {
    activations: Activations,
    pub progress: Progress,
}

impl TdLearner {
    pub fn new() -> Self {
        TdLearner {
            activations: Activations::new(),
            progress: Progress::default(),
        }
    }

    /// Adds the game's errors to `gradient`, if there is one, and to `progress`.
    #[inline(always)]
    pub fn study(
        &mut self,
        cpu: Instructions,
        network: &Network,
        record: &GameRecord,
        mut gradient: Option<&mut Gradient>,
    ) {
        let (mut next_value, mut error) = (record.score, 0.0);
        let mut skill = record.score - record.opening_luck;
        for samples in record.samples.rchunks(SIDE_BY_SIDE) {
            let it = &mut self.activations;
            it.graph.clear();
            for sample in samples {
                it.graph.add(&sample.observation);
            }
            network.run(cpu, it);
            if let Some(gradient) = &mut gradient {
                network.add_hints(cpu, it);
                gradient.prepare(it);
            }
            for (position, sample) in samples.iter().enumerate().rev() {
                let value = sample.observation.points + it.read(CORRECTION, position);
                let luck = sample.draw.luck(it, position);
                let td_error = next_value + sample.regret - luck - value;
                error = td_error + LAMBDA * error;
                next_value = value;
                if let Some(gradient) = &mut gradient {
                    let unguessed = luck - it.luck(WHOLE_LUCK, position, sample.draw.tile, &EVEN);
                    let misses = Errors {
                        td_error,
                        error,
                        unguessed,
                    };
                    set_slope_value(it, position, sample, &misses, gradient);
                    set_slope_hints(it, position, sample, gradient);
                }
                skill += sample.regret - luck;
                self.progress.samples += 1.0;
                self.progress.td_error += td_error.abs();
            }
            if let Some(gradient) = &mut gradient {
                gradient.add(cpu, it);
            }
        }
        self.progress.games += 1.0;
        self.progress.skill += skill;
    }
}

/// Errors are measured against the uncertainty, or the few risky positions would outweigh the rest.
#[inline(always)]
fn set_slope_value(
    it: &Activations,
    position: usize,
    sample: &Sample,
    misses: &Errors,
    gradient: &mut Gradient,
) {
    let uncertainty = it.uncertainty(position);
    let relative = |error: f32| (error / uncertainty).clamp(-GREATEST_ERROR, GREATEST_ERROR);
    gradient.set_slope(CORRECTION, position, -VALUE_WEIGHT * relative(misses.error));
    let overdone = (1.0 - LEAST_UNCERTAINTY / uncertainty) * (1.0 - relative(misses.error).abs());
    gradient.set_slope(UNCERTAINTY, position, UNCERTAINTY_WEIGHT * overdone);

    let [missed, whole] =
        [misses.td_error, misses.unguessed].map(|miss| -LUCK_WEIGHT * relative(miss));
    // A large draw is clipped, as a large error is.
    gradient.set_slope(
        STAKES,
        position,
        missed * sample.draw.evaluated.clamp(-4.0, 4.0) * 0.3,
    );
    for (tile, chance) in EVEN.into_iter().enumerate() {
        let part = f32::from(tile == sample.draw.tile) - chance;
        gradient.set_slope(MISSED_LUCK, position * TILES + tile, part * missed);
        gradient.set_slope(WHOLE_LUCK, position * TILES + tile, part * whole);
    }
}

/// Only the differences between the hints of one position matter.
#[inline(always)]
fn set_slope_hints(it: &Activations, position: usize, sample: &Sample, gradient: &mut Gradient) {
    let hints = || sample.hints.iter().flatten();
    let miss = |&(cell, target): &(u8, f32)| it.hint(position, cell.into()) - target;
    let count = hints().count() as f32;
    let mean = hints().map(miss).sum::<f32>() / count;
    let error = |hint| HINT_WEIGHT * (miss(hint) - mean).clamp(-1.0, 1.0);
    // Centred again, or the clamping would push all hints one way for ever.
    let push = hints().map(error).sum::<f32>() / count;
    for hint in hints() {
        if let Some(row) = it.graph.row_of(position, hint.0.into()) {
            gradient.set_slope(HINT, row, error(hint) - push);
        }
    }
}
