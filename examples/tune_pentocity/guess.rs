//! Where tuning starts: a few weights by common sense, and zero for the rest.

use crate::describe::names;
use crate::planner::context::SIGNALS;
use crate::planner::evaluation::{FEATURES, POINT};
use crate::planner::weights::Weights;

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

pub fn weights() -> Weights {
    let (names, mut weights) = (names(), Weights([[0.0; SIGNALS]; FEATURES]));
    for (name, points) in GUESSES {
        let feature = names.iter().position(|it| it == name);
        weights.0[feature.expect("a feature's name")][0] = points * POINT as f32;
    }
    weights
}
