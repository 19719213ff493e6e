//! One game's page, and its events as they happen.

use std::cell::{Cell, RefCell};
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::{Server, rival};
use crate::games::FullGame;
use crate::games::scene::Artist;
use crate::protocol::Prompt;
use crate::records::{Ending, LogHeader, TurnRecord};
use crate::referee::Observer;
use crate::reports::page::{Assets, ViewerPage, web};
use crate::reports::recording::{Preview, Recording, replay_json};
use crate::text;
use crate::tournament::Played;

/// Shows a game to the server's pages.
pub struct Broadcast<'a, G: FullGame> {
    pub server: &'a Server,
    /// The referee adds to it as an observer, and a person's previews read it in between.
    recording: RefCell<Recording<G>>,
    /// How many bytes of the recording's events the server has.
    published: Cell<usize>,
}

impl<'a, G: FullGame> Broadcast<'a, G> {
    /// Replaces the server's game.
    pub fn start(server: &'a Server, header: LogHeader, is_by_hand: bool) -> Result<Self> {
        let recording = Recording::<G>::new(header.clone())?;
        let game = G::new(&header.settings.rules)?;
        let artist = G::Artist::new(&game);
        let scripts = [
            web!("connection.js", "input.js", "desk.js"),
            artist.look().controls,
            web!("live.js"),
        ];
        let assets = Assets::new(&game, &[web!("desk.css")], &scripts);
        let by_hand = json!(is_by_hand.then(|| json!({
            "lessons": artist.lessons(),
            "rival": rival::strongest_bot(&header.settings.rules).name,
        })));
        let title = format!("{}: {}", G::TITLE, text::printable(&header.bot));
        let page = move |events: &str, next: usize| {
            let replay = replay_json(&header, events);
            let page = ViewerPage {
                title: &title,
                assets: &assets,
                data_id: "live",
                data: &format!(r#"{{"replay":{replay},"next":{next},"by_hand":{by_hand}}}"#),
            };
            page.to_string()
        };
        server.start_game(Box::new(page), recording.events());
        Ok(Self {
            server,
            published: recording.events().len().into(),
            recording: recording.into(),
        })
    }

    /// Tells the pages that the game is saved in `folder`, and what a faulted bot wrote.
    pub fn saved(&self, folder: &Path, played: &Played) {
        let report = folder.join("report.html");
        let saved = match &*played.result.log {
            "" => format!(
                "{} has the score but no replay, because the log was not kept.",
                report.display()
            ),
            _ => format!("{} keeps this replay.", report.display()),
        };
        if let Some(fault) = &played.fault {
            self.recording.borrow_mut().add_output(&fault.output);
        }
        self.publish();
        let event = json!({ "saved": text::printable(&saved) });
        self.server.publish(&format!(",{event}"));
    }

    pub(super) fn preview(&self, game: &G, chosen: &G::Move) -> Preview {
        self.recording.borrow().preview(game, chosen)
    }

    fn publish(&self) {
        let recording = self.recording.borrow();
        let events = recording.events();
        self.server
            .publish(&events[self.published.replace(events.len())..]);
    }
}

impl<G: FullGame> Observer<G> for &Broadcast<'_, G> {
    fn asked(&mut self, game: &G, prompt: &Prompt<'_>) {
        self.recording.borrow_mut().asked(game, prompt);
        self.publish();
    }

    // A new turn or the end follows at once, and the two are published together.
    fn judged(&mut self, game: &G, record: &TurnRecord<'_, G>) {
        self.recording.borrow_mut().judged(game, record);
    }

    fn ended(&mut self, game: &G, ending: &Ending) {
        self.recording.borrow_mut().ended(game, ending);
        self.publish();
    }
}
