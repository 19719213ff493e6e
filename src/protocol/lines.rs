//! Writes the referee's lines.

use std::time::Duration;

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{End, Message, MoveError, Start};
use crate::games::wire::push_number;

/// What a turn tells a player besides the game's own state.
#[derive(Clone, Copy)]
pub struct Prompt<'a> {
    pub turn: u32,
    pub score: i32,
    /// What is left of the game's time.
    pub time_left: Option<Duration>,
    pub error: Option<&'a MoveError>,
}

/// The top 31 bits of the SHA-256 of the seed in decimal.
pub fn bot_seed(seed: u64) -> u32 {
    let hash = Sha256::digest(seed.to_string());
    u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]) >> 1
}

fn push_json(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(out, value).expect("messages are plain data");
}

pub fn write_start(out: &mut Vec<u8>, start: &Start) {
    push_json(out, &Message::<()>::Start(start.clone()));
    out.push(b'\n');
}

pub fn write_end(out: &mut Vec<u8>, end: End) {
    push_json(out, &Message::<()>::End(end));
    out.push(b'\n');
}

/// Writes what serde would for a [`Message::Turn`], without building one.
pub fn write_turn(out: &mut Vec<u8>, prompt: &Prompt<'_>, write_view: impl FnOnce(&mut Vec<u8>)) {
    out.extend_from_slice(b"{\"type\":\"turn\",\"turn\":");
    push_number(out, prompt.turn);
    out.extend_from_slice(b",\"score\":");
    push_number(out, prompt.score);
    out.extend_from_slice(b",\"time_left_ms\":");
    push_json(out, &prompt.time_left.map(|left| left.as_millis() as u64));
    out.push(b',');
    write_view(out);
    // The view may have no fields.
    out.pop_if(|last| *last == b',');
    if let Some(error) = prompt.error {
        out.extend_from_slice(b",\"error\":");
        push_json(out, error);
    }
    out.extend_from_slice(b"}\n");
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::pipedream::PipeDream;
    use crate::games::{Game, Wire};
    use crate::protocol::Turn;

    #[test]
    fn the_bot_seed_is_the_top_of_the_hash() {
        // The SHA-256 of "1" starts 6b86b273.
        assert_eq!(bot_seed(1), 0x6b86_b273 >> 1);
    }

    #[test]
    fn a_turn_is_written_as_its_wire_type_is() {
        let game = PipeDream::new("standard").unwrap();
        let error = MoveError {
            rule: "empty".into(),
            message: "a \"b\"".into(),
        };
        for (time_left_ms, error) in [(None, None), (Some(12), Some(error))] {
            let time_left = time_left_ms.map(Duration::from_millis);
            let mut line = Vec::new();
            let prompt = Prompt {
                turn: 3,
                score: 0,
                time_left,
                error: error.as_ref(),
            };
            write_turn(&mut line, &prompt, |out| game.write_view(out));
            let turn = Turn {
                time_left_ms,
                error,
                ..Turn::new(3, 0, game.view())
            };
            let expected = serde_json::to_string(&Message::Turn(turn)).unwrap() + "\n";
            assert_eq!(String::from_utf8(line).unwrap(), expected);
        }
    }
}
