//! Puts each tile on any empty cell.

use tilejudge::bot::{Bot, Start, Turn};
use tilejudge::games::pipedream::{Move, PipeDream, View};

use crate::bots::random::Rng;

pub struct Random {
    rng: Rng,
}

impl Random {
    pub fn new(start: &Start) -> Self {
        Self {
            rng: Rng::new(start.bot_seed.into()),
        }
    }
}

impl Bot<PipeDream> for Random {
    fn play(&mut self, turn: &Turn<View>) -> Move {
        let cell = self.rng.choose(super::empty_cells(&turn.view));
        cell.map_or(Move::Wait, |(x, y)| Move::Place { x, y })
    }
}
