//! Extends the pipe if the tile fits and leads somewhere, and otherwise dumps it far away.

use tilejudge::bot::{Bot, Turn};
use tilejudge::games::pipedream::{Move, PipeDream, SOURCE, Side, View, on_grid};

pub struct Greedy;

/// Follows the pipe that enters `(x, y)` by `from` to its first empty cell. `None` if it spills
/// first.
fn open_end(view: &View, (mut x, mut y): (i32, i32), mut from: Side) -> Option<((i32, i32), Side)> {
    loop {
        let (col, row) = on_grid(x, y).filter(|_| (x, y) != SOURCE)?;
        let Some(tile) = view.board[row][col] else {
            return Some(((x, y), from));
        };
        let exit = tile.exit(from)?;
        ((x, y), from) = (exit.of(x, y), exit.opposite());
    }
}

impl Bot<PipeDream> for Greedy {
    fn play(&mut self, turn: &Turn<View>) -> Move {
        let (view, ooze) = (&turn.view, turn.view.ooze);
        let Some(((x, y), from)) = open_end(view, (ooze.x, ooze.y), ooze.from) else {
            return Move::Wait;
        };
        let exit = view.queue[0].exit(from);
        let leads_on =
            exit.is_some_and(|exit| open_end(view, exit.of(x, y), exit.opposite()).is_some());
        let is_last_chance = exit.is_some() && (x, y) == (ooze.x, ooze.y) && ooze.actions_left == 1;
        if leads_on || is_last_chance {
            return Move::Place { x, y };
        }
        let distance = |&(far_x, far_y): &(i32, i32)| (far_x - x).abs() + (far_y - y).abs();
        let dump = super::empty_cells(view).max_by_key(distance);
        dump.map_or(Move::Wait, |(x, y)| Move::Place { x, y })
    }
}
