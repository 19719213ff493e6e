//! Builds anywhere that it can.

use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use tilejudge::bot::{Bot, Start, Turn};
use tilejudge::games::pentocity::{Cell, Move, Pentocity, Rules, View};

use super::siting::place_at;

pub struct Random {
    rules: Rules,
    dice: Xoshiro256PlusPlus,
    corners: Vec<Cell>,
}

impl Random {
    pub fn new(start: &Start) -> Self {
        Self {
            rules: Rules::from_name(&start.rules).unwrap_or_default(),
            dice: Xoshiro256PlusPlus::seed_from_u64(start.bot_seed.into()),
            corners: Cell::all().collect(),
        }
    }
}

impl Bot<Pentocity> for Random {
    fn play(&mut self, turn: &Turn<View>) -> Move {
        let View { board, request, .. } = &turn.view;
        let turned = *request
            .rotations()
            .choose(&mut self.dice)
            .unwrap_or(request);
        self.corners.shuffle(&mut self.dice);
        let mut corners = self.corners.iter();
        let placement = corners.find_map(|&corner| place_at(board, self.rules, turned, corner));
        placement.map_or(Move::Reject, Move::Place)
    }
}
