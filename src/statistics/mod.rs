//! Standings and comparisons, worked out from results. Nothing here does I/O.

mod comparison;
mod interval;
mod round_robin;
mod score_gap;
mod sequential;
mod standings;
#[cfg(test)]
pub(crate) mod tests;

pub use comparison::{Comparison, FORECAST_DEALS, Goal, Measure, PairedDeal};
pub use interval::Interval;
pub use round_robin::HeadToHead;
pub use score_gap::{ScoreGap, ScoreParts};
pub use sequential::{SequentialTest, Verdict};
pub use standings::{GeneratorScore, GeneratorScores, RankOptions, Standing, Standings};

/// A result, with its names turned into indexes and the fault rule applied to its score.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    bot: usize,
    generator: usize,
    seed: u64,
    score: i32,
    faulted: bool,
    turns: u32,
    time_ms: u64,
}

/// The mean score of at least one entry. The sum is exact, so equal means compare equal.
fn mean_score(entries: &[Entry]) -> f64 {
    let total: i64 = entries.iter().map(|entry| i64::from(entry.score)).sum();
    total as f64 / entries.len() as f64
}
