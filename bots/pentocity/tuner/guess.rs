//! Where tuning starts: a few weights by common sense, and zero for the rest.

use tilejudge::bots::pentocity::planner::blueprint::beam::{DraftWeights, weights};
use tilejudge::bots::pentocity::planner::board::Terrain;
use tilejudge::bots::pentocity::planner::evaluation;
use tilejudge::bots::pentocity::planner::evaluation::{Names, POINT, Table, Weights};

/// In points.
const GUESSES: [(&str, f32); 28] = [
    ("usable.all", -0.2),
    ("usable.sides1", 0.1),
    ("usable.sides2", 0.15),
    ("usable.sides3", 0.15),
    ("usable.sides4", 0.1),
    ("usable.road2", 0.04),
    ("usable.road4", 0.04),
    ("usable.road6", 0.04),
    ("open.road0", 0.08),
    ("works.all", 0.05),
    ("square3.all", 0.05),
    ("square5.all", 0.02),
    ("clear.all", 0.05),
    ("home.all", 0.1),
    ("home.road0", 0.05),
    ("wanted.all", 0.15),
    ("wanted.either0", 0.12),
    ("wanted.either2", 0.03),
    ("wanted.both2", 0.05),
    ("handy.both2", 0.04),
    ("reachable.either1", 0.03),
    ("move.road_cells", -0.1),
    ("move.road_cells_unseen", -0.7),
    ("move.residence_row", -0.005),
    ("move.factory_row", 0.005),
    ("land.far", -0.008),
    ("land.remote", -0.008),
    ("land.stranded", -0.5),
];

const RESIDENCE_DRAFTS: [(&str, f32); 16] = [
    ("clear.sides1", 0.1),
    ("clear.sides2", 0.15),
    ("clear.sides3", 0.15),
    ("clear.sides4", 0.1),
    ("wanted.all", 0.5),
    ("wanted.road0", 0.06),
    ("wanted.road2", 0.05),
    ("wanted.road4", 0.05),
    ("wanted.road6", 0.05),
    ("wanted.either0", 0.2),
    ("wanted.either1", 0.03),
    ("wanted.both2", 0.04),
    ("lacking.either0", 0.12),
    ("lacking.both0", 0.1),
    ("lacking.near0", 0.3),
    ("lacking.near1", 0.1),
];

const FACTORY_DRAFTS: [(&str, f32); 11] = [
    ("clear.sides1", 0.1),
    ("clear.sides2", 0.1),
    ("clear.sides3", 0.1),
    ("clear.sides4", 0.1),
    ("square3.all", 0.15),
    ("square5.all", 0.1),
    ("clear.road0", 0.04),
    ("clear.road2", 0.03),
    ("clear.road4", 0.04),
    ("clear.road6", 0.04),
    ("clear.road8", 0.04),
];

pub fn weights() -> Weights {
    table(&evaluation::names(), &GUESSES)
}

pub fn of_drafts(kind: Terrain) -> DraftWeights {
    match kind {
        Terrain::Residence => table(&weights::names(kind), &RESIDENCE_DRAFTS),
        _ => table(&weights::names(kind), &FACTORY_DRAFTS),
    }
}

fn table<const F: usize, const S: usize>(
    names: &Names<F, S>,
    guesses: &[(&str, f32)],
) -> Table<F, S> {
    let mut weights = Table([[0.0; S]; F]);
    for (name, points) in guesses {
        let feature = names.features.iter().position(|it| it == name);
        weights.0[feature.expect("a feature's name")][0] = points * POINT as f32;
    }
    weights
}
