//! What a move is worth: its points, plus the change in the weighted features.

mod cache;
mod features;
mod weights;

use std::sync::LazyLock;

use self::cache::Cache;
use self::features::IN_WINDOW;
pub use self::features::{Counts, FeatureSink, ROAD, by_neighbours, steps_from};
pub use self::weights::{Names, Table};
use crate::bots::pentocity::planner::board::{
    Access, LAND, Move, Patch, Piece, Position, RuleFlags, SIDE, Scene, Site, Terrain, Window,
    access,
};
use crate::bots::pentocity::planner::forecast::{Context, Favourites, SIGNALS};
use crate::bots::simd::{Instructions, Kernel, Lanes, Portable};

/// One point of score, as the search counts it.
pub const POINT: i32 = 1024;

/// The features of the move itself, which `move_features` counts.
const MOVE_FEATURES: [&str; 12] = [
    "move.road_cells",
    "move.road_cells_unseen",
    "move.needs_road",
    "move.amenity_cells",
    "move.new_amenities",
    "move.road_for_tiny",
    "move.road_for_factory",
    "move.residence_row",
    "move.factory_row",
    "move.residence_depth",
    "move.factory_depth",
    "move.off_centre",
];
/// The window's features come first, then the move's, then the whole land's.
pub const FEATURES: usize = IN_WINDOW + MOVE_FEATURES.len() + access::NAMES.len();

pub type Weights = Table<FEATURES, SIGNALS>;

/// The weights that the tuner's `train` made.
pub static TUNED: LazyLock<Weights> = LazyLock::new(|| {
    Weights::parse(include_str!("weights.txt"), &names()).expect("weights.txt fits the features")
});

/// The names of the features and the signals. Those of a window come from counting one.
pub fn names() -> Names<FEATURES, SIGNALS> {
    let position = Position::new(Instructions::PORTABLE, RuleFlags::default());
    let mut features = count_window(&Scene::new(&position, Window::at(0, 0)), &[]).names;
    features.extend(
        MOVE_FEATURES
            .into_iter()
            .chain(access::NAMES)
            .map(String::from),
    );
    Names {
        features: features.try_into().expect("IN_WINDOW is up to date"),
        signals: Context::names(),
    }
}

#[inline(never)]
fn count_window(scene: &Scene<Portable>, favourites: &[[Site; 5]]) -> Counts {
    let mut counts = Counts::default();
    features::count(scene, favourites, &mut counts);
    counts
}

/// The change that a move makes in each feature, for the tuner.
pub fn feature_changes(
    position: &Position,
    favourites: &Favourites,
    piece: &Piece,
    tried: &Move,
) -> Vec<i32> {
    let window = Window::around(tried.outline(piece), tried.corner);
    let mut scene = Scene::new(position, window);
    let before = count_window(&scene, favourites).counts;
    scene.lay(window, piece, tried);
    let after = count_window(&scene, favourites).counts;
    (after
        .iter()
        .zip(before)
        .map(|(after, before)| after - before))
    .chain(move_features(piece, tried, window))
    .chain(access_change(position, piece, tried))
    .collect()
}

#[inline(always)]
fn move_features(piece: &Piece, tried: &Move, window: Window) -> [i32; MOVE_FEATURES.len()] {
    let road = tried.road.len() as i32;
    let [water, park] = tried.amenities.map(|sites| sites.len() as i32);
    let is_factory = i32::from(piece.terrain == Terrain::Factory);
    // From the middle of the land to that of the building, in half cells.
    let (height, width) = tried.outline(piece).extent;
    let offset = |start: usize, length| (2 * (start - LAND.start) + length) as i32 - SIDE as i32;
    let down = offset(tried.corner.row(), height);
    let across = offset(tried.corner.column(), width);
    let depth = -down.abs().max(across.abs());
    [
        road,
        // A long road may run out of the window.
        tried.road.iter().filter(|&&it| !window.shows(it)).count() as i32,
        road.min(1),
        water + park,
        water / 4 + park / 4,
        road * i32::from(piece.area() <= 2),
        road * is_factory,
        // These two can draw residences and factories to opposite sides.
        down * (1 - is_factory),
        down * is_factory,
        // The rest can fill the land from the edge inwards, or from the corners.
        depth * (1 - is_factory),
        depth * is_factory,
        down.abs() + across.abs(),
    ]
}

