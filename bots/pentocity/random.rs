//! Builds anywhere that it can.

use tilejudge::bot::{Bot, Turn};
use tilejudge::games::pentocity::{Cell, Move, Pentocity, Variant, View};

use crate::bots::random::Rng;

pub struct Random {
    rules: Variant,
    rng: Rng,
    corners: Vec<Cell>,
}

impl Random {
    pub fn new(rules: Variant, seed: u32) -> Self {
        Self {
            rules,
            rng: Rng::new(seed.into()),
            corners: Cell::all()
                .filter(|cell| cell.row.max(cell.col) < rules.side as i64)
                .collect(),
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
        let placement = corners.find_map(|&corner| {
            let mut rotations = turned.rotations().iter();
            rotations.find_map(|&shape| self.rules.site(board, shape, corner))
        });
        placement.map_or(Move::Reject, Move::Place)
    }
}
