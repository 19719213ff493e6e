//! Learns the network from nothing, by turns playing practice games and studying past ones.

use std::array::from_fn;
use std::ops::RangeInclusive;

use crate::clock::cpu_time;
use crate::gradient::Gradient;
use crate::optimiser::{Optimiser, flushed};
use crate::planner::layers::{CHANNELS, Layer};
use crate::planner::network::{Network, Scaling};
use crate::planner::random::Random;
use crate::planner::sight::Inputs;
use crate::planner::vector::Instructions;
use crate::practice::{self, Record};
use crate::study::{Progress, Student};

/// Games that are played before learning starts, and that set the scaling of the inputs.
const FIRST_GAMES: usize = 200;
/// Games between two reports.
const REPORT_PERIOD: usize = 1_000;
/// The steps of learning for each new game, and the games studied for each step.
const STEPS_PER_GAME: usize = 2;
const GAMES_PER_STEP: usize = 8;
/// The size of a step rises to `RATE` over the first steps, and then falls as one over a root.
const RATE: f32 = 0.002;
const RISING_STEPS: f32 = 100.0;
const FALLING_STEPS: f32 = 4_000.0;
/// The network that plays is a mean over about the last twentieth of the steps.
const SETTLING: f32 = 20.0;

struct Learner {
    network: Box<Network>,
    /// A running mean of `network`, which is less noisy. This is the one that plays.
    settled: Box<Network>,
    optimiser: Optimiser,
    student: Student,
    random: Random,
}

impl Learner {
    fn new(records: &[Record]) -> Self {
        let mut random = Random::new(0);
        let network = first_network(records, &mut random);
        Learner {
            settled: network.clone(),
            network,
            optimiser: Optimiser::new(),
            student: Student::new(),
            random,
        }
    }

    /// Takes one step, on a few of the games. Later ones are likelier: they are better played, and
    /// have been studied less.
    fn step(&mut self, records: &[Record]) {
        let steps = self.optimiser.steps as f32 + 1.0;
        let rate = RATE * (steps / RISING_STEPS).min(1.0) / (1.0 + steps / FALLING_STEPS).sqrt();
        let mut gradient = Gradient::new(&self.network);
        Instructions::fastest().run(
            #[inline(always)]
            |cpu| {
                for game in 0..GAMES_PER_STEP {
                    let [a, b] = [(); 2].map(|()| self.random.below(records.len()));
                    let record = &records[a.max(b)];
                    (self.student).study(
                        cpu,
                        &self.network,
                        record,
                        game % 2 == 1,
                        Some(&mut gradient),
                    );
                }
                (self.optimiser).step(cpu, &mut self.network, &mut gradient.sums, rate);
            },
        );
        let fresh = (SETTLING / steps).min(1.0);
        for (means, numbers) in self
            .settled
            .parts()
            .flatten()
            .zip(self.network.parts().flatten())
        {
            for (mean, number) in means.iter_mut().zip(numbers) {
                *mean = flushed(*mean + fresh * (*number - *mean));
            }
        }
    }
}

/// Calls `publish` with the network now and then, and at the end.
pub fn learn(mut seeds: RangeInclusive<u64>, mut publish: impl FnMut(&mut Network)) {
    let blank = Network::blank();
    let first = seeds.by_ref().take(FIRST_GAMES);
    let mut records: Vec<Record> = first.map(|seed| practice::play(&blank, seed)).collect();
    let (mut learner, mut examiner) = (Learner::new(&records), Student::new());
    println!("games | score less luck and regret | surprise | CPU s");
    for seed in seeds {
        (0..STEPS_PER_GAME).for_each(|_| learner.step(&records));
        let record = practice::play(&learner.settled, seed);
        Instructions::fastest().run(
            #[inline(always)]
            |cpu| examiner.study(cpu, &learner.settled, &record, false, None),
        );
        records.push(record);
        if records.len().is_multiple_of(REPORT_PERIOD) {
            report(records.len(), &std::mem::take(&mut examiner.progress));
            publish(&mut learner.settled);
        }
    }
    publish(&mut learner.settled);
}

fn report(games: usize, it: &Progress) {
    let (skill, surprise) = (it.skill / it.games, it.surprise / it.lessons);
    println!(
        "{games} | {skill:.2} | {surprise:.3} | {}",
        cpu_time().as_secs()
    );
}

/// Random hidden layers, and outputs of zero. A convolution starts near to copying its cell.
fn first_network(records: &[Record], random: &mut Random) -> Box<Network> {
    let mut it = Network::blank();
    let (mut boards, mut tiles, mut inputs) = (Vec::new(), Vec::new(), Inputs::BLANK);
    for lesson in records.iter().flat_map(|record| &record.lessons) {
        lesson.sight.describe(false, &mut inputs);
        boards.push(inputs.board);
        tiles.extend(inputs.tiles);
    }
    (it.board_scaling, it.tile_scaling) = (scaling(&boards), scaling(&tiles));
    scatter(&mut it.context, 1.0, random);
    scatter(&mut it.tile_context, 0.5, random);
    scatter(&mut it.tile_first, 1.0, random);
    scatter(&mut it.tile_second, 1.0, random);
    scatter(&mut it.cell_context, 0.3, random);
    scatter(&mut it.cell_first, 2.0, random);
    scatter(&mut it.hidden, 1.0, random);
    for convolution in &mut it.convolutions {
        scatter(convolution, 0.7, random);
        (0..CHANNELS).for_each(|channel| convolution.weights[channel][channel] += 0.7);
    }
    it
}

/// Draws weights that turn inputs of size 1 into outputs of about `size`.
fn scatter<const IN: usize, const OUT: usize>(
    layer: &mut Layer<IN, OUT>,
    size: f32,
    random: &mut Random,
) {
    for weight in layer.weights.as_flattened_mut() {
        *weight = (2.0 * random.fraction() - 1.0) * size * (3.0 / IN as f32).sqrt();
    }
}

fn scaling<const N: usize>(rows: &[[f32; N]]) -> Scaling<N> {
    let average = |number: &dyn Fn(&[f32; N]) -> f32| {
        rows.iter().map(number).sum::<f32>() / rows.len() as f32
    };
    let mean: [f32; N] = from_fn(|at| average(&|row| row[at]));
    let variance = |at: usize| average(&|row| (row[at] - mean[at]) * (row[at] - mean[at]));
    Scaling {
        mean,
        factor: from_fn(|at| 1.0 / (variance(at) + 0.01).sqrt()),
    }
}
