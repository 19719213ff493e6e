//! Operations on 512 bits, which hold a window of the Pentocity land.

use super::Instructions;

/// A word of a window holds three rows, each of this many bits.
pub const ROW_BITS: u32 = 21;

/// Eight 64-bit words, held in registers.
pub trait Lanes: Copy {
    /// The instructions that this type uses.
    const INSTRUCTIONS: Instructions;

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
    /// A weighted population count: adds `weight`, which fits in 16 bits, to `sums` for each set
    /// bit.
    fn weigh(self, weight: i32, sums: Self) -> Self;

    /// The sum that `weigh` has spread over the low halves of the words.
    #[inline(always)]
    fn total(self) -> i32 {
        self.words().iter().map(|&word| word as i32).sum()
    }
}
