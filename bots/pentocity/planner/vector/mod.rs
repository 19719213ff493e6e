//! Eight words at a time: in AVX-512 or AVX2 where the CPU has them, and in plain Rust elsewhere.
//! All three give the same bits, so they give the same moves.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod portable;

/// A word of a window holds three rows, each of this many bits.
pub const ROW_BITS: u32 = 21;

/// Eight 64-bit words, held in registers.
pub trait Lanes: Copy {
    fn load(words: &[u64; 8]) -> Self;
    fn words(self) -> [u64; 8];
    fn splat(word: u64) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn and_not(self, other: Self) -> Self;
    fn shift_left(self, bits: u32) -> Self;
    fn shift_right(self, bits: u32) -> Self;
    /// Moves each word to the next lane. The last comes round, shifted left by [`ROW_BITS`].
    fn rotate_forward(self) -> Self;
    /// Moves each word to the lane before. The first comes round, shifted right by [`ROW_BITS`].
    fn rotate_back(self) -> Self;
    fn is_zero(self) -> bool;
    /// Adds `weight`, which fits in 16 bits, for each one to `sums`, which starts as zeros.
    fn weigh(self, weight: i32, sums: Self) -> Self;

    /// What `weigh` has added up: it keeps a part in the low half of each word.
    #[inline(always)]
    fn total(self) -> i32 {
        self.words().iter().map(|&word| word as i32).sum()
    }
}

/// Work that is generic in its lanes, which a closure cannot be. All that `run` calls must be
/// `#[inline(always)]`, or it is compiled without the vector instructions.
pub trait Kernel {
    type Output;
    fn run<L: Lanes>(self) -> Self::Output;
}

/// Instructions that this CPU is known to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instructions(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Instructions {
    /// Each set that this CPU has, with its name, from the portable one to the fastest.
    pub fn available() -> Vec<(&'static str, Self)> {
        let levels = [
            Some(("portable", Level::Portable)),
            #[cfg(target_arch = "x86_64")]
            avx2::is_available().then_some(("AVX2", Level::Avx2)),
            #[cfg(target_arch = "x86_64")]
            avx512::is_available().then_some(("AVX-512", Level::Avx512)),
        ];
        let found = levels.into_iter().flatten();
        found.map(|(name, level)| (name, Self(level))).collect()
    }

    /// The fastest that this CPU has.
    pub fn detect() -> Self {
        (Self::available().pop()).map_or(Self(Level::Portable), |(_, fastest)| fastest)
    }

    #[inline(always)]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            Level::Portable => portable::run(kernel),
            // SAFETY, twice: only `available` makes a level, after finding its features.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { avx2::run(kernel) },
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { avx512::run(kernel) },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Everything([u64; 8]);

    impl Kernel for Everything {
        type Output = ([[u64; 8]; 3], [bool; 2], i32);

        fn run<L: Lanes>(self) -> Self::Output {
            let (a, zero) = (L::load(&self.0), L::splat(0));
            let (b, c) = (a.rotate_forward(), a.rotate_back());
            let mixed = (a.shift_left(3).and(b)).or(c.shift_right(21).and_not(a));
            let sums = b.weigh(-32768, L::splat(!0).weigh(32767, zero));
            let words = [b, c, mixed.xor(a)].map(L::words);
            (words, [a.is_zero(), zero.is_zero()], sums.total())
        }
    }

    #[test]
    fn all_paths_agree() {
        for step in [1, 0x9e37_79b9_7f4a_7c15, u64::MAX] {
            let words = std::array::from_fn(|lane| step.wrapping_mul(lane as u64));
            for (name, instructions) in Instructions::available() {
                let plain = portable::run(Everything(words));
                assert_eq!(instructions.run(Everything(words)), plain, "{name}");
            }
        }
    }
}
