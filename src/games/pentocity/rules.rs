//! The rule sets, what a move is, and the verdicts on one.

use std::fmt;

use serde::Serialize;

use super::{Cell, Shape, Terrain};

/// A rule set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rules {
    #[default]
    Standard,
    /// As the 2016 course's simulator judged: factories get bonuses too, and a building beside
    /// the outermost ring has its road.
    Columbia2016,
}

impl Rules {
    /// The rule set of that name. A variant is none of them: read it with [`Variant::parse`](super::Variant::parse).
    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "standard" => Some(Self::Standard),
            "columbia-2016" => Some(Self::Columbia2016),
            _ => None,
        }
    }
}

/// A building's cells, and whatever is laid with it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Placement {
    pub cells: Vec<Cell>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub road: Vec<Cell>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub water: Vec<Cell>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub park: Vec<Cell>,
}

impl Placement {
    /// The building alone, with the top left of its bounding box at `corner`.
    pub fn of(shape: Shape, corner: Cell) -> Self {
        Self {
            cells: shape.cells_at(corner).collect(),
            ..Self::default()
        }
    }

    #[inline]
    pub(super) fn lists(&self) -> [&[Cell]; 4] {
        [&self.cells, &self.road, &self.water, &self.park]
    }

    /// Every cell of the move, with the terrain that it lays there.
    #[inline]
    pub(super) fn laid(&self, request: Shape) -> impl Iterator<Item = (Cell, Terrain)> {
        let building = Terrain::of(request.kind());
        let terrains = [building, Terrain::Road, Terrain::Water, Terrain::Park];
        let lists = self.lists().into_iter().zip(terrains);
        lists.flat_map(|(cells, terrain)| cells.iter().map(move |&cell| (cell, terrain)))
    }
}

/// A bot's answer to a request.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub enum Move {
    Place(Placement),
    #[default]
    Reject,
}

/// What a legal placement scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Earnings {
    /// A point for each cell of the building.
    pub cells: i32,
    /// Whether it got the bonus for a pond.
    pub pond: bool,
    /// Whether it got the bonus for a field.
    pub field: bool,
    /// The points for the pond and the field together.
    pub bonus: i32,
}

impl Earnings {
    pub fn points(self) -> i32 {
        self.cells + self.bonus
    }
}

/// The rules of a placement, in the order in which they are checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rule {
    WrongShape,
    OutOfBounds,
    Occupied,
    RoadDisconnected,
    FactoryBesideResidence,
    NoRoad,
}

impl Rule {
    /// The name used in the protocol and in logs.
    pub fn name(self) -> &'static str {
        match self {
            Self::WrongShape => "wrong_shape",
            Self::OutOfBounds => "out_of_bounds",
            Self::Occupied => "occupied",
            Self::RoadDisconnected => "road_disconnected",
            Self::FactoryBesideResidence => "factory_beside_residence",
            Self::NoRoad => "no_road",
        }
    }
}

/// The first rule that a placement breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation {
    pub rule: Rule,
    pub request: Shape,
    /// The cells at fault.
    pub cells: Vec<Cell>,
    /// Whether the first cell at fault was empty before the move.
    pub(super) was_empty: bool,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, name) = (self.request.kind(), self.request.name());
        let Some(first) = self.cells.first() else {
            return write!(f, "the move has no cells for the {kind} {name}");
        };
        match self.rule {
            Rule::WrongShape => write!(
                f,
                "the cells at {first} are not a rotation of the {kind} {name}"
            ),
            Rule::OutOfBounds => write!(f, "{first} is off the land"),
            Rule::Occupied if self.was_empty => write!(f, "{first} is named twice in the move"),
            Rule::Occupied => write!(f, "{first} is not empty"),
            Rule::RoadDisconnected => {
                write!(f, "the road at {first} is not joined to the outermost ring")
            }
            Rule::FactoryBesideResidence => write!(
                f,
                "the {kind} at {first} would put a factory beside a residence"
            ),
            Rule::NoRoad => write!(f, "the {kind} at {first} is not beside a road"),
        }
    }
}

impl std::error::Error for Violation {}
