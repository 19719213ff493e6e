//! A game with its history, which is enough to log it, pickle it and deal it again.

use std::path::Path;
use std::sync::Arc;

use pyo3::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tilejudge::binding::{self, Deal, LogHeader};
use tilejudge::bot::Turn;
use tilejudge::games::{FullGame, RuleSet, State, Token};

use crate::deals::{self, Deals, Generator};
use crate::encoding::Encoding;
use crate::moves::{self, Answer, illegal};
use crate::{json, value_error};

/// A log's name for a deal that no generator and seed give. `replay` takes it for a user's file.
const UNNAMED_DEAL: &str = "python/list";

/// Most games in a search are short, so a deal starts this far ahead, and doubles when it runs out.
const FIRST_ITEMS: usize = 24;

/// Copies share all but the state, so a copy costs the same on every turn.
#[derive(Clone)]
pub struct Episode<G: FullGame> {
    pub state: State<G>,
    pub origin: Arc<Origin<G>>,
    items: Arc<Items<G::Item>>,
    /// How many of `items` the player has seen.
    seen: usize,
    last_answer: Option<Arc<Link<G::Move>>>,
}

/// Where the moves start from.
pub struct Origin<G: FullGame> {
    pub rules: String,
    deals: Arc<Deals<G>>,
    pub seed: u64,
    /// The JSON of the turn, if it is not the start of the game.
    turn: Option<String>,
    /// How many of the items had been seen by that turn.
    seen: usize,
    /// About how many more were dealt before those, which nobody kept.
    forgotten: usize,
}

/// The deal so far, and the start of what is to come.
struct Items<Item> {
    list: Vec<Item>,
    guess: Option<Guess>,
}

/// Says that the items from `start` on are made up, from `seed` and the items before them.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Guess {
    seed: u64,
    start: usize,
}

struct Link<Move> {
    answer: Answer<Move>,
    previous: Option<Arc<Self>>,
}

/// A long history would overflow a thread's stack if each link dropped the next.
impl<Move> Drop for Link<Move> {
    fn drop(&mut self) {
        while let Some(mut link) = self.previous.take().and_then(Arc::into_inner) {
            self.previous = link.previous.take();
        }
    }
}

/// An episode in a pickle.
#[derive(Serialize, Deserialize)]
struct Saved {
    rules: String,
    generator: Generator,
    seed: u64,
    turn: Option<String>,
    #[serde(default)]
    seen: usize,
    #[serde(default)]
    forgotten: usize,
    items: Vec<String>,
    guess: Option<Guess>,
    moves: Vec<Value>,
}

impl<G: Encoding> Origin<G> {
    pub fn new(rules: &str, deals: Arc<Deals<G>>, seed: u64) -> PyResult<Self> {
        Ok(Self {
            rules: RuleSet::parse::<G>(rules).map_err(value_error)?.to_string(),
            deals,
            seed,
            turn: None,
            seen: 0,
            forgotten: 0,
        })
    }

    /// The state that the moves start from, with no item dealt but those that a turn shows.
    fn state(&self) -> PyResult<State<G>> {
        let fresh = State::<G>::new(&self.rules).map_err(value_error)?;
        let Some(json) = &self.turn else {
            return Ok(fresh);
        };
        let turn: Turn<G::View> = serde_json::from_str(json)
            .map_err(|error| value_error(format!("this is not a {} turn: {error}", G::NAME)))?;
        let state = State::<G>::from_turn(&self.rules, &turn).map_err(value_error)?;
        if state.game().spaces() != fresh.game().spaces() {
            return Err(value_error(format!(
                "the board is not that of `{}`: give the game's rules=",
                self.rules
            )));
        }
        Ok(state)
    }
}

impl<G: Encoding> Episode<G> {
    pub fn new(origin: Origin<G>) -> PyResult<Self> {
        let state = origin.state()?;
        // A program is slow to start, so it is asked once.
        let count = match origin.deals.is_program() {
            true => state.longest_deal(),
            false => FIRST_ITEMS,
        };
        let list = origin.deals.take(origin.seed, count)?;
        Self::start(state, origin, Items { list, guess: None })
    }

