//! Estimates how lucky a `uniform` deal was, so that it can be taken off the score.
//!
//! Every term is a guess at what a draw was worth, less the mean of that guess over all that could
//! have been drawn. It therefore averages 0 however poor the guess is (a control variate).

use tilejudge::games::pipedream::Tile;

use crate::planner::Planner;
use crate::planner::appraisal::{Appraisal, Appraiser};
use crate::planner::features::Supply;
use crate::planner::grid::{QUEUE, TILES};
use crate::planner::position::Position;
use crate::planner::settings::{STANDARD, Settings};
use crate::planner::vector::Instructions;

/// What a cross in the first queue is worth.
const EARLY_CROSS: f64 = 6.0;
/// Without both a `c` and a `z` in this many tiles, the pipe cannot turn back from the top.
const TURNING_TILES: i32 = 24;
/// The part of the loss in such a deal that `of_tile` misses.
const DOOM: f64 = 42.0;
/// The fewest routes that luck is judged on.
const MEMBERS: usize = 120;

pub fn of_opening(tiles: &[Tile]) -> f64 {
    let crosses = tiles[..QUEUE].iter().filter(|&&tile| tile == Tile::Cross);
    let early = &tiles[..TURNING_TILES as usize];
    let doomed = !early.contains(&Tile::RightDown) || !early.contains(&Tile::DownLeft);
    let lacking =
        |kinds: f64| (0..TURNING_TILES).fold(1.0, |chance, _| chance * (1.0 - kinds / 7.0));
    let chance = 2.0 * lacking(1.0) - lacking(2.0);
    EARLY_CROSS * (crosses.count() as f64 - QUEUE as f64 / 7.0)
        - DOOM * (f64::from(doomed) - chance)
}

/// The luck of `next` joining the queue once the planner has put its tile on `cell`. It is judged
/// on the routes of the search that chose the cell, which knew nothing of `next`.
pub fn of_tile(
    planner: &Planner,
    root: &Position,
    queue: &[Tile; QUEUE],
    cell: u8,
    next: Tile,
) -> f64 {
    let search = &planner.search;
    let position = root.with(cell, queue[0] as u8);
    if position.spilled {
        return 0.0;
    }
    let settings = Settings::at(&STANDARD, root.empty.count_ones());
    let mut members = Vec::new();
    search.candidates.thin(
        cell,
        (search.pool.routes.len() / 3).max(MEMBERS),
        0.5,
        &mut members,
    );
    let appraiser = Appraiser::new(&search.pool.routes, root, &settings);
    let mut appraisal = Appraisal::new();
    let values: [f64; TILES] = std::array::from_fn(|tile| {
        let queue = std::array::from_fn(|place| {
            queue.get(place + 1).map_or(tile as u8, |&seen| seen as u8)
        });
        let arrivals = search.futures.after(&queue);
        let supply = Supply::new(&arrivals, &queue, 0);
        Instructions::fastest().run(
            #[inline(always)]
            || appraiser.appraise(&position, &supply, &members, &mut appraisal),
        );
        appraisal.points.into()
    });
    values[next as usize] - values.iter().sum::<f64>() / TILES as f64
}
