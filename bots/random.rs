//! The random numbers of all built-in bots.
//!
//! Every method is written on the raw stream of [`Draws`], so no update of a dependency can change
//! a bot's moves. Changing a method here would, and logs would no longer match their bots.

use tilejudge::games::generator::Draws;

/// A seeded stream of random numbers.
pub struct Rng(Draws);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Rng(Draws::new(seed))
    }

    #[inline(always)]
    fn word(&mut self) -> u64 {
        self.0.below(1 << 32)
    }

    /// From 0 up to, but not including, 1.
    #[inline(always)]
    pub fn fraction(&mut self) -> f32 {
        self.0.below(1 << 24) as f32 / (1 << 24) as f32
    }

    /// From 0 up to, but not including, `limit`, which must be far below 2^32.
    #[inline(always)]
    pub fn below(&mut self, limit: usize) -> usize {
        ((self.word() * limit as u64) >> 32) as usize
    }

    /// Like `below`, for a limit of up to 2^32. A second word settles a draw that lies too close to
    /// the next number to tell (Canon's method).
    pub fn below_precisely(&mut self, limit: u64) -> u64 {
        let mut scaled = self.word() * limit;
        if scaled % (1 << 32) + limit > 1 << 32 {
            scaled += (self.word() * limit) >> 32;
        }
        scaled >> 32
    }

    /// A Fisher-Yates shuffle. Each draw is a mixed-radix number with a digit for several swaps.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        let (mut digits, mut drawn_until) = (0, 1);
        for place in 1..items.len() {
            if place == drawn_until {
                let mut limit = 1;
                while limit * (drawn_until as u64 + 1) < 1 << 32 {
                    drawn_until += 1;
                    limit *= drawn_until as u64;
                }
                digits = self.below_precisely(limit) as usize;
            }
            items.swap(place, digits % (place + 1));
            digits /= place + 1;
        }
    }

    /// One of `items`, by reservoir sampling: the nth replaces the choice so far one time in n.
    pub fn choose<T>(&mut self, items: impl Iterator<Item = T>) -> Option<T> {
        let mut coins = std::iter::repeat_with(|| self.word())
            .flat_map(|word| (0..32).rev().map(move |bit| word >> bit & 1 == 1));
        let replacements = items.zip(1..).filter(|&(_, n)| one_in(n, &mut coins));
        replacements.last().map(|(item, _)| item)
    }
}

/// Whether the binary fraction that `coins` spell is below 1 / `n`. It takes only the coins it needs.
fn one_in(n: u64, coins: &mut impl Iterator<Item = bool>) -> bool {
    let mut remainder = 1;
    while 0 < remainder && remainder < n {
        remainder = (2 * remainder).saturating_sub(if coins.next() == Some(true) { n } else { 0 });
    }
    remainder > 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_is_about_as_likely_to_be_chosen_or_shuffled_first() {
        let (mut rng, mut chosen, mut first) = (Rng::new(1), [0; 15], [0; 15]);
        for _ in 0..3000 {
            chosen[rng.choose(0..15).unwrap()] += 1;
            let mut items: [usize; 15] = std::array::from_fn(|item| item);
            rng.shuffle(&mut items);
            first[items[0]] += 1;
        }
        for count in chosen.into_iter().chain(first) {
            assert!((140..260).contains(&count), "{chosen:?} {first:?}");
        }
    }
}
