//! Pipe Dream's planes and actions. docs/python.md lists them.

use tilejudge::games::Game;
use tilejudge::games::pipedream::{
    Move, PipeDream, QUEUE_LENGTH, SIDE, SOURCE, Side, Tile, on_grid,
};

use super::{Encoding, Spaces, tally};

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
const QUEUE: usize = 15;
const PLANES: usize = QUEUE + 4 * QUEUE_LENGTH;

// The actions are a plane of places, a plane of destroys, and this.
const WAIT: usize = 2 * CELLS;

/// Which of up, right, down and left the tile is open to.
fn open_sides(tile: Tile) -> [u8; 4] {
    [Side::Up, Side::Right, Side::Down, Side::Left].map(|side| tile.exit(side).is_some().into())
}

impl Encoding for PipeDream {
    type Draft = ();

    fn spaces(&self) -> Spaces {
        Spaces {
            observation: [PLANES, SIDE, SIDE],
            actions: WAIT + 1,
        }
    }

    fn observe(&self, (): &(), observation: &mut [u8], mask: &mut [bool]) {
        let view = self.view();
        let planes = &mut observation.as_chunks_mut::<CELLS>().0[..PLANES];
        let (board, flooded) = (view.board.as_flattened(), view.flooded.as_flattened());
        for cell in 0..CELLS {
            mask[cell] = board[cell].is_none();
            mask[CELLS + cell] = board[cell].is_some() & (flooded[cell] == 0);
            planes[FLOODED][cell] = u8::from(flooded[cell] >= 1);
            planes[FLOODED + 1][cell] = u8::from(flooded[cell] >= 2);
        }
        (mask[SOURCE_CELL], mask[CELLS + SOURCE_CELL], mask[WAIT]) = (false, false, true);
        planes[SOURCE_PLANE][SOURCE_CELL] = 1;

        for (cell, tile) in board.iter().enumerate() {
            for (side, is_open) in tile.map(open_sides).into_iter().flatten().enumerate() {
                planes[OPEN_SIDES + side][cell] = is_open;
            }
        }
        let queue = self.dealt().iter().flat_map(|&tile| open_sides(tile));
        for (plane, is_open) in planes[QUEUE..].iter_mut().zip(queue) {
            plane.fill(is_open);
        }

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
        tally(&mut planes[NEXT_FLOW], view.ooze.actions_left);
        tally(&mut planes[LEAD], lead);
    }

    fn move_of(&self, (): &(), action: usize) -> Option<Move> {
        let (x, y) = ((action % SIDE) as i32, (action % CELLS / SIDE) as i32);
        Some(match action / CELLS {
            0 => Move::Place { x, y },
            1 => Move::Destroy { x, y },
            _ => Move::Wait,
        })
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
