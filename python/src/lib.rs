//! `tilejudge._native`: the referee's rules, built-in bots and environments, inside Python.

mod actions;
mod any_episode;
mod bot;
mod deals;
mod demonstration;
mod encoding;
mod environment;
mod episode;
mod game;
mod json;
mod moves;
mod search;
mod session;
mod table;
mod tables;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Evaluates an expression, which gives a `PyResult`, with `G` as the game of that name.
macro_rules! with_game {
    ($name:expr, $G:ident => $body:expr) => {{
        let name: &str = $name;
        let games = tilejudge::each_game!($G => (name == $G::NAME).then(|| $body));
        games.into_iter().flatten().next().unwrap_or_else(|| Err($crate::unknown_game(name)))
    }};
}
use with_game;

fn unknown_game(name: &str) -> PyErr {
    let known = tilejudge::games::GAME_NAMES.join(", ");
    value_error(
        match std::path::Path::new(name).join("game.toml").is_file() {
            true => format!(
                "`{name}` is a game's folder, and only {known} play in process: use tilejudge.tournament"
            ),
            false => format!(
                "unknown game `{name}`: choose from {known}; other games play only in tilejudge.tournament"
            ),
        },
    )
}

/// A `ValueError` with the whole chain of causes.
fn value_error(error: impl std::fmt::Display) -> PyErr {
    PyValueError::new_err(format!("{error:#}"))
}

pyo3::create_exception!(
    tilejudge,
    IllegalMove,
    PyValueError,
    "A move that the rules refuse. `rule` names the rule, and `cells` are those at fault."
);

/// A run's results, a dict a game.
#[pyfunction]
fn read_results(py: Python<'_>, run: std::path::PathBuf) -> PyResult<Bound<'_, PyAny>> {
    json::loads(py, &tilejudge::binding::results(&run).map_err(value_error)?)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        IllegalMove,
        actions::Actions,
        bot::Bot,
        demonstration::demonstrate,
        environment::Batch,
        environment::Environment,
        game::{Game, restore},
        read_results,
    };
}
