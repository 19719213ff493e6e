//! `tilejudge.Game`.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::exceptions::PyFileExistsError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use tilejudge::binding;

use crate::actions::Actions;
use crate::any_episode::{AnyEpisode, Summary};
use crate::deals::{Deals, Generator, Seed};
use crate::encoding::Encoding;
use crate::episode::{Episode, Origin};
use crate::session::BotChoice;
use crate::{json, value_error, with_game};

impl<G: Encoding> From<Episode<G>> for Game {
    fn from(episode: Episode<G>) -> Self {
        Self(Box::new(episode))
    }
}

/// A game under the referee's own rules. With no `seed`, one is drawn.
#[pyclass(module = "tilejudge")]
pub struct Game(pub Box<dyn AnyEpisode>);

#[pymethods]
impl Game {
    #[new]
    #[pyo3(signature = (name, seed=None, generator=Generator::default(), rules="standard"))]
    fn new(
        name: &Bound<'_, PyAny>,
        seed: Option<Seed>,
        generator: Generator,
        rules: &str,
    ) -> PyResult<Self> {
        let seed = Seed::or_random(seed)?;
        // As text, so that a game's folder is refused by name, even as a `Path`.
        let name = name.str()?;
        with_game!(&name.to_cow()?, G => {
            let origin = Origin::<G>::new(rules, Arc::new(Deals::new(generator.clone())), seed)?;
            Episode::new(origin).map(Self::from)
        })
    }

    /// The game that a `turn` message shows, as a dict or as its line.
    /// `generator` and `seed` deal the items that it does not show.
    #[staticmethod]
    #[pyo3(signature = (name, turn, seed=None, generator=Generator::default(), rules="standard"))]
    fn from_turn(
        name: &str,
        turn: &Bound<'_, PyAny>,
        seed: Option<Seed>,
        generator: Generator,
        rules: &str,
    ) -> PyResult<Self> {
        let (turn, seed) = (turn_line(turn)?, Seed::or_random(seed)?);
        with_game!(name, G => {
            let origin = Origin::<G>::new(rules, Arc::new(Deals::new(generator.clone())), seed)?;
            Episode::from_turn(origin, turn.clone(), Vec::new()).map(Self::from)
        })
    }

    /// The game that the next `turn` message shows. It remembers the items that this game has seen.
    fn _next_turn(&self, turn: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.0.next_turn(turn_line(turn)?).map(Self)
    }

    /// A log's game before the move of `turn`, or else after its last move. The log is verified.
    #[staticmethod]
    #[pyo3(signature = (path, turn=None))]
    fn from_log(path: PathBuf, turn: Option<i64>) -> PyResult<Self> {
        let header = binding::log_header(&path).map_err(value_error)?;
        with_game!(&header.game, G => {
            let (mut episode, answers) = Episode::<G>::from_log(&path, &header)?;
            let stop = turn.unwrap_or(answers.len() as i64 + 1);
            let (mut asked, mut last) = (None, 0);
            for (number, answer) in (1..).zip(answers) {
                asked = asked.or((number == stop).then(|| episode.clone()));
                episode.play(answer)?;
                last = number;
            }
            // After a fault, the last turn has no move.
            last += i64::from(!episode.state.is_over());
            match asked {
                Some(asked) => Ok(asked.into()),
                None if turn.is_none() || stop == last => Ok(episode.into()),
                None => Err(value_error(format!("{} has no turn {stop}: its turns are 1 to {last}", path.display()))),
            }
        })
    }

