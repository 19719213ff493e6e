//! Estimates how lucky a `uniform` deal was, so that it can be taken off the score.
//!
//! Every term is a guess at what a draw was worth, less the mean of that guess over all that could
//! have been drawn. It therefore averages 0 however poor the guess is (a control variate).

use crate::planner::Planner;
use crate::planner::appraisal::{Appraisal, Appraiser, Member};
use crate::planner::features::Supply;
use crate::planner::graph::Kind;
use crate::planner::grid::{CROSS, QUEUE, TILES};
use crate::planner::judge::Judge;
use crate::planner::network::{Activity, Output, TUNED, WHOLE_LUCK};
use crate::planner::position::Position;

/// What a cross in the first queue is worth.
const EARLY_CROSS: f32 = 6.0;
/// How much more the next tile matters than the appraisal thinks.
pub const STAKES: Output = Output::new(Kind::Board, 2, 1.0);
/// What the appraisal misses of a tile's luck.
pub const MISSED_LUCK: Output = Output::new(Kind::Tile, 1, WHOLE_LUCK.unit);
/// The mix of a `uniform` deal.
pub const EVEN: [f32; TILES] = [1.0 / TILES as f32; TILES];

pub fn of_opening(tiles: &[u8]) -> f32 {
    let crosses = tiles[..QUEUE].iter().filter(|&&tile| tile == CROSS);
    EARLY_CROSS * (crosses.count() as f32 - QUEUE as f32 / TILES as f32)
}

/// A tile that joined the queue.
#[derive(Clone, Copy)]
pub struct Draw {
    pub tile: usize,
    /// Its luck, by the appraisal alone.
    pub appraised: f32,
}

impl Draw {
    /// Its luck, given the network's `activity` on the `position` that it was dealt to.
    #[inline(always)]
    pub fn luck(self, activity: &Activity, position: usize) -> f32 {
        let missed = activity.luck(MISSED_LUCK, position, self.tile, &EVEN);
        self.appraised * (1.0 + activity.read(STAKES, position)) + missed
    }
}

/// The luck of `draw`, which came after the planner's search chose `cell`.
pub fn of_draw(planner: &Planner, cell: u8, draw: Draw, activity: &mut Activity) -> f32 {
    let mut judged = planner.search.judged.iter();
    let Some((_, chosen)) = judged.find(|&&(other, _)| other == cell) else {
        return 0.0;
    };
    let judge = Judge {
        network: &TUNED,
        instructions: planner.instructions,
    };
    judge.value(&chosen.sight, activity);
    draw.luck(activity, 0)
}

fn above_mean(values: [f32; TILES], tile: usize) -> f32 {
    values[tile] - values.iter().sum::<f32>() / TILES as f32
}

/// Buffers for appraising draws.
pub struct Draws {
    members: Vec<Member>,
    appraisal: Appraisal,
}

impl Draws {
    pub fn new() -> Self {
        Draws {
            members: Vec::new(),
            appraisal: Appraisal::new(),
        }
    }

    /// Appraises the last of `tiles`, which joins the queue once the planner has put the first on
    /// `cell`. It uses the routes of the search that chose the cell, which knew nothing of that tile.
    pub fn appraise(&mut self, planner: &Planner, root: &Position, cell: u8, tiles: &[u8]) -> Draw {
        let search = &planner.search;
        let position = root.with(cell, tiles[0]);
        let members = search.pool.routes.len() / 4;
        (search.candidates).thin(cell, members.max(100), 0.5, &mut self.members);
        let appraiser = Appraiser::new(&search.pool.routes, &position, &planner.schedule);
        let values = std::array::from_fn(|tile| {
            let mut queue = std::array::from_fn(|place| tiles[place + 1]);
            queue[QUEUE - 1] = tile as u8;
            let arrivals = search.futures.after(&queue);
            let supply = Supply::new(&arrivals, &queue, 0);
            planner.instructions.run(
                #[inline(always)]
                |_| appraiser.appraise(&position, &supply, &self.members, &mut self.appraisal),
            );
            self.appraisal.points
        });
        let tile = tiles[QUEUE].into();
        Draw {
            tile,
            appraised: above_mean(values, tile),
        }
    }
}
