//! Judges a placement, and looks ahead from it by playing on for a few tiles: a *line*.

use super::appraisal::{Appraisal, Appraiser, Member};
use super::candidates::{Candidates, Entrants, Survey};
use super::features::Supply;
use super::futures::{Arrivals, Futures};
use super::grid::{QUEUE, TILES};
use super::judge::{Hints, Judge};
use super::network::{Activity, WHOLE_LUCK};
use super::pool::POOL_CAPACITY;
use super::position::Position;
use super::sight::Sight;

/// The tiles that a line places after the first.
pub const DEPTH: usize = 3;
/// What each step of a line added to the value, less the luck of the tile that it brought into view.
pub type Surprises = [f32; DEPTH];
/// The most cells that are judged at each step, and how far behind the best guess one may be.
const TRIED: usize = 3;
const REACH: f32 = 0.8;
/// The most that are added if those are appraised far below their guesses.
const LATECOMERS: usize = 3;
/// The work of guessing at every cell for one route, and of running the network on one node, against
/// rating a route once.
pub const SURVEY_WORK: usize = 2;
const NODE_WORK: usize = 8;

/// What stays the same through a round of the search.
pub struct Round<'a> {
    pub root: &'a Position,
    /// The root's guesses.
    pub candidates: &'a Candidates,
    pub appraiser: &'a Appraiser<'a>,
    pub judge: Judge<'a>,
    pub futures: &'a Futures,
    /// The queue, and the tiles that are imagined to follow it.
    pub tiles: [u8; QUEUE + DEPTH],
    /// The chances by which those were drawn.
    pub mix: &'a [f32; TILES],
    /// About how many routes a position is appraised on.
    pub members: usize,
    /// The luck of thinning, from 0 to 1.
    pub shift: f32,
}

impl Round<'_> {
    /// The queue once so many tiles are placed.
    fn queue(&self, placed: usize) -> [u8; QUEUE] {
        std::array::from_fn(|place| self.tiles[placed + place])
    }
}

/// A position, judged.
#[derive(Clone)]
pub struct Judged {
    pub sight: Sight,
    pub value: f32,
    /// About how far that may be off.
    pub doubt: f32,
}

/// The worth of waiting for the end, which can pay only once every tile costs a destroy.
pub fn stopping_points(position: &Position) -> Option<f32> {
    (position.empty == 0).then(|| position.score_by_waiting() as f32)
}

/// The workings of one judgement.
struct Workings {
    appraisal: Appraisal,
    activity: Activity,
}

/// Buffers, kept to save allocations, and a count of the work done.
pub struct Lines {
    pub work: usize,
    candidates: Candidates,
    members: Vec<Member>,
    /// Those of the position judged last, and of the one that the line goes on from.
    latest: Workings,
    best: Workings,
}

impl Lines {
    pub fn new() -> Self {
        let workings = || Workings {
            appraisal: Appraisal::new(),
            activity: Activity::new(),
        };
        Lines {
            work: 0,
            candidates: Candidates::new(),
            members: Vec::with_capacity(POOL_CAPACITY),
            latest: workings(),
            best: workings(),
        }
    }

    /// The hints for the current tile, given the root's `appraisal`.
    #[inline(always)]
    pub fn first_hints(&mut self, round: &Round, appraisal: &Appraisal) -> Hints {
        let [known @ .., _] = round.queue(0);
        let sight = Sight::new(round.appraiser, round.root, known, appraisal);
        self.value(round, &sight);
        round.judge.hints(&mut self.latest.activity)
    }

    /// Judges the position after the current tile goes on `cell`.
    #[inline(always)]
    pub fn place(&mut self, round: &Round, arrivals: &Arrivals, cell: u8) -> Judged {
        round
            .candidates
            .thin(cell, round.members, round.shift, &mut self.members);
        self.judge(round, round.root, cell, round.queue(0), arrivals)
    }

    /// Plays on for `DEPTH` tiles from the position that `place` has just judged.
    #[inline(always)]
    pub fn play_on(&mut self, round: &Round, first: &Judged) -> Surprises {
        std::mem::swap(&mut self.best, &mut self.latest);
        let (mut surprises, mut last) = ([0.0; DEPTH], first.clone());
        for (placed, surprise) in (1..).zip(&mut surprises) {
            let dealt = round.tiles[placed + QUEUE - 1].into();
            let luck = self.best.activity.luck(WHOLE_LUCK, 0, dealt, round.mix);
            let next = self.best_placement(round, &last.sight, placed);
            let stopping = stopping_points(&last.sight.position);
            let Some(next) = next.filter(|next| stopping.is_none_or(|points| next.value > points))
            else {
                *surprise = last.sight.position.score_by_waiting() as f32 - last.value - luck;
                break;
            };
            (*surprise, last) = (next.value - last.value - luck, next);
        }
        surprises
    }

    /// Places one more tile. `best` comes as the workings of `sight`, and leaves as those of the
    /// result.
    #[inline(always)]
    fn best_placement(&mut self, round: &Round, sight: &Sight, placed: usize) -> Option<Judged> {
        let (position, queue) = (&sight.position, round.queue(placed - 1));
        let arrivals = round.futures.after(&queue);
        let supply = Supply::new(&arrivals, &queue, 1);
        self.work += SURVEY_WORK * self.best.appraisal.ratings.len();
        let appraiser = round.appraiser.at(position);
        let survey = Survey::new(&appraiser, position, &self.best.appraisal, supply, queue[1]);
        self.candidates.survey(&survey);
        let hints = round.judge.hints(&mut self.best.activity);
        let favourites = self.candidates.shortlist(&survey, &hints, TRIED, REACH);

        let queue = round.queue(placed);
        let arrivals = round.futures.after(&queue);
        let mut best: Option<Judged> = None;
        let mut entrants = Entrants::new(favourites, LATECOMERS);
        while let Some(cell) = entrants.next(&self.candidates) {
            self.candidates
                .thin(cell as u8, round.members, round.shift, &mut self.members);
            let next = self.judge(round, position, cell as u8, queue, &arrivals);
            entrants.appraised(next.sight.points);
            if best.as_ref().is_none_or(|best| next.value > best.value) {
                best = Some(next);
                std::mem::swap(&mut self.best, &mut self.latest);
            }
        }
        best
    }

    /// Judges, on `members`, the position after the first tile of `queue` goes on `cell`.
    #[inline(always)]
    fn judge(
        &mut self,
        round: &Round,
        before: &Position,
        cell: u8,
        queue: [u8; QUEUE],
        arrivals: &Arrivals,
    ) -> Judged {
        self.work += self.members.len();
        let [tile, known @ ..] = queue;
        let (position, supply) = (before.with(cell, tile), Supply::new(arrivals, &queue, 1));
        let (appraiser, appraisal) = (round.appraiser.at(&position), &mut self.latest.appraisal);
        appraiser.appraise(&position, &supply, &self.members, appraisal);
        appraisal.share_out();
        let sight = Sight::new(&appraiser, &position, known, appraisal);
        Judged {
            value: self.value(round, &sight),
            doubt: self.latest.activity.doubt(0),
            sight,
        }
    }

    #[inline(always)]
    fn value(&mut self, round: &Round, sight: &Sight) -> f32 {
        let value = round.judge.value(sight, &mut self.latest.activity);
        self.work += NODE_WORK * self.latest.activity.graph.nodes();
        value
    }
}
