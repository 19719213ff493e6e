//! One game after another, stepped by action numbers.

use std::sync::Arc;

use pyo3::prelude::*;
use serde::{Deserialize, Serialize};
use tilejudge::binding::Deal;
use tilejudge::games::State;
use tilejudge::games::generator::Draws;

use crate::deals::{Deals, Generator, SEED_BOUND, Seed};
use crate::encoding::Encoding;
use crate::episode::{Episode, Origin};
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

/// What an order led to.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub reward: f32,
    /// Why the game is over, if it is.
    pub reason: Option<&'static str>,
    /// Whether the default move was played in place of a masked action.
    pub is_masked: bool,
}

/// What it takes to bring another table to the same point.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct History {
    /// The last seed that was given, and how many games have been started since.
    first_seed: u64,
    later_games: u64,
    /// The actions of this game.
    actions: Vec<u32>,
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
    pub history: History,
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
            history: History {
                first_seed: seed,
                ..History::default()
            },
            ahead: draw(&mut deal)?.into_iter(),
            deal,
            seed,
            seeds: later_seeds(seed),
        };
        table.top_up()?;
        Ok(table)
    }

    #[inline]
    pub fn obey(&mut self, order: Order, setup: &Setup<G>) -> PyResult<Outcome> {
        match order {
            Order::Step(action) | Order::StepOrReset(action) if !self.state.is_over() => {
                return self.step(action);
            }
            Order::Keep | Order::Step(_) => {}
            Order::StepOrReset(_) => self.reset(None, setup)?,
            Order::Reset(seed) => self.reset(seed, setup)?,
        }
        Ok(Outcome {
            reason: self.state.end_reason(),
            ..Outcome::default()
        })
    }

    fn reset(&mut self, seed: Option<u64>, setup: &Setup<G>) -> PyResult<()> {
        self.choose_seed(seed);
        self.begin(setup)
    }

    fn choose_seed(&mut self, seed: Option<u64>) {
        if let Some(seed) = seed {
            (self.seed, self.seeds) = (seed, later_seeds(seed));
            (self.history.first_seed, self.history.later_games) = (seed, 0);
        } else {
            self.seed = self.seeds.below(SEED_BOUND);
            self.history.later_games += 1;
        }
    }

    fn begin(&mut self, setup: &Setup<G>) -> PyResult<()> {
        self.deal = setup.start(self.seed)?;
        self.ahead = draw(&mut self.deal)?.into_iter();
        (self.state, self.draft) = (setup.fresh.clone(), G::Draft::default());
        self.history.actions.clear();
        self.top_up()
    }

    pub fn restore(&mut self, history: &History, setup: &Setup<G>) -> PyResult<()> {
        self.choose_seed(Some(history.first_seed));
        (0..history.later_games).for_each(|_| self.choose_seed(None));
        self.begin(setup)?;
        let mut actions = history.actions.iter();
        actions.try_for_each(|&action| self.step(action as usize).map(drop))
    }

    #[inline]
    fn step(&mut self, action: usize) -> PyResult<Outcome> {
        self.history.actions.push(action as u32);
        if self.state.game().add_to_draft(&mut self.draft, action) {
            return Ok(Outcome::default());
        }
        let chosen = self
            .state
            .game()
            .move_of(&std::mem::take(&mut self.draft), action);
        let earned = chosen.and_then(|chosen| self.state.play(&chosen).ok());
        let points = match earned {
            Some(points) => points,
            None => self.state.play(&G::Move::default()).map_err(value_error)?,
        };
        self.top_up()?;
        Ok(Outcome {
            reward: points as f32,
            reason: self.state.end_reason(),
            is_masked: earned.is_none(),
        })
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

    #[inline]
    pub fn observe(&self, observation: &mut [u8], mask: &mut [bool]) {
        self.state.game().observe(&self.draft, observation, mask);
    }

    pub fn game(&self, setup: &Setup<G>) -> PyResult<Game> {
        let mut episode = Episode::new(Origin::new(&setup.rules, setup.deals.clone(), self.seed)?)?;
        let mut draft = G::Draft::default();
        for &action in &self.history.actions {
            let (state, action) = (&episode.state, action as usize);
            if !state.game().add_to_draft(&mut draft, action) {
                let chosen = state.game().move_of(&std::mem::take(&mut draft), action);
                let legal = chosen.filter(|chosen| state.check(chosen).is_ok());
                episode.play(legal.unwrap_or_default().into())?;
            }
        }
        Ok(episode.into())
    }
}

fn later_seeds(seed: u64) -> Draws {
    // Inverted, so that this is not the stream that deals the seed's items.
    Draws::new(!seed)
}

fn draw<Item: Copy>(deal: &mut Deal<Item>) -> PyResult<[Item; DRAWN_AHEAD]> {
    let mut items = [deal().map_err(value_error)?; DRAWN_AHEAD];
    for item in &mut items[1..] {
        *item = deal().map_err(value_error)?;
    }
    Ok(items)
}
