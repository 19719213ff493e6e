//! Sampled continuations of the queue, indexed by when each kind of tile arrives.

use crate::bots::pipedream::planner::board::{CELLS, QUEUE, TILES};
use crate::bots::pipedream::planner::routes::HORIZON;
use crate::bots::random::Rng;

pub const FUTURES: usize = 128;
/// A number for each future. Loops over these become vector instructions.
pub type Lanes<T> = [T; FUTURES];

/// A route waits on eight *supplies*. Because a cross can replace a straight, the first four are:
/// crosses, crosses and `|`, crosses and `-`, and all three. The rest are the four bends.
pub const SUPPLIES: usize = 8;
/// The supplies that each tile adds to, one bit each. The lowest is the narrowest.
pub const FEEDS: [u8; TILES] = [0b1111, 0b1010, 0b1100, 1 << 4, 1 << 5, 1 << 6, 1 << 7];
/// No route needs more of a supply, even after the whole queue is wasted.
pub const MAX_COUNT: usize = 64;
/// Every deadline within the horizon is fewer tiles away than this.
pub const DEADLINES: usize = 64;
/// Tiles dealt in each future beyond those that would fill the grid.
const SPARE_TILES: usize = 20;

/// Turns a count of each tile into a count of each supply.
#[inline(always)]
pub fn as_supplies(counts: &[u8; TILES]) -> [u8; SUPPLIES] {
    let [cross, vertical, horizontal, a, b, c, d] = *counts;
    let all = cross + vertical + horizontal;
    [cross, cross + vertical, cross + horizontal, all, a, b, c, d]
}

/// A set of futures. Future `f` is bit `f / 16` of byte `f % 16`, which vectors unpack cheaply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FutureSet(pub u128);

impl FutureSet {
    pub const NONE: Self = FutureSet(0);
    pub const ALL: Self = FutureSet(u128::MAX);

    #[inline(always)]
    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    /// `value` in the futures of the set, and 0 in the others.
    #[inline(always)]
    pub fn lanes(self, value: u8) -> Lanes<u8> {
        if self == FutureSet::NONE {
            return [0; FUTURES];
        }
        let words: [u32; 4] = std::array::from_fn(|word| (self.0 >> (32 * word)) as u32);
        let mut lanes = [0; FUTURES];
        for (index, four) in lanes.as_chunks_mut().0.iter_mut().enumerate() {
            let ones = words[index % 4] >> (index / 4) & 0x0101_0101;
            *four = (ones * u32::from(value)).to_le_bytes();
        }
        lanes
    }
}

/// When one tile comes. Times count tiles from the front of the queue, which is tile 1.
#[derive(Clone)]
pub struct Arrival {
    pub when: Lanes<u8>,
    /// For each time, the futures in which the tile comes after it.
    pub after: [FutureSet; DEADLINES],
}

impl Arrival {
    const fn certain(time: usize) -> Self {
        let mut after = [FutureSet::NONE; DEADLINES];
        let mut earlier = 0;
        while earlier < time {
            after[earlier] = FutureSet::ALL;
            earlier += 1;
        }
        Arrival {
            when: [time as u8; FUTURES],
            after,
        }
    }

    /// Works out `after` from `when`.
    fn index(&mut self) {
        let mut comes = [[0_u8; 16]; DEADLINES + 1];
        for (future, &when) in self.when.iter().enumerate() {
            comes[usize::from(when).min(DEADLINES)][future % 16] |= 1 << (future / 16);
        }
        let mut waiting = FutureSet::ALL;
        for (after, comes) in self.after.iter_mut().zip(comes) {
            waiting.0 &= !u128::from_le_bytes(comes);
            *after = waiting;
        }
    }
}

/// Arrivals within the queue are the same in every future.
static SEEN: [Arrival; QUEUE + 1] = [
    Arrival::certain(0),
    Arrival::certain(1),
    Arrival::certain(2),
    Arrival::certain(3),
    Arrival::certain(4),
    Arrival::certain(5),
];

