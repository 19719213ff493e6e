//! Pipe Dream's built-in generators and suites.

use super::{PipeDream, Tile};
use crate::games::generator::{Dealer, Generator, native};
use crate::games::{Catalogue, Suite};

impl Catalogue for PipeDream {
    const TITLE: &'static str = "Pipe Dream";
    const GENERATORS: &'static [Generator<Tile>] = GENERATORS;
    const SUITES: &'static [Suite] = SUITES;
}

#[rustfmt::skip]
const GENERATORS: &[Generator<Tile>] = &[
    Generator { name: "uniform", about: "every tile alike", seeded: true, start: uniform },
    Generator { name: "skewed", about: "an uneven mix that the seed picks", seeded: true, start: skewed },
    Generator { name: "drift", about: "from mostly bends to mostly straights and crosses", seeded: true, start: drift },
    Generator { name: "streaks", about: "half of the tiles repeat the one before", seeded: true, start: streaks },
];

const SUITES: &[Suite] = &[Suite {
    name: "quick",
    about: "a first look, in under a minute",
    rules: "standard",
    generators: &["uniform", "skewed", "drift"],
    seeds: &[1, 2, 3, 4, 5, 6],
}];

fn uniform(seed: u64) -> Dealer<Tile> {
    native(seed, |draws, _| draws.pick(&Tile::ALL))
}

fn skewed(seed: u64) -> Dealer<Tile> {
    let mut weights = [0; 7];
    native(seed, move |draws, dealt| {
        if dealt == 0 {
            weights = weights.map(|_| 1 + draws.below(4));
        }
        Tile::ALL[draws.weighted(&weights)]
    })
}

fn drift(seed: u64) -> Dealer<Tile> {
    native(seed, |draws, dealt| {
        let (straight, bend) = (20 + dealt.min(60), 80 - dealt.min(60));
        Tile::ALL[draws.weighted(&[straight, straight, straight, bend, bend, bend, bend])]
    })
}

fn streaks(seed: u64) -> Dealer<Tile> {
    let mut last = Tile::Cross;
    native(seed, move |draws, dealt| {
        if dealt == 0 || draws.below(2) == 0 {
            last = draws.pick(&Tile::ALL);
        }
        last
    })
}
