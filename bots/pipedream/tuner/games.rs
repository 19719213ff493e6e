//! Plays one game by the library's rules.

use std::time::Duration;

use tilejudge::bot::{Bot, Start, Turn};
use tilejudge::games::Game;
use tilejudge::games::generator::Generator;
use tilejudge::games::pipedream::{Move, PipeDream, Tile};

use crate::clock::cpu_time;
use crate::luck::{self, Draws};
use crate::planner::grid::QUEUE;
use crate::planner::network::{Activity, Network, TUNED};
use crate::planner::settings::{Knots, STANDARD, Schedule};
use crate::planner::{Planner, position_of};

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
    /// Actions that could not be done.
    pub refused: u32,
    /// The planner's alone.
    pub cpu: Duration,
}

impl Outcome {
    /// Has the same mean as the score, and far less noise.
    pub fn skill(&self) -> f64 {
        f64::from(self.score) - self.luck
    }
}

pub fn play(player: &Player, generator: &Generator<Tile>, seed: u64) -> Outcome {
    let tiles = generator.take(seed, 302);
    let numbers: Vec<u8> = tiles.iter().map(|&tile| tile as u8).collect();
    let (mut draws, mut activity) = (Draws::new(), Activity::new());
    let knows_luck = generator.name == "uniform";
    let mut game = PipeDream::new("standard").expect("the standard rules exist");
    let mut planner = player.planner(seed);

    let mut outcome = Outcome::default();
    if knows_luck {
        outcome.luck = luck::of_opening(&numbers).into();
    }
    let (mut dealt, mut turn) = (0, 0);
    // Where the planner last searched from, before any destroy.
    let mut root = None;
    while game.end_reason().is_none() {
        for _ in 0..game.items_wanted() {
            game.deal(tiles[dealt]);
            dealt += 1;
        }
        turn += 1;
        let view = game.view();
        let started = cpu_time();
        let chosen = planner.play(&Turn::new(turn, game.score(), view.clone()));
        outcome.cpu += cpu_time() - started;

        let position = root.take().unwrap_or_else(|| position_of(&view));
        match chosen {
            Move::Place { x, y } if knows_luck => {
                let cell = (y * 7 + x) as u8;
                let draw = draws.appraise(&planner, &position, cell, &numbers[dealt - QUEUE..]);
                outcome.luck += f64::from(luck::of_draw(&planner, cell, draw, &mut activity));
            }
            Move::Destroy { .. } => {
                outcome.destroys += 1;
                root = Some(position);
            }
            _ => {}
        }
        outcome.refused += u32::from(game.play(&chosen).is_err());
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
