//! Integer arithmetic on the network's units, in AVX2 where the CPU has it and in plain Rust
//! elsewhere. The two give the same bits, so they give the same moves.

/// The number of hidden units at each cell.
pub const UNITS: usize = 64;

/// A number for each unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(64))]
pub struct Units(pub [i16; UNITS]);

impl Units {
    pub const ZERO: Units = Units([0; UNITS]);
}

/// The instructions that the hot path runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instructions {
    avx2: bool,
}

impl Instructions {
    /// Plain Rust, which runs anywhere.
    pub const PORTABLE: Instructions = Instructions { avx2: false };

    /// The fastest that this CPU has.
    pub fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
        {
            return Instructions { avx2: true };
        }
        Instructions::PORTABLE
    }

    /// Runs `work`, compiled for these instructions as far as it is inlined.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: only `detect` sets `avx2`, after finding these features.
            return unsafe { avx2::run(work) };
        }
        work()
    }

    /// Runs `kernel` with the arithmetic of these instructions.
    #[inline(always)]
    pub fn run_kernel<K: Kernel>(self, kernel: K) -> K::Output {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: only `detect` sets `avx2`, after finding these features.
            return unsafe { avx2::run_kernel(kernel) };
        }
        kernel.run::<Portable>()
    }
}

/// Work that is generic in its arithmetic, which a closure cannot be.
pub trait Kernel {
    type Output;
    fn run<A: Arithmetic>(self) -> Self::Output;
}

/// The units of one cell, held in registers. All sums wrap.
pub trait Arithmetic: Copy {
    /// Partial sums of products.
    type Sums: Copy;
    fn load(units: &Units) -> Self;
    fn store(self) -> Units;
    fn plus(self, units: &Units) -> Self;
    /// The low byte of the first unit.
    fn first_byte(self) -> u8;
    fn no_sums() -> Self::Sums;
    /// Adds each positive unit times its weight to `sums`.
    fn weigh(self, weights: &Units, sums: Self::Sums) -> Self::Sums;
    fn total(sums: Self::Sums) -> i32;
}

#[derive(Clone, Copy)]
struct Portable(Units);

impl Arithmetic for Portable {
    type Sums = i32;

    #[inline(always)]
    fn load(units: &Units) -> Self {
        Portable(*units)
    }

    #[inline(always)]
    fn store(self) -> Units {
        self.0
    }

    #[inline(always)]
    fn plus(mut self, units: &Units) -> Self {
        for (sum, &unit) in self.0.0.iter_mut().zip(&units.0) {
            *sum = sum.wrapping_add(unit);
        }
        self
    }

    #[inline(always)]
    fn first_byte(self) -> u8 {
        self.0.0[0] as u8
    }

    #[inline(always)]
    fn no_sums() -> i32 {
        0
    }

    #[inline(always)]
    fn weigh(self, weights: &Units, mut sum: i32) -> i32 {
        for (&unit, &weight) in self.0.0.iter().zip(&weights.0) {
            sum = sum.wrapping_add(i32::from(unit.max(0)) * i32::from(weight));
        }
        sum
    }

    #[inline(always)]
    fn total(sum: i32) -> i32 {
        sum
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    //! SAFETY, for every block here: `Avx2` is private and only `run_kernel` names it, so the CPU
    //! has AVX2; and `Units` and `Avx2` are plain integers of the same size.

    use super::{Arithmetic, Kernel, UNITS, Units};
    use std::arch::x86_64::*;
    use std::mem::transmute;

    const REGISTERS: usize = UNITS / 16;

    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    pub fn run<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    pub fn run_kernel<K: Kernel>(kernel: K) -> K::Output {
        kernel.run::<Avx2>()
    }

    #[derive(Clone, Copy)]
    struct Avx2([__m256i; REGISTERS]);

    impl Arithmetic for Avx2 {
        type Sums = __m256i;

        #[inline(always)]
        fn load(units: &Units) -> Self {
            Avx2(unsafe { transmute::<[i16; UNITS], [__m256i; REGISTERS]>(units.0) })
        }

        #[inline(always)]
        fn store(self) -> Units {
            Units(unsafe { transmute::<[__m256i; REGISTERS], [i16; UNITS]>(self.0) })
        }

        #[inline(always)]
        fn plus(mut self, units: &Units) -> Self {
            for (sum, other) in self.0.iter_mut().zip(Avx2::load(units).0) {
                *sum = unsafe { _mm256_add_epi16(*sum, other) };
            }
            self
        }

        #[inline(always)]
        fn first_byte(self) -> u8 {
            unsafe { _mm256_cvtsi256_si32(self.0[0]) as u8 }
        }

        #[inline(always)]
        fn no_sums() -> __m256i {
            unsafe { _mm256_setzero_si256() }
        }

        #[inline(always)]
        fn weigh(self, weights: &Units, mut sums: __m256i) -> __m256i {
            for (units, weights) in self.0.into_iter().zip(Avx2::load(weights).0) {
                unsafe {
                    let positive = _mm256_max_epi16(units, _mm256_setzero_si256());
                    sums = _mm256_add_epi32(sums, _mm256_madd_epi16(positive, weights));
                }
            }
            sums
        }

        #[inline(always)]
        fn total(sums: __m256i) -> i32 {
            unsafe {
                let high = _mm256_extracti128_si256::<1>(sums);
                let four = _mm_add_epi32(_mm256_castsi256_si128(sums), high);
                let two = _mm_add_epi32(four, _mm_shuffle_epi32::<0b1110>(four));
                _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_shuffle_epi32::<1>(two)))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Weigh(Units, Units);

    impl Kernel for Weigh {
        type Output = (i32, u8, Units);

        fn run<A: Arithmetic>(self) -> Self::Output {
            let sum = A::load(&self.0).plus(&self.1);
            let total = A::total(sum.weigh(&self.1, A::no_sums()));
            (total, sum.first_byte(), sum.store())
        }
    }

    #[test]
    fn both_paths_agree_even_when_sums_wrap() {
        for step in [1, -77, 4099, i16::MAX] {
            let a = Units(std::array::from_fn(|unit| {
                step.wrapping_mul(unit as i16 + 3)
            }));
            let b = Units(std::array::from_fn(|unit| {
                i16::MAX - 2000 * (unit as i16 % 16)
            }));
            assert_eq!(
                Instructions::detect().run_kernel(Weigh(a, b)),
                Instructions::PORTABLE.run_kernel(Weigh(a, b)),
            );
        }
    }
}
