//! Steers the sampler off tiles that may not come before the ooze does.
//!
//! A cell's deadline depends on the route, which the sampler cannot know as it goes. So the last
//! round's routes stand in for it.

use super::features::{Supply, tiles_within};
use super::grid::{TILES, bit};
use super::position::{FLOW_PERIOD, Position};
use super::routes::{HORIZON, Sampled};

/// Routes enough to tell when the ooze comes to each cell.
const SURVEYED: usize = 64;

/// `[cell][tile]`: about the chance that the ooze needs the tile there before one is dealt.
pub type Tolls = [[f32; 8]; 64];

#[inline(always)]
pub fn tolls(position: &Position, supply: &Supply, routes: &[Sampled]) -> Tolls {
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
    let (mut tolls, mut count) = ([[0.0; 8]; 64], 0.0_f32);
    for Sampled { route, .. } in routes.iter().step_by(routes.len() / SURVEYED + 1) {
        if !route.is_open(position) {
            continue;
        }
        let mut route = *route;
        route.follow(position.ooze);
        count += 1.0;
        for (&cell, misses) in route.ahead.iter().zip(&misses) {
            let misses = &misses[usize::from(position.empty & bit(cell) == 0)];
            for (toll, miss) in tolls[usize::from(cell) % 64].iter_mut().zip(misses) {
                *toll += miss;
            }
        }
    }
    let part = 1.0 / count.max(1.0);
    for toll in tolls.as_flattened_mut() {
        *toll *= part;
    }
    tolls
}

#[cfg(test)]
mod tests {
    use super::super::futures::Futures;
    use super::super::grid::{CROSS, DOWN_LEFT, LEFT_UP, VERTICAL};
    use super::super::random::Random;
    use super::super::routes::tests::small_loop;
    use super::*;

    #[test]
    fn a_toll_is_high_where_the_ooze_comes_soon_and_the_tile_is_not_in_view() {
        let mut futures = Futures::new();
        futures.deal(&[1.0 / 7.0; TILES], 48, &mut Random::new(1));
        let queue = [VERTICAL, VERTICAL, LEFT_UP, LEFT_UP, LEFT_UP];
        let arrivals = futures.after(&queue);
        let sampled = Sampled {
            route: small_loop(),
            stands_for: 0.0,
        };
        let supply = Supply::new(&arrivals, &queue, 0);
        let tolls = tolls(&Position::opening(), &supply, &[sampled]);
        let toll = |cell: usize, tile: u8| tolls[cell][usize::from(tile)];
        // The first cell has four unseen tiles to hope for, and the third has ten.
        assert!((toll(17, CROSS) - 0.54).abs() < 0.1);
        assert!((toll(11, DOWN_LEFT) - 0.21).abs() < 0.1);
        assert_eq!([toll(17, VERTICAL), toll(40, CROSS)], [0.0; 2]);
    }
}
