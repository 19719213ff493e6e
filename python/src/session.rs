//! A built-in bot's memory of the game that it is playing.

use std::any::Any;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use tilejudge::binding::{self, bot_seed};
use tilejudge::bot::{self, Start};
use tilejudge::bots::{self, BuiltIn};
use tilejudge::games::{FullGame, PlayError, State};

use crate::episode::Episode;
use crate::moves::illegal;
use crate::value_error;

/// A built-in bot's name, or a `tilejudge.Bot`.
pub struct BotChoice {
    pub name: &'static str,
    pub effort: Option<u32>,
}

impl FromPyObject<'_, '_> for BotChoice {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let (name, effort): (String, _) = if value.is_instance_of::<PyString>() {
            (value.extract()?, None)
        } else if let Some(effort) = value.getattr_opt("effort")? {
            (value.getattr("name")?.extract()?, effort.extract()?)
        } else {
            let problem = "a bot is the name of a built-in bot, or what tilejudge.bot returns";
            return Err(PyTypeError::new_err(problem));
        };
        let name = BuiltIn::named(&name).map_err(value_error)?.name;
        Ok(Self { name, effort })
    }
}

/// The [`Session`] of whichever game a bot last played.
pub type Memory = Option<Box<dyn Any + Send>>;

/// A bot within one game. `planner` keeps its plan from turn to turn.
struct Session<G: FullGame> {
    bot: Box<dyn bot::Bot<G> + Send>,
    start: Start,
    /// The last turn that the bot was asked, with no unseen items.
    asked: State<G>,
    answer: G::Move,
}

impl<G: FullGame> Session<G> {
    /// Whether `state` is what the bot's last answer led to.
    fn leads_to(&self, state: &State<G>) -> bool {
        let mut next = self.asked.clone();
        let _ = next.play(&self.answer);
        next.imagine(state.dealt().iter().copied().skip(next.dealt().len()));
        binding::turn_line(&next) == binding::turn_line(state)
    }
}

/// Asks the bot in `memory` if this is its next turn, and otherwise a new bot.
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
