//! Many environments, stepped in one call that releases the GIL.

use std::sync::Mutex;

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::deals::{Generator, Seed};
use crate::encoding::{Seen, Spaces};
use crate::environment::{AnyTable, Tables, lock, tables};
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
        self.run(py, |index, table| match chosen[index] {
            true => table.reset(seeds[index].map(|seed| seed.0)).map(|()| 0),
            false => Ok(0),
        })
    }

    /// Observations, masks, rewards, and which games are over. Those that were over start again.
    fn step<'py>(&self, actions: PyReadonlyArray1<'py, i64>) -> PyResult<Bound<'py, PyTuple>> {
        let checked = actions
            .as_array()
            .into_iter()
            .map(|&action| self.spaces.check(action));
        let checked: Vec<usize> = checked.collect::<PyResult<_>>()?;
        self.check_count("actions", checked.len())?;
        self.run(actions.py(), |index, table| match table.is_over() {
            true => table.reset(None).map(|()| 0),
            false => table.step(checked[index]),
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

    /// Calls `act`, which gives a reward, on each table, and observes them all.
    fn run<'py>(
        &self,
        py: Python<'py>,
        act: impl Fn(usize, &mut dyn AnyTable) -> PyResult<i32> + Sync,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let (seen, outcomes) = py.detach(|| -> PyResult<_> {
            let mut tables = lock(&self.tables)?;
            let count = tables.len();
            let (mut seen, mut outcomes) = (
                Seen::zeros(self.spaces, count),
                vec![(0.0_f32, false); count],
            );
            let threads = 1 + self
                .helpers
                .as_ref()
                .map_or(0, ThreadPool::current_num_threads);
            let (share, size, actions) = (
                count.div_ceil(threads),
                self.spaces.observation_size(),
                self.spaces.actions,
            );
            let shares = (tables.chunks_mut(share).zip(outcomes.chunks_mut(share))).zip(
                seen.observations
                    .chunks_mut(share * size)
                    .zip(seen.masks.chunks_mut(share * actions)),
            );
            let act = &act;
            let jobs =
                shares
                    .enumerate()
                    .map(|(number, ((tables, outcomes), (observations, masks)))| {
                        move || {
                            for (index, table) in tables.iter_mut().enumerate() {
                                let reward = act(number * share + index, table.as_mut())?;
                                outcomes[index] = (reward as f32, table.is_over());
                                table.observe(
                                    &mut observations[index * size..][..size],
                                    &mut masks[index * actions..][..actions],
                                );
                            }
                            Ok(())
                        }
                    });
            self.run_all(jobs.collect())?;
            Ok((seen, outcomes))
        })?;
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
