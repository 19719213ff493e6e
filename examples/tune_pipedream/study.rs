//! Goes over a practice game, from its end to its start, to find the network's errors.
//!
//! A position should be worth what the next one is, less the luck of the tile between them. Its
//! error is the surprise of that step and, fading, of the later ones: the method called TD(lambda).

use crate::gradient::{Errors, Gradient};
use crate::luck::{EVEN, STAKES};
use crate::planner::grid::{MIRRORED, TILES, opposite};
use crate::planner::network::{Activity, CORRECTION, CORRECTION_UNIT, Network, WHOLE_LUCK};
use crate::planner::odds;
use crate::planner::vector::Instructions;
use crate::practice::{Lesson, Record};

/// What each later surprise counts for, as a part of the one before: the lambda.
const PATIENCE: f32 = 0.5;
/// The least error that is expected, in points.
const LEAST_DOUBT: f32 = 0.5;
/// The network's output for the base-2 logarithm of the error to expect.
const DOUBT: usize = 1;
/// An error counts for at most this many times what was expected.
const GREATEST_ERROR: f32 = 15.0;
/// What the errors of the other outputs count for, beside that of the value.
const DOUBT_WEIGHT: f32 = 0.3;
const LUCK_WEIGHT: f32 = 1.5;
const HINT_WEIGHT: f32 = 0.5;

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

pub struct Student {
    activity: Box<Activity>,
    errors: Errors,
    pub progress: Progress,
}

impl Student {
    pub fn new() -> Self {
        Student {
            activity: Activity::new(),
            errors: Errors::default(),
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
        mirrored: bool,
        mut gradient: Option<&mut Gradient>,
    ) {
        let (mut next_value, mut error) = (record.score, 0.0);
        let mut skill = record.score - record.opening_luck;
        for lesson in record.lessons.iter().rev() {
            if lesson.sight.position.spilled {
                continue;
            }
            lesson.sight.describe(mirrored, &mut self.activity.inputs);
            network.run(cpu, &mut self.activity);
            let value = lesson.sight.points + self.activity.correction();
            let luck = lesson.draw.luck(network, &self.activity);
            let surprise = next_value + lesson.regret - luck - value;
            error = surprise + PATIENCE * error;
            next_value = value;
            let guessed = network.luck_of(&self.activity, WHOLE_LUCK, lesson.draw.tile, &EVEN);
            self.find_errors(lesson, surprise, error, luck - guessed);
            self.find_hint_errors(cpu, network, lesson, mirrored);
            if let Some(gradient) = &mut gradient {
                gradient.add(cpu, network, &self.activity, &self.errors);
            }
            skill += lesson.regret - luck;
            self.progress.lessons += 1.0;
            self.progress.surprise += surprise.abs();
        }
        self.progress.games += 1.0;
        self.progress.skill += skill;
    }

    /// Errors are measured against the doubt, or the few perilous positions would drown the rest.
    #[inline(always)]
    fn find_errors(&mut self, lesson: &Lesson, surprise: f32, error: f32, unguessed: f32) {
        let doubt = LEAST_DOUBT + odds::exp2(self.activity.outputs[DOUBT]);
        let relative = |error: f32| (error / doubt).clamp(-GREATEST_ERROR, GREATEST_ERROR);
        let luck_error = -LUCK_WEIGHT * relative(surprise);
        self.errors.outputs[CORRECTION] = -relative(error) * CORRECTION_UNIT;
        self.errors.outputs[DOUBT] =
            DOUBT_WEIGHT * (1.0 - LEAST_DOUBT / doubt) * (1.0 - relative(error).abs());
        // A large draw is tamed, as a large error is.
        self.errors.outputs[STAKES] = luck_error * lesson.draw.appraised.clamp(-4.0, 4.0) * 0.3;
        let luck_errors = [luck_error, -LUCK_WEIGHT * relative(unguessed)];
        for (tile, errors) in self.errors.luck.iter_mut().enumerate() {
            let part = f32::from(tile == lesson.draw.tile) - EVEN[tile];
            *errors = luck_errors.map(|error| part * error);
        }
    }

    /// Only the differences between the hints of one position matter.
    #[inline(always)]
    fn find_hint_errors(
        &mut self,
        cpu: Instructions,
        network: &Network,
        lesson: &Lesson,
        mirrored: bool,
    ) {
        let tile = usize::from(lesson.sight.queue[0]);
        let tile = if mirrored { MIRRORED[tile] } else { tile };
        let hints = &mut self.errors.hints;
        hints.clear();
        for &(cell, target) in lesson.hints.iter().flatten() {
            let cell = if mirrored {
                opposite(cell.into())
            } else {
                cell.into()
            };
            let mut errors = [0.0; TILES];
            errors[tile] = network.hints(cpu, &self.activity, cell)[tile] - target;
            hints.push((cell, errors));
        }
        centre(hints, tile);
        for (_, errors) in hints.iter_mut() {
            errors[tile] = HINT_WEIGHT * errors[tile].clamp(-1.0, 1.0);
        }
        // Again, or the clamping would push all hints one way for ever.
        centre(hints, tile);
    }
}

fn centre(hints: &mut [(usize, [f32; TILES])], tile: usize) {
    let mean = hints.iter().map(|(_, errors)| errors[tile]).sum::<f32>() / hints.len() as f32;
    hints
        .iter_mut()
        .for_each(|(_, errors)| errors[tile] -= mean);
}
