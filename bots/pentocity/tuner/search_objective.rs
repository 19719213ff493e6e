//! Scores the search's weights by whole games with no look-ahead, on random streams of requests.

use tilejudge::bots::pentocity::planner::evaluation::{FEATURES, Names, Weights};
use tilejudge::bots::pentocity::planner::forecast::SIGNALS;
use tilejudge::bots::pentocity::planner::settings::Breadth;
use tilejudge::bots::pentocity::planner::{Planner, evaluation};
use tilejudge::bots::simd::Instructions;
use tilejudge::games::generator::Draws;

use crate::evolution::{Objective, Pair, Samples};
use crate::{games, guess, streams};

/// The games, at the start of each round, on which features and signals are sampled.
const SAMPLED_GAMES: usize = 100;

pub struct SearchObjective;

impl Objective<FEATURES, SIGNALS> for SearchObjective {
    const PAIRS_PER_ROUND: usize = 2000;
    /// The bias, the progress and its square, so that the opening is tuned apart from the end.
    const NUDGED_SIGNALS: &[(f64, f64)] = &[(1.0, 1.0), (0.5, 1.7), (0.4, 2.2)];
    const RIDGE: f64 = 0.02;
    const DECAY_ROUNDS: f64 = 4.0;

    fn names(&self) -> Names<FEATURES, SIGNALS> {
        evaluation::names()
    }

    fn first_guess(&self) -> Weights {
        guess::weights()
    }

    fn sample(&self, weights: &Weights, draws: &mut Draws, samples: &mut Samples) -> f64 {
        let mut total = 0.0;
        for _ in 0..SAMPLED_GAMES {
            total += play(weights, draws.below(u64::MAX), |planner| {
                if draws.below(32) == 0 {
                    sample_turn(planner, samples);
                }
            });
        }
        total / SAMPLED_GAMES as f64
    }

    fn play_pair(&self, weights: &[Weights; 2], seed: u64) -> Pair<SIGNALS> {
        let (mut met, mut turns) = (vec![[0.0; SIGNALS]; Self::NUDGED_SIGNALS.len()], 0.0);
        let scores = weights.each_ref().map(|weights| {
            play(weights, seed, |planner| {
                let signals = signals(planner);
                for (nudged, met) in met.iter_mut().enumerate() {
                    let strength = signals[nudged] * Self::NUDGED_SIGNALS[nudged].1;
                    (met.iter_mut().zip(signals)).for_each(|(sum, it)| *sum += strength * it);
                }
                turns += 1.0;
            })
        });
        Pair { scores, met, turns }
    }
}

/// Plays a stream, and calls `watch` after each move.
fn play(weights: &Weights, stream: u64, mut watch: impl FnMut(&mut Planner)) -> f64 {
    let mut planner = Planner::with(
        &games::start("standard"),
        1,
        weights,
        Instructions::detect(),
    );
    planner.settings.breadth = Breadth::QUICK;
    // Among other shapes, tiny factories have no comb to rely on, nor I and X their stripes, so
    // the weights must learn them too.
    planner.settings.comb = false;
    planner.settings.stripes_beside_crosses = false;
    let requests = std::iter::repeat_with(streams::stream(stream));
    games::play(&mut planner, "standard", requests, |planner, _| {
        watch(planner)
    })
    .into()
}

fn signals(planner: &Planner) -> [f64; SIGNALS] {
    planner.context.expect("a move was made").0.map(f64::from)
}

/// Notes how the features of the best move for the latest request differ from those of its rivals.
fn sample_turn(planner: &mut Planner, samples: &mut Samples) {
    samples.signals.add(&signals(planner));
    let (position, piece) = (&planner.position, planner.forecast.latest());
    let favourites = planner.forecast.favourites();
    let best = (planner.search).best_moves(position, piece, &Breadth::QUICK, 8);
    let mut changes = (best.iter())
        .map(|it| evaluation::feature_changes(position, &favourites, piece, &it.tried));
    let first = changes.next().unwrap_or_default();
    for rival in changes {
        let difference = rival.iter().zip(&first).map(|(a, b)| f64::from(a - b));
        samples.rivals.add(&difference.collect::<Vec<_>>());
    }
}
