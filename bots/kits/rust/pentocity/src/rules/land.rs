//! Cells, sets of cells as rows of bits, and the search for roads.

use std::array;
use std::collections::HashSet;
use std::ops::{BitAnd, BitOr, Not};

/// `[row, column]`, from `[0, 0]` at the top left.
pub type Cell = [i32; 2];

pub fn neighbours([r, c]: Cell) -> [Cell; 4] {
    [[r - 1, c], [r, c - 1], [r, c + 1], [r + 1, c]]
}

/// The cells beside a group, each once. Some may be off the land.
pub fn border(cells: &[Cell]) -> Vec<Cell> {
    let mut around = Vec::new();
    for cell in cells.iter().copied().flat_map(neighbours) {
        if !cells.contains(&cell) && !around.contains(&cell) {
            around.push(cell);
        }
    }
    around
}

/// The starts, and all that joins them through cells that belong.
pub fn flood(mut starts: Vec<Cell>, belongs: impl Fn(Cell) -> bool) -> HashSet<Cell> {
    let mut seen = HashSet::new();
    while let Some(cell) = starts.pop() {
        if seen.insert(cell) {
            starts.extend(neighbours(cell).into_iter().filter(|&step| belongs(step)));
        }
    }
    seen
}

pub fn shifted(cells: &[Cell], [rows, cols]: Cell) -> Vec<Cell> {
    cells.iter().map(|[r, c]| [r + rows, c + cols]).collect()
}

pub fn at_origin(cells: &[Cell]) -> Vec<Cell> {
    let least = |axis: usize| cells.iter().map(|cell| cell[axis]).min().unwrap_or(0);
    let mut moved = shifted(cells, [-least(0), -least(1)]);
    moved.sort();
    moved
}

const MAX_SIDE: i32 = 62;

/// A set of cells. Each row is one word, in which bit n stands for column n.
#[derive(Clone, Copy)]
pub struct Bits([u64; 64]);

impl Bits {
    const NONE: Bits = Bits([0; 64]);

    /// The cells of a board, given row after row, that hold the symbol.
    pub fn holding(board: &[u8], side: i32, symbol: u8) -> Bits {
        assert!(side <= MAX_SIDE, "the land's side is over {MAX_SIDE}");
        let mut bits = Bits::NONE;
        for (word, line) in bits.0.iter_mut().zip(board.chunks(side as usize)) {
            let push = |word, &held| word << 1 | u64::from(held == symbol);
            *word = line.iter().rfold(0, push);
        }
        bits
    }

    /// The outermost `rings` rings of the land.
    pub fn edge(side: i32, rings: i32) -> Bits {
        let columns = |from: i32, to: i32| (from..to).fold(0, |word, col| word | 1 << col);
        let (whole, middle): (u64, u64) = (columns(0, side), columns(rings, side - rings));
        let mut bits = Bits::NONE;
        for row in 0..side {
            let is_whole = row < rings || row >= side - rings;
            bits.0[row as usize] = if is_whole { whole } else { whole & !middle };
        }
        bits
    }

    pub fn has(&self, [row, col]: Cell) -> bool {
        (0..64).contains(&(row | col)) && self.0[row as usize] >> col & 1 == 1
    }

    pub fn remove(&mut self, cell @ [row, col]: Cell) {
        if self.has(cell) {
            self.0[row as usize] ^= 1 << col;
        }
    }

    /// Row by row, from the top left.
    pub fn cells(&self) -> Vec<Cell> {
        let mut cells = Vec::with_capacity(self.0.iter().map(|w| w.count_ones() as usize).sum());
        for (row, mut word) in (0..).zip(self.0) {
            while word != 0 {
                cells.push([row, word.trailing_zeros() as i32]);
                word &= word - 1; // clears the lowest bit
            }
        }
        cells
    }

    /// The cells from which any of the steps lands in this set.
    pub fn reached_by_any(&self, steps: &[Cell]) -> Bits {
        let each = steps.iter().map(|&step| self.reached_by(step));
        each.fold(Bits::NONE, Bits::bitor)
    }

    /// The cells from which all of the steps land in this set.
    pub fn reached_by_all(&self, steps: &[Cell]) -> Bits {
        let each = steps.iter().map(|&step| self.reached_by(step));
        each.fold(!Bits::NONE, Bits::bitand)
    }

