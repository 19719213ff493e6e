//! Puts a value on a position: its appraisal, corrected by the network.

use super::grid::{CELLS, MIRRORED, each, opposite};
use super::network::{Activity, Network};
use super::sight::Sight;
use super::vector::Instructions;

/// For each cell, the points to add to the quick guess at placing the next tile there.
pub type Hints = [f32; CELLS];

#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub network: &'a Network,
    pub instructions: Instructions,
    /// Whether to look at the mirror image, where the network errs in other ways.
    pub mirrored: bool,
}

impl Judge<'_> {
    /// The final score to expect, if no tile had been destroyed before the search.
    pub fn value(&self, sight: &Sight, activity: &mut Activity) -> f32 {
        let waiting = sight.position.score_by_waiting() as f32;
        self.instructions.run(
            #[inline(always)]
            |cpu| {
                sight.describe(self.mirrored, &mut activity.inputs);
                self.network.run(cpu, activity);
            },
        );
        if sight.position.spilled {
            return waiting;
        }
        waiting.max(sight.points + activity.correction())
    }

    /// `activity` must be as `value` left it for `sight`.
    #[inline(always)]
    pub fn hints(&self, sight: &Sight, activity: &Activity) -> Hints {
        let (mut hints, tile) = ([0.0; CELLS], usize::from(sight.queue[0]));
        for cell in each(sight.position.dry()) {
            hints[cell] = if self.mirrored {
                self.network
                    .hints(self.instructions, activity, opposite(cell))[MIRRORED[tile]]
            } else {
                self.network.hints(self.instructions, activity, cell)[tile]
            };
        }
        hints
    }
}
