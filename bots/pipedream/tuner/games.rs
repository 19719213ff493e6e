//! Plays one game by the library's rules.

use std::time::{Duration, Instant};

use tilejudge::bot::{Bot, Start};
use tilejudge::bots::pipedream::planner::network::{Activations, Network, TUNED};
use tilejudge::bots::pipedream::planner::settings::{Knots, STANDARD, Schedule};
use tilejudge::bots::pipedream::planner::{Planner, position_of};
use tilejudge::games::generator::Generator;
use tilejudge::games::pipedream::{Move, PipeDream, Tile};
use tilejudge::games::{Game, State};

use crate::luck;
use crate::luck::DrawEvaluator;

#[derive(Clone)]
pub struct Player {
    pub effort: u32,
    pub schedule: Schedule,
    pub network: Network,
}

impl Player {
    pub fn new(effort: u32) -> Self {
        Player {
            effort,
            schedule: STANDARD,
            network: TUNED.clone(),
        }
    }

    /// Changes a setting. Returns whether there is one of that name.
    pub fn set(&mut self, name: &str, knots: Knots) -> bool {
        let setting = self.schedule.iter_mut().find(|(known, _)| *known == name);
        setting.map(|(_, old)| *old = knots).is_some()
    }

    pub fn planner(&self, seed: u64) -> Planner<'_> {
        let start = Start::new(PipeDream::NAME, "standard", seed as u32);
        let mut planner = Planner::new(&start, self.effort);
        (planner.schedule, planner.network) = (self.schedule, &self.network);
        planner
    }
}

#[derive(Clone, Default)]
pub struct Outcome {
    pub score: i32,
    /// The points that the deal gave or took, as far as can be told. It averages 0.
    pub luck: f64,
    pub crossings: u32,
    pub destroys: u32,
    /// The time that the planner took.
    pub time: Duration,
}

impl Outcome {
    /// Has the same mean as the score, and far less noise.
    pub fn skill(&self) -> f64 {
        f64::from(self.score) - self.luck
    }
}

/// As many tiles as a game can use, in the planner's numbering.
pub fn deal(generator: &Generator<Tile>, seed: u64) -> Vec<u8> {
    let game = State::<PipeDream>::new("standard").expect("the standard rules exist");
    let tiles = generator.items(seed).take(game.longest_deal());
    tiles.map(|tile| tile as u8).collect()
}

/// # Panics
/// If the rules refuse a move.
pub fn play(player: &Player, generator: &Generator<Tile>, seed: u64) -> Outcome {
    let mut game = State::<PipeDream>::from_deal("standard", generator.items(seed))
        .expect("the standard rules exist");
    let numbers = deal(generator, seed);
    let (mut draw_evaluator, mut activations) = (DrawEvaluator::new(), Activations::new());
    let knows_luck = generator.name == "uniform";
    let mut planner = player.planner(seed);

    let mut outcome = Outcome::default();
    if knows_luck {
        outcome.luck = luck::of_opening(&numbers).into();
    }
    let mut placed = 0;
    // Where the planner last searched from, before any destroy.
    let mut root = None;
    while let Some(turn) = game.turn() {
        let started = Instant::now();
        let chosen = planner.play(&turn);
        outcome.time += started.elapsed();

        let position = root.take().unwrap_or_else(|| position_of(&turn.view));
        match chosen {
            Move::Place { x, y } if knows_luck => {
                let cell = (y * 7 + x) as u8;
                let draw = draw_evaluator.evaluate(&planner, &position, cell, &numbers[placed..]);
                outcome.luck += f64::from(luck::of_draw(&planner, cell, draw, &mut activations));
            }
            Move::Destroy { .. } => {
                outcome.destroys += 1;
                root = Some(position);
            }
            _ => {}
        }
        placed += usize::from(matches!(chosen, Move::Place { .. }));
        game.play(&chosen).expect("the planner's move can be made");
    }
    let flooded = game.view().flooded;
    outcome.crossings = flooded
        .as_flattened()
        .iter()
        .map(|&passes| u32::from(passes == 2))
        .sum();
    outcome.score = game.score();
    outcome
}
