//! An episode of any game, because a Python class cannot be generic.

use pyo3::prelude::*;
use tilejudge::games::{PlayError, Token};

use crate::actions::Actions;
use crate::encoding::{self, Encoding, Seen};
use crate::episode::Episode;
use crate::moves::{self, illegal};
use crate::session::{self, Memory};
use crate::{json, search, value_error};

/// Moves and turns come back as JSON.
pub trait AnyEpisode: Send + Sync {
    fn copy(&self) -> Box<dyn AnyEpisode>;
    fn redeal(&self, seed: u64) -> Box<dyn AnyEpisode>;
    fn imagine(&self, token: &str) -> PyResult<Box<dyn AnyEpisode>>;
    fn next_turn(&self, turn: String) -> PyResult<Box<dyn AnyEpisode>>;
    fn summary(&self) -> Summary<'_>;
    fn turn(&self) -> Vec<u8>;
    fn key(&self) -> [u8; 16];
    fn check(&self, chosen: &Bound<'_, PyAny>) -> PyResult<i32>;
    fn play(&mut self, chosen: &Bound<'_, PyAny>) -> PyResult<i32>;
    fn numbered_move(&self, action: &Bound<'_, PyAny>) -> PyResult<Vec<u8>>;
    fn legal_actions(&self) -> Actions;
    fn legal_moves(&self) -> Vec<u8>;
    /// The observation and the mask.
    fn observe<'py>(&self, py: Python<'py>) -> PyResult<[Bound<'py, PyAny>; 2]>;
    fn rollout(&self, seed: u64, bot: &str, effort: Option<u32>) -> PyResult<i32>;
    fn ask_bot(&self, name: &str, effort: Option<u32>, memory: &mut Memory) -> PyResult<Vec<u8>>;
    fn ask_policy(&self, policy: &Bound<'_, PyAny>) -> PyResult<Vec<u8>>;
    fn text(&self) -> String;
    fn picture(&self) -> String;
    fn log(&self, bot: &str) -> PyResult<Vec<u8>>;
    fn pickle(&self) -> PyResult<Vec<u8>>;
}

pub struct Summary<'a> {
    pub name: &'static str,
    pub rules: &'a str,
    pub seed: u64,
    pub turns: u32,
    pub score: i32,
    pub reason: Option<&'static str>,
}

impl<G: Encoding> AnyEpisode for Episode<G> {
    fn copy(&self) -> Box<dyn AnyEpisode> {
        Box::new(self.clone())
    }

    fn redeal(&self, seed: u64) -> Box<dyn AnyEpisode> {
        Box::new(self.redeal(seed, None))
    }

    fn imagine(&self, token: &str) -> PyResult<Box<dyn AnyEpisode>> {
        let item = G::Item::parse(token).map_err(value_error)?;
        Ok(Box::new(self.imagine(item)))
    }

    fn next_turn(&self, turn: String) -> PyResult<Box<dyn AnyEpisode>> {
        Ok(Box::new(self.next_turn(turn)?))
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

    fn key(&self) -> [u8; 16] {
        search::key(self)
    }

    fn check(&self, chosen: &Bound<'_, PyAny>) -> PyResult<i32> {
        let answer = moves::extract(&self.state, chosen)?;
        self.state.check(&answer.chosen).map_err(illegal)
    }

    fn play(&mut self, chosen: &Bound<'_, PyAny>) -> PyResult<i32> {
        self.play(moves::extract(&self.state, chosen)?)
    }

    fn numbered_move(&self, action: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
        Ok(json::to_vec(&moves::numbered(&self.state, action)?))
    }

    fn legal_actions(&self) -> Actions {
        search::legal_actions(&self.state)
    }

    fn legal_moves(&self) -> Vec<u8> {
        let (game, draft) = (self.state.game(), G::Draft::default());
        let actions = self.legal_actions().to_vec().into_iter();
        let moves = actions.filter_map(|action| game.move_of(&draft, action));
        json::to_vec(&Vec::from_iter(moves))
    }

    fn observe<'py>(&self, py: Python<'py>) -> PyResult<[Bound<'py, PyAny>; 2]> {
        let game = self.state.game();
        game.spaces()
            .arrays(py, None, Seen::of(game, &G::Draft::default()))
    }

    fn rollout(&self, seed: u64, bot: &str, effort: Option<u32>) -> PyResult<i32> {
        search::rollout(self, seed, bot, effort)
    }

    fn ask_bot(&self, name: &str, effort: Option<u32>, memory: &mut Memory) -> PyResult<Vec<u8>> {
        Ok(json::to_vec(&session::choose(self, name, effort, memory)?))
    }

    fn ask_policy(&self, policy: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
        if self.state.is_over() {
            return Err(illegal(PlayError::Over));
        }
        let chosen = encoding::ask_policy(self.state.game(), policy)?;
        Ok(json::to_vec(&chosen))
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

    fn pickle(&self) -> PyResult<Vec<u8>> {
        self.pickle()
    }
}
