//! From the `generator` and `seed` arguments to the items that they deal.

use std::path::PathBuf;
use std::sync::OnceLock;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};
use tilejudge::binding::{Deal, PROGRAM_PREFIX, Source, draw_seed};
use tilejudge::games::generator::{Draws, urn};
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

const FEWEST_IN_URN: usize = 5;
/// A program must print at least this many items anyway, for the longest game under any rules.
const SAMPLE_ITEMS: usize = 100;

/// A generator for the game `G`. Its file is read when it first deals.
pub struct Deals<G: FullGame> {
    pub generator: Generator,
    source: OnceLock<Source<G>>,
    /// What a program deals for a seed that no game is given.
    sample: OnceLock<Vec<G::Item>>,
}

impl<G: FullGame> Deals<G> {
    pub fn new(generator: Generator) -> Self {
        Self {
            generator,
            source: OnceLock::new(),
            sample: OnceLock::new(),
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
        let mut items = Vec::with_capacity(count);
        fill(&mut items, count, self.start(seed, count)?)?;
        Ok(items)
    }

    pub fn is_program(&self) -> bool {
        self.name()
            .is_some_and(|name| name.starts_with(PROGRAM_PREFIX))
    }

    /// Makes up the rest of a deal from what a player knows: the generator, how many items it has
    /// dealt, and the last of those.
    pub fn guess(&self, seed: u64, dealt: usize, seen: &[G::Item]) -> PyResult<Deal<G::Item>> {
        // A search tries small seeds, and the game's own may be among them.
        let seed = Draws::new(seed).below(SEED_BOUND);
        let name = self.name().filter(|_| !self.is_program());
        let mut dealer = match (name, name.and_then(G::generator)) {
            (_, Some(generator)) if generator.seeded => match generator.infer {
                Some(infer) => infer(seed, dealt, seen),
                None => {
                    let mut dealer = (generator.start)(seed);
                    (0..dealt).for_each(|_| _ = dealer());
                    dealer
                }
            },
            (Some(name), _) if self.source(name)?.is_seeded() => {
                let mut deal = self.start(seed, 0)?;
                (0..dealt)
                    .try_for_each(|_| deal().map(drop))
                    .map_err(value_error)?;
                return Ok(deal);
            }
            _ => {
                let mut draws = Draws::new(seed);
                let items = self.urn_items(&mut draws, seen)?;
                urn(draws, items)
            }
        };
        Ok(Box::new(move || Ok(dealer())))
    }

    /// The items seen, and a few others that may yet come. A list's own items are its real future,
    /// so they are never among the others.
    fn urn_items(&self, draws: &mut Draws, seen: &[G::Item]) -> PyResult<Vec<G::Item>> {
        let mut items = seen.to_vec();
        if self.is_program() {
            if self.sample.get().is_none() {
                _ = self.sample.set(self.take(SEED_BOUND, SAMPLE_ITEMS)?);
            }
            // A program that ignores its seed is a list.
            let is_other_deal = |sample: &&Vec<_>| sample.iter().zip(seen).any(|(a, b)| a != b);
            if let Some(sample) = self.sample.get().filter(is_other_deal) {
                items.extend((0..FEWEST_IN_URN).map(|_| draws.pick(sample)));
            }
        }
        let usual = G::GENERATORS[0].items(draws.below(SEED_BOUND));
        items.extend(usual.take(FEWEST_IN_URN.saturating_sub(items.len())));
        Ok(items)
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

/// Deals until there are `count` items.
pub fn fill<Item>(items: &mut Vec<Item>, count: usize, mut deal: Deal<Item>) -> PyResult<()> {
    while items.len() < count {
        items.push(deal().map_err(value_error)?);
    }
    Ok(())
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
