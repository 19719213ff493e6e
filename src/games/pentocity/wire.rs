//! Pentocity's messages, and its cells in a log.

use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Cell, Kind, Land, Move, Placement, SIDE, Shape, Terrain};
use crate::games::wire::{Note, from_name, push_number, take_number};

/// What a bot sees on each turn.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct View {
    /// Requests rejected so far. The third rejection ends the game.
    pub rejections: u32,
    /// The building to place.
    #[schemars(with = "Request")]
    pub request: Shape,
    /// `board[row][column]` is `.`, `R`, `F`, `#` (road), `W` or `P`.
    #[schemars(with = "Vec<String>")]
    pub board: Land,
}

#[derive(Serialize, JsonSchema)]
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
        let symbol = |row, col| self.get(Cell::new(row, col)).map_or('.', Terrain::symbol);
        let line = |row| (0..SIDE as i64).map(|col| symbol(row, col)).collect();
        serializer.collect_seq((0..SIDE as i64).map::<String, _>(line))
    }
}

impl<'de> Deserialize<'de> for Land {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let lines = Vec::<String>::deserialize(deserializer)?;
        if lines.len() != SIDE || lines.iter().any(|line| line.len() != SIDE) {
            return Err(de::Error::custom("the board is not 50 x 50"));
        }
        let mut land = Self::default();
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
pub(super) struct BoardText([[u8; SIDE + 3]; SIDE]);

impl BoardText {
    pub(super) fn empty() -> Self {
        let mut line = [b'.'; SIDE + 3];
        (line[0], line[SIDE + 1], line[SIDE + 2]) = (b'"', b'"', b',');
        let mut lines = [line; SIDE];
        lines[SIDE - 1][SIDE + 2] = b']';
        Self(lines)
    }

    #[inline]
    pub(super) fn set(&mut self, cell: Cell, terrain: Terrain) {
        self.0[cell.row as usize][cell.col as usize + 1] = terrain.symbol() as u8;
    }
}

pub(super) fn write_view(rejections: u32, request: Shape, board: &BoardText, out: &mut Vec<u8>) {
    static REQUESTS: [OnceLock<Vec<u8>>; Shape::COUNT] = [const { OnceLock::new() }; Shape::COUNT];
    let request = REQUESTS[request.index()]
        .get_or_init(|| serde_json::to_vec(&request).expect("a request is plain data"));
    out.extend_from_slice(b"\"rejections\":");
    push_number(out, rejections);
    out.extend_from_slice(b",\"request\":");
    out.extend_from_slice(request);
    out.extend_from_slice(b",\"board\":[");
    out.extend_from_slice(board.0.as_flattened());
}

/// A bot's answer to a Pentocity turn. An empty list may be left out or be `null`.
#[derive(Deserialize, JsonSchema)]
pub struct Answer {
    #[serde(deserialize_with = "from_name")]
    action: Action,
    /// The building's cells on the land, in any order.
    cells: Option<Vec<Cell>>,
    road: Option<Vec<Cell>>,
    water: Option<Vec<Cell>>,
    park: Option<Vec<Cell>>,
    note: Option<Note>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Place,
    Reject,
}

impl Answer {
    pub(super) fn split(self) -> (Move, Option<String>) {
        let chosen = match self.action {
            Action::Reject => Move::Reject,
            Action::Place => Move::Place(Placement {
                cells: self.cells.unwrap_or_default(),
                road: self.road.unwrap_or_default(),
                water: self.water.unwrap_or_default(),
                park: self.park.unwrap_or_default(),
            }),
        };
        (chosen, self.note.map(|note| note.0))
    }
}

pub(super) const MOVE_FIELDS: &[&str] = &["action", "cells", "road", "water", "park"];

/// Cells are written `r2c7 r3c7`, which no spreadsheet takes for a number or a date.
pub(super) fn write_move_field(chosen: &Move, field: usize, out: &mut Vec<u8>) {
    match (chosen, field) {
        (Move::Reject, 0) => out.extend_from_slice(b"reject"),
        (Move::Reject, _) => {}
        (Move::Place(_), 0) => out.extend_from_slice(b"place"),
        (Move::Place(placement), _) => {
            for (index, cell) in placement.lists()[field - 1].iter().enumerate() {
                out.extend_from_slice(if index == 0 { b"r" } else { b" r" });
                push_number(out, cell.row);
                out.push(b'c');
                push_number(out, cell.col);
            }
        }
    }
}

pub(super) fn read_move_fields<'a>(
    field: impl Fn(usize) -> &'a [u8],
    into: &mut Move,
) -> Result<(), String> {
    match field(0) {
        b"place" => {}
        b"reject" if (1..MOVE_FIELDS.len()).all(|index| field(index).is_empty()) => {
            *into = Move::Reject;
            return Ok(());
        }
        b"reject" => return Err("a rejection cannot have cells".into()),
        _ => return Err("`action` must be place or reject".into()),
    }
    if matches!(into, Move::Reject) {
        *into = Move::Place(Placement::default());
    }
    if let Move::Place(Placement {
        cells,
        road,
        water,
        park,
    }) = into
    {
        for (index, list) in (1..).zip([cells, road, water, park]) {
            read_cells(field(index), list).ok_or_else(|| {
                format!("`{}` must be cells such as r2c7 r3c7", MOVE_FIELDS[index])
            })?;
        }
    }
    Ok(())
}

#[inline]
fn read_cells(mut text: &[u8], cells: &mut Vec<Cell>) -> Option<()> {
    cells.clear();
    while !text.is_empty() {
        text = text.strip_prefix(b"r")?;
        let row = take_number(&mut text)?;
        text = text.strip_prefix(b"c")?;
        cells.push(Cell::new(row, take_number(&mut text)?));
        text = text.trim_ascii_start();
    }
    Some(())
}
