//! Remembers the values of windows. The look-ahead meets the same ones again and again, because
//! most of the land is alike in all its futures.

use crate::bots::pentocity::planner::board::key;

/// A power of two, small enough to stay in the L2 cache.
const SLOTS: usize = 1 << 13;

pub struct Cache {
    slots: Vec<(u64, i32)>,
    /// Mixed into every key, so that changing it forgets everything.
    salt: u64,
}

impl Cache {
    pub fn new() -> Self {
        Cache {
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
        let mut cache = Cache::new();
        assert_eq!(cache.get_or(key(0), || 1), 1);
        assert_eq!(cache.get_or(key(0), || 2), 1);
        cache.forget();
        assert_eq!(cache.get_or(key(0), || 3), 3);
    }
}
