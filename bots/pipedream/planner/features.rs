//! What one route is worth from one position.
//!
//! Part of the worth is the same in every future (`sure_points`). The rest depends on when the
//! tiles come (`Supply`): how many must be destroyed, and whether the ooze gets there first.

use super::futures::{Arrivals, FEEDS, FUTURES, Lanes, MAX_COUNT, SUPPLIES, as_supplies};
use super::grid::{CROSS, Cells, HORIZONTAL, QUEUE, TILES, VERTICAL, WIDTH, bit, each};
use super::position::{DESTROY_COST, ENTRY_POINTS, FLOW_PERIOD, Position};
use super::routes::{Needs, Route};
use super::weights::Weights;

/// The lateness of a route that the ooze catches at its very next entry.
pub const IMMINENT: u8 = 255;

/// The route's score, less the destroys that are certain and a discount for all that is still to do.
#[inline(always)]
pub fn sure_points(
    route: &Route,
    needs: &Needs,
    position: &Position,
    supply: &Supply,
    weights: &Weights,
) -> f32 {
    let tail = if position.empty & bit(route.tail.cell) != 0 {
        weights.open_tail
    } else if route.tail.next_on(&position.layout).is_some() {
        ENTRY_POINTS as f32
    } else {
        0.0
    };
    let in_view = |tile: usize| needs.counts[tile].min(supply.in_view[tile]);
    let cross = usize::from(CROSS);
    let destroys = position.destroyed + i32::from(needs.blocked);
    (route.points() - DESTROY_COST * destroys) as f32 + tail
        - weights.unplaced * needs.cells.count_ones() as f32
        - weights.unplaced_cross * f32::from(needs.counts[cross])
        + weights.in_view * f32::from((cross + 1..TILES).map(in_view).sum::<u8>())
        + weights.cross_in_view * f32::from(in_view(cross))
        - weights.blocked * f32::from(needs.blocked)
}

/// What the shape of the empty space adds to a position, whatever the route.
#[inline(always)]
pub fn room_points(empty: Cells, weights: &Weights) -> f32 {
    const LEFT_COLUMN: Cells = 0x0408_1020_4081;
    const TOP_ROW: Cells = 0x7f;
    const RIM: Cells = LEFT_COLUMN | LEFT_COLUMN << 6 | TOP_ROW | TOP_ROW << 42;
    let pairs =
        (empty & empty >> WIDTH).count_ones() + (empty & (empty & !LEFT_COLUMN) >> 1).count_ones();
    weights.empty * empty.count_ones() as f32
        + weights.empty_pair * pairs as f32
        + weights.empty_inner * (empty & !RIM).count_ones() as f32
}

/// The tiles still to come at some point of the search.
#[derive(Clone, Copy)]
pub struct Supply<'a> {
    arrivals: &'a Arrivals<'a>,
    /// How many tiles of the queue are placed already.
    placed: u8,
    /// How much of each supply is gone.
    gone: [u8; SUPPLIES],
    /// How much of each supply the whole queue holds.
    queued: [u8; SUPPLIES],
    /// How many of each tile are left in the queue.
    pub in_view: [u8; TILES],
}

