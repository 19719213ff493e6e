//! Reads Pentocity's turns, and sends its moves.

use crate::json::{quote, Json};
use crate::protocol::{self, read_status, Referee, Status};
use crate::rules::{Action, Move, Request, Rules, State};

#[allow(dead_code)] // A bot need not read every field.
#[derive(Clone, Debug)]
pub struct Turn {
    pub status: Status,
    pub state: State,
}

/// Return this in place of a `Move`, to add metrics and marks.
pub type AnnotatedMove = protocol::Annotated<Move>;

pub fn play<A: Into<AnnotatedMove>>(
    referee: Referee,
    mut choose_move: impl FnMut(&Turn) -> A,
) -> std::io::Result<()> {
    referee.serve("pentocity", |start, turn| {
        let (status, state) = (read_status(start, turn)?, read_state(start, turn)?);
        let answer: AnnotatedMove = choose_move(&Turn { status, state }).into();
        Some(answer.into_line(to_json))
    })
}

pub fn read_state(start: &Json, turn: &Json) -> Option<State> {
    let (given, usual) = (&start["parameters"], Rules::STANDARD);
    Some(State {
        rules: Rules {
            is_columbia: start["rules"].text()?.split(':').next()? == "columbia-2016",
            side: given["side"].value().unwrap_or(usual.side),
            rejections: given["rejections"].value().unwrap_or(usual.rejections),
            pond_bonus: given["pond_bonus"].value().unwrap_or(usual.pond_bonus),
            field_bonus: given["field_bonus"].value().unwrap_or(usual.field_bonus),
            ring_road: given["ring_road"].value().unwrap_or(usual.ring_road),
        },
        request: Request::named(turn["request"]["shape"].text()?)?,
        board: turn["board"].joined()?.into_bytes(),
        score: turn["score"].value()?,
        rejections: turn["rejections"].value()?,
    })
}

pub fn to_json(chosen: &Move) -> String {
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