/// The change that a move makes in each of [`Access::counts`].
fn access_change(position: &Position, piece: &Piece, tried: &Move) -> [i32; 3] {
    let (mut usable, mut roads) = (
        position.usable.clone(),
        position.terrain(Terrain::Road).clone(),
    );
    tried.for_each(piece, |_, site| usable.remove(site));
    tried.road.iter().for_each(|&site| roads.insert(site));
    let after = Access::of(position.instructions, &usable, &roads).counts;
    std::array::from_fn(|index| after[index] - position.remoteness[index])
}

pub struct Evaluator {
    weights: [i32; FEATURES],
    favourites: Favourites,
    cache: Cache,
    /// How many windows have been valued: a measure of work that is the same on every CPU.
    pub work: u64,
}

impl Evaluator {
    pub fn new() -> Self {
        Evaluator {
            weights: [0; FEATURES],
            favourites: Favourites::default(),
            cache: Cache::new(),
            work: 0,
        }
    }

    pub fn set(&mut self, weights: [i32; FEATURES], favourites: Favourites) {
        (self.weights, self.favourites) = (weights, favourites);
        self.cache.forget();
    }

    /// A move's worth, as far as its window shows.
    pub fn worth(&mut self, position: &Position, piece: &Piece, tried: &Move) -> i32 {
        let window = Window::around(tried.outline(piece), tried.corner);
        let mut value = |key, laid| {
            self.cache.get_or(key, || {
                self.work += 1;
                position.instructions.run(Value {
                    weights: &self.weights,
                    favourites: &self.favourites,
                    position,
                    window,
                    laid,
                })
            })
        };
        let key = position.keys[window.number];
        value(key ^ tried.key(piece), Some((piece, tried))) - value(key, None)
    }

    /// The rest of its worth, which takes longer to find.
    pub fn worth_of_access(&self, position: &Position, piece: &Piece, tried: &Move) -> i32 {
        let weights = &self.weights[IN_WINDOW + MOVE_FEATURES.len()..];
        dot(&access_change(position, piece, tried), weights)
    }
}

#[inline(always)]
fn dot(counts: &[i32], weights: &[i32]) -> i32 {
    counts.iter().zip(weights).map(|(a, b)| a * b).sum()
}

/// The hot path: the value of a window, with or without a move.
struct Value<'a> {
    weights: &'a [i32; FEATURES],
    favourites: &'a Favourites,
    position: &'a Position,
    window: Window,
    laid: Option<(&'a Piece, &'a Move)>,
}

impl Kernel for Value<'_> {
    type Output = i32;

    #[inline(always)]
    fn run<L: Lanes>(self) -> i32 {
        let weights = self.weights;
        let mut scene = Scene::<L>::new(self.position, self.window);
        let mut value = 0;
        if let Some((piece, laid)) = self.laid {
            let rim = scene.lay(self.window, piece, laid).beside();
            value = POINT * piece.area() as i32;
            value += dot(
                &move_features(piece, laid, self.window),
                &weights[IN_WINDOW..],
            );
            if self.position.earns_bonuses(piece) {
                value += 2 * POINT * i32::from(!(rim & scene.water).is_empty());
                value += 2 * POINT * i32::from(!(rim & scene.park).is_empty());
            }
        }
        let mut sum = WeightedSum::new(weights);
        features::count(&scene, self.favourites, &mut sum);
        value + sum.total()
    }
}

/// Sums the features, each times its weight.
pub struct WeightedSum<'a, L, const N: usize> {
    weights: &'a [i32; N],
    next: usize,
    sums: L,
}

impl<'a, L: Lanes, const N: usize> WeightedSum<'a, L, N> {
    #[inline(always)]
    pub fn new(weights: &'a [i32; N]) -> Self {
        WeightedSum {
            weights,
            next: 0,
            sums: L::splat(0),
        }
    }

    #[inline(always)]
    pub fn total(&self) -> i32 {
        self.sums.total()
    }
}

impl<L: Lanes, const N: usize> FeatureSink<L> for WeightedSum<'_, L, N> {
    // Inlined with its overflow checks, the count of `next` takes the compiler minutes to follow.
    #[cfg_attr(debug_assertions, inline(never))]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add(&mut self, _: &str, _: &str, set: Patch<L>) {
        self.sums = set.0.weigh(self.weights[self.next], self.sums);
        self.next += 1;
    }
}
