//! Builds anywhere that it can.

use tilejudge::bot::{Bot, Start, Turn};
use tilejudge::games::pentocity::{Cell, Move, Pentocity, Rules, View};

use super::siting::place_at;
use crate::bots::random::Rng;

pub struct Random {
    rules: Rules,
    rng: Rng,
    corners: Vec<Cell>,
}

impl Random {
    pub fn new(start: &Start) -> Self {
        Self {
            rules: Rules::from_name(&start.rules).unwrap_or_default(),
            rng: Rng::new(start.bot_seed.into()),
            corners: Cell::all().collect(),
        }
    }
}

impl Bot<Pentocity> for Random {
    fn play(&mut self, turn: &Turn<View>) -> Move {
        let View { board, request, .. } = &turn.view;
        let rotations = request.rotations();
        let turned = rotations[self.rng.below_precisely(rotations.len() as u64) as usize];
        self.rng.shuffle(&mut self.corners);
        let mut corners = self.corners.iter();
        let placement = corners.find_map(|&corner| place_at(board, self.rules, turned, corner));
        placement.map_or(Move::Reject, Move::Place)
    }
}
