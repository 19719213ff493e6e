//! The cells that compete for the current tile, and their mean values over the rounds.

use super::grid::{CELLS, Cells, each};
use super::lines::DEPTH;

/// The later a step of a line, the more of its surprise is noise. So its mean starts as if so many
/// rounds had found no surprise. These are fitted to lines that drew new routes at every step.
const CAUTION: [f32; DEPTH] = [1.5, 8.0, 28.0];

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

    /// `surprises` has one for each step that the round looked ahead.
    pub fn add(&mut self, cell: usize, value: f32, surprises: &[f32]) {
        self.values.add(cell, value);
        for (means, &surprise) in self.surprises.iter_mut().zip(surprises) {
            means.add(cell, surprise);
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

    #[test]
    fn cells_that_fall_behind_drop_out() {
        let mut race = Race::new(0b1111);
        for (cell, value, surprise) in [(0, 1.0, 0.0), (1, 3.2, 0.0), (2, 0.0, 4.0), (3, 3.5, 0.0)]
        {
            race.add(cell, value, &[]);
            (0..50).for_each(|_| race.add(cell, value, &[surprise]));
        }
        race.narrow(4, 1.0);
        assert_eq!((race.cells, race.leader()), (0b1110, Some(2)));
        race.narrow(2, 1.0);
        assert_eq!(race.cells, 0b1100);
    }

    #[test]
    fn a_surprise_counts_for_more_the_earlier_and_the_oftener_it_comes() {
        let mut race = Race::new(0b111);
        race.add(0, 0.0, &[1.0, 0.0]);
        race.add(1, 0.0, &[0.0, 1.0]);
        (0..100).for_each(|_| race.add(2, 0.0, &[0.0, 1.0]));
        let [early, late, often] = [0, 1, 2].map(|cell| race.value(cell));
        assert!(late < early && early < 0.5 && often > 0.9);
    }
}
