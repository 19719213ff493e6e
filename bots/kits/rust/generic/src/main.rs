//! A bot for {game}. Change `choose_move`; the game's README says what a move must hold.

mod game;
mod json;
mod protocol;

use game::Turn;
use json::{object, Json};

/// Plays the first of the turn's `moves`, if the game lists them.
fn choose_move(turn: &Turn) -> Json {
    if let first @ Json::Object(_) = &turn.view["moves"][0] {
        return first.clone();
    }
    println!("choose_move has no move for this turn: {}", turn.view);
    object! {}
}

fn main() -> std::io::Result<()> {
    protocol::run(|referee| {
        // Load what you need here, where println! is safe.
        game::play(referee, choose_move)
    })
}
