//! How well the roads can reach the empty land: the one part of the evaluation that looks at the
//! whole of it, because a window cannot tell a long way round from no way at all.

use super::bitboard::{BLOCKS, Bitboard, MARGIN};
use super::patch::Patch;
use crate::bots::simd::{Instructions, Kernel, Lanes};

/// Distances in pairs of steps. Nearer than the first is left to the window's features.
const FAR: usize = 4;
const REMOTE: usize = 7;
const FURTHEST: usize = 11;

/// The names of [`Access::counts`].
pub const NAMES: [&str; 3] = ["land.far", "land.remote", "land.stranded"];

pub struct Access {
    /// The cells that a road can reach.
    pub reached: Bitboard,
    /// Among those: the cells more than 8, 10 and 12 steps from a served cell, summed; and the same
    /// for 14 to 22 steps. Last, the cells that no road can reach.
    pub counts: [i32; 3],
}

impl Access {
    pub fn of(instructions: Instructions, usable: &Bitboard, roads: &Bitboard) -> Self {
        instructions.run(Flood { usable, roads })
    }
}

/// The usable cells on which a building has its road already.
#[inline(always)]
pub fn served(usable: &Bitboard, roads: &Bitboard) -> Bitboard {
    Bitboard::build(|row| usable.0[row] & (roads.beside(row) | !Bitboard::INSIDE_RING.0[row]))
}

struct Flood<'a> {
    usable: &'a Bitboard,
    roads: &'a Bitboard,
}

impl Kernel for Flood<'_> {
    type Output = Access;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Access {
        let usable = Interleaved::<L>::new(self.usable);
        let mut reached = Interleaved::<L>::new(&served(self.usable, self.roads));
        let (all, mut count) = (usable.count(), 0);
        let mut within = [i32::MAX; FURTHEST + 1];
        for pairs in 1.. {
            reached = reached.spread(&usable).spread(&usable);
            if pairs >= FAR {
                let before = std::mem::replace(&mut count, reached.count());
                if count == all || count == before {
                    break;
                }
                if let Some(within) = within.get_mut(pairs) {
                    *within = count;
                }
            }
        }
        let beyond = |within: &[i32]| within.iter().map(|it| (count - it).max(0)).sum();
        Access {
            reached: reached.rows(),
            counts: [
                beyond(&within[FAR..REMOTE]),
                beyond(&within[REMOTE..]),
                all - count,
            ],
        }
    }
}

/// A set of sites in the order that floods fastest: a row's neighbours are in the same lane of the
/// vectors before and after its own, so they need no shuffle and no trip through memory.
#[derive(Clone, Copy)]
struct Interleaved<L>([Patch<L>; BLOCKS]);

impl<L: Lanes> Interleaved<L> {
    #[inline(always)]
    fn new(rows: &Bitboard) -> Self {
        let mut vectors = [Patch::none(); BLOCKS];
        for (first, vector) in vectors.iter_mut().enumerate() {
            let mut words = [0; 8];
            for (lane, word) in words.iter_mut().enumerate() {
                *word = rows.0[MARGIN + first + BLOCKS * lane];
            }
            *vector = Patch(L::load(&words));
        }
        Interleaved(vectors)
    }

    /// The set, and the sites of `within` that are beside it.
    #[inline(always)]
    fn spread(mut self, within: &Self) -> Self {
        // The last lane of the last vector is off the land, so nothing comes round either way.
        let (mut above, after_last) = (self.0[BLOCKS - 1].down(), self.0[0].up());
        for index in 0..BLOCKS {
            let rows = self.0[index];
            let below = if index + 1 < BLOCKS {
                self.0[index + 1]
            } else {
                after_last
            };
            self.0[index] = rows | (above | below | rows.left(1) | rows.right(1)) & within.0[index];
            above = rows;
        }
        self
    }

    #[inline(always)]
    fn count(&self) -> i32 {
        let mut sums = L::splat(0);
        for rows in self.0 {
            sums = rows.0.weigh(1, sums);
        }
        sums.total()
    }

    #[inline(always)]
    fn rows(&self) -> Bitboard {
        let mut rows = Bitboard::NONE;
        for (first, vector) in self.0.iter().enumerate() {
            for (lane, word) in vector.0.words().into_iter().enumerate() {
                rows.0[MARGIN + first + BLOCKS * lane] = word;
            }
        }
        rows
    }
}

#[cfg(test)]
mod tests {
    use crate::bots::pentocity::planner::board::Site;

    use super::*;

    #[test]
    fn a_closing_wall_makes_land_remote_and_then_strands_it() {
        let counts = |usable| Access::of(Instructions::detect(), usable, &Bitboard::NONE).counts;
        let mut gated = Bitboard::INSIDE_RING;
        gated.insert(Site::on_land(0, 25));
        assert!(counts(&gated)[1] > counts(&Bitboard::LAND)[1]);
        assert_eq!(counts(&gated)[2], 0);
        assert_eq!(counts(&Bitboard::INSIDE_RING), [0, 0, 48 * 48]);
    }
}
