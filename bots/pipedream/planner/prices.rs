//! Steers the sampler towards the routes that matter.
//!
//! The sampler can only weigh a route cell by cell, while a route's worth depends on how many of
//! each tile it needs in all. Prices bridge the two: tiles that the drawn routes need more of than
//! the good routes do get dearer. They change which routes are looked at, not what a route is worth.

use super::candidates::Prospect;
use super::grid::{CELLS, CROSS, Entry, HORIZONTAL, NO_TILE, SOURCE, TILES, UP, VERTICAL, bit};
use super::lattice::{PIECES, TAIL};
use super::odds;
use super::position::{CROSSING_POINTS, ENTRY_POINTS, Position};
use super::routes::{Route, Sampled};
use super::sampler::PieceWeights;
use super::settings::Settings;
use super::tolls::Tolls;

/// Each tile has a price, and so has clearing a blocked cell.
const GOODS: usize = TILES + 1;
const CLEARING: usize = TILES;
const USUAL: [f32; GOODS] = [8.5, 1.8, 1.8, 1.8, 1.8, 1.8, 1.8, 2.8];
/// How hard prices are drawn back to the usual ones, and held to their last values.
const PULL: f32 = 0.1;
const DAMPING: f32 = 0.35;
/// Routes enough to tell how the drawn needs are spread.
const SURVEYED: usize = 256;

/// In points.
pub struct Prices([f32; GOODS]);

impl Prices {
    pub fn new() -> Self {
        Prices(USUAL)
    }

    pub fn piece_weights(
        &self,
        position: &Position,
        tolls: &Tolls,
        settings: &Settings,
    ) -> PieceWeights {
        let weigh = |points: f32| odds::exp2(points / settings.sampling_temperature);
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
                    let toll = settings.toll * tolls[cell][tile];
                    pieces[tile] = weigh(points - self.0[tile] - clearing - toll);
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
        (pool, prospects): (&[Sampled], &[Prospect]),
        settings: &Settings,
    ) {
        if drawn.is_empty() {
            return;
        }
        let (mut wanted, mut total) = ([0.0; GOODS], 0.0);
        for prospect in prospects {
            let goods = goods(&pool[prospect.member.index as usize].route, position);
            (0..GOODS).for_each(|good| wanted[good] += prospect.share * goods[good]);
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
        let mut step = [0.0; GOODS];
        for _ in 0..8 {
            for good in 0..GOODS {
                let pull = PULL * (USUAL[good] - self.0[good]) / unit;
                let met: f32 = (0..GOODS)
                    .map(|other| covariance[good][other] * step[other])
                    .sum();
                let stiffness = PULL + DAMPING;
                step[good] += (mean[good] - wanted[good] + pull - met - stiffness * step[good])
                    / (covariance[good][good] + stiffness);
            }
        }
        for (price, step) in self.0.iter_mut().zip(step) {
            *price += unit * step.clamp(-1.0, 1.0);
        }
    }
}

#[inline(always)]
fn goods(route: &Route, position: &Position) -> [f32; GOODS] {
    let needs = route.needs(position);
    std::array::from_fn(|good| f32::from(*needs.counts.get(good).unwrap_or(&needs.blocked)))
}

#[inline(always)]
fn moments(drawn: &[Sampled], position: &Position) -> ([f32; GOODS], [[f32; GOODS]; GOODS]) {
    let surveyed = drawn.iter().step_by(drawn.len().div_ceil(SURVEYED));
    let part = 1.0 / surveyed.len() as f32;
    let (mut mean, mut covariance) = ([0.0; GOODS], [[0.0; GOODS]; GOODS]);
    for sampled in surveyed {
        let goods = goods(&sampled.route, position);
        for a in 0..GOODS {
            mean[a] += part * goods[a];
            (0..GOODS).for_each(|b| covariance[a][b] += part * goods[a] * goods[b]);
        }
    }
    for a in 0..GOODS {
        (0..GOODS).for_each(|b| covariance[a][b] -= mean[a] * mean[b]);
    }
    (mean, covariance)
}
