//! A move without a search, for when there is no time for one or it finds no route.

use crate::bots::pipedream::planner::board::{Entry, Position, WIDTH, bit, each};

/// Extends the pipe if `tile` fits its end and leads on, and otherwise puts it as far from there as
/// it can. It never destroys, so it has no move once the grid is full.
pub fn choose(position: &Position, tile: u8) -> Option<u8> {
    let (end, actions) = position.end_of_pipe();
    let is_open = |entry: Entry| position.empty & bit(entry.cell) != 0;
    if !is_open(end) {
        return None;
    }
    let leads_on = |next: Entry| is_open(next) || next.next_on(&position.layout).is_some();
    if end
        .through(tile)
        .is_some_and(|next| leads_on(next) || actions == 1)
    {
        return Some(end.cell);
    }
    let (x, y) = (usize::from(end.cell) % WIDTH, usize::from(end.cell) / WIDTH);
    let distance = |cell: &usize| (cell % WIDTH).abs_diff(x) + (cell / WIDTH).abs_diff(y);
    each(position.empty)
        .max_by_key(distance)
        .map(|cell| cell as u8)
}

#[cfg(test)]
mod tests {
    use crate::bots::pipedream::planner::board::{HORIZONTAL, VERTICAL};

    use super::*;

    #[test]
    fn a_tile_extends_the_pipe_or_goes_far_away() {
        let opening = Position::opening();
        assert_eq!(choose(&opening, VERTICAL), Some(17));
        assert_eq!(choose(&opening, HORIZONTAL), Some(48));
    }

    #[test]
    fn the_pipe_is_not_led_off_the_grid() {
        let position = Position::opening().with(17, VERTICAL).with(10, VERTICAL);
        assert_ne!(choose(&position, VERTICAL), Some(3));
        assert_eq!(choose(&position.with(3, VERTICAL), VERTICAL), None);
    }
}
