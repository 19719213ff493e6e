//! Values a placement, and looks ahead from it by playing on for a few tiles: a *rollout*.

use super::shortlist::{CellQueue, ShortlistInput, Shortlister};
use crate::bots::pipedream::planner::board::{Position, QUEUE, TILES};
use crate::bots::pipedream::planner::evaluation::{
    Arrivals, Evaluation, Evaluator, Futures, Member, Supply,
};
use crate::bots::pipedream::planner::features::Observation;
use crate::bots::pipedream::planner::network::{Activations, Hints, Predictor, WHOLE_LUCK};
use crate::bots::pipedream::planner::routes::POOL_CAPACITY;

/// The tiles that a rollout places after the first.
pub const DEPTH: usize = 3;
/// The temporal-difference (TD) error of each step of a rollout: how much the value rose, less the
/// luck of the tile that came into view.
pub type TdErrors = [f32; DEPTH];
/// The most cells that are valued at each step, and how far behind the best guess one may be.
const TRIED: usize = 3;
const REACH: f32 = 0.8;
/// The most that are added if those are evaluated far below their guesses.
const LATECOMERS: usize = 3;
/// The work of guessing at every cell for one route, and of running the network on one node,
/// against rating a route once.
pub const GUESS_WORK: usize = 2;
const NODE_WORK: usize = 8;

/// What stays the same through a round of the search.
pub struct Round<'a> {
    pub root: &'a Position,
    /// The root's guesses.
    pub shortlister: &'a Shortlister,
    pub evaluator: &'a Evaluator<'a>,
    pub predictor: Predictor<'a>,
    pub futures: &'a Futures,
    /// The queue, and the tiles that are imagined to follow it.
    pub tiles: [u8; QUEUE + DEPTH],
    /// The chances by which those were drawn.
    pub mix: &'a [f32; TILES],
    /// About how many routes a position is evaluated on.
    pub members: usize,
    /// The random offset, from 0 to 1, by which routes are subsampled.
    pub shift: f32,
}

impl Round<'_> {
    /// The queue once this many tiles are placed.
    fn queue(&self, placed: usize) -> [u8; QUEUE] {
        std::array::from_fn(|place| self.tiles[placed + place])
    }
}

/// A position and its estimated value.
#[derive(Clone)]
pub struct Estimate {
    pub observation: Observation,
    pub value: f32,
    /// About how far that may be off.
    pub uncertainty: f32,
}

/// The worth of waiting for the end, which can pay only once every tile costs a destroy.
pub fn stopping_points(position: &Position) -> Option<f32> {
    (position.empty == 0).then(|| position.score_by_waiting() as f32)
}

/// The buffers that valuing one position fills.
struct Scratch {
    evaluation: Evaluation,
    activations: Activations,
}

/// Buffers, kept to save allocations, and a count of the work done.
pub struct Rollouts {
    pub work: usize,
    shortlister: Shortlister,
    members: Vec<Member>,
    /// The buffers of the position valued last, and of the one that the rollout goes on from.
    latest: Scratch,
    best: Scratch,
}

impl Rollouts {
    pub fn new() -> Self {
        let scratch = || Scratch {
            evaluation: Evaluation::new(),
            activations: Activations::new(),
        };
        Rollouts {
            work: 0,
            shortlister: Shortlister::new(),
            members: Vec::with_capacity(POOL_CAPACITY),
            latest: scratch(),
            best: scratch(),
        }
    }

    /// The hints for the current tile, given the root's `evaluation`.
    #[inline(always)]
    pub fn first_hints(&mut self, round: &Round, evaluation: &Evaluation) -> Hints {
        let [known @ .., _] = round.queue(0);
        let observation = Observation::new(round.evaluator, round.root, known, evaluation);
        self.value(round, &observation);
        round.predictor.hints(&mut self.latest.activations)
    }

