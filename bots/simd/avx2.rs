//! Lanes in two AVX2 registers. One holds the even lanes and one the odd, so that a rotation has
//! only one of them to move.
//!
//! SAFETY, for every block here: `Avx2` is private and only `run` names it, so the CPU has these
//! instructions; and two registers are plain integers, of the size of eight words.

use super::{Instructions, Kernel, Lanes, Level, ROW_BITS};
use std::arch::x86_64::*;
use std::mem::transmute;

pub fn is_available() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Avx2>()
}

#[derive(Clone, Copy)]
struct Avx2(__m256i, __m256i);

/// The ones in each byte, looked up a nibble at a time.
#[inline(always)]
fn ones_in_bytes(bytes: __m256i) -> __m256i {
    unsafe {
        let table = _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
        let (table, nibble) = (_mm256_broadcastsi128_si256(table), _mm256_set1_epi8(15));
        let low = _mm256_and_si256(bytes, nibble);
        let high = _mm256_and_si256(_mm256_srli_epi16::<4>(bytes), nibble);
        _mm256_add_epi8(
            _mm256_shuffle_epi8(table, low),
            _mm256_shuffle_epi8(table, high),
        )
    }
}

impl Lanes for Avx2 {
    const INSTRUCTIONS: Instructions = Instructions(Level::Avx2);

    #[inline(always)]
    fn load(words: &[u64; 8]) -> Self {
        let [a, b, c, d, e, f, g, h] = *words;
        let [even, odd] = unsafe { transmute::<[u64; 8], [__m256i; 2]>([a, c, e, g, b, d, f, h]) };
        Avx2(even, odd)
    }

    #[inline(always)]
    fn words(self) -> [u64; 8] {
        let [a, c, e, g, b, d, f, h] =
            unsafe { transmute::<[__m256i; 2], [u64; 8]>([self.0, self.1]) };
        [a, b, c, d, e, f, g, h]
    }

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self::load(&[word; 8])
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        unsafe {
            Avx2(
                _mm256_and_si256(self.0, other.0),
                _mm256_and_si256(self.1, other.1),
            )
        }
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        unsafe {
            Avx2(
                _mm256_or_si256(self.0, other.0),
                _mm256_or_si256(self.1, other.1),
            )
        }
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        unsafe {
            Avx2(
                _mm256_xor_si256(self.0, other.0),
                _mm256_xor_si256(self.1, other.1),
            )
        }
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        unsafe {
            Avx2(
                _mm256_andnot_si256(other.0, self.0),
                _mm256_andnot_si256(other.1, self.1),
            )
        }
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        let bits = Self::splat(bits.into());
        unsafe {
            Avx2(
                _mm256_sllv_epi64(self.0, bits.0),
                _mm256_sllv_epi64(self.1, bits.1),
            )
        }
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        let bits = Self::splat(bits.into());
        unsafe {
            Avx2(
                _mm256_srlv_epi64(self.0, bits.0),
                _mm256_srlv_epi64(self.1, bits.1),
            )
        }
    }

    #[inline(always)]
    fn rotate_forward(self) -> Self {
        unsafe {
            let even = _mm256_permute4x64_epi64::<0b10_01_00_11>(self.1);
            let shifts = _mm256_setr_epi64x(ROW_BITS.into(), 0, 0, 0);
            Avx2(_mm256_sllv_epi64(even, shifts), self.0)
        }
    }

    #[inline(always)]
    fn rotate_back(self) -> Self {
        unsafe {
            let odd = _mm256_permute4x64_epi64::<0b00_11_10_01>(self.0);
            let shifts = _mm256_setr_epi64x(0, 0, 0, ROW_BITS.into());
            Avx2(self.1, _mm256_srlv_epi64(odd, shifts))
        }
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        unsafe {
            let either = _mm256_or_si256(self.0, self.1);
            _mm256_testz_si256(either, either) == 1
        }
    }

    #[inline(always)]
    fn weigh(self, weight: i32, sums: Self) -> Self {
        unsafe {
            let bytes = _mm256_add_epi8(ones_in_bytes(self.0), ones_in_bytes(self.1));
            let ones = _mm256_sad_epu8(bytes, _mm256_setzero_si256());
            let products = _mm256_madd_epi16(ones, _mm256_set1_epi32(weight));
            Avx2(_mm256_add_epi32(sums.0, products), sums.1)
        }
    }
}
