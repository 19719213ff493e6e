//! The tuned weights of drafts, in the form of `../weights.rs`. `examples/tune_pentocity` writes
//! `residences.txt` and `factories.txt`.

use super::super::weights::Table;
use super::catalogue::SIGNALS;
use super::features::FEATURES;
use std::sync::LazyLock;

pub type DraftWeights = Table<FEATURES, SIGNALS>;

/// For residences, and for factories.
pub static TUNED: LazyLock<[DraftWeights; 2]> = LazyLock::new(|| {
    [
        include_str!("residences.txt"),
        include_str!("factories.txt"),
    ]
    .map(|text| Table::parse(text).expect("the weights fit the features"))
});
