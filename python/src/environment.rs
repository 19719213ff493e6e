//! The native halves of the Gymnasium environments.

use std::sync::{Mutex, MutexGuard};

use numpy::{Element, IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::deals::{Generator, Seed};
use crate::encoding::Spaces;
use crate::game::Game;
use crate::table::{Order, Outcome};
use crate::tables::{self, AnyTables};
use crate::value_error;

const MAX_ENVIRONMENTS: i64 = 1 << 16;
const MAX_THREADS: i64 = 256;

/// Waiting for the lock could deadlock with the GIL.
fn lock<T>(tables: &Mutex<T>) -> PyResult<MutexGuard<'_, T>> {
    tables
        .try_lock()
        .map_err(|_| PyRuntimeError::new_err("the environment is in use by another thread"))
}

/// One game at a time.
#[pyclass(module = "tilejudge._native", frozen)]
pub struct Environment {
    spaces: Spaces,
    table: Mutex<Box<dyn AnyTables>>,
}

#[pymethods]
impl Environment {
    #[new]
    fn new(name: &str, generator: Generator, rules: &str) -> PyResult<Self> {
        let table = tables::open(name, &generator, rules, 1)?;
        Ok(Self {
            spaces: table.spaces(),
            table: Mutex::new(table),
        })
    }

    /// The shape of an observation, and the number of actions.
    fn spaces(&self) -> ([usize; 3], usize) {
        (self.spaces.observation, self.spaces.actions)
    }

    /// Returns as `step` does.
    fn reset<'py>(&self, py: Python<'py>, seed: Option<Seed>) -> PyResult<Bound<'py, PyTuple>> {
        self.run(py, Order::Reset(seed.map(|seed| seed.0)))
    }

    /// The observation, the mask, the reward, why the game is over, and whether the action was masked.
    fn step<'py>(&self, py: Python<'py>, action: i64) -> PyResult<Bound<'py, PyTuple>> {
        self.run(py, Order::Step(self.spaces.check(action)?))
    }

    /// Returns as `step` does.
    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        self.run(py, Order::Keep)
    }

    fn game(&self) -> PyResult<Game> {
        Ok(lock(&self.table)?.games()?.remove(0))
    }

    fn save(&self) -> PyResult<Vec<u8>> {
        Ok(lock(&self.table)?.save())
    }

    fn restore(&self, saved: &[u8]) -> PyResult<()> {
        lock(&self.table)?.restore(saved)
    }
}

impl Environment {
    fn run<'py>(&self, py: Python<'py>, order: Order) -> PyResult<Bound<'py, PyTuple>> {
        let (seen, outcomes) = lock(&self.table)?.run(&[order], None)?;
        let [observation, mask] = self.spaces.arrays(py, None, seen)?;
        let Outcome {
            reward,
            reason,
            is_masked,
        } = outcomes[0];
        (observation, mask, reward, reason, is_masked).into_pyobject(py)
    }
}

/// Many games, stepped in one call that releases the GIL.
#[pyclass(module = "tilejudge._native", frozen)]
pub struct Batch {
    spaces: Spaces,
    count: usize,
    tables: Mutex<Box<dyn AnyTables>>,
    /// The threads besides the caller's.
    helpers: Option<ThreadPool>,
    /// The process that has them. A fork of it does not.
    process: u32,
}

#[pymethods]
impl Batch {
    #[new]
    fn new(
        name: &str,
        generator: Generator,
        rules: &str,
        count: i64,
        threads: i64,
    ) -> PyResult<Self> {
        for (name, value, most) in [
            ("num_envs", count, MAX_ENVIRONMENTS),
            ("num_threads", threads, MAX_THREADS),
        ] {
            if !(1..=most).contains(&value) {
                return Err(value_error(format!(
                    "{name} is {value}: it must be from 1 to {most}"
                )));
            }
        }
        let tables = tables::open(name, &generator, rules, count as usize)?;
        let helpers = (threads > 1).then(|| {
            ThreadPoolBuilder::new()
                .num_threads(threads as usize - 1)
                .build()
        });
        Ok(Self {
            spaces: tables.spaces(),
            count: count as usize,
            tables: Mutex::new(tables),
            helpers: helpers.transpose().map_err(value_error)?,
            process: std::process::id(),
        })
    }

