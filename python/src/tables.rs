//! Many tables, stepped and observed in one pass.

use std::mem::MaybeUninit;

use pyo3::prelude::*;
use rayon_core::ThreadPool;

use crate::deals::Generator;
use crate::encoding::{Encoding, Seen, Spaces};
use crate::game::Game;
use crate::table::{History, Order, Outcome, Setup, Table};
use crate::{json, value_error, with_game};

/// [`Tables`] of any game.
pub trait AnyTables: Send {
    fn spaces(&self) -> Spaces;
    /// Gives each table its order, and observes them all. `helpers` share the work.
    fn run(
        &mut self,
        orders: &[Order],
        helpers: Option<&ThreadPool>,
    ) -> PyResult<(Seen, Vec<Outcome>)>;
    fn games(&self) -> PyResult<Vec<Game>>;
    /// Each table's [`History`], as JSON.
    fn save(&self) -> Vec<u8>;
    fn restore(&mut self, saved: &[u8]) -> PyResult<()>;
}

struct Tables<G: Encoding> {
    setup: Setup<G>,
    tables: Vec<Table<G>>,
}

pub fn open(
    name: &str,
    generator: &Generator,
    rules: &str,
    count: usize,
) -> PyResult<Box<dyn AnyTables>> {
    with_game!(name, G => {
        let setup = Setup::<G>::new(generator.clone(), rules)?;
        let tables = (0..count).map(|_| Table::new(&setup)).collect::<PyResult<_>>()?;
        Ok(Box::new(Tables { setup, tables }) as Box<dyn AnyTables>)
    })
}

impl<G: Encoding> AnyTables for Tables<G> {
    fn spaces(&self) -> Spaces {
        self.setup.fresh.game().spaces()
    }

    fn run(
        &mut self,
        orders: &[Order],
        helpers: Option<&ThreadPool>,
    ) -> PyResult<(Seen, Vec<Outcome>)> {
        let (spaces, count, setup) = (self.spaces(), self.tables.len(), &self.setup);
        assert_eq!(orders.len(), count);
        let (size, actions) = (spaces.observation_size(), spaces.actions);
        // A Pentocity batch is megabytes. Clearing each game's part just before it is filled
        // takes one pass through memory, not two.
        let mut observations = Vec::with_capacity(count * size);
        let mut masks = Vec::with_capacity(count * actions);
        let mut outcomes = vec![Outcome::default(); count];

        let share = count.div_ceil(1 + helpers.map_or(0, ThreadPool::current_num_threads));
        let inputs = self.tables.chunks_mut(share).zip(orders.chunks(share));
        let rooms = (observations.spare_capacity_mut().chunks_mut(share * size))
            .zip(masks.spare_capacity_mut().chunks_mut(share * actions));
        let shares = inputs.zip(rooms).zip(outcomes.chunks_mut(share));
        let jobs = shares.map(|(((tables, orders), (observations, masks)), outcomes)| {
            move || {
                for (index, table) in tables.iter_mut().enumerate() {
                    outcomes[index] = table.obey(orders[index], setup)?;
                }
                for (index, table) in tables.iter().enumerate() {
                    table.observe(
                        cleared(&mut observations[index * size..][..size]),
                        cleared(&mut masks[index * actions..][..actions]),
                    );
                }
                Ok(())
            }
        });
        run_all(jobs.collect(), helpers)?;
        // SAFETY: no job failed, so every game's part has been cleared.
        unsafe {
            observations.set_len(count * size);
            masks.set_len(count * actions);
        }
        let seen = Seen {
            observations,
            masks,
        };
        Ok((seen, outcomes))
    }

    fn games(&self) -> PyResult<Vec<Game>> {
        (self.tables.iter().map(|table| table.game(&self.setup))).collect()
    }

    fn save(&self) -> Vec<u8> {
        json::to_vec(&Vec::from_iter(
            self.tables.iter().map(|table| &table.history),
        ))
    }

    fn restore(&mut self, saved: &[u8]) -> PyResult<()> {
        let histories: Vec<History> = serde_json::from_slice(saved).map_err(value_error)?;
        let mut pairs = self.tables.iter_mut().zip(&histories);
        pairs.try_for_each(|(table, history)| table.restore(history, &self.setup))
    }
}

/// The first job runs on this thread, and any others on the helpers.
fn run_all(
    mut jobs: Vec<impl FnMut() -> PyResult<()> + Send>,
    helpers: Option<&ThreadPool>,
) -> PyResult<()> {
    let Some(helpers) = helpers else {
        return jobs.iter_mut().try_for_each(|job| job());
    };
    let mut results: Vec<PyResult<()>> = jobs.iter().map(|_| Ok(())).collect();
    let mut work = (jobs.iter_mut().zip(&mut results)).map(|(job, result)| move || *result = job());
    helpers.in_place_scope(|scope| {
        let own = work.next();
        work.for_each(|mut job| scope.spawn(move |_| job()));
        own.into_iter().for_each(|mut job| job());
    });
    results.into_iter().collect()
}

fn cleared<T: Copy + Default>(room: &mut [MaybeUninit<T>]) -> &mut [T] {
    room.fill(MaybeUninit::new(T::default()));
    // SAFETY: every element has just been set.
    unsafe { std::slice::from_raw_parts_mut(room.as_mut_ptr().cast(), room.len()) }
}
