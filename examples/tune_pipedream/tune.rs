//! Tunes all weights at once by simultaneous perturbation (SPSA): each seed is played twice, with
//! every knot nudged one way at random and then the other, and the knots move towards the winner.

use std::ops::RangeInclusive;

use tilejudge::games::Game;
use tilejudge::games::pipedream::PipeDream;

use crate::games::{self, Player};
use crate::planner::random::Random;
use crate::planner::weights::{Knots, Schedule, TUNED};

/// Each weight's first knots, and the nudge for each. A nudge of 0 holds a knot where it is.
pub const START: [(&str, Knots, Knots); TUNED.len()] = [
    ("temperature", [1.7, 1.5, 0.95], [0.4, 0.3, 0.2]),
    ("sampling_temperature", [1.45, 1.35, 1.2], [0.0; 3]),
    ("unplaced", [0.6, 0.6, 0.0], [0.35, 0.35, 0.3]),
    ("unplaced_cross", [1.2, 1.05, 1.0], [0.7, 0.6, 0.6]),
    ("in_view", [0.2, 0.3, -0.1], [0.4, 0.35, 0.3]),
    ("cross_in_view", [0.8; 3], [0.6; 3]),
    ("blocked", [1.0, 1.0, 0.2], [0.7, 0.5, 0.4]),
    ("open_tail", [1.1; 3], [0.0, 0.5, 0.5]),
    ("overflow", [2.7, 2.85, 3.0], [0.6, 0.5, 0.2]),
    ("mean_overflow", [0.8, 0.65, 0.42], [0.4, 0.35, 0.25]),
    ("late", [53.0; 3], [15.0, 15.0, 0.0]),
    ("risk", [15.0; 3], [6.0; 3]),
    ("risk_fading", [0.0; 3], [0.025; 3]),
    ("empty", [0.0, -0.22, -0.15], [0.5, 0.4, 0.3]),
    ("empty_pair", [-0.09, -0.065, -0.02], [0.08, 0.07, 0.1]),
    ("empty_inner", [0.12; 3], [0.2; 3]),
    ("stopping", [0.9; 3], [0.0, 0.0, 0.8]),
    ("foresight", [0.75; 3], [0.0; 3]),
    ("margin", [1.2; 3], [0.0; 3]),
];

/// The part of a nudge that a knot moves for each point by which one game beat the other.
const RATE: f32 = 0.0015;
/// A wider gap between the two games is mostly luck, and counts as this.
const WIDEST_GAP: f64 = 25.0;

/// Returns the mean of the weights over the second half of the run.
pub fn tune(seeds: RangeInclusive<u64>, effort: u32) -> Schedule {
    let names = TUNED.map(|(name, _)| name);
    assert_eq!(
        START.map(|(name, ..)| name),
        names,
        "START must list the weights in order"
    );
    let mut schedule: Schedule = START.map(|(name, knots, _)| (name, knots));
    let mut mean = schedule;
    let halfway = seeds.start().midpoint(*seeds.end());
    let mut random = Random::new(*seeds.start());
    for seed in seeds {
        let nudges = START.map(|(_, _, sizes)| sizes.map(|size| [size, -size][random.below(2)]));
        let [up, down] = [1.0, -1.0].map(|way| {
            let schedule = moved(schedule, &nudges, way);
            games::play(
                &Player { effort, schedule },
                &PipeDream::GENERATORS[0],
                seed,
            )
            .skill()
        });
        let gap = (up - down).clamp(-WIDEST_GAP, WIDEST_GAP) as f32;
        schedule = moved(schedule, &nudges, RATE * gap);

        let news = std::array::from_fn(|weight| {
            [0, 1, 2].map(|knot| schedule[weight].1[knot] - mean[weight].1[knot])
        });
        mean = moved(mean, &news, 1.0 / (seed.saturating_sub(halfway) + 1) as f32);
        if seed % 100 == 0 {
            eprintln!("seed {seed}");
        }
    }
    mean
}

fn moved(mut schedule: Schedule, steps: &[Knots; TUNED.len()], times: f32) -> Schedule {
    for ((_, knots), steps) in schedule.iter_mut().zip(steps) {
        for (knot, step) in knots.iter_mut().zip(steps) {
            *knot += times * step;
        }
    }
    schedule
}
