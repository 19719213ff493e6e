//! Pairs two bots' results, which come in any order, and tests them in the order of the plan.
//!
//! Quick games finish first, and games that end early are often the bad ones. Testing results as
//! they came would bias the verdict, and make it depend on the number of jobs.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Entry, Interval, SequentialTest, Verdict, interval};
use crate::records::{FaultScore, GameResult};

/// How far ahead [`Comparison::deals_to_settle`] looks.
pub const FORECAST_DEALS: usize = 10_000;

/// What it means for a bot to be better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    Mean,
    #[default]
    Wins,
}

/// The question that a comparison must answer before it stops.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Goal {
    pub by: Measure,
    /// It also stops once the means are shown to be closer than this.
    pub margin: Option<f64>,
}

impl Goal {
    /// Whether it needs the test of the mean, and so the range of the scores.
    pub fn needs_range(self) -> bool {
        self.by == Measure::Mean || self.margin.is_some()
    }
}

/// Both bots' games on one deal.
pub struct PairedDeal {
    pub a: GameResult,
    pub b: GameResult,
    /// A's score and B's, after the rule for faults.
    pub scores: [i32; 2],
    /// False if the generator deals the same on every seed.
    is_seeded: bool,
}

impl PairedDeal {
    /// B's lead.
    pub fn difference(&self) -> i64 {
        i64::from(self.scores[1]) - i64::from(self.scores[0])
    }
}

/// B's leads on those of `deals` that are random draws. A bet on a fixed deal would not be fair.
fn leads(deals: &[PairedDeal], by: Measure) -> Vec<f64> {
    let drawn = deals.iter().filter(|deal| deal.is_seeded);
    Vec::from_iter(drawn.map(|deal| match by {
        Measure::Mean => deal.difference() as f64,
        Measure::Wins => deal.difference().signum() as f64,
    }))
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
    wins: SequentialTest,
    /// `None` for a game whose scores have no known range.
    mean: Option<SequentialTest>,
    deals: Vec<PairedDeal>,
    /// B's wins, ties and losses.
    pub record: [usize; 3],
}

impl Comparison {
    /// `plan` lists the seeds in order, each with its number of deals. It tests only the wins.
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
            wins: SequentialTest::new(1.0, None),
            mean: None,
            deals: Vec::new(),
            record: [0; 3],
        }
    }

    /// Tests the mean too, given the lowest and highest score that the rules allow.
    pub fn with_range(mut self, range: Option<[i32; 2]>) -> Self {
        self.mean = range.map(|[lowest, highest]| {
            // A fault may score 0 in any game.
            let bound = f64::from(highest.max(0)) - f64::from(lowest.min(0));
            SequentialTest::new(bound.max(1.0), self.goal.margin)
        });
        self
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

    /// Whether the goal is reached.
    pub fn is_settled(&self) -> bool {
        self.deals.len() >= self.least_deals
            && (self.verdict(self.goal.by).is_clear() || self.is_within_margin())
    }

    pub fn is_within_margin(&self) -> bool {
        (self.test(Measure::Mean)).is_some_and(SequentialTest::is_within_margin)
    }

    pub fn verdict(&self, by: Measure) -> Verdict {
        (self.test(by)).map_or(Verdict::NoClearDifference, SequentialTest::verdict)
    }

    pub fn test(&self, by: Measure) -> Option<&SequentialTest> {
        match by {
            Measure::Mean => self.mean.as_ref(),
            Measure::Wins => Some(&self.wins),
        }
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
            score: deal.scores[1].saturating_sub(deal.scores[0]),
            ..Entry::default()
        }));
        differences.sort_unstable();
        interval::of_mean(&differences, &seeded)
    }

    /// How many more deals would settle the question if those so far came round again and again.
    /// It is 0 if it is settled, and `None` if [`FORECAST_DEALS`] would not do.
    pub fn deals_to_settle(&self, by: Measure) -> Option<usize> {
        let seeds = self.deals.chunk_by(|one, next| one.b.seed == next.b.seed);
        let seeds = seeds.map(|deals| leads(deals, by));
        let mut seeds = seeds.filter(|leads| !leads.is_empty()).cycle();
        let (mut test, mut more) = (self.test(by)?.clone(), 0);
        while !test.is_settled() {
            let leads = seeds.next().filter(|_| more < FORECAST_DEALS)?;
            test.add_seed(&leads);
            more += leads.len();
        }
        Some(more)
    }

    /// Up to `count` deals on which B scored less than A, the worst first.
    pub fn worst_for_b(&self, count: usize) -> Vec<&PairedDeal> {
        let losses = self.deals.iter().filter(|d| d.difference() < 0);
        let mut losses = Vec::from_iter(losses);
        losses.sort_by_key(|deal| deal.difference());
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
            let scores = [&a, &b].map(|game| self.fault_score.score(game));
            self.record[(scores[0].cmp(&scores[1]) as isize + 1) as usize] += 1;
            self.deals.push(PairedDeal {
                scores,
                is_seeded: !(self.unseeded_generators.iter()).any(|name| **name == *a.generator),
                a,
                b,
            });
        }
        let new = &self.deals[first..];
        self.wins.add_seed(&leads(new, Measure::Wins));
        if let Some(test) = &mut self.mean {
            test.add_seed(&leads(new, Measure::Mean));
        }
    }
}
