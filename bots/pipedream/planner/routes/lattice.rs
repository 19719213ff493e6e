//! Every possible route, as the paths through one layered graph.
//!
//! The grid is filled cell by cell in reading order. All that the filled part means to the rest is
//! its *frontier*: which of the eight edges between the two carry pipe, and how those are joined
//! up.
//! There are a few thousand frontiers a cell, so sums over all routes take a moment (the
//! transfer-matrix method). Closed loops and stray pipe are ruled out as the graph is built.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::bots::pipedream::planner::board::{
    CELLS, CROSS, DOWN, DOWN_LEFT, HORIZONTAL, LEFT, LEFT_UP, NO_TILE, RIGHT, RIGHT_DOWN, SOURCE,
    UP, UP_RIGHT, VERTICAL, WIDTH,
};

/// What a route asks of a cell: a tile, `NO_TILE` for nothing, or `TAIL + side`.
pub type Piece = u8;
/// The route's last cell, entered by a given side. Any tile that is open there will do.
pub const TAIL: Piece = 8;
pub const PIECES: usize = 12;

/// Stands for a side in a pipe that stops inside its cell.
const STOP: u8 = 4;

/// The four ways to fill a cell, by whether pipe comes from the left (1) and from above (2): the
/// piece, and the sides that it joins. A cross with a `STOP` ends the route on its second pass.
#[allow(clippy::type_complexity)]
const FILLINGS: [[(Piece, &[(u8, u8)]); 4]; 4] = [
    [
        (NO_TILE, &[]),
        (RIGHT_DOWN, &[(RIGHT, DOWN)]),
        (TAIL + RIGHT, &[(RIGHT, STOP)]),
        (TAIL + DOWN, &[(DOWN, STOP)]),
    ],
    [
        (HORIZONTAL, &[(LEFT, RIGHT)]),
        (DOWN_LEFT, &[(LEFT, DOWN)]),
        (TAIL + LEFT, &[(LEFT, STOP)]),
        (CROSS, &[(LEFT, RIGHT), (DOWN, STOP)]),
    ],
    [
        (VERTICAL, &[(UP, DOWN)]),
        (UP_RIGHT, &[(UP, RIGHT)]),
        (TAIL + UP, &[(UP, STOP)]),
        (CROSS, &[(UP, DOWN), (RIGHT, STOP)]),
    ],
    [
        (LEFT_UP, &[(LEFT, UP)]),
        (CROSS, &[(LEFT, RIGHT), (UP, DOWN)]),
        (CROSS, &[(LEFT, RIGHT), (UP, STOP)]),
        (CROSS, &[(UP, DOWN), (LEFT, STOP)]),
    ],
];

/// The piece for a choice out of a state of the given group.
#[inline(always)]
pub fn piece(group: usize, choice: usize) -> Piece {
    FILLINGS[group & 3][choice & 3].0
}

/// The states before one cell is filled. State 0 is a dead end.
pub struct Layer {
    /// Each state's successor in the next layer, for each of its four choices.
    pub next: Vec<[u16; 4]>,
    /// States are sorted by their row of `FILLINGS`; group `g` is `bounds[g]..bounds[g + 1]`.
    pub bounds: [usize; 5],
}

/// A layer a cell. Routes run from state 1 of the first to state 1 past the last.
pub static LATTICE: LazyLock<Vec<Layer>> = LazyLock::new(build);

/// The frontier's edge to the left of the next cell; edges 0 to 6 are those above each column.
const LEFT_EDGE: usize = 7;
const NO_PIPE: u8 = 15;
/// The mate of an edge whose pipe leads to the source or to the end of the route.
const LOOSE: u8 = 14;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Frontier {
    /// For each edge, the edge at which its pipe comes out again.
    mates: [u8; 8],
    has_end: bool,
    complete: bool,
}

impl Frontier {
    fn key(&self) -> u64 {
        u64::from_le_bytes(self.mates)
            | u64::from(self.has_end) << 4
            | u64::from(self.complete) << 5
    }

