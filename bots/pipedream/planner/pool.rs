//! The routes that a round of the search looks at: the best of the last round, and new ones.

use super::appraisal::Member;
use super::candidates::Prospect;
use super::features::Supply;
use super::odds::{self, Log};
use super::position::Position;
use super::prices::Prices;
use super::random::Random;
use super::routes::Sampled;
use super::sampler::{MOST_DRAWN, Sampler};
use super::settings::Settings;
use super::tolls::tolls;

/// The most routes that a round asks for. Beyond that, more rounds are better: each has new futures.
pub const MOST_ROUTES: usize = 1_000;
/// Routes carried over with the grid full. Late in the game few are good, and they are hard to draw
/// again; with each empty cell, three fewer are kept.
const MOST_CARRIED: usize = 160;
/// Buffers of routes are made this large, so that they never grow.
pub const POOL_CAPACITY: usize = MOST_DRAWN + MOST_CARRIED;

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
        random: &mut Random,
    ) {
        let tolls = tolls(root, supply, &self.routes);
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
            .weigh(&self.prices.piece_weights(root, &tolls, settings));
        let (routes, carried) = (&mut self.routes, &self.fingerprints);
        self.sampler.draw(count, random, root.ooze, |sampled| {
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
    pub fn learn(&mut self, root: &Position, prospects: &[Prospect], settings: &Settings) {
        let drawn = &self.routes[self.carried.len()..];
        self.prices
            .adjust(root, drawn, (&self.routes, prospects), settings);

        self.ranking.clear();
        let ranks = prospects
            .iter()
            .map(|prospect| (-odds::log(prospect.share), prospect.member.index));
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
