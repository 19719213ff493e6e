//! Pipe Dream's planes and actions. docs/python.md lists them.

use std::array::from_fn;
use std::sync::LazyLock;

use tilejudge::games::Game;
use tilejudge::games::generator::Draws;
use tilejudge::games::pipedream::{Move, PipeDream, SIDE, SOURCE, Tile, on_grid};

use super::{Encoding, Spaces};
use crate::actions::{Actions, nth_bit};

const CELLS: usize = SIDE * SIDE;
const SOURCE_CELL: usize = SOURCE.1 as usize * SIDE + SOURCE.0 as usize;

// The first of each group of planes. A group of four is up, right, down, left.
const OPEN_SIDES: usize = 0;
const FLOODED: usize = 4;
const SOURCE_PLANE: usize = 6;
const OOZE: usize = 7;
const AHEAD: usize = 8;
const OPEN_END: usize = 9;
const NEXT_FLOW: usize = 13;
const LEAD: usize = 14;
const FIRST_TILE: usize = 15;
const QUEUE: usize = 19;
const PLANES: usize = 20;

// The actions are a plane of places, a plane of destroys, and this.
const WAIT: usize = 2 * CELLS;

/// For each side, the three tiles other than the cross that are open to it.
const OPEN_TO: [[Tile; 3]; 4] = [
    [Tile::Vertical, Tile::LeftUp, Tile::UpRight],
    [Tile::Horizontal, Tile::UpRight, Tile::RightDown],
    [Tile::Vertical, Tile::RightDown, Tile::DownLeft],
    [Tile::Horizontal, Tile::DownLeft, Tile::LeftUp],
];

/// [`Tile::exit`] branches. This does not, so a loop over the board becomes vector code.
#[inline]
fn is_open(tile: u8, side: usize) -> u8 {
    let [a, b, c] = OPEN_TO[side].map(|open| tile == open as u8);
    u8::from((tile == Tile::Cross as u8) | a | b | c)
}

/// The length is hidden, because the compiler would unroll 49 cells in place of making vector code.
#[inline]
fn fill<From: Copy, To>(plane: &mut [To], cells: &[From], value: impl Fn(From) -> To) {
    for (out, &cell) in plane.iter_mut().zip(&cells[..std::hint::black_box(CELLS)]) {
        *out = value(cell);
    }
}

/// A plane that starts with `count` ones.
#[inline]
fn tally(count: u32) -> &'static [u8] {
    static ONES_THEN_ZEROS: [[u8; CELLS]; 2] = [[1; CELLS], [0; CELLS]];
    &ONES_THEN_ZEROS.as_flattened()[CELLS.saturating_sub(count as usize)..][..CELLS]
}

/// A bit for each cell but the source that passes the test.
#[inline]
fn cells_where(test: impl Fn(usize) -> bool) -> u64 {
    (0..CELLS).fold(0, |cells, cell| cells | u64::from(test(cell)) << cell) & !(1 << SOURCE_CELL)
}

/// For each tile, its four planes as the next to be placed.
static AS_FIRST_TILE: LazyLock<[[[u8; CELLS]; 4]; Tile::ALL.len()]> =
    LazyLock::new(|| from_fn(|tile| from_fn(|side| [is_open(tile as u8, side); CELLS])));

impl Encoding for PipeDream {
    type Draft = ();

    fn spaces(&self) -> Spaces {
        Spaces {
            observation: [PLANES, SIDE, SIDE],
            actions: WAIT + 1,
        }
    }

