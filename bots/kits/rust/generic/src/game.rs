//! Reads the game's turns, and sends its moves.

use crate::json::Json;
use crate::protocol::{read_status, Referee, Status};

const NAME: &str = "{game}";

#[allow(dead_code)] // A bot need not read every field.
#[derive(Clone, Debug)]
pub struct Turn<'a> {
    pub status: Status,
    /// The fields that the game shows you, and the score.
    pub view: &'a Json,
    /// The game's settings, which a variant may change.
    pub parameters: &'a Json,
}

pub fn play(referee: Referee, mut choose_move: impl FnMut(&Turn) -> Json) -> std::io::Result<()> {
    referee.serve(NAME, |start, view| {
        let turn = Turn {
            status: read_status(start, view)?,
            view,
            parameters: &start["parameters"],
        };
        Some(choose_move(&turn).to_string())
    })
}
