//! The routes that a round of the search looks at: the best of the last round, and new ones.

use super::candidates::Prospect;
use super::features::Supply;
use super::odds::{self, Log};
use super::position::Position;
use super::prices::Prices;
use super::random::Random;
use super::routes::Sampled;
use super::sampler::Sampler;
use super::weights::Weights;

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
            routes: Vec::new(),
            sampler: Sampler::new(),
            prices: Prices::new(),
            carried: Vec::new(),
            fingerprints: Vec::new(),
            ranking: Vec::new(),
        }
    }

    /// Takes the carried routes that the ooze has kept to, and draws about `count` more.
    #[inline(always)]
    pub fn refill(
        &mut self,
        root: &Position,
        supply: &Supply,
        count: usize,
        weights: &Weights,
        random: &mut Random,
    ) {
        self.routes.clear();
        self.fingerprints.clear();
        self.carried.retain(|Sampled { route, .. }| {
            root.flooded & (route.needs(root).cells | !route.cells) == 0
        });
        for Sampled { route, .. } in &mut self.carried {
            route.follow(&route.layout(), root.ooze);
            // It is in the sample for certain, so it stands for itself alone.
            self.routes.push(Sampled {
                route: *route,
                stands_for: 0.0,
            });
            self.fingerprints.push(route.fingerprint());
        }
        self.fingerprints.sort_unstable();

        self.sampler
            .weigh(&self.prices.piece_weights(root, supply, weights));
        let (routes, carried) = (&mut self.routes, &self.fingerprints);
        self.sampler.draw(count, random, root.ooze, |sampled| {
            if carried.binary_search(&sampled.route.fingerprint()).is_err() {
                routes.push(sampled);
            }
        });
    }

    /// Learns from the root's prospects which prices to set, and which `count` routes to carry.
    #[inline(always)]
    pub fn learn(
        &mut self,
        root: &Position,
        prospects: &[Prospect],
        count: usize,
        weights: &Weights,
    ) {
        let drawn = &self.routes[self.carried.len()..];
        self.prices
            .adjust(root, drawn, (&self.routes, prospects), weights);

        self.ranking.clear();
        let ranks = prospects
            .iter()
            .map(|prospect| (-odds::log(prospect.share), prospect.member.index));
        self.ranking.extend(ranks);
        self.ranking.sort_unstable();
        self.carried.clear();
        let best = self.ranking.iter().take(count);
        self.carried
            .extend(best.map(|&(_, index)| self.routes[index as usize]));
    }
}
