//! Pipe Dream's messages.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Grid, PipeDream, QUEUE_LENGTH, SIDE, SOURCE, Side, Tile};
use crate::games::wire::{Note, Whole, Wire};

/// What a bot sees on each turn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct View {
    /// Actions taken so far.
    pub time: u32,
    /// The next five tiles, the current one first.
    pub queue: [Tile; QUEUE_LENGTH],
    /// `board[y][x]` is the tile there. On the wire a space is empty and `'` is the source.
    #[serde(serialize_with = "write_board", deserialize_with = "read_board")]
    #[cfg_attr(feature = "cli", schemars(with = "[String; SIDE]"))]
    pub board: Grid<Option<Tile>>,
    /// `flooded[y][x]` is how many times ooze has entered the cell; 0 for the source.
    #[serde(serialize_with = "write_flooded", deserialize_with = "read_flooded")]
    #[cfg_attr(feature = "cli", schemars(with = "[String; SIDE]"))]
    pub flooded: Grid<u8>,
    pub ooze: Ooze,
}

/// The cell that the ooze enters next, which may be off the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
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

fn write_grid<S: Serializer>(symbols: Grid<u8>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(symbols.iter().map(|row| String::from_utf8_lossy(row)))
}

fn write_board<S: Serializer>(board: &Grid<Option<Tile>>, out: S) -> Result<S::Ok, S::Error> {
    let mut symbols = board.map(|row| row.map(|tile| tile.map_or(' ', Tile::symbol) as u8));
    symbols[SOURCE.1 as usize][SOURCE.0 as usize] = b'\'';
    write_grid(symbols, out)
}

fn write_flooded<S: Serializer>(flooded: &Grid<u8>, out: S) -> Result<S::Ok, S::Error> {
    write_grid(flooded.map(|row| row.map(|count| b'0' + count.min(9))), out)
}

fn read_grid<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Grid<u8>, D::Error> {
    let lines = <[String; SIDE]>::deserialize(deserializer)?;
    if lines.iter().any(|line| line.len() != SIDE) {
        return Err(de::Error::custom("a row is not 7 long"));
    }
    Ok(lines.map(|line| std::array::from_fn(|x| line.as_bytes()[x])))
}

fn read_board<'de, D: Deserializer<'de>>(input: D) -> Result<Grid<Option<Tile>>, D::Error> {
    Ok(read_grid(input)?.map(|row| row.map(|symbol| Tile::from_symbol(symbol.into()))))
}

fn read_flooded<'de, D: Deserializer<'de>>(input: D) -> Result<Grid<u8>, D::Error> {
    Ok(read_grid(input)?.map(|row| row.map(|digit| digit.saturating_sub(b'0'))))
}

/// A bot's answer to a Pipe Dream turn. `place` and `destroy` need `x` and `y`.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema), schemars(extend(
    "if" = {"properties": {"action": {"const": "wait"}}},
    "else" = {"required": ["x", "y"], "properties": {"x": {"type": "integer"}, "y": {"type": "integer"}}},
)))]
pub struct Answer {
    action: Action,
    /// The column, from 0 at the left.
    x: Option<Whole>,
    /// The row, from 0 at the top.
    y: Option<Whole>,
    note: Option<Note>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
// As an identifier, because serde would also read a plain enum from `{"place":null}`.
#[serde(variant_identifier, expecting = "the name of an action")]
#[serde(rename_all = "lowercase")]
pub(super) enum Action {
    Place,
    Destroy,
    Wait,
}

impl Action {
    pub(super) fn at(self, x: Option<i64>, y: Option<i64>) -> Result<Move, String> {
        let narrow = |value: i64| value.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        match (self, x.map(narrow).zip(y.map(narrow))) {
            (Self::Wait, _) => Ok(Move::Wait),
            (Self::Place, Some((x, y))) => Ok(Move::Place { x, y }),
            (Self::Destroy, Some((x, y))) => Ok(Move::Destroy { x, y }),
            (_, None) => Err("place and destroy need whole numbers `x` and `y`".into()),
        }
    }
}

impl Wire for PipeDream {
    const MOVE_FIELDS: &'static [&'static str] = &["action", "x", "y"];

    type Answer = Answer;

    fn write_view(&self, out: &mut Vec<u8>) {
        let view = serde_json::to_vec(&self.view).expect("a view is plain data");
        out.extend_from_slice(&view[1..view.len() - 1]);
    }

    fn read_answer(answer: Answer) -> Result<(Move, Option<String>), String> {
        let [x, y] = [answer.x, answer.y].map(|whole| Some(whole?.0));
        Ok((answer.action.at(x, y)?, answer.note.map(|note| note.0)))
    }
}
