//! A Pentocity bot. Change `choose_move`; rules.rs has what a state can tell you.

mod game;
mod json;
mod protocol;
mod rules;

use game::Turn;
use rules::Move;

/// Takes the first place that fits: residences from the top, factories from the bottom.
fn choose_move(turn: &Turn) -> Move {
    let state = &turn.state;
    let mut spots = state.empty_cells();
    if state.request.is_factory {
        spots.reverse();
    }
    state.placements_at(spots).next().unwrap_or(Move::reject())
}

fn main() -> std::io::Result<()> {
    protocol::run(|referee| {
        // Load what you need here, where println! is safe.
        game::play(referee, choose_move)
    })
}
