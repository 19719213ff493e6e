//! The JSON Schemas of the protocol.

use schemars::{Schema, schema_for};

use super::{Message, annotations, answers};
use crate::games::FullGame;

/// The JSON Schemas of a game's lines, each with a name for its file.
pub fn schemas<G: FullGame>() -> [(String, Schema); 3] {
    let mut answer = schema_for!(G::Answer);
    let shared = schema_for!(annotations::Fields).to_value();
    for field in ["metrics", "marks"] {
        answer.ensure_object()["properties"][field] = shared["properties"][field].clone();
    }
    [
        (
            format!("{}-message", G::NAME),
            schema_for!(Message<G::View>),
        ),
        (format!("{}-answer", G::NAME), answer),
        ("ready".into(), schema_for!(answers::Ready)),
    ]
}
