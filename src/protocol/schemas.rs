//! The JSON Schemas of the protocol.

use schemars::{Schema, schema_for};

use super::{Message, answers};
use crate::games::FullGame;

/// The JSON Schemas of a game's lines, each with a name for its file.
pub fn schemas<G: FullGame>() -> [(String, Schema); 3] {
    [
        (
            format!("{}-message", G::NAME),
            schema_for!(Message<G::View>),
        ),
        (format!("{}-answer", G::NAME), schema_for!(G::Answer)),
        ("ready".into(), schema_for!(answers::Ready)),
    ]
}
