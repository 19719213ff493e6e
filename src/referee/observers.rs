//! The observers that the referee itself needs, and ways to combine them.

use super::{Observer, end_message};
use crate::games::FullGame;
use crate::protocol::{self, Prompt, Start};
use crate::records::{Ending, LogWriter, TurnRecord};

impl<G: FullGame> Observer<G> for () {}

/// Writes the log, if one is wanted, and passes everything on.
impl<G: FullGame, Next: Observer<G> + ?Sized> Observer<G> for (Option<LogWriter<G>>, &mut Next) {
    fn started(&mut self, start: &Start) {
        self.1.started(start);
    }

    fn asked(&mut self, game: &G, prompt: &Prompt<'_>) {
        self.1.asked(game, prompt);
    }

    fn judged(&mut self, game: &G, record: &TurnRecord<'_, G>) {
        if let Some(log) = &mut self.0 {
            log.turn(record);
        }
        self.1.judged(game, record);
    }

    fn ended(&mut self, game: &G, ending: &Ending) {
        self.1.ended(game, ending);
    }
}

/// Collects every line that a bot is sent.
#[derive(Default)]
pub struct InputLines(pub Vec<u8>);

impl<G: FullGame> Observer<G> for InputLines {
    fn started(&mut self, start: &Start) {
        protocol::write_start(&mut self.0, start);
    }

    fn asked(&mut self, game: &G, prompt: &Prompt<'_>) {
        protocol::write_turn(&mut self.0, game, prompt);
    }

    fn ended(&mut self, _game: &G, ending: &Ending) {
        protocol::write_end(&mut self.0, end_message(ending));
    }
}
