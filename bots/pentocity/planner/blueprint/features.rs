//! The features of a sketch. As in `../features.rs`, each counts cells of one kind that are near
//! something, and `road2` cells are at most two steps from a cell beside a road. Cells `ahead` are
//! those of this strip that the draft has still to settle; the others wait for the next strip.
//!
//! A draft picks its own shapes and looks far ahead, so it needs fewer features than the search.

use super::super::features::{ROAD, Tally, by_neighbours, steps_from};
use super::super::grid::Site;
use super::super::patch::Patch;
use super::super::position::Terrain;
use super::super::vector::Lanes;
use super::sketch::Sketch;

/// How many features [`count`] has, for either kind of building.
pub const IN_WINDOW: usize = 64;
/// What the steps of a draft are charged for: each cell of road, each stamp that needs some, road
/// that no plot needs yet, each cell of water or park, each new pond or field, each cell wasted,
/// and each left to the next strip.
pub const STEPS: [&str; 7] = [
    "step.road_cells",
    "step.needs_road",
    "step.bare_road",
    "step.amenity_cells",
    "step.new_amenities",
    "step.waste",
    "step.leave",
];
pub const FEATURES: usize = IN_WINDOW + STEPS.len();

/// `favourites` are the rotations of the commonest residences; there are none in a broad stream.
#[inline(always)]
pub fn count<L: Lanes>(
    kind: Terrain,
    sketch: &Sketch<L>,
    ahead: Patch<L>,
    favourites: &[[Site; 5]],
    tally: &mut impl Tally<L>,
) {
    if kind == Terrain::Residence {
        let space = Space::<L, 7>::new(sketch, ahead, tally);
        let homes = residence_room(&space, favourites, tally);
        bonuses(sketch, &space, &homes, tally);
    } else {
        factory_room(sketch, &Space::new(sketch, ahead, tally), tally);
    }
}

/// The kinds of empty cell that both kinds of building care for.
struct Space<L, const REACH: usize> {
    /// Not beside the other kind of building.
    clear: Patch<L>,
    /// Clear cells with at least three more beside them, and with four.
    forks: Patch<L>,
    inner: Patch<L>,
    ahead: Patch<L>,
    near_road: [Patch<L>; REACH],
}

impl<L: Lanes, const REACH: usize> Space<L, REACH> {
    /// Counts how much land is left, and how ragged it is.
    #[inline(always)]
    fn new(sketch: &Sketch<L>, ahead: Patch<L>, tally: &mut impl Tally<L>) -> Self {
        let clear = sketch.usable - sketch.barred;
        tally.add("usable", "all", sketch.usable);
        let [_, _, forks, inner] = by_neighbours("clear", clear, tally);
        tally.add("ahead", "sides3", ahead & forks);
        tally.add("ahead", "sides4", ahead & inner);
        let near_road = steps_from(sketch.roads, sketch.usable);
        Space {
            clear,
            forks,
            inner,
            ahead: ahead & clear,
            near_road,
        }
    }

