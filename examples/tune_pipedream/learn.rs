//! Learns the weights by policy iteration: play a batch of games, fit the weights to what the
//! moves picked by chance gained or lost, and play the next batch with them.

use std::ops::RangeInclusive;

use crate::games::Player;
use crate::least_squares::{LeastSquares, Row, predict};
use crate::planner::grid::{TILES, WIDTH};
use crate::planner::judge::{
    HALF_WIDTH, PHASES, Phased, TRAITS, Weights, phase_parts, spot_fading,
};
use crate::practice::{self, Lesson};

const BATCH: usize = 1_000;
/// What is left of a lesson after each batch, since it was learnt under older weights.
const MEMORY: f64 = 0.96;
/// How hard a trait's weights are drawn to 0, and those of neighbouring phases to each other. Both
/// count as so many lessons.
const SHRINKING: f64 = 2_000.0;
const SMOOTHING: f64 = 8_000.0;
/// The same for a spot, which few lessons touch.
const SPOT_SHRINKING: f64 = 150.0;
/// The earlier surprises that the baseline sees. They give away the noise in this turn's appraisal.
const HISTORY: usize = 5;

/// Inputs are laid out phase by phase: the appraisal and the traits. The spots follow.
const STRIDE: usize = 1 + TRAITS;
const SPOTS: usize = TILES * WIDTH * HALF_WIDTH;
const FIRST_SPOT: usize = PHASES.len() * STRIDE;

/// Learns the weights from nothing.
pub fn learn(mut player: Player, seeds: RangeInclusive<u64>, mut show: impl FnMut(&Weights)) {
    player.weights.appraisal = [1.0; PHASES.len()];
    player
        .weights
        .traits
        .iter_mut()
        .for_each(|(_, phased)| *phased = Phased::default());
    player.weights.spots = Default::default();
    let (mut fit, mut baseline) = (LeastSquares::new(FIRST_SPOT + SPOTS), Baseline::new());
    let mut lessons = 0.0;
    for batch in seeds.collect::<Vec<_>>().chunks(BATCH) {
        fit.fade(MEMORY);
        lessons *= MEMORY;
        for (lesson, gain) in baseline.gains(&player, batch) {
            fit.add(&trait_row(&lesson), gain);
            lessons += 1.0;
        }
        let fitted = restrained(fit.clone(), lessons).solve();
        let weights = &mut player.weights;
        weights.appraisal = phased(&fitted, 0);
        for (index, (_, weight)) in weights.traits.iter_mut().enumerate() {
            *weight = phased(&fitted, 1 + index);
        }
        let spots = weights.spots.as_flattened_mut().as_flattened_mut();
        for (spot, &weight) in spots.iter_mut().zip(&fitted[FIRST_SPOT..]) {
            *spot = rounded(weight);
        }
        show(weights);
    }
}

/// Predicts an outcome from all that was known before the move was picked. Taking that off leaves
/// the effect of the move, with half the noise.
struct Baseline(LeastSquares);

impl Baseline {
    const INPUTS: usize = PHASES.len() * (1 + HISTORY + TRAITS);

    fn new() -> Self {
        Baseline(LeastSquares::new(Self::INPUTS))
    }

    /// Plays the seeds. Returns each lesson, with the points that its move gained on the mean choice.
    fn gains(&mut self, player: &Player, seeds: &[u64]) -> Vec<(Lesson, f64)> {
        self.0.fade(MEMORY);
        let (mut rows, mut skill) = (Vec::new(), 0.0);
        for &seed in seeds {
            let (lessons, score) = practice::play(player, seed);
            skill += score / seeds.len() as f64;
            let mut known = [0.0; 1 + HISTORY + TRAITS];
            known[0] = 1.0;
            for lesson in lessons {
                for (index, mean) in known[1 + HISTORY..].iter_mut().enumerate() {
                    *mean = lesson.mean(|choice| choice.traits[index]);
                }
                let row = by_phase(&lesson, &known);
                self.0.add(&row, lesson.outcome.into());
                known[1..=HISTORY].rotate_right(1);
                known[1] = lesson.surprise;
                rows.push((lesson, row));
            }
        }
        eprintln!(
            "up to seed {}: {skill:.2} less luck, while exploring",
            seeds[seeds.len() - 1]
        );

        let mut fit = self.0.clone();
        (0..Self::INPUTS).for_each(|index| fit.pull(index, 0.0, 1.0));
        let weights = fit.solve();
        // With the grid full, the planner goes by the appraisal alone.
        rows.retain(|(lesson, _)| lesson.empty_cells > 0);
        let with_gain = |(lesson, row): (Lesson, Row)| {
            let gain = f64::from(lesson.edge(|choice| choice.points) + lesson.outcome)
                - predict(&row, &weights);
            (lesson, gain)
        };
        rows.into_iter().map(with_gain).collect()
    }
}

fn trait_row(lesson: &Lesson) -> Row {
    let edges: [f32; STRIDE] = std::array::from_fn(|index| match index {
        0 => lesson.edge(|choice| choice.points),
        _ => lesson.edge(|choice| choice.traits[index - 1]),
    });
    let mut row = by_phase(lesson, &edges);
    let mut spots: Vec<usize> = lesson.choices.iter().map(|choice| choice.spot).collect();
    spots.sort_unstable();
    spots.dedup();
    for spot in spots {
        let edge = lesson.edge(|choice| f32::from(choice.spot == spot));
        row.push((
            FIRST_SPOT + spot,
            f64::from(edge * spot_fading(lesson.empty_cells)),
        ));
    }
    row
}

/// Shares `inputs` out between the phases that the lesson lies between.
fn by_phase(lesson: &Lesson, inputs: &[f32]) -> Row {
    let mut row = Row::new();
    for (phase, part) in phase_parts(lesson.empty_cells).into_iter().enumerate() {
        let shared = inputs.iter().map(|&input| f64::from(part * input));
        row.extend(
            (phase * inputs.len()..)
                .zip(shared)
                .filter(|&(_, input)| input != 0.0),
        );
    }
    row
}

/// Adds the pulls that keep noise out of the weights, each scaled to the size of its trait.
fn restrained(mut fit: LeastSquares, lessons: f64) -> LeastSquares {
    for input in 0..STRIDE {
        let indices = (input..FIRST_SPOT).step_by(STRIDE);
        let squares: f64 = indices.clone().map(|index| fit.sum_of_squares(index)).sum();
        let variance = squares / lessons + 1e-6;
        for index in indices {
            fit.pull(
                index,
                if input == 0 { 1.0 } else { 0.0 },
                SHRINKING * variance,
            );
            if index >= STRIDE {
                fit.tie(index - STRIDE, index, SMOOTHING * variance);
            }
        }
    }
    (FIRST_SPOT..FIRST_SPOT + SPOTS).for_each(|index| fit.pull(index, 0.0, SPOT_SHRINKING));
    fit
}

fn phased(fitted: &[f64], input: usize) -> Phased {
    std::array::from_fn(|phase| rounded(fitted[phase * STRIDE + input]))
}

/// To the digits that are printed, so that the tuner plays with the weights that the planner gets.
fn rounded(weight: f64) -> f32 {
    ((weight * 1000.0).round() / 1000.0) as f32 + 0.0
}
