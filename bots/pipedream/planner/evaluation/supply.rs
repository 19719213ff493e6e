//! What one route is worth from one position.
//!
//! Part of the worth is the same in every future (`sure_points`). The rest depends on when the
//! tiles come (`Supply`): how many must be destroyed, and whether the ooze gets there first.

use super::futures::{
    Arrival, Arrivals, DEADLINES, FUTURES, FutureSet, Lanes, MAX_COUNT, SUPPLIES, as_supplies,
};
use crate::bots::pipedream::planner::board::{
    CROSS, DESTROY_COST, ENTRY_POINTS, FLOW_PERIOD, LEFT_UP, Position, QUEUE, TILES, bit,
    count_tiles, each,
};
use crate::bots::pipedream::planner::routes::{HORIZON, Needs, Route};
use crate::bots::pipedream::planner::settings::Settings;

/// The route's score, less the destroys that are certain and a discount for all that is still to
/// do.
#[inline(always)]
pub fn sure_points(
    route: &Route,
    needs: &Needs,
    position: &Position,
    supply: &Supply,
    settings: &Settings,
) -> f32 {
    let tail = if position.empty & bit(route.tail.cell) != 0 {
        settings.open_tail
    } else if route.tail.next_on(&position.layout).is_some() {
        ENTRY_POINTS as f32
    } else {
        0.0
    };
    let in_view = |tile: usize| needs.counts[tile].min(supply.in_view[tile]);
    let cross = usize::from(CROSS);
    let destroys = position.destroyed + i32::from(needs.blocked);
    (route.points() - DESTROY_COST * destroys) as f32 + tail
        - settings.unplaced * needs.cells.count_ones() as f32
        - settings.unplaced_cross * f32::from(needs.counts[cross])
        + settings.in_view * f32::from((cross + 1..TILES).map(in_view).sum::<u8>())
        + settings.cross_in_view * f32::from(in_view(cross))
        - settings.blocked * f32::from(needs.blocked)
}

/// The tiles still to come at some point of the search.
#[derive(Clone, Copy)]
pub struct Supply<'a> {
    arrivals: &'a Arrivals<'a>,
    /// How many tiles of the queue are placed already.
    placed: u8,
    /// How much of each supply is gone.
    gone: [u8; SUPPLIES],
    /// How many of each tile are left in the queue.
    pub in_view: [u8; TILES],
}

impl<'a> Supply<'a> {
    pub fn new(arrivals: &'a Arrivals<'a>, queue: &[u8; QUEUE], placed: usize) -> Self {
        Supply {
            arrivals,
            placed: placed as u8,
            gone: as_supplies(&count_tiles(&queue[..placed])),
            in_view: count_tiles(&queue[placed..]),
        }
    }

    /// The same, if the next tile is lost to the supplies in the bit set `feeds`.
    pub fn wasting(mut self, feeds: u8) -> Self {
        for (supply, gone) in self.gone.iter_mut().enumerate() {
            *gone += feeds >> supply & 1;
        }
        self
    }

    /// When `count` more of a supply will have come.
    #[inline(always)]
    fn arrival(&self, supply: usize, count: u8) -> &Arrival {
        self.arrivals[supply][usize::from(self.gone[supply] + count) % MAX_COUNT]
    }

    /// The share of the futures in which no tile that can serve as `tile` is among the next
    /// `within`.
    #[inline(always)]
    pub fn chance_of_missing(&self, tile: u8, within: i32) -> f32 {
        let deadline = (within + i32::from(self.placed)).max(0) as usize;
        let late = self.arrival(narrowest_supply(tile), 1).after[deadline % DEADLINES];
        late.len() as f32 / FUTURES as f32
    }

