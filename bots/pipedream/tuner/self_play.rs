//! Plays a game in which some moves are left to chance, and notes what came of each.

use tilejudge::bot::Start;
use tilejudge::bots::pipedream::planner::board::{Position, QUEUE};
use tilejudge::bots::pipedream::planner::features::Observation;
use tilejudge::bots::pipedream::planner::network::Network;
use tilejudge::bots::pipedream::planner::search::Estimate;
use tilejudge::bots::pipedream::planner::settings::Settings;
use tilejudge::bots::pipedream::planner::{Planner, log_probability};
use tilejudge::bots::random::Rng;
use tilejudge::games::pipedream::PipeDream;
use tilejudge::games::{Catalogue, Game};

use crate::luck::{Draw, DrawEvaluator};
use crate::{games, luck};

/// A move that is this many points behind another is picked half as often.
const EXPLORATION: f32 = 0.12;
/// Games take turns at these efforts, so that the network meets large samples of routes too. Every
/// move gets one round.
const EFFORTS: [u32; 4] = [1, 1, 1, 8];

/// A position just after a placement, and what followed.
pub struct Sample {
    pub observation: Observation,
    pub draw: Draw,
    /// How far the next move was behind the best one, which is no fault of this position.
    pub regret: f32,
    /// The cells that were valued for the next tile, each with its value less the quick guess.
    pub hints: [Option<(u8, f32)>; 8],
}

pub struct GameRecord {
    pub samples: Vec<Sample>,
    pub score: f32,
    pub opening_luck: f32,
}

pub fn play(network: &Network, seed: u64) -> GameRecord {
    let tiles = games::deal(&PipeDream::GENERATORS[0], seed);
    let start = Start::new(PipeDream::NAME, "standard", seed as u32);
    let mut planner = Planner::with_network(&start, 1, network);
    let (mut rng, mut draw_evaluator) = (Rng::new(!seed.rotate_left(32)), DrawEvaluator::new());
    let (mut root, mut samples) = (Position::opening(), Vec::<Sample>::new());
    let effort = EFFORTS[seed as usize % EFFORTS.len()];
    for window in tiles.windows(QUEUE + 1) {
        root.entries = 0;
        let queue = std::array::from_fn(|place| window[place]);
        if root.spilled || planner.think(&root, &queue, effort, 0).is_none() {
            break;
        }
        let estimates = &planner.search.estimates;
        let best = estimates
            .iter()
            .map(|(_, it)| it.value)
            .fold(f32::MIN, f32::max);
        let (cell, picked) = pick(estimates, best, rng.fraction());
        if let Some(last) = samples.last_mut() {
            let settings = Settings::at(&planner.schedule, root.empty.count_ones());
            last.regret = best - picked.value;
            for (hint, (cell, it)) in last.hints.iter_mut().zip(estimates) {
                let guess = planner.search.shortlister.guess((*cell).into(), &settings);
                *hint = Some((*cell, it.value - best - guess));
            }
        }
        if !picked.observation.position.spilled {
            samples.push(Sample {
                observation: picked.observation.clone(),
                draw: draw_evaluator.evaluate(&planner, &root, *cell, window),
                regret: 0.0,
                hints: Default::default(),
            });
        }
        root = picked.observation.position;
    }
    samples.shrink_to_fit();
    GameRecord {
        samples,
        score: root.score_by_waiting() as f32,
        opening_luck: luck::of_opening(&tiles),
    }
}

/// `fraction` is drawn from 0 to 1.
fn pick(estimates: &[(u8, Estimate)], best: f32, fraction: f32) -> &(u8, Estimate) {
    let weight = |(_, it): &(u8, Estimate)| log_probability::exp2((it.value - best) / EXPLORATION);
    let mut ticket = fraction * estimates.iter().map(weight).sum::<f32>();
    let holds_ticket = |choice: &&(u8, Estimate)| {
        ticket -= weight(choice);
        ticket < 0.0
    };
    estimates.iter().find(holds_ticket).unwrap_or(&estimates[0])
}
