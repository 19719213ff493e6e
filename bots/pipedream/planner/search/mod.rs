//! Chooses a cell for the current tile, by a race among the promising ones.
//!
//! Each round values the cells still in the race on new routes and new futures, so the noise of
//! both averages out. Cells that fall behind drop out, and an easy choice takes one round. In a
//! hard one, the later rounds look ahead.

mod late_penalties;
mod pool;
mod prices;
mod race;
mod rollouts;
mod shortlist;

use self::pool::{MOST_ROUTES, Pool};
use self::race::Race;
pub use self::rollouts::Estimate;
use self::rollouts::{DEPTH, GUESS_WORK, Rollouts, Round, TdErrors, stopping_points};
use self::shortlist::{CellQueue, ShortlistInput, Shortlister};
use crate::bots::pipedream::planner::board::{CELLS, Position, QUEUE, TILES};
use crate::bots::pipedream::planner::evaluation::{
    Evaluation, Evaluator, Futures, Member, Supply, proportional,
};
use crate::bots::pipedream::planner::network::{Network, Predictor};
use crate::bots::pipedream::planner::routes::POOL_CAPACITY;
use crate::bots::pipedream::planner::settings::{Schedule, Settings};
use crate::bots::random::Rng;
use crate::bots::simd::Instructions;

/// Work is counted in routes rated. This much is a unit of effort.
pub const WORK_PER_EFFORT: usize = 5_000;
/// The work of drawing a route, and of setting up a round.
const DRAW_WORK: usize = 4;
const ROUND_WORK: usize = 1_500;
/// A cell that is guessed to be this many points behind another does not start.
const REACH: f32 = 4.0;
/// The most cells that are added to the race if the first ones are evaluated far below their
/// guesses.
const LATECOMERS: usize = 10;
/// The most cells that go on after the first round, and after the second.
const SEMI_FINALISTS: usize = 8;
const FINALISTS: usize = 6;
/// The routes of a round at the lowest effort.
const FEWEST_ROUTES: usize = 400;
/// The cells that start when the budget allows for looking ahead.
const MOST_STARTERS: usize = 16;
/// The rounds before the first that looks ahead.
const PLAIN_ROUNDS: usize = 2;
/// With a smaller budget, plain rounds gain more than the few that could look ahead.
pub const LOOK_AHEAD_EFFORT: u32 = 16;

/// What a search is asked.
pub struct Query<'a> {
    pub root: &'a Position,
    pub queue: &'a [u8; QUEUE],
    /// The chance of each tile after the queue.
    pub mix: &'a [f32; TILES],
    pub schedule: &'a Schedule,
    pub network: &'a Network,
    pub instructions: Instructions,
    /// Sets the size of a round.
    pub effort: u32,
    /// The search stops when one more round like the last would exceed this much work.
    pub budget: usize,
}

impl Query<'_> {
    fn settings(&self) -> Settings {
        Settings::at(self.schedule, self.root.empty.count_ones())
    }
}

/// The size of one round.
#[derive(Clone, Copy)]
struct Size {
    /// Those drawn, and about how many of them each cell is evaluated on.
    routes: usize,
    members: usize,
    /// The cells that a first round values.
    starters: usize,
}

impl Size {
    fn of(routes: usize) -> Self {
        Size {
            routes,
            members: routes / 4 + 100,
            starters: routes / 300 + 5,
        }
    }

    /// A rollout thins its routes at every step, so it starts with nearly all. As the grid fills,
    /// fewer routes matter.
    fn of_rollouts(root: &Position) -> Self {
        let routes = 380 + 8 * root.empty.count_ones() as usize;
        Size {
            members: routes + 400,
            ..Size::of(routes)
        }
    }
}

/// What the search keeps between turns. The tuner reads the last round from the public fields.
pub struct Search {
    pub pool: Pool,
    pub futures: Futures,
    /// The guesses for the position being searched.
    pub shortlister: Shortlister,
    pub race: Race,
    /// The cells of the last round, each with the position that it leads to.
    pub estimates: Vec<(u8, Estimate)>,
    td_errors: Vec<(usize, TdErrors)>,
    rng: Rng,
    members: Vec<Member>,
    evaluation: Evaluation,
    rollouts: Rollouts,
}

impl Search {
    pub fn new(seed: u64) -> Self {
        Search {
            pool: Pool::new(),
            futures: Futures::new(),
            shortlister: Shortlister::new(),
            race: Race::new(0),
            estimates: Vec::with_capacity(CELLS),
            td_errors: Vec::with_capacity(FINALISTS),
            // Inverted, to differ from the stream that a generator makes of the same number.
            rng: Rng::new(!seed),
            members: Vec::with_capacity(POOL_CAPACITY),
            evaluation: Evaluation::new(),
            rollouts: Rollouts::new(),
        }
    }

    /// The work that the last choice took.
    pub fn work(&self) -> usize {
        self.rollouts.work
    }

