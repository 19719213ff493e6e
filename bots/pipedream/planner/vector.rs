//! Chooses vector instructions at run time.
//!
//! The search is written once, as loops over arrays, and compiled three times: for any CPU, and
//! inlined into functions that may use AVX2 and AVX-512. That is why the hot path is all
//! `#[inline(always)]`. Rust never reorders or fuses floating-point operations, so all copies give
//! the same bits.

/// As many numbers as the widest vector holds.
pub type Block = [f32; 16];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

/// Which copy of the search runs. Only `available` can name the vector ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instructions(Set);

impl Instructions {
    pub const PORTABLE: Self = Instructions(Set::Portable);

    /// All that this CPU can run, slowest first.
    pub fn available() -> Vec<Self> {
        let mut found = vec![Self::PORTABLE];
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
        {
            found.push(Instructions(Set::Avx2));
            if is_x86_feature_detected!("avx512f")
                && is_x86_feature_detected!("avx512bw")
                && is_x86_feature_detected!("avx512dq")
                && is_x86_feature_detected!("avx512vl")
            {
                found.push(Instructions(Set::Avx512));
            }
        }
        found
    }

    pub fn fastest() -> Self {
        Self::available().pop().unwrap_or(Self::PORTABLE)
    }

    /// `work` must be `#[inline(always)]` to gain anything. It is handed `self` as a constant, so that
    /// `add_scaled` needs no branch.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce(Instructions) -> T) -> T {
        match self.0 {
            Set::Portable => portably(work),
            // SAFETY: only `available` names this set, and it found every one of its features.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => unsafe { with_avx2(work) },
            // SAFETY: likewise.
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => unsafe { with_avx512(work) },
        }
    }

    /// Adds `scale` times `terms` to `sums`. Left to itself, the compiler vectorises a matrix product
    /// along the wrong loop, which is 40 times slower.
    #[inline(always)]
    pub fn add_scaled(self, sums: &mut Block, terms: &Block, scale: f32) {
        #[cfg(target_arch = "x86_64")]
        use std::arch::x86_64::*;
        #[cfg(target_arch = "x86_64")]
        macro_rules! by_vectors {
            ($vector:ty, $add:ident, $multiply:ident, $spread:ident) => {{
                type Vectors = [$vector; size_of::<Block>() / size_of::<$vector>()];
                // SAFETY: the CPU has these instructions, as in `run`, and both types are 16 floats.
                unsafe {
                    let mut held = std::mem::transmute::<Block, Vectors>(*sums);
                    let terms = std::mem::transmute::<Block, Vectors>(*terms);
                    for at in 0..held.len() {
                        held[at] = $add(held[at], $multiply($spread(scale), terms[at]));
                    }
                    *sums = std::mem::transmute::<Vectors, Block>(held);
                }
            }};
        }
        match self.0 {
            #[cfg(not(target_arch = "x86_64"))]
            Set::Portable => (0..sums.len()).for_each(|at| sums[at] += scale * terms[at]),
            // Every x86-64 has SSE.
            #[cfg(target_arch = "x86_64")]
            Set::Portable => by_vectors!(__m128, _mm_add_ps, _mm_mul_ps, _mm_set1_ps),
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => by_vectors!(__m256, _mm256_add_ps, _mm256_mul_ps, _mm256_set1_ps),
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => by_vectors!(__m512, _mm512_add_ps, _mm512_mul_ps, _mm512_set1_ps),
        }
    }

    /// A bit for each number that is not zero.
    #[inline(always)]
    pub fn nonzero(self, numbers: &Block) -> u64 {
        #[cfg(not(target_arch = "x86_64"))]
        return (0..numbers.len()).fold(0, |bits, at| bits | u64::from(numbers[at] != 0.0) << at);
        // SAFETY: the CPU has these instructions, as in `run`, and each type is 16 floats.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            use std::arch::x86_64::*;
            use std::mem::transmute;
            let mut bits = 0;
            if self.0 == Set::Avx512 {
                let all = transmute::<Block, __m512>(*numbers);
                bits = _mm512_cmp_ps_mask::<_CMP_NEQ_UQ>(all, _mm512_setzero_ps()).into();
            } else if self.0 == Set::Portable {
                for (at, &four) in transmute::<Block, [__m128; 4]>(*numbers).iter().enumerate() {
                    bits |= _mm_movemask_ps(_mm_cmpneq_ps(four, _mm_setzero_ps())) << (4 * at);
                }
            } else {
                for (at, &eight) in transmute::<Block, [__m256; 2]>(*numbers).iter().enumerate() {
                    let differ = _mm256_cmp_ps::<_CMP_NEQ_UQ>(eight, _mm256_setzero_ps());
                    bits |= _mm256_movemask_ps(differ) << (8 * at);
                }
            }
            bits as u64
        }
    }
}

#[inline(never)]
fn portably<T>(work: impl FnOnce(Instructions) -> T) -> T {
    work(Instructions::PORTABLE)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn with_avx2<T>(work: impl FnOnce(Instructions) -> T) -> T {
    work(Instructions(Set::Avx2))
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,popcnt")]
fn with_avx512<T>(work: impl FnOnce(Instructions) -> T) -> T {
    work(Instructions(Set::Avx512))
}
