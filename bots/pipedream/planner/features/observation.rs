//! All that the network is shown of a position, just after a placement.

use super::route::{DemandFeatures, RouteFeatures};
use super::votes::Votes;
use crate::bots::pipedream::planner::board::{
    CROSS, HORIZONTAL, Position, QUEUE, TILES, VERTICAL, count_tiles,
};
use crate::bots::pipedream::planner::evaluation::{Evaluation, Evaluator};

/// The tiles that are known between a placement and the next deal.
pub const KNOWN: usize = QUEUE - 1;

/// A position, and what its evaluation found. It is small enough for the tuner to keep millions.
#[derive(Clone)]
pub struct Observation {
    pub position: Position,
    pub queue: [u8; KNOWN],
    /// The evaluation.
    pub points: f32,
    pub route_features: RouteFeatures,
    pub demands: [DemandFeatures; TILES],
    pub votes: Votes,
}

impl Observation {
    #[inline(always)]
    pub fn new(
        evaluator: &Evaluator,
        position: &Position,
        queue: [u8; KNOWN],
        evaluation: &Evaluation,
    ) -> Self {
        let (route_features, demands, votes) =
            RouteFeatures::of(evaluator, position, &count_tiles(&queue), evaluation);
        Observation {
            position: *position,
            queue,
            points: evaluation.points,
            route_features,
            demands,
            votes,
        }
    }

    /// The share of the routes that lack `tile` on `cell`.
    #[inline(always)]
    pub fn wanted(&self, tile: usize, cell: usize) -> f32 {
        let (held, wanted) = (self.position.layout[cell % 64], tile as u8);
        let is_served =
            (held == wanted) | (held == CROSS) & matches!(wanted, VERTICAL | HORIZONTAL);
        self.votes.part(tile, cell) * f32::from(!is_served)
    }
}
