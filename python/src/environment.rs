//! One game after another, stepped by action numbers.

use std::sync::{Arc, Mutex, MutexGuard};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use tilejudge::binding::Deal;
use tilejudge::games::State;
use tilejudge::games::generator::Draws;

use crate::deals::{Deals, Generator, SEED_BOUND, Seed};
use crate::encoding::{Encoding, Seen, Spaces};
use crate::episode::Episode;
use crate::game::Game;
use crate::{value_error, with_game};

/// The reward, and whether the game is over.
pub type Outcome = (f32, bool);

/// A [`Table`] of any game.
pub trait AnyTable: Send {
    /// Starts the game of `seed`, or else that of the next seed in the stream.
    fn reset(&mut self, seed: Option<u64>) -> PyResult<()>;
    /// Gives the points earned. A masked action plays the default move.
    fn step(&mut self, action: usize) -> PyResult<i32>;
    fn is_over(&self) -> bool;
    fn observe(&self, observation: &mut [u8], mask: &mut [bool]);
    fn game(&self) -> PyResult<Game>;

    /// Steps, or starts the next game if this one is over.
    fn step_or_reset(&mut self, action: usize) -> PyResult<Outcome> {
        let points = match self.is_over() {
            true => self.reset(None).map(|()| 0)?,
            false => self.step(action)?,
        };
        Ok((points as f32, self.is_over()))
    }
}

/// Where one environment's games are played.
struct Table<G: Encoding> {
    rules: String,
    deals: Arc<Deals<G>>,
    /// A game with nothing dealt, to copy at each reset.
    fresh: State<G>,
    /// The seeds of later games, which follow from the last one that was given.
    seeds: Draws,
    seed: u64,
    /// Items are dealt as they are wanted, since most games in training are short.
    deal: Deal<G::Item>,
    state: State<G>,
    draft: G::Draft,
    moves: Vec<G::Move>,
}

impl<G: Encoding> Table<G> {
    fn new(rules: &str, deals: Arc<Deals<G>>) -> PyResult<Self> {
        let fresh = State::<G>::new(rules).map_err(value_error)?;
        let seed = Seed::or_random(None)?;
        let mut table = Self {
            rules: rules.into(),
            deal: deals.start(seed, fresh.longest_deal())?,
            deals,
            seeds: Draws::new(seed),
            seed,
            state: fresh.clone(),
            fresh,
            draft: G::Draft::default(),
            moves: Vec::new(),
        };
        table.top_up()?;
        Ok(table)
    }

    fn top_up(&mut self) -> PyResult<()> {
        while self.state.items_wanted() > 0 {
            self.state.deal((self.deal)().map_err(value_error)?);
        }
        Ok(())
    }
}

impl<G: Encoding> AnyTable for Table<G> {
    fn reset(&mut self, seed: Option<u64>) -> PyResult<()> {
        if let Some(seed) = seed {
            // Inverted, so that this is not the stream that deals the seed's items.
            self.seeds = Draws::new(!seed);
        }
        self.seed = seed.unwrap_or_else(|| self.seeds.below(SEED_BOUND));
        self.deal = self.deals.start(self.seed, self.fresh.longest_deal())?;
        (self.state, self.draft) = (self.fresh.clone(), G::Draft::default());
        self.moves.clear();
        self.top_up()
    }

    fn step(&mut self, action: usize) -> PyResult<i32> {
        if self.state.is_over() || self.state.game().add_to_draft(&mut self.draft, action) {
            return Ok(0);
        }
        let chosen = self
            .state
            .game()
            .move_of(&std::mem::take(&mut self.draft), action);
        let mut chosen = chosen.unwrap_or_default();
        let points = self.state.play(&chosen).or_else(|_| {
            chosen = G::Move::default();
            self.state.play(&chosen)
        });
        self.moves.push(chosen);
        self.top_up()?;
        points.map_err(value_error)
    }

    fn is_over(&self) -> bool {
        self.state.is_over()
    }

    fn observe(&self, observation: &mut [u8], mask: &mut [bool]) {
        self.state.game().observe(&self.draft, observation, mask);
    }

    fn game(&self) -> PyResult<Game> {
        let mut episode = Episode::new(&self.rules, self.deals.clone(), self.seed)?;
        for played in &self.moves {
            episode.play(played.clone())?;
        }
        Ok(episode.into())
    }
}

pub type Tables = Vec<Box<dyn AnyTable>>;

pub fn tables(
    name: &str,
    generator: &Generator,
    rules: &str,
    count: usize,
) -> PyResult<(Spaces, Tables)> {
    with_game!(name, G => {
        let spaces = State::<G>::new(rules).map_err(value_error)?.game().spaces();
        let deals = Arc::new(Deals::<G>::new(generator.clone()));
        let table = |_| Ok(Box::new(Table::new(rules, deals.clone())?) as Box<dyn AnyTable>);
        Ok((spaces, (0..count).map(table).collect::<PyResult<_>>()?))
    })
}

/// Waiting for the lock could deadlock with the GIL.
pub fn lock<T>(tables: &Mutex<T>) -> PyResult<MutexGuard<'_, T>> {
    tables
        .try_lock()
        .map_err(|_| PyRuntimeError::new_err("the environment is in use by another thread"))
}

/// The native half of a single environment.
#[pyclass(module = "tilejudge._native", frozen)]
pub struct Environment {
    spaces: Spaces,
    table: Mutex<Box<dyn AnyTable>>,
}

#[pymethods]
impl Environment {
    #[new]
    fn new(name: &str, generator: Generator, rules: &str) -> PyResult<Self> {
        let (spaces, mut tables) = tables(name, &generator, rules, 1)?;
        Ok(Self {
            spaces,
            table: Mutex::new(tables.remove(0)),
        })
    }

    /// The shape of an observation, and the number of actions.
    fn spaces(&self) -> ([usize; 3], usize) {
        (self.spaces.observation, self.spaces.actions)
    }

    fn reset(&self, seed: Option<Seed>) -> PyResult<()> {
        lock(&self.table)?.reset(seed.map(|seed| seed.0))
    }

    /// The reward, and whether the game is over.
    fn step(&self, action: i64) -> PyResult<(f64, bool)> {
        let mut table = lock(&self.table)?;
        Ok((
            table.step(self.spaces.check(action)?)?.into(),
            table.is_over(),
        ))
    }

    /// The observation and the mask.
    fn observe<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
        let mut seen = Seen::zeros(self.spaces, 1);
        lock(&self.table)?.observe(&mut seen.observations, &mut seen.masks);
        self.spaces.arrays(py, None, seen).map(Into::into)
    }

    fn game(&self) -> PyResult<Game> {
        lock(&self.table)?.game()
    }
}
