//! What a move is worth: its points, plus the change in the weighted features.

use super::access::{self, Access};
use super::features::{self, IN_WINDOW, Tally};
use super::forecast::Favourites;
use super::grid::{LAND, SIDE};
use super::memo::Memo;
use super::moves::Move;
use super::patch::Patch;
use super::pieces::Piece;
use super::position::{Position, Terrain};
use super::vector::{Kernel, Lanes};
use super::window::{Scene, Window};

/// One point of score, as the search counts it.
pub const POINT: i32 = 1024;

/// The features of the move itself, which `traits` counts.
pub const TRAITS: [&str; 12] = [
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
pub const FEATURES: usize = IN_WINDOW + TRAITS.len() + access::NAMES.len();

#[inline(always)]
pub fn traits(piece: &Piece, tried: &Move, window: Window) -> [i32; TRAITS.len()] {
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
pub fn access_change(position: &Position, piece: &Piece, tried: &Move) -> [i32; 3] {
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
    memo: Memo,
    /// How many windows have been valued: a measure of work that is the same on every CPU.
    pub work: u64,
}

impl Evaluator {
    pub fn new() -> Self {
        Evaluator {
            weights: [0; FEATURES],
            favourites: Favourites::default(),
            memo: Memo::new(),
            work: 0,
        }
    }

    pub fn set(&mut self, weights: [i32; FEATURES], favourites: Favourites) {
        (self.weights, self.favourites) = (weights, favourites);
        self.memo.forget();
    }

    /// A move's worth, as far as its window shows.
    pub fn worth(&mut self, position: &Position, piece: &Piece, tried: &Move) -> i32 {
        let window = Window::around(tried.outline(piece), tried.corner);
        let mut value = |key, laid| {
            self.memo.get_or(key, || {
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
        let weights = &self.weights[IN_WINDOW + TRAITS.len()..];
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
            value += dot(&traits(piece, laid, self.window), &weights[IN_WINDOW..]);
            if self.position.earns_bonuses(piece) {
                value += 2 * POINT * i32::from(!(rim & scene.water).is_empty());
                value += 2 * POINT * i32::from(!(rim & scene.park).is_empty());
            }
        }
        let mut weigher = Weigher::new(weights);
        features::count(&scene, self.favourites, &mut weigher);
        value + weigher.total()
    }
}

/// Sums the features, each times its weight.
pub struct Weigher<'a, L, const N: usize> {
    weights: &'a [i32; N],
    next: usize,
    sums: L,
}

impl<'a, L: Lanes, const N: usize> Weigher<'a, L, N> {
    #[inline(always)]
    pub fn new(weights: &'a [i32; N]) -> Self {
        Weigher {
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

impl<L: Lanes, const N: usize> Tally<L> for Weigher<'_, L, N> {
    // Inlined with its overflow checks, the count of `next` takes the compiler minutes to follow.
    #[cfg_attr(debug_assertions, inline(never))]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add(&mut self, _: &str, _: &str, set: Patch<L>) {
        self.sums = set.0.weigh(self.weights[self.next], self.sums);
        self.next += 1;
    }
}
