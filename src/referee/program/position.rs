//! One game of a program. Its answers come from the program, from a log, or from both.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::answer::{Answer, Illegal, State};
use super::manifest::Legend;
use super::picture::{self, Painter};
use super::talk::Talk;
use crate::games::scene::{Art, Attempt, Frame};
use crate::games::wire::Note;
use crate::protocol::{self, BadAnswer, OnIllegal, SHARED_FIELDS};
use crate::records::{Column, LogReader, Refused};
use crate::referee::game::{Differs, Position, Row};
use crate::text;

/// `setup` and `opening`, the answer to `start`, are filled in the first row alone.
const LOG_COLUMNS: [&str; 5] = ["action", "move", "answer", "opening", "setup"];
const MAX_MOVE_BYTES: usize = 64 << 10;
const MAX_BYTES_OF_ALL_MOVES: usize = 4 << 20;
/// A page shows this much of a view or a move.
const SHOWN_CHARS: usize = 4000;

/// What a log needs of `game.toml`.
#[derive(Default, Serialize, Deserialize)]
pub struct Setup {
    pub parameters: Map<String, Value>,
    pub legend: Legend,
}

#[derive(Default)]
pub struct ProgramPosition {
    name: String,
    setup: Setup,
    /// `None` if the log alone is replayed.
    talk: Option<Talk>,
    /// The generator and the seed.
    deal: String,
    state: State,
    illegal: Option<Illegal>,
    turns: u32,
    bytes_of_moves: usize,
    /// The JSON of the chosen move, and of the program's answer to `start`.
    chosen: Vec<u8>,
    opening: Vec<u8>,
    /// The log's answer to the chosen move.
    logged: Option<Answer>,
    columns: Vec<Column>,
    painter: Painter,
}

impl ProgramPosition {
    pub fn blank(name: &str) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    pub fn begin(name: &str, setup: Setup, talk: Talk) -> Result<Self> {
        let mut position = Self {
            setup,
            deal: format!("{} {}", talk.generator, talk.seed),
            talk: Some(talk),
            ..Self::blank(name)
        };
        position.start()?;
        Ok(position)
    }

    /// Takes the start of the game from a log, or holds the program's start to the log's.
    pub fn follow(&mut self, log: &LogReader) -> Result<()> {
        self.columns = log.columns(&LOG_COLUMNS)?;
        let setup: Setup = serde_json::from_str(log.cell(self.columns[4]))
            .map_err(|error| log.error(format_args!("`setup` is damaged: {error}")))?;
        let opening = logged_answer(log, self.columns[3])?;
        if self.talk.is_none() {
            self.setup = setup;
            self.deal = format!("{} {}", log.header().generator, log.header().seed);
            self.take(opening);
            return Ok(());
        }
        for (key, logged) in &setup.parameters {
            if self.setup.parameters.get(key) != Some(logged) {
                let problem = format!("the parameter `{key}` is {logged}, but not in the game");
                bail!(Differs(problem));
            }
        }
        let live = Answer::read(&self.opening).map_err(anyhow::Error::msg)?;
        agree(&opening, &live, "`start`")
    }

    fn start(&mut self) -> Result<()> {
        let talk = self.talk.as_mut().context("add --game DIR to play it")?;
        let opening = talk.start(&self.setup.parameters)?;
        self.opening.clone_from(&talk.answer);
        (self.state, self.illegal) = (State::default(), None);
        (self.turns, self.bytes_of_moves) = (0, 0);
        self.take(opening);
        Ok(())
    }

    fn take(&mut self, answer: Answer) {
        match answer {
            Answer::Illegal(illegal) => self.illegal = Some(illegal),
            Answer::State(mut state) => {
                state.board = state.board.or(self.state.board.take());
                self.state = state;
            }
        }
    }

    fn board(&self) -> &[String] {
        self.state.board.as_deref().unwrap_or_default()
    }

    /// Gives a frame the board's changes, the view and the move, and the art if that `is_new`.
    fn paint(&mut self, frame: &mut Frame, is_new: bool) {
        let board = self.state.board.as_deref().unwrap_or_default();
        let has_grown = self.painter.draw(board, &self.setup.legend, frame);
        frame.program = Some(json!({
            "view": text::excerpt(self.state.view.as_bytes(), SHOWN_CHARS),
            "move": text::excerpt(&self.chosen, SHOWN_CHARS),
            "art": (is_new || has_grown).then(|| self.art()),
        }));
    }
}

fn logged_answer(log: &LogReader, column: Column) -> Result<Answer> {
    Answer::read(log.cell(column).as_bytes())
        .map_err(|problem| log.error(format_args!("`{}` is damaged: {problem}", column.name())))
}

fn agree(logged: &Answer, live: &Answer, asked: &str) -> Result<()> {
    for ((field, logged), (_, live)) in logged.fields().into_iter().zip(live.fields()) {
        if logged != live {
            let logged = text::excerpt(logged.to_string().as_bytes(), 200);
            let live = text::excerpt(live.to_string().as_bytes(), 200);
            let problem =
                format!("after {asked}, `{field}` is {logged}, but the game gives {live}");
            bail!(Differs(problem));
        }
    }
    Ok(())
}

impl Position for ProgramPosition {
    fn parameters(&self) -> Option<Map<String, Value>> {
        Some(self.setup.parameters.clone())
    }

    fn score(&self) -> i32 {
        self.state.score
    }

    fn end_reason(&self) -> Option<&str> {
        self.state.over.as_deref()
    }

