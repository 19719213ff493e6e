//! Puts a value on a position: its evaluation, corrected by the network.

use super::{Activations, CORRECTION, Network};
use crate::bots::pipedream::planner::board::CELLS;
use crate::bots::pipedream::planner::features::Observation;
use crate::bots::simd::Instructions;

/// For each cell, the points to add to the quick guess at placing the next tile there.
pub type Hints = [f32; CELLS];

#[derive(Clone, Copy)]
pub struct Predictor<'a> {
    pub network: &'a Network,
    pub instructions: Instructions,
}

impl Predictor<'_> {
    /// The final score to expect, if no tile had been destroyed before the search.
    pub fn value(&self, observation: &Observation, activations: &mut Activations) -> f32 {
        let waiting = observation.position.score_by_waiting() as f32;
        self.instructions.vectorise(
            #[inline(always)]
            |cpu| {
                activations.graph.clear();
                activations.graph.add(observation);
                self.network.run(cpu, activations);
            },
        );
        if observation.position.spilled {
            return waiting;
        }
        waiting.max(observation.points + activations.read(CORRECTION, 0))
    }

    /// `activations` must be as `value` left it.
    pub fn hints(&self, activations: &mut Activations) -> Hints {
        self.instructions.vectorise(
            #[inline(always)]
            |cpu| self.network.add_hints(cpu, activations),
        );
        std::array::from_fn(|cell| activations.hint(0, cell))
    }
}
