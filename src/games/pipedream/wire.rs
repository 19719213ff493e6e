//! Pipe Dream's messages, and its cells in a log.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Grid, QUEUE_LENGTH, SIDE, SOURCE, Side, Tile};
use crate::games::wire::{Note, Whole, from_name, parse_number, push_number};

/// What a bot sees on each turn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct View {
    /// Actions taken so far.
    pub time: u32,
    /// The next five tiles, the current one first.
    pub queue: [Tile; QUEUE_LENGTH],
    /// `board[y][x]` is the tile there. On the wire a space is empty and `'` is the source.
    #[serde(serialize_with = "write_board", deserialize_with = "read_board")]
    #[schemars(with = "[String; SIDE]")]
    pub board: Grid<Option<Tile>>,
    /// `flooded[y][x]` is how many times ooze has entered the cell; 0 for the source.
    #[serde(serialize_with = "write_flooded", deserialize_with = "read_flooded")]
    #[schemars(with = "[String; SIDE]")]
    pub flooded: Grid<u8>,
    pub ooze: Ooze,
}

/// The cell that the ooze enters next, which may be off the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Ooze {
    pub x: i32,
    pub y: i32,
    /// The side that it enters by.
    pub from: Side,
    /// How many actions are left before it does.
    #[serde(rename = "in")]
    pub actions_left: u32,
}

/// An action. Each takes one unit of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub enum Move {
    Place {
        x: i32,
        y: i32,
    },
    Destroy {
        x: i32,
        y: i32,
    },
    #[default]
    Wait,
}

fn board_symbols(board: &Grid<Option<Tile>>) -> Grid<u8> {
    let mut symbols = board.map(|row| row.map(|tile| tile.map_or(' ', Tile::symbol) as u8));
    symbols[SOURCE.1 as usize][SOURCE.0 as usize] = b'\'';
    symbols
}

fn flooded_symbols(flooded: &Grid<u8>) -> Grid<u8> {
    flooded.map(|row| row.map(|count| b'0' + count))
}

fn write_grid<S: Serializer>(symbols: Grid<u8>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(symbols.iter().map(|row| String::from_utf8_lossy(row)))
}

fn write_board<S: Serializer>(board: &Grid<Option<Tile>>, out: S) -> Result<S::Ok, S::Error> {
    write_grid(board_symbols(board), out)
}

fn write_flooded<S: Serializer>(flooded: &Grid<u8>, out: S) -> Result<S::Ok, S::Error> {
    write_grid(flooded_symbols(flooded), out)
}

fn read_grid<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Grid<u8>, D::Error> {
    let mut symbols = Grid::default();
    for (row, line) in symbols
        .iter_mut()
        .zip(<[String; SIDE]>::deserialize(deserializer)?)
    {
        *row = line
            .as_bytes()
            .try_into()
            .map_err(|_| de::Error::custom("a row is not 7 long"))?;
    }
    Ok(symbols)
}

fn read_board<'de, D: Deserializer<'de>>(input: D) -> Result<Grid<Option<Tile>>, D::Error> {
    Ok(read_grid(input)?.map(|row| row.map(|symbol| Tile::from_symbol(symbol.into()))))
}

fn read_flooded<'de, D: Deserializer<'de>>(input: D) -> Result<Grid<u8>, D::Error> {
    Ok(read_grid(input)?.map(|row| row.map(|digit| digit.saturating_sub(b'0'))))
}

fn push_strings<const N: usize>(out: &mut Vec<u8>, strings: &[[u8; N]]) {
    for (index, string) in strings.iter().enumerate() {
        out.extend_from_slice(if index == 0 { b"[\"" } else { b",\"" });
        out.extend_from_slice(string);
        out.push(b'"');
    }
    out.push(b']');
}

pub(super) fn write_view(view: &View, out: &mut Vec<u8>) {
    out.extend_from_slice(b"\"time\":");
    push_number(out, view.time);
    out.extend_from_slice(b",\"queue\":");
    push_strings(out, &view.queue.map(|tile| [tile.symbol() as u8]));
    out.extend_from_slice(b",\"board\":");
    push_strings(out, &board_symbols(&view.board));
    out.extend_from_slice(b",\"flooded\":");
    push_strings(out, &flooded_symbols(&view.flooded));
    out.extend_from_slice(b",\"ooze\":");
    serde_json::to_writer(out, &view.ooze).expect("the ooze is plain data");
}

/// A bot's answer to a Pipe Dream turn. `place` and `destroy` need `x` and `y`.
#[derive(Deserialize, JsonSchema)]
pub struct Answer {
    #[serde(deserialize_with = "from_name")]
    action: Action,
    /// The column, from 0 at the left.
    x: Option<Whole>,
    /// The row, from 0 at the top.
    y: Option<Whole>,
    note: Option<Note>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Place,
    Destroy,
    Wait,
}

impl Action {
    fn at(self, x: Option<i64>, y: Option<i64>) -> Result<Move, String> {
        let narrow = |value: i64| value.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        match (self, x.map(narrow).zip(y.map(narrow))) {
            (Self::Wait, _) => Ok(Move::Wait),
            (Self::Place, Some((x, y))) => Ok(Move::Place { x, y }),
            (Self::Destroy, Some((x, y))) => Ok(Move::Destroy { x, y }),
            (_, None) => Err("place and destroy need whole numbers `x` and `y`".into()),
        }
    }
}

impl Answer {
    pub(super) fn split(self) -> Result<(Move, Option<String>), String> {
        let chosen = self.action.at(self.x.map(|x| x.0), self.y.map(|y| y.0))?;
        Ok((chosen, self.note.map(|note| note.0)))
    }
}

pub(super) const MOVE_FIELDS: &[&str] = &["action", "x", "y"];

pub(super) fn write_move_field(chosen: Move, field: usize, out: &mut Vec<u8>) {
    match (chosen, field) {
        (Move::Place { .. }, 0) => out.extend_from_slice(b"place"),
        (Move::Destroy { .. }, 0) => out.extend_from_slice(b"destroy"),
        (Move::Wait, 0) => out.extend_from_slice(b"wait"),
        (Move::Wait, _) => {}
        (Move::Place { x, y } | Move::Destroy { x, y }, _) => push_number(out, [x, y][field - 1]),
    }
}

pub(super) fn read_move_fields<'a>(field: impl Fn(usize) -> &'a [u8]) -> Result<Move, String> {
    let action = match field(0) {
        b"place" => Action::Place,
        b"destroy" => Action::Destroy,
        b"wait" if field(1).is_empty() && field(2).is_empty() => Action::Wait,
        b"wait" => return Err("a wait cannot have `x` or `y`".into()),
        _ => return Err("`action` must be place, destroy or wait".into()),
    };
    action.at(parse_number(field(1)), parse_number(field(2)))
}