    fn write_view(&self, out: &mut Vec<u8>) {
        if let [b'{', fields @ .., b'}'] = self.state.view.as_bytes() {
            out.extend_from_slice(fields.trim_ascii());
        }
    }

    fn read_answer(&mut self, line: &[u8]) -> Result<Option<String>, BadAnswer> {
        let mut fields: BTreeMap<Cow<'_, str>, &RawValue> = protocol::read_object(line)?;
        let note = fields.get("note").map_or("null", |note| note.get());
        let note: Option<Note> = serde_json::from_str(note)
            .map_err(|_| BadAnswer::new("bad_answer", "`note` must be a string"))?;
        fields.retain(|name, _| !SHARED_FIELDS.contains(&&**name));
        self.chosen.clear();
        serde_json::to_writer(&mut self.chosen, &fields).expect("JSON can be written again");
        // Between a value's parts this is only a space, but many readers end a line at it.
        self.chosen.retain(|&byte| byte != b'\r');
        if self.chosen.len() > MAX_MOVE_BYTES.min(MAX_BYTES_OF_ALL_MOVES - self.bytes_of_moves) {
            let (one, all) = (MAX_MOVE_BYTES >> 10, MAX_BYTES_OF_ALL_MOVES >> 20);
            let problem = format!("a move is over {one} KiB, or the game's moves over {all} MiB");
            return Err(BadAnswer::new("line_too_long", problem));
        }
        Ok(note.map(|note| note.0))
    }

    fn play(&mut self, _on_illegal: OnIllegal) -> Result<Option<Refused>> {
        let answer = match (&mut self.talk, self.logged.take()) {
            (None, logged) => logged.context("no move was chosen")?,
            (Some(talk), None) => talk.play(&self.chosen)?,
            (Some(talk), Some(logged)) => {
                let live = talk.play(&self.chosen)?;
                agree(&logged, &live, "the move")?;
                live
            }
        };
        self.take(answer);
        self.turns += 1;
        self.bytes_of_moves = (self.bytes_of_moves + self.chosen.len()).min(MAX_BYTES_OF_ALL_MOVES);
        Ok(self.illegal.as_ref().map(|illegal| Refused {
            rule: illegal.rule.clone(),
            message: illegal.message.clone(),
            illegal: true,
        }))
    }

    /// The parameters stay those of the first game.
    fn rewind(&mut self, _rules: &str) -> Result<()> {
        self.start()
    }

    fn chosen(&self) -> Vec<u8> {
        self.chosen.clone()
    }

    fn is_same_move(&self, answer: &[u8]) -> bool {
        let value = |json| serde_json::from_slice::<Value>(json).ok();
        answer == self.chosen || value(answer).is_some_and(|it| Some(it) == value(&self.chosen))
    }

    fn deal_so_far(&self) -> Vec<String> {
        vec![self.deal.clone()]
    }

    fn log_columns(&self) -> Vec<&'static str> {
        LOG_COLUMNS.into()
    }

    fn write_cell(&self, row: Row, column: usize, out: &mut Vec<u8>) {
        let is_first = self.turns == u32::from(row == Row::Move);
        match (LOG_COLUMNS[column], row, &self.talk) {
            ("action", Row::Move, _) => out.extend_from_slice(b"move"),
            ("move", Row::Move, _) => out.extend_from_slice(&self.chosen),
            ("answer", Row::Move, Some(talk)) => out.extend_from_slice(&talk.answer),
            ("opening", ..) if is_first => out.extend_from_slice(&self.opening),
            ("setup", ..) if is_first => {
                serde_json::to_writer(out, &self.setup).expect("a setup is plain data");
            }
            _ => {}
        }
    }

    fn read_row(&mut self, log: &LogReader) -> Result<()> {
        if log.row().is_end {
            return Ok(());
        }
        let chosen = log.cell(self.columns[1]).as_bytes();
        protocol::read_object::<serde::de::IgnoredAny>(chosen)
            .map_err(|bad| log.error(format_args!("`move` is damaged: {}", bad.problem)))?;
        // A new line in the cell would end the message early.
        chosen.clone_into(&mut self.chosen);
        self.chosen.retain(|&byte| byte != b'\n');
        self.logged = Some(logged_answer(log, self.columns[2])?);
        Ok(())
    }

    fn is_dealt_from_seed(&self) -> bool {
        self.talk.is_some()
    }

    fn draw(&self) -> String {
        picture::text(self.board(), &[])
    }

    fn draw_illegal(&self) -> String {
        let cells = self.illegal.as_ref().map_or(Vec::new(), Illegal::cells);
        let chosen = text::excerpt(&self.chosen, 300);
        format!("  move:   {chosen}\n") + &picture::text(self.board(), &cells)
    }

    fn art(&self) -> Art {
        self.painter.art(&self.name, &self.setup.legend)
    }

    fn draw_opening(&mut self) -> Frame {
        let mut frame = Frame::default();
        self.painter = Painter::default();
        self.paint(&mut frame, true);
        frame.changed = std::mem::take(&mut frame.laid);
        frame
    }

    fn draw_move(&mut self, frame: &mut Frame) -> Option<Attempt> {
        self.paint(frame, false);
        let illegal = self.illegal.as_ref()?;
        let attempt = Attempt {
            rule: illegal.rule.clone(),
            message: illegal.message.clone(),
            illegal: true,
            tried: Vec::new(),
            at_fault: illegal.cells(),
        };
        Some(attempt.near_board(self.painter.size.map(|side| side as i64)))
    }

    fn facts(&self) -> Vec<(String, Value)> {
        self.state.facts.clone()
    }
}
