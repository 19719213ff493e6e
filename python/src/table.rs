//! One game after another, stepped by action numbers.

use std::sync::Arc;

use pyo3::prelude::*;
use tilejudge::binding::Deal;
use tilejudge::games::State;
use tilejudge::games::generator::Draws;

use crate::deals::{Deals, Generator, SEED_BOUND, Seed};
use crate::encoding::Encoding;
use crate::episode::Episode;
use crate::game::Game;
use crate::value_error;

/// Items are drawn this many at a time. Most games in training are short, and a dealer that is
/// called on every step has left the cache in between.
const DRAWN_AHEAD: usize = 16;

/// What to do at a table.
#[derive(Clone, Copy)]
pub enum Order {
    Keep,
    /// Starts the game of this seed, or else that of the next seed in the stream.
    Reset(Option<u64>),
    /// A masked action plays the default move.
    Step(usize),
    /// Steps, or starts the next game if this one is over.
    StepOrReset(usize),
}

/// What all the tables of an environment share.
pub struct Setup<G: Encoding> {
    rules: String,
    deals: Arc<Deals<G>>,
    /// A game with nothing dealt, to copy at each reset.
    pub fresh: State<G>,
}

impl<G: Encoding> Setup<G> {
    pub fn new(generator: Generator, rules: &str) -> PyResult<Self> {
        Ok(Self {
            rules: rules.into(),
            deals: Arc::new(Deals::new(generator)),
            fresh: State::new(rules).map_err(value_error)?,
        })
    }

    fn start(&self, seed: u64) -> PyResult<Deal<G::Item>> {
        self.deals.start(seed, self.fresh.longest_deal())
    }
}

/// Where one environment's games are played.
pub struct Table<G: Encoding> {
    state: State<G>,
    draft: G::Draft,
    moves: Vec<G::Move>,
    ahead: std::array::IntoIter<G::Item, DRAWN_AHEAD>,
    deal: Deal<G::Item>,
    seed: u64,
    /// The seeds of later games, which follow from the last one that was given.
    seeds: Draws,
}

impl<G: Encoding> Table<G> {
    pub fn new(setup: &Setup<G>) -> PyResult<Self> {
        let seed = Seed::or_random(None)?;
        let mut deal = setup.start(seed)?;
        let mut table = Self {
            state: setup.fresh.clone(),
            draft: G::Draft::default(),
            moves: Vec::new(),
            ahead: draw(&mut deal)?.into_iter(),
            deal,
            seed,
            seeds: Draws::new(seed),
        };
        table.top_up()?;
        Ok(table)
    }

    /// Gives the points earned.
    #[inline]
    pub fn obey(&mut self, order: Order, setup: &Setup<G>) -> PyResult<i32> {
        match order {
            Order::Step(action) | Order::StepOrReset(action) if !self.is_over() => {
                return self.step(action);
            }
            Order::Keep | Order::Step(_) => {}
            Order::StepOrReset(_) => self.reset(None, setup)?,
            Order::Reset(seed) => self.reset(seed, setup)?,
        }
        Ok(0)
    }

    fn reset(&mut self, seed: Option<u64>, setup: &Setup<G>) -> PyResult<()> {
        if let Some(seed) = seed {
            // Inverted, so that this is not the stream that deals the seed's items.
            self.seeds = Draws::new(!seed);
        }
        self.seed = seed.unwrap_or_else(|| self.seeds.below(SEED_BOUND));
        self.deal = setup.start(self.seed)?;
        self.ahead = draw(&mut self.deal)?.into_iter();
        (self.state, self.draft) = (setup.fresh.clone(), G::Draft::default());
        self.moves.clear();
        self.top_up()
    }

    #[inline]
    fn step(&mut self, action: usize) -> PyResult<i32> {
        if self.state.game().add_to_draft(&mut self.draft, action) {
            return Ok(0);
        }
        let draft = std::mem::take(&mut self.draft);
        let chosen = self.state.game().move_of(&draft, action);
        let mut chosen = chosen.unwrap_or_default();
        let points = self.state.play(&chosen).or_else(|_| {
            chosen = G::Move::default();
            self.state.play(&chosen)
        });
        self.moves.push(chosen);
        self.top_up()?;
        points.map_err(value_error)
    }

    #[inline]
    fn top_up(&mut self) -> PyResult<()> {
        while self.state.items_wanted() > 0 {
            match self.ahead.next() {
                Some(item) => _ = self.state.deal(item),
                None => self.ahead = draw(&mut self.deal)?.into_iter(),
            }
        }
        Ok(())
    }

    pub fn is_over(&self) -> bool {
        self.state.is_over()
    }

    #[inline]
    pub fn observe(&self, observation: &mut [u8], mask: &mut [bool]) {
        self.state.game().observe(&self.draft, observation, mask);
    }

    pub fn game(&self, setup: &Setup<G>) -> PyResult<Game> {
        let mut episode = Episode::new(&setup.rules, setup.deals.clone(), self.seed)?;
        for played in &self.moves {
            episode.play(played.clone())?;
        }
        Ok(episode.into())
    }
}

fn draw<Item: Copy>(deal: &mut Deal<Item>) -> PyResult<[Item; DRAWN_AHEAD]> {
    let mut items = [deal().map_err(value_error)?; DRAWN_AHEAD];
    for item in &mut items[1..] {
        *item = deal().map_err(value_error)?;
    }
    Ok(items)
}
