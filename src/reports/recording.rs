//! A game as the viewer takes it: a list of JSON events, for a replay or while it is played.
//!
//! An array holds the sprites on offer for the next turn, an object with `verb` is a turn (the
//! first is the opening position), one with `status` is the end, and one with `output` has what a
//! faulted bot wrote.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::page::inert;
use crate::games::FullGame;
use crate::games::scene::{Artist, Attempt, Frame};
use crate::protocol::Prompt;
use crate::records::{self, Ending, LogHeader, LogReader, TurnRecord};
use crate::referee::{self, Observer};
use crate::text;

/// Follows a game with its artist, and holds the picture of the latest turn.
pub struct FrameBuilder<G: FullGame> {
    pub artist: G::Artist,
    pub frame: Frame,
    pub refused: Option<Attempt>,
}

impl<G: FullGame> FrameBuilder<G> {
    pub fn new(game: &G) -> Self {
        let (mut artist, mut frame) = (G::Artist::new(game), Frame::default());
        artist.opening(game, &mut frame);
        Self {
            artist,
            frame,
            refused: None,
        }
    }

    pub fn draw(&mut self, game: &G, record: &TurnRecord<'_, G>) {
        let (item, chosen, refusal) = (record.dealt[0], record.chosen, record.refusal);
        self.frame.clear();
        self.artist
            .turn(game, item, chosen, refusal.is_some(), &mut self.frame);
        self.refused = refusal.map(|refusal| Attempt::new::<G>(game, item, chosen, refusal));
    }
}

/// What a move would do, before it is played.
#[derive(Default, Serialize)]
pub struct Preview {
    #[serde(flatten)]
    frame: Frame,
    points: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refused: Option<Attempt>,
}

/// The events of one game so far.
pub struct Recording<G: FullGame> {
    pub header: LogHeader,
    frame_builder: FrameBuilder<G>,
    /// JSON values, joined by commas.
    events: Vec<u8>,
    ending: Option<Ending>,
}

#[derive(Serialize)]
struct TurnEvent<'a> {
    #[serde(flatten)]
    frame: &'a Frame,
    #[serde(skip_serializing_if = "Option::is_none")]
    refused: &'a Option<Attempt>,
    score: i32,
    us: u64,
    #[serde(skip_serializing_if = "str::is_empty")]
    note: &'a str,
}

fn append(events: &mut Vec<u8>, event: &impl Serialize) {
    if !events.is_empty() {
        events.push(b',');
    }
    serde_json::to_writer(events, event).expect("an event is plain data");
}

impl<G: FullGame> Recording<G> {
    pub fn new(header: LogHeader) -> Result<Self> {
        let mut recording = Self {
            frame_builder: FrameBuilder::new(&G::new(&header.settings.rules)?),
            header,
            events: Vec::with_capacity(1 << 15),
            ending: None,
        };
        recording.append_turn(0, 0, "");
        Ok(recording)
    }

    /// Judges a log again. One that is damaged is an error.
    pub fn read(path: &Path) -> Result<Self> {
        let mut log = LogReader::open(path)?;
        check_game::<G>(&log)?;
        let mut recording = Self::new(log.header().clone()).map_err(|error| log.error(error))?;
        referee::replay(&mut log, &mut recording)?;
        recording.read_output(path);
        Ok(recording)
    }

    /// Adds what a faulted bot wrote, if that was kept beside its log.
    pub fn read_output(&mut self, log: &Path) {
        if let Some(ending) = self.ending().filter(|ending| ending.status.is_fault())
            && let Ok(output) = fs::read(records::stderr_path(log))
        {
            self.add_output(&ending.excerpt(&output));
        }
    }

    pub fn add_output(&mut self, lines: &[String]) {
        if !lines.is_empty() {
            append(&mut self.events, &serde_json::json!({ "output": lines }));
        }
    }

    /// Tries a move on a copy of `game`, which is the game as recorded so far.
    pub fn preview(&self, game: &G, chosen: &G::Move) -> Preview {
        let (mut after, item) = (game.clone(), game.dealt()[0]);
        let mut preview = Preview::default();
        match after.play(chosen) {
            Ok(()) => {
                let mut artist = self.frame_builder.artist.clone();
                artist.turn(&after, item, chosen, false, &mut preview.frame);
                preview.points = after.score() - game.score();
            }
            Err(refusal) => preview.refused = Some(Attempt::new(game, item, chosen, &refusal)),
        }
        preview
    }

    pub fn events(&self) -> &str {
        str::from_utf8(&self.events).expect("JSON is UTF-8")
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    pub fn into_json(self) -> String {
        replay_json(&self.header, self.events())
    }

    fn append_turn(&mut self, score: i32, us: u64, note: &str) {
        let FrameBuilder { frame, refused, .. } = &self.frame_builder;
        append(
            &mut self.events,
            &TurnEvent {
                frame,
                refused,
                score,
                us,
                note,
            },
        );
    }
}

impl<G: FullGame> Observer<G> for Recording<G> {
    fn asked(&mut self, game: &G, _prompt: &Prompt<'_>) {
        let sprites: Vec<u16> = game
            .dealt()
            .iter()
            .map(|&item| G::Artist::sprite_of(item))
            .collect();
        append(&mut self.events, &sprites);
    }

    fn judged(&mut self, game: &G, record: &TurnRecord<'_, G>) {
        self.frame_builder.draw(game, record);
        self.append_turn(
            record.score,
            record.time.as_micros() as u64,
            &text::printable(record.note),
        );
    }

    fn ended(&mut self, _game: &G, ending: &Ending) {
        let event = serde_json::json!({
            "status": ending.status,
            "reason": text::printable(&ending.reason),
            "message": text::printable(&ending.message),
            "us": ending.unanswered_time.as_micros() as u64,
        });
        append(&mut self.events, &event);
        self.ending = Some(ending.clone());
    }
}

pub fn check_game<G: FullGame>(log: &LogReader) -> Result<()> {
    let (path, game) = (log.path().display(), &log.header().game);
    ensure!(
        game == G::NAME,
        "{path} is a game of {game}, not of {}",
        G::NAME
    );
    Ok(())
}

/// A game's heading and events, as JSON that is safe in a page.
pub fn replay_json(header: &LogHeader, events: &str) -> String {
    let heading = serde_json::json!({
        "bot": text::printable(&header.bot),
        "generator": text::printable(&header.generator),
        "seed": header.seed.to_string(),
        "rules": header.settings.rules,
    });
    let heading = heading.to_string();
    [
        r#"{"heading":"#,
        &inert(&heading),
        r#","events":["#,
        &inert(events),
        "]}",
    ]
    .concat()
}
