//! A move's cells in a log.

use super::Game;

/// How a game's moves are logged. The columns are [`Wire::MOVE_FIELDS`](super::Wire::MOVE_FIELDS).
pub trait Log: Game {
    /// Appends the cell for one column. It needs no quoting.
    fn write_move_field(chosen: &Self::Move, field: usize, out: &mut Vec<u8>);

    /// Reads a move from its cells, reusing the buffers of `into`.
    fn read_move_fields<'a>(
        field: impl Fn(usize) -> &'a [u8],
        into: &mut Self::Move,
    ) -> Result<(), String>;
}

/// Takes a signed number from the front of `bytes`.
#[inline(always)]
pub fn take_number(bytes: &mut &[u8]) -> Option<i64> {
    // Nearly every number is a coordinate of one or two digits, and replay reads millions.
    let leading = bytes.iter().take(3);
    if let length @ 1..=2 = leading.take_while(|byte| byte.is_ascii_digit()).count() {
        let digits = bytes.split_off(..length)?.iter();
        return Some(digits.fold(0, |number, digit| 10 * number + i64::from(digit - b'0')));
    }
    let (number, length) = atoi::FromRadix10SignedChecked::from_radix_10_signed_checked(bytes);
    let has_digit = bytes.split_off(..length)?.last()?.is_ascii_digit();
    number.filter(|_| has_digit)
}

/// Reads a cell that holds one whole number, which a data frame may have saved as `3.0`.
#[inline]
pub fn parse_number(mut bytes: &[u8]) -> Option<i64> {
    take_number(&mut bytes).filter(|_| bytes.is_empty() || bytes == b".0")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_in_cells_cover_64_bits() {
        assert_eq!(parse_number(b"-9223372036854775808"), Some(i64::MIN));
        for bad in ["", "-", "1x", "9223372036854775808"] {
            assert_eq!(parse_number(bad.as_bytes()), None, "{bad}");
        }
    }
}
