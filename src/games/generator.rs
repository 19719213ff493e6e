//! What the built-in generators of every game share.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// An endless sequence: each call deals the next item.
pub type Dealer<Item> = Box<dyn FnMut() -> Item + Send>;

/// A built-in way to turn a seed into items. Once released, it never changes.
#[non_exhaustive]
pub struct Generator<Item> {
    pub name: &'static str,
    pub about: &'static str,
    /// False if every seed deals the same.
    pub seeded: bool,
    pub start: fn(u64) -> Dealer<Item>,
    /// For a generator whose past items tell something of the next ones.
    #[doc(hidden)]
    pub infer: Option<Inference<Item>>,
}

/// Makes up the rest of a deal, from a seed, how many items have been dealt, and the last of those.
type Inference<Item> = fn(u64, usize, &[Item]) -> Dealer<Item>;

impl<Item> Generator<Item> {
    pub(super) const fn new(
        name: &'static str,
        about: &'static str,
        start: fn(u64) -> Dealer<Item>,
    ) -> Self {
        Self {
            name,
            about,
            seeded: true,
            start,
            infer: None,
        }
    }

    pub(super) const fn inferred_by(mut self, infer: Inference<Item>) -> Self {
        self.infer = Some(infer);
        self
    }

    /// The endless deal for a seed.
    pub fn items(&self, seed: u64) -> impl Iterator<Item = Item> + Send + use<Item> {
        std::iter::repeat_with((self.start)(seed))
    }

    /// The first `count` items that `seed` deals.
    pub fn take(&self, seed: u64, count: usize) -> Vec<Item> {
        self.items(seed).take(count).collect()
    }
}

/// Random numbers that stay the same for a seed in every release. They use raw draws alone,
/// because `rand`'s ranges may change between versions.
#[derive(Clone)]
pub struct Draws(Xoshiro256PlusPlus);

impl Draws {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// A number from 0 up to `bound`.
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.0.next_u64()) * u128::from(bound)) >> 64) as u64
    }

    /// One of `items`, which must not be empty.
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u64) as usize]
    }

    /// An index drawn in proportion to its weight. The weights must not sum to 0.
    pub fn weighted(&mut self, weights: &[u64]) -> usize {
        let mut left = self.below(weights.iter().sum());
        let mut index = 0;
        while left >= weights[index] {
            left -= weights[index];
            index += 1;
        }
        index
    }
}

/// A dealer that calls `next` with its state, such as random numbers, and the count of items dealt so far.
pub(crate) fn dealer<State: Send + 'static, Item>(
    mut state: State,
    mut next: impl FnMut(&mut State, u64) -> Item + Send + 'static,
) -> Dealer<Item> {
    let mut dealt = 0;
    Box::new(move || {
        dealt += 1;
        next(&mut state, dealt - 1)
    })
}

/// Pólya's urn: each item that is drawn goes back with a copy. Given the items seen so far and a few
/// that may yet come, it deals as an unknown fixed mix would. `items` must not be empty.
#[doc(hidden)]
pub fn urn<Item: Copy + Send + 'static>(mut draws: Draws, items: Vec<Item>) -> Dealer<Item> {
    dealer(items, move |items, _| {
        let item = draws.pick(items);
        items.push(item);
        item
    })
}
