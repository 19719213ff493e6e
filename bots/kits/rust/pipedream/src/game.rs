//! Reads Pipe Dream's turns, and sends its moves.

use crate::json::{quote, Json};
use crate::protocol::{self, read_status, Referee, Status};
use crate::rules::{Action, Grid, Move, Rules, Side, Spot, State, SIDE};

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
    referee.serve("pipedream", |start, turn| {
        let (status, state) = (read_status(start, turn)?, read_state(start, turn)?);
        let answer: AnnotatedMove = choose_move(&Turn { status, state }).into();
        Some(answer.into_line(to_json))
    })
}

pub fn read_state(start: &Json, turn: &Json) -> Option<State> {
    let usual = Rules::STANDARD;
    let given = |key: &str, usual: i32| start["parameters"][key].value().unwrap_or(usual);
    let ooze = &turn["ooze"];
    let side = match ooze["from"].text()? {
        "up" => Side::Up,
        "down" => Side::Down,
        "left" => Side::Left,
        _ => Side::Right,
    };
    let (x, y) = (ooze["x"].value()?, ooze["y"].value()?);
    Some(State {
        rules: Rules {
            first_flow: given("first_flow", usual.first_flow),
            flow_period: given("flow_period", usual.flow_period),
            entry_points: given("entry_points", usual.entry_points),
            crossing_bonus: given("crossing_bonus", usual.crossing_bonus),
            destroy_cost: given("destroy_cost", usual.destroy_cost),
        },
        queue: turn["queue"].joined()?.chars().collect(),
        board: read_grid(&turn["board"])?.map(|row| row.map(char::from)),
        flooded: read_grid(&turn["flooded"])?.map(|row| row.map(|digit| digit - b'0')),
        ooze: Spot { x, y, side },
        ooze_in: ooze["in"].value()?,
        time: turn["time"].value()?,
        score: turn["score"].value()?,
        end_reason: None,
    })
}

fn read_grid(rows: &Json) -> Option<Grid<u8>> {
    let (cells, mut grid) = (rows.joined()?, Grid::default());
    for (row, line) in grid.iter_mut().zip(cells.as_bytes().chunks(SIDE as usize)) {
        *row = line.try_into().ok()?;
    }
    Some(grid)
}

pub fn to_json(Move { action, x, y, note }: &Move) -> String {
    let action = match action {
        Action::Place => "place",
        Action::Destroy => "destroy",
        Action::Wait => "wait",
    };
    let note = note.as_deref().map_or("null".to_owned(), quote);
    format!(r#"{{"action":"{action}","x":{x},"y":{y},"note":{note}}}"#)
}
