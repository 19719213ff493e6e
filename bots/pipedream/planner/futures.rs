//! Sampled continuations of the queue, indexed by when each kind of tile arrives.

use super::grid::{QUEUE, TILES, each};
use super::random::Random;

pub const FUTURES: usize = 128;
/// A number for each future. Loops over these become vector instructions.
pub type Lanes<T> = [T; FUTURES];

/// A route waits on eight *supplies*. Because a cross does for a straight, the first four are:
/// crosses, crosses and `|`, crosses and `-`, and all three. The rest are the four bends.
pub const SUPPLIES: usize = 8;
/// The supplies that each tile adds to, one bit each. The lowest is the narrowest.
pub const FEEDS: [u8; TILES] = [0b1111, 0b1010, 0b1100, 1 << 4, 1 << 5, 1 << 6, 1 << 7];
/// No route needs more of a supply, even after the whole queue is wasted.
pub const MAX_COUNT: usize = 64;
/// Tiles dealt in each future beyond those that would fill the grid.
const SPARE_TILES: usize = 20;

/// How much of each supply so many of each tile make.
#[inline(always)]
pub fn as_supplies(counts: &[u8; TILES]) -> [u8; SUPPLIES] {
    let [cross, vertical, horizontal, a, b, c, d] = *counts;
    let all = cross + vertical + horizontal;
    [cross, cross + vertical, cross + horizontal, all, a, b, c, d]
}

/// Arrivals count tiles from the front of the queue, which is tile 1.
pub struct Futures {
    /// `[supply][n]`: when the supply's `n`th tile after the queue arrives, from `n` = 0.
    unseen: Box<[[Lanes<u8>; MAX_COUNT]; SUPPLIES]>,
}

/// Arrivals within the queue are the same in every future.
static SEEN: [Lanes<u8>; QUEUE + 1] = [
    [0; FUTURES],
    [1; FUTURES],
    [2; FUTURES],
    [3; FUTURES],
    [4; FUTURES],
    [5; FUTURES],
];

/// `[supply][n]`: when the `n`th tile of a supply arrives, the queue included; 0 for `n` = 0.
pub type Arrivals<'a> = [[&'a Lanes<u8>; MAX_COUNT]; SUPPLIES];

impl Futures {
    pub fn new() -> Self {
        Futures {
            unseen: Box::new([[[0; FUTURES]; MAX_COUNT]; SUPPLIES]),
        }
    }

    /// Deals new futures, with the chances in `mix`.
    pub fn deal(&mut self, mix: &[f32; TILES], empty_cells: u32, random: &mut Random) {
        let last = QUEUE + empty_cells as usize + SPARE_TILES;
        // A tile that is not dealt by then is taken to come a while later.
        for supply in self.unseen.iter_mut() {
            supply.fill([(last + TILES) as u8; FUTURES]);
        }
        let mut dealt = [[0; SUPPLIES]; FUTURES];
        for arrival in QUEUE + 1..=last {
            let tiles = proportional(mix, random);
            for (future, dealt) in dealt.iter_mut().enumerate() {
                for supply in each(FEEDS[usize::from(tiles[future])].into()) {
                    if let Some(row) = self.unseen[supply].get_mut(dealt[supply]) {
                        row[future] = arrival as u8;
                    }
                    dealt[supply] += 1;
                }
            }
        }
    }

    pub fn after(&self, queue: &[u8; QUEUE]) -> Arrivals<'_> {
        std::array::from_fn(|supply| {
            let feeds = |&place: &usize| FEEDS[usize::from(queue[place - 1])] >> supply & 1 == 1;
            let seen = (1..=QUEUE).filter(feeds).map(|place| &SEEN[place]);
            let mut rows = [&SEEN[0]; MAX_COUNT];
            for (row, arrival) in rows[1..].iter_mut().zip(seen.chain(&self.unseen[supply])) {
                *row = arrival;
            }
            rows
        })
    }
}

/// A tile for each future, in the proportions of `mix`: less noisy than independent draws.
fn proportional(mix: &[f32; TILES], random: &mut Random) -> Lanes<u8> {
    let mut tiles = [0; FUTURES];
    let shift = random.fraction();
    let (mut tile, mut reached) = (0, mix[0]);
    for future in 0..FUTURES {
        while (future as f32 + shift) / FUTURES as f32 >= reached && tile < TILES - 1 {
            tile += 1;
            reached += mix[tile];
        }
        let other = random.below(future + 1);
        tiles[future] = tiles[other];
        tiles[other] = tile as u8;
    }
    tiles
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_queue_arrives_first_and_then_the_mix() {
        let mut futures = Futures::new();
        let crosses_and_q = [0.25, 0.0, 0.0, 0.75, 0.0, 0.0, 0.0];
        futures.deal(&crosses_and_q, 10, &mut Random::new(1));
        let arrivals = futures.after(&[1, 0, 6, 2, 6]);
        let straights_and_crosses = arrivals[3];
        for (count, place) in [0, 1, 2, 4].into_iter().enumerate() {
            assert_eq!(*straights_and_crosses[count], [place; FUTURES]);
        }
        let next = straights_and_crosses[4].iter().filter(|&&when| when == 6);
        assert_eq!(next.count(), FUTURES / 4);
        assert!(arrivals[7][3].iter().all(|&never| never > 35));
    }
}
