//! A game with its history, which is enough to log it, pickle it and deal it again.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::{Deserialize, Serialize};
use tilejudge::binding;
use tilejudge::bot::Turn;
use tilejudge::games::generator::Draws;
use tilejudge::games::{FullGame, PlayError, RuleSet, State, Token};

use crate::deals::{self, Deals, Generator, SEED_BOUND};
use crate::encoding::Encoding;
use crate::{IllegalMove, json, value_error};

/// A log's name for a deal that no generator and seed give. `replay` takes it for a user's file.
const UNNAMED_DEAL: &str = "python/list";

#[derive(Clone)]
pub struct Episode<G: FullGame> {
    pub state: State<G>,
    pub origin: Arc<Origin<G>>,
    /// Copies share their past, so a copy costs the same on every turn.
    last_move: Option<Arc<Link<G::Move>>>,
}

/// Where the moves start from.
#[derive(Clone)]
pub struct Origin<G: FullGame> {
    pub rules: String,
    pub deals: Arc<Deals<G>>,
    pub seed: u64,
    /// The JSON of the turn, if it is not the start of the game.
    turn: Option<String>,
    /// Every item dealt after that, and those to come.
    items: Vec<G::Item>,
    /// Whether `items` are not the seed's.
    is_imagined: bool,
}

struct Link<Move> {
    played: Move,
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
    items: Vec<String>,
    is_imagined: bool,
    moves: Vec<serde_json::Value>,
}

impl<G: Encoding> Episode<G> {
    pub fn new(rules: &str, deals: Arc<Deals<G>>, seed: u64) -> PyResult<Self> {
        let count = State::<G>::new(rules).map_err(value_error)?.longest_deal();
        let items = deals.take(seed, count)?;
        Self::start(Origin {
            rules: rules.into(),
            deals,
            seed,
            turn: None,
            items,
            is_imagined: false,
        })
    }

    /// The items that the turn does not show are dealt from `seed`.
    pub fn from_turn(rules: &str, deals: Arc<Deals<G>>, seed: u64, turn: String) -> PyResult<Self> {
        let (rules, turn) = (rules.into(), Some(turn));
        Self::start(Origin {
            rules,
            deals,
            seed,
            turn,
            items: Vec::new(),
            is_imagined: true,
        })?
        .redeal(seed)
    }

    fn start(mut origin: Origin<G>) -> PyResult<Self> {
        origin.rules = RuleSet::parse::<G>(&origin.rules)
            .map_err(value_error)?
            .to_string();
        let state = match &origin.turn {
            None => State::<G>::new(&origin.rules),
            Some(json) => {
                let turn: Turn<G::View> = serde_json::from_str(json).map_err(|error| {
                    value_error(format!("this is not a {} turn: {error}", G::NAME))
                })?;
                State::from_turn(&origin.rules, &turn)
            }
        };
        let mut state = state.map_err(value_error)?;
        if state.game().spaces() != G::new(&origin.rules).map_err(value_error)?.spaces() {
            return Err(value_error(format!(
                "the board is not that of `{}`: give the game's rules=",
                origin.rules
            )));
        }
        origin.items.truncate(state.longest_deal());
        state.imagine(origin.items.iter().copied());
        Ok(Self {
            state,
            origin: Arc::new(origin),
            last_move: None,
        })
    }

    /// A copy whose unseen items are those of another deal, from this point on.
    pub fn redeal(&self, seed: u64) -> PyResult<Self> {
        // A search tries small seeds, and the game's own may be among them.
        let seed = Draws::new(seed).below(SEED_BOUND);
        let (mut copy, mut origin) = (self.clone(), Origin::clone(&self.origin));
        let (seen, count) = (
            origin.items.len() - self.state.unseen().len(),
            self.state.longest_deal(),
        );
        // A generator may change its mix as the game goes on. A turn does not say how far it has
        // come, so its number stands in.
        let skipped = if origin.turn.is_some() {
            count.min(self.state.turns() as usize)
        } else {
            seen
        };
        let guess = origin.deals.guess(seed, skipped + count - seen)?;
        origin
            .items
            .splice(seen.., guess[skipped..].iter().copied());
        origin.is_imagined = true;
        copy.state.imagine(guess[skipped..].iter().copied());
        copy.origin = Arc::new(origin);
        Ok(copy)
    }

