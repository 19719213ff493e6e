//! The deals that are built in.

use super::Game;
use super::generator::Generator;

/// What a game offers by name.
pub trait Catalogue: Game {
    /// The game's name in prose.
    const TITLE: &'static str;
    /// The first is the default.
    const GENERATORS: &'static [Generator<Self::Item>];
    /// The first is what a tournament plays when it is given no deals.
    const SUITES: &'static [Suite];

    /// The built-in generator of that name.
    fn generator(name: &str) -> Option<&'static Generator<Self::Item>> {
        Self::GENERATORS.iter().find(|known| known.name == name)
    }
}

/// A named set of deals: each generator with each seed.
#[non_exhaustive]
pub struct Suite {
    pub name: &'static str,
    pub about: &'static str,
    pub rules: &'static str,
    pub generators: &'static [&'static str],
    pub seeds: &'static [u64],
}
