//! The features: each counts the cells of a window that have some property, and has a weight.
//!
//! Most have a name in two parts, such as `home.road2`: a kind of usable cell, and how near to
//! something it must be. `road0` cells are beside a road, and `road2` cells are at most two steps
//! through usable land from those, so a building there needs at most two cells of new road.

use crate::bots::pentocity::planner::board::{Patch, Scene, Site};
use crate::bots::simd::{Lanes, Portable};

/// How many features [`count`] has.
pub const IN_WINDOW: usize = 192;

/// Takes the features in turn.
pub trait FeatureSink<L> {
    /// The next feature is the number of cells in `set`.
    fn add(&mut self, kind: &'static str, near: &'static str, set: Patch<L>);
}

/// Keeps each feature's name and count. The search itself needs only their weighted sum.
#[derive(Default)]
pub struct Counts {
    pub names: Vec<String>,
    pub counts: Vec<i32>,
}

impl FeatureSink<Portable> for Counts {
    #[inline(never)]
    fn add(&mut self, kind: &'static str, near: &'static str, set: Patch<Portable>) {
        self.names.push(format!("{kind}.{near}"));
        self.counts.push(set.count());
    }
}

pub const ROAD: [&str; 9] = [
    "road0", "road1", "road2", "road3", "road4", "road5", "road6", "road7", "road8",
];
/// Within this many steps of the cells beside a pond or a field, and of those beside both.
const EITHER: [&str; 4] = ["either0", "either1", "either2", "either3"];
const BOTH: [&str; 4] = ["both0", "both1", "both2", "both3"];

/// The kinds of usable cell that several groups of features share.
struct Space<L> {
    /// Within each number of steps of the cells beside a road.
    near_road: [Patch<L>; 8],
    /// Not beside a factory, and joined to at least four more such cells: a residence might fit.
    home: Patch<L>,
    /// Home cells that are part of a 2 x 2 square of them, which most shapes need.
    roomy: Patch<L>,
    /// Home cells that one of the commonest residences can cover.
    wanted: Patch<L>,
    /// Wanted cells that such a residence can cover with no new road.
    ready: Patch<L>,
    /// Roomy cells in a corner, where the next building is likely to go.
    nooks: Patch<L>,
    /// The middles of the places where X fits.
    cross: Patch<L>,
}

/// `favourites` are the rotations of the commonest residences; there are none in a broad stream.
#[inline(always)]
pub fn count<L: Lanes>(scene: &Scene<L>, favourites: &[[Site; 5]], sink: &mut impl FeatureSink<L>) {
    let near_road = steps_from(scene.roads | scene.outside, scene.usable);
    outline(scene, &near_road, sink);
    factory_room(scene, &near_road, sink);
    let space = residence_room(scene, near_road, favourites, sink);
    leftovers(scene, &space, sink);
    frontage(scene, &space, sink);
    shores(scene, &space, sink);
    bonuses(scene, &space, sink);
}

/// The cells of `within` beside `source`, and then those within each number of steps of them.
#[inline(always)]
pub fn steps_from<L: Lanes, const N: usize>(source: Patch<L>, within: Patch<L>) -> [Patch<L>; N] {
    let mut rings = [source.beside() & within; N];
    for steps in 1..N {
        rings[steps] = rings[steps - 1].spread(within);
    }
    rings
}

