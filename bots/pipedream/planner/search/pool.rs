//! The routes that a round of the search looks at: the best of the last round, and new ones.

use super::late_penalties::late_penalties;
use super::prices::Prices;
use super::shortlist::RouteOutcomes;
use crate::bots::pipedream::planner::board::Position;
use crate::bots::pipedream::planner::evaluation::{Member, Supply};
use crate::bots::pipedream::planner::log_probability;
use crate::bots::pipedream::planner::log_probability::Log;
use crate::bots::pipedream::planner::routes::{MOST_CARRIED, POOL_CAPACITY, Sampled, Sampler};
use crate::bots::pipedream::planner::settings::Settings;
use crate::bots::random::Rng;

/// The most routes that a round asks for. Beyond that, more rounds are better: each has new
/// futures.
pub const MOST_ROUTES: usize = 1_000;

pub struct Pool {
    pub routes: Vec<Sampled>,
    sampler: Sampler,
    prices: Prices,
    carried: Vec<Sampled>,
    /// Buffers, kept to save allocations.
    fingerprints: Vec<u64>,
    ranking: Vec<(Log, u32)>,
}

impl Pool {
    pub fn new() -> Self {
        Pool {
            routes: Vec::with_capacity(POOL_CAPACITY),
            sampler: Sampler::new(),
            prices: Prices::new(),
            carried: Vec::with_capacity(MOST_CARRIED),
            fingerprints: Vec::with_capacity(MOST_CARRIED),
            ranking: Vec::with_capacity(POOL_CAPACITY),
        }
    }

    /// Takes the carried routes that the ooze has kept to, and draws about `count` more.
    #[inline(always)]
    pub fn refill(
        &mut self,
        root: &Position,
        supply: &Supply,
        count: usize,
        settings: &Settings,
        rng: &mut Rng,
    ) {
        let late_penalties = late_penalties(root, supply, &self.routes);
        self.routes.clear();
        self.fingerprints.clear();
        self.carried.retain(|sampled| sampled.route.is_open(root));
        for Sampled { route, .. } in &mut self.carried {
            route.follow(root.ooze);
            // It is in the sample for certain, so it stands for itself alone.
            self.routes.push(Sampled {
                route: *route,
                stands_for: 0.0,
            });
            self.fingerprints.push(route.fingerprint());
        }
        self.fingerprints.sort_unstable();

        self.sampler
            .weigh(&self.prices.piece_weights(root, &late_penalties, settings));
        let (routes, carried) = (&mut self.routes, &self.fingerprints);
        self.sampler.draw(count, rng, root.ooze, |sampled| {
            if carried.binary_search(&sampled.route.fingerprint()).is_err() {
                routes.push(sampled);
            }
        });
    }

    pub fn members(&self) -> impl Iterator<Item = Member> {
        self.routes.iter().zip(0..).map(|(sampled, index)| Member {
            index,
            stands_for: sampled.stands_for,
        })
    }

    /// Learns from the root's prospects which prices to set, and which routes to carry.
    #[inline(always)]
    pub fn learn(&mut self, root: &Position, prospects: &[RouteOutcomes], settings: &Settings) {
        let drawn = &self.routes[self.carried.len()..];
        self.prices
            .adjust(root, drawn, (&self.routes, prospects), settings);

        self.ranking.clear();
        let ranks = prospects
            .iter()
            .map(|prospect| (-log_probability::log(prospect.share), prospect.member.index));
        self.ranking.extend(ranks);
        self.ranking.sort_unstable();
        self.carried.clear();
        let best = self
            .ranking
            .iter()
            .take(MOST_CARRIED - 3 * root.empty.count_ones() as usize);
        self.carried
            .extend(best.map(|&(_, index)| self.routes[index as usize]));
    }
}
