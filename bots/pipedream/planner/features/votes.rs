//! What the good routes want of each cell. Routes vote, each by its share of the weight.

use crate::bots::pipedream::planner::board::{NO_TILE, TILES};
use crate::bots::pipedream::planner::evaluation::{Evaluation, Evaluator, Rating};
use crate::bots::pipedream::planner::routes::{HORIZON, Route};

/// Few enough that a cell's votes fit in a byte, so that one vector counts them for many cells.
const VOTES: u8 = 254;
const PART: f32 = 1.0 / VOTES as f32;
/// A vote for the ooze's next cell has this much soonness, and one less for each later entry.
const SOONEST: u16 = HORIZON as u16 - 2;

#[derive(Clone)]
pub struct Votes {
    /// `[tile][cell]`: the votes of the routes that have that tile there, or `NO_TILE`.
    tiles: [[u8; 64]; TILES + 1],
    /// The votes to end on each cell.
    tails: [u8; 64],
    /// The votes for each cell, times how soon the ooze comes to it.
    soonness: [u16; 64],
    /// The square root of each cell's part of the demands' `pressure`, in votes.
    pressures: [u8; 64],
}

impl Votes {
    /// Counts the votes of `evaluation`, and shows `voter` each route that has any, with its part.
    /// The ooze has made `entries` since the routes were drawn.
    #[inline(always)]
    pub fn poll(
        evaluator: &Evaluator,
        evaluation: &Evaluation,
        entries: usize,
        mut voter: impl FnMut(&Route, &Rating, f32),
    ) -> Self {
        let mut votes = Votes {
            tiles: [[0; 64]; TILES + 1],
            tails: [0; 64],
            soonness: [0; 64],
            pressures: [0; 64],
        };
        let (mut due, mut cast) = (0.5, 0);
        for rating in &evaluation.ratings {
            due += rating.share * f32::from(VOTES);
            let count = due as u8 - cast;
            if count > 0 {
                let route = evaluator.route(rating.member);
                votes.cast(route, entries, count);
                voter(route, rating, f32::from(count) * PART);
                cast += count;
            }
        }
        votes
    }

    #[inline(always)]
    fn cast(&mut self, route: &Route, entries: usize, count: u8) {
        for (tile, votes) in (0..).zip(&mut self.tiles) {
            for (votes, &wanted) in votes.iter_mut().zip(&route.layout) {
                *votes = votes.wrapping_add(if wanted == tile { count } else { 0 });
            }
        }
        self.tails[usize::from(route.tail.cell) % 64] += count;
        for (&cell, later) in route.ahead[entries..].iter().zip(0..SOONEST) {
            let sum = &mut self.soonness[usize::from(cell) % 64];
            *sum = sum.wrapping_add(u16::from(count) * (SOONEST - later));
        }
    }

    #[inline(always)]
    pub fn set_pressures(&mut self, pressures: &[f32; 64]) {
        self.pressures = pressures.map(|pressure| (pressure.sqrt() * f32::from(VOTES)) as u8);
    }

    #[inline(always)]
    pub fn pressure(&self, cell: usize) -> f32 {
        f32::from(self.pressures[cell % 64]) * PART
    }

    /// The share of all votes that is for `tile` on `cell`.
    #[inline(always)]
    pub fn part(&self, tile: usize, cell: usize) -> f32 {
        f32::from(self.tiles[tile % (TILES + 1)][cell % 64]) * PART
    }

    /// The part that has no use for `cell`, but perhaps as its last.
    #[inline(always)]
    pub fn spare(&self, cell: usize) -> f32 {
        self.part(NO_TILE.into(), cell)
    }

    #[inline(always)]
    pub fn tail(&self, cell: usize) -> f32 {
        f32::from(self.tails[cell % 64]) * PART
    }

    /// From 1 if the ooze is sure to enter `cell` next, down to 0 if it is far off.
    #[inline(always)]
    pub fn soonness(&self, cell: usize) -> f32 {
        f32::from(self.soonness[cell % 64]) * (PART / f32::from(SOONEST))
    }
}
