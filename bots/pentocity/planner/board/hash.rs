//! Zobrist-style keys, by which the evaluation cache knows a window or a move.

/// Spreads a number over 64 bits, so that sums of such keys are all but certain to differ.
#[inline(always)]
pub fn key(number: u64) -> u64 {
    let product = u128::from(number ^ 0x2d35_8dcc_aa6c_78a5) * 0x9e37_79b9_7f4a_7c15;
    let folded = (product >> 64) as u64 ^ product as u64;
    (folded ^ folded >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}