    #[inline]
    pub fn play(&mut self, played: G::Move) -> PyResult<i32> {
        let points = self.state.play(&played).map_err(illegal)?;
        let previous = self.last_move.take();
        self.last_move = Some(Arc::new(Link { played, previous }));
        Ok(points)
    }

    /// The `turn` message. One that the game started from keeps its clock and its error.
    pub fn turn(&self) -> Vec<u8> {
        match (&self.origin.turn, &self.last_move) {
            (Some(sent), None) => sent.clone().into(),
            _ if self.state.is_over() || self.state.items_wanted() > 0 => b"null".into(),
            _ => binding::turn_line(&self.state),
        }
    }

    pub fn moves(&self) -> Vec<G::Move> {
        let links =
            std::iter::successors(self.last_move.as_deref(), |link| link.previous.as_deref());
        let mut moves: Vec<G::Move> = links.map(|link| link.played.clone()).collect();
        moves.reverse();
        moves
    }

    pub fn picture(&self) -> String {
        let Origin { rules, seed, .. } = &*self.origin;
        let header = binding::header::<G>(rules, self.deal_name(), *seed, G::TITLE);
        binding::picture(&self.state, header)
    }

    pub fn log(&self, bot: &str) -> PyResult<Vec<u8>> {
        let Origin {
            rules,
            seed,
            turn,
            items,
            ..
        } = &*self.origin;
        if turn.is_some() {
            return Err(value_error(
                "a game that started from a turn lacks its earlier moves, so it has no log",
            ));
        }
        let header = binding::header::<G>(rules, self.deal_name(), *seed, bot);
        binding::log::<G>(&header, items, self.moves()).map_err(value_error)
    }

    fn deal_name(&self) -> &str {
        let name = self
            .origin
            .deals
            .name()
            .filter(|_| !self.origin.is_imagined);
        name.unwrap_or(UNNAMED_DEAL)
    }

    pub fn pickle(&self) -> Vec<u8> {
        let origin = Origin::clone(&self.origin);
        json::to_vec(&Saved {
            rules: origin.rules,
            generator: origin.deals.generator.clone(),
            seed: origin.seed,
            turn: origin.turn,
            items: origin
                .items
                .iter()
                .map(|item| item.token().into())
                .collect(),
            is_imagined: origin.is_imagined,
            moves: self
                .moves()
                .iter()
                .map(|played| serde_json::json!(played))
                .collect(),
        })
    }

    pub fn unpickle(json: &[u8]) -> PyResult<Self> {
        let saved: Saved = serde_json::from_slice(json).map_err(value_error)?;
        let mut episode = Self::start(Origin {
            rules: saved.rules,
            deals: Arc::new(Deals::new(saved.generator)),
            seed: saved.seed,
            turn: saved.turn,
            items: deals::parse(&saved.items)?,
            is_imagined: saved.is_imagined,
        })?;
        for played in &saved.moves {
            episode.play(read_move::<G>(&json::to_vec(played))?)?;
        }
        Ok(episode)
    }
}

/// Reads a dict as the referee reads an answer.
#[inline]
pub fn extract_move<G: FullGame>(value: &Bound<'_, PyAny>) -> PyResult<G::Move> {
    if value.is_instance_of::<PyDict>()
        && let Ok(answer) = G::Answer::deserialize(json::Reader::new(value))
        && let Ok((chosen, _)) = G::read_answer(answer)
    {
        return Ok(chosen);
    }
    // The referee's own reader says best what is wrong.
    read_move::<G>(json::dumps(value)?.as_bytes())
}

fn read_move<G: FullGame>(json: &[u8]) -> PyResult<G::Move> {
    binding::read_move::<G>(json)
        .map_err(|problem| value_error(format!("this is not a {} move: {problem}", G::NAME)))
}

#[cold]
pub fn illegal(error: PlayError) -> PyErr {
    let exception = IllegalMove::new_err(error.to_string());
    let (rule, cells) = match error {
        PlayError::Refused(refusal) => (refusal.rule, refusal.cells),
        _ => ("game_over", Vec::new()),
    };
    let described = Python::attach(|py| {
        exception.value(py).setattr("rule", rule)?;
        exception.value(py).setattr("cells", cells)
    });
    described.err().unwrap_or(exception)
}