/// `[supply][n]`: the `n`th tile of a supply, the queue included; time 0 for `n` = 0.
pub type Arrivals<'a> = [[&'a Arrival; MAX_COUNT]; SUPPLIES];

pub struct Futures {
    /// `[supply][n]`: the supply's `n`th tile after the queue, from `n` = 0.
    unseen: [Vec<Arrival>; SUPPLIES],
}

impl Futures {
    pub fn new() -> Self {
        Futures {
            unseen: std::array::from_fn(|_| vec![Arrival::certain(0); MAX_COUNT]),
        }
    }

    /// Deals new futures, with the chances in `mix`.
    #[inline(always)]
    pub fn deal(&mut self, mix: &[f32; TILES], empty_cells: u32, rng: &mut Rng) {
        let length = empty_cells as usize + SPARE_TILES;
        let mut feeds = [[0; FUTURES]; CELLS + SPARE_TILES];
        for feeds in &mut feeds[..length] {
            *feeds = proportional(mix, &FEEDS, rng);
        }
        let mut counts = [[0; FUTURES]; CELLS + SPARE_TILES];
        for (supply, arrivals) in self.unseen.iter_mut().enumerate() {
            // How much of the supply has come after each tile.
            let mut so_far = [0_u8; FUTURES];
            for (counts, feeds) in counts.iter_mut().zip(&feeds[..length]) {
                for future in 0..FUTURES {
                    so_far[future] += u8::from(feeds[future] & 1 << supply != 0);
                }
                *counts = so_far;
            }
            let most = so_far.into_iter().max().unwrap_or(0);
            // A tile that is not dealt by then is taken to come a while later.
            let never = (QUEUE + length + TILES) as u8;
            for (earlier, arrival) in (0..).zip(arrivals) {
                let mut when = [never; FUTURES];
                if earlier < most {
                    when = [QUEUE as u8 + 1; FUTURES];
                    for counts in &counts[..length] {
                        for future in 0..FUTURES {
                            when[future] += u8::from(counts[future] <= earlier);
                        }
                    }
                    for future in 0..FUTURES {
                        when[future] = if so_far[future] <= earlier {
                            never
                        } else {
                            when[future]
                        };
                    }
                }
                arrival.when = when;
                // Only the tiles within the horizon have deadlines.
                if usize::from(earlier) < HORIZON {
                    arrival.index();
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

/// `COUNT` tiles in a random order and in the proportions of `mix`. Such stratified sampling is
/// less noisy than independent draws. Each is given as its entry in `names`.
pub fn proportional<const COUNT: usize>(
    mix: &[f32; TILES],
    names: &[u8; TILES],
    rng: &mut Rng,
) -> [u8; COUNT] {
    let mut tiles = [0; COUNT];
    let shift = rng.fraction();
    let (mut tile, mut reached) = (0, mix[0]);
    for place in 0..COUNT {
        while (place as f32 + shift) / COUNT as f32 >= reached && tile < TILES - 1 {
            tile += 1;
            reached += mix[tile];
        }
        let other = rng.below(place + 1);
        tiles[place] = tiles[other];
        tiles[other] = names[tile];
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
        futures.deal(&crosses_and_q, 10, &mut Rng::new(!1));
        let arrivals = futures.after(&[1, 0, 6, 2, 6]);
        let straights_and_crosses = arrivals[3];
        for (count, place) in [0, 1, 2, 4].into_iter().enumerate() {
            assert_eq!(straights_and_crosses[count].when, [place; FUTURES]);
        }
        let next = straights_and_crosses[4]
            .when
            .iter()
            .filter(|&&when| when == 6);
        assert_eq!(next.count(), FUTURES / 4);
        assert_eq!(straights_and_crosses[4].after[5], FutureSet::ALL);
        let later = straights_and_crosses[4].when.map(|when| u8::from(when > 7));
        assert_eq!(straights_and_crosses[4].after[7].lanes(1), later);
        assert!(arrivals[7][3].when.iter().all(|&never| never > 35));
    }
}
