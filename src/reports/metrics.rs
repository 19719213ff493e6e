//! Means of the metrics that a bot sent with its moves.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use crate::protocol::read_metrics;
use crate::records::LogReader;

/// A sum and a count for each metric's name.
#[derive(Default)]
pub struct Means(BTreeMap<String, (f64, f64)>);

impl Means {
    /// Over the turns of one game. The moves are not judged.
    pub fn of_log(path: &Path) -> Result<Self> {
        let (mut log, mut means) = (LogReader::open(path)?, Self::default());
        while !log.row().is_end {
            means.add_turn(&log.remarks()[1]);
            log.advance()?;
        }
        Ok(means)
    }

    /// `json` is a log's `metrics` cell.
    pub fn add_turn(&mut self, json: &str) {
        if !json.is_empty() {
            let metrics = read_metrics(json.as_bytes(), &mut None).into_iter();
            self.add(metrics.filter_map(|(name, number)| Some((name, number.as_f64()?))));
        }
    }

    pub fn add(&mut self, values: impl Iterator<Item = (String, f64)>) {
        for (name, value) in values {
            let (sum, count) = self.0.entry(name).or_default();
            (*sum, *count) = (*sum + value, *count + 1.0);
        }
    }

    pub fn finish(self) -> impl Iterator<Item = (String, f64)> {
        (self.0.into_iter()).map(|(name, (sum, count))| (name, sum / count))
    }
}

/// A number for people to read, to six significant digits or to the nearest whole number.
pub fn rounded(value: f64) -> String {
    if (1e5..1e15).contains(&value.abs()) {
        return format!("{value:.0}");
    }
    let value: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    format!("{value:?}").trim_end_matches(".0").into()
}
