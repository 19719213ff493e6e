//! The grid as bit sets, and tiles and sides as small numbers that index tables.

pub const WIDTH: usize = 7;
pub const CELLS: usize = WIDTH * WIDTH;
/// A cell is `y * 7 + x`. This one holds the source.
pub const SOURCE: u8 = 24;
/// Stands for every cell beyond the edge. No tile ever has its bit.
pub const OUTSIDE: u8 = 63;

/// A set of cells, one bit each.
pub type Cells = u64;
/// Every cell that can hold a tile.
pub const PLAYABLE: Cells = ((1 << CELLS) - 1) & !bit(SOURCE);

pub const UP: u8 = 0;
pub const RIGHT: u8 = 1;
pub const DOWN: u8 = 2;
pub const LEFT: u8 = 3;

/// Tiles are numbered in the order `+ | - q e c z`.
pub const TILES: usize = 7;
pub const CROSS: u8 = 0;
pub const VERTICAL: u8 = 1;
pub const HORIZONTAL: u8 = 2;
pub const LEFT_UP: u8 = 3;
pub const UP_RIGHT: u8 = 4;
pub const RIGHT_DOWN: u8 = 5;
pub const DOWN_LEFT: u8 = 6;
pub const NO_TILE: u8 = 7;
/// The tile that shares no side with each. A closed pipe has as many of a bend as of its partner.
pub const PARTNERS: [usize; TILES] = [0, 2, 1, 5, 6, 3, 4];

/// How many tiles the bot sees.
pub const QUEUE: usize = 5;

const CLOSED: u8 = 4;
/// `EXITS[tile][side]` is where ooze that comes in by `side` leaves.
const EXITS: [[u8; 4]; TILES + 1] = [
    [DOWN, LEFT, UP, RIGHT],
    [DOWN, CLOSED, UP, CLOSED],
    [CLOSED, LEFT, CLOSED, RIGHT],
    [LEFT, CLOSED, CLOSED, UP],
    [RIGHT, UP, CLOSED, CLOSED],
    [CLOSED, DOWN, RIGHT, CLOSED],
    [CLOSED, CLOSED, LEFT, DOWN],
    [CLOSED; 4],
];

const NEIGHBOURS: [[u8; 4]; 64] = {
    let mut table = [[OUTSIDE; 4]; 64];
    let mut cell = 0;
    while cell < CELLS {
        let (x, y) = (cell % WIDTH, cell / WIDTH);
        if y > 0 {
            table[cell][UP as usize] = (cell - WIDTH) as u8;
        }
        if x < WIDTH - 1 {
            table[cell][RIGHT as usize] = (cell + 1) as u8;
        }
        if y < WIDTH - 1 {
            table[cell][DOWN as usize] = (cell + WIDTH) as u8;
        }
        if x > 0 {
            table[cell][LEFT as usize] = (cell - 1) as u8;
        }
        cell += 1;
    }
    table
};

pub const fn bit(cell: u8) -> Cells {
    1 << cell
}

/// How many of each tile there are.
#[inline(always)]
pub fn count_tiles(tiles: &[u8]) -> [u8; TILES] {
    let mut counts = [0; TILES];
    for &tile in tiles {
        counts[usize::from(tile)] += 1;
    }
    counts
}

/// The cell on that side of `cell`, or `OUTSIDE`.
#[inline(always)]
pub fn neighbour(cell: usize, side: usize) -> usize {
    NEIGHBOURS[cell % 64][side % 4].into()
}

/// Whether `tile`, which may be `NO_TILE`, has a pipe on that side.
#[inline(always)]
pub const fn is_open(tile: usize, side: usize) -> bool {
    EXITS[tile % (TILES + 1)][side % 4] != CLOSED
}

/// The cells of a set, lowest first.
#[inline(always)]
pub fn each(mut cells: Cells) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let cell = (cells != 0).then(|| cells.trailing_zeros() as usize);
        cells &= cells.wrapping_sub(1);
        cell
    })
}

/// The tile in each cell, or `NO_TILE`; indexed up to `OUTSIDE`.
pub type Layout = [u8; 64];

/// A cell and the side by which ooze comes into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub cell: u8,
    pub side: u8,
}

impl Entry {
    /// Where the ooze goes first: above the source.
    pub const FIRST: Entry = Entry {
        cell: SOURCE - WIDTH as u8,
        side: DOWN,
    };

    /// The next entry if this cell holds `tile`, or `None` if the ooze cannot come in.
    #[inline(always)]
    pub fn through(self, tile: u8) -> Option<Entry> {
        let exit = EXITS[usize::from(tile & 7)][usize::from(self.side & 3)];
        (exit != CLOSED).then(|| Entry {
            cell: NEIGHBOURS[usize::from(self.cell & 63)][usize::from(exit & 3)],
            side: exit ^ 2,
        })
    }

    /// The next entry on `layout`.
    #[inline(always)]
    pub fn next_on(self, layout: &Layout) -> Option<Entry> {
        self.through(layout[usize::from(self.cell & 63)])
    }
}
