//! Learns the network from nothing. One thread plays practice games while another studies past ones.
//!
//! They meet after each *term*, and share nothing within one, so their timing changes no weight.

use std::ops::RangeInclusive;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use crate::gradient::Gradient;
use crate::newborn;
use crate::optimiser::{Optimiser, flushed};
use crate::planner::network::Network;
use crate::planner::random::Random;
use crate::planner::vector::Instructions;
use crate::practice::{self, Record};
use crate::study::{Progress, Student};

/// The games of a term. Those of the first are played with no network, and scale its inputs.
pub const TERM_GAMES: usize = 125;
/// Terms between two reports.
const REPORT_PERIOD: usize = 16;
/// The steps of learning in a term, and the games studied for each step.
const TERM_STEPS: usize = 240;
const GAMES_PER_STEP: usize = 8;
/// The size of a step rises to `RATE` over the first steps, and falls to nothing by the last.
const RATE: f32 = 0.0008;
const RISING_STEPS: f32 = 100.0;
/// The network that plays is a mean of snapshots from about the last thirtieth of the steps.
const SETTLING: f32 = 30.0;
const SNAPSHOT_PERIOD: u32 = 8;

struct Learner {
    network: Network,
    /// A running mean of `network`, which is less noisy. This is the one that plays.
    settled: Network,
    optimiser: Optimiser,
    gradient: Gradient,
    student: Student,
    random: Random,
    last_step: usize,
}

impl Learner {
    fn new(records: &[Record], last_step: usize) -> Self {
        let mut random = Random::new(0);
        let network = newborn::network(records, &mut random);
        Learner {
            settled: network.clone(),
            network,
            optimiser: Optimiser::new(),
            gradient: Gradient::new(),
            student: Student::new(),
            random,
            last_step,
        }
    }

    /// Takes one step, on a few of the games. Later ones are likelier: they are better played, and
    /// have been studied less.
    fn step(&mut self, records: &[Record]) {
        let steps = self.optimiser.steps as f32;
        let rate =
            RATE * ((steps + 1.0) / RISING_STEPS).min(1.0) * (1.0 - steps / self.last_step as f32);
        Instructions::fastest().run(
            #[inline(always)]
            |cpu| {
                self.gradient.restart(&self.network);
                for _ in 0..GAMES_PER_STEP {
                    let [a, b] = [(); 2].map(|()| self.random.below(records.len()));
                    let gradient = Some(&mut self.gradient);
                    self.student
                        .study(cpu, &self.network, &records[a.max(b)], gradient);
                }
                (self.optimiser).step(cpu, &mut self.network.layers, &mut self.gradient.sums, rate);
            },
        );
        if self.optimiser.steps.is_multiple_of(SNAPSHOT_PERIOD) {
            let fresh = (SETTLING * SNAPSHOT_PERIOD as f32 / steps).min(1.0);
            for (mean, number) in self.settled.numbers().zip(self.network.numbers()) {
                *mean = flushed(*mean + fresh * (*number - *mean));
            }
        }
    }
}

/// Plays `seeds` on two threads, one of which does `first` before it joins in.
fn term(network: &Network, seeds: &[u64], first: impl FnOnce()) -> Vec<Record> {
    let records: Vec<OnceLock<Record>> = seeds.iter().map(|_| OnceLock::new()).collect();
    let taken = AtomicUsize::new(0);
    let play = || {
        loop {
            let game = taken.fetch_add(1, Ordering::Relaxed);
            let Some(&seed) = seeds.get(game) else { break };
            records[game].get_or_init(|| practice::play(network, seed));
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

/// Needs more than `TERM_GAMES` seeds. Calls `publish` with the network now and then, and at the end.
pub fn learn(seeds: RangeInclusive<u64>, mut publish: impl FnMut(&mut Network)) {
    let (seeds, started): (Vec<u64>, _) = (seeds.collect(), Instant::now());
    let (first, later) = seeds.split_at(TERM_GAMES);
    let mut records = term(&Network::blank(), first, || ());
    let terms = later.chunks(TERM_GAMES);
    let (mut learner, mut examiner) = (
        Learner::new(&records, terms.len() * TERM_STEPS),
        Student::new(),
    );
    println!("games | score less luck and regret | surprise | seconds");
    for (number, seeds) in (2_usize..).zip(terms) {
        let player = learner.settled.clone();
        let played = term(&player, seeds, || {
            (0..TERM_STEPS).for_each(|_| learner.step(&records))
        });
        Instructions::fastest().run(
            #[inline(always)]
            |cpu| {
                for record in &played {
                    examiner.study(cpu, &player, record, None);
                }
            },
        );
        records.extend(played);
        if number.is_multiple_of(REPORT_PERIOD) {
            report(
                records.len(),
                &std::mem::take(&mut examiner.progress),
                started,
            );
            publish(&mut learner.settled);
        }
    }
    publish(&mut learner.settled);
}

fn report(games: usize, it: &Progress, started: Instant) {
    let (skill, surprise) = (it.skill / it.games, it.surprise / it.lessons);
    println!(
        "{games} | {skill:.2} | {surprise:.3} | {}",
        started.elapsed().as_secs()
    );
}