    fn group(&self, cell: usize) -> usize {
        usize::from(self.mates[LEFT_EDGE] != NO_PIPE)
            + 2 * usize::from(self.mates[cell % WIDTH] != NO_PIPE)
    }

    /// The frontier once `cell` is filled, unless that cannot be part of a route.
    fn after(mut self, cell: usize, choice: usize) -> Option<Frontier> {
        let (x, y) = (cell % WIDTH, cell / WIDTH);
        let (piece, pipes) = FILLINGS[self.group(cell)][choice];
        if cell == usize::from(SOURCE) {
            // To the lattice the source is a tail, open upwards, that does not count as the end.
            if piece != TAIL + UP {
                return None;
            }
        } else if choice >= 2 && std::mem::replace(&mut self.has_end, true) {
            return None;
        }

        // Slots 8 and 9 are the cell's right and lower edges, which replace its left and upper
        // ones.
        let mut mates = [NO_PIPE; 16];
        mates[..8].copy_from_slice(&self.mates);
        for &(from, to) in pipes {
            let [a, b] = [from, to].map(|side| match side {
                LEFT => mates[LEFT_EDGE],
                UP => mates[x],
                RIGHT => 8,
                DOWN => 9,
                _ => LOOSE,
            });
            if (from, to) == (LEFT, UP) && usize::from(a) == x {
                return None;
            }
            self.complete |= a == LOOSE && b == LOOSE;
            mates[usize::from(a)] = b;
            mates[usize::from(b)] = a;
        }
        if (x == WIDTH - 1 && mates[8] != NO_PIPE) || (y == WIDTH - 1 && mates[9] != NO_PIPE) {
            return None;
        }
        mates[LEFT_EDGE] = mates[8];
        mates[x] = mates[9];
        for (slot, mate) in self.mates.iter_mut().zip(mates) {
            *slot = match mate {
                8 => LEFT_EDGE as u8,
                9 => x as u8,
                other => other,
            };
        }
        (!self.complete || self.mates == [NO_PIPE; 8]).then_some(self)
    }
}

fn build() -> Vec<Layer> {
    let blank = Frontier {
        mates: [NO_PIPE; 8],
        has_end: false,
        complete: false,
    };
    let mut states = vec![blank];
    let mut layers = Vec::with_capacity(CELLS);
    let mut numbers = HashMap::new();
    for cell in 0..CELLS {
        let mut found = Vec::new();
        let mut number = |frontier: Frontier| {
            *numbers.entry(frontier.key()).or_insert_with(|| {
                found.push(frontier);
                found.len() - 1
            })
        };
        let layer: Vec<Unsorted> = (states.iter())
            .map(|state| Unsorted {
                group: state.group(cell),
                next: [0, 1, 2, 3].map(|choice| state.after(cell, choice).map(&mut number)),
            })
            .collect();
        layers.push(layer);
        numbers.clear();
        states = found;
    }

    // Backwards: drop the states that lead to no route, and number the rest by group.
    let mut renumbered: Vec<u16> = states
        .iter()
        .map(|state| u16::from(state.complete))
        .collect();
    let mut lattice: Vec<Layer> = (layers.iter().rev())
        .map(|layer| sort_layer(layer, &mut renumbered))
        .collect();
    lattice.reverse();
    lattice
}

struct Unsorted {
    group: usize,
    next: [Option<usize>; 4],
}

/// `renumbered` comes with the next layer's new numbers, and leaves with this one's.
fn sort_layer(states: &[Unsorted], renumbered: &mut Vec<u16>) -> Layer {
    let mut layer = Layer {
        next: vec![[0; 4]],
        bounds: [1; 5],
    };
    let mut numbers = vec![0; states.len()];
    for group in 0..4 {
        for (state, number) in states.iter().zip(&mut numbers) {
            if state.group != group {
                continue;
            }
            let next = state.next.map(|old| old.map_or(0, |old| renumbered[old]));
            if next != [0; 4] {
                *number = layer.next.len() as u16;
                layer.next.push(next);
            }
        }
        layer.bounds[group + 1] = layer.next.len();
    }
    *renumbered = numbers;
    layer
}