    /// Counts the cells of `set` within each of `steps` of a road.
    #[inline(always)]
    fn by_road<const N: usize>(
        &self,
        (kind, set): (&'static str, Patch<L>),
        steps: [usize; N],
        tally: &mut impl Tally<L>,
    ) {
        for index in 0..N {
            tally.add(kind, ROAD[steps[index]], set & self.near_road[steps[index]]);
        }
    }
}

/// The kinds of clear cell that residences care for.
struct Homes<L> {
    /// Part of a 2 x 2 square.
    roomy: Patch<L>,
    /// A likely residence can cover it.
    wanted: Patch<L>,
    /// It can do so with no new road.
    ready: Patch<L>,
}

/// Where residences can go. `wall` cells are wanted and have a side taken; `starry` cells can be
/// covered by X, whose middle is an `inner` cell.
#[inline(always)]
fn residence_room<L: Lanes>(
    space: &Space<L, 7>,
    favourites: &[[Site; 5]],
    tally: &mut impl Tally<L>,
) -> Homes<L> {
    let Space {
        clear,
        forks,
        inner,
        ahead,
        near_road,
    } = *space;
    let [wanted, ready] = match favourites {
        [] => {
            let wanted = forks.spread(clear).spread(clear);
            [wanted, wanted & near_road[2]]
        }
        shapes => clear.raised().covered_by(shapes, &near_road[0].raised()),
    };
    let pairs = clear.corners();
    let (roomy, starry) = (pairs.squares(2), inner.spread(clear));
    tally.add("clear", "corners2", pairs);
    tally.add("roomy", "all", roomy);
    tally.add("wanted", "all", wanted);
    tally.add("wall", "all", wanted - inner);
    tally.add("ready", "all", ready);
    tally.add("ready", "by_wall", ready - inner);
    tally.add("starry", "all", starry);
    tally.add("starry", "ahead", starry & ahead);
    tally.add("clear", "ahead", ahead);
    tally.add("wanted", "ahead", wanted & ahead);
    space.by_road(("clear", clear), [0], tally);
    space.by_road(("fork", forks), [0], tally);
    space.by_road(("starry", starry), [0], tally);
    space.by_road(("inner", inner), [1, 2], tally);
    space.by_road(("wanted", wanted), [0, 1, 2, 3, 4, 6], tally);
    space.by_road(("wall", wanted - inner), [2, 4, 6], tally);
    space.by_road(("ahead", wanted & ahead), [0, 2, 4, 6], tally);
    Homes {
        roomy,
        wanted,
        ready,
    }
}

/// The bonuses still to be had. `either1` cells are within a step of the cells beside a pond or a
/// field, and `both1` cells of both. `lacking` cells are beside a plot that still lacks a pond or a
/// field, and are `near0` if a pond or field that it lacks is beside them too.
#[inline(always)]
fn bonuses<L: Lanes>(
    sketch: &Sketch<L>,
    space: &Space<L, 7>,
    homes: &Homes<L>,
    tally: &mut impl Tally<L>,
) {
    let Homes {
        roomy,
        wanted,
        ready,
    } = *homes;
    let (usable, inner, ahead) = (sketch.usable, space.inner, space.ahead);
    let water: [_; 4] = steps_from(sketch.amenities[0], space.clear);
    let park: [_; 4] = steps_from(sketch.amenities[1], space.clear);
    let shore = (water[0] | park[0]) & wanted;
    tally.add("clear", "either0", water[0] | park[0]);
    tally.add("wanted", "either0", shore);
    tally.add("ahead", "either0", shore & ahead);
    tally.add("fork", "either0", shore & space.forks);
    tally.add("ready", "either0", shore & ready);
    space.by_road(("shore", shore), [0, 1], tally);
    tally.add("wanted", "either1", (water[1] | park[1]) & wanted);
    tally.add("inner", "either1", (water[1] | park[1]) & inner);
    tally.add("ahead", "either2", (water[2] | park[2]) & wanted & ahead);
    tally.add("wanted", "either3", (water[3] | park[3]) & wanted);
    for (steps, name) in ["both0", "both1", "both2", "both3"].into_iter().enumerate() {
        tally.add("wanted", name, water[steps] & park[steps] & wanted);
    }
    tally.add("inner", "both1", water[1] & park[1] & inner);
    tally.add("ready", "both2", water[2] & park[2] & ready);
    // Beside one kind, with the other a residence's length away.
    tally.add(
        "wanted",
        "between",
        (water[0] & park[3] | park[0] & water[3]) & wanted,
    );

    let dry: [_; 2] = steps_from(sketch.lacking[0], usable);
    let bare: [_; 2] = steps_from(sketch.lacking[1], usable);
    let lacking = dry[0] | bare[0];
    tally.add("lacking", "either0", lacking);
    tally.add("lacking", "either1", dry[1] | bare[1]);
    tally.add("lacking", "both0", dry[0] & bare[0]);
    tally.add("lacking", "both1", dry[1] & bare[1]);
    tally.add("lacking", "roomy", lacking & roomy);
    tally.add("lacking", "ahead", lacking & ahead);
    space.by_road(("lacking", lacking), [0], tally);
    for (steps, name) in ["near0", "near1", "near2"].into_iter().enumerate() {
        tally.add(
            "lacking",
            name,
            dry[0] & water[steps] | bare[0] & park[steps],
        );
    }
}

/// Where factories can go. `square3` cells are part of a 3 x 3 square of clear cells, `corners3`
/// counts such squares, and `ready3` those that have their road. `line` cells are part of a line of
/// five, `wall` cells have a side taken, and `nook` cells two.
#[inline(always)]
fn factory_room<L: Lanes>(sketch: &Sketch<L>, space: &Space<L, 9>, tally: &mut impl Tally<L>) {
    let Space {
        clear,
        forks,
        inner,
        ahead,
        near_road,
    } = *space;
    let (mut corners, mut served, mut squares) = (clear, near_road[0], [clear; 6]);
    for (side, names) in [
        (2, ["corners2", "ready2", "square2"]),
        (3, ["corners3", "ready3", "square3"]),
        (4, ["corners4", "ready4", "square4"]),
        (5, ["corners5", "ready5", "square5"]),
    ] {
        corners = corners.corners();
        served = served | served.left(1);
        served = served | served.up();
        squares[side] = corners.squares(side);
        tally.add("clear", names[0], corners);
        tally.add("clear", names[1], corners & served);
        tally.add(names[2], "all", squares[side]);
    }
    let (lines, nooks, roads) = (clear.lines(), clear - forks, sketch.roads);
    tally.add("line", "all", lines);
    tally.add("nook", "square3", nooks & squares[3]);
    tally.add("nook", "square5", nooks & squares[5]);
    tally.add("clear", "ahead", ahead);
    tally.add("square2", "ahead", ahead & squares[2]);
    tally.add("square3", "ahead", ahead & squares[3]);
    tally.add("square5", "ahead", ahead & squares[5]);
    tally.add(
        "road",
        "straight",
        roads & (roads.up() & roads.down() | roads.left(1) & roads.right(1)),
    );
    space.by_road(("clear", clear), [0, 1, 2, 3, 4, 5, 6, 8], tally);
    space.by_road(("square2", squares[2]), [0, 2], tally);
    space.by_road(("square3", squares[3]), [0, 2, 5], tally);
    space.by_road(("square4", squares[4]), [0, 4], tally);
    space.by_road(("square5", squares[5]), [0, 4, 8], tally);
    space.by_road(("line", lines), [0, 4], tally);
    space.by_road(("wall", clear - inner), [0, 2, 4, 6, 8], tally);
    space.by_road(("nook", nooks), [0, 4, 8], tally);
    space.by_road(("ahead", ahead), [0, 2, 4, 6, 8], tally);
    space.by_road(("ahead_square3", ahead & squares[3]), [0], tally);
    space.by_road(("ahead_square5", ahead & squares[5]), [0], tally);
    space.by_road(("ahead_inner", ahead & inner), [1], tally);
}
