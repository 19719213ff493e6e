//! Looks ahead from a placement, by placing the rest of the queue as well as it can.

use super::appraisal::{Appraisal, Appraiser, Member};
use super::candidates::{Candidates, Survey};
use super::features::Supply;
use super::futures::Arrivals;
use super::grid::{QUEUE, each};
use super::position::Position;
use super::weights::Weights;

/// Cells valued in full for each later tile.
const TRIED: usize = 3;
/// The work of guessing at every cell for one route, against valuing it once.
pub const SURVEY_WORK: usize = 3;

/// What stays the same through a round of the search.
pub struct Round<'a> {
    pub appraiser: &'a Appraiser<'a>,
    pub arrivals: &'a Arrivals<'a>,
    pub queue: &'a [u8; QUEUE],
    /// About how many routes a position is valued on.
    pub members: usize,
    /// The luck of thinning, from 0 to 1.
    pub shift: f32,
}

/// Buffers, kept to save allocations, and a count of the routes valued.
pub struct Lines {
    pub work: usize,
    candidates: Candidates,
    best_members: Vec<Member>,
    members: Vec<Member>,
}

/// The worth of waiting for the end, which pays only once every tile costs a destroy.
pub fn stopping_value(position: &Position, weights: &Weights) -> f32 {
    if position.empty != 0 && !position.spilled {
        return f32::MIN;
    }
    position.score_by_waiting() as f32 + weights.stopping
}

impl Lines {
    pub fn new() -> Self {
        Lines {
            work: 0,
            candidates: Candidates::new(),
            best_members: Vec::new(),
            members: Vec::new(),
        }
    }

    /// The value of putting the current tile on `cell`, and then `depth - 1` more tiles: a mean of
    /// the positions on the way, in which each counts for `foresight` times the one before.
    #[inline(always)]
    pub fn value(
        &mut self,
        round: &Round,
        (root, candidates): (&Position, &Candidates),
        cell: u8,
        depth: usize,
    ) -> f32 {
        let weights = round.appraiser.weights;
        let mut position = root.with(cell, round.queue[0]);
        candidates.thin(cell, round.members, round.shift, &mut self.members);
        let mut appraisal = self.appraise(round, &position, 1);
        std::mem::swap(&mut self.best_members, &mut self.members);

        // `sum` holds the positions that are passed; `sway` is what is left for the rest.
        let (mut sum, mut sway, mut best_stop) = (0.0, 1.0, f32::MIN);
        for placed in 1..depth {
            best_stop = best_stop.max(sum + sway * stopping_value(&position, weights));
            let Some(next) = self.best_placement(round, &position, &appraisal, placed) else {
                break;
            };
            sum += sway * (1.0 - weights.foresight) * appraisal.value;
            sway *= weights.foresight;
            (position, appraisal) = next;
        }
        best_stop.max(sum + sway * appraisal.value.max(stopping_value(&position, weights)))
    }

    /// Places one more tile. `best_members` comes with the members of `position`, and leaves with
    /// those of the result.
    #[inline(always)]
    fn best_placement(
        &mut self,
        round: &Round,
        position: &Position,
        appraisal: &Appraisal,
        placed: usize,
    ) -> Option<(Position, Appraisal)> {
        let (supply, tile) = (
            Supply::new(round.arrivals, round.queue, placed),
            round.queue[placed],
        );
        let survey = Survey::new(round.appraiser, position, appraisal, supply, tile);
        self.work += SURVEY_WORK * self.best_members.len();
        self.candidates.survey(&survey, &self.best_members);

        let mut best: Option<(Position, Appraisal)> = None;
        for cell in each(self.candidates.shortlist(round.appraiser, position, TRIED)) {
            let next = position.with(cell as u8, tile);
            self.candidates
                .thin(cell as u8, round.members, round.shift, &mut self.members);
            let appraisal = self.appraise(round, &next, placed + 1);
            if best
                .as_ref()
                .is_none_or(|(_, best)| appraisal.value > best.value)
            {
                best = Some((next, appraisal));
                std::mem::swap(&mut self.best_members, &mut self.members);
            }
        }
        best
    }

    #[inline(always)]
    fn appraise(&mut self, round: &Round, position: &Position, placed: usize) -> Appraisal {
        if position.spilled {
            self.members.clear();
        }
        self.work += self.members.len();
        let supply = Supply::new(round.arrivals, round.queue, placed);
        round
            .appraiser
            .appraise(position, &supply, &mut self.members)
    }
}
