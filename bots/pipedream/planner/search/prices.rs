//! Routes are sampled less often if they need many of a scarce tile.
//!
//! The sampler can only weigh a route cell by cell, while a route's worth depends on how many of
//! each tile it needs in all. Prices bridge the two: tiles that the drawn routes need more of than
//! the good routes do become more expensive. They change which routes are looked at, not what a
//! route is worth.

use super::late_penalties::LatePenalties;
use super::shortlist::RouteOutcomes;
use crate::bots::pipedream::planner::board::{
    CELLS, CROSS, CROSSING_POINTS, ENTRY_POINTS, Entry, HORIZONTAL, NO_TILE, Position, SOURCE,
    TILES, UP, VERTICAL, bit,
};
use crate::bots::pipedream::planner::log_probability;
use crate::bots::pipedream::planner::routes::{PIECES, PieceWeights, Route, Sampled, TAIL};
use crate::bots::pipedream::planner::settings::Settings;

/// Each tile has a price, and so has clearing a blocked cell.
const RESOURCES: usize = TILES + 1;
const CLEARING: usize = TILES;
const USUAL: [f32; RESOURCES] = [8.5, 1.8, 1.8, 1.8, 1.8, 1.8, 1.8, 2.8];
/// How strongly prices are pulled back to the usual ones, and how much each step is damped.
const PULL: f32 = 0.1;
const DAMPING: f32 = 0.35;
/// How many routes are used to estimate the mean and covariance of the tiles needed.
const SURVEYED: usize = 256;

/// In points.
pub struct Prices([f32; RESOURCES]);

impl Prices {
    pub fn new() -> Self {
        Prices(USUAL)
    }

    pub fn piece_weights(
        &self,
        position: &Position,
        late_penalties: &LatePenalties,
        settings: &Settings,
    ) -> PieceWeights {
        let weigh = |points: f32| log_probability::exp2(points / settings.sampling_temperature);
        let mut table = [[0.0; PIECES]; CELLS];
        for (cell, pieces) in table.iter_mut().enumerate() {
            let held = position.layout[cell];
            let dry = position.dry() & bit(cell as u8) != 0;
            let clearing = if held == NO_TILE {
                0.0
            } else {
                self.0[CLEARING]
            };
            for tile in 0..TILES as u8 {
                let points = (ENTRY_POINTS + CROSSING_POINTS * i32::from(tile == CROSS)) as f32;
                if tile == held || (held == CROSS && matches!(tile, VERTICAL | HORIZONTAL)) {
                    pieces[usize::from(tile)] = weigh(points);
                } else if dry {
                    let tile = usize::from(tile);
                    let late_penalty = settings.late_penalty * late_penalties[cell][tile];
                    pieces[tile] = weigh(points - self.0[tile] - clearing - late_penalty);
                }
            }
            if !dry {
                continue;
            }
            pieces[usize::from(NO_TILE)] = 1.0;
            for side in 0..4 {
                let cell = cell as u8;
                if held == NO_TILE {
                    pieces[usize::from(TAIL + side)] = weigh(settings.open_tail);
                } else if (Entry { cell, side }).through(held).is_some() {
                    pieces[usize::from(TAIL + side)] = weigh(ENTRY_POINTS as f32);
                }
            }
        }
        table[usize::from(SOURCE)][usize::from(TAIL + UP)] = 1.0;
        table
    }

    /// One damped Newton step towards prices at which `drawn` needs, on average, what the
    /// `prospects` of `pool` do.
    #[inline(always)]
    pub fn adjust(
        &mut self,
        position: &Position,
        drawn: &[Sampled],
        (pool, prospects): (&[Sampled], &[RouteOutcomes]),
        settings: &Settings,
    ) {
        if drawn.is_empty() {
            return;
        }
        let (mut wanted, mut total) = ([0.0; RESOURCES], 0.0);
        for prospect in prospects {
            let resources = resources(&pool[prospect.member.index as usize].route, position);
            (0..RESOURCES)
                .for_each(|resource| wanted[resource] += prospect.share * resources[resource]);
            total += prospect.share;
        }
        let (mean, covariance) = moments(drawn, position);
        // Without prospects, only the pull back to the usual prices is left.
        let wanted = if total > 0.0 {
            wanted.map(|sum| sum / total)
        } else {
            mean
        };

        let unit = settings.sampling_temperature / std::f32::consts::LN_2;
        let mut step = [0.0; RESOURCES];
        for _ in 0..8 {
            for resource in 0..RESOURCES {
                let pull = PULL * (USUAL[resource] - self.0[resource]) / unit;
                let met: f32 = (0..RESOURCES)
                    .map(|other| covariance[resource][other] * step[other])
                    .sum();
                let stiffness = PULL + DAMPING;
                step[resource] +=
                    (mean[resource] - wanted[resource] + pull - met - stiffness * step[resource])
                        / (covariance[resource][resource] + stiffness);
            }
        }
        for (price, step) in self.0.iter_mut().zip(step) {
            *price += unit * step.clamp(-1.0, 1.0);
        }
    }
}

#[inline(always)]
fn resources(route: &Route, position: &Position) -> [f32; RESOURCES] {
    let needs = route.needs(position);
    std::array::from_fn(|resource| f32::from(*needs.counts.get(resource).unwrap_or(&needs.blocked)))
}

#[inline(always)]
fn moments(
    drawn: &[Sampled],
    position: &Position,
) -> ([f32; RESOURCES], [[f32; RESOURCES]; RESOURCES]) {
    let surveyed = drawn.iter().step_by(drawn.len().div_ceil(SURVEYED));
    let part = 1.0 / surveyed.len() as f32;
    let (mut mean, mut covariance) = ([0.0; RESOURCES], [[0.0; RESOURCES]; RESOURCES]);
    for sampled in surveyed {
        let resources = resources(&sampled.route, position);
        for a in 0..RESOURCES {
            mean[a] += part * resources[a];
            (0..RESOURCES).for_each(|b| covariance[a][b] += part * resources[a] * resources[b]);
        }
    }
    for a in 0..RESOURCES {
        (0..RESOURCES).for_each(|b| covariance[a][b] -= mean[a] * mean[b]);
    }
    (mean, covariance)
}
