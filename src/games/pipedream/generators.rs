//! Pipe Dream's built-in generators and suites.

use super::{PipeDream, Tile};
use crate::games::generator::{Dealer, Draws, Generator, dealer, urn};
use crate::games::{Catalogue, Suite};

impl Catalogue for PipeDream {
    const TITLE: &'static str = "Pipe Dream";
    const GENERATORS: &'static [Generator<Tile>] = GENERATORS;
    const SUITES: &'static [Suite] = SUITES;
}

#[rustfmt::skip]
const GENERATORS: &[Generator<Tile>] = &[
    Generator::new("uniform", "every tile alike", uniform),
    Generator::new("skewed", "an uneven mix that the seed picks", skewed).inferred_by(infer_skewed),
    Generator::new("drift", "from mostly bends to mostly straights and crosses", drift),
    Generator::new("streaks", "half of the tiles repeat the one before", streaks).inferred_by(infer_streaks),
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

fn infer_skewed(seed: u64, _dealt: usize, seen: &[Tile]) -> Dealer<Tile> {
    // With five of each tile, an urn's mixes vary as much as weights from 1 to 4 do.
    urn(Draws::new(seed), [&Tile::ALL.repeat(5), seen].concat())
}

fn drift(seed: u64) -> Dealer<Tile> {
    dealer(Draws::new(seed), |draws, dealt| {
        let (straight, bend) = (20 + dealt.min(60), 80 - dealt.min(60));
        Tile::ALL[draws.weighted(&[straight, straight, straight, bend, bend, bend, bend])]
    })
}

fn streaks(seed: u64) -> Dealer<Tile> {
    infer_streaks(seed, 0, &[])
}

fn infer_streaks(seed: u64, _dealt: usize, seen: &[Tile]) -> Dealer<Tile> {
    let mut last = seen.last().copied();
    dealer(Draws::new(seed), move |draws, _| {
        let repeated = last.filter(|_| draws.below(2) == 1);
        *last.insert(repeated.unwrap_or_else(|| draws.pick(&Tile::ALL)))
    })
}
