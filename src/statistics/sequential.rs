//! Is B's mean lead above or below 0? A test by betting, which allows a look after every seed.
//!
//! A gambler stakes a fixed share of their wealth on each seed's lead. No lead passes a bound that
//! is known beforehand, so no bet loses more than its stake. If the bets are fair, then by Ville's
//! inequality the wealth ever grows 40-fold with a chance of at most 1 in 40. One gambler backs
//! each bot, so the error rate is at most 5%, for any scores and any rule for stopping.

use serde::Serialize;

use super::Interval;

/// The growth in wealth that gives a verdict.
const CLEAR: f64 = 40.0;

/// The shares of wealth that the worst lead would cost. Wealth is split evenly between them: high
/// stakes find a large gap soon, and low ones outlast the noise on a small gap.
const STAKES: [f64; 5] = [0.9, 0.8, 0.6, 0.3, 0.1];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    ABetter,
    BBetter,
    NoClearDifference,
}

impl Verdict {
    pub fn is_clear(self) -> bool {
        self != Self::NoClearDifference
    }
}

/// The logarithm of one gambler's growth at each of the stakes.
#[derive(Clone, Debug, Default)]
struct Wealth([f64; STAKES.len()]);

impl Wealth {
    /// Bets that the true lead is above `mean`. A lead of `-bound` loses the whole stake.
    fn bet(&mut self, lead: f64, mean: f64, bound: f64) {
        let gain = (lead - mean) / (bound + mean);
        for (growth, stake) in self.0.iter_mut().zip(STAKES) {
            *growth += (stake * gain).ln_1p();
        }
    }

    fn is_clear(&self) -> bool {
        self.0.iter().map(|growth| growth.exp()).sum::<f64>() >= CLEAR * STAKES.len() as f64
    }
}

#[derive(Clone, Debug, Default)]
pub struct SequentialTest {
    bound: f64,
    margin: Option<f64>,
    /// B's lead on each seed.
    leads: Vec<f64>,
    /// For A and then B, the bet that it is ahead.
    ahead: [Wealth; 2],
    /// For A and then B, the bet that it is behind by less than the margin.
    close: [Wealth; 2],
}

impl SequentialTest {
    /// Every lead must lie between `-bound` and `bound`, which is above 0.
    pub fn new(bound: f64, margin: Option<f64>) -> Self {
        Self {
            bound,
            margin,
            ..Self::default()
        }
    }

    /// Adds B's lead on each deal of one seed. They share a random stream, so they are one observation.
    pub fn add_seed(&mut self, leads: &[f64]) {
        if leads.is_empty() {
            return;
        }
        let lead = leads.iter().sum::<f64>() / leads.len() as f64;
        self.leads.push(lead);
        for (side, lead) in [-lead, lead].into_iter().enumerate() {
            self.ahead[side].bet(lead, 0.0, self.bound);
            if let Some(margin) = self.margin.filter(|&margin| margin < self.bound) {
                self.close[side].bet(lead, -margin, self.bound);
            }
        }
    }

    /// About how many seeds it takes to prove a steady `lead` that is small beside the bound.
    pub fn seeds_to_prove(&self, lead: f64) -> f64 {
        (5.4 * self.bound / lead).ceil()
    }

    pub fn verdict(&self) -> Verdict {
        match self.ahead.each_ref().map(Wealth::is_clear) {
            [_, true] => Verdict::BBetter,
            [true, _] => Verdict::ABetter,
            _ => Verdict::NoClearDifference,
        }
    }

    /// Whether the whole [`interval`](Self::interval) lies within the margin of 0.
    pub fn is_within_margin(&self) -> bool {
        let is_inside = |margin| margin >= self.bound || self.close.iter().all(Wealth::is_clear);
        self.leads.len() > 1 && self.margin.is_some_and(is_inside)
    }

    pub fn is_settled(&self) -> bool {
        self.verdict().is_clear() || self.is_within_margin()
    }

    /// The true leads that the same test cannot rule out, given two seeds. It leaves out 0
    /// exactly when there is a verdict.
    pub fn interval(&self) -> Option<Interval> {
        (self.leads.len() > 1).then(|| Interval {
            low: self.least_mean(1.0),
            high: 0.0 - self.least_mean(-1.0),
        })
    }

    /// The least mean of `sign * lead` that betting on more does not refute, by bisection.
    fn least_mean(&self, sign: f64) -> f64 {
        let (mut refuted, mut plausible) = (-self.bound, self.bound);
        for _ in 0..40 {
            let mean = f64::midpoint(refuted, plausible);
            let mut wealth = Wealth::default();
            for lead in &self.leads {
                wealth.bet(sign * lead, mean, self.bound);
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
