//! All that the network is shown of a position, just after a placement.

use super::appraisal::{Appraisal, Appraiser};
use super::grid::{CROSS, HORIZONTAL, QUEUE, TILES, VERTICAL, tally};
use super::outlook::{Demand, Outlook};
use super::position::Position;
use super::votes::Votes;

/// The tiles that are known between a placement and the next deal.
pub const KNOWN: usize = QUEUE - 1;

/// A position, and what its appraisal found. It is small enough for the tuner to keep millions.
#[derive(Clone)]
pub struct Sight {
    pub position: Position,
    pub queue: [u8; KNOWN],
    /// The appraisal.
    pub points: f32,
    pub outlook: Outlook,
    pub demands: [Demand; TILES],
    pub votes: Votes,
}

impl Sight {
    #[inline(always)]
    pub fn new(
        appraiser: &Appraiser,
        position: &Position,
        queue: [u8; KNOWN],
        appraisal: &Appraisal,
    ) -> Self {
        let (outlook, demands, votes) = Outlook::of(appraiser, position, &tally(&queue), appraisal);
        Sight {
            position: *position,
            queue,
            points: appraisal.points,
            outlook,
            demands,
            votes,
        }
    }

    /// The part of the routes that lack `tile` on `cell`.
    #[inline(always)]
    pub fn wanted(&self, tile: usize, cell: usize) -> f32 {
        let (held, wanted) = (self.position.layout[cell % 64], tile as u8);
        let is_served =
            (held == wanted) | (held == CROSS) & matches!(wanted, VERTICAL | HORIZONTAL);
        self.votes.part(tile, cell) * f32::from(!is_served)
    }
}
