//! Lanes in one AVX-512 register, which counts ones in a single instruction.
//!
//! SAFETY, for every block here: `Avx512` is private and only `run` names it, so the CPU has these
//! instructions; and a register is plain integers, of the size of eight words.

use super::{Instructions, Kernel, Lanes, Level, ROW_BITS};
use std::arch::x86_64::*;
use std::mem::transmute;

pub fn is_available() -> bool {
    super::avx2::is_available()
        && is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512vpopcntdq")
}

#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vpopcntdq,bmi1,bmi2,popcnt")]
pub fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Avx512>()
}

#[derive(Clone, Copy)]
struct Avx512(__m512i);

impl Lanes for Avx512 {
    const INSTRUCTIONS: Instructions = Instructions(Level::Avx512);

    #[inline(always)]
    fn load(words: &[u64; 8]) -> Self {
        Avx512(unsafe { transmute::<[u64; 8], __m512i>(*words) })
    }

    #[inline(always)]
    fn words(self) -> [u64; 8] {
        unsafe { transmute::<__m512i, [u64; 8]>(self.0) }
    }

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Avx512(unsafe { _mm512_set1_epi64(word as i64) })
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Avx512(unsafe { _mm512_and_si512(self.0, other.0) })
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Avx512(unsafe { _mm512_or_si512(self.0, other.0) })
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Avx512(unsafe { _mm512_xor_si512(self.0, other.0) })
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Avx512(unsafe { _mm512_andnot_si512(other.0, self.0) })
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        Avx512(unsafe { _mm512_sllv_epi64(self.0, Self::splat(bits.into()).0) })
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        Avx512(unsafe { _mm512_srlv_epi64(self.0, Self::splat(bits.into()).0) })
    }

    #[inline(always)]
    fn rotate_forward(self) -> Self {
        let shifts = Self::load(&[ROW_BITS.into(), 0, 0, 0, 0, 0, 0, 0]);
        Avx512(unsafe { _mm512_sllv_epi64(_mm512_alignr_epi64::<7>(self.0, self.0), shifts.0) })
    }

    #[inline(always)]
    fn rotate_back(self) -> Self {
        let shifts = Self::load(&[0, 0, 0, 0, 0, 0, 0, ROW_BITS.into()]);
        Avx512(unsafe { _mm512_srlv_epi64(_mm512_alignr_epi64::<1>(self.0, self.0), shifts.0) })
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        unsafe { _mm512_test_epi64_mask(self.0, self.0) == 0 }
    }

    #[inline(always)]
    fn weigh(self, weight: i32, sums: Self) -> Self {
        unsafe {
            let ones = _mm512_popcnt_epi64(self.0);
            let products = _mm512_madd_epi16(ones, _mm512_set1_epi32(weight));
            Avx512(_mm512_add_epi32(sums.0, products))
        }
    }
}
