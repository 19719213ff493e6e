//! Chooses a cell for the current tile, by a race among the promising ones.
//!
//! Each round values the cells still in the race on new routes and new futures, so the noise of
//! both averages out. Cells that fall behind drop out, and an easy choice takes one round.

use super::appraisal::{Appraiser, Member};
use super::candidates::{Candidates, Survey};
use super::features::Supply;
use super::futures::Futures;
use super::grid::{CELLS, Cells, QUEUE, TILES, each};
use super::lines::{Lines, Round, SURVEY_WORK, stopping_value};
use super::pool::Pool;
use super::position::Position;
use super::random::Random;
use super::weights::Weights;

/// Work is counted in routes valued. This much is a unit of effort.
pub const WORK_PER_EFFORT: usize = 5_000;
/// The work of drawing a route, and of setting up a round.
const DRAW_WORK: usize = 4;
const ROUND_WORK: usize = 1_500;
/// Cells that start the race, and the most that go on after its first round.
const STARTERS: usize = 10;
const FINALISTS: usize = 4;
/// Below this effort, looking ahead adds more noise than it is worth.
const LOOK_AHEAD_EFFORT: u32 = 16;

/// The size of one round.
#[derive(Clone, Copy)]
struct Size {
    routes: usize,
    members: usize,
    starters: usize,
    depth: usize,
}

impl Size {
    fn of(effort: u32, is_first: bool, weights: &Weights) -> Self {
        let most = if is_first { 1_000 } else { 3_000 };
        let routes = (effort as usize).saturating_mul(150).clamp(300, most);
        let looks_ahead = !is_first && effort >= LOOK_AHEAD_EFFORT && weights.foresight > 0.0;
        Size {
            routes,
            members: routes / 3 + 50,
            starters: if effort == 1 { STARTERS / 2 } else { STARTERS },
            depth: if looks_ahead { QUEUE } else { 1 },
        }
    }
}

/// The cells still in the race, and their values.
struct Race {
    cells: Cells,
    sums: [f32; CELLS],
    /// The rounds in `sums`, where a round counts for its number of routes.
    routes: f32,
    depth: usize,
}

impl Race {
    fn mean(&self, cell: usize) -> f32 {
        self.sums[cell] / self.routes
    }

    fn leader(&self, cells: Cells) -> Option<usize> {
        each(cells).max_by(|&a, &b| self.sums[a].total_cmp(&self.sums[b]))
    }

    /// Keeps the best few of the cells that are within `margin` of the leader.
    fn narrow(&mut self, margin: f32) {
        let best = self.leader(self.cells).map_or(0.0, |cell| self.mean(cell));
        let mut kept = 0;
        for _ in 0..FINALISTS {
            let next = self
                .leader(self.cells & !kept)
                .filter(|&cell| self.mean(cell) >= best - margin);
            kept |= next.map_or(0, |cell| 1 << cell);
        }
        self.cells = kept;
    }
}

/// What the search keeps between turns.
pub struct Search {
    pub pool: Pool,
    pub futures: Futures,
    /// The root's, in the last round.
    pub candidates: Candidates,
    random: Random,
    members: Vec<Member>,
    lines: Lines,
}

impl Search {
    pub fn new(seed: u64) -> Self {
        Search {
            pool: Pool::new(),
            futures: Futures::new(),
            candidates: Candidates::new(),
            random: Random::new(seed),
            members: Vec::new(),
            lines: Lines::new(),
        }
    }

    /// The work that the last choice took.
    pub fn work(&self) -> usize {
        self.lines.work
    }

    /// The cell for the current tile, or `None` if no route is worth going on for.
    #[inline(always)]
    pub fn choose(
        &mut self,
        root: &Position,
        queue: &[u8; QUEUE],
        mix: &[f32; TILES],
        effort: u32,
        weights: &Weights,
    ) -> Option<u8> {
        let budget = (effort as usize).saturating_mul(WORK_PER_EFFORT);
        let stopping = stopping_value(root, weights);
        let mut race = Race {
            cells: 0,
            sums: [0.0; CELLS],
            routes: 0.0,
            depth: 0,
        };
        self.lines.work = 0;
        for round in 1.. {
            let before = self.work();
            self.futures
                .deal(mix, root.empty.count_ones(), &mut self.random);
            self.run_round(
                root,
                queue,
                Size::of(effort, round == 1, weights),
                weights,
                &mut race,
            );
            let margin = weights.margin.max(0.0) / (round as f32).sqrt();
            race.narrow(margin);
            // With no cell in the race, another round tries again at better prices.
            let is_clear = race.cells.count_ones() == 1
                && each(race.cells).all(|cell| (race.mean(cell) - stopping).abs() > margin);
            let is_hopeless = race.cells == 0 && round >= 3;
            if is_clear || is_hopeless || 2 * self.work() - before > budget {
                break;
            }
        }
        let leader = race.leader(race.cells)?;
        (race.mean(leader) > stopping).then_some(leader as u8)
    }

    #[inline(always)]
    fn run_round(
        &mut self,
        root: &Position,
        queue: &[u8; QUEUE],
        size: Size,
        weights: &Weights,
        race: &mut Race,
    ) {
        let arrivals = self.futures.after(queue);
        let supply = Supply::new(&arrivals, queue, 0);
        self.pool
            .refill(root, &supply, size.routes, weights, &mut self.random);
        self.members.clear();
        self.members.extend(
            self.pool
                .routes
                .iter()
                .zip(0..)
                .map(|(sampled, index)| Member {
                    index,
                    stands_for: sampled.stands_for,
                }),
        );
        self.lines.work += ROUND_WORK + (DRAW_WORK + 1 + SURVEY_WORK) * self.members.len();

        let appraiser = Appraiser::new(&self.pool.routes, root, weights);
        let appraisal = appraiser.appraise(root, &supply, &mut self.members);
        let survey = Survey::new(&appraiser, root, &appraisal, supply, queue[0]);
        self.candidates.survey(&survey, &self.members);

        // Values at different depths do not compare, so the first deep round starts afresh.
        if race.cells == 0 || race.depth != size.depth {
            (race.sums, race.routes, race.depth) = ([0.0; CELLS], 0.0, size.depth);
        }
        if race.cells == 0 {
            race.cells = self.candidates.shortlist(&appraiser, root, size.starters);
        }
        let round = Round {
            appraiser: &appraiser,
            arrivals: &arrivals,
            queue,
            members: size.members,
            shift: self.random.fraction(),
        };
        for cell in each(race.cells) {
            let value = self
                .lines
                .value(&round, (root, &self.candidates), cell as u8, size.depth);
            race.sums[cell] += size.routes as f32 * value;
        }
        race.routes += size.routes as f32;

        // Late in the game few routes are good, and they are hard to draw again.
        let carried = 160 - 3 * root.empty.count_ones() as usize;
        self.pool
            .learn(root, &self.candidates.prospects, carried, weights);
    }
}
