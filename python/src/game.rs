//! `tilejudge.Game`.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use tilejudge::games::PlayError;

use crate::deals::{Deals, Generator, Seed};
use crate::encoding::{self, Encoding};
use crate::episode::{Episode, extract_move, illegal};
use crate::session::{self, Memory};
use crate::{json, with_game};

/// An [`Episode`] of any game, as a Python class cannot be generic. It gives moves as JSON.
pub trait AnyEpisode: Send + Sync {
    fn copy(&self) -> Game;
    fn redeal(&self, seed: u64) -> PyResult<Game>;
    fn summary(&self) -> Summary<'_>;
    fn turn(&self) -> Vec<u8>;
    fn check(&self, chosen: &Bound<'_, PyAny>) -> PyResult<i32>;
    fn play(&mut self, chosen: &Bound<'_, PyAny>) -> PyResult<i32>;
    fn legal_moves(&self) -> Vec<u8>;
    fn ask_bot(&self, name: &str, effort: Option<u32>, memory: &mut Memory) -> PyResult<Vec<u8>>;
    fn ask_policy(&self, policy: &Bound<'_, PyAny>) -> PyResult<Vec<u8>>;
    fn text(&self) -> String;
    fn picture(&self) -> String;
    fn log(&self, bot: &str) -> PyResult<Vec<u8>>;
    fn pickle(&self) -> Vec<u8>;
}

pub struct Summary<'a> {
    name: &'static str,
    rules: &'a str,
    seed: u64,
    turns: u32,
    score: i32,
    reason: Option<&'static str>,
}

impl<G: Encoding> From<Episode<G>> for Game {
    fn from(episode: Episode<G>) -> Self {
        Self(Box::new(episode))
    }
}

impl<G: Encoding> AnyEpisode for Episode<G> {
    fn copy(&self) -> Game {
        self.clone().into()
    }

    fn redeal(&self, seed: u64) -> PyResult<Game> {
        self.redeal(seed).map(Game::from)
    }

    fn summary(&self) -> Summary<'_> {
        Summary {
            name: G::NAME,
            rules: &self.origin.rules,
            seed: self.origin.seed,
            turns: self.state.turns(),
            score: self.state.score(),
            reason: self.state.end_reason(),
        }
    }

    fn turn(&self) -> Vec<u8> {
        self.turn()
    }

    fn check(&self, chosen: &Bound<'_, PyAny>) -> PyResult<i32> {
        self.state
            .check(&extract_move::<G>(chosen)?)
            .map_err(illegal)
    }

    fn play(&mut self, chosen: &Bound<'_, PyAny>) -> PyResult<i32> {
        self.play(extract_move::<G>(chosen)?)
    }

    fn legal_moves(&self) -> Vec<u8> {
        json::to_vec(&encoding::legal_moves(&self.state))
    }

    fn ask_bot(&self, name: &str, effort: Option<u32>, memory: &mut Memory) -> PyResult<Vec<u8>> {
        Ok(json::to_vec(&session::choose(self, name, effort, memory)?))
    }

    fn ask_policy(&self, policy: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
        if self.state.is_over() {
            return Err(illegal(PlayError::Over));
        }
        Ok(json::to_vec(&encoding::ask_policy(
            self.state.game(),
            policy,
        )?))
    }

    fn text(&self) -> String {
        self.state.game().draw()
    }

    fn picture(&self) -> String {
        self.picture()
    }

    fn log(&self, bot: &str) -> PyResult<Vec<u8>> {
        self.log(bot)
    }

    fn pickle(&self) -> Vec<u8> {
        self.pickle()
    }
}

/// A game under the referee's own rules. With no `seed`, one is drawn.
#[pyclass(module = "tilejudge")]
pub struct Game(pub Box<dyn AnyEpisode>);

#[pymethods]
impl Game {
    #[new]
    #[pyo3(signature = (name, seed=None, generator=Generator::default(), rules="standard"))]
    fn new(name: &str, seed: Option<Seed>, generator: Generator, rules: &str) -> PyResult<Self> {
        let seed = Seed::or_random(seed)?;
        with_game!(name, G => {
            Episode::<G>::new(rules, Arc::new(Deals::new(generator.clone())), seed).map(Self::from)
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
        let turn: String = match turn.cast::<PyString>() {
            Ok(line) => line.extract()?,
            Err(_) => json::dumps(turn)?,
        };
        let seed = Seed::or_random(seed)?;
        with_game!(name, G => {
            let deals = Arc::new(Deals::new(generator.clone()));
            Episode::<G>::from_turn(rules, deals, seed, turn.clone()).map(Self::from)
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

    /// Plays a move, and returns the points earned. An illegal one raises, and changes nothing.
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

    /// The move that `policy(observation, mask) -> action` makes, as in the environments.
    fn move_of<'py>(&self, policy: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        json::loads(policy.py(), &self.0.ask_policy(policy)?)
    }

    /// A copy with the same future.
    fn copy(&self) -> Self {
        self.0.copy()
    }

    /// A copy whose unseen items are dealt again, so that a search cannot see the real ones.
    #[pyo3(signature = (seed=None))]
    fn redeal(&self, seed: Option<Seed>) -> PyResult<Self> {
        self.0.redeal(Seed::or_random(seed)?)
    }

    /// Writes the log of a finished game, for `tilejudge replay` and `tilejudge view`.
    #[pyo3(signature = (path, bot="python"))]
    fn save(&self, py: Python<'_>, path: PathBuf, bot: &str) -> PyResult<()> {
        let log = PyBytes::new(py, &self.0.log(bot)?);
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
        self.0.copy()
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.0.copy()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let restore = py.import("tilejudge._native")?.getattr("restore")?;
        Ok((restore, (self.name(), self.0.pickle()))
            .into_pyobject(py)?
            .into_any())
    }
}

/// Reads a pickled game.
#[pyfunction]
pub fn restore(name: &str, saved: &[u8]) -> PyResult<Game> {
    with_game!(name, G => Episode::<G>::unpickle(saved).map(Game::from))
}
