//! Remembers the values of windows. The look-ahead meets the same ones again and again, because
//! most of the land is alike in all its futures.

/// A power of two, small enough to stay in the processor's second cache.
const SLOTS: usize = 1 << 13;

/// Spreads a number over 64 bits, so that sums of such keys are all but certain to differ.
#[inline(always)]
pub fn key(number: u64) -> u64 {
    let product = u128::from(number ^ 0x2d35_8dcc_aa6c_78a5) * 0x9e37_79b9_7f4a_7c15;
    let folded = (product >> 64) as u64 ^ product as u64;
    (folded ^ folded >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

pub struct Memo {
    slots: Vec<(u64, i32)>,
    /// Mixed into every key, so that changing it forgets everything.
    salt: u64,
}

impl Memo {
    pub fn new() -> Self {
        Memo {
            slots: vec![(0, 0); SLOTS],
            salt: 1,
        }
    }

    pub fn forget(&mut self) {
        self.salt = key(self.salt);
    }

    #[inline(always)]
    pub fn get_or(&mut self, key: u64, find: impl FnOnce() -> i32) -> i32 {
        let key = key ^ self.salt;
        let slot = &mut self.slots[(key >> 40) as usize % SLOTS];
        if slot.0 != key {
            *slot = (key, find());
        }
        slot.1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_kept_until_it_is_forgotten() {
        let mut memo = Memo::new();
        assert_eq!(memo.get_or(key(0), || 1), 1);
        assert_eq!(memo.get_or(key(0), || 2), 1);
        memo.forget();
        assert_eq!(memo.get_or(key(0), || 3), 3);
    }
}
