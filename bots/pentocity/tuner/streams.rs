//! The streams that the planner learns from: random mixes, broad and narrow, steady and shifting.
//! None of them is a built-in generator.

use tilejudge::games::generator::{Dealer, Draws};
use tilejudge::games::pentocity::{Kind, Shape};

/// Shapes of one kind, with their weights.
struct Palette {
    shapes: Vec<Shape>,
    weights: Vec<u64>,
}

impl Palette {
    /// All of `shapes` or a few, evenly or not. A small palette often takes one of `extremes`,
    /// the shapes that call for the most unusual play.
    fn random(draws: &mut Draws, shapes: &[Shape], extremes: &[Shape]) -> Self {
        let shapes: Vec<Shape> = match draws.pick(&[1, 1, 1, 2, 2, 3, 4, 6, 10, 0, 0, 0]) {
            0 => shapes.to_vec(),
            count => (0..count)
                .map(|_| match draws.below(count + 2) {
                    0 | 1 => draws.pick(extremes),
                    _ => draws.pick(shapes),
                })
                .collect(),
        };
        let unevenness = draws.below(3) as u32;
        let weight = |_| (1 + draws.below(5)).pow(unevenness);
        let weights = shapes.iter().map(weight).collect();
        Palette { shapes, weights }
    }

    fn draw(&self, draws: &mut Draws) -> Shape {
        self.shapes[draws.weighted(&self.weights)]
    }
}

struct Mix {
    residences: Palette,
    factories: Palette,
    factory_percent: u64,
}

fn named(names: &[&str]) -> Vec<Shape> {
    let find = |name: &&str| Shape::all().find(|shape| shape.name() == *name);
    names.iter().filter_map(find).collect()
}

fn all_factories() -> Vec<Shape> {
    let factory = |size: usize| Shape::factory(1 + size / 5, 1 + size % 5);
    (0..25).filter_map(factory).collect()
}

fn all_residences() -> Vec<Shape> {
    let mut residences: Vec<Shape> = Shape::all().collect();
    residences.retain(|shape| shape.kind() == Kind::Residence);
    residences.sort_by_key(|shape| shape.name());
    residences.dedup_by_key(|shape| shape.name());
    residences
}

impl Mix {
    fn harsh(draws: &mut Draws) -> Self {
        let mut residences = Palette::random(
            draws,
            &all_residences(),
            &named(&["X", "I", "F", "T", "U", "W"]),
        );
        if draws.below(5) < 2 {
            let others: u64 = residences.weights.iter().sum();
            residences.shapes.extend(named(&["X"]));
            residences
                .weights
                .push(others * draws.pick(&[1, 1, 2, 4, 99]));
        }
        let squares = named(&["1x1", "2x2", "3x3", "4x4", "5x5"]);
        let factories = if draws.below(2) == 0 {
            squares
        } else {
            all_factories()
        };
        Mix {
            residences,
            factories: Palette::random(
                draws,
                &factories,
                &named(&["1x1", "1x1", "5x5", "5x5", "1x5"]),
            ),
            factory_percent: 5 + draws.below(75),
        }
    }

    fn random(draws: &mut Draws) -> Self {
        let (residences, factories) = (all_residences(), all_factories());
        let extreme_factories = named(&["1x1", "1x1", "5x5", "5x5", "1x5"]);
        Mix {
            residences: Palette::random(draws, &residences, &named(&["X", "X", "I"])),
            factories: Palette::random(draws, &factories, &extreme_factories),
            factory_percent: match draws.below(20) {
                0 | 1 => 0,
                2 => 100,
                3..=6 => draws.below(100),
                _ => 5 + draws.below(55),
            },
        }
    }

    fn draw(&self, draws: &mut Draws) -> Shape {
        if draws.below(100) < self.factory_percent {
            self.factories.draw(draws)
        } else {
            self.residences.draw(draws)
        }
    }
}

/// A sample of a random mix of one kind, of the sort that the planner drafts for: not mostly X, and
/// not nearly all I or X.
pub fn planned_mix(draws: &mut Draws, kind: Kind) -> Vec<Shape> {
    const SAMPLE: usize = 100;
    loop {
        let mix = draws.pick(&[Mix::random, Mix::harsh])(draws);
        let palette = match kind {
            Kind::Residence => mix.residences,
            Kind::Factory => mix.factories,
        };
        let sample: Vec<Shape> = (0..SAMPLE).map(|_| palette.draw(draws)).collect();
        let percent = |name| sample.iter().filter(|it| it.name() == name).count();
        if percent("X") < 72 && percent("X") + percent("I") < 90 {
            return sample;
        }
    }
}

/// An ordinary stream or a harsh one.
pub fn stream(seed: u64) -> Dealer<Shape> {
    let mut draws = Draws::new(seed);
    match draws.below(2) {
        0 => ordinary(draws),
        _ => harsh(draws),
    }
}

/// One in four moves to a second mix, at once or by degrees.
fn ordinary(mut draws: Draws) -> Dealer<Shape> {
    let mixes = [Mix::random(&mut draws), Mix::random(&mut draws)];
    let shift = match draws.below(8) {
        0 => (20 + draws.below(200), 1),
        1 => (0, 100 + draws.below(300)),
        _ => (u64::MAX, 1),
    };
    shifting(mixes, shift, draws)
}

/// What an opponent would deal: both kinds of building, in a few shapes that pack badly, and often
/// a turn to factories once the land is laid out for residences.
fn harsh(mut draws: Draws) -> Dealer<Shape> {
    let mut mixes = [Mix::harsh(&mut draws), Mix::harsh(&mut draws)];
    let shift = match draws.below(6) {
        0 => (40 + draws.below(140), 1),
        1 => (0, 100 + draws.below(250)),
        _ => return shifting(mixes, (u64::MAX, 1), draws),
    };
    if draws.below(4) > 0 {
        mixes[0].factory_percent = draws.below(20);
        mixes[1].factory_percent = (20 + draws.below(120)).min(100);
    }
    shifting(mixes, shift, draws)
}

fn shifting(mixes: [Mix; 2], (starts, lasts): (u64, u64), mut draws: Draws) -> Dealer<Shape> {
    let mut dealt = 0u64;
    Box::new(move || {
        dealt += 1;
        let has_shifted = draws.below(lasts) < dealt.saturating_sub(starts);
        mixes[usize::from(has_shifted)].draw(&mut draws)
    })
}
