//! What a game's program answers, and its limits.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::games::wire::Whole;
use crate::protocol;
use crate::records::cells::one_line;

/// The difference of two scores then fits in a score.
const MAX_SCORE: i64 = 1_000_000_000;
const MAX_SIDE: usize = 200;
const MAX_FACTS: usize = 50;
const MAX_NAME_CHARS: usize = 60;
const MAX_TEXT_CHARS: usize = 1000;

/// The referee's own fields of a `turn`.
const PROTOCOL_FIELDS: [&str; 5] = ["type", "turn", "score", "time_left_ms", "error"];
/// The first columns of `facts.csv`, and the other fields of `facts.json`.
const RESULT_FIELDS: &str = "bot generator seed score status reason turns time_ms cpu_ms log";

#[derive(Deserialize)]
struct Line {
    score: Option<Whole>,
    view: Option<Box<RawValue>>,
    #[serde(default, deserialize_with = "board")]
    board: Option<Vec<String>>,
    #[serde(default, deserialize_with = "over")]
    over: Option<String>,
    facts: Option<Map<String, Value>>,
    illegal: Option<Illegal>,
}

fn board<'a, D: Deserializer<'a>>(json: D) -> Result<Option<Vec<String>>, D::Error> {
    let problem = "`board` must be a list of strings, one for each row";
    Option::deserialize(json).map_err(|_| D::Error::custom(problem))
}

fn over<'a, D: Deserializer<'a>>(json: D) -> Result<Option<String>, D::Error> {
    let problem = "`over` must be a reason, such as \"no_room\", or null while the game goes on";
    Option::deserialize(json).map_err(|_| D::Error::custom(problem))
}

#[derive(Deserialize)]
pub struct Illegal {
    pub rule: String,
    #[serde(default)]
    pub message: String,
    /// A game may copy these from a malformed move, so any value is read.
    #[serde(default)]
    cells: Value,
}

impl Illegal {
    pub fn cells(&self) -> Vec<[i64; 2]> {
        let cells = self.cells.as_array().into_iter().flatten();
        cells.flat_map(<[i64; 2]>::deserialize).collect()
    }
}

/// The game after `start` or a legal move.
#[derive(Default)]
pub struct State {
    pub score: i32,
    /// A JSON object.
    pub view: Box<str>,
    pub board: Option<Vec<String>>,
    pub over: Option<String>,
    pub facts: Vec<(String, Value)>,
}

pub enum Answer {
    State(State),
    Illegal(Illegal),
}

impl Answer {
    /// Reads a line, or says what is wrong with it.
    pub fn read(line: &[u8]) -> Result<Self, String> {
        let line: Line = protocol::read_object(line).map_err(|bad| bad.problem)?;
        if let Some(mut illegal) = line.illegal {
            illegal.rule = name(&illegal.rule, "rule")?;
            illegal.message = one_line(&illegal.message, MAX_TEXT_CHARS);
            return Ok(Self::Illegal(illegal));
        }
        let Whole(score) = line.score.ok_or("it has neither `score` nor `illegal`")?;
        if !(-MAX_SCORE..=MAX_SCORE).contains(&score) {
            return Err(format!("a score must be within {MAX_SCORE} of 0"));
        }
        let view = match line.view {
            Some(view) => checked_view(view)?,
            None if line.over.is_some() => "{}".into(),
            None => return Err("it has neither `view` nor `over`".into()),
        };
        let rows = line.board.as_deref().unwrap_or_default();
        let is_wide = |row: &String| row.len() > MAX_SIDE && row.chars().count() > MAX_SIDE;
        if rows.len() > MAX_SIDE || rows.iter().any(is_wide) {
            return Err(format!("a board may have {MAX_SIDE} rows and columns"));
        }
        let facts = line.facts.unwrap_or_default();
        if facts.len() > MAX_FACTS {
            return Err(format!("a game may have {MAX_FACTS} facts"));
        }
        Ok(Self::State(State {
            score: score as i32,
            view,
            board: line.board,
            over: line.over.map(|reason| name(&reason, "over")).transpose()?,
            facts: facts.into_iter().map(fact).collect(),
        }))
    }

    /// What must be the same when a game is played again.
    /// Messages and facts are left out, as an author may reword them without changing the game.
    pub fn fields(&self) -> Vec<(&'static str, Value)> {
        let state = match self {
            Self::Illegal(illegal) => return vec![("illegal", illegal.rule.as_str().into())],
            Self::State(state) => state,
        };
        let view = serde_json::from_str(&state.view).unwrap_or((*state.view).into());
        vec![
            ("illegal", Value::Null),
            ("score", state.score.into()),
            ("over", state.over.clone().into()),
            ("view", view),
            ("board", state.board.clone().into()),
        ]
    }
}

fn checked_view(view: Box<RawValue>) -> Result<Box<str>, String> {
    let fields: BTreeMap<Cow<'_, str>, IgnoredAny> =
        serde_json::from_str(view.get()).map_err(|_| "`view` must be a JSON object")?;
    let mut own = PROTOCOL_FIELDS.into_iter();
    match own.find(|name| fields.contains_key(*name)) {
        Some(name) => Err(format!(
            "the field `{name}` of `view` clashes with the protocol's own: rename it"
        )),
        None => Ok(view.into()),
    }
}

fn name(text: &str, field: &str) -> Result<String, String> {
    let name = Some(one_line(text, MAX_NAME_CHARS)).filter(|name| !name.is_empty());
    name.ok_or_else(|| format!("`{field}` must be a short name, such as \"no_room\""))
}

fn fact((name, value): (String, Value)) -> (String, Value) {
    let mut name = one_line(&name, MAX_NAME_CHARS);
    if RESULT_FIELDS.split(' ').any(|field| field == name) {
        name.insert_str(0, "game ");
    }
    let value = match value {
        Value::String(text) => one_line(&text, MAX_TEXT_CHARS).into(),
        Value::Array(_) | Value::Object(_) => one_line(&value.to_string(), MAX_TEXT_CHARS).into(),
        plain => plain,
    };
    (name, value)
}
