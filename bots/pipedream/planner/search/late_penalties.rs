//! Routes are sampled less often if they need a tile that may arrive after the ooze.
//!
//! A cell's deadline depends on the route, which the sampler cannot know as it goes. So the last
//! round's routes stand in for it.

use crate::bots::pipedream::planner::board::{FLOW_PERIOD, Position, TILES, bit};
use crate::bots::pipedream::planner::evaluation::{Supply, tiles_within};
use crate::bots::pipedream::planner::routes::{HORIZON, Sampled};

/// How many routes are used to estimate when the ooze reaches each cell.
const SURVEYED: usize = 64;

/// `[cell][tile]`: about the chance that the ooze needs the tile there before one is dealt.
pub type LatePenalties = [[f32; 8]; 64];

#[inline(always)]
pub fn late_penalties(position: &Position, supply: &Supply, routes: &[Sampled]) -> LatePenalties {
    // By step, and by whether a destroy comes first.
    let mut misses = [[[0.0; 8]; 2]; HORIZON];
    for (step, misses) in (0..).zip(&mut misses) {
        for (blocked, misses) in (0..).zip(misses) {
            let within = tiles_within(position.countdown + FLOW_PERIOD * step, blocked, position);
            for (tile, miss) in (0..).zip(&mut misses[..TILES]) {
                *miss = supply.chance_of_missing(tile, within);
            }
        }
    }
    let (mut late_penalties, mut count) = ([[0.0; 8]; 64], 0.0_f32);
    for Sampled { route, .. } in routes.iter().step_by(routes.len() / SURVEYED + 1) {
        if !route.is_open(position) {
            continue;
        }
        let mut route = *route;
        route.follow(position.ooze);
        count += 1.0;
        for (&cell, misses) in route.ahead.iter().zip(&misses) {
            let misses = &misses[usize::from(position.empty & bit(cell) == 0)];
            for (late_penalty, miss) in late_penalties[usize::from(cell) % 64]
                .iter_mut()
                .zip(misses)
            {
                *late_penalty += miss;
            }
        }
    }
    let part = 1.0 / count.max(1.0);
    for late_penalty in late_penalties.as_flattened_mut() {
        *late_penalty *= part;
    }
    late_penalties
}

#[cfg(test)]
mod tests {
    use crate::bots::pipedream::planner::board::{CROSS, DOWN_LEFT, LEFT_UP, VERTICAL};
    use crate::bots::pipedream::planner::evaluation::Futures;
    use crate::bots::pipedream::planner::routes::small_loop;
    use crate::bots::random::Rng;

    use super::*;

    #[test]
    fn a_late_penalty_is_high_where_the_ooze_comes_soon_and_the_tile_is_not_in_view() {
        let mut futures = Futures::new();
        futures.deal(&[1.0 / 7.0; TILES], 48, &mut Rng::new(!1));
        let queue = [VERTICAL, VERTICAL, LEFT_UP, LEFT_UP, LEFT_UP];
        let arrivals = futures.after(&queue);
        let sampled = Sampled {
            route: small_loop(),
            stands_for: 0.0,
        };
        let supply = Supply::new(&arrivals, &queue, 0);
        let late_penalties = late_penalties(&Position::opening(), &supply, &[sampled]);
        let late_penalty = |cell: usize, tile: u8| late_penalties[cell][usize::from(tile)];
        // The first cell has four unseen tiles to hope for, and the third has ten.
        assert!((late_penalty(17, CROSS) - 0.54).abs() < 0.1);
        assert!((late_penalty(11, DOWN_LEFT) - 0.21).abs() < 0.1);
        assert_eq!(
            [late_penalty(17, VERTICAL), late_penalty(40, CROSS)],
            [0.0; 2]
        );
    }
}
