//! How far the ooze ran, and what the turns were spent on.

use serde_json::Value;

use super::{Move, PipeDream, Tile};
use crate::games::facts::Facts;

#[derive(Default)]
pub struct Tally {
    placed: i32,
    destroys: i32,
    waits: i32,
    refused: i32,
}

impl PipeDream {
    fn crossings(&self) -> i32 {
        self.cells_entered(2)
    }

    fn entries(&self) -> i32 {
        self.cells_entered(1) + self.crossings()
    }
}

impl Facts for PipeDream {
    type Tally = Tally;

    fn count_turn(&self, tally: &mut Tally, _turn: u32, _tile: Tile, made: Option<&Move>) {
        match made {
            Some(Move::Place { .. }) => tally.placed += 1,
            Some(Move::Destroy { .. }) => tally.destroys += 1,
            Some(Move::Wait) => tally.waits += 1,
            None => tally.refused += 1,
        }
    }

    fn facts(&self, tally: &Tally) -> Vec<(&'static str, Value)> {
        let dry_tiles = tally.placed - tally.destroys - self.cells_entered(1);
        vec![
            ("entries", self.entries().into()),
            ("crossings", self.crossings().into()),
            ("destroys", tally.destroys.into()),
            ("wasted_turns", tally.refused.into()),
            ("waits", tally.waits.into()),
            ("dry_tiles", dry_tiles.into()),
        ]
    }

    fn score_parts(&self, tally: &Tally) -> Vec<(&'static str, i32)> {
        vec![
            ("entries", self.entries() * self.variant.entry_points),
            ("crossings", self.crossings() * self.variant.crossing_bonus),
            ("destroys", -tally.destroys * self.variant.destroy_cost),
        ]
    }
}