    fn observe(&self, (): &(), observation: &mut [u8], mask: &mut [bool]) {
        let view = self.as_view();
        let planes = &mut observation.as_chunks_mut::<CELLS>().0[..PLANES];
        let (board, flooded) = (view.board.as_flattened(), view.flooded.as_flattened());
        let mask = &mut mask[..=WAIT];
        fill(&mut mask[..CELLS], board, |tile| tile.is_none());
        fill(&mut planes[FLOODED], flooded, |passes| {
            u8::from(passes >= 1)
        });
        fill(&mut planes[FLOODED + 1], flooded, |passes| {
            u8::from(passes >= 2)
        });
        for cell in 0..CELLS {
            mask[CELLS + cell] = board[cell].is_some() & (flooded[cell] == 0);
        }
        (mask[SOURCE_CELL], mask[CELLS + SOURCE_CELL], mask[WAIT]) = (false, false, true);
        planes[SOURCE_PLANE][SOURCE_CELL] = 1;

        let tiles: [u8; CELLS] =
            from_fn(|cell| board[cell].map_or(Tile::ALL.len() as u8, |tile| tile as u8));
        for side in 0..4 {
            for (is_set, &tile) in planes[OPEN_SIDES + side].iter_mut().zip(&tiles) {
                *is_set = is_open(tile, side);
            }
        }
        for (row, &tile) in self.dealt().iter().enumerate() {
            planes[QUEUE][row * SIDE + tile as usize] = 1;
        }
        planes[FIRST_TILE..][..4].copy_from_slice(&AS_FIRST_TILE[view.queue[0] as usize]);

        // Follows the pipe from the ooze. A turn that was made up may hold a loop.
        let (mut x, mut y, mut from) = (view.ooze.x, view.ooze.y, view.ooze.from);
        let mut lead = view.ooze.actions_left;
        for step in 0..2 * CELLS {
            let Some(cell) = on_grid(x, y).map(|(col, row)| row * SIDE + col) else {
                break;
            };
            planes[OOZE][cell] |= u8::from(step == 0);
            if mask[cell] {
                planes[OPEN_END + from as usize][cell] = 1;
            }
            let Some(exit) = board[cell].and_then(|tile| tile.exit(from)) else {
                break;
            };
            planes[AHEAD][cell] = 1;
            lead = lead.saturating_add(self.variant().flow_period);
            ((x, y), from) = (exit.of(x, y), exit.opposite());
        }
        planes[NEXT_FLOW].copy_from_slice(tally(view.ooze.actions_left));
        planes[LEAD].copy_from_slice(tally(lead));
    }

    fn move_of(&self, (): &(), action: usize) -> Option<Move> {
        let (x, y) = ((action % SIDE) as i32, (action % CELLS / SIDE) as i32);
        Some(match action / CELLS {
            0 => Move::Place { x, y },
            1 => Move::Destroy { x, y },
            _ => Move::Wait,
        })
    }

    fn legal_actions(&self) -> Actions {
        let view = self.as_view();
        let (board, flooded) = (view.board.as_flattened(), view.flooded.as_flattened());
        let empty = cells_where(|cell| board[cell].is_none());
        let dry = cells_where(|cell| board[cell].is_some() & (flooded[cell] == 0));
        Actions::new(vec![empty, dry, 1], CELLS)
    }

    #[inline]
    fn random_placement(&self, draws: &mut Draws) -> Move {
        let board = self.as_view().board.as_flattened();
        let is_empty = |cell: usize| board[cell].is_none() && cell != SOURCE_CELL;
        // Most cells are empty in a random game, so a first try is quicker than listing them.
        let mut cell = draws.below(CELLS as u64) as usize;
        if !is_empty(cell) {
            let empty = cells_where(is_empty);
            if empty == 0 {
                return Move::Wait;
            }
            cell = nth_bit(empty, draws.below(empty.count_ones().into()) as usize);
        }
        self.move_of(&(), cell).unwrap_or_default()
    }

    fn actions_of(&self, played: &Move) -> Vec<usize> {
        let cell = |x, y| y as usize * SIDE + x as usize;
        vec![match *played {
            Move::Place { x, y } => cell(x, y),
            Move::Destroy { x, y } => CELLS + cell(x, y),
            Move::Wait => WAIT,
        }]
    }
}
