//! From the `generator` and `seed` arguments to the items that they deal.

use std::path::PathBuf;
use std::sync::OnceLock;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};
use tilejudge::binding::{Deal, PROGRAM_PREFIX, Source, draw_seed};
use tilejudge::games::generator::Draws;
use tilejudge::games::{FullGame, Token};

use crate::value_error;

/// What `--generator` takes, or tokens that are dealt in a cycle.
#[derive(Clone, Serialize, Deserialize)]
pub enum Generator {
    Named(String),
    Tokens(Vec<String>),
}

impl Default for Generator {
    fn default() -> Self {
        Self::Named("uniform".into())
    }
}

impl FromPyObject<'_, '_> for Generator {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let named = |path: PathBuf| Self::Named(path.to_string_lossy().into());
        let read = value
            .extract()
            .map(named)
            .or_else(|_| value.extract().map(Self::Tokens));
        read.map_err(|_| PyTypeError::new_err("a generator is a name, a path or a list of tokens"))
    }
}

#[derive(Clone, Copy)]
pub struct Seed(pub u64);

impl Seed {
    pub fn or_random(seed: Option<Self>) -> PyResult<u64> {
        seed.map_or_else(
            || draw_seed(SEED_BOUND).map_err(value_error),
            |seed| Ok(seed.0),
        )
    }
}

/// Seeds that are drawn stay below this, because spreadsheets keep 15 digits.
pub const SEED_BOUND: u64 = 10_u64.pow(15);

impl FromPyObject<'_, '_> for Seed {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let refuse = |_| value_error("a seed is a whole number from 0 to 2**64 - 1");
        value.extract().map(Self).map_err(refuse)
    }
}

/// A generator for the game `G`. Its file is read when it first deals.
pub struct Deals<G: FullGame> {
    pub generator: Generator,
    source: OnceLock<Source<G>>,
}

impl<G: FullGame> Deals<G> {
    pub fn new(generator: Generator) -> Self {
        Self {
            generator,
            source: OnceLock::new(),
        }
    }

    /// The name for a log, unless the deal has none.
    pub fn name(&self) -> Option<&str> {
        match &self.generator {
            Generator::Named(name) => Some(name),
            Generator::Tokens(_) => None,
        }
    }

    /// Starts a deal of which at most `count` items will be taken.
    pub fn start(&self, seed: u64, count: usize) -> PyResult<Deal<G::Item>> {
        match &self.generator {
            Generator::Tokens(tokens) => cycle(tokens),
            // Only the binary can supervise a program.
            Generator::Named(name) if name.starts_with(PROGRAM_PREFIX) => Python::attach(|py| {
                let generate = py.import("tilejudge._command")?.getattr("generate")?;
                cycle(
                    &generate
                        .call1((G::NAME, name, seed, count))?
                        .extract::<Vec<String>>()?,
                )
            }),
            Generator::Named(name) => self.source(name)?.deal(seed, count).map_err(value_error),
        }
    }

    pub fn take(&self, seed: u64, count: usize) -> PyResult<Vec<G::Item>> {
        let deal = std::iter::repeat_with(self.start(seed, count)?).take(count);
        deal.collect::<Result<_, _>>().map_err(value_error)
    }

    /// Like [`take`](Self::take), but a generator that ignores its seed would give the real
    /// future away, so its items are drawn at random.
    pub fn guess(&self, seed: u64, count: usize) -> PyResult<Vec<G::Item>> {
        let items = self.take(seed, count)?;
        let is_seeded = match self.source.get() {
            Some(source) => source.is_seeded(),
            // Nothing says whether a program uses its seed.
            None => self.take(seed ^ 1, count)? != items,
        };
        if is_seeded {
            return Ok(items);
        }
        let mut draws = Draws::new(seed);
        Ok(items.iter().map(|_| draws.pick(&items)).collect())
    }

    fn source(&self, name: &str) -> PyResult<&Source<G>> {
        if let Some(source) = self.source.get() {
            return Ok(source);
        }
        let mut warnings = Vec::new();
        let source = Source::open(name, |warning| warnings.push(warning)).map_err(value_error)?;
        for warning in warnings {
            Python::attach(|py| {
                py.import("warnings")?
                    .call_method1("warn", (warning,))
                    .map(drop)
            })?;
        }
        Ok(self.source.get_or_init(|| source))
    }
}

pub fn parse<Item: Token>(tokens: &[String]) -> PyResult<Vec<Item>> {
    tokens
        .iter()
        .map(|token| Item::parse(token).map_err(value_error))
        .collect()
}

fn cycle<Item: Token>(tokens: &[String]) -> PyResult<Deal<Item>> {
    let items: Vec<Item> = parse(tokens)?;
    let first = *items
        .first()
        .ok_or_else(|| value_error("the list has no tokens"))?;
    let mut items = items.into_iter().cycle();
    Ok(Box::new(move || Ok(items.next().unwrap_or(first))))
}
