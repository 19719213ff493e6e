//! What one route is worth from one position, in each future.
//!
//! The worth has a part that is the same in all futures (`sure_points`) and a part that depends on
//! when the tiles come (`Supply`): the destroys, and whether the ooze gets there first.

use super::futures::{FEEDS, FUTURES, Futures, Lanes, SUPPLIES, demand};
use super::grid::{CROSS, NO_TILE, QUEUE, TILES, bit};
use super::position::{DESTROY_COST, ENTRY_POINTS, OOZE_PERIOD, Position};
use super::routes::{Needs, Route};
use super::weights::Weights;

/// The route's score, less the destroys made so far and a discount for all that is still to do.
#[inline(always)]
pub fn sure_points(
    route: &Route,
    needs: &Needs,
    position: &Position,
    supply: &Supply,
    weights: &Weights,
) -> f32 {
    let covered: u8 = (1..TILES)
        .map(|t| needs.counts[t].min(supply.in_view[t]))
        .sum();
    let tail = if position.empty & bit(route.tail.cell) != 0 {
        weights.open_tail
    } else if route.tail.next_on(&position.layout).is_some() {
        ENTRY_POINTS as f32
    } else {
        0.0
    };
    (route.points() - DESTROY_COST * position.destroyed) as f32 + tail
        - weights.unplaced * needs.cells.count_ones() as f32
        - weights.unplaced_cross * f32::from(needs.counts[usize::from(CROSS)])
        - weights.unplaced_straight * f32::from(needs.counts[1] + needs.counts[2])
        + weights.in_view * f32::from(covered)
        + weights.cross_in_view * f32::from(needs.counts[0].min(supply.in_view[0]))
        - weights.blocked * f32::from(needs.blocked)
}

#[inline(always)]
pub fn room_points(empty: u64, weights: &Weights) -> f32 {
    const COLUMN: u64 = 0x0408_1020_4081;
    const RIM: u64 = COLUMN | COLUMN << 6 | 0x7f | 0x7f << 42;
    let pairs = (empty & empty >> 7).count_ones() + (empty & (empty & !COLUMN) >> 1).count_ones();
    let beside = empty >> 7 | empty << 7 | (empty & !COLUMN) >> 1 | (empty << 1) & !COLUMN;
    weights.hole * (empty & !beside).count_ones() as f32
        + weights.empty * empty.count_ones() as f32
        + weights.empty_pair * pairs as f32
        + weights.empty_inner * (empty & !RIM).count_ones() as f32
}

/// The tiles still to come at some point of the search.
#[derive(Clone, Copy)]
pub struct Supply<'a> {
    futures: &'a Futures,
    /// Tiles of the queue that are placed already.
    placed: u8,
    /// How much of each supply is gone.
    gone: [u8; SUPPLIES],
    /// How much of each supply the whole queue holds.
    queued: [u8; SUPPLIES],
    pub in_view: [u8; TILES],
}

impl<'a> Supply<'a> {
    pub fn new(futures: &'a Futures, queue: &[u8; QUEUE], placed: usize) -> Self {
        let tally = |tiles: &[u8]| {
            let mut counts = [0; TILES];
            tiles
                .iter()
                .for_each(|&tile| counts[usize::from(tile)] += 1);
            counts
        };
        Supply {
            futures,
            placed: placed as u8,
            gone: demand(&tally(&queue[..placed])),
            queued: demand(&tally(queue)),
            in_view: tally(&queue[placed..]),
        }
    }

    /// The same, if the next tile is lost to the supplies in the bit set `feeds`.
    pub fn wasting(mut self, feeds: u8) -> Self {
        for (supply, gone) in self.gone.iter_mut().enumerate() {
            *gone += feeds >> supply & 1;
        }
        self
    }

    /// How many more tiles than there are empty cells must be placed before all needs are met.
    /// Each of them takes a destroy.
    #[inline(always)]
    pub fn overflow(&self, needs: &Needs, position: &Position) -> Lanes<u8> {
        let mut last = [0; FUTURES];
        for (supply, count) in demand(&needs.counts).into_iter().enumerate() {
            let arrival = self.futures.arrival(supply, self.gone[supply] + count);
            for future in 0..FUTURES {
                last[future] = arrival[future].max(last[future]);
            }
        }
        let room = self.placed + position.empty.count_ones() as u8;
        for last in &mut last {
            *last = last.saturating_sub(room);
        }
        last
    }

    /// Nonzero in the futures where the ooze reaches a cell of the route before its tile does.
    /// `None` if it is sure to.
    #[inline(always)]
    pub fn lateness(&self, route: &Route, needs: &Needs, position: &Position) -> Option<Lanes<u8>> {
        let mut late = [0; FUTURES];
        let ahead = &route.ahead[position.entries..];
        let mut steps = 0_u32;
        for (step, &(cell, _)) in ahead.iter().enumerate() {
            steps |= ((needs.cells >> cell) as u32 & 1) << step;
        }
        let empty = position.empty.count_ones() as i32;
        let (mut counted, mut blocked, mut counts) = (0, 0, [0; TILES + 1]);
        for step in super::grid::each(steps.into()) {
            let (cell, tile) = ahead[step];
            if counted & bit(cell) != 0 {
                continue;
            }
            counted |= bit(cell);
            blocked += i32::from(position.empty & bit(cell) == 0);
            let tile = usize::from(tile & NO_TILE);
            counts[tile] += 1;

            // A destroy takes an action too, and once the grid is full every tile needs one.
            let actions = position.countdown + OOZE_PERIOD * step as i32;
            let tiles = (actions - blocked).min((actions + empty) / 2);
            let limit = (tiles + i32::from(self.placed)).max(0) as u8;
            let supply = OWN_SUPPLY[tile];
            let crosses = if matches!(tile, 1 | 2) { counts[0] } else { 0 };
            let count = self.gone[supply] + counts[tile] + crosses;
            let arrival = self.futures.arrival(supply, count);
            let soonest = match count.checked_sub(self.queued[supply]) {
                None | Some(0) => arrival[0],
                Some(unseen) => QUEUE as u8 + unseen,
            };
            if soonest > limit {
                return None;
            }
            for future in 0..FUTURES {
                late[future] |= arrival[future].saturating_sub(limit);
            }
        }
        Some(late)
    }
}

/// The narrowest supply that meets a need for each tile.
const OWN_SUPPLY: [usize; TILES + 1] = {
    let mut own = [0; TILES + 1];
    let mut tile = 0;
    while tile < TILES {
        own[tile] = FEEDS[tile].trailing_zeros() as usize;
        tile += 1;
    }
    own
};
