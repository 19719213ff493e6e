//! Reads a move from a dict or from an action number.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyInt};
use serde::Deserialize;
use serde_json::Value;
use tilejudge::binding;
use tilejudge::games::{FullGame, PlayError, Refusal, State};

use crate::encoding::Encoding;
use crate::{IllegalMove, json, value_error};

/// What an answer may have beside its move.
const COMMENTS: [&str; 3] = ["note", "metrics", "marks"];

/// A move, with whatever of [`COMMENTS`] came with it.
pub struct Answer<Move> {
    pub chosen: Move,
    comments: Option<Box<[Value; 3]>>,
}

impl<Move> From<Move> for Answer<Move> {
    fn from(chosen: Move) -> Self {
        Self {
            chosen,
            comments: None,
        }
    }
}

impl<Move: serde::Serialize> Answer<Move> {
    pub fn to_json(&self) -> Value {
        let mut json = serde_json::json!(self.chosen);
        for (key, value) in COMMENTS
            .iter()
            .zip(self.comments.iter().flat_map(|all| &**all))
        {
            if !value.is_null() {
                json[key] = value.clone();
            }
        }
        json
    }
}

/// Reads an answer as the referee does.
pub fn from_json<G: FullGame>(json: &Value) -> PyResult<Answer<G::Move>> {
    let chosen = binding::read_move::<G>(&json::to_vec(json))
        .map_err(|problem| value_error(format!("this is not a {} move: {problem}", G::NAME)))?;
    let comments = COMMENTS.map(|key| json[key].clone());
    Ok(Answer {
        chosen,
        comments: Some(comments.into()),
    })
}

#[inline]
pub fn extract<G: Encoding>(
    state: &State<G>,
    value: &Bound<'_, PyAny>,
) -> PyResult<Answer<G::Move>> {
    let py = value.py();
    if value.is_exact_instance_of::<PyInt>() {
        return numbered(state, value).map(Answer::from);
    } else if let Ok(dict) = value.cast::<PyDict>() {
        let has_drawing =
            dict.contains(intern!(py, "metrics"))? || dict.contains(intern!(py, "marks"))?;
        if !has_drawing
            && let Ok(answer) = G::Answer::deserialize(json::Reader::new(value))
            && let Ok((chosen, None)) = G::read_answer(answer)
        {
            return Ok(chosen.into());
        }
    } else if !value.is_instance_of::<PyBool>() && value.extract::<i64>().is_ok() {
        return numbered(state, value).map(Answer::from);
    }
    // The referee's own reader says best what is wrong.
    from_json::<G>(&json::to_value(value)?)
}

/// The move that an action number stands for. The rules may still refuse it.
#[inline]
pub fn numbered<G: Encoding>(state: &State<G>, action: &Bound<'_, PyAny>) -> PyResult<G::Move> {
    let action = state.game().spaces().read(action)?;
    if state.is_over() {
        return Err(illegal(PlayError::Over));
    }
    let chosen = state.game().move_of(&G::Draft::default(), action);
    chosen.ok_or_else(|| {
        illegal(PlayError::Refused(Refusal {
            rule: "not_a_move",
            message: format!(
                "action {action} drafts a cell, or names a rotation that the request lacks: \
                 choose from legal_actions(), or play a dict"
            ),
            cells: Vec::new(),
            illegal: true,
        }))
    })
}

#[cold]
pub fn illegal(error: PlayError) -> PyErr {
    let exception = IllegalMove::new_err(error.to_string());
    let (rule, cells) = match error {
        PlayError::Refused(refusal) => (refusal.rule, refusal.cells),
        _ => ("game_over", Vec::new()),
    };
    let described = Python::attach(|py| {
        exception.value(py).setattr("rule", rule)?;
        exception.value(py).setattr("cells", cells)
    });
    described.err().unwrap_or(exception)
}
