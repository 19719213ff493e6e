//! Chooses vector instructions at run time, for both planners.
//!
//! A hot path is written once and compiled three times: for any CPU, for AVX2 and for AVX-512. To
//! get the wider instructions it must be inlined into the function that enables them, which is why
//! the planners say `#[inline(always)]` so often. Rust never reorders or fuses floating-point
//! operations, so all three copies give the same bits, and the same moves.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod floats;
mod lanes;
mod portable;

pub use floats::Block;
pub use lanes::{Lanes, ROW_BITS};
pub use portable::Portable;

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
    pub const PORTABLE: Self = Self(Level::Portable);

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
        (Self::available().pop()).map_or(Self::PORTABLE, |(_, fastest)| fastest)
    }

    #[inline(always)]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            Level::Portable => portable::run(kernel),
            // SAFETY: only `available` makes this level, after finding its features.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { avx2::run(kernel) },
            // SAFETY: likewise.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { avx512::run(kernel) },
        }
    }

    /// Runs plain loops, for the compiler to vectorise. `work` must be `#[inline(always)]`. It is
    /// handed `self` as a constant, so that [`add_scaled`](Self::add_scaled) needs no branch.
    #[inline(always)]
    pub fn vectorise<T>(self, work: impl FnOnce(Instructions) -> T) -> T {
        self.run(Closure(work))
    }
}

struct Closure<F>(F);

impl<T, F: FnOnce(Instructions) -> T> Kernel for Closure<F> {
    type Output = T;

    #[inline(always)]
    fn run<L: Lanes>(self) -> T {
        self.0(L::INSTRUCTIONS)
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
