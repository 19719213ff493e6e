//! Pairs two bots' results, which come in any order, and tests them in the order of the plan.
//!
//! Quick games finish first, and games that end early are often the bad ones. Testing results as
//! they came would bias the verdict, and make it depend on the number of jobs.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::wins::WinsTest;
use super::{Entry, Interval, Pair, SequentialTest, Verdict, interval};
use crate::records::{FaultScore, GameResult};

/// How far ahead [`Comparison::deals_to_settle`] looks.
pub const FORECAST_DEALS: usize = 10_000;

/// What it means for a bot to be better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    #[default]
    Mean,
    Wins,
}

/// The question that a comparison must answer before it stops.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Goal {
    pub by: Measure,
    /// It also stops once the means are shown to be closer than this.
    pub margin: Option<f64>,
}

/// Both bots' games on one deal.
pub struct PairedDeal {
    pub a: GameResult,
    pub b: GameResult,
    /// The scores after the rule for faults.
    pub scores: Pair,
    /// False if the generator deals the same on every seed.
    is_seeded: bool,
}

#[derive(Clone)]
struct Tests {
    mean: SequentialTest,
    wins: WinsTest,
}

impl Tests {
    fn add_seed<'a>(&mut self, deals: impl Iterator<Item = &'a PairedDeal> + Clone) {
        let scores = |deal: &PairedDeal| deal.scores;
        self.mean
            .add_seed(&Vec::from_iter(deals.clone().map(scores)));
        // A fixed deal is no random draw, so a bet on it would not be fair.
        let drawn = deals.filter(|deal| deal.is_seeded);
        self.wins.add_seed(&Vec::from_iter(drawn.map(scores)));
    }

    fn verdict(&self, by: Measure) -> Verdict {
        match by {
            Measure::Mean => self.mean.verdict(),
            Measure::Wins => self.wins.verdict(),
        }
    }

    fn is_settled(&self, by: Measure) -> bool {
        self.verdict(by).is_clear() || by == Measure::Mean && self.mean.is_within_margin()
    }
}

pub struct Comparison {
    label_of_a: Arc<str>,
    goal: Goal,
    least_deals: usize,
    fault_score: FaultScore,
    unseeded_generators: Vec<String>,
    /// The seeds still to test, the next one last, each with its number of deals.
    untested: Vec<(u64, usize)>,
    /// Results that wait for the rest of their seed, or for an earlier seed.
    waiting: BTreeMap<u64, Vec<GameResult>>,
    tests: Tests,
    deals: Vec<PairedDeal>,
}

impl Comparison {
    /// `plan` lists the seeds in order, each with its number of deals.
    pub fn new(
        label_of_a: Arc<str>,
        mut plan: Vec<(u64, usize)>,
        unseeded_generators: Vec<String>,
        goal: Goal,
        fault_score: FaultScore,
    ) -> Self {
        plan.reverse();
        Self {
            label_of_a,
            goal,
            least_deals: 0,
            fault_score,
            unseeded_generators,
            untested: plan,
            waiting: BTreeMap::new(),
            tests: Tests {
                mean: SequentialTest::new(goal.margin),
                wins: WinsTest::default(),
            },
            deals: Vec::new(),
        }
    }

    /// Does not stop before this many deals, so that a resumed test discards none.
    pub fn with_at_least(self, least_deals: usize) -> Self {
        Self {
            least_deals,
            ..self
        }
    }

    /// Call this once for each game of the plan. Games after the deciding seed are ignored.
    pub fn add(&mut self, result: &GameResult) {
        let same_seed = self.waiting.entry(result.seed).or_default();
        same_seed.push(result.clone());
        while !self.is_settled()
            && let Some(games) = self.take_next_seed()
        {
            self.test_seed(games);
        }
    }

    pub fn goal(&self) -> Goal {
        self.goal
    }

    /// Whether the goal is reached.
    pub fn is_settled(&self) -> bool {
        self.deals.len() >= self.least_deals
            && (self.verdict(self.goal.by).is_clear() || self.tests.mean.is_within_margin())
    }

    pub fn verdict(&self, by: Measure) -> Verdict {
        self.tests.verdict(by)
    }

    pub fn mean_test(&self) -> &SequentialTest {
        &self.tests.mean
    }

    /// The deals that the verdicts rest on.
    pub fn deals(&self) -> &[PairedDeal] {
        &self.deals
    }

    /// Student's interval for B's mean lead, as if the number of deals had been fixed beforehand.
    pub fn paired_interval(&self) -> Option<Interval> {
        let generators = self
            .deals
            .iter()
            .map(|deal| (&*deal.b.generator, deal.is_seeded));
        let (names, seeded): (Vec<_>, Vec<_>) = BTreeMap::from_iter(generators).into_iter().unzip();
        let mut differences = Vec::from_iter(self.deals.iter().map(|deal| Entry {
            generator: names.partition_point(|name| **name < *deal.b.generator),
            seed: deal.b.seed,
            score: deal.scores.b.saturating_sub(deal.scores.a),
            ..Entry::default()
        }));
        differences.sort_unstable();
        interval::of_mean(&differences, &seeded)
    }

    /// How many more deals would settle the question if those so far came round again and again.
    /// It is 0 if it is settled, and `None` if [`FORECAST_DEALS`] would not do.
    pub fn deals_to_settle(&self, by: Measure) -> Option<usize> {
        let drawn = Vec::from_iter(self.deals.iter().filter(|deal| deal.is_seeded));
        let mut seeds = drawn
            .chunk_by(|one, next| one.b.seed == next.b.seed)
            .cycle();
        let (mut tests, mut more) = (self.tests.clone(), 0);
        while !tests.is_settled(by) {
            let deals = seeds.next().filter(|_| more < FORECAST_DEALS)?;
            tests.add_seed(deals.iter().copied());
            more += deals.len();
        }
        Some(more)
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
        let first = self.deals.len();
        while let (Some(a), Some(b)) = (games.next(), games.next()) {
            self.deals.push(PairedDeal {
                scores: Pair {
                    a: self.fault_score.score(&a),
                    b: self.fault_score.score(&b),
                },
                is_seeded: !(self.unseeded_generators.iter()).any(|name| **name == *a.generator),
                a,
                b,
            });
        }
        self.tests.add_seed(self.deals[first..].iter());
    }
}
