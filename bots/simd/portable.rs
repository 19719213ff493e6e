//! Lanes in plain Rust, which runs anywhere.

use super::{Instructions, Kernel, Lanes, Level, ROW_BITS};

#[inline(never)]
pub fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Portable>()
}

/// The only lanes that code may name outside a [`Kernel`].
#[derive(Clone, Copy)]
pub struct Portable([u64; 8]);

impl Portable {
    // Inlined thousands of times with its checks, this would add minutes to a debug build.
    #[cfg_attr(debug_assertions, inline(never))]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zip(mut self, other: Self, join: impl Fn(u64, u64) -> u64) -> Self {
        for lane in 0..8 {
            self.0[lane] = join(self.0[lane], other.0[lane]);
        }
        self
    }
}

impl Lanes for Portable {
    const INSTRUCTIONS: Instructions = Instructions(Level::Portable);

    #[inline(always)]
    fn load(words: &[u64; 8]) -> Self {
        Portable(*words)
    }

    #[inline(always)]
    fn words(self) -> [u64; 8] {
        self.0
    }

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Portable([word; 8])
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        self.zip(other, |a, b| a ^ b)
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        self.zip(self, |word, _| word << bits)
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        self.zip(self, |word, _| word >> bits)
    }

    #[inline(always)]
    fn rotate_forward(self) -> Self {
        let [a, b, c, d, e, f, g, h] = self.0;
        Portable([h << ROW_BITS, a, b, c, d, e, f, g])
    }

    #[inline(always)]
    fn rotate_back(self) -> Self {
        let [a, b, c, d, e, f, g, h] = self.0;
        Portable([b, c, d, e, f, g, h, a >> ROW_BITS])
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self.0 == [0; 8]
    }

    #[cfg_attr(debug_assertions, inline(never))]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn weigh(self, weight: i32, sums: Self) -> Self {
        let ones: u32 = self.0.iter().map(|word| word.count_ones()).sum();
        let mut sums = sums;
        sums.0[0] = (sums.0[0] as i32 + ones as i32 * weight) as u64;
        sums
    }
}
