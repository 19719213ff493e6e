//! Packs residences from the top and factories from the bottom, each at the first spot that works.

use tilejudge::bot::{Bot, Start, Turn};
use tilejudge::games::pentocity::{Cell, Kind, Move, Pentocity, Rules, View};

use super::siting::place_at;

pub struct Greedy {
    rules: Rules,
}

impl Greedy {
    pub fn new(start: &Start) -> Self {
        Self {
            rules: Rules::from_name(&start.rules).unwrap_or_default(),
        }
    }
}

impl Bot<Pentocity> for Greedy {
    fn play(&mut self, turn: &Turn<View>) -> Move {
        let View { board, request, .. } = &turn.view;
        let try_corner = |corner| place_at(board, self.rules, *request, corner);
        let placement = match request.kind() {
            Kind::Residence => Cell::all().find_map(try_corner),
            Kind::Factory => Cell::all().rev().find_map(try_corner),
        };
        placement.map_or(Move::Reject, Move::Place)
    }
}
