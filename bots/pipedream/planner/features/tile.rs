//! Features of one kind of tile: whether the routes agree on a cell for it.
//!
//! An evaluation lets each future pick its own route, but the bot must place a tile before it knows
//! the future. That costs little where the routes agree, and these features measure how far they
//! do.

use super::declare::features;
use super::observation::{KNOWN, Observation};
use super::route::MISS;
use crate::bots::pipedream::planner::board::{
    CROSS, DOWN_LEFT, FLOW_PERIOD, HORIZONTAL, LEFT_UP, RIGHT_DOWN, UP_RIGHT, VERTICAL, each,
};
use crate::bots::pipedream::planner::log_probability;

features! {
    /// A tile's *home* is the empty cell with the most votes for it. Votes are parts of 1.
    TileFeatures {
        /// 1 for one of: `+`, `|`, `-`, the bends that open upwards, and the other bends.
        family[5],
        /// 1 for each place in the queue that holds the tile,
        queued_at[KNOWN],
        /// and their number.
        queued,
        /// 1 if the board and the queue have none.
        absent,
        /// If so, and the pipe cannot turn back without it, the chance that none comes in time.
        missing_risk,
        /// The votes for it at its home, and at the next best two cells.
        homes[3],
        /// The logarithm of the share of the weight that would remain if it went on each of its
        /// best two cells.
        ease[2],
        /// The squares of its votes, summed over the empty cells.
        focus,
        /// Their square roots. The sum grows with the choices left open.
        variety,
        /// The votes to replace another tile with it: the most on one cell,
        replacement,
        /// and their sum.
        replacements,
        /// Its votes at the head of the pipe.
        at_head,
        /// The square root of the demand's `pressure`.
        pressure_root,
    }
}

/// What is left of a route's weight when a tile is wasted on a cell that it does not use,
pub const SPARE_KEEPS: f32 = 0.4;
/// and on one that it does.
pub const CLASH_KEEPS: f32 = 0.06;

/// The most cells that the pipe can pass on its way up and to one side.
const LONGEST_CLIMB: i32 = 6;

impl TileFeatures {
    #[inline(always)]
    pub fn of(observation: &Observation, tile: u8, head: u8) -> Self {
        let (position, kind) = (&observation.position, usize::from(tile));
        let mut it = TileFeatures {
            family: [
                tile == CROSS,
                tile == VERTICAL,
                tile == HORIZONTAL,
                matches!(tile, LEFT_UP | UP_RIGHT),
                matches!(tile, RIGHT_DOWN | DOWN_LEFT),
            ]
            .map(f32::from),
            queued_at: observation.queue.map(|queued| f32::from(queued == tile)),
            absent: f32::from(position.tiles[kind] == 0 && !observation.queue.contains(&tile)),
            at_head: observation.wanted(kind, head.into()),
            pressure_root: observation.demands[kind].pressure.sqrt(),
            ..TileFeatures::default()
        };
        if matches!(tile, RIGHT_DOWN | DOWN_LEFT) {
            let entries = LONGEST_CLIMB - 1 - position.flooded.count_ones() as i32;
            let unseen = position.countdown + FLOW_PERIOD * entries - KNOWN as i32;
            it.missing_risk = it.absent * log_probability::exp2(MISS * unseen.max(0) as f32);
        }
        it.queued = it.queued_at.iter().sum();
        for cell in each(position.empty) {
            let part = observation.wanted(kind, cell);
            rank(&mut it.homes, part);
            rank(
                &mut it.ease,
                part + SPARE_KEEPS * observation.votes.spare(cell),
            );
            it.focus += part * part;
            it.variety += part.sqrt();
        }
        it.ease = it
            .ease
            .map(|kept| log_probability::log2(kept + CLASH_KEEPS));
        for cell in each(position.dry() & !position.empty) {
            let part = observation.wanted(kind, cell);
            rank(std::array::from_mut(&mut it.replacement), part);
            it.replacements += part;
        }
        it
    }
}

/// Enters `number` in a list of the greatest so far, greatest first.
#[inline(always)]
pub fn rank<const PLACES: usize>(greatest: &mut [f32; PLACES], mut number: f32) {
    for place in greatest {
        let lesser = if number < *place { number } else { *place };
        *place = if number > *place { number } else { *place };
        number = lesser;
    }
}
