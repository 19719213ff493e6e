//! Plays a game in which some moves are left to chance, and notes what came of each.

use tilejudge::bot::Start;
use tilejudge::games::pipedream::PipeDream;
use tilejudge::games::{Catalogue, Game};

use crate::luck::{self, Draw, Draws};
use crate::planner::Planner;
use crate::planner::grid::QUEUE;
use crate::planner::lines::Judged;
use crate::planner::network::Network;
use crate::planner::odds;
use crate::planner::position::Position;
use crate::planner::random::Random;
use crate::planner::settings::Settings;
use crate::planner::sight::Sight;

/// A move that is this many points behind another is picked half as often.
const EXPLORATION: f32 = 0.12;
/// Games take turns at these efforts, so that the network meets large samples of routes too. Every
/// move gets one round.
const EFFORTS: [u32; 4] = [1, 1, 1, 8];

/// A position just after a placement, and what followed.
pub struct Lesson {
    pub sight: Sight,
    pub draw: Draw,
    /// How far the next move was behind the best one, which is no fault of this position.
    pub regret: f32,
    /// The cells that were judged for the next tile, each with its value less the quick guess.
    pub hints: [Option<(u8, f32)>; 8],
}

pub struct Record {
    pub lessons: Vec<Lesson>,
    pub score: f32,
    pub opening_luck: f32,
}

pub fn play(network: &Network, seed: u64) -> Record {
    let deal = PipeDream::GENERATORS[0].take(seed, 302);
    let tiles: Vec<u8> = deal.into_iter().map(|tile| tile as u8).collect();
    let start = Start::new(PipeDream::NAME, "standard", seed as u32);
    let mut planner = Planner::with_network(&start, 1, network);
    let (mut random, mut draws) = (Random::new(seed.rotate_left(32)), Draws::new());
    let (mut root, mut lessons) = (Position::opening(), Vec::<Lesson>::new());
    let effort = EFFORTS[seed as usize % EFFORTS.len()];
    for window in tiles.windows(QUEUE + 1) {
        root.entries = 0;
        let queue = std::array::from_fn(|place| window[place]);
        if root.spilled || planner.think(&root, &queue, effort, 0).is_none() {
            break;
        }
        let judged = &planner.search.judged;
        let best = judged
            .iter()
            .map(|(_, it)| it.value)
            .fold(f32::MIN, f32::max);
        let (cell, picked) = pick(judged, best, random.fraction());
        if let Some(last) = lessons.last_mut() {
            let settings = Settings::at(&planner.schedule, root.empty.count_ones());
            last.regret = best - picked.value;
            for (hint, (cell, it)) in last.hints.iter_mut().zip(judged) {
                let guess = planner.search.candidates.guess((*cell).into(), &settings);
                *hint = Some((*cell, it.value - best - guess));
            }
        }
        if !picked.sight.position.spilled {
            lessons.push(Lesson {
                sight: picked.sight.clone(),
                draw: draws.appraise(&planner, &root, *cell, window),
                regret: 0.0,
                hints: Default::default(),
            });
        }
        root = picked.sight.position;
    }
    lessons.shrink_to_fit();
    Record {
        lessons,
        score: root.score_by_waiting() as f32,
        opening_luck: luck::of_opening(&tiles),
    }
}

/// `fraction` is drawn from 0 to 1.
fn pick(judged: &[(u8, Judged)], best: f32, fraction: f32) -> &(u8, Judged) {
    let odds = |(_, it): &(u8, Judged)| odds::exp2((it.value - best) / EXPLORATION);
    let mut ticket = fraction * judged.iter().map(odds).sum::<f32>();
    let holds_ticket = |choice: &&(u8, Judged)| {
        ticket -= odds(choice);
        ticket < 0.0
    };
    judged.iter().find(holds_ticket).unwrap_or(&judged[0])
}
