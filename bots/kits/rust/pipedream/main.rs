//! A Pipe Dream bot. Change `choose_move`.

mod game;
mod json;
mod protocol;

use game::Side::{self, Down, Left, Right, Up};
use game::{Action, Move, Spot, Turn, SIDE};

type Board = [Vec<char>];

/// Each pipe: its tile, and the two sides that it joins.
const PIPES: [(char, Side, Side); 8] = [
    ('+', Up, Down),
    ('+', Left, Right),
    ('|', Up, Down),
    ('-', Left, Right),
    ('q', Left, Up),
    ('e', Up, Right),
    ('c', Right, Down),
    ('z', Down, Left),
];

/// Extends the pipe if the tile leaves it room to grow, and else dumps the tile.
fn choose_move(turn: &Turn) -> Move {
    let board = &turn.board;
    let end = pipe_end(board, turn.ooze);
    if let (' ', Some(after)) = (at(board, end), flow(turn.queue[0], end)) {
        let last_chance = end == turn.ooze && turn.ooze_in == 1;
        if last_chance || at(board, pipe_end(board, after)) == ' ' {
            return Action::Place { x: end.x, y: end.y }.into();
        }
    }
    dump(board, end).into()
}

/// Puts the tile on the empty cell that is farthest from the end of the pipe.
fn dump(board: &Board, end: Spot) -> Action {
    let (mut best, mut farthest) = (Action::Wait, 0);
    for y in 0..SIDE {
        for x in 0..SIDE {
            let distance = (x - end.x).abs() + (y - end.y).abs();
            if board[y as usize][x as usize] == ' ' && distance > farthest {
                (best, farthest) = (Action::Place { x, y }, distance);
            }
        }
    }
    best
}

/// Where ooze that starts at this spot would spill.
fn pipe_end(board: &Board, mut spot: Spot) -> Spot {
    while let Some(after) = flow(at(board, spot), spot) {
        spot = after;
    }
    spot
}

/// Where this tile, at this spot, sends the ooze; `None` if it is closed on that side.
fn flow(tile: char, spot: Spot) -> Option<Spot> {
    let (_, one, other) = PIPES
        .into_iter()
        .find(|&(pipe, one, other)| pipe == tile && [one, other].contains(&spot.side))?;
    let (dx, dy, side) = match if spot.side == one { other } else { one } {
        Up => (0, -1, Down),
        Down => (0, 1, Up),
        Left => (-1, 0, Right),
        Right => (1, 0, Left),
    };
    let (x, y) = (spot.x + dx, spot.y + dy);
    Some(Spot { x, y, side })
}

/// What a cell holds, with `#` for one off the grid.
fn at(board: &Board, spot: Spot) -> char {
    if (0..SIDE).contains(&spot.x) && (0..SIDE).contains(&spot.y) {
        board[spot.y as usize][spot.x as usize]
    } else {
        '#'
    }
}

fn main() -> std::io::Result<()> {
    game::play(choose_move)
}
