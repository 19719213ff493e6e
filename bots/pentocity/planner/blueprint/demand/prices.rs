//! What a plot for each shape is worth to a draft.
//!
//! A draft may pick any shapes it likes, but each plot then waits in stock for its request. Prices
//! keep the stock in step with the demand, and charge for plots that may wait for ever.

use super::catalogue::{Catalogue, SHAPES};
use crate::bots::pentocity::planner::board::Terrain;
use crate::bots::pentocity::planner::evaluation::POINT;

/// No plot is drafted for a shape with less chance than this, until it is requested.
const RARE: f32 = 0.012;
/// The points that a residence of a broad mix loses for each plot too many. A commoner shape loses
/// less, since its plots are soon taken; a larger one loses more.
const FALL: f32 = 0.7;
/// The share of that loss which each draft adds to the shape's lasting premium.
const LEARNING: f32 = 0.03;
/// The chance at each request that the demand for a shape ends: at any time, and the more at first.
const CHANGE: f32 = 0.001;
const EARLY_CHANGE: f32 = 0.02;

#[derive(Clone, Copy, Default)]
pub struct Price {
    /// For the first plot of a draft.
    first: i32,
    /// What it loses with each plot drafted for this shape, and gains with each for any shape.
    fall: i32,
    rise: i32,
    /// What this shape's first, second and later plots lose if they go into stock.
    risks: [i32; 3],
}

impl Price {
    /// After `same` plots for this shape, among `all`.
    #[inline(always)]
    pub fn after(&self, same: u8, all: u8, is_stocked: bool) -> i32 {
        let risk = self.risks[usize::from(same).min(2)] * i32::from(is_stocked);
        self.first - self.fall * i32::from(same) + self.rise * i32::from(all) - risk
    }
}

/// All that prices depend on.
#[derive(Clone, Copy)]
pub struct Pricing<'a> {
    pub catalogue: &'a Catalogue,
    /// How many plots are in stock for each shape.
    pub stock: [u8; SHAPES],
    /// How many more requests of this kind the land is likely to last for.
    pub requests_left: f32,
}

impl Pricing<'_> {
    /// The cells that one more plot for `shape` stands to waste: the game may end before its
    /// request, or the mix may change, the more likely the shorter it has been known.
    pub fn risk(&self, shape: usize) -> f32 {
        let (chance, ahead) = (self.catalogue.chances()[shape], self.stock[shape]);
        let expected = chance * self.requests_left;
        let (mut poisson, mut too_few) = (libm::expf(-expected), 0.0);
        for count in 0..=ahead {
            too_few += poisson;
            poisson *= expected / (f32::from(count) + 1.0);
        }
        let change = CHANGE + EARLY_CHANGE / (self.catalogue.requests as f32 + 3.0);
        let wait = (f32::from(ahead) + 1.0) / chance;
        (too_few + change * wait).min(1.0) * self.catalogue.piece(shape).area() as f32
    }

    /// A price for each shape that is wanted. `premiums` grow from draft to draft while a shape is
    /// short, so that shapes which pack badly are drafted too.
    pub fn prices(&self, premiums: &mut [f32; SHAPES]) -> [Option<Price>; SHAPES] {
        let catalogue = self.catalogue;
        let held: f32 = self.stock.iter().copied().map(f32::from).sum();
        let points = |points: f32| (points * POINT as f32) as i32;
        std::array::from_fn(|shape| {
            let chance = *catalogue.chances().get(shape)?;
            let is_due = shape == catalogue.latest;
            if chance < RARE && !is_due {
                return None;
            }
            let (share, area) = (
                chance / catalogue.seen(),
                catalogue.piece(shape).area() as f32,
            );
            let size = if catalogue.kind == Terrain::Factory {
                (area / 5.0).sqrt()
            } else {
                1.0
            };
            let fall = FALL * size * libm::powf(SHAPES as f32 * share.max(RARE), -0.8);
            let surplus = f32::from(self.stock[shape]) - f32::from(is_due) - share * held;
            premiums[shape] -= LEARNING * fall * surplus;
            let risks = [0, 1, 2].map(|more| {
                let mut pricing = *self;
                pricing.stock[shape] = pricing.stock[shape].saturating_add(more);
                points(pricing.risk(shape))
            });
            Some(Price {
                first: points(area + premiums[shape] - fall * (surplus + 0.5)),
                fall: points(fall),
                rise: points(fall * share),
                risks,
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::bots::pentocity::planner::board::Piece;

    use super::*;

    #[test]
    fn a_plot_is_worth_less_behind_others_and_near_the_end() {
        let mut catalogue = Catalogue::new(Terrain::Factory);
        (0..90).for_each(|turn| catalogue.observe(&Piece::factory(2, 2 + turn % 3)));
        let first_price = |stocked, requests_left| {
            let mut pricing = Pricing {
                catalogue: &catalogue,
                stock: [0; SHAPES],
                requests_left,
            };
            pricing.stock[0] = stocked;
            pricing.prices(&mut [0.0; SHAPES])[0].map(|price| price.after(0, 0, true))
        };
        assert!(first_price(0, 100.0) > first_price(3, 100.0));
        assert!(first_price(0, 100.0) > first_price(0, 1.0));
        assert!(first_price(0, 1.0).is_some());
    }
}
