//! How the land was used, which residences got bonuses, and what was rejected.

use serde_json::Value;

use super::{Cell, Kind, Land, Move, Pentocity, Rules, Shape, Terrain};
use crate::games::Token;
use crate::games::facts::Facts;

#[derive(Default)]
pub struct Tally {
    residences: u32,
    factories: u32,
    /// Residences that were beside a pond when they were built. A pond dug later earns nothing.
    with_pond: u32,
    with_field: u32,
    /// Each as `REQUEST@TURN`.
    rejected: Vec<String>,
}

impl Pentocity {
    fn cells_of(&self, terrain: Terrain) -> i32 {
        Cell::each_in(self.land.rows(terrain)).count() as i32
    }

    fn building_cells(&self) -> i32 {
        self.cells_of(Terrain::Residence) + self.cells_of(Terrain::Factory)
    }

    fn area(&self) -> i32 {
        self.land.side().pow(2) as i32
    }

    fn empty_cells(&self) -> i32 {
        self.area() - self.land.filled().count() as i32
    }
}

impl Facts for Pentocity {
    type Tally = Tally;

    fn count_turn(&self, tally: &mut Tally, turn: u32, request: Shape, made: Option<&Move>) {
        match (made, request.kind()) {
            (Some(Move::Place(_)), Kind::Factory) => tally.factories += 1,
            (Some(Move::Place(placement)), Kind::Residence) => {
                let is_beside = |is_amenity: fn(&Land, Cell) -> bool| {
                    let mut around = placement.cells.iter().flat_map(|cell| cell.neighbours());
                    around.any(|cell| is_amenity(&self.land, cell))
                };
                tally.residences += 1;
                tally.with_pond += u32::from(is_beside(Land::is_pond));
                tally.with_field += u32::from(is_beside(Land::is_field));
            }
            // An illegal move is a rejection only under `--on-illegal reject`.
            _ if self.rejections as usize > tally.rejected.len() => {
                tally.rejected.push(format!("{}@{turn}", request.token()));
            }
            _ => {}
        }
    }

    fn score_range(&self) -> Option<[i32; 2]> {
        // The cells of the smallest building that can earn a bonus.
        let smallest = match self.variant.base {
            Rules::Standard => 5,
            Rules::Columbia2016 => 1,
        };
        let bonuses = self.variant.pond_bonus + self.variant.field_bonus;
        Some([0, self.area() + self.area() / smallest * bonuses])
    }

    fn facts(&self, tally: &Tally) -> Vec<(&'static str, Value)> {
        let share = |count: u32| {
            let share = || (1e4 * f64::from(count) / f64::from(tally.residences)).round() / 1e4;
            Value::from((tally.residences > 0).then(share))
        };
        vec![
            ("building_cells", self.building_cells().into()),
            ("road_cells", self.cells_of(Terrain::Road).into()),
            ("water_cells", self.cells_of(Terrain::Water).into()),
            ("park_cells", self.cells_of(Terrain::Park).into()),
            ("empty_cells", self.empty_cells().into()),
            ("residences", tally.residences.into()),
            ("factories", tally.factories.into()),
            ("pond_share", share(tally.with_pond)),
            ("field_share", share(tally.with_field)),
            ("bonus_points", (self.score - self.building_cells()).into()),
            ("rejections", self.rejections.into()),
            ("rejected", tally.rejected.join(" ").into()),
            (
                "unreachable_cells",
                Cell::each_in(&self.land.unreachable()).count().into(),
            ),
        ]
    }

    /// Every cell would score a point under a building, so any other use of it loses one.
    fn score_parts(&self, _tally: &Tally) -> Vec<(&'static str, i32)> {
        let amenities = self.cells_of(Terrain::Water) + self.cells_of(Terrain::Park);
        vec![
            ("the land", self.area()),
            ("bonuses", self.score - self.building_cells()),
            ("land lost to roads", -self.cells_of(Terrain::Road)),
            ("land lost to water and parks", -amenities),
            ("land left empty", -self.empty_cells()),
        ]
    }
}
