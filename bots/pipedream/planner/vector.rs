//! Chooses vector instructions at run time.
//!
//! The search is written once, as loops over arrays, and compiled twice: for any CPU, and inlined
//! into a function that may use AVX2. That is why the hot path is all `#[inline(always)]`. Rust never
//! reorders or fuses floating-point operations, so both copies give the same bits.

/// Which copy of the search runs. Only `fastest` can name the vector one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instructions {
    avx2: bool,
}

impl Instructions {
    pub const PORTABLE: Self = Instructions { avx2: false };

    pub fn fastest() -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
        {
            return Instructions { avx2: true };
        }
        Self::PORTABLE
    }

    /// `work` must be `#[inline(always)]` to gain anything.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: only `fastest` sets `avx2`, and it found every one of these features.
            return unsafe { with_avx2(work) };
        }
        work()
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    work()
}
