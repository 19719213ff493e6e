//! The cells that compete for the current tile, and their mean values over the rounds.

use super::rollouts::{DEPTH, TdErrors};
use crate::bots::pipedream::planner::board::{CELLS, Cells, each};

/// The later a step of a rollout, the more of its TD error is noise. So its mean starts as if so
/// many rounds had found no TD error. The numbers come from one fit, which the tuner does not
/// repeat, to the outcomes of six-step rollouts that drew new routes at every step.
const SHRINKAGE: [f32; DEPTH] = [1.3, 5.0, 12.0];
/// A TD error that lies more than this many uncertainties from the median is mostly sampling noise,
/// and is clipped.
const GREATEST_TD_ERROR: f32 = 1.3;

/// A mean for each cell. Every cell still in the race has been in every round.
struct Means {
    sums: [f32; CELLS],
    counts: [f32; CELLS],
}

impl Means {
    const NONE: Self = Means {
        sums: [0.0; CELLS],
        counts: [0.0; CELLS],
    };

    fn add(&mut self, cell: usize, number: f32) {
        self.sums[cell] += number;
        self.counts[cell] += 1.0;
    }

    fn of(&self, cell: usize, shrinkage: f32) -> f32 {
        self.sums[cell] / (self.counts[cell] + shrinkage).max(1.0)
    }
}

pub struct Race {
    /// The cells still in the race.
    pub cells: Cells,
    values: Means,
    td_errors: [Means; DEPTH],
}

impl Race {
    pub fn new(cells: Cells) -> Self {
        Race {
            cells,
            values: Means::NONE,
            td_errors: [Means::NONE; DEPTH],
        }
    }

    pub fn add_value(&mut self, cell: usize, value: f32) {
        self.values.add(cell, value);
    }

    /// Takes the rollouts of one round, each with its cell, and counts how far each TD error lies
    /// from the median of its step. `uncertainty` is the error to expect of a value.
    pub fn add_rollouts(&mut self, rollouts: &mut [(usize, TdErrors)], uncertainty: f32) {
        let (Some(last), limit) = (
            rollouts.len().checked_sub(1),
            GREATEST_TD_ERROR * uncertainty,
        ) else {
            return;
        };
        for (step, means) in self.td_errors.iter_mut().enumerate() {
            rollouts.sort_unstable_by(|(_, a), (_, b)| a[step].total_cmp(&b[step]));
            let median = (rollouts[last / 2].1[step] + rollouts[last.div_ceil(2)].1[step]) / 2.0;
            for (cell, td_errors) in &*rollouts {
                means.add(*cell, (td_errors[step] - median).max(-limit).min(limit));
            }
        }
    }

    pub fn value(&self, cell: usize) -> f32 {
        let steps = self.td_errors.iter().zip(SHRINKAGE);
        steps.fold(self.values.of(cell, 0.0), |value, (means, shrinkage)| {
            value + means.of(cell, shrinkage)
        })
    }

    pub fn leader(&self) -> Option<usize> {
        self.best_of(self.cells)
    }

    fn best_of(&self, cells: Cells) -> Option<usize> {
        each(cells).max_by(|&a, &b| self.value(a).total_cmp(&self.value(b)))
    }

    /// Keeps the `most` best of the cells that are within `margin` of the leader.
    pub fn narrow(&mut self, most: usize, margin: f32) {
        let least = self.leader().map_or(0.0, |cell| self.value(cell)) - margin;
        let mut kept = 0;
        for _ in 0..most {
            let next = self
                .best_of(self.cells & !kept)
                .filter(|&cell| self.value(cell) >= least);
            kept |= next.map_or(0, |cell| 1 << cell);
        }
        self.cells = kept;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values of three cells, after this many rounds in which the last has these TD errors.
    fn values(rounds: usize, td_errors: TdErrors) -> [f32; 3] {
        let mut race = Race::new(0b111);
        for _ in 0..rounds {
            race.add_rollouts(
                &mut [(0, [0.0; DEPTH]), (1, [0.0; DEPTH]), (2, td_errors)],
                1.0,
            );
        }
        [0, 1, 2].map(|cell| race.value(cell))
    }

    #[test]
    fn cells_that_fall_behind_drop_out() {
        let mut race = Race::new(0b1111);
        for (cell, value) in [1.0, 3.2, 4.0, 3.5].into_iter().enumerate() {
            race.add_value(cell, value);
        }
        race.narrow(4, 1.0);
        assert_eq!((race.cells, race.leader()), (0b1110, Some(2)));
        race.narrow(2, 1.0);
        assert_eq!(race.cells, 0b1100);
    }

    #[test]
    fn a_td_error_counts_for_more_the_earlier_and_the_oftener_it_comes() {
        let [.., early] = values(1, [1.0, 0.0, 0.0]);
        let [.., late] = values(1, [0.0, 1.0, 0.0]);
        let [.., often] = values(100, [0.0, 1.0, 0.0]);
        assert!(0.0 < late && late < early && early < 0.5 && often > 0.9);
    }

    #[test]
    fn a_wild_td_error_is_clipped_and_leaves_the_rivals_alone() {
        let wild = values(1, [-50.0, 0.0, 0.0]);
        assert_eq!(wild, values(1, [-GREATEST_TD_ERROR, 0.0, 0.0]));
        assert_eq!(wild[..2], [0.0; 2]);
    }
}