    /// `seen` are the items of earlier turns. Those that the turn does not show are made up.
    pub fn from_turn(
        mut origin: Origin<G>,
        turn: String,
        mut seen: Vec<G::Item>,
    ) -> PyResult<Self> {
        origin.turn = Some(turn);
        let state = origin.state()?;
        match state.dealt() {
            shown if seen.is_empty() => seen.extend(shown),
            // A queue that has not moved has no new item.
            shown @ [_, _, ..] if seen.ends_with(shown) => {}
            shown => seen.extend(shown.last()),
        }
        // A turn does not say how many items have been dealt, so its number stands in.
        let dealt = state.longest_deal().min(state.turns() as usize) + state.dealt().len();
        (origin.seen, origin.forgotten) = (seen.len(), dealt.saturating_sub(seen.len()));
        let guess = Some(Guess {
            seed: origin.seed,
            start: seen.len(),
        });
        Self::start(state, origin, Items { list: seen, guess })
    }

    /// The game that the next `turn` message shows, which remembers the items that this one has seen.
    pub fn next_turn(&self, turn: String) -> PyResult<Self> {
        let Origin {
            rules, deals, seed, ..
        } = &*self.origin;
        let origin = Origin::new(rules, deals.clone(), *seed)?;
        Self::from_turn(origin, turn, self.items.list[..self.seen].to_vec())
    }

    /// A log's game on its first turn, and the answers that were played.
    pub fn from_log(path: &Path, header: &LogHeader) -> PyResult<(Self, Vec<Answer<G::Move>>)> {
        let logged = binding::read_log(path).map_err(value_error)?;
        // A file or a program that a log names is never opened.
        let generator = match G::generator(header.dealer()) {
            Some(built_in) => Generator::Named(built_in.name.into()),
            None => Generator::Tokens(logged.tokens),
        };
        let origin = Origin::new(
            &header.settings.rules,
            Arc::new(Deals::new(generator)),
            header.seed,
        )?;
        let answers = logged.answers.iter().map(|answer| match answer {
            Some(json) => moves::from_json::<G>(json),
            None => Ok(G::Move::default().into()),
        });
        Ok((Self::new(origin)?, answers.collect::<PyResult<_>>()?))
    }

    fn start(state: State<G>, origin: Origin<G>, items: Items<G::Item>) -> PyResult<Self> {
        let mut episode = Self {
            state,
            seen: origin.seen,
            origin: Arc::new(origin),
            items: Arc::new(items),
            last_answer: None,
        };
        episode.deal()?;
        Ok(episode)
    }

    #[inline]
    fn deal(&mut self) -> PyResult<()> {
        while self.state.items_wanted() > 0 {
            if self.seen >= self.items.list.len() {
                self.items = Arc::new(self.first_items(self.seen + self.seen.max(FIRST_ITEMS))?);
            }
            self.state.deal(self.items.list[self.seen]);
            self.seen += 1;
        }
        Ok(())
    }

    /// The same deal, made at least `count` items long.
    #[cold]
    fn first_items(&self, count: usize) -> PyResult<Items<G::Item>> {
        let Items { list, guess } = &*self.items;
        let list = match guess {
            _ if list.len() >= count => list.clone(),
            None => self.origin.deals.take(self.origin.seed, count)?,
            Some(Guess { seed, start }) => {
                let mut list = list[..*start].to_vec();
                let future = self.guess_after(&list, *seed)?;
                deals::fill(&mut list, count, future)?;
                list
            }
        };
        Ok(Items {
            list,
            guess: *guess,
        })
    }

    fn guess_after(&self, seen: &[G::Item], seed: u64) -> PyResult<Deal<G::Item>> {
        self.origin
            .deals
            .guess(seed, self.origin.forgotten + seen.len(), seen)
    }

    /// The unseen items of [`redeal`](Self::redeal).
    pub fn guess(&self, seed: u64) -> PyResult<Deal<G::Item>> {
        let mut future = self.guess_after(self.known(), seed)?;
        let Some(&imagined) = self.known().get(self.seen) else {
            return Ok(future);
        };
        let mut next = Some(imagined);
        Ok(Box::new(move || next.take().map_or_else(&mut future, Ok)))
    }