    #[getter]
    fn name(&self) -> &'static str {
        self.0.summary().name
    }

    /// The rule set, in its canonical spelling.
    #[getter]
    fn rules(&self) -> &str {
        self.0.summary().rules
    }

    #[getter]
    fn seed(&self) -> u64 {
        self.0.summary().seed
    }

    #[getter]
    fn score(&self) -> i32 {
        self.0.summary().score
    }

    #[getter]
    fn over(&self) -> bool {
        self.reason().is_some()
    }

    /// Why the game ended, or None.
    #[getter]
    fn reason(&self) -> Option<&'static str> {
        self.0.summary().reason
    }

    /// The protocol's `turn` message, or None once the game is over.
    #[getter]
    fn turn<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        json::loads(py, &self.0.turn())
    }

    /// Plays a dict or an action number, and returns the points earned. An illegal move raises,
    /// and changes nothing.
    #[pyo3(signature = (r#move, /))]
    fn play(&mut self, r#move: &Bound<'_, PyAny>) -> PyResult<i32> {
        self.0.play(r#move)
    }

    /// What `play` would return or raise.
    #[pyo3(signature = (r#move, /))]
    fn check(&self, r#move: &Bound<'_, PyAny>) -> PyResult<i32> {
        self.0.check(r#move)
    }

    /// The legal moves. In Pentocity each placement comes once, with its shortest road and no
    /// water or park.
    fn legal_moves<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        json::loads(py, &self.0.legal_moves())
    }

    /// The environment's action number for each of `legal_moves()`, in the same order.
    fn legal_actions(&self) -> Actions {
        self.0.legal_actions()
    }

    /// The move that an action number stands for, as a dict.
    #[pyo3(name = "move", signature = (action, /))]
    fn numbered_move<'py>(&self, action: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        json::loads(action.py(), &self.0.numbered_move(action)?)
    }

    /// The planes that the environment would show.
    fn observation<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.0.observe(py).map(|[observation, _]| observation)
    }

    /// The actions that the environment would allow.
    fn mask<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.0.observe(py).map(|[_, mask]| mask)
    }

    /// Bytes that are equal for games that look the same to a player.
    fn key<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.key())
    }

    /// The final score of `redeal(seed)` when a built-in bot plays it out.
    #[pyo3(signature = (seed=None, bot=None), text_signature = "($self, seed=None, bot='random')")]
    fn rollout(
        game: &Bound<'_, Self>,
        seed: Option<Seed>,
        bot: Option<BotChoice>,
    ) -> PyResult<i32> {
        let seed = Seed::or_random(seed)?;
        match bot.filter(|bot| bot.name != "random") {
            // This is often over before the GIL could be released.
            None => game.try_borrow()?.0.rollout(seed, "random", None),
            Some(BotChoice { name, effort }) => {
                let copy = game.try_borrow()?.0.copy();
                game.py().detach(|| copy.rollout(seed, name, effort))
            }
        }
    }

    /// The move that `policy(observation, mask) -> action` makes, as in the environments.
    fn move_of<'py>(&self, policy: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        json::loads(policy.py(), &self.0.ask_policy(policy)?)
    }

    /// A copy with the same future.
    fn copy(&self) -> Self {
        Self(self.0.copy())
    }

    /// A copy whose unseen items are dealt again, so that a search cannot see the real ones.
    #[pyo3(signature = (seed=None))]
    fn redeal(&self, seed: Option<Seed>) -> PyResult<Self> {
        Ok(Self(self.0.redeal(Seed::or_random(seed)?)))
    }

    /// A copy whose next unseen item is this one. The items after it are dealt again.
    #[pyo3(signature = (item, /))]
    fn imagine(&self, item: &str) -> PyResult<Self> {
        self.0.imagine(item).map(Self)
    }

    /// Writes the log of a finished game, for `tilejudge replay` and `tilejudge view`.
    #[pyo3(signature = (path, bot="python"))]
    fn save(&self, py: Python<'_>, path: PathBuf, bot: &str) -> PyResult<()> {
        let log = PyBytes::new(py, &self.0.log(bot)?);
        let has_contents = path.is_file() && path.metadata()?.len() > 0;
        if has_contents && binding::log_header(&path).is_err() {
            return Err(PyFileExistsError::new_err(format!(
                "{} exists, and is not a game's log: move it away, or choose another name",
                path.display()
            )));
        }
        path.into_pyobject(py)?
            .call_method1("write_bytes", (log,))
            .map(drop)
    }

    /// The board as text with ANSI colours.
    fn ansi(&self) -> String {
        self.0.text()
    }

    /// The board as SVG, which a notebook shows.
    fn _repr_svg_(&self) -> String {
        self.0.picture()
    }

    fn __repr__(&self) -> String {
        let Summary {
            name,
            rules,
            turns,
            score,
            reason,
            ..
        } = self.0.summary();
        let ending = reason.map_or(String::new(), |reason| format!(", over ({reason})"));
        format!("<tilejudge.Game {name} ({rules}): {turns} moves, score {score}{ending}>")
    }

    fn __copy__(&self) -> Self {
        Self(self.0.copy())
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        Self(self.0.copy())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let restore = py.import("tilejudge._native")?.getattr("restore")?;
        Ok((restore, (self.name(), self.0.pickle()?))
            .into_pyobject(py)?
            .into_any())
    }
}

fn turn_line(turn: &Bound<'_, PyAny>) -> PyResult<String> {
    match turn.cast::<PyString>() {
        Ok(line) => line.extract(),
        Err(_) => Ok(json::to_value(turn)?.to_string()),
    }
}

/// Reads a pickled game.
#[pyfunction]
pub fn restore(name: &str, saved: &[u8]) -> PyResult<Game> {
    with_game!(name, G => Episode::<G>::unpickle(saved).map(Game::from))
}
