//! Logarithms and powers of two that give the same bits on every CPU, which the standard
//! library's do not promise.
//!
//! The bits of a positive `f32`, read as an integer, are its base-2 logarithm in fixed point, to
//! within 0.09. So a `Log` turns into a weight, and back, at no cost at all.

/// A base-2 logarithm in units of 2^-23, offset as an `f32`'s exponent is.
pub type Log = i32;

/// One doubling, as a difference of `Log`s.
pub const DOUBLING: f32 = (1 << 23) as f32;
const LOG_OF_ONE: Log = 127 << 23;
/// The least weight. It keeps sums clear of zero and of slow subnormal numbers.
pub const LEAST: Log = 8 << 23;

#[inline(always)]
pub fn weight(log: Log) -> f32 {
    f32::from_bits(log.max(LEAST) as u32)
}

#[inline(always)]
pub fn log(weight: f32) -> Log {
    weight.to_bits() as Log
}

#[inline(always)]
pub fn from_log2(doublings: f32) -> Log {
    LOG_OF_ONE + (doublings.clamp(-120.0, 120.0) * DOUBLING) as Log
}

#[inline(always)]
pub fn exp2(doublings: f32) -> f32 {
    weight(from_log2(doublings))
}

#[inline(always)]
pub fn log2(weight: f32) -> f32 {
    (log(weight) - LOG_OF_ONE) as f32 / DOUBLING
}