    /// The cells that are beside one of these.
    pub fn beside(&self) -> Bits {
        self.reached_by_any(&neighbours([0, 0]))
    }

    fn reached_by(&self, [down, right]: Cell) -> Bits {
        let mut from = Bits::NONE;
        for row in 0.max(-down)..64 - 0.max(down) {
            let word = self.0[(row + down) as usize];
            from.0[row as usize] = word << 0.max(-right) >> 0.max(right);
        }
        from
    }
}

impl BitAnd for Bits {
    type Output = Bits;

    fn bitand(self, other: Bits) -> Bits {
        Bits(array::from_fn(|row| self.0[row] & other.0[row]))
    }
}

impl BitOr for Bits {
    type Output = Bits;

    fn bitor(self, other: Bits) -> Bits {
        Bits(array::from_fn(|row| self.0[row] | other.0[row]))
    }
}

impl Not for Bits {
    type Output = Bits;

    fn not(self) -> Bits {
        Bits(self.0.map(|word| !word))
    }
}

/// The shortest new road to every free cell, by one breadth-first search.
///
/// Cells are numbered row by row, inside a margin that is not land. A step from one cell to another
/// is then the same number everywhere, and a step off the land ends in the margin.
pub struct Roads {
    /// Of the road that ends on each cell.
    lengths: [u16; WIDTH * WIDTH],
    /// The cell before it on that road.
    previous: [u16; WIDTH * WIDTH],
}

const WIDTH: usize = MAX_SIDE as usize + 2;
// Both of these are longer than any road.
const UNREACHED: u16 = u16::MAX - 1;
const NOT_FREE: u16 = u16::MAX;

fn number([row, col]: Cell) -> usize {
    (row + 1) as usize * WIDTH + (col + 1) as usize
}

impl Roads {
    /// A road begins on one of `starts`, and runs over `free` cells.
    pub fn search(starts: Bits, free: Bits) -> Roads {
        let (mut lengths, mut previous) = ([NOT_FREE; WIDTH * WIDTH], [0; WIDTH * WIDTH]);
        for cell in free.cells() {
            lengths[number(cell)] = if starts.has(cell) { 1 } else { UNREACHED };
        }
        let mut queue: Vec<usize> = (starts & free).cells().into_iter().map(number).collect();
        let mut next = 0;
        while let Some(&from) = queue.get(next) {
            next += 1;
            for to in [from - WIDTH, from - 1, from + 1, from + WIDTH] {
                if lengths[to] == UNREACHED {
                    (lengths[to], previous[to]) = (lengths[from] + 1, from as u16);
                    queue.push(to);
                }
            }
        }
        Roads { lengths, previous }
    }

    /// What to add to a cell's number to take each of the steps.
    pub fn numbered(steps: &[Cell]) -> Vec<isize> {
        let offset = |&[rows, cols]: &Cell| rows as isize * WIDTH as isize + cols as isize;
        steps.iter().map(offset).collect()
    }

    /// The shortest road that ends one of the steps away from `origin`. The first wins a tie.
    pub fn shortest(&self, origin: Cell, steps: &[isize]) -> Option<Vec<Cell>> {
        let origin = number(origin);
        let ends = steps.iter().map(|&step| origin.wrapping_add_signed(step));
        let mut end = ends.min_by_key(|&end| self.lengths[end])?;
        let length = Some(self.lengths[end]).filter(|&length| length < UNREACHED)?;
        let mut road = vec![[-1, -1]; length.into()]; // zeros would take a slower allocator
        for cell in road.iter_mut().rev() {
            *cell = [end / WIDTH, end % WIDTH].map(|n| n as i32 - 1);
            end = self.previous[end].into();
        }
        Some(road)
    }

    /// The same for a road that ends beside a building, which may be partly off the land.
    pub fn shortest_to(&self, building: &[Cell]) -> Option<Vec<Cell>> {
        let mut ends = border(building);
        ends.retain(|cell| cell.iter().all(|n| (0..MAX_SIDE).contains(n)));
        self.shortest([0, 0], &Roads::numbered(&ends))
    }
}