    /// Values the position after the current tile goes on `cell`.
    #[inline(always)]
    pub fn place(&mut self, round: &Round, arrivals: &Arrivals, cell: u8) -> Estimate {
        round
            .shortlister
            .thin(cell, round.members, round.shift, &mut self.members);
        self.estimate(round, round.root, cell, round.queue(0), arrivals)
    }

    /// Plays on for `DEPTH` tiles from the position that `place` has just valued.
    #[inline(always)]
    pub fn roll_out(&mut self, round: &Round, first: &Estimate) -> TdErrors {
        std::mem::swap(&mut self.best, &mut self.latest);
        let (mut td_errors, mut last) = ([0.0; DEPTH], first.clone());
        for (placed, td_error) in (1..).zip(&mut td_errors) {
            let dealt = round.tiles[placed + QUEUE - 1].into();
            let luck = self.best.activations.luck(WHOLE_LUCK, 0, dealt, round.mix);
            let next = self.best_placement(round, &last.observation, placed);
            let stopping = stopping_points(&last.observation.position);
            let Some(next) = next.filter(|next| stopping.is_none_or(|points| next.value > points))
            else {
                *td_error = last.observation.position.score_by_waiting() as f32 - last.value - luck;
                break;
            };
            (*td_error, last) = (next.value - last.value - luck, next);
        }
        td_errors
    }

    /// Places one more tile. On entry `best` holds the buffers of `observation`, and on return
    /// those of the result.
    #[inline(always)]
    fn best_placement(
        &mut self,
        round: &Round,
        observation: &Observation,
        placed: usize,
    ) -> Option<Estimate> {
        let (position, queue) = (&observation.position, round.queue(placed - 1));
        let arrivals = round.futures.after(&queue);
        let supply = Supply::new(&arrivals, &queue, 1);
        self.work += GUESS_WORK * self.best.evaluation.ratings.len();
        let evaluator = round.evaluator.at(position);
        let input = ShortlistInput::new(
            &evaluator,
            position,
            &self.best.evaluation,
            supply,
            queue[1],
        );
        self.shortlister.guess_all(&input);
        let hints = round.predictor.hints(&mut self.best.activations);
        let favourites = self.shortlister.shortlist(&input, &hints, TRIED, REACH);

        let queue = round.queue(placed);
        let arrivals = round.futures.after(&queue);
        let mut best: Option<Estimate> = None;
        let mut cell_queue = CellQueue::new(favourites, LATECOMERS);
        while let Some(cell) = cell_queue.next(&self.shortlister) {
            self.shortlister
                .thin(cell as u8, round.members, round.shift, &mut self.members);
            let next = self.estimate(round, position, cell as u8, queue, &arrivals);
            cell_queue.evaluated(next.observation.points);
            if best.as_ref().is_none_or(|best| next.value > best.value) {
                best = Some(next);
                std::mem::swap(&mut self.best, &mut self.latest);
            }
        }
        best
    }

    /// Values, on the routes in `members`, the position after the first tile of `queue` goes on
    /// `cell`.
    #[inline(always)]
    fn estimate(
        &mut self,
        round: &Round,
        before: &Position,
        cell: u8,
        queue: [u8; QUEUE],
        arrivals: &Arrivals,
    ) -> Estimate {
        self.work += self.members.len();
        let [tile, known @ ..] = queue;
        let (position, supply) = (before.with(cell, tile), Supply::new(arrivals, &queue, 1));
        let (evaluator, evaluation) = (round.evaluator.at(&position), &mut self.latest.evaluation);
        evaluator.evaluate(&position, &supply, &self.members, evaluation);
        evaluation.share_out();
        let observation = Observation::new(&evaluator, &position, known, evaluation);
        Estimate {
            value: self.value(round, &observation),
            uncertainty: self.latest.activations.uncertainty(0),
            observation,
        }
    }

    #[inline(always)]
    fn value(&mut self, round: &Round, observation: &Observation) -> f32 {
        let value = round
            .predictor
            .value(observation, &mut self.latest.activations);
        self.work += NODE_WORK * self.latest.activations.graph.nodes();
        value
    }
}
