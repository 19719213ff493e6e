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
use crate::games::scene::{Attempt, Frame};
use crate::games::wire::Note;
use crate::protocol::{self, BadAnswer, OnIllegal};
use crate::records::{Column, LogReader, Refused};
use crate::referee::game::{Art, Differs, Position};
use crate::text;

/// `setup` and `opening`, the answer to `start`, are filled in the first row alone.
pub const LOG_COLUMNS: [&str; 5] = ["action", "move", "answer", "opening", "setup"];
const MAX_MOVE_BYTES: usize = 64 << 10;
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
    /// The JSON of the chosen move, of the answer to it, and of the answer to `start`.
    chosen: Vec<u8>,
    answer: Vec<u8>,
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
        let deal = format!("{} {}", talk.generator, talk.seed);
        let mut position = Self {
            setup,
            deal,
            talk: Some(talk),
            ..Self::blank(name)
        };
        position.start()?;
        Ok(position)
    }

    /// The first position of a log. `live` is that of the same deal, if the program is at hand.
    pub fn begin_logged(log: &LogReader, live: Option<Self>) -> Result<Self> {
        let (header, columns) = (log.header(), log.columns(&LOG_COLUMNS)?);
        let setup: Setup = serde_json::from_str(log.cell(columns[4]))
            .map_err(|error| log.error(format_args!("`setup` is damaged: {error}")))?;
        let opening = logged_answer(log, columns[3])?;
        let Some(live) = live else {
            let mut position = Self {
                setup,
                columns,
                deal: format!("{} {}", header.generator, header.seed),
                ..Self::blank(&header.game)
            };
            position.take(opening);
            return Ok(position);
        };
        if let Some((key, logged)) = (setup.parameters.iter())
            .find(|(key, value)| live.setup.parameters.get(*key) != Some(value))
        {
            bail!(Differs(format!(
                "the parameter `{key}` is {logged}, but not in the game"
            )));
        }
        agree(
            &opening,
            &Answer::read(&live.opening).map_err(anyhow::Error::msg)?,
            "`start`",
        )?;
        Ok(Self { columns, ..live })
    }

    fn start(&mut self) -> Result<()> {
        let talk = self
            .talk
            .as_mut()
            .context("playing it needs the game: add --game DIR")?;
        let opening = talk.start(&self.setup.parameters, &mut self.opening)?;
        (self.state, self.illegal, self.turns) = (State::default(), None, 0);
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
        let [view, chosen] =
            [self.state.view.as_bytes(), &self.chosen].map(|json| text::excerpt(json, SHOWN_CHARS));
        frame.program = Some(
            json!({"view": view, "move": chosen, "art": (is_new || has_grown).then(|| self.art())}),
        );
    }
}

fn logged_answer(log: &LogReader, column: Column) -> Result<Answer> {
    Answer::read(log.cell(column).as_bytes())
        .map_err(|problem| log.error(format_args!("`{}` is damaged: {problem}", column.name())))
}

fn agree(logged: &Answer, live: &Answer, asked: &str) -> Result<()> {
    let Some((field, logged, live)) = logged.difference(live) else {
        return Ok(());
    };
    let [logged, live] = [logged, live].map(|it| text::excerpt(it.to_string().as_bytes(), 200));
    bail!(Differs(format!(
        "after {asked}, `{field}` is {logged}, but the game gives {live}"
    )))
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
        let view = self.state.view.as_bytes();
        out.extend_from_slice(
            view.get(1..view.len().saturating_sub(1))
                .unwrap_or_default()
                .trim_ascii(),
        );
    }

    fn read_answer(&mut self, line: &[u8]) -> Result<Option<String>, BadAnswer> {
        let mut fields: BTreeMap<Cow<'_, str>, &RawValue> = protocol::read_object(line)?;
        let note = fields
            .get("note")
            .map(|note| serde_json::from_str::<Option<Note>>(note.get()));
        let bad = |reason, problem: &str| BadAnswer {
            reason,
            problem: problem.into(),
        };
        let note = note
            .transpose()
            .map_err(|_| bad("bad_answer", "`note` must be a string"))?;
        fields.retain(|name, _| !["note", "metrics", "marks"].contains(&&**name));
        self.chosen.clear();
        serde_json::to_writer(&mut self.chosen, &fields)
            .expect("JSON that was read can be written");
        if self.chosen.len() > MAX_MOVE_BYTES {
            return Err(bad(
                "line_too_long",
                &format!("a move is over {} KiB", MAX_MOVE_BYTES >> 10),
            ));
        }
        Ok(note.flatten().map(|note| note.0))
    }

    fn play(&mut self, _on_illegal: OnIllegal) -> Result<Option<Refused>> {
        let live = self
            .talk
            .as_mut()
            .map(|talk| talk.play(&self.chosen, &mut self.answer));
        let (live, logged) = (live.transpose()?, self.logged.take());
        if let (Some(logged), Some(live)) = (&logged, &live) {
            agree(logged, live, "the move")?;
        }
        self.take(live.or(logged).context("no move was chosen")?);
        self.turns += 1;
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

    fn write_turn_cell(&self, column: usize, out: &mut Vec<u8>) {
        match LOG_COLUMNS[column] {
            "action" => out.extend_from_slice(b"move"),
            "move" => out.extend_from_slice(&self.chosen),
            "answer" => out.extend_from_slice(&self.answer),
            _ if self.turns > 1 => {}
            "opening" => out.extend_from_slice(&self.opening),
            _ => serde_json::to_writer(out, &self.setup).expect("a setup is plain data"),
        }
    }

    fn write_end_cell(&self, column: usize, _is_unanswered: bool, out: &mut Vec<u8>) {
        if self.turns == 0 && ["opening", "setup"].contains(&LOG_COLUMNS[column]) {
            self.write_turn_cell(column, out);
        }
    }

    fn read_logged_move(&mut self, log: &LogReader) -> Result<()> {
        let chosen = log.cell(self.columns[1]).as_bytes();
        protocol::read_object::<serde::de::IgnoredAny>(chosen)
            .map_err(|bad| log.error(format_args!("`move` is damaged: {}", bad.problem)))?;
        // A new line in the cell would end the message early.
        self.chosen.clear();
        self.chosen
            .extend(chosen.iter().filter(|&&byte| byte != b'\n'));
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
        let cells = self
            .illegal
            .as_ref()
            .map(Illegal::cells)
            .unwrap_or_default();
        let chosen = text::excerpt(&self.chosen, 300);
        format!(
            "  move:   {chosen}\n{}",
            picture::text(self.board(), &cells)
        )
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
        frame.clear();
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
