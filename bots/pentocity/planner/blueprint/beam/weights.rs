//! The tuned weights of drafts, which the tuner's `drafts` made.

use std::sync::LazyLock;

use super::features;
use super::features::{FEATURES, STEPS};
use crate::bots::pentocity::planner::blueprint::demand::{Catalogue, SIGNALS};
use crate::bots::pentocity::planner::blueprint::layout::{BeamState, StoredState};
use crate::bots::pentocity::planner::board::{Site, StoredPatch, Terrain};
use crate::bots::pentocity::planner::evaluation::{Counts, Names, Table};

pub type DraftWeights = Table<FEATURES, SIGNALS>;

/// For residences, and for factories.
pub static TUNED: LazyLock<[DraftWeights; 2]> = LazyLock::new(|| {
    [
        (Terrain::Residence, include_str!("residences.txt")),
        (Terrain::Factory, include_str!("factories.txt")),
    ]
    .map(|(kind, text)| Table::parse(text, &names(kind)).expect("the weights fit the features"))
});

/// The names of the features and the signals for one kind of building.
pub fn names(kind: Terrain) -> Names<FEATURES, SIGNALS> {
    let mut features =
        count_window(kind, &StoredState::default(), StoredPatch::default(), &[]).names;
    features.extend(STEPS.map(String::from));
    Names {
        features: features.try_into().expect("IN_WINDOW is up to date"),
        signals: Catalogue::new(kind).signals(false).map(|(name, _)| name),
    }
}

/// The features of one state, given the cells `ahead` of it.
#[inline(never)]
pub fn count_window(
    kind: Terrain,
    stored: &StoredState,
    ahead: StoredPatch,
    favourites: &[[Site; 5]],
) -> Counts {
    let mut counts = Counts::default();
    features::count(
        kind,
        &BeamState::load(stored),
        ahead.load(),
        favourites,
        &mut counts,
    );
    counts
}
