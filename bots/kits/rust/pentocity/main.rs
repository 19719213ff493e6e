//! A Pentocity bot. Change `choose_move`.

mod game;
mod json;
mod protocol;

use std::collections::{HashMap, VecDeque};

use game::{Action, Cell, Move, Turn, SIDE};

type Board = [Vec<char>];

/// Takes the first place that fits: residences from the top, factories from the bottom.
fn choose_move(turn: &Turn) -> Move {
    for n in 0..SIDE * SIDE {
        let spot = if turn.is_factory {
            SIDE * SIDE - 1 - n
        } else {
            n
        };
        for rotation in &turn.rotations {
            let (top, left) = (spot / SIDE - rotation[0][0], spot % SIDE - rotation[0][1]);
            let shift = |&[row, col]: &Cell| [top + row, left + col];
            let cells: Vec<Cell> = rotation.iter().map(shift).collect();
            if !fits(&turn.board, &cells, turn.is_factory) {
                continue;
            }
            if let Some(road) = shortest_road(&turn.board, &cells) {
                return Move {
                    action: Action::Place,
                    cells,
                    road,
                    ..Move::default()
                };
            }
        }
    }
    Move {
        action: Action::Reject,
        ..Move::default()
    }
}

/// Whether the cells are empty, with no factory beside a residence.
fn fits(board: &Board, cells: &[Cell], is_factory: bool) -> bool {
    let shunned = if is_factory { 'R' } else { 'F' };
    let is_free = |&cell: &Cell| at(board, cell) == '.' && !touches(board, cell, shunned);
    cells.iter().all(is_free)
}

/// The fewest new road cells that give the building a road, if any do.
fn shortest_road(board: &Board, building: &[Cell]) -> Option<Vec<Cell>> {
    let mut came_from: HashMap<Cell, Cell> = building.iter().map(|&cell| (cell, cell)).collect();
    let mut frontier = VecDeque::from(building.to_vec());
    while let Some(mut cell) = frontier.pop_front() {
        if touches(board, cell, '#') {
            let mut road = Vec::new();
            while came_from[&cell] != cell {
                road.push(cell);
                cell = came_from[&cell];
            }
            return Some(road);
        }
        for step in neighbours(cell) {
            if at(board, step) == '.' && !came_from.contains_key(&step) {
                came_from.insert(step, cell);
                frontier.push_back(step);
            }
        }
    }
    None
}

fn touches(board: &Board, cell: Cell, symbol: char) -> bool {
    let holds = |&other: &Cell| at(board, other) == symbol;
    neighbours(cell).iter().any(holds)
}

/// What a cell holds. A road runs round the outside of the land.
fn at(board: &Board, [row, col]: Cell) -> char {
    if (0..SIDE).contains(&row) && (0..SIDE).contains(&col) {
        board[row as usize][col as usize]
    } else {
        '#'
    }
}

fn neighbours([row, col]: Cell) -> [Cell; 4] {
    [
        [row - 1, col],
        [row, col - 1],
        [row, col + 1],
        [row + 1, col],
    ]
}

fn main() -> std::io::Result<()> {
    game::play(choose_move)
}