/// Counts `set`, and its cells within each of `steps` of a road.
#[inline(always)]
fn by_road<L: Lanes, const N: usize>(
    (kind, set): (&'static str, Patch<L>),
    steps: [usize; N],
    near_road: &[Patch<L>; 8],
    sink: &mut impl FeatureSink<L>,
) {
    sink.add(kind, "all", set);
    for index in 0..N {
        sink.add(kind, ROAD[steps[index]], set & near_road[steps[index]]);
    }
}

/// Counts the cells of `set` by how many more are beside them, which measures its perimeter and
/// finds its dead ends; and returns those with at least one, two, three and four.
#[inline(always)]
pub fn by_neighbours<L: Lanes>(
    kind: &'static str,
    set: Patch<L>,
    sink: &mut impl FeatureSink<L>,
) -> [Patch<L>; 4] {
    let [one, two, three, four] = set.neighbours();
    let through = set.up() & set.down() | set.left(1) & set.right(1);
    // The inside of a lane one cell wide, which only a thin piece or a road can use.
    sink.add(kind, "slit", set & (through - three));
    let found = [set & one, set & two, set & three, set & four];
    sink.add(kind, "sides1", found[0]);
    sink.add(kind, "sides2", found[1]);
    sink.add(kind, "sides3", found[2]);
    sink.add(kind, "sides4", found[3]);
    found
}

/// The usable land as a whole: how ragged it is, and how far from a road. `wide` cells are part of
/// a 2 x 2 square of it, `open` cells of a 3 x 3 square, and `inner` cells have no side taken.
#[inline(always)]
fn outline<L: Lanes>(scene: &Scene<L>, near_road: &[Patch<L>; 8], sink: &mut impl FeatureSink<L>) {
    let usable = scene.usable;
    by_road(
        ("usable", usable),
        [0, 1, 2, 3, 4, 5, 6, 7],
        near_road,
        sink,
    );
    let [_, _, _, inner] = by_neighbours("usable", usable, sink);
    let pairs = usable.corners();
    sink.add("usable", "corners2", pairs);
    by_road(("wide", pairs.squares(2)), [0], near_road, sink);
    // Open land is where a road can still be led on.
    let open = pairs.corners();
    sink.add("usable", "corners3", open);
    by_road(("open", open.squares(3)), [0, 2], near_road, sink);
    sink.add("inner", ROAD[1], inner & near_road[1]);
}

/// Where factories can go: the `works` cells, which are not beside a residence. `square3` cells are
/// part of a 3 x 3 square of them, `corners3` counts such squares, and `strip` cells are part of a
/// line of five.
#[inline(always)]
fn factory_room<L: Lanes>(
    scene: &Scene<L>,
    near_road: &[Patch<L>; 8],
    sink: &mut impl FeatureSink<L>,
) {
    let works = scene.usable - scene.residences.beside();
    by_road(("works", works), [0, 1, 3], near_road, sink);
    by_neighbours("works", works, sink);
    by_road(("strip", works.lines()), [0, 3], near_road, sink);
    let two = works.corners();
    let three = two.corners();
    let four = three.corners();
    let five = four.corners();
    sink.add("works", "corners2", two);
    sink.add("works", "corners2x3", two & (two.left(1) | two.up()));
    sink.add("works", "corners3", three);
    sink.add("works", "corners4", four);
    sink.add("works", "corners5", five);
    by_road(("square2", two.squares(2)), [0, 2], near_road, sink);
    by_road(("square3", three.squares(3)), [0, 2, 5], near_road, sink);
    by_road(("square4", four.squares(4)), [0, 3], near_road, sink);
    // The places where a square factory would have its road already.
    let mut squares = near_road[0];
    for (name, corners) in [
        ("ready2", two),
        ("ready3", three),
        ("ready4", four),
        ("ready5", five),
    ] {
        squares = squares | squares.left(1);
        squares = squares | squares.up();
        sink.add("works", name, corners & squares);
    }
    by_road(("square5", five.squares(5)), [0, 2, 4, 7], near_road, sink);
}

/// Where residences can go: the `clear` cells, which are not beside a factory, and the narrower
/// kinds of [`Space`]. `lane` cells can be covered by I, `starry` cells by X, and `forked` cells by
/// the head of a T. A `deep_end` is a dead end at least two cells long, and a `served_end` is a
/// dead end beside a road. Cells that are `by_wall` have a side taken, and `inner` ones at most
/// one.
#[inline(always)]
fn residence_room<L: Lanes>(
    scene: &Scene<L>,
    near_road: [Patch<L>; 8],
    favourites: &[[Site; 5]],
    sink: &mut impl FeatureSink<L>,
) -> Space<L> {
    let clear = scene.usable - scene.factories.beside();
    sink.add("clear", "all", clear);
    let [_, joints, forks, cross] = by_neighbours("clear", clear, sink);
    // Every group of five or more cells contains one of these. So does a lone 2 x 2 square, which
    // does no harm.
    let [one_joint, two_joints, ..] = joints.neighbours();
    let hearts = joints & two_joints | forks & one_joint | cross;
    let home = hearts.spread(clear).spread(clear);
    let pairs = clear.corners();
    let roomy = pairs.squares(2);
    let [wanted, ready] = match favourites {
        [] => [
            home,
            near_road[0].spread(roomy).spread(home).spread(home) & home,
        ],
        shapes => (clear.raised()).covered_by(shapes, &near_road[0].raised()),
    };
    let nooks = roomy - (clear.up() & clear.down() | clear.left(1) & clear.right(1));
    by_road(("nook", nooks), [0, 1, 3], &near_road, sink);
    by_road(("ready", ready), [0, 2], &near_road, sink);
    sink.add("ready", "by_wall", ready - cross);
    sink.add("wanted", "by_wall", wanted - cross);
    sink.add("clear", "forked", forks.spread(clear));
    sink.add("clear", "corners2", pairs);
    sink.add("clear", "corners2x3", pairs & (pairs.left(1) | pairs.up()));
    let threes = pairs.corners();
    sink.add("clear", "corners3", threes);
    // A pocket far from any 3 x 3 square takes only the few shapes that happen to fit it.
    let mut bay = threes.squares(3);
    for name in ["bay0", "bay1", "bay2", "bay3"] {
        sink.add("clear", name, bay);
        bay = bay.spread(clear);
    }
    let ends = home - joints;
    sink.add("home", "deep_end", ends - forks.beside());
    sink.add("home", "served_end", ends & near_road[0]);
    sink.add("wanted", "inner", wanted & wanted.neighbours()[2]);
    by_road(("home", home), [0, 1, 2, 4], &near_road, sink);
    by_road(("roomy", roomy), [0, 2], &near_road, sink);
    by_road(("wanted", wanted), [0, 1, 2, 4], &near_road, sink);
    by_road(("lane", clear.lines()), [0, 4], &near_road, sink);
    by_road(("starry", cross.spread(clear)), [0, 2], &near_road, sink);
    by_road(("cross", cross), [1, 2, 4], &near_road, sink);
    Space {
        near_road,
        home,
        roomy,
        wanted,
        ready,
        nooks,
        cross,
    }
}

/// Cells that one kind of building has spoilt for the other. `scrap` is left to small factories,
/// and a `gap` to nothing but road, water or park. `contested` cells lie between the two kinds and
/// are about to become a gap. `by_residence` and `by_factory` cells are within three steps of one.
#[inline(always)]
fn leftovers<L: Lanes>(scene: &Scene<L>, space: &Space<L>, sink: &mut impl FeatureSink<L>) {
    let usable = scene.usable;
    let by_homes: [_; 3] = steps_from(scene.residences, usable);
    let by_works: [_; 3] = steps_from(scene.factories, usable);
    let scrap = usable - by_homes[0] - space.wanted;
    by_road(("scrap", scrap), [0, 1], &space.near_road, sink);
    by_road(
        ("gap", by_homes[0] - space.wanted),
        [0],
        &space.near_road,
        sink,
    );
    sink.add("contested", "steps0", by_homes[0] & by_works[0]);
    sink.add("contested", "steps1", by_homes[1] & by_works[1]);
    sink.add("contested", "steps2", by_homes[2] & by_works[2]);
    sink.add("usable", "by_residence", by_homes[2]);
    sink.add("usable", "by_factory", by_works[2]);
}

/// The shape of the roads, and what has become of the cells beside them, their `frontage`, and of
/// those on the `edge` of the land. A cell counted as `twice` has two sides on a road: one is
/// wasted.
#[inline(always)]
fn frontage<L: Lanes>(scene: &Scene<L>, space: &Space<L>, sink: &mut impl FeatureSink<L>) {
    let Scene { usable, roads, .. } = *scene;
    let [beside, twice, ..] = roads.neighbours();
    sink.add("frontage", "usable", beside & usable);
    sink.add("frontage", "twice", twice & usable);
    sink.add("frontage", "residence", beside & scene.residences);
    sink.add("frontage", "factory", beside & scene.factories);
    sink.add("frontage", "amenity", beside & (scene.water | scene.park));
    let straight = roads.up() & roads.down() | roads.left(1) & roads.right(1);
    sink.add("road", "straight", roads & straight);
    // A usable cell into which a road could go straight on, and the third such cell in a line.
    let mut ahead = [
        (roads & roads.up()).up() & usable,
        (roads & roads.down()).down() & usable,
        (roads & roads.left(1)).left(1) & usable,
        (roads & roads.right(1)).right(1) & usable,
    ];
    let first = ahead[0] | ahead[1] | ahead[2] | ahead[3];
    for _ in 0..2 {
        let [up, down, left, right] = ahead;
        ahead = [
            up.up() & usable,
            down.down() & usable,
            left.left(1) & usable,
            right.right(1) & usable,
        ];
    }
    sink.add("road", "ahead", first);
    sink.add("road", "ahead_roomy", first & space.roomy);
    sink.add(
        "road",
        "far_ahead",
        ahead[0] | ahead[1] | ahead[2] | ahead[3],
    );
    let edge = scene.outside.beside();
    sink.add("edge", "road", edge & roads);
    sink.add("edge", "factory", edge & scene.factories);
    sink.add("edge", "amenity", edge & (scene.water | scene.park));
}

/// What has become of the `shore`: the cells beside the ponds and fields.
#[inline(always)]
fn shores<L: Lanes>(scene: &Scene<L>, space: &Space<L>, sink: &mut impl FeatureSink<L>) {
    let amenities = scene.water | scene.park;
    let [shore, twice, ..] = amenities.neighbours();
    sink.add("shore", "usable", shore & scene.usable);
    sink.add("shore", "twice", twice & scene.usable);
    sink.add("shore", "residence", shore & scene.residences);
    sink.add("shore", "factory", shore & scene.factories);
    sink.add("shore", "amenity", twice & amenities);
    sink.add("shore", "other_kind", scene.water.beside() & scene.park);
    // A shore cell that no residence can take may still carry the pond or field a step further.
    sink.add(
        "shore",
        "lead",
        (shore & (scene.usable - space.wanted)).beside() & space.wanted,
    );
    // The best gap between a shore and a road is about one residence wide.
    let shore = shore & space.home;
    for steps in [0, 1, 2, 3, 4, 6] {
        sink.add("shore", ROAD[steps], shore & space.near_road[steps]);
    }
}

/// Room for residences that would earn a bonus. `handy` cells are wanted cells within two steps
/// of a road, and `reachable` cells within five. A `ready_cross` has its road, and a `near_cross`
/// needs at most two cells of it.
#[inline(always)]
fn bonuses<L: Lanes>(scene: &Scene<L>, space: &Space<L>, sink: &mut impl FeatureSink<L>) {
    let water: [_; 4] = steps_from(scene.water, space.home);
    let park: [_; 4] = steps_from(scene.park, space.home);
    let (near_road, wanted, cross) = (&space.near_road, space.wanted, space.cross);
    for steps in 0..4 {
        let (either, both) = (water[steps] | park[steps], water[steps] & park[steps]);
        for (name, near) in [(EITHER[steps], either), (BOTH[steps], both)] {
            sink.add("wanted", name, near & wanted);
            sink.add("handy", name, near & wanted & near_road[2]);
            if steps < 2 {
                sink.add("ready", name, near & space.ready);
            }
            if steps % 2 == 0 {
                sink.add("nook", name, near & space.nooks);
                sink.add("roomy", name, near & space.roomy);
                sink.add("served", name, near & wanted & near_road[0]);
            } else {
                sink.add("reachable", name, near & wanted & near_road[5]);
            }
            if steps == 1 || steps == 2 {
                sink.add("cross", name, near & cross);
                sink.add("ready_cross", name, near & cross & near_road[1]);
                sink.add("near_cross", name, near & cross & near_road[3]);
            }
        }
    }
    // Beside one kind, with the other a residence's length away.
    let between = (water[0] & park[3] | park[0] & water[3]) & wanted;
    by_road(("between", between), [3], near_road, sink);
}
