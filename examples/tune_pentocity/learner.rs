//! Fits the weights to lessons, by gradient descent with Adam.

use crate::lessons::{Lesson, Scene};
use crate::planner::features::{CONTEXT_FEATURES, RADIUS, SIGHT};
use crate::planner::symmetry::Sharing;
use crate::planner::vector::UNITS;
use crate::planner::weights::{
    ANY_PATTERN, ANY_TERRAIN, BIAS, FILE_SCALE, OUTPUTS, ROWS, Row, SEEN, Weights, row_of,
};
use tilejudge::games::generator::Draws;

/// The sets of weights other than the first learn at this part of its rate.
const CONTEXT_RATE: f32 = 0.5;
/// The pull towards zero, against a full step of 1.
const DECAY: f32 = 0.01;
/// A gradient much smaller than this gets less than a full step.
const FLOOR: f32 = 0.2;
/// How fast the running mean follows the weights.
const AVERAGING: f32 = 0.001;

const ZERO: Row = [0.0; UNITS];

pub fn zero_weights() -> Weights {
    Weights(vec![0.0; CONTEXT_FEATURES * Sharing::get().count])
}

/// Small random weights that value every cell at about a point.
pub fn initial_weights(draws: &mut Draws) -> Weights {
    let mut weights = zero_weights();
    let mut noise = |size: f32| size * (draws.below(2001) as f32 / 1000.0 - 1.0);
    let mut set = |row: usize, unit: usize, weight| {
        weights.0[usize::from(Sharing::get().numbers[row][unit])] = weight;
    };
    for unit in 2..UNITS {
        for row in 0..BIAS {
            let seen = row % SEEN;
            let distance = (seen / SIGHT).abs_diff(RADIUS) + (seen % SIGHT).abs_diff(RADIUS);
            set(row, unit, noise(0.4 / (1 + distance) as f32));
        }
        set(BIAS, unit, 0.2 + noise(0.2));
        set(ANY_PATTERN, unit, noise(0.02));
    }
    set(BIAS, 1, 1.0);
    set(ANY_PATTERN, 1, 0.9);
    weights
}

pub fn to_bytes(weights: &Weights) -> Vec<u8> {
    let integers = weights.0.iter().map(|it| (it * FILE_SCALE).round() as i16);
    integers.flat_map(i16::to_le_bytes).collect()
}

pub struct Learner {
    pub weights: Weights,
    /// A running mean of `weights`, which has less noise and plays better.
    pub average: Weights,
    gradient: Weights,
    momentum: Weights,
    variance: Weights,
    steps: i32,
    /// The network in one lesson's context, and its gradient.
    free: Vec<f32>,
    network: Vec<Row>,
    slopes: Vec<Row>,
    /// Each sample of a scene: its activations and its value.
    forward: Vec<(Row, f32)>,
}

impl Learner {
    pub fn new(weights: Weights) -> Self {
        Learner {
            average: weights.clone(),
            weights,
            gradient: zero_weights(),
            momentum: zero_weights(),
            variance: zero_weights(),
            steps: 0,
            free: Vec::new(),
            network: vec![ZERO; ROWS],
            slopes: vec![ZERO; ROWS],
            forward: Vec::new(),
        }
    }

    /// Adds a lesson's gradient.
    #[inline(always)]
    pub fn study(&mut self, lesson: &Lesson, own_error: f32) {
        self.blend(lesson);
        self.slopes.fill(ZERO);
        for scene in lesson.scenes.iter().filter(|it| !it.samples.is_empty()) {
            self.study_scene(lesson, scene, own_error);
        }
        for (own, shared) in shared_rows() {
            let slope = self.slopes[own];
            add_scaled(&mut self.slopes[shared], &slope, 1.0);
        }
        self.free.fill(0.0);
        for (numbers, slopes) in Sharing::get().numbers.iter().zip(&self.slopes) {
            if *slopes != ZERO {
                for (&number, slope) in numbers.iter().zip(slopes) {
                    self.free[usize::from(number)] += slope;
                }
            }
        }
        let sets = self.gradient.0.chunks_exact_mut(self.free.len());
        for (set, &feature) in sets.zip(&lesson.context.0) {
            for (sum, slope) in set.iter_mut().zip(&self.free) {
                *sum += feature * slope;
            }
        }
    }

