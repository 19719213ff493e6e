//! Many environments, stepped in one call that releases the GIL.

use std::mem::MaybeUninit;
use std::sync::Mutex;

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::deals::{Generator, Seed};
use crate::encoding::{Seen, Spaces};
use crate::environment::{AnyTable, Outcome, Tables, lock, tables};
use crate::game::Game;
use crate::value_error;

const MAX_ENVIRONMENTS: i64 = 1 << 16;
const MAX_THREADS: i64 = 256;

/// The native half of a vector environment.
#[pyclass(module = "tilejudge._native", frozen)]
pub struct Batch {
    spaces: Spaces,
    tables: Mutex<Tables>,
    /// The threads besides the caller's.
    helpers: Option<ThreadPool>,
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
        let (spaces, tables) = tables(name, &generator, rules, count as usize)?;
        let helpers = (threads > 1).then(|| {
            ThreadPoolBuilder::new()
                .num_threads(threads as usize - 1)
                .build()
        });
        Ok(Self {
            spaces,
            tables: Mutex::new(tables),
            helpers: helpers.transpose().map_err(value_error)?,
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
        self.run(py, |index, table| {
            if chosen[index] {
                table.reset(seeds[index].map(|seed| seed.0))?;
            }
            Ok((0.0, table.is_over()))
        })
    }

    /// Observations, masks, rewards, and which games are over. Those that were over start again.
    fn step<'py>(&self, actions: PyReadonlyArray1<'py, i64>) -> PyResult<Bound<'py, PyTuple>> {
        let py = actions.py();
        let actions = actions.as_array().to_vec();
        actions
            .iter()
            .try_for_each(|&action| self.spaces.check(action).map(drop))?;
        self.check_count("actions", actions.len())?;
        self.run(py, |index, table| {
            table.step_or_reset(actions[index] as usize)
        })
    }

    fn games(&self) -> PyResult<Vec<Game>> {
        lock(&self.tables)?
            .iter()
            .map(|table| table.game())
            .collect()
    }
}

impl Batch {
    fn check_count(&self, what: &str, given: usize) -> PyResult<()> {
        match lock(&self.tables)?.len() {
            count if count == given => Ok(()),
            count => Err(value_error(format!(
                "`{what}` has {given} values, for {count} environments"
            ))),
        }
    }

    /// Calls `act` on each table, and observes them all.
    fn run<'py>(
        &self,
        py: Python<'py>,
        act: impl Fn(usize, &mut dyn AnyTable) -> PyResult<Outcome> + Sync,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let (seen, outcomes) = py.detach(|| self.act_and_observe(&act))?;
        let [observations, masks] = self.spaces.arrays(py, Some(outcomes.len()), seen)?;
        let (rewards, ended): (Vec<f32>, Vec<bool>) = outcomes.into_iter().unzip();
        (
            observations,
            masks,
            rewards.into_pyarray(py),
            ended.into_pyarray(py),
        )
            .into_pyobject(py)
    }

    fn act_and_observe(
        &self,
        act: &(impl Fn(usize, &mut dyn AnyTable) -> PyResult<Outcome> + Sync),
    ) -> PyResult<(Seen, Vec<Outcome>)> {
        let mut tables = lock(&self.tables)?;
        let (count, size, actions) = (
            tables.len(),
            self.spaces.observation_size(),
            self.spaces.actions,
        );
        // A Pentocity batch is megabytes. Clearing each game's part just before it is filled
        // takes one pass through memory, not two.
        let mut observations = Vec::with_capacity(count * size);
        let mut masks = Vec::with_capacity(count * actions);
        let mut outcomes = vec![(0.0, false); count];
        let rooms = (observations.spare_capacity_mut().chunks_exact_mut(size))
            .zip(masks.spare_capacity_mut().chunks_exact_mut(actions));
        let mut games: Vec<_> = tables
            .iter_mut()
            .zip(&mut outcomes)
            .zip(rooms)
            .enumerate()
            .collect();

        let threads = 1 + self
            .helpers
            .as_ref()
            .map_or(0, ThreadPool::current_num_threads);
        let jobs = games.chunks_mut(count.div_ceil(threads)).map(|share| {
            move || {
                for (index, ((table, outcome), (observation, mask))) in share.iter_mut() {
                    **outcome = act(*index, table.as_mut())?;
                    table.observe(cleared(observation), cleared(mask));
                }
                Ok(())
            }
        });
        self.run_all(jobs.collect())?;
        // SAFETY: no job failed, so every game's part has been cleared.
        unsafe {
            observations.set_len(count * size);
            masks.set_len(count * actions);
        }
        Ok((
            Seen {
                observations,
                masks,
            },
            outcomes,
        ))
    }

    /// The first job runs on this thread, and any others on the helpers.
    fn run_all(&self, mut jobs: Vec<impl FnMut() -> PyResult<()> + Send>) -> PyResult<()> {
        let mut results: Vec<PyResult<()>> = jobs.iter().map(|_| Ok(())).collect();
        let mut work = jobs
            .iter_mut()
            .zip(&mut results)
            .map(|(job, result)| move || *result = job());
        match &self.helpers {
            None => work.for_each(|mut job| job()),
            Some(helpers) => helpers.in_place_scope(|scope| {
                let own = work.next();
                work.for_each(|mut job| scope.spawn(move |_| job()));
                own.into_iter().for_each(|mut job| job());
            }),
        }
        results.into_iter().collect()
    }
}

fn cleared<T: Copy + Default>(room: &mut [MaybeUninit<T>]) -> &mut [T] {
    room.fill(MaybeUninit::new(T::default()));
    // SAFETY: every element has just been set.
    unsafe { std::slice::from_raw_parts_mut(room.as_mut_ptr().cast(), room.len()) }
}
