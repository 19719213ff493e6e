//! A game in the browser while it is played, by a bot or by a person.

mod person;
mod server;

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

pub use person::Person;
use server::Server;

use crate::games::FullGame;
use crate::games::scene::Artist;
use crate::process::{Interrupted, check_interrupt};
use crate::protocol::Prompt;
use crate::records::{Ending, LogHeader, TurnRecord};
use crate::referee::Observer;
use crate::reports::page::{Assets, ViewerPage, web};
use crate::reports::recording::{Recording, replay_json};
use crate::text;

/// How long a watched game waits for its page to be opened.
pub const WAIT_FOR_PAGE: Duration = Duration::from_secs(30);
/// How long the server outlives the game, if a page was opened but has not heard the end.
const WAIT_TO_TELL_THE_END: Duration = Duration::from_secs(3);
/// How often a wait looks for Ctrl-C.
const POLL: Duration = Duration::from_millis(20);

/// Shows a game to a browser. The server stops when this is dropped.
pub struct Broadcast<G: FullGame> {
    recording: Recording<G>,
    server: Server,
}

impl<G: FullGame> Broadcast<G> {
    /// For a game that a bot plays.
    pub fn to_watch(header: &LogHeader) -> Result<Self> {
        Ok(Self::start(header, false)?.0)
    }

    /// For a game that is played on the page.
    pub fn to_play(header: &LogHeader) -> Result<(Self, Person)> {
        Self::start(header, true)
    }

    fn start(header: &LogHeader, is_by_hand: bool) -> Result<(Self, Person)> {
        let game = G::new(&header.settings.rules)?;
        let scripts = [
            web!("desk.js"),
            G::Artist::new(&game).look().controls,
            web!("live.js"),
        ];
        let assets = Assets::new(&game, &[], &scripts);
        let title = format!("{}: {}", G::TITLE, text::printable(&header.bot));
        let recording = Recording::new(header.clone())?;
        let header = header.clone();
        let page = move |events: &str| {
            let (replay, next) = (replay_json(&header, events), events.len());
            let page = ViewerPage {
                title: &title,
                assets: &assets,
                data_id: "live",
                data: &format!(r#"{{"replay":{replay},"next":{next},"by_hand":{is_by_hand}}}"#),
            };
            page.to_string()
        };
        let (proposals, received) = mpsc::channel();
        let server = Server::start(Box::new(page), proposals)?;
        server.publish(recording.events(), false);
        Ok((Self { recording, server }, Person::new(received)))
    }

    pub fn address(&self) -> String {
        self.server.address()
    }

    /// Most games would be over before anyone could follow the link.
    pub fn wait_for_page(&self) -> Result<(), Interrupted> {
        wait_until(|| self.server.is_opened(), WAIT_FOR_PAGE)
    }

    /// Stops the server, once the page has all that it needs to go on as a replay.
    pub fn finish(self) {
        let is_done = || !self.server.is_opened() || self.server.has_told_the_end();
        // The game is over, so Ctrl-C only cuts this wait short.
        let _ = wait_until(is_done, WAIT_TO_TELL_THE_END);
    }
}

fn wait_until(is_ready: impl Fn() -> bool, patience: Duration) -> Result<(), Interrupted> {
    let deadline = Instant::now() + patience;
    while !is_ready() && Instant::now() < deadline {
        check_interrupt()?;
        thread::sleep(POLL);
    }
    Ok(())
}

impl<G: FullGame> Observer<G> for Broadcast<G> {
    fn asked(&mut self, game: &G, prompt: &Prompt<'_>) {
        self.recording.asked(game, prompt);
        self.server.publish(self.recording.events(), false);
    }

    // A new turn or the end follows at once, and the two are published together.
    fn judged(&mut self, game: &G, record: &TurnRecord<'_, G>) {
        self.recording.judged(game, record);
    }

    fn ended(&mut self, game: &G, ending: &Ending) {
        self.recording.ended(game, ending);
        self.server.publish(self.recording.events(), true);
    }
}
