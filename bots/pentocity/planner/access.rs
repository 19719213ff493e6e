//! How well the roads can reach the empty land: the one part of the evaluation that looks at the
//! whole of it, because a window cannot tell a long way round from no way at all.

use super::grid::Rows;
use super::vector::{Instructions, Kernel, Lanes};

/// Distances in pairs of steps. Nearer than the first is left to the window's features.
const FAR: usize = 4;
const REMOTE: usize = 7;
const FURTHEST: usize = 11;

/// The names of [`Access::counts`].
pub const NAMES: [&str; 3] = ["land.far", "land.remote", "land.stranded"];

pub struct Access {
    /// The cells that a road can reach.
    pub reached: Rows,
    /// Among those: the cells more than 8, 10 and 12 steps from a served cell, summed; and the same
    /// for 14 to 22 steps. Last, the cells that no road can reach.
    pub counts: [i32; 3],
}

impl Access {
    pub fn of(instructions: Instructions, usable: &Rows, roads: &Rows) -> Self {
        instructions.run(Flood { usable, roads })
    }
}

/// The usable cells on which a building has its road already.
#[inline(always)]
pub fn served(usable: &Rows, roads: &Rows) -> Rows {
    Rows::build(|row| usable.0[row] & (roads.beside(row) | !Rows::INSIDE_RING.0[row]))
}

struct Flood<'a> {
    usable: &'a Rows,
    roads: &'a Rows,
}

impl Kernel for Flood<'_> {
    type Output = Access;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Access {
        let usable = self.usable.interleaved::<L>();
        let mut reached = served(self.usable, self.roads).interleaved::<L>();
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

#[cfg(test)]
mod tests {
    use super::super::grid::Site;
    use super::*;

    #[test]
    fn a_closing_wall_makes_land_remote_and_then_strands_it() {
        let counts = |usable| Access::of(Instructions::detect(), usable, &Rows::NONE).counts;
        let mut gated = Rows::INSIDE_RING;
        gated.insert(Site::on_land(0, 25));
        assert!(counts(&gated)[1] > counts(&Rows::LAND)[1]);
        assert_eq!(counts(&gated)[2], 0);
        assert_eq!(counts(&Rows::INSIDE_RING), [0, 0, 48 * 48]);
    }
}
