//! The cells that compete for the current tile, and their mean values over the rounds.

use super::grid::{CELLS, Cells, each};
use super::lines::{DEPTH, Surprises};

/// The later a step of a line, the more of its surprise is noise. So its mean starts as if so many
/// rounds had found no surprise. The numbers come from one fit, which the tuner does not repeat, to
/// the outcomes of six-step lines that drew new routes at every step.
const CAUTION: [f32; DEPTH] = [1.3, 5.0, 12.0];
/// A surprise that lies more doubts than this from its rivals' is mostly a fluke of the sample.
const GREATEST_SURPRISE: f32 = 1.3;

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

    fn of(&self, cell: usize, caution: f32) -> f32 {
        self.sums[cell] / (self.counts[cell] + caution).max(1.0)
    }
}

pub struct Race {
    /// The cells still in the race.
    pub cells: Cells,
    values: Means,
    surprises: [Means; DEPTH],
}

impl Race {
    pub fn new(cells: Cells) -> Self {
        Race {
            cells,
            values: Means::NONE,
            surprises: [Means::NONE; DEPTH],
        }
    }

    pub fn add_value(&mut self, cell: usize, value: f32) {
        self.values.add(cell, value);
    }

    /// Takes the lines of one round, each with its cell, and counts how far each surprise lies from
    /// the median of its step. `doubt` is the error to expect of a value.
    pub fn add_lines(&mut self, lines: &mut [(usize, Surprises)], doubt: f32) {
        let (Some(last), limit) = (lines.len().checked_sub(1), GREATEST_SURPRISE * doubt) else {
            return;
        };
        for (step, means) in self.surprises.iter_mut().enumerate() {
            lines.sort_unstable_by(|(_, a), (_, b)| a[step].total_cmp(&b[step]));
            let median = (lines[last / 2].1[step] + lines[last.div_ceil(2)].1[step]) / 2.0;
            for (cell, surprises) in &*lines {
                means.add(*cell, (surprises[step] - median).max(-limit).min(limit));
            }
        }
    }

    pub fn value(&self, cell: usize) -> f32 {
        let steps = self.surprises.iter().zip(CAUTION);
        steps.fold(self.values.of(cell, 0.0), |value, (means, caution)| {
            value + means.of(cell, caution)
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

    /// The values of three cells, after so many rounds in which the last has these surprises.
    fn values(rounds: usize, surprises: Surprises) -> [f32; 3] {
        let mut race = Race::new(0b111);
        for _ in 0..rounds {
            race.add_lines(
                &mut [(0, [0.0; DEPTH]), (1, [0.0; DEPTH]), (2, surprises)],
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
    fn a_surprise_counts_for_more_the_earlier_and_the_oftener_it_comes() {
        let [.., early] = values(1, [1.0, 0.0, 0.0]);
        let [.., late] = values(1, [0.0, 1.0, 0.0]);
        let [.., often] = values(100, [0.0, 1.0, 0.0]);
        assert!(0.0 < late && late < early && early < 0.5 && often > 0.9);
    }

    #[test]
    fn a_wild_surprise_is_tamed_and_leaves_the_rivals_alone() {
        let wild = values(1, [-50.0, 0.0, 0.0]);
        assert_eq!(wild, values(1, [-GREATEST_SURPRISE, 0.0, 0.0]));
        assert_eq!(wild[..2], [0.0; 2]);
    }
}