impl<'a> Supply<'a> {
    pub fn new(arrivals: &'a Arrivals<'a>, queue: &[u8; QUEUE], placed: usize) -> Self {
        let tally = |tiles: &[u8]| {
            let mut counts = [0; TILES];
            for &tile in tiles {
                counts[usize::from(tile)] += 1;
            }
            counts
        };
        Supply {
            arrivals,
            placed: placed as u8,
            gone: as_supplies(&tally(&queue[..placed])),
            queued: as_supplies(&tally(queue)),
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

    /// When `count` more of a supply will have come.
    #[inline(always)]
    fn arrival(&self, supply: usize, count: u8) -> &Lanes<u8> {
        self.arrivals[supply][usize::from(self.gone[supply] + count) % MAX_COUNT]
    }

    /// The part of the futures in which nothing that does for `tile` is among the next `within`.
    pub fn chance_of_missing(&self, tile: u8, within: i32) -> f32 {
        let arrival = self.arrival(narrowest_supply(tile), 1).iter();
        let missing = arrival.filter(|&&when| i32::from(when - self.placed) > within);
        missing.count() as f32 / FUTURES as f32
    }

    /// How many more tiles than there are empty cells must be placed before all needs are met.
    /// Each of them takes a destroy.
    #[inline(always)]
    pub fn overflow(&self, needs: &Needs, position: &Position) -> Lanes<u8> {
        let mut last = [0; FUTURES];
        for (supply, count) in as_supplies(&needs.counts).into_iter().enumerate() {
            let arrival = self.arrival(supply, count);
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

    /// 0 in the futures where the route keeps ahead of the ooze. In the others, up to `IMMINENT`,
    /// and less the later that the ooze catches it. `None` if it is sure to.
    #[inline(always)]
    pub fn lateness(
        &self,
        route: &Route,
        needs: &Needs,
        position: &Position,
        weights: &Weights,
    ) -> Option<Lanes<u8>> {
        let mut late = [0; FUTURES];
        let mut gaps = 0;
        for (step, &(cell, _)) in route.ahead.iter().enumerate() {
            gaps |= (needs.cells >> cell & 1) << step;
        }
        let empty = position.empty.count_ones() as i32;
        let (mut counted, mut blocked, mut counts) = (0, 0, [0; TILES]);
        for step in each(gaps) {
            let (cell, tile) = route.ahead[step];
            if counted & bit(cell) != 0 {
                continue;
            }
            counted |= bit(cell);
            blocked += i32::from(position.empty & bit(cell) == 0);
            counts[usize::from(tile)] += 1;

            // A destroy takes an action too, and once the grid is full every tile needs one.
            let actions = position.countdown + FLOW_PERIOD * (step as i32 - position.entries);
            let tiles = (actions - blocked).min((actions + empty) / 2);
            let limit = (tiles + i32::from(self.placed)).max(0) as u8;

            let supply = narrowest_supply(tile);
            let is_straight = u8::from(matches!(tile, VERTICAL | HORIZONTAL));
            let count = counts[usize::from(tile)] + is_straight * counts[usize::from(CROSS)];
            let arrival = self.arrival(supply, count);
            let unseen = (self.gone[supply] + count).saturating_sub(self.queued[supply]);
            let soonest = if unseen == 0 {
                arrival[0]
            } else {
                QUEUE as u8 + unseen
            };
            if soonest > limit {
                return None;
            }
            let faded = (weights.risk_fading * f32::from(IMMINENT) * step as f32) as u8;
            let danger = IMMINENT.saturating_sub(faded).max(1);
            for future in 0..FUTURES {
                late[future] = late[future].max(if arrival[future] > limit { danger } else { 0 });
            }
        }
        Some(late)
    }
}

#[inline(always)]
fn narrowest_supply(tile: u8) -> usize {
    FEEDS[usize::from(tile)].trailing_zeros() as usize % SUPPLIES
}

#[cfg(test)]
mod tests {
    use super::super::futures::Futures;
    use super::super::grid::{DOWN_LEFT, LEFT_UP, RIGHT_DOWN};
    use super::super::random::Random;
    use super::super::routes::tests::small_loop;
    use super::super::weights::TUNED;
    use super::*;

    /// Every tile after the queue is `tile`.
    fn only(tile: u8) -> Futures {
        let mut futures = Futures::new();
        let mix = std::array::from_fn(|other| f32::from(other == usize::from(tile)));
        futures.deal(&mix, 48, &mut Random::new(0));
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
            Supply::new(&arrivals, &queue, 0).lateness(
                &route,
                &route.needs(&position),
                &position,
                &Weights::at(&TUNED, 48),
            )
        };
        // The first cell needs a cross, which is tile 6 at best.
        assert_eq!(lateness(CROSS, 6), Some([0; FUTURES]));
        assert_eq!(lateness(CROSS, 5), None);
        assert!(!lateness(VERTICAL, 9).unwrap().contains(&0));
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
