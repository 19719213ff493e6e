//! Plays games under the real rules.

use tilejudge::bot::{Bot, Start};
use tilejudge::bots::pentocity::planner::Planner;
use tilejudge::games::pentocity::{Move, Pentocity, Shape};
use tilejudge::games::{Game, State};

pub fn start(rules: &str) -> Start {
    Start::new(Pentocity::NAME, rules, 1)
}

/// Plays a whole game, calling `watch` after each move, and returns the score.
///
/// # Panics
/// If a move is illegal.
pub fn play(
    planner: &mut Planner,
    rules: &str,
    requests: impl Iterator<Item = Shape>,
    mut watch: impl FnMut(&mut Planner, &Move),
) -> i32 {
    let mut game = State::<Pentocity>::from_deal(rules, requests).expect("a known rule set");
    while let Some(turn) = game.turn() {
        let chosen = planner.play(&turn);
        if let Err(error) = game.play(&chosen) {
            panic!("illegal move on turn {}: {error}", turn.turn);
        }
        watch(planner, &chosen);
    }
    game.score()
}
