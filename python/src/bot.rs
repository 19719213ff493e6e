//! The built-in bots, playing a `Game` in process.

use std::any::Any;
use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use tilejudge::binding::{self, bot_seed};
use tilejudge::bot::{self, Start};
use tilejudge::bots::{self, BuiltIn};
use tilejudge::games::{FullGame, PlayError, State};

use crate::episode::{Episode, illegal};
use crate::game::Game;
use crate::{json, value_error};

/// The [`Session`] of whichever game a bot last played.
pub type Memory = Option<Box<dyn Any + Send>>;

/// A bot within one game. `planner` keeps its plan from turn to turn.
struct Session<G: FullGame> {
    bot: Box<dyn bot::Bot<G> + Send>,
    start: Start,
    /// The turn that it was last asked, with no future, and its answer.
    asked: State<G>,
    answer: G::Move,
}

impl<G: FullGame> Session<G> {
    /// Whether `state` is what its last answer led to.
    fn leads_to(&self, state: &State<G>) -> bool {
        let mut next = self.asked.clone();
        let _ = next.play(&self.answer);
        next.imagine(state.dealt().iter().copied().skip(next.dealt().len()));
        binding::turn_line(&next) == binding::turn_line(state)
    }
}

/// Goes on with the bot in `memory` if this is its next turn, and otherwise makes a new one.
pub fn choose<G: FullGame>(
    episode: &Episode<G>,
    name: &str,
    effort: Option<u32>,
    memory: &mut Memory,
) -> PyResult<G::Move> {
    let (state, rules) = (&episode.state, &episode.origin.rules);
    let turn = state.turn().ok_or_else(|| illegal(PlayError::Over))?;
    let start = Start::new(G::NAME, rules, bot_seed(episode.origin.seed));
    let earlier = memory
        .take()
        .and_then(|any| any.downcast::<Session<G>>().ok());
    let mut bot = match earlier.filter(|session| session.start == start) {
        Some(session) if binding::turn_line(&session.asked) == binding::turn_line(state) => {
            let answer = session.answer.clone();
            *memory = Some(session);
            return Ok(answer);
        }
        Some(session) if session.leads_to(state) => session.bot,
        _ => bots::create::<G>(name, &start, effort).map_err(value_error)?,
    };
    let answer = bot.play(&turn);
    let asked = State::from_turn(rules, &turn).map_err(value_error)?;
    *memory = Some(Box::new(Session {
        bot,
        start,
        asked,
        answer: answer.clone(),
    }));
    Ok(answer)
}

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
            let mut memory = self.memory.lock().unwrap_or_else(PoisonError::into_inner);
            copy.0.ask_bot(self.name, self.effort, &mut memory)
        });
        json::loads(game.py(), &chosen?)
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
