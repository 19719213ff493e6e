//! What a search asks of a game: its actions, its key, and the score of playing it out.

use pyo3::prelude::*;
use sha2::{Digest, Sha256};
use tilejudge::binding::{self, bot_seed};
use tilejudge::bot::Start;
use tilejudge::bots;
use tilejudge::games::State;
use tilejudge::games::generator::Draws;

use crate::actions::Actions;
use crate::encoding::Encoding;
use crate::episode::Episode;
use crate::moves::illegal;
use crate::value_error;

pub fn legal_actions<G: Encoding>(state: &State<G>) -> Actions {
    match state.is_over() {
        true => Actions::default(),
        false => state.game().legal_actions(),
    }
}

/// A hash of the rules and of all that a turn shows. At 128 bits, no search will meet a collision.
pub fn key<G: Encoding>(episode: &Episode<G>) -> [u8; 16] {
    let hash = Sha256::new()
        .chain_update(&episode.origin.rules)
        .chain_update(binding::turn_line(&episode.state))
        .finalize();
    std::array::from_fn(|index| hash[index])
}

/// The final score of `redeal(seed)` when a built-in bot plays it out.
pub fn rollout<G: Encoding>(
    episode: &Episode<G>,
    seed: u64,
    name: &str,
    effort: Option<u32>,
) -> PyResult<i32> {
    if name == "random" {
        // Making the built-in bot would cost more than a whole game of Pipe Dream.
        let mut draws = Draws::new(!seed);
        return play_out(episode, seed, |state| {
            state.game().random_placement(&mut draws)
        });
    }
    let start = Start::new(
        G::NAME,
        &episode.origin.rules,
        bot_seed(episode.origin.seed),
    );
    let mut bot = bots::create::<G>(name, &start, effort).map_err(value_error)?;
    play_out(episode, seed, |state| {
        state.turn().map(|turn| bot.play(&turn)).unwrap_or_default()
    })
}

fn play_out<G: Encoding>(
    episode: &Episode<G>,
    seed: u64,
    mut choose: impl FnMut(&State<G>) -> G::Move,
) -> PyResult<i32> {
    let (mut state, mut future) = (episode.state.clone(), episode.guess(seed)?);
    // No real game has more turns, but a turn that was made up may hold a loop.
    for _ in 0..state.longest_deal() {
        if state.is_over() {
            break;
        }
        let chosen = choose(&state);
        state.play(&chosen).map_err(illegal)?;
        while state.items_wanted() > 0 {
            state.deal(future().map_err(value_error)?);
        }
    }
    Ok(state.score())
}
