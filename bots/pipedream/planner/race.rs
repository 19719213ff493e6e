//! The cells that compete for the current tile, and their mean verdicts over the rounds.

use super::grid::{CELLS, Cells, each};
use super::judge::{Verdict, dot};

pub struct Race {
    /// The cells still in the race.
    pub cells: Cells,
    /// What each part of a verdict counts for.
    blend: [f32; 3],
    sums: [[f32; 3]; CELLS],
    rounds: [f32; CELLS],
}

impl Race {
    pub fn new(cells: Cells, blend: [f32; 3]) -> Self {
        Race {
            cells,
            blend,
            sums: [[0.0; 3]; CELLS],
            rounds: [0.0; CELLS],
        }
    }

    pub fn add(&mut self, cell: usize, verdict: Verdict) {
        for (sum, part) in self.sums[cell].iter_mut().zip(verdict.parts()) {
            *sum += part;
        }
        self.rounds[cell] += 1.0;
    }

    /// The mean of each part of the cell's verdicts.
    fn parts(&self, cell: usize) -> [f32; 3] {
        self.sums[cell].map(|sum| sum / self.rounds[cell])
    }

    pub fn value(&self, cell: usize) -> f32 {
        dot(&self.parts(cell), &self.blend)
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
        let mut race = Race::new(0b1111, [1.0, 2.0, 0.0]);
        for (cell, appraised, correction) in
            [(0, 1.0, 0.0), (1, 3.0, 0.0), (2, 0.0, 2.0), (3, 3.5, 0.0)]
        {
            race.add(
                cell,
                Verdict {
                    appraised,
                    correction,
                    foresight: 9.0,
                },
            );
        }
        race.narrow(4, 1.0);
        assert_eq!((race.cells, race.leader()), (0b1110, Some(2)));
        race.narrow(2, 1.0);
        assert_eq!(race.cells, 0b1100);
    }
}
