//! Does B win more deals than it loses? A sign test by [betting](super::betting).
//!
//! A win counts 1 and a loss -1, so the bound on an observation is known before any game. That is
//! all that the proof needs: the error rate is at most 5% for any scores and any rule for stopping.

use super::betting::{Gamblers, Stakes};
use super::{Pair, Verdict};

/// With these, records of 8-0, 11-1 and 13-2 are clear.
const STAKES: Stakes = [0.9, 0.8, 0.6, 0.3, 0.1];

#[derive(Clone, Debug, Default)]
pub struct WinsTest(Gamblers);

impl WinsTest {
    /// Adds the deals of one seed. They share a random stream, so they are one observation.
    pub fn add_seed(&mut self, deals: &[Pair]) {
        let net_wins: i64 = deals.iter().map(|pair| pair.difference().signum()).sum();
        if net_wins != 0 {
            self.0.bet(&STAKES, net_wins as f64 / deals.len() as f64);
        }
    }

    pub fn verdict(&self) -> Verdict {
        self.0.verdict()
    }
}
