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

impl Mix {
    fn random(draws: &mut Draws) -> Self {
        let named = |names: &[&str]| -> Vec<Shape> {
            let all = Shape::all();
            let find = |name: &&str| all.clone().find(|shape| shape.name() == *name);
            names.iter().filter_map(find).collect()
        };
        let factories: Vec<Shape> = (0..25)
            .filter_map(|size| Shape::factory(1 + size / 5, 1 + size % 5))
            .collect();
        let mut residences: Vec<Shape> = Shape::all().collect();
        residences.retain(|shape| shape.kind() == Kind::Residence);
        residences.sort_by_key(|shape| shape.name());
        residences.dedup_by_key(|shape| shape.name());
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

/// One stream in four moves to a second mix, at once or by degrees.
pub fn stream(seed: u64) -> Dealer<Shape> {
    let mut draws = Draws::new(seed);
    let (first, second) = (Mix::random(&mut draws), Mix::random(&mut draws));
    let (shift_starts, shift_lasts) = match draws.below(8) {
        0 => (20 + draws.below(200), 1),
        1 => (0, 100 + draws.below(300)),
        _ => (u64::MAX, 1),
    };
    let mut dealt = 0u64;
    Box::new(move || {
        dealt += 1;
        if draws.below(shift_lasts) < dealt.saturating_sub(shift_starts) {
            second.draw(&mut draws)
        } else {
            first.draw(&mut draws)
        }
    })
}
