//! Pentocity's built-in generators and suites.

use super::columbia::{self, factory, named};
use super::{Pentocity, Shape};
use crate::games::generator::{Dealer, Draws, Generator, dealer, urn};
use crate::games::{Catalogue, Suite};

impl Catalogue for Pentocity {
    const TITLE: &'static str = "Pentocity";
    const GENERATORS: &'static [Generator<Shape>] = GENERATORS;
    const SUITES: &'static [Suite] = SUITES;
}

#[rustfmt::skip]
const GENERATORS: &[Generator<Shape>] = &[
    Generator::new("uniform", "70% residences and 30% factories, every shape alike", uniform),
    Generator::new("residences", "residences only", residences),
    Generator::new("factories", "factories only", factories),
    Generator::new("skewed", "an uneven mix that the seed picks", skewed).inferred_by(infer_skewed),
    Generator::new("drift", "from residences to factories over 300 requests", drift),
    Generator::new("seasons", "four shapes at a time, changed every 60 requests", seasons).inferred_by(infer_seasons),
    Generator::new("awkward", "the shapes that pack worst, and large factories", awkward),
    Generator::new("random", "2016: random walks, and factories with sides from 2 to 4", columbia::random),
    Generator::new("tailheavy", "2016: random walks, and mostly very large or thin factories", columbia::tailheavy),
    Generator::new("industrialization", "2016: ever more and larger factories", columbia::industrialization),
    Generator::new("starsandblocks", "2016: X, and one 5x5 in ten", columbia::stars_and_blocks),
    Generator::new("misfits", "2016: X, T and 1x5", columbia::misfits),
    Generator::new("tanks", "2016: 5x5, P and Pm", columbia::tanks),
    Generator::new("g1", "2016: X and I, with tiny factories and later 5x5", columbia::g1),
    Generator { seeded: false, ..Generator::new("g2", "2016: a cycle of residences, with 1x1 between them", columbia::g2) },
    Generator::new("g3", "2016: a cycle of residences mixed with 5x5 and 1x1", columbia::g3),
    Generator::new("g4", "2016: square factories, and random walks that turn to X", columbia::g4),
    Generator::new("g5", "2016: F, Fm, 1x1 and 5x5", columbia::g5),
    Generator { seeded: false, ..Generator::new("g6", "2016: always I", columbia::g6) },
    Generator::new("g8", "2016: 105 residences, then only factories", columbia::g8),
    Generator::new("g9", "2016: I and 1x1", columbia::g9),
    Generator::new("g10", "2016: a cycle of square factories, with some X", columbia::g10),
];

#[rustfmt::skip]
const SUITES: &[Suite] = &[
    Suite {
        name: "quick",
        about: "a first look, in under a minute",
        rules: "standard",
        generators: &["uniform", "skewed", "drift"],
        seeds: &[1, 2, 3],
    },
    Suite {
        name: "columbia-2016",
        about: "the published tournament of Columbia's COMS W4444",
        rules: "columbia-2016",
        generators: &[
            "g1", "g2", "g3", "g4", "g5", "g6", "g8", "g9", "g10",
            "random", "tailheavy", "starsandblocks", "industrialization", "misfits",
        ],
        seeds: &[869, 84, 400, 260, 800, 431, 911, 182, 264, 146],
    },
];

fn any_residence(draws: &mut Draws) -> Shape {
    draws.pick(Shape::residences())
}

fn any_factory(draws: &mut Draws) -> Shape {
    factory(1 + draws.below(5), 1 + draws.below(5))
}

/// A residence `share` times out of `total`, else a factory.
fn mixed(draws: &mut Draws, share: u64, total: u64) -> Shape {
    if draws.below(total) < share {
        any_residence(draws)
    } else {
        any_factory(draws)
    }
}

fn uniform(seed: u64) -> Dealer<Shape> {
    dealer(Draws::new(seed), |draws, _| mixed(draws, 7, 10))
}

fn residences(seed: u64) -> Dealer<Shape> {
    dealer(Draws::new(seed), |draws, _| any_residence(draws))
}

fn factories(seed: u64) -> Dealer<Shape> {
    dealer(Draws::new(seed), |draws, _| any_factory(draws))
}

fn skewed(seed: u64) -> Dealer<Shape> {
    const WEIGHTS: [u64; 12] = [60, 30, 20, 15, 12, 10, 8, 7, 6, 6, 5, 5];
    let mut favourites = Vec::new();
    dealer(Draws::new(seed), move |draws, dealt| {
        if dealt == 0 {
            favourites = WEIGHTS.iter().map(|_| mixed(draws, 7, 10)).collect();
        }
        favourites[draws.weighted(&WEIGHTS)]
    })
}

fn infer_skewed(seed: u64, _dealt: usize, seen: &[Shape]) -> Dealer<Shape> {
    infer_favourites(Draws::new(seed), 12, seen)
}

/// Deals from `count` shapes: those in `seen`, about as often as there, and new ones for the rest.
fn infer_favourites(mut draws: Draws, count: usize, seen: &[Shape]) -> Dealer<Shape> {
    let mut shapes = Vec::from_iter(Shape::all().filter(|shape| seen.contains(shape)));
    shapes.resize_with(count.max(shapes.len()), || mixed(&mut draws, 7, 10));
    urn(draws, [&shapes, seen].concat())
}

fn drift(seed: u64) -> Dealer<Shape> {
    dealer(Draws::new(seed), |draws, dealt| {
        mixed(draws, 380 - dealt.min(300), 400)
    })
}

const SEASON: usize = 60;

fn seasons(seed: u64) -> Dealer<Shape> {
    let mut in_season = Vec::new();
    dealer(Draws::new(seed), move |draws, dealt| {
        if dealt % SEASON as u64 == 0 {
            in_season = (0..4).map(|_| mixed(draws, 7, 10)).collect();
        }
        draws.pick(&in_season)
    })
}

fn infer_seasons(seed: u64, dealt: usize, seen: &[Shape]) -> Dealer<Shape> {
    let seen = &seen[seen.len().saturating_sub(dealt % SEASON)..];
    let left = dealt.next_multiple_of(SEASON) - dealt;
    let dealers = [infer_favourites(Draws::new(!seed), 4, seen), seasons(seed)];
    dealer(dealers, move |[this_season, later], dealt| {
        if dealt < left as u64 {
            this_season()
        } else {
            later()
        }
    })
}

fn awkward(seed: u64) -> Dealer<Shape> {
    let shapes = named("X X W U F Fm T Z Zm 5x5 4x5 1x5");
    dealer(Draws::new(seed), move |draws, _| draws.pick(&shapes))
}
