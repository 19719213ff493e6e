//! What the good routes want of each cell. Routes vote, each by its share of the weight.

use super::appraisal::{Appraisal, Appraiser, Rating};
use super::grid::{Layout, TILES};
use super::routes::Route;

/// Few enough that a cell's votes fit in a byte, so that one vector counts them for 32 cells.
const VOTES: u8 = 254;

/// `[tile][cell]`: the votes of the routes that have that tile there, or `NO_TILE`.
pub struct Votes([[u8; 64]; TILES + 1]);

impl Votes {
    /// Counts the votes of `appraisal`, and shows `voter` each route that has any, with its part.
    #[inline(always)]
    pub fn poll(
        appraiser: &Appraiser,
        appraisal: &Appraisal,
        mut voter: impl FnMut(&Route, &Rating, f32),
    ) -> Self {
        let (mut votes, mut due, mut cast) = (Votes([[0; 64]; TILES + 1]), 0.5, 0);
        for rating in &appraisal.ratings {
            due += rating.share * f32::from(VOTES);
            let count = due as u8 - cast;
            if count > 0 {
                let route = appraiser.route(rating.member);
                votes.cast(&route.layout, count);
                voter(route, rating, f32::from(count) / f32::from(VOTES));
                cast += count;
            }
        }
        votes
    }

    #[inline(always)]
    fn cast(&mut self, layout: &Layout, count: u8) {
        for (tile, votes) in (0..).zip(&mut self.0) {
            for (votes, &wanted) in votes.iter_mut().zip(layout) {
                *votes = votes.wrapping_add(if wanted == tile { count } else { 0 });
            }
        }
    }

    /// The part of all votes that is for `tile` on `cell`.
    #[inline(always)]
    pub fn part(&self, tile: usize, cell: usize) -> f32 {
        f32::from(self.0[tile % (TILES + 1)][cell % 64]) * (1.0 / f32::from(VOTES))
    }
}
