//! The two operations on floats that the compiler does not vectorise well by itself.

use super::{Instructions, Level};

/// As many numbers as the widest vector holds.
pub type Block = [f32; 16];

impl Instructions {
    /// Adds `scale` times `terms` to `sums`. Left to itself, the compiler vectorises a matrix
    /// product along the wrong loop, which is 40 times slower.
    #[inline(always)]
    pub fn add_scaled(self, sums: &mut Block, terms: &Block, scale: f32) {
        #[cfg(target_arch = "x86_64")]
        use std::arch::x86_64::*;
        #[cfg(target_arch = "x86_64")]
        macro_rules! by_vectors {
            ($vector:ty, $add:ident, $multiply:ident, $spread:ident) => {{
                type Vectors = [$vector; size_of::<Block>() / size_of::<$vector>()];
                // SAFETY: a `Level` exists only if the CPU has it, and both types are 16 floats.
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
            Level::Portable => (0..sums.len()).for_each(|at| sums[at] += scale * terms[at]),
            // Every x86-64 has SSE.
            #[cfg(target_arch = "x86_64")]
            Level::Portable => by_vectors!(__m128, _mm_add_ps, _mm_mul_ps, _mm_set1_ps),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => by_vectors!(__m256, _mm256_add_ps, _mm256_mul_ps, _mm256_set1_ps),
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => by_vectors!(__m512, _mm512_add_ps, _mm512_mul_ps, _mm512_set1_ps),
        }
    }

    /// A bit for each number that is not zero.
    #[inline(always)]
    pub fn nonzero(self, numbers: &Block) -> u64 {
        #[cfg(not(target_arch = "x86_64"))]
        return (0..numbers.len()).fold(0, |bits, at| bits | u64::from(numbers[at] != 0.0) << at);
        // SAFETY: a `Level` exists only if the CPU has it, and each type is 16 floats.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            use std::arch::x86_64::*;
            use std::mem::transmute;
            let mut bits = 0;
            if self.0 == Level::Avx512 {
                let all = transmute::<Block, __m512>(*numbers);
                bits = _mm512_cmp_ps_mask::<_CMP_NEQ_UQ>(all, _mm512_setzero_ps()).into();
            } else if self.0 == Level::Portable {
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
