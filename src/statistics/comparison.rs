//! Pairs two bots' results, which come in any order, and tests them in the order of the plan.
//!
//! Quick games finish first, and games that end early are often the bad ones. Testing results as
//! they came would bias the verdict, and make it depend on the number of jobs.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Pair, SequentialTest, Verdict};
use crate::records::{FaultScore, GameResult};

/// Both bots' games on one deal.
pub struct PairedDeal {
    pub a: GameResult,
    pub b: GameResult,
    /// What they count for.
    pub scores: Pair,
}

pub struct Comparison {
    label_of_a: Arc<str>,
    fault_score: FaultScore,
    /// The seeds still to test, the next one last, each with its number of deals.
    untested: Vec<(u64, usize)>,
    /// Results that wait for the rest of their seed, or for an earlier seed.
    waiting: BTreeMap<u64, Vec<GameResult>>,
    test: SequentialTest,
    deals: Vec<PairedDeal>,
}

impl Comparison {
    /// `plan` lists the seeds in order, each with its number of deals.
    pub fn new(label_of_a: Arc<str>, mut plan: Vec<(u64, usize)>, fault_score: FaultScore) -> Self {
        plan.reverse();
        Self {
            label_of_a,
            fault_score,
            untested: plan,
            waiting: BTreeMap::new(),
            test: SequentialTest::default(),
            deals: Vec::new(),
        }
    }

    /// Takes each game of the plan once. Those after the seed that gave a verdict are ignored.
    pub fn add(&mut self, result: &GameResult) {
        let same_seed = self.waiting.entry(result.seed).or_default();
        same_seed.push(result.clone());
        while !self.is_clear()
            && let Some(games) = self.take_next_seed()
        {
            self.test_seed(games);
        }
    }

    pub fn is_clear(&self) -> bool {
        self.test.verdict() != Verdict::NoClearDifference
    }

    pub fn test(&self) -> &SequentialTest {
        &self.test
    }

    /// The deals that the verdict rests on.
    pub fn deals(&self) -> &[PairedDeal] {
        &self.deals
    }

    /// Up to `count` deals on which B scored less than A, the worst first.
    pub fn worst_for_b(&self, count: usize) -> Vec<&PairedDeal> {
        let losses = self.deals.iter().filter(|d| d.scores.difference() < 0);
        let mut losses = Vec::from_iter(losses);
        losses.sort_by_key(|deal| deal.scores.difference());
        losses.truncate(count);
        losses
    }

    fn take_next_seed(&mut self) -> Option<Vec<GameResult>> {
        let &(seed, deals) = self.untested.last()?;
        if self.waiting.get(&seed)?.len() < 2 * deals {
            return None;
        }
        self.untested.pop();
        self.waiting.remove(&seed)
    }

    fn test_seed(&mut self, mut games: Vec<GameResult>) {
        games.sort_by_key(|game| (game.generator.clone(), game.bot != self.label_of_a));
        let mut games = games.into_iter();
        let mut pairs = Vec::new();
        while let (Some(a), Some(b)) = (games.next(), games.next()) {
            let scores = Pair {
                a: self.fault_score.score(&a),
                b: self.fault_score.score(&b),
            };
            pairs.push(scores);
            self.deals.push(PairedDeal { a, b, scores });
        }
        self.test.add_seed(&pairs);
    }
}
