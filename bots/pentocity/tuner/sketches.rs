//! The features of a draft's sketches one by one, as `describe.rs` has those of moves.

use crate::describe::{Counts, Recorder};
use crate::moments::Moments;
use crate::planner::blueprint::beam::Beam;
use crate::planner::blueprint::features::{self, FEATURES, STEPS};
use crate::planner::blueprint::sketch::{Planes, Sketch};
use crate::planner::blueprint::stamps::Use;
use crate::planner::grid::Site;
use crate::planner::patch::Stored;
use crate::planner::position::Terrain;
use crate::planner::vector::{Instructions, Kernel, Lanes};
use tilejudge::games::generator::Draws;

/// The pairs of rivals that are sampled from one draft.
const PAIRS: usize = 6;

/// Counts the features of a sketch, given the cells ahead of it and the favourites.
struct Count<'a>(Terrain, &'a Planes, Stored, &'a [[Site; 5]]);

impl Kernel for Count<'_> {
    type Output = Counts;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Counts {
        let (Count(kind, planes, ahead, favourites), mut counts) = (self, Counts::new());
        features::count(
            kind,
            &Sketch::<L>::load(planes),
            ahead.load(),
            favourites,
            &mut Recorder(&mut counts),
        );
        counts
    }
}

pub fn names(kind: Terrain) -> Vec<String> {
    let counts =
        Instructions::detect().run(Count(kind, &Planes::default(), Stored::default(), &[]));
    let in_window = counts
        .iter()
        .map(|(kind, near, _)| format!("{kind}.{near}"));
    let names: Vec<String> = in_window.chain(STEPS.map(String::from)).collect();
    assert_eq!(names.len(), FEATURES, "IN_WINDOW is out of date");
    names
}

/// Adds to `rivals` how some neighbouring sketches of the last draft differ in their features.
pub fn sample(
    beam: &Beam,
    kind: Terrain,
    favourites: &[[Site; 5]],
    draws: &mut Draws,
    rivals: &mut Moments,
) {
    for _ in 0..PAIRS.min(beam.nodes.len() / 4) {
        let first = 1 + draws.below(beam.nodes.len() as u64 - 2) as usize;
        let ahead = beam.ahead(beam.stamps[beam.nodes[first].stroke.stamp as usize].anchor + 1);
        let [a, b] = [first, first + 1].map(|node| {
            let counts = Instructions::detect().run(Count(
                kind,
                &beam.nodes[node].planes,
                ahead,
                favourites,
            ));
            counts.into_iter().map(|it| it.2).chain(steps(beam, node))
        });
        rivals.add(&a.zip(b).map(|(a, b)| f64::from(a - b)).collect::<Vec<_>>());
    }
}

/// The counts of [`STEPS`] on the way to a node.
fn steps(beam: &Beam, mut node: usize) -> [i32; STEPS.len()] {
    let mut sums = [0; STEPS.len()];
    while node > 0 {
        let stroke = &beam.nodes[node].stroke;
        let road: i32 = stroke
            .road
            .0
            .iter()
            .map(|word| word.count_ones() as i32)
            .sum();
        let purpose = beam.stamps[stroke.stamp as usize].purpose;
        let is = |other| i32::from(purpose == other);
        let size = if let Use::Amenity { size, .. } = purpose {
            size.into()
        } else {
            0
        };
        let counts = [
            road + is(Use::Road),
            road.min(1),
            is(Use::Road),
            size,
            size / 4,
            is(Use::Waste),
            is(Use::Leave),
        ];
        (sums.iter_mut().zip(counts)).for_each(|(sum, count)| *sum += count);
        node = stroke.parent as usize;
    }
    sums
}
