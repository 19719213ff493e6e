//! Puts each tile on any empty cell.

use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use tilejudge::bot::{Bot, Start, Turn};
use tilejudge::games::pipedream::{Move, PipeDream, View};

pub struct Random {
    dice: Xoshiro256PlusPlus,
}

impl Random {
    pub fn new(start: &Start) -> Self {
        Self {
            dice: Xoshiro256PlusPlus::seed_from_u64(start.bot_seed.into()),
        }
    }
}

impl Bot<PipeDream> for Random {
    fn play(&mut self, turn: &Turn<View>) -> Move {
        let cell = super::empty_cells(&turn.view).choose(&mut self.dice);
        cell.map_or(Move::Wait, |(x, y)| Move::Place { x, y })
    }
}
