//! The Pipe Dream planner. docs/strategy-pipedream.md explains how it works.

pub mod appraisal;
pub mod candidates;
pub mod features;
pub mod futures;
pub mod graph;
pub mod grid;
mod hasty;
mod homes;
pub mod judge;
mod lattice;
pub mod layers;
pub mod lines;
mod mix;
pub mod network;
pub mod odds;
mod outlook;
mod pace;
pub mod pool;
pub mod position;
mod prices;
pub mod race;
pub mod random;
pub mod routes;
mod sampler;
pub mod search;
pub mod settings;
mod shape;
pub mod sight;
mod site;
#[cfg(test)]
mod tests;
mod tolls;
mod traits;
pub mod vector;
mod votes;
pub mod wiring;

use std::time::Instant;

use tilejudge::bot::{Bot, Start, Turn};
use tilejudge::games::pipedream::{Move, PipeDream, Side, View, on_grid};

use grid::{Entry, NO_TILE, OUTSIDE, QUEUE, WIDTH, bit};
use mix::Mix;
use network::Network;
use pace::Pace;
use position::Position;
use search::{Question, Search, WORK_PER_EFFORT};
use settings::Schedule;
use vector::Instructions;

pub const DEFAULT_EFFORT: u32 = 28;
/// One choice may spend up to this many times the effort, out of savings.
const MOST_SPENT: u32 = 4;
/// The savings start at this many times the effort, since the first choices may be hard too.
const ADVANCE: u32 = 2;
/// So many choices earn the full effort. Later ones earn a quarter: they are easy, and may be many.
const FULLY_PAID: u32 = 47;

pub struct Planner<'a> {
    pub schedule: Schedule,
    pub network: &'a Network,
    pub instructions: Instructions,
    pub search: Search,
    mix: Mix,
    pace: Pace,
    effort: u32,
    /// Units of effort that easy choices have left over for hard ones.
    savings: u32,
    choices: u32,
    /// How many tiles at the end of the queue are new.
    unseen: usize,
    /// The cell that the last move cleared for the current tile.
    cleared: Option<u8>,
    /// Waiting brings no news, so once it is best, it is best to the end.
    finished: bool,
}

impl<'a> Planner<'a> {
    /// `effort` counts work, from 1 up.
    pub fn new(start: &Start, effort: u32) -> Self {
        Planner::with_network(start, effort, &network::TUNED)
    }

    pub fn with_network(start: &Start, effort: u32, network: &'a Network) -> Self {
        let mut planner = Planner {
            schedule: settings::STANDARD,
            network,
            instructions: Instructions::fastest(),
            search: Search::new(0),
            mix: Mix::new(),
            pace: Pace::new(start.limits.move_ms),
            effort: effort.max(1),
            savings: effort.saturating_mul(ADVANCE),
            choices: 0,
            unseen: QUEUE,
            cleared: None,
            finished: false,
        };
        if start.limits.move_ms.or(start.limits.game_ms).is_some() {
            // Learn this machine's speed before the game's clock runs.
            for _ in 0..3 {
                planner.think(&Position::opening(), &[0, 2, 4, 5, 6], 1, 1);
            }
        }
        planner.search = Search::new(start.bot_seed.into());
        planner
    }

    /// The search's cell for the current tile. `effort` sets the size of a round, and rounds go on
    /// within a `budget` of so many units of effort.
    pub fn think(
        &mut self,
        position: &Position,
        queue: &[u8; QUEUE],
        effort: u32,
        budget: u32,
    ) -> Option<u8> {
        let started = Instant::now();
        let question = Question {
            root: position,
            queue,
            mix: &self.mix.chances(),
            schedule: &self.schedule,
            network: self.network,
            instructions: self.instructions,
            effort,
            budget: (budget as usize).saturating_mul(WORK_PER_EFFORT),
        };
        let cell = self.search.choose(&question);
        let spent = self.search.work() as f64 / WORK_PER_EFFORT as f64;
        self.pace.record(spent, started.elapsed());
        cell
    }

    /// The cell for the current tile, or `None` to wait.
    fn choose(
        &mut self,
        position: &Position,
        queue: &[u8; QUEUE],
        time_left_ms: Option<u64>,
    ) -> Option<u8> {
        if let Some(cell) = self
            .cleared
            .take()
            .filter(|&cell| position.empty & bit(cell) != 0)
        {
            return Some(cell);
        }
        if self.finished {
            return None;
        }
        let income = match self.choices {
            ..FULLY_PAID => self.effort,
            _ => self.effort.div_ceil(4),
        };
        self.choices = self.choices.saturating_add(1);
        let earned = self.savings.saturating_add(income);
        let wanted = earned.min(self.effort.saturating_mul(MOST_SPENT));
        let mut planned = None;
        if let budget @ 1.. = self
            .pace
            .allowed(wanted, time_left_ms, position.empty.count_ones())
        {
            planned = self.think(position, queue, self.effort.min(budget), budget);
            self.savings =
                earned.saturating_sub(self.search.work().div_ceil(WORK_PER_EFFORT) as u32);
        } else {
            self.pace.skip();
        }
        planned.or_else(|| hasty::choose(position, queue[0]))
    }
}

impl Bot<PipeDream> for Planner<'_> {
    fn play(&mut self, turn: &Turn<View>) -> Move {
        let queue = turn.view.queue.map(|tile| tile as u8);
        for &tile in &queue[QUEUE - std::mem::take(&mut self.unseen)..] {
            self.mix.see(tile);
        }
        let position = position_of(&turn.view);
        let Some(cell) = self.choose(&position, &queue, turn.time_left_ms) else {
            self.finished = true;
            return Move::Wait;
        };
        let (x, y) = (
            i32::from(cell) % WIDTH as i32,
            i32::from(cell) / WIDTH as i32,
        );
        if position.empty & bit(cell) == 0 {
            self.cleared = Some(cell);
            return Move::Destroy { x, y };
        }
        self.unseen = 1;
        Move::Place { x, y }
    }
}

pub fn position_of(view: &View) -> Position {
    let (mut layout, mut flooded) = ([NO_TILE; 64], 0);
    let cells = view
        .board
        .as_flattened()
        .iter()
        .zip(view.flooded.as_flattened());
    for (cell, (tile, &passes)) in cells.enumerate() {
        layout[cell] = tile.map_or(NO_TILE, |tile| tile as u8);
        flooded |= u64::from(passes > 0) << cell;
    }
    let ooze = Entry {
        cell: on_grid(view.ooze.x, view.ooze.y).map_or(OUTSIDE, |(x, y)| (y * WIDTH + x) as u8),
        side: match view.ooze.from {
            Side::Up => grid::UP,
            Side::Right => grid::RIGHT,
            Side::Down => grid::DOWN,
            Side::Left => grid::LEFT,
        },
    };
    Position::new(layout, flooded, ooze, view.ooze.actions_left.min(9) as i32)
}
