//! Pentocity's messages.

use std::sync::OnceLock;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::land::MIN_SIDE;
use super::{Cell, Kind, Land, Move, Pentocity, Placement, SIDE, Shape, Terrain};
use crate::games::wire::{Note, Wire, push_number};

/// What a bot sees on each turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct View {
    /// Requests rejected so far. The third rejection ends the standard game.
    pub rejections: u32,
    /// The building to place.
    #[cfg_attr(feature = "cli", schemars(with = "Request"))]
    pub request: Shape,
    /// `board[row][column]` is `.`, `R`, `F`, `#` (road), `W` or `P`.
    #[cfg_attr(feature = "cli", schemars(with = "Vec<String>"))]
    pub board: Land,
}

#[derive(Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
struct Request {
    kind: Kind,
    /// The shape's name, without its orientation.
    shape: &'static str,
    /// The cells as offered, sorted and moved to the origin.
    cells: &'static [Cell],
    /// The distinct orientations, clockwise from `cells`.
    rotations: Vec<&'static [Cell]>,
}

impl Serialize for Shape {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let request = Request {
            kind: self.kind(),
            shape: self.name(),
            cells: self.cells(),
            rotations: self.rotations().iter().map(|turn| turn.cells()).collect(),
        };
        request.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Offered {
            kind: Kind,
            cells: Vec<Cell>,
        }
        let Offered { kind, cells } = Offered::deserialize(deserializer)?;
        Self::from_cells(kind, &cells).ok_or_else(|| de::Error::custom("not a building's cells"))
    }
}

impl Serialize for Land {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let symbol = |terrain: Option<Terrain>| terrain.map_or('.', Terrain::symbol);
        let line = |row| String::from_iter(self.line(row).map(symbol));
        serializer.collect_seq((0..self.side()).map(line))
    }
}

impl<'de> Deserialize<'de> for Land {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let lines = Vec::<String>::deserialize(deserializer)?;
        let side = lines.len();
        if !(MIN_SIDE..=SIDE).contains(&side) || lines.iter().any(|line| line.len() != side) {
            return Err(de::Error::custom(
                "the board is not a square with a side from 10 to 50",
            ));
        }
        let mut land = Self::with_side(side);
        for (row, line) in (0..).zip(&lines) {
            for (col, symbol) in (0..).zip(line.bytes()).filter(|cell| cell.1 != b'.') {
                let mut all = Terrain::ALL.into_iter();
                let terrain = all
                    .find(|terrain| terrain.symbol() == char::from(symbol))
                    .ok_or_else(|| de::Error::custom("an unknown symbol on the board"))?;
                land.set(Cell::new(row, col), terrain);
            }
        }
        Ok(land)
    }
}

/// The board's JSON, kept up to date cell by cell so that a turn only copies it.
#[derive(Clone)]
pub(super) struct BoardText {
    bytes: [u8; (SIDE + 3) * SIDE],
    side: usize,
}

impl BoardText {
    pub(super) fn of(land: &Land) -> Self {
        let side = land.side();
        let mut bytes = [b'.'; _];
        // A line is its cells in quotes, and a comma.
        for line in bytes.chunks_exact_mut(side + 3) {
            (line[0], line[side + 1], line[side + 2]) = (b'"', b'"', b',');
        }
        bytes[side * (side + 3) - 1] = b']';
        let mut text = Self { bytes, side };
        for (cell, terrain) in land.filled() {
            text.set(cell, terrain);
        }
        text
    }

    #[inline]
    pub(super) fn set(&mut self, cell: Cell, terrain: Terrain) {
        self.bytes[cell.row as usize * (self.side + 3) + cell.col as usize + 1] =
            terrain.symbol() as u8;
    }
}

/// A bot's answer to a Pentocity turn. An empty list may be left out or be `null`.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub struct Answer {
    action: Action,
    /// The building's cells on the land, in any order.
    cells: Option<Vec<Cell>>,
    road: Option<Vec<Cell>>,
    water: Option<Vec<Cell>>,
    park: Option<Vec<Cell>>,
    note: Option<Note>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
// As an identifier, because serde would also read a plain enum from `{"place":null}`.
#[serde(variant_identifier, expecting = "the name of an action")]
#[serde(rename_all = "lowercase")]
enum Action {
    Place,
    Reject,
}

impl Wire for Pentocity {
    const MOVE_FIELDS: &'static [&'static str] = &["action", "cells", "road", "water", "park"];

    type Answer = Answer;

    fn write_view(&self, out: &mut Vec<u8>) {
        static REQUESTS: [OnceLock<Vec<u8>>; Shape::COUNT] =
            [const { OnceLock::new() }; Shape::COUNT];
        let request = REQUESTS[self.request.index()]
            .get_or_init(|| serde_json::to_vec(&self.request).expect("a request is plain data"));
        out.extend_from_slice(b"\"rejections\":");
        push_number(out, self.rejections);
        out.extend_from_slice(b",\"request\":");
        out.extend_from_slice(request);
        out.extend_from_slice(b",\"board\":[");
        let BoardText { bytes, side } = &self.board_text;
        out.extend_from_slice(&bytes[..side * (side + 3)]);
    }

    fn read_answer(answer: Answer) -> Result<(Move, Option<String>), String> {
        let chosen = match answer.action {
            Action::Reject => Move::Reject,
            Action::Place => Move::Place(Placement {
                cells: answer.cells.unwrap_or_default(),
                road: answer.road.unwrap_or_default(),
                water: answer.water.unwrap_or_default(),
                park: answer.park.unwrap_or_default(),
            }),
        };
        Ok((chosen, answer.note.map(|note| note.0)))
    }
}
