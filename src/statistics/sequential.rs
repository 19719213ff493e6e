//! Is B's mean score above or below A's? A test by [betting](super::betting) on each seed's difference.
//!
//! A stake is sized by the *reach*, the largest difference to allow for. The proof wants that
//! known beforehand. Here it comes from the scores so far, so the tests measure the error rate.

use super::betting::{Gamblers, Stakes, Wealth};
use super::{Interval, Verdict};

const STAKES: Stakes = [0.95, 0.6, 0.3, 0.15, 0.05];
/// Until this many deals, a bot may be hiding a rare disaster, so the reach is a whole score.
/// One that strikes 5% of deals has shown itself by then in 98% of runs.
const CAUTIOUS_DEALS: usize = 80;
/// A whole score is taken to be at least this, a good game of Pipe Dream: bots that have scored
/// little so far may be hiding a rare triumph.
const LEAST_WHOLE_SCORE: f64 = 100.0;

/// The scores of both bots on one deal.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub a: i32,
    pub b: i32,
}

impl Pair {
    /// B's lead.
    pub fn difference(self) -> i64 {
        i64::from(self.b) - i64::from(self.a)
    }
}

#[derive(Clone, Debug, Default)]
pub struct SequentialTest {
    /// B's mean lead on each seed.
    leads: Vec<f64>,
    largest_lead: f64,
    deals: usize,
    total_difference: i64,
    /// The extremes of all scores and 0, which is what an early fault leaves.
    lowest: i32,
    highest: i32,
    gamblers: Gamblers,
    margin: Option<f64>,
    /// For each bot, a bet that it is behind by less than the margin.
    inside_margin: [Wealth; 2],
}

impl SequentialTest {
    pub fn new(margin: Option<f64>) -> Self {
        Self {
            margin,
            ..Self::default()
        }
    }

    /// Adds the deals of one seed. They share a random stream, so they are one observation.
    pub fn add_seed(&mut self, deals: &[Pair]) {
        if deals.is_empty() {
            return;
        }
        let old_reach = self.reach();
        let difference: i64 = deals.iter().map(|pair| pair.difference()).sum();
        let lead = difference as f64 / deals.len() as f64;
        self.leads.push(lead);
        self.largest_lead = self.largest_lead.max(lead.abs());
        self.deals += deals.len();
        self.total_difference += difference;
        for pair in deals {
            self.lowest = self.lowest.min(pair.a).min(pair.b);
            self.highest = self.highest.max(pair.a).max(pair.b);
        }

        let reach = self.reach();
        let mut unsettled = &[lead][..];
        if reach != old_reach {
            // Winnings from stakes that turn out too bold are not kept: all bets are made again.
            (self.gamblers, self.inside_margin) = Default::default();
            unsettled = &self.leads;
        }
        for &lead in unsettled {
            if lead != 0.0 {
                self.gamblers.bet(&STAKES, lead / reach);
            }
            if let Some(margin) = self.margin.filter(|&margin| margin < reach) {
                for (wealth, lead) in self.inside_margin.iter_mut().zip([lead, -lead]) {
                    wealth.bet(&STAKES, gain(lead, -margin, reach));
                }
            }
        }
    }

    pub fn verdict(&self) -> Verdict {
        self.gamblers.verdict()
    }

    /// Whether the whole [`interval`](Self::interval) lies within the margin of 0.
    pub fn is_within_margin(&self) -> bool {
        let is_inside =
            |margin| margin >= self.reach() || self.inside_margin.iter().all(Wealth::is_clear);
        self.leads.len() > 1 && self.margin.is_some_and(is_inside)
    }

    /// The mean of B's score less A's, over the deals so far.
    pub fn difference(&self) -> Option<f64> {
        (self.deals > 0).then(|| self.total_difference as f64 / self.deals as f64)
    }

    /// The true differences that the same test cannot rule out, given two seeds. It leaves out 0
    /// exactly when there is a verdict.
    pub fn interval(&self) -> Option<Interval> {
        (self.leads.len() > 1).then(|| Interval {
            low: self.least_mean(1.0),
            high: 0.0 - self.least_mean(-1.0),
        })
    }

    fn reach(&self) -> f64 {
        if self.deals < CAUTIOUS_DEALS {
            LEAST_WHOLE_SCORE.max(f64::from(self.highest) - f64::from(self.lowest))
        } else {
            self.largest_lead
        }
    }

    /// The least mean of `sign * lead` that betting on more does not refute, by bisection.
    fn least_mean(&self, sign: f64) -> f64 {
        let reach = self.reach();
        if reach == 0.0 {
            return 0.0;
        }
        let (mut refuted, mut plausible) = (-reach, reach);
        for _ in 0..40 {
            let mean = f64::midpoint(refuted, plausible);
            let mut wealth = Wealth::default();
            for lead in &self.leads {
                wealth.bet(&STAKES, gain(sign * lead, mean, reach));
            }
            if wealth.is_clear() {
                refuted = mean;
            } else {
                plausible = mean;
            }
        }
        plausible
    }
}

/// What a bet that the true lead is above `mean` gains, scaled so that the worst lead gives -1.
fn gain(lead: f64, mean: f64, reach: f64) -> f64 {
    (lead - mean) / (reach + mean)
}
