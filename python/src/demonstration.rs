//! A logged game as an environment's steps.

use std::path::PathBuf;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use tilejudge::binding;

use crate::encoding::{Encoding, Seen};
use crate::episode::Episode;
use crate::moves::Answer;
use crate::{value_error, with_game};

/// Verifies a log, and gives its game as an environment's steps.
#[pyfunction]
pub fn demonstrate(py: Python<'_>, log: PathBuf) -> PyResult<Bound<'_, PyDict>> {
    let header = binding::log_header(&log).map_err(value_error)?;
    with_game!(&header.game, G => {
        let (episode, answers) = Episode::<G>::from_log(&log, &header)?;
        steps(py, episode, answers)
    })
}

fn steps<G: Encoding>(
    py: Python<'_>,
    mut episode: Episode<G>,
    answers: Vec<Answer<G::Move>>,
) -> PyResult<Bound<'_, PyDict>> {
    let spaces = episode.state.game().spaces();
    let (mut all, mut actions, mut rewards) = (Seen::zeros(spaces, 0), Vec::new(), Vec::new());
    for answer in answers {
        let (before, mut draft) = (episode.state.game(), G::Draft::default());
        for action in before.actions_of(&answer.chosen) {
            let seen = Seen::of(before, &draft);
            all.observations.extend(seen.observations);
            all.masks.extend(seen.masks);
            actions.push(action as i64);
            before.add_to_draft(&mut draft, action);
        }
        // Only the last of a move's actions earns anything.
        rewards.resize(actions.len() - 1, 0.0);
        rewards.push(episode.play(answer)? as f32);
    }
    let [observations, masks] = spaces.arrays(py, Some(actions.len()), all)?;
    let arrays = PyDict::new(py);
    arrays.set_item("observations", observations)?;
    arrays.set_item("masks", masks)?;
    arrays.set_item("actions", actions.into_pyarray(py))?;
    arrays.set_item("rewards", rewards.into_pyarray(py))?;
    Ok(arrays)
}