    /// The shape of one observation, and the number of actions.
    fn spaces(&self) -> ([usize; 3], usize) {
        (self.spaces.observation, self.spaces.actions)
    }

    /// Resets the environments that are `chosen`, each with its seed. Returns as `step` does.
    fn reset<'py>(
        &self,
        py: Python<'py>,
        seeds: Vec<Option<Seed>>,
        chosen: Vec<bool>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        self.check_count("reset_mask", chosen.len())?;
        self.check_count("seed", seeds.len())?;
        let order = |(seed, is_chosen): (Option<Seed>, bool)| match is_chosen {
            true => Order::Reset(seed.map(|seed| seed.0)),
            false => Order::Keep,
        };
        self.run(py, seeds.into_iter().zip(chosen).map(order).collect())
    }

    /// Observations, masks, rewards, which games are over, why, and which actions were masked.
    /// Each of the last two is `None` if there is none. Games that were over start again.
    fn step<'py>(&self, actions: PyReadonlyArray1<'py, i64>) -> PyResult<Bound<'py, PyTuple>> {
        let mut orders = Vec::with_capacity(self.count);
        for &action in actions.as_array() {
            orders.push(Order::StepOrReset(self.spaces.check(action)?));
        }
        self.check_count("actions", orders.len())?;
        self.run(actions.py(), orders)
    }

    fn games(&self) -> PyResult<Vec<Game>> {
        lock(&self.tables)?.games()
    }

    fn save(&self) -> PyResult<Vec<u8>> {
        Ok(lock(&self.tables)?.save())
    }

    fn restore(&self, saved: &[u8]) -> PyResult<()> {
        lock(&self.tables)?.restore(saved)
    }
}

impl Batch {
    fn check_count(&self, what: &str, given: usize) -> PyResult<()> {
        match self.count {
            count if count == given => Ok(()),
            count => Err(value_error(format!(
                "`{what}` has {given} values, for {count} environments"
            ))),
        }
    }

    fn run<'py>(&self, py: Python<'py>, orders: Vec<Order>) -> PyResult<Bound<'py, PyTuple>> {
        let helpers = (self.helpers.as_ref()).filter(|_| std::process::id() == self.process);
        let (seen, outcomes) = py.detach(|| lock(&self.tables)?.run(&orders, helpers))?;
        let [observations, masks] = self.spaces.arrays(py, Some(self.count), seen)?;
        let rewards = column(py, &outcomes, |outcome| outcome.reward);
        let ended = column(py, &outcomes, |outcome| outcome.reason.is_some());
        let has_reasons = outcomes.iter().any(|outcome| outcome.reason.is_some());
        let mut words: Vec<(&str, Bound<'_, PyString>)> = Vec::new();
        let reason = |outcome: &Outcome| match outcome.reason {
            None => py.None(),
            Some(reason) => {
                // A batch has few different reasons, and making a string costs as much as a step.
                let known = words.iter().position(|word| word.0 == reason);
                words.extend(known.is_none().then(|| (reason, PyString::new(py, reason))));
                words[known.unwrap_or(words.len() - 1)]
                    .1
                    .clone()
                    .into_any()
                    .unbind()
            }
        };
        let reasons = has_reasons.then(|| column(py, &outcomes, reason));
        let has_masked = outcomes.iter().any(|outcome| outcome.is_masked);
        let masked = has_masked.then(|| column(py, &outcomes, |outcome| outcome.is_masked));
        (observations, masks, rewards, ended, reasons, masked).into_pyobject(py)
    }
}

fn column<'py, T: Element>(
    py: Python<'py>,
    outcomes: &[Outcome],
    field: impl FnMut(&Outcome) -> T,
) -> Bound<'py, PyArray1<T>> {
    Vec::from_iter(outcomes.iter().map(field)).into_pyarray(py)
}
