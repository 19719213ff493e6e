//! Random numbers from raw draws only, so that no release of `rand` changes a game.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        // Another stream than the one that a generator makes of the same number.
        Random(Xoshiro256PlusPlus::seed_from_u64(!seed))
    }

    /// From 0 up to, but not including, 1.
    #[inline(always)]
    pub fn fraction(&mut self) -> f32 {
        (self.0.next_u64() >> 40) as f32 / (1 << 24) as f32
    }

    #[inline(always)]
    pub fn below(&mut self, limit: usize) -> usize {
        (((self.0.next_u64() >> 32) * limit as u64) >> 32) as usize
    }
}
