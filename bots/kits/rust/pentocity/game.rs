//! Pentocity's turns and moves.
#![allow(dead_code)] // A bot need not read every field.

use crate::json::{quote, Json};
use crate::protocol::{serve, Status};

pub const SIDE: i32 = 50;

/// `[row, column]`, from `[0, 0]` at the top left.
pub type Cell = [i32; 2];

#[derive(Clone, Debug)]
pub struct Turn {
    pub status: Status,
    /// The third ends the game.
    pub rejections: u32,
    /// If not, the request is a residence.
    pub is_factory: bool,
    /// Its name, such as `Lm` or `3x4`.
    pub shape: String,
    /// Its orientations, each sorted and at the origin.
    pub rotations: Vec<Vec<Cell>>,
    /// `board[row][column]` is one of `.`, `R`, `F`, `#` (road), `W` and `P`.
    pub board: Vec<Vec<char>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Action {
    Place,
    #[default]
    Reject,
}

#[derive(Clone, Debug, Default)]
pub struct Move {
    pub action: Action,
    /// The building, on the land.
    pub cells: Vec<Cell>,
    pub road: Vec<Cell>,
    pub water: Vec<Cell>,
    pub park: Vec<Cell>,
    /// Shown in the log and the replay.
    pub note: Option<String>,
}

pub fn play(mut choose_move: impl FnMut(&Turn) -> Move) -> std::io::Result<()> {
    serve("pentocity", |status, turn| {
        Some(to_json(&choose_move(&read_turn(status, turn)?)))
    })
}

fn read_turn(status: Status, turn: &Json) -> Option<Turn> {
    let request = &turn["request"];
    let cell = |pair: &Json| Cell::try_from(pair.list(Json::number)?).ok();
    Some(Turn {
        status,
        rejections: turn["rejections"].number()?,
        is_factory: request["kind"].text()? == "factory",
        shape: request["shape"].text()?.to_owned(),
        rotations: request["rotations"].list(|cells| cells.list(cell))?,
        board: turn["board"].grid()?,
    })
}

fn to_json(chosen: &Move) -> String {
    let action = match chosen.action {
        Action::Place => "place",
        Action::Reject => "reject",
    };
    let note = chosen.note.as_deref().map_or("null".to_owned(), quote);
    format!(
        r#"{{"action":"{action}","cells":{:?},"road":{:?},"water":{:?},"park":{:?},"note":{note}}}"#,
        chosen.cells, chosen.road, chosen.water, chosen.park
    )
}
