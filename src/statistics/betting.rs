//! Testing by betting, which allows a look after every seed.
//!
//! A gambler stakes a fixed share of their wealth on each observation. If the bets are fair, then
//! by Ville's inequality the wealth ever grows 40-fold with a chance of at most 1 in 40. One
//! gambler backs each bot, which makes 5%.

use serde::Serialize;

/// The growth in wealth that settles the matter.
const CLEAR: f64 = 40.0;

/// The shares of wealth that the worst observation would cost. Wealth is split evenly between
/// them: bold stakes find a large gap soon, and timid ones outlast the noise on a small one.
pub(super) type Stakes = [f64; 5];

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
pub(super) struct Wealth(Stakes);

impl Wealth {
    /// `gain` is -1 at worst.
    pub fn bet(&mut self, stakes: &Stakes, gain: f64) {
        for (growth, stake) in self.0.iter_mut().zip(stakes) {
            *growth += (stake * gain).ln_1p();
        }
    }

    pub fn is_clear(&self) -> bool {
        self.0.iter().map(|growth| growth.exp()).sum::<f64>() >= CLEAR * self.0.len() as f64
    }
}

/// One gambler for each bot.
#[derive(Clone, Debug, Default)]
pub(super) struct Gamblers {
    backing_a: Wealth,
    backing_b: Wealth,
}

impl Gamblers {
    /// `lead` is B's, from -1 to 1.
    pub fn bet(&mut self, stakes: &Stakes, lead: f64) {
        self.backing_a.bet(stakes, -lead);
        self.backing_b.bet(stakes, lead);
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
}
