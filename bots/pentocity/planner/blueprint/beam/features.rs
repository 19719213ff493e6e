//! The features of a state. As in the search's evaluation, each counts cells of one kind that are
//! near something, and `road2` cells are at most two steps from a cell beside a road. Cells `ahead`
//! are those of this strip that the draft has still to settle; the others wait for the next strip.
//!
//! A draft picks its own shapes and looks far ahead, so it needs fewer features than the search.

use crate::bots::pentocity::planner::blueprint::layout::BeamState;
use crate::bots::pentocity::planner::board::{Patch, Site, Terrain};
use crate::bots::pentocity::planner::evaluation::{FeatureSink, ROAD, by_neighbours, steps_from};
use crate::bots::simd::Lanes;

/// How many features [`count`] has, for either kind of building.
pub const IN_WINDOW: usize = 64;
/// What the steps of a draft are charged for: each cell of road, each action that needs some, road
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
    state: &BeamState<L>,
    ahead: Patch<L>,
    favourites: &[[Site; 5]],
    sink: &mut impl FeatureSink<L>,
) {
    if kind == Terrain::Residence {
        let space = Space::<L, 7>::new(state, ahead, sink);
        let homes = residence_room(&space, favourites, sink);
        bonuses(state, &space, &homes, sink);
    } else {
        factory_room(state, &Space::new(state, ahead, sink), sink);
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
    fn new(state: &BeamState<L>, ahead: Patch<L>, sink: &mut impl FeatureSink<L>) -> Self {
        let clear = state.usable - state.barred;
        sink.add("usable", "all", state.usable);
        let [_, _, forks, inner] = by_neighbours("clear", clear, sink);
        sink.add("ahead", "sides3", ahead & forks);
        sink.add("ahead", "sides4", ahead & inner);
        let near_road = steps_from(state.roads, state.usable);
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
        sink: &mut impl FeatureSink<L>,
    ) {
        for index in 0..N {
            sink.add(kind, ROAD[steps[index]], set & self.near_road[steps[index]]);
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
    sink: &mut impl FeatureSink<L>,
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
    sink.add("clear", "corners2", pairs);
    sink.add("roomy", "all", roomy);
    sink.add("wanted", "all", wanted);
    sink.add("wall", "all", wanted - inner);
    sink.add("ready", "all", ready);
    sink.add("ready", "by_wall", ready - inner);
    sink.add("starry", "all", starry);
    sink.add("starry", "ahead", starry & ahead);
    sink.add("clear", "ahead", ahead);
    sink.add("wanted", "ahead", wanted & ahead);
    space.by_road(("clear", clear), [0], sink);
    space.by_road(("fork", forks), [0], sink);
    space.by_road(("starry", starry), [0], sink);
    space.by_road(("inner", inner), [1, 2], sink);
    space.by_road(("wanted", wanted), [0, 1, 2, 3, 4, 6], sink);
    space.by_road(("wall", wanted - inner), [2, 4, 6], sink);
    space.by_road(("ahead", wanted & ahead), [0, 2, 4, 6], sink);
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
    state: &BeamState<L>,
    space: &Space<L, 7>,
    homes: &Homes<L>,
    sink: &mut impl FeatureSink<L>,
) {
    let Homes {
        roomy,
        wanted,
        ready,
    } = *homes;
    let (usable, inner, ahead) = (state.usable, space.inner, space.ahead);
    let water: [_; 4] = steps_from(state.amenities[0], space.clear);
    let park: [_; 4] = steps_from(state.amenities[1], space.clear);
    let shore = (water[0] | park[0]) & wanted;
    sink.add("clear", "either0", water[0] | park[0]);
    sink.add("wanted", "either0", shore);
    sink.add("ahead", "either0", shore & ahead);
    sink.add("fork", "either0", shore & space.forks);
    sink.add("ready", "either0", shore & ready);
    space.by_road(("shore", shore), [0, 1], sink);
    sink.add("wanted", "either1", (water[1] | park[1]) & wanted);
    sink.add("inner", "either1", (water[1] | park[1]) & inner);
    sink.add("ahead", "either2", (water[2] | park[2]) & wanted & ahead);
    sink.add("wanted", "either3", (water[3] | park[3]) & wanted);
    for (steps, name) in ["both0", "both1", "both2", "both3"].into_iter().enumerate() {
        sink.add("wanted", name, water[steps] & park[steps] & wanted);
    }
    sink.add("inner", "both1", water[1] & park[1] & inner);
    sink.add("ready", "both2", water[2] & park[2] & ready);
    // Beside one kind, with the other a residence's length away.
    sink.add(
        "wanted",
        "between",
        (water[0] & park[3] | park[0] & water[3]) & wanted,
    );

    let no_pond: [_; 2] = steps_from(state.lacking[0], usable);
    let no_field: [_; 2] = steps_from(state.lacking[1], usable);
    let lacking = no_pond[0] | no_field[0];
    sink.add("lacking", "either0", lacking);
    sink.add("lacking", "either1", no_pond[1] | no_field[1]);
    sink.add("lacking", "both0", no_pond[0] & no_field[0]);
    sink.add("lacking", "both1", no_pond[1] & no_field[1]);
    sink.add("lacking", "roomy", lacking & roomy);
    sink.add("lacking", "ahead", lacking & ahead);
    space.by_road(("lacking", lacking), [0], sink);
    for (steps, name) in ["near0", "near1", "near2"].into_iter().enumerate() {
        sink.add(
            "lacking",
            name,
            no_pond[0] & water[steps] | no_field[0] & park[steps],
        );
    }
}

/// Where factories can go. `square3` cells are part of a 3 x 3 square of clear cells, `corners3`
/// counts such squares, and `ready3` those that have their road. `line` cells are part of a line of
/// five, `wall` cells have a side taken, and `nook` cells two.
#[inline(always)]
fn factory_room<L: Lanes>(
    state: &BeamState<L>,
    space: &Space<L, 9>,
    sink: &mut impl FeatureSink<L>,
) {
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
        sink.add("clear", names[0], corners);
        sink.add("clear", names[1], corners & served);
        sink.add(names[2], "all", squares[side]);
    }
    let (lines, nooks, roads) = (clear.lines(), clear - forks, state.roads);
    sink.add("line", "all", lines);
    sink.add("nook", "square3", nooks & squares[3]);
    sink.add("nook", "square5", nooks & squares[5]);
    sink.add("clear", "ahead", ahead);
    sink.add("square2", "ahead", ahead & squares[2]);
    sink.add("square3", "ahead", ahead & squares[3]);
    sink.add("square5", "ahead", ahead & squares[5]);
    sink.add(
        "road",
        "straight",
        roads & (roads.up() & roads.down() | roads.left(1) & roads.right(1)),
    );
    space.by_road(("clear", clear), [0, 1, 2, 3, 4, 5, 6, 8], sink);
    space.by_road(("square2", squares[2]), [0, 2], sink);
    space.by_road(("square3", squares[3]), [0, 2, 5], sink);
    space.by_road(("square4", squares[4]), [0, 4], sink);
    space.by_road(("square5", squares[5]), [0, 4, 8], sink);
    space.by_road(("line", lines), [0, 4], sink);
    space.by_road(("wall", clear - inner), [0, 2, 4, 6, 8], sink);
    space.by_road(("nook", nooks), [0, 4, 8], sink);
    space.by_road(("ahead", ahead), [0, 2, 4, 6, 8], sink);
    space.by_road(("ahead_square3", ahead & squares[3]), [0], sink);
    space.by_road(("ahead_square5", ahead & squares[5]), [0], sink);
    space.by_road(("ahead_inner", ahead & inner), [1], sink);
}
