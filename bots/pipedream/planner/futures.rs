//! Sampled continuations of the queue, indexed by when each kind of tile arrives.

use super::grid::{QUEUE, TILES};
use super::random::Random;

pub const FUTURES: usize = 128;
/// A number for each future. Loops over these become vector instructions.
pub type Lanes<T> = [T; FUTURES];

/// A route waits on eight *supplies*. Because a cross does for a straight, the first four are:
/// crosses, crosses and `|`, crosses and `-`, and all three. The rest are the four bends.
pub const SUPPLIES: usize = 8;
/// The supplies that each tile adds to, one bit each.
pub const FEEDS: [u8; TILES] = [0b1111, 0b1010, 0b1100, 1 << 4, 1 << 5, 1 << 6, 1 << 7];
/// Tiles dealt in each future beyond those that would fill the grid.
const SPARE_TILES: usize = 24;
const MAX_COUNT: usize = 64;

/// How much of each supply it takes to provide so many of each tile.
#[inline(always)]
pub fn demand(counts: &[u8; TILES]) -> [u8; SUPPLIES] {
    let [cross, vertical, horizontal, a, b, c, d] = *counts;
    let all = cross + vertical + horizontal;
    [cross, cross + vertical, cross + horizontal, all, a, b, c, d]
}

pub struct Futures {
    /// `[supply][n]`: how many tiles are dealt, the queue included, until `n` of the supply are.
    arrivals: Box<[[Lanes<u8>; MAX_COUNT]; SUPPLIES]>,
}

impl Futures {
    pub fn new() -> Self {
        Futures {
            arrivals: Box::new([[[0; FUTURES]; MAX_COUNT]; SUPPLIES]),
        }
    }

    /// Deals new futures that start with `queue` and go on with the chances in `mix`.
    pub fn deal(
        &mut self,
        queue: &[u8; QUEUE],
        mix: &[f32; TILES],
        empty: usize,
        random: &mut Random,
    ) {
        let length = empty + SPARE_TILES;
        // A tile that is not dealt in time is taken to come a good while later.
        for supply in self.arrivals.iter_mut() {
            supply[1..].fill([(length + TILES) as u8; FUTURES]);
        }
        let mut dealt = [[0; SUPPLIES]; FUTURES];
        for turn in 0..length {
            let tiles = match queue.get(turn) {
                Some(&tile) => [tile; FUTURES],
                None => proportional(mix, random),
            };
            for (future, (tile, dealt)) in tiles.into_iter().zip(&mut dealt).enumerate() {
                for supply in super::grid::each(FEEDS[usize::from(tile)].into()) {
                    dealt[supply] += 1;
                    if let Some(row) = self.arrivals[supply].get_mut(dealt[supply]) {
                        row[future] = turn as u8 + 1;
                    }
                }
            }
        }
    }

    #[inline(always)]
    pub fn arrival(&self, supply: usize, count: u8) -> &Lanes<u8> {
        &self.arrivals[supply % SUPPLIES][usize::from(count).min(MAX_COUNT - 1)]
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
