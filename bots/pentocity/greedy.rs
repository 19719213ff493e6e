//! Packs residences from the top and factories from the bottom, each at the first spot that works.

use tilejudge::bot::{Bot, Turn};
use tilejudge::games::pentocity::{Cell, Kind, Move, Pentocity, Variant, View};

pub struct Greedy {
    rules: Variant,
}

impl Greedy {
    pub fn new(rules: Variant) -> Self {
        Self { rules }
    }
}

impl Bot<Pentocity> for Greedy {
    fn play(&mut self, turn: &Turn<View>) -> Move {
        let View { board, request, .. } = &turn.view;
        let try_corner = |corner| {
            let mut rotations = request.rotations().iter();
            rotations.find_map(|&shape| self.rules.site(board, shape, corner))
        };
        let placement = match request.kind() {
            Kind::Residence => Cell::all().find_map(try_corner),
            Kind::Factory => Cell::all().rev().find_map(try_corner),
        };
        placement.map_or(Move::Reject, Move::Place)
    }
}
