//! Plays games under the real rules.

use crate::planner::Planner;
use tilejudge::bot::{Bot, Turn};
use tilejudge::games::Game;
use tilejudge::games::generator::Dealer;
use tilejudge::games::pentocity::{Move, Pentocity, Shape};

/// Plays a whole game, calling `watch` after each move, and returns the score.
///
/// # Panics
/// If a move is illegal.
pub fn play(
    planner: &mut Planner,
    rules: &str,
    mut stream: Dealer<Shape>,
    mut watch: impl FnMut(&mut Planner, &Move),
) -> i32 {
    let mut game = Pentocity::new(rules).expect("a known rule set");
    for turn in 1.. {
        game.deal(stream());
        let chosen = planner.play(&Turn::new(turn, game.score(), game.view()));
        if let Err(refusal) = game.play(&chosen) {
            panic!("illegal move: {}", refusal.message);
        }
        watch(planner, &chosen);
        if game.end_reason().is_some() {
            break;
        }
    }
    game.score()
}
