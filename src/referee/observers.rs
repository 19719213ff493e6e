//! The observers that the referee itself needs.

use super::{Observer, Position, Row, end_message, write_turn};
use crate::protocol::{self, Prompt, Start};
use crate::records::{Ending, LogWriter, TurnRecord};

impl Observer for LogWriter {
    fn judged(&mut self, position: &mut dyn Position, record: &TurnRecord<'_>) {
        self.turn(record, |column, out| {
            position.write_cell(Row::Move, column, out)
        });
    }

    fn ended(&mut self, position: &dyn Position, ending: &Ending) {
        let row = match ending.turns_sent > ending.turns {
            true => Row::Unanswered,
            false => Row::End,
        };
        self.end(ending, |column, out| position.write_cell(row, column, out));
    }
}

/// Collects every line that a bot is sent.
#[derive(Default)]
pub struct InputLines(pub Vec<u8>);

impl Observer for InputLines {
    fn started(&mut self, _position: &mut dyn Position, start: &Start) {
        protocol::write_start(&mut self.0, start);
    }

    fn asked(&mut self, position: &dyn Position, prompt: &Prompt<'_>) {
        write_turn(&mut self.0, position, prompt);
    }

    fn ended(&mut self, _position: &dyn Position, ending: &Ending) {
        protocol::write_end(&mut self.0, end_message(ending));
    }
}

/// Collects the moves, as JSON.
#[derive(Default)]
pub struct MoveList(pub Vec<Vec<u8>>);

impl Observer for MoveList {
    fn judged(&mut self, position: &mut dyn Position, _record: &TurnRecord<'_>) {
        self.0.push(position.chosen());
    }
}