    #[inline(always)]
    fn blend(&mut self, lesson: &Lesson) {
        self.weights.blend(&lesson.context, &mut self.free);
        for (index, row) in self.network.iter_mut().enumerate() {
            *row = row_of(&self.free, index);
        }
        for (own, shared) in shared_rows() {
            let row = self.network[shared];
            add_scaled(&mut self.network[own], &row, 1.0);
        }
    }

    /// The error is mostly that of the scene's sum, because moves are chosen on sums. A little is
    /// each cell's own, which keeps single values meaningful.
    #[inline(always)]
    fn study_scene(&mut self, lesson: &Lesson, scene: &Scene, own_error: f32) {
        let samples = &lesson.samples[scene.samples.clone()];
        let mut error = -scene.target;
        self.forward.clear();
        for sample in samples {
            let mut units = self.network[BIAS];
            for &input in &lesson.inputs[sample.inputs.clone()] {
                add_scaled(&mut units, &self.network[usize::from(input)], 1.0);
            }
            let (weights, mut sums) = (&self.network[sample.output], [0.0; 8]);
            units = units.map(|unit| if unit > 0.0 { unit } else { 0.0 });
            for (units, weights) in units.chunks_exact(8).zip(weights.chunks_exact(8)) {
                for lane in 0..8 {
                    sums[lane] += units[lane] * weights[lane];
                }
            }
            let value = sums.iter().sum();
            error += value;
            self.forward.push((units, value));
        }
        // A small scene takes a larger share of its error for each cell, but not in proportion.
        let pooled = error / (samples.len() as f32 * 0.5 + 20.0);
        for (sample, (units, value)) in samples.iter().zip(&self.forward) {
            let error = scene.weight * (pooled + own_error * (value - sample.target));
            add_scaled(&mut self.slopes[sample.output], units, error);
            let (mut back, output) = (ZERO, &self.network[sample.output]);
            for unit in 0..UNITS {
                back[unit] = if units[unit] > 0.0 {
                    error * output[unit]
                } else {
                    0.0
                };
            }
            add_scaled(&mut self.slopes[BIAS], &back, 1.0);
            for &input in &lesson.inputs[sample.inputs.clone()] {
                add_scaled(&mut self.slopes[usize::from(input)], &back, 1.0);
            }
        }
    }

    /// Moves the weights against the gradient of the lessons studied since the last step.
    #[inline(always)]
    pub fn step(&mut self, rate: f32) {
        self.steps += 1;
        let warm = (self.steps as f32 / 300.0).min(1.0);
        let first_set = Sharing::get().count;
        let follow = (10.0 / self.steps as f32).clamp(AVERAGING, 1.0);
        let len = self.gradient.0.len();
        let (weights, average) = (&mut self.weights.0[..len], &mut self.average.0[..len]);
        let (momentum, variance) = (&mut self.momentum.0[..len], &mut self.variance.0[..len]);
        for (index, gradient) in self.gradient.0.iter_mut().enumerate() {
            // The tiny terms keep idle weights clear of subnormal numbers, which are slow.
            momentum[index] += 0.2 * (*gradient - momentum[index]) + 1e-20;
            variance[index] += 0.002 * (*gradient * *gradient - variance[index]) + 1e-20;
            let pull = momentum[index] / (variance[index].sqrt() + FLOOR) + DECAY * weights[index];
            let rate = rate * warm * if index < first_set { 1.0 } else { CONTEXT_RATE };
            weights[index] = (weights[index] - rate * pull).clamp(-7.9, 7.9);
            average[index] += follow * (weights[index] - average[index]);
            *gradient = 0.0;
        }
    }
}

/// Each row that has a shared row added to it, and that row.
#[inline(always)]
fn shared_rows() -> impl Iterator<Item = (usize, usize)> {
    let inputs = (0..ANY_TERRAIN).map(|row| (row, ANY_TERRAIN + row % SEEN));
    inputs.chain((OUTPUTS..ROWS).map(|row| (row, ANY_PATTERN)))
}

#[inline(always)]
fn add_scaled(sum: &mut Row, row: &Row, scale: f32) {
    for unit in 0..UNITS {
        sum[unit] += scale * row[unit];
    }
}
