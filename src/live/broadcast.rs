//! One game's page, and its events as they happen.

use std::path::Path;

use serde_json::json;

use super::{Server, rival};
use crate::protocol::Prompt;
use crate::records::{Ending, LogHeader, TurnRecord};
use crate::referee::{Observer, Position};
use crate::reports::page::{Assets, ViewerPage, web};
use crate::reports::recording::{Recording, replay_json};
use crate::text;
use crate::tournament::Played;

/// Shows a game to the server's pages.
pub struct Broadcast<'a> {
    pub server: &'a Server,
    recording: Recording,
    /// How many bytes of the recording's events the server has.
    published: usize,
}

impl<'a> Broadcast<'a> {
    /// Replaces the server's game.
    pub fn start(
        server: &'a Server,
        header: LogHeader,
        position: &mut dyn Position,
        is_by_hand: bool,
    ) -> Self {
        let (mut recording, art) = (Recording::default(), position.art());
        recording.open(position);
        let scripts = [
            web!("connection.js", "input.js", "desk.js"),
            art.look.controls,
            web!("live.js"),
        ];
        let assets = Assets::new(&art, &[web!("desk.css")], &scripts);
        let by_hand = json!(is_by_hand.then(|| json!({
            "lessons": art.lessons,
            "rival": rival::strongest_bot(&header.settings.rules).name,
        })));
        let title = format!("{}: {}", art.title, text::printable(&header.bot));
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
        Self {
            server,
            published: recording.events().len(),
            recording,
        }
    }

    /// Tells the pages that the game is saved in `folder`, and what a faulted bot wrote.
    pub fn saved(&mut self, folder: &Path, played: &Played) {
        let report = folder.join("report.html");
        let saved = match &*played.result.log {
            "" => format!(
                "{} has the score but no replay, because the log was not kept.",
                report.display()
            ),
            _ => format!("{} keeps this replay.", report.display()),
        };
        if let Some(fault) = &played.fault {
            self.recording.add_output(&fault.output);
        }
        self.publish();
        let event = json!({ "saved": text::printable(&saved) });
        self.server.publish(&format!(",{event}"));
    }

    fn publish(&mut self) {
        let events = self.recording.events();
        self.server.publish(&events[self.published..]);
        self.published = events.len();
    }
}

impl Observer for Broadcast<'_> {
    fn asked(&mut self, position: &dyn Position, prompt: &Prompt<'_>) {
        self.recording.asked(position, prompt);
        self.publish();
    }

    // A new turn or the end follows at once, and the two are published together.
    fn judged(&mut self, position: &mut dyn Position, record: &TurnRecord<'_>) {
        self.recording.judged(position, record);
    }

    fn ended(&mut self, position: &dyn Position, ending: &Ending) {
        self.recording.ended(position, ending);
        self.publish();
    }
}
