//! A game as the viewer takes it: a list of JSON events, for a replay or while it is played.
//!
//! An array holds the sprites on offer for the next turn, an object with `verb` is a turn (the
//! first is the opening position), one with `status` is the end, and one with `output` has what a
//! faulted bot wrote.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Serialize;

use super::page::inert;
use crate::games::scene::{Attempt, Frame};
use crate::protocol::{self, Mark, Prompt, Start};
use crate::records::{self, Ending, LogHeader, TurnRecord};
use crate::referee::{Observer, Position};
use crate::text;

/// The events of one game so far.
#[derive(Default)]
pub struct Recording {
    /// JSON values, joined by commas.
    events: Vec<u8>,
}

#[derive(Serialize)]
struct TurnEvent<'a> {
    #[serde(flatten)]
    frame: &'a Frame,
    #[serde(skip_serializing_if = "Option::is_none")]
    refused: Option<Attempt>,
    score: i32,
    us: u64,
    #[serde(skip_serializing_if = "str::is_empty")]
    note: &'a str,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    metrics: BTreeMap<String, serde_json::Number>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    marks: Vec<Mark>,
}

fn append(events: &mut Vec<u8>, event: &impl Serialize) {
    if !events.is_empty() {
        events.push(b',');
    }
    serde_json::to_writer(events, event).expect("an event is plain data");
}

impl Recording {
    /// Adds the opening position.
    pub fn open(&mut self, position: &mut dyn Position) {
        let opening = TurnEvent {
            frame: &position.draw_opening(),
            refused: None,
            score: position.score(),
            us: 0,
            note: "",
            metrics: BTreeMap::new(),
            marks: Vec::new(),
        };
        append(&mut self.events, &opening);
    }

    /// Adds what a faulted bot wrote, if that was kept beside its log.
    pub fn read_output(&mut self, log: &Path, ending: &Ending) {
        if ending.status.is_fault()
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

    pub fn events(&self) -> &str {
        str::from_utf8(&self.events).expect("JSON is UTF-8")
    }
}

impl Observer for Recording {
    fn started(&mut self, position: &mut dyn Position, _start: &Start) {
        self.open(position);
    }

    fn asked(&mut self, position: &dyn Position, _prompt: &Prompt<'_>) {
        append(&mut self.events, &position.offer());
    }

    fn judged(&mut self, position: &mut dyn Position, record: &TurnRecord<'_>) {
        let mut frame = Frame::default();
        let event = TurnEvent {
            refused: position.draw_move(&mut frame),
            frame: &frame,
            score: record.score,
            us: record.time.as_micros() as u64,
            note: &text::printable(record.note),
            // A log may have been edited, so these are checked again.
            metrics: protocol::read_metrics(record.metrics.as_bytes(), &mut None),
            marks: protocol::read_marks(record.marks.as_bytes(), &mut None),
        };
        append(&mut self.events, &event);
    }

    fn ended(&mut self, _position: &dyn Position, ending: &Ending) {
        let event = serde_json::json!({
            "status": ending.status,
            "reason": text::printable(&ending.reason),
            "message": text::printable(&ending.message),
            "us": ending.unanswered_time.as_micros() as u64,
        });
        append(&mut self.events, &event);
    }
}

/// A game's heading and events, as JSON that is safe in a page.
pub fn replay_json(header: &LogHeader, events: &str) -> String {
    let heading = serde_json::json!({
        "bot": text::printable(&header.bot),
        "generator": text::printable(&header.generator),
        "seed": header.seed.to_string(),
        "rules": header.settings.rules,
    });
    let heading = inert(&heading.to_string()).into_owned();
    format!(r#"{{"heading":{heading},"events":[{}]}}"#, inert(events))
}
