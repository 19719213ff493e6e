//! The Pipe Dream `planner`. docs/strategy-pipedream.md has its scores, and what each part is
//! worth.
//!
//! # One turn
//!
//! A *route* is one complete pipe from the source, whether or not its tiles are laid. A *future* is
//! one guess at the tiles that follow the queue. The planner commits to no route. It puts each tile
//! where good routes remain in most futures. `Search::round` is the place to start reading:
//!
//! 1. **Sample routes.** All routes are paths through one layered graph, so they can be sampled by
//!    weight, a few hundred at a time, with no repeats.
//! 2. **Sample futures**, from the mix of tiles seen so far.
//! 3. **Evaluate.** In one future a route is worth its score, less the destroys that it needs, and
//!    far less if the ooze outruns it. A position's *evaluation* is a soft maximum over the routes,
//!    averaged over the futures.
//! 4. **Shortlist** the cells for the current tile, in one pass over the routes.
//! 5. **Correct.** The evaluation is too hopeful, because it picks a route after seeing the future.
//!    A graph neural network predicts its error, from features of the board and of the good routes.
//! 6. **Race.** The round is repeated on new samples. Cells that fall behind drop out, until one is
//!    left or the budget is spent. In a hard choice, later rounds also play on for three imagined
//!    tiles (Monte Carlo rollouts).
//!
//! The tuner in `../tuner` trains the network by self-play, with TD(lambda).
//!
//! # The modules
//!
//! Each uses only those above it.
//!
//! | Module | Job |
//! |---|---|
//! | `settings`, `log_probability` | The constants that are not learnt; fast logarithms and powers |
//! | `time_control` | Cuts the effort when a time limit is tight |
//! | `board` | The grid as bitboards, and a position that can be played forward |
//! | `fallback` | A move without a search |
//! | `routes` | The graph of all routes, and the sampler |
//! | `evaluation` | Futures, and what the routes make a position worth |
//! | `features` | The network's inputs |
//! | `network` | The graph neural network, and its file of weights |
//! | `search` | The pool of routes, the shortlist, the rollouts and the race |
//!
//! Effort counts routes rated and network nodes, not time, so a seed gives the same game on every
//! CPU. A move allocates nothing.

pub mod board;
pub mod evaluation;
pub mod fallback;
pub mod features;
pub mod log_probability;
pub mod network;
pub mod routes;
pub mod search;
pub mod settings;
pub mod time_control;

#[cfg(test)]
mod tests;

use std::time::Instant;

use tilejudge::bot::{Bot, Start, Turn};
use tilejudge::games::pipedream::{Move, PipeDream, Side, View, on_grid};

use self::board::{Entry, NO_TILE, OUTSIDE, Position, QUEUE, WIDTH, bit};
use self::evaluation::TileMix;
use self::network::{Network, TUNED};
use self::search::{Query, Search, WORK_PER_EFFORT};
use self::settings::Schedule;
use self::time_control::TimeControl;
use crate::bots::simd::Instructions;

pub const DEFAULT_EFFORT: u32 = 28;
/// One choice may spend up to this many times the effort, out of savings.
const MOST_SPENT: u32 = 4;
/// The savings start at this many times the effort, since the first choices may be hard too.
const ADVANCE: u32 = 2;
/// The first choices each add the full effort to the budget. Later ones add a quarter: they are
/// easy, and may be many.
const FULLY_PAID: u32 = 47;

pub struct Planner<'a> {
    pub schedule: Schedule,
    pub network: &'a Network,
    pub instructions: Instructions,
    pub search: Search,
    mix: TileMix,
    time_control: TimeControl,
    effort: u32,
    /// Units of effort that easy choices did not use, which hard ones may.
    savings: u32,
    choices: u32,
    /// How many tiles at the end of the queue are new.
    unseen: usize,
    /// The cell that the last move cleared for the current tile.
    cleared: Option<u8>,
    /// Waiting reveals no new tile, so once it is the best move it stays so.
    finished: bool,
}

impl<'a> Planner<'a> {
    /// `effort` counts work, from 1 up.
    pub fn new(start: &Start, effort: u32) -> Self {
        Planner::with_network(start, effort, &TUNED)
    }

    pub fn with_network(start: &Start, effort: u32, network: &'a Network) -> Self {
        let mut planner = Planner {
            schedule: settings::STANDARD,
            network,
            instructions: Instructions::detect(),
            search: Search::new(0),
            mix: TileMix::new(),
            time_control: TimeControl::new(start.limits.move_ms),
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
    /// within a `budget` of this many units of effort.
    pub fn think(
        &mut self,
        position: &Position,
        queue: &[u8; QUEUE],
        effort: u32,
        budget: u32,
    ) -> Option<u8> {
        let started = Instant::now();
        let query = Query {
            root: position,
            queue,
            mix: &self.mix.chances(),
            schedule: &self.schedule,
            network: self.network,
            instructions: self.instructions,
            effort,
            budget: (budget as usize).saturating_mul(WORK_PER_EFFORT),
        };
        let cell = self.search.choose(&query);
        let spent = self.search.work() as f64 / WORK_PER_EFFORT as f64;
        self.time_control.record(spent, started.elapsed());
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
        if let budget @ 1.. =
            self.time_control
                .allowed(wanted, time_left_ms, position.empty.count_ones())
        {
            planned = self.think(position, queue, self.effort.min(budget), budget);
            self.savings =
                earned.saturating_sub(self.search.work().div_ceil(WORK_PER_EFFORT) as u32);
        } else {
            self.time_control.skip();
        }
        planned.or_else(|| fallback::choose(position, queue[0]))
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
            Side::Up => board::UP,
            Side::Right => board::RIGHT,
            Side::Down => board::DOWN,
            Side::Left => board::LEFT,
        },
    };
    Position::new(layout, flooded, ooze, view.ooze.actions_left.min(9) as i32)
}
