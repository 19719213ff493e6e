//! Is B's mean score above or below A's? A test that may be looked at after every seed.
//!
//! It tests by betting. A gambler stakes a fixed share of their wealth
//! on each seed's difference. If the true mean is 0 the game is fair, whatever the shape of the
//! differences, and by Ville's inequality the wealth ever grows 40-fold with a chance of at most
//! 1 in 40. One gambler backs each bot, which makes 5%.
//!
//! A stake is sized by the *reach*, the largest difference to allow for. The proof wants that
//! known beforehand. Here it comes from the scores so far, so the tests measure the error rate.

use serde::Serialize;

use super::Interval;

/// The growth in wealth that settles the matter.
const CLEAR: f64 = 40.0;
/// The shares of wealth that a difference at full reach would cost. Wealth is split evenly
/// between them: bold stakes find a large gap soon, and timid ones outlast the noise on a small one.
const STAKES: [f64; 5] = [0.95, 0.6, 0.3, 0.15, 0.05];
/// Until this many deals, a bot may be hiding a rare disaster, so the reach is a whole score.
/// One that strikes 5% of deals has shown itself by then in 98% of runs.
const CAUTIOUS_DEALS: usize = 80;
/// A whole score is taken to be at least this, a good game of Pipe Dream: bots that have scored
/// little so far may be hiding a rare triumph.
const LEAST_WHOLE_SCORE: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    ABetter,
    BBetter,
    NoClearDifference,
}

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

#[derive(Debug, Default)]
pub struct SequentialTest {
    /// B's mean lead on each seed.
    leads: Vec<f64>,
    largest_lead: f64,
    deals: usize,
    total_difference: i64,
    /// The extremes of all scores and 0, which is what an early fault leaves.
    lowest: i32,
    highest: i32,
    backing_a: Wealth,
    backing_b: Wealth,
}

impl SequentialTest {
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
            (self.backing_a, self.backing_b) = Default::default();
            unsettled = &self.leads;
        }
        for lead in unsettled.iter().filter(|&&lead| lead != 0.0) {
            self.backing_a.bet(-lead / reach);
            self.backing_b.bet(lead / reach);
        }
    }

    pub fn verdict(&self) -> Verdict {
        if self.backing_b.is_clear() {
            Verdict::BBetter
        } else if self.backing_a.is_clear() {
            Verdict::ABetter
        } else {
            Verdict::NoClearDifference
        }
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
                wealth.bet((sign * lead - mean) / (reach + mean));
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

/// The logarithm of the wealth's growth at each of the stakes.
#[derive(Debug, Default)]
struct Wealth([f64; STAKES.len()]);

impl Wealth {
    /// `gain` is -1 at worst.
    fn bet(&mut self, gain: f64) {
        for (growth, stake) in self.0.iter_mut().zip(STAKES) {
            *growth += (stake * gain).ln_1p();
        }
    }

    fn is_clear(&self) -> bool {
        self.0.iter().map(|growth| growth.exp()).sum::<f64>() >= CLEAR * STAKES.len() as f64
    }
}