    /// The items that have been seen, and any that was imagined.
    fn known(&self) -> &[G::Item] {
        let imagined = self.items.guess.map_or(0, |guess| guess.start);
        &self.items.list[..self.seen.max(imagined)]
    }

    /// A copy whose unseen items are `next`, if there is one, and then made up from `seed`.
    pub fn redeal(&self, seed: u64, next: Option<G::Item>) -> Self {
        let list = match next {
            Some(next) => [&self.items.list[..self.seen], &[next]].concat(),
            None => self.known().to_vec(),
        };
        let guess = Some(Guess {
            seed,
            start: list.len(),
        });
        Self {
            items: Arc::new(Items { list, guess }),
            ..self.clone()
        }
    }

    /// A copy whose next unseen item is `next`. The items after it are made up.
    pub fn imagine(&self, next: G::Item) -> Self {
        self.redeal(self.items.guess.map_or(0, |guess| guess.seed), Some(next))
    }

    #[inline]
    pub fn play(&mut self, answer: Answer<G::Move>) -> PyResult<i32> {
        let points = self.state.play(&answer.chosen).map_err(illegal)?;
        let previous = self.last_answer.take();
        self.last_answer = Some(Arc::new(Link { answer, previous }));
        self.deal()?;
        Ok(points)
    }

    /// The `turn` message. One that the game started from keeps its clock and its error.
    pub fn turn(&self) -> Vec<u8> {
        match (&self.origin.turn, &self.last_answer) {
            (Some(sent), None) => sent.clone().into(),
            _ if self.state.is_over() || self.state.items_wanted() > 0 => b"null".into(),
            _ => binding::turn_line(&self.state),
        }
    }

    fn answers(&self) -> Vec<Value> {
        let links =
            std::iter::successors(self.last_answer.as_deref(), |link| link.previous.as_deref());
        let mut answers: Vec<Value> = links.map(|link| link.answer.to_json()).collect();
        answers.reverse();
        answers
    }

    pub fn picture(&self) -> String {
        binding::picture(&self.state, self.header(G::TITLE))
    }

    pub fn log(&self, bot: &str) -> PyResult<Vec<u8>> {
        if self.origin.turn.is_some() {
            return Err(value_error(
                "a game that started from a turn lacks its earlier moves, so it has no log",
            ));
        }
        binding::log::<G>(&self.header(bot), &self.items.list, &self.answers()).map_err(value_error)
    }

    fn header(&self, bot: &str) -> LogHeader {
        let Origin {
            rules, deals, seed, ..
        } = &*self.origin;
        let name = deals.name().filter(|_| self.items.guess.is_none());
        binding::header::<G>(rules, name.unwrap_or(UNNAMED_DEAL), *seed, bot)
    }

    pub fn pickle(&self) -> PyResult<Vec<u8>> {
        let origin = &self.origin;
        // The whole deal, so that the pickle needs no generator's file to go on.
        let Items { list, guess } = self.first_items(origin.seen + self.state.longest_deal())?;
        Ok(json::to_vec(&Saved {
            rules: origin.rules.clone(),
            generator: origin.deals.generator.clone(),
            seed: origin.seed,
            turn: origin.turn.clone(),
            seen: origin.seen,
            forgotten: origin.forgotten,
            items: list.iter().map(|item| item.token().into()).collect(),
            guess,
            moves: self.answers(),
        }))
    }

    pub fn unpickle(json: &[u8]) -> PyResult<Self> {
        let saved: Saved = serde_json::from_slice(json).map_err(value_error)?;
        let origin = Origin {
            turn: saved.turn,
            seen: saved.seen,
            forgotten: saved.forgotten,
            ..Origin::new(
                &saved.rules,
                Arc::new(Deals::new(saved.generator)),
                saved.seed,
            )?
        };
        let items = Items {
            list: deals::parse(&saved.items)?,
            guess: saved.guess,
        };
        let mut episode = Self::start(origin.state()?, origin, items)?;
        for json in &saved.moves {
            episode.play(moves::from_json::<G>(json)?)?;
        }
        Ok(episode)
    }
}
