//! How far the ooze ran, and what the turns were spent on.

use serde_json::Value;

use super::{Move, PipeDream, SIDE, Tile};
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

    fn score_range(&self) -> Option<[i32; 2]> {
        let rules = &self.variant;
        let (period, cost) = (rules.flow_period as i32, rules.destroy_cost);
        // A second pass needs a cross off the edge, or else it leaves the grid and ends the game.
        let (cells, crosses) = (SIDE.pow(2) as i32 - 1, (SIDE - 2).pow(2) as i32);
        let (first, second) = (
            rules.entry_points,
            rules.entry_points + rules.crossing_bonus,
        );
        // Each entry buys `period` actions. A first entry needs one of them to place its tile,
        // and each destroyed tile needs two.
        let twice_the_loss = cost * rules.first_flow as i32
            + cells * (cost * (period - 1) - 2 * first).max(0)
            + crosses * (cost * period - 2 * second).max(0);
        Some([-twice_the_loss / 2, cells * first + crosses * second])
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
