//! Puts a value on a position: its appraisal, corrected by the network.

use super::grid::CELLS;
use super::network::{Activity, CORRECTION, Network};
use super::sight::Sight;
use super::vector::Instructions;

/// For each cell, the points to add to the quick guess at placing the next tile there.
pub type Hints = [f32; CELLS];

#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub network: &'a Network,
    pub instructions: Instructions,
}

impl Judge<'_> {
    /// The final score to expect, if no tile had been destroyed before the search.
    pub fn value(&self, sight: &Sight, activity: &mut Activity) -> f32 {
        let waiting = sight.position.score_by_waiting() as f32;
        self.instructions.run(
            #[inline(always)]
            |cpu| {
                activity.graph.clear();
                activity.graph.add(sight);
                self.network.run(cpu, activity);
            },
        );
        if sight.position.spilled {
            return waiting;
        }
        waiting.max(sight.points + activity.read(CORRECTION, 0))
    }

    /// `activity` must be as `value` left it.
    pub fn hints(&self, activity: &mut Activity) -> Hints {
        self.instructions.run(
            #[inline(always)]
            |cpu| self.network.add_hints(cpu, activity),
        );
        std::array::from_fn(|cell| activity.hint(0, cell))
    }
}
