//! Estimates how lucky a `uniform` deal was, so that it can be taken off the score.
//!
//! Every term is a guess at what a draw was worth, less the mean of that guess over all that could
//! have been drawn. It therefore averages 0 however poor the guess is (a control variate).

use tilejudge::bots::pipedream::planner::Planner;
use tilejudge::bots::pipedream::planner::board::{CROSS, Position, QUEUE, TILES};
use tilejudge::bots::pipedream::planner::evaluation::{Evaluation, Evaluator, Member, Supply};
use tilejudge::bots::pipedream::planner::network::{
    Activations, Kind, Output, Predictor, TUNED, WHOLE_LUCK,
};

/// What a cross in the first queue is worth.
const EARLY_CROSS: f32 = 6.0;
/// How much more the next tile matters than the evaluation thinks.
pub const STAKES: Output = Output::new(Kind::Board, 2, 1.0);
/// What the evaluation misses of a tile's luck.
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
    /// Its luck, by the evaluation alone.
    pub evaluated: f32,
}

impl Draw {
    /// Its luck, given the network's `activations` on the `position` that it was dealt to.
    #[inline(always)]
    pub fn luck(self, activations: &Activations, position: usize) -> f32 {
        let missed = activations.luck(MISSED_LUCK, position, self.tile, &EVEN);
        self.evaluated * (1.0 + activations.read(STAKES, position)) + missed
    }
}

/// The luck of `draw`, which came after the planner's search chose `cell`.
pub fn of_draw(planner: &Planner, cell: u8, draw: Draw, activations: &mut Activations) -> f32 {
    let mut estimates = planner.search.estimates.iter();
    let Some((_, chosen)) = estimates.find(|&&(other, _)| other == cell) else {
        return 0.0;
    };
    let predictor = Predictor {
        network: &TUNED,
        instructions: planner.instructions,
    };
    predictor.value(&chosen.observation, activations);
    draw.luck(activations, 0)
}

fn above_mean(values: [f32; TILES], tile: usize) -> f32 {
    values[tile] - values.iter().sum::<f32>() / TILES as f32
}

/// Buffers for evaluating draws.
pub struct DrawEvaluator {
    members: Vec<Member>,
    evaluation: Evaluation,
}

impl DrawEvaluator {
    pub fn new() -> Self {
        DrawEvaluator {
            members: Vec::new(),
            evaluation: Evaluation::new(),
        }
    }

    /// Evaluates the last of `tiles`, which joins the queue once the planner has put the first on
    /// `cell`. It uses the routes of the search that chose the cell, which knew nothing of that
    /// tile.
    pub fn evaluate(&mut self, planner: &Planner, root: &Position, cell: u8, tiles: &[u8]) -> Draw {
        let search = &planner.search;
        let position = root.with(cell, tiles[0]);
        let members = search.pool.routes.len() / 4;
        (search.shortlister).thin(cell, members.max(100), 0.5, &mut self.members);
        let evaluator = Evaluator::new(&search.pool.routes, &position, &planner.schedule);
        let values = std::array::from_fn(|tile| {
            let mut queue = std::array::from_fn(|place| tiles[place + 1]);
            queue[QUEUE - 1] = tile as u8;
            let arrivals = search.futures.after(&queue);
            let supply = Supply::new(&arrivals, &queue, 0);
            planner.instructions.vectorise(
                #[inline(always)]
                |_| evaluator.evaluate(&position, &supply, &self.members, &mut self.evaluation),
            );
            self.evaluation.points
        });
        let tile = tiles[QUEUE].into();
        Draw {
            tile,
            evaluated: above_mean(values, tile),
        }
    }
}
