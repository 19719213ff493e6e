//! A Pipe Dream bot. Change `choose_move`; rules.rs has what a state can tell you.

mod game;
mod json;
mod protocol;
mod rules;

use game::Turn;
use rules::{flow, Move, Spot, EMPTY};

/// Extends the pipe if the tile leaves it room to grow, and else dumps the tile far away.
fn choose_move(turn: &Turn) -> Move {
    let state = &turn.state;
    let is_empty = |spot: Spot| state.at(spot.x, spot.y) == EMPTY;
    let end = state.pipe_end(state.ooze);
    if let Some(beyond) = flow(state.queue[0], end) {
        let last_chance = end == state.ooze && state.ooze_in == 1;
        if is_empty(end) && (last_chance || is_empty(state.pipe_end(beyond))) {
            return Move::place(end.x, end.y);
        }
    }
    let distance = |dump: &Move| (dump.x - end.x).abs() + (dump.y - end.y).abs();
    let dumps = state.placements().filter(|dump| distance(dump) > 0);
    let farthest = dumps.min_by_key(|dump| -distance(dump));
    farthest.unwrap_or(Move::wait())
}

fn main() -> std::io::Result<()> {
    protocol::run(|referee| {
        // Load what you need here, where println! is safe.
        game::play(referee, choose_move)
    })
}
