//! Pipe Dream's turns and moves.
#![allow(dead_code)] // A bot need not read every field.

use crate::json::{quote, Json};
use crate::protocol::{serve, Status};

pub const SIDE: i32 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Up,
    Down,
    Left,
    Right,
}

/// A cell, which may be off the grid, and the side by which the ooze enters it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    pub x: i32,
    pub y: i32,
    pub side: Side,
}

#[derive(Clone, Debug)]
pub struct Turn {
    pub status: Status,
    pub time: u32,
    /// Five tiles of `+ | - q e c z`, the current one first.
    pub queue: Vec<char>,
    /// `board[y][x]` is a tile, a space, or `'` for the source.
    pub board: Vec<Vec<char>>,
    /// `flooded[y][x]` is a digit: how often ooze has entered the cell.
    pub flooded: Vec<Vec<char>>,
    /// Where the ooze goes next.
    pub ooze: Spot,
    /// The actions left before it does.
    pub ooze_in: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Place { x: i32, y: i32 },
    Destroy { x: i32, y: i32 },
    Wait,
}

#[derive(Clone, Debug)]
pub struct Move {
    pub action: Action,
    /// Shown in the log and the replay.
    pub note: Option<String>,
}

impl From<Action> for Move {
    fn from(action: Action) -> Self {
        Move { action, note: None }
    }
}

pub fn play(mut choose_move: impl FnMut(&Turn) -> Move) -> std::io::Result<()> {
    serve("pipedream", |status, turn| {
        Some(to_json(&choose_move(&read_turn(status, turn)?)))
    })
}

fn read_turn(status: Status, turn: &Json) -> Option<Turn> {
    let ooze = &turn["ooze"];
    let side = match ooze["from"].text()? {
        "up" => Side::Up,
        "down" => Side::Down,
        "left" => Side::Left,
        _ => Side::Right,
    };
    Some(Turn {
        status,
        time: turn["time"].number()?,
        queue: turn["queue"].grid()?.concat(),
        board: turn["board"].grid()?,
        flooded: turn["flooded"].grid()?,
        ooze: Spot {
            x: ooze["x"].number()?,
            y: ooze["y"].number()?,
            side,
        },
        ooze_in: ooze["in"].number()?,
    })
}

fn to_json(chosen: &Move) -> String {
    let action = match chosen.action {
        Action::Place { x, y } => format!(r#""place","x":{x},"y":{y}"#),
        Action::Destroy { x, y } => format!(r#""destroy","x":{x},"y":{y}"#),
        Action::Wait => r#""wait""#.to_owned(),
    };
    let note = chosen.note.as_deref().map_or("null".to_owned(), quote);
    format!(r#"{{"action":{action},"note":{note}}}"#)
}
