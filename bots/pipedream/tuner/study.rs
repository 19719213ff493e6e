//! Goes over a practice game, from its end to its start, to find the network's errors.
//!
//! A position should be worth what the next one is, less the luck of the tile between them. Its
//! error is the surprise of that step and, fading, of the later ones: the method called TD(lambda).

use crate::gradient::Gradient;
use crate::luck::{EVEN, MISSED_LUCK, STAKES};
use crate::planner::grid::TILES;
use crate::planner::network::{
    Activity, CORRECTION, DOUBT, HINT, LEAST_DOUBT, Network, WHOLE_LUCK,
};
use crate::planner::vector::Instructions;
use crate::practice::{Lesson, Record};

/// What each later surprise counts for, as a part of the one before: the lambda.
const PATIENCE: f32 = 0.6;
/// An error counts for at most this many times what was expected.
const GREATEST_ERROR: f32 = 15.0;
/// What the errors of each output count for.
const VALUE_WEIGHT: f32 = 3.0;
const DOUBT_WEIGHT: f32 = 0.3;
const LUCK_WEIGHT: f32 = 1.5;
const HINT_WEIGHT: f32 = 0.5;
/// The positions in one graph. They share the fetching of the weights, and must fit in the cache.
const SIDE_BY_SIDE: usize = 6;

/// Sums over the games studied, to show how learning goes.
#[derive(Default)]
pub struct Progress {
    pub games: f32,
    pub lessons: f32,
    /// The score, less luck, had every move been the best one.
    pub skill: f32,
    /// The sizes of the surprises.
    pub surprise: f32,
}

/// How far the network was off in one lesson, in points.
struct Misses {
    surprise: f32,
    /// The surprise, and those that followed.
    error: f32,
    /// The luck that `WHOLE_LUCK` did not foresee.
    unguessed: f32,
}

pub struct Student {
    activity: Activity,
    pub progress: Progress,
}

impl Student {
    pub fn new() -> Self {
        Student {
            activity: Activity::new(),
            progress: Progress::default(),
        }
    }

    /// Adds the game's errors to `gradient`, if there is one, and to `progress`.
    #[inline(always)]
    pub fn study(
        &mut self,
        cpu: Instructions,
        network: &Network,
        record: &Record,
        mut gradient: Option<&mut Gradient>,
    ) {
        let (mut next_value, mut error) = (record.score, 0.0);
        let mut skill = record.score - record.opening_luck;
        for lessons in record.lessons.rchunks(SIDE_BY_SIDE) {
            let it = &mut self.activity;
            it.graph.clear();
            for lesson in lessons {
                it.graph.add(&lesson.sight);
            }
            network.run(cpu, it);
            if let Some(gradient) = &mut gradient {
                network.add_hints(cpu, it);
                gradient.prepare(it);
            }
            for (position, lesson) in lessons.iter().enumerate().rev() {
                let value = lesson.sight.points + it.read(CORRECTION, position);
                let luck = lesson.draw.luck(it, position);
                let surprise = next_value + lesson.regret - luck - value;
                error = surprise + PATIENCE * error;
                next_value = value;
                if let Some(gradient) = &mut gradient {
                    let unguessed = luck - it.luck(WHOLE_LUCK, position, lesson.draw.tile, &EVEN);
                    let misses = Misses {
                        surprise,
                        error,
                        unguessed,
                    };
                    blame_value(it, position, lesson, &misses, gradient);
                    blame_hints(it, position, lesson, gradient);
                }
                skill += lesson.regret - luck;
                self.progress.lessons += 1.0;
                self.progress.surprise += surprise.abs();
            }
            if let Some(gradient) = &mut gradient {
                gradient.add(cpu, it);
            }
        }
        self.progress.games += 1.0;
        self.progress.skill += skill;
    }
}

/// Errors are measured against the doubt, or the few perilous positions would drown the rest.
#[inline(always)]
fn blame_value(
    it: &Activity,
    position: usize,
    lesson: &Lesson,
    misses: &Misses,
    gradient: &mut Gradient,
) {
    let doubt = it.doubt(position);
    let relative = |error: f32| (error / doubt).clamp(-GREATEST_ERROR, GREATEST_ERROR);
    gradient.blame(CORRECTION, position, -VALUE_WEIGHT * relative(misses.error));
    let overdone = (1.0 - LEAST_DOUBT / doubt) * (1.0 - relative(misses.error).abs());
    gradient.blame(DOUBT, position, DOUBT_WEIGHT * overdone);

    let [missed, whole] =
        [misses.surprise, misses.unguessed].map(|miss| -LUCK_WEIGHT * relative(miss));
    // A large draw is tamed, as a large error is.
    gradient.blame(
        STAKES,
        position,
        missed * lesson.draw.appraised.clamp(-4.0, 4.0) * 0.3,
    );
    for (tile, chance) in EVEN.into_iter().enumerate() {
        let part = f32::from(tile == lesson.draw.tile) - chance;
        gradient.blame(MISSED_LUCK, position * TILES + tile, part * missed);
        gradient.blame(WHOLE_LUCK, position * TILES + tile, part * whole);
    }
}

/// Only the differences between the hints of one position matter.
#[inline(always)]
fn blame_hints(it: &Activity, position: usize, lesson: &Lesson, gradient: &mut Gradient) {
    let hints = || lesson.hints.iter().flatten();
    let miss = |&(cell, target): &(u8, f32)| it.hint(position, cell.into()) - target;
    let count = hints().count() as f32;
    let mean = hints().map(miss).sum::<f32>() / count;
    let error = |hint| HINT_WEIGHT * (miss(hint) - mean).clamp(-1.0, 1.0);
    // Centred again, or the clamping would push all hints one way for ever.
    let push = hints().map(error).sum::<f32>() / count;
    for hint in hints() {
        if let Some(row) = it.graph.row_of(position, hint.0.into()) {
            gradient.blame(HINT, row, error(hint) - push);
        }
    }
}
