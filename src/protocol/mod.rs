//! Protocol version 1: the messages that every game shares, and their lines.

mod answers;
mod lines;
mod messages;

pub use answers::{BadAnswer, misspelt_fields, read_answer, read_ready};
pub use lines::{Prompt, bot_seed, write_end, write_start, write_turn};
pub use messages::*;

use schemars::{Schema, schema_for};

use crate::games::Game;

/// The JSON Schemas of a game's lines, each with a name for its file.
pub fn schemas<G: Game>() -> [(String, Schema); 3] {
    [
        (
            format!("{}-message", G::NAME),
            schema_for!(Message<G::View>),
        ),
        (format!("{}-answer", G::NAME), schema_for!(G::Answer)),
        ("ready".into(), schema_for!(answers::Ready)),
    ]
}
