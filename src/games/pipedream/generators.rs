//! Pipe Dream's built-in generators and suites.

use super::{PipeDream, Tile};
use crate::games::generator::{Dealer, Draws, Generator, dealer};
use crate::games::{Catalogue, Suite};

impl Catalogue for PipeDream {
    const TITLE: &'static str = "Pipe Dream";
    const GENERATORS: &'static [Generator<Tile>] = GENERATORS;
    const SUITES: &'static [Suite] = SUITES;
}

#[rustfmt::skip]
const GENERATORS: &[Generator<Tile>] = &[
    Generator::new("uniform", "every tile alike", uniform),
    Generator::new("skewed", "an uneven mix that the seed picks", skewed),
    Generator::new("drift", "from mostly bends to mostly straights and crosses", drift),
    Generator::new("streaks", "half of the tiles repeat the one before", streaks),
];

const SUITES: &[Suite] = &[Suite {
    name: "quick",
    about: "a first look, in under a minute",
    rules: "standard",
    generators: &["uniform", "skewed", "drift"],
    seeds: &[1, 2, 3, 4, 5, 6],
}];

fn uniform(seed: u64) -> Dealer<Tile> {
    dealer(Draws::new(seed), |draws, _| draws.pick(&Tile::ALL))
}

fn skewed(seed: u64) -> Dealer<Tile> {
    let mut weights = [0; 7];
    dealer(Draws::new(seed), move |draws, dealt| {
        if dealt == 0 {
            weights = weights.map(|_| 1 + draws.below(4));
        }
        Tile::ALL[draws.weighted(&weights)]
    })
}

fn drift(seed: u64) -> Dealer<Tile> {
    dealer(Draws::new(seed), |draws, dealt| {
        let (straight, bend) = (20 + dealt.min(60), 80 - dealt.min(60));
        Tile::ALL[draws.weighted(&[straight, straight, straight, bend, bend, bend, bend])]
    })
}

fn streaks(seed: u64) -> Dealer<Tile> {
    let mut last = Tile::Cross;
    dealer(Draws::new(seed), move |draws, dealt| {
        if dealt == 0 || draws.below(2) == 0 {
            last = draws.pick(&Tile::ALL);
        }
        last
    })
}