    /// The cell for the current tile, or `None` if no route is worth going on for.
    pub fn choose(&mut self, query: &Query) -> Option<u8> {
        let stopping = stopping_points(query.root).unwrap_or(f32::MIN);
        let margin = query.settings().margin.max(0.0);
        let routes = (query.effort as usize).saturating_mul(100);
        let mut size = Size::of(routes.clamp(FEWEST_ROUTES, MOST_ROUTES));
        let may_look_ahead = query.budget >= LOOK_AHEAD_EFFORT as usize * WORK_PER_EFFORT;
        if may_look_ahead {
            size.starters = MOST_STARTERS;
        }
        (self.race.cells, self.rollouts.work) = (0, 0);

        let (mut rounds, mut looks, mut cycle) = (0, 0, [[0; TILES]; DEPTH]);
        loop {
            let before = self.work();
            if may_look_ahead && rounds >= PLAIN_ROUNDS && self.race.cells.count_ones() > 1 {
                if looks % TILES == 0 {
                    cycle = self.imagine(query.mix);
                }
                let imagined = cycle.map(|tiles| tiles[looks % TILES]);
                looks += 1;
                self.run_round(query, Size::of_rollouts(query.root), &imagined);
            } else {
                self.run_round(query, size, &[]);
            }
            rounds += 1;
            // A cell stays in while it could still catch up, which is likelier with more work left
            // and with a network that is less sure.
            let left = 1.0 - self.work() as f32 / query.budget.max(1) as f32;
            let margin = margin * left.max(0.0) * (self.uncertainty() / rounds as f32).sqrt();
            let race = &mut self.race;
            race.narrow(
                if rounds < PLAIN_ROUNDS {
                    SEMI_FINALISTS
                } else {
                    FINALISTS
                },
                margin,
            );
            let is_clear = race.leader().is_some_and(|cell| {
                let lead = race.value(cell) - stopping;
                lead < -margin || lead > margin && race.cells.count_ones() == 1
            });
            // With no cell in the race, another round tries again at better prices.
            let is_hopeless = race.cells == 0 && rounds >= 3;
            let is_spent = race.cells != 0 && 2 * self.rollouts.work - before > query.budget;
            if is_clear || is_hopeless || is_spent {
                break;
            }
        }
        let leader = self.race.leader()?;
        (self.race.value(leader) > stopping).then_some(leader as u8)
    }

    /// The tiles for each step of the next seven rounds. In an even mix each is imagined once at
    /// each step, so its luck cancels over the seven.
    fn imagine(&mut self, mix: &[f32; TILES]) -> [[u8; TILES]; DEPTH] {
        let names = std::array::from_fn(|tile| tile as u8);
        std::array::from_fn(|_| proportional(mix, &names, &mut self.rng))
    }

    /// The network's uncertainty about the last round's best cell.
    fn uncertainty(&self) -> f32 {
        let best = (self.estimates.iter()).max_by(|(_, a), (_, b)| a.value.total_cmp(&b.value));
        best.map_or(0.0, |(_, estimate)| estimate.uncertainty)
    }

    /// The round looks ahead if any tiles are `imagined` to follow the queue.
    fn run_round(&mut self, query: &Query, size: Size, imagined: &[u8]) {
        query.instructions.vectorise(
            #[inline(always)]
            |_| self.round(query, size, imagined),
        );
    }

    #[inline(always)]
    fn round(&mut self, query: &Query, size: Size, imagined: &[u8]) {
        let (root, queue, settings) = (query.root, query.queue, &query.settings());
        let mut tiles = [0; QUEUE + DEPTH];
        tiles[..QUEUE].copy_from_slice(queue);
        tiles[QUEUE..][..imagined.len()].copy_from_slice(imagined);
        self.futures
            .deal(query.mix, root.empty.count_ones(), &mut self.rng);
        let arrivals = self.futures.after(queue);
        let supply = Supply::new(&arrivals, queue, 0);
        self.pool
            .refill(root, &supply, size.routes, settings, &mut self.rng);
        self.members.clear();
        self.members.extend(self.pool.members());
        self.rollouts.work += ROUND_WORK + (DRAW_WORK + 1 + GUESS_WORK) * self.members.len();

        let evaluator = Evaluator::new(&self.pool.routes, root, query.schedule);
        evaluator.evaluate(root, &supply, &self.members, &mut self.evaluation);
        self.evaluation.share_out();
        let input = ShortlistInput::new(&evaluator, root, &self.evaluation, supply, queue[0]);
        self.shortlister.guess_all(&input);
        let round = Round {
            root,
            shortlister: &self.shortlister,
            evaluator: &evaluator,
            predictor: Predictor {
                network: query.network,
                instructions: query.instructions,
            },
            futures: &self.futures,
            tiles,
            mix: query.mix,
            members: size.members,
            shift: self.rng.fraction(),
        };
        let is_first = self.race.cells == 0;
        if is_first {
            let hints = self.rollouts.first_hints(&round, &self.evaluation);
            self.race = Race::new(
                self.shortlister
                    .shortlist(&input, &hints, size.starters, REACH),
            );
        }

        self.estimates.clear();
        self.td_errors.clear();
        let mut cell_queue = CellQueue::new(self.race.cells, if is_first { LATECOMERS } else { 0 });
        while let Some(cell) = cell_queue.next(&self.shortlister) {
            let estimate = self.rollouts.place(&round, &arrivals, cell as u8);
            cell_queue.evaluated(estimate.observation.points);
            self.race.add_value(cell, estimate.value);
            if !imagined.is_empty() {
                self.td_errors
                    .push((cell, self.rollouts.roll_out(&round, &estimate)));
            }
            self.estimates.push((cell as u8, estimate));
        }
        self.race.cells = cell_queue.cells;
        let uncertainty = self.uncertainty();
        self.race.add_rollouts(&mut self.td_errors, uncertainty);

        self.pool.learn(root, &self.shortlister.prospects, settings);
    }
}
