//! `tilejudge.bot`: the built-in bots, playing a `Game` in process.

use std::sync::Mutex;

use pyo3::prelude::*;
use tilejudge::bots::{self, BuiltIn};

use crate::game::Game;
use crate::session::Memory;
use crate::{json, value_error};

/// A built-in bot. Asked turn after turn, it plays as it does under the referee.
#[pyclass(module = "tilejudge", frozen)]
pub struct Bot {
    name: &'static str,
    effort: Option<u32>,
    memory: Mutex<Memory>,
}

#[pymethods]
impl Bot {
    #[new]
    #[pyo3(signature = (name, effort=None))]
    fn new(name: &str, effort: Option<i64>) -> PyResult<Self> {
        let bot = BuiltIn::named(name).map_err(value_error)?;
        let effort = match effort.map(u32::try_from) {
            None => None,
            Some(_) if !bot.has_effort => return Err(value_error(bots::Error::NoEffort(bot.name))),
            Some(Ok(effort @ 1..)) => Some(effort),
            Some(_) => return Err(value_error("an effort is a whole number from 1")),
        };
        Ok(Self {
            name: bot.name,
            effort,
            memory: Mutex::default(),
        })
    }

    /// Its move for the game's turn. The game is not changed.
    fn choose<'py>(&self, game: &Bound<'py, Game>) -> PyResult<Bound<'py, PyAny>> {
        // A copy, so that another thread may use the game while this one thinks.
        let copy = game.try_borrow()?.0.copy();
        let chosen = game.py().detach(|| {
            let mut memory = self.memory.lock().unwrap();
            copy.ask_bot(self.name, self.effort, &mut memory)
        });
        json::loads(game.py(), &chosen?)
    }

    #[getter]
    fn name(&self) -> &str {
        self.name
    }

    #[getter]
    fn effort(&self) -> Option<u32> {
        self.effort
    }

    fn __getnewargs__(&self) -> (&str, Option<u32>) {
        (self.name, self.effort)
    }

    fn __repr__(&self) -> String {
        let effort = self
            .effort
            .map_or(String::new(), |effort| format!(", effort={effort}"));
        format!("tilejudge.bot('{}'{effort})", self.name)
    }
}
