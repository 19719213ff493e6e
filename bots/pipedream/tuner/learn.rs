//! Learns the network from nothing. One thread plays self-play games while another studies past
//! ones.
//!
//! They meet after each *epoch*, and share nothing within one, so their timing changes no weight.

use std::ops::RangeInclusive;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use tilejudge::bots::pipedream::planner::network::Network;
use tilejudge::bots::random::Rng;
use tilejudge::bots::simd::Instructions;

use crate::gradient::Gradient;
use crate::optimiser::{Optimiser, flushed};
use crate::self_play::GameRecord;
use crate::td_learning::{Progress, TdLearner};
use crate::{initial_weights, self_play};

/// The games of an epoch. Those of the first are played with no network, and scale its inputs.
pub const EPOCH_GAMES: usize = 125;
/// Epochs between two reports.
const REPORT_PERIOD: usize = 16;
/// The steps of learning in an epoch, and the games studied for each step.
const EPOCH_STEPS: usize = 240;
const GAMES_PER_STEP: usize = 8;
/// The size of a step rises to `RATE` over the first steps, and falls to nothing by the last.
const RATE: f32 = 0.0008;
const RISING_STEPS: f32 = 100.0;
/// The network that plays is a mean of snapshots from about the last thirtieth of the steps.
const AVERAGING: f32 = 30.0;
const SNAPSHOT_PERIOD: u32 = 8;

struct Learner {
    network: Network,
    /// A running mean of `network`, which is less noisy. This is the one that plays.
    averaged: Network,
    optimiser: Optimiser,
    gradient: Gradient,
    td_learner: TdLearner,
    rng: Rng,
    last_step: usize,
}

impl Learner {
    fn new(records: &[GameRecord], last_step: usize) -> Self {
        let mut rng = Rng::new(!0);
        let network = initial_weights::network(records, &mut rng);
        Learner {
            averaged: network.clone(),
            network,
            optimiser: Optimiser::new(),
            gradient: Gradient::new(),
            td_learner: TdLearner::new(),
            rng,
            last_step,
        }
    }

    /// Takes one step, on a few of the games. Later ones are likelier: they are better played, and
    /// have been studied less.
    fn step(&mut self, records: &[GameRecord]) {
        let steps = self.optimiser.steps as f32;
        let rate =
            RATE * ((steps + 1.0) / RISING_STEPS).min(1.0) * (1.0 - steps / self.last_step as f32);
        Instructions::detect().vectorise(
            #[inline(always)]
            |cpu| {
                self.gradient.restart(&self.network);
                for _ in 0..GAMES_PER_STEP {
                    let [a, b] = [(); 2].map(|()| self.rng.below(records.len()));
                    let gradient = Some(&mut self.gradient);
                    self.td_learner
                        .study(cpu, &self.network, &records[a.max(b)], gradient);
                }
                (self.optimiser).step(cpu, &mut self.network.layers, &mut self.gradient.sums, rate);
            },
        );
        if self.optimiser.steps.is_multiple_of(SNAPSHOT_PERIOD) {
            let fresh = (AVERAGING * SNAPSHOT_PERIOD as f32 / steps).min(1.0);
            for (mean, number) in self.averaged.numbers().zip(self.network.numbers()) {
                *mean = flushed(*mean + fresh * (*number - *mean));
            }
        }
    }
}

/// Plays `seeds` on two threads, one of which does `first` before it joins in.
fn epoch(network: &Network, seeds: &[u64], first: impl FnOnce()) -> Vec<GameRecord> {
    let records: Vec<OnceLock<GameRecord>> = seeds.iter().map(|_| OnceLock::new()).collect();
    let taken = AtomicUsize::new(0);
    let play = || {
        loop {
            let game = taken.fetch_add(1, Ordering::Relaxed);
            let Some(&seed) = seeds.get(game) else { break };
            records[game].get_or_init(|| self_play::play(network, seed));
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(play);
        first();
        play();
    });
    records
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect()
}

/// Needs more than `EPOCH_GAMES` seeds. Calls `publish` with the network now and then, and at the
/// end.
pub fn learn(seeds: RangeInclusive<u64>, mut publish: impl FnMut(&Network)) {
    let (seeds, started): (Vec<u64>, _) = (seeds.collect(), Instant::now());
    let (first, later) = seeds.split_at(EPOCH_GAMES);
    let mut records = epoch(&Network::blank(), first, || ());
    let epochs = later.chunks(EPOCH_GAMES);
    let (mut learner, mut validator) = (
        Learner::new(&records, epochs.len() * EPOCH_STEPS),
        TdLearner::new(),
    );
    println!("games | score less luck and regret | TD error | seconds");
    for (number, seeds) in (2_usize..).zip(epochs) {
        let player = learner.averaged.clone();
        let played = epoch(&player, seeds, || {
            (0..EPOCH_STEPS).for_each(|_| learner.step(&records))
        });
        Instructions::detect().vectorise(
            #[inline(always)]
            |cpu| {
                for record in &played {
                    validator.study(cpu, &player, record, None);
                }
            },
        );
        records.extend(played);
        if number.is_multiple_of(REPORT_PERIOD) {
            report(
                records.len(),
                &std::mem::take(&mut validator.progress),
                started,
            );
            publish(&learner.averaged);
        }
    }
    publish(&learner.averaged);
}

fn report(games: usize, it: &Progress, started: Instant) {
    let (skill, td_error) = (it.skill / it.games, it.td_error / it.samples);
    println!(
        "{games} | {skill:.2} | {td_error:.3} | {}",
        started.elapsed().as_secs()
    );
}
