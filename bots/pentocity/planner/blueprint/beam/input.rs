//! What a beam search is asked, and what each of its steps gains.

use super::features::{FEATURES, IN_WINDOW, STEPS};
use super::node::Node;
use crate::bots::pentocity::planner::blueprint::demand::{Catalogue, Price, SHAPES};
use crate::bots::pentocity::planner::blueprint::layout::{Plot, Purpose, Stretch};
use crate::bots::pentocity::planner::board::{Bitboard, Position, Site, Terrain};
use crate::bots::pentocity::planner::deadline::Deadline;

pub struct BeamInput<'a> {
    pub land: &'a Position,
    pub stretch: &'a Stretch,
    /// All that remains of the strip.
    pub strip: &'a Bitboard,
    pub catalogue: &'a Catalogue,
    pub prices: &'a [Option<Price>; SHAPES],
    /// The cost of each cell that is settled before a plot for the latest request.
    pub delay_cost: i32,
    /// Plots that are not built yet, so that a new pond or field can still serve them.
    pub stock: &'a [Plot],
    pub weights: &'a [i32; FEATURES],
    pub favourites: &'a [[Site; 5]],
    /// The size of a bucket.
    pub width: usize,
    pub deadline: Deadline,
}

impl BeamInput<'_> {
    /// Whether its plots earn bonuses.
    #[inline(always)]
    pub fn earns(&self) -> bool {
        self.catalogue.kind == Terrain::Residence
    }

    /// What a step from `node` gains, bonuses apart. It lays `road` cells of road, and moves the
    /// anchor on by `advance`.
    #[inline(always)]
    pub fn gain(&self, node: &Node, purpose: Purpose, road: usize, advance: usize) -> i32 {
        let weights: [i32; STEPS.len()] =
            std::array::from_fn(|step| self.weights[IN_WINDOW + step]);
        let [
            road_cell,
            needs_road,
            bare_road,
            amenity_cell,
            new_amenity,
            waste,
            leave,
        ] = weights;
        let latest = self.catalogue.latest;
        let mut is_due = node.plots[latest] == 0;
        let own = match purpose {
            Purpose::Plot { shape, .. } => {
                let shape = usize::from(shape);
                is_due &= shape != latest;
                (self.prices[shape].unwrap_or_default()).after(
                    node.plots[shape],
                    node.total,
                    is_due,
                )
            }
            Purpose::Amenity { size, .. } => {
                amenity_cell * i32::from(size) + new_amenity * i32::from(size / 4)
            }
            Purpose::Road => road_cell + bare_road,
            Purpose::Waste => waste,
            Purpose::Leave => leave,
        };
        let delay = self.delay_cost * i32::from(is_due) * advance as i32;
        own + road_cell * road as i32 + needs_road * i32::from(road > 0) - delay
    }
}