    /// How many more tiles than there are empty cells must be placed before all needs are met.
    /// Each of them takes a destroy.
    #[inline(always)]
    pub fn overflow(&self, needs: &Needs, position: &Position) -> Lanes<u8> {
        let mut last = [0; FUTURES];
        for (supply, count) in as_supplies(&needs.counts).into_iter().enumerate() {
            let arrival = &self.arrival(supply, count).when;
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

    /// The futures in which the ooze outruns the route. `None` if that is all of them.
    #[inline(always)]
    pub fn lateness(&self, route: &Route, needs: &Needs, position: &Position) -> Option<FutureSet> {
        let first_deadline = position.countdown - FLOW_PERIOD * position.entries;
        // A byte for each supply: how much of it is gone, or needed by the gaps so far.
        let mut counts = u64::from_le_bytes(self.gone);
        let (mut late, mut blocked) = (FutureSet::NONE, 0);
        for step in each(route.gaps(needs)) {
            let cell = route.ahead[step % HORIZON] & 63;
            let tile = route.layout[usize::from(cell)];
            blocked += i32::from(position.empty & bit(cell) == 0);
            counts += DRAWS[usize::from(tile & 7)];

            let tiles = tiles_within(
                first_deadline + FLOW_PERIOD * step as i32,
                blocked,
                position,
            );
            let deadline = (tiles + i32::from(self.placed)).max(0) as usize;

            let supply = narrowest_supply(tile);
            let count = (counts >> (8 * supply)) as usize;
            late.0 |= self.arrivals[supply][count % MAX_COUNT].after[deadline % DEADLINES].0;
        }
        (late != FutureSet::ALL).then_some(late)
    }
}

/// The most tiles that this many `actions` can place, if they must clear `blocked` cells too. Once
/// the grid is full, every tile needs a destroy.
#[inline(always)]
pub fn tiles_within(actions: i32, blocked: i32, position: &Position) -> i32 {
    (actions - blocked).min((actions + position.empty.count_ones() as i32) >> 1)
}

/// `FEEDS` with a byte for each bit, so that one addition counts a tile in all its supplies.
const DRAWS: [u64; 8] = [
    0x0101_0101,
    0x0100_0100,
    0x0101_0000,
    1 << 32,
    1 << 40,
    1 << 48,
    1 << 56,
    0,
];

#[inline(always)]
fn narrowest_supply(tile: u8) -> usize {
    // The supply of all three straight tiles comes before the bends.
    usize::from(tile + u8::from(tile >= LEFT_UP)) % SUPPLIES
}

#[cfg(test)]
mod tests {
    use crate::bots::pipedream::planner::board::{DOWN_LEFT, RIGHT_DOWN, VERTICAL};
    use crate::bots::pipedream::planner::evaluation::{FEEDS, Futures};
    use crate::bots::pipedream::planner::routes::small_loop;
    use crate::bots::random::Rng;

    use super::*;

    /// Every tile after the queue is `tile`.
    fn only(tile: u8) -> Futures {
        let mut futures = Futures::new();
        let mix = std::array::from_fn(|other| f32::from(other == usize::from(tile)));
        futures.deal(&mix, 48, &mut Rng::new(!0));
        futures
    }

    #[test]
    fn a_route_is_late_when_its_tile_misses_the_ooze() {
        let (route, mut position) = (small_loop(), Position::opening());
        let queue = [RIGHT_DOWN, DOWN_LEFT, LEFT_UP, VERTICAL, VERTICAL];
        let mut lateness = |later, countdown| {
            position.countdown = countdown;
            let futures = only(later);
            let arrivals = futures.after(&queue);
            let needs = route.needs(&position);
            Supply::new(&arrivals, &queue, 0).lateness(&route, &needs, &position)
        };
        // The first cell needs a cross, which is tile 6 at best.
        assert_eq!(lateness(CROSS, 6), Some(FutureSet::NONE));
        assert_eq!(lateness(CROSS, 5), None);
        assert_eq!(lateness(VERTICAL, 9), None);
    }

    #[test]
    fn the_tables_of_supplies_agree() {
        for (tile, feeds) in FEEDS.into_iter().enumerate() {
            assert_eq!(
                DRAWS[tile].to_le_bytes(),
                std::array::from_fn(|supply| feeds >> supply & 1)
            );
            assert_eq!(
                narrowest_supply(tile as u8),
                feeds.trailing_zeros() as usize
            );
        }
    }

    #[test]
    fn tiles_beyond_the_empty_cells_overflow() {
        let (route, mut position) = (small_loop(), Position::opening());
        position.empty = route.cells;
        let queue = [RIGHT_DOWN, DOWN_LEFT, CROSS, VERTICAL, VERTICAL];
        let futures = only(LEFT_UP);
        let arrivals = futures.after(&queue);
        let (supply, needs) = (Supply::new(&arrivals, &queue, 0), route.needs(&position));
        assert_eq!(supply.overflow(&needs, &position), [6 - 4; FUTURES]);
        let wasted = supply.wasting(FEEDS[usize::from(RIGHT_DOWN)]);
        assert!(wasted.overflow(&needs, &position)[0] > 48);
    }
}
