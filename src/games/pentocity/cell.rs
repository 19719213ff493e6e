//! Positions on the land, and sets of them as bit rows.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::games::wire::Whole;

/// The standard land is this many cells each way. A variant's may be smaller: see [`Land::side`](super::Land::side).
pub const SIDE: usize = 50;

/// A set of cells: bit `col` of word `row`.
pub type Rows = [u64; SIDE];

/// Every column of one row.
pub const FULL_ROW: u64 = (1 << SIDE) - 1;

/// The cells of `row` that share a side with a cell of `rows`.
#[inline]
pub fn beside(rows: &Rows, row: usize) -> u64 {
    let above = rows.get(row.wrapping_sub(1)).unwrap_or(&0);
    let below = rows.get(row + 1).unwrap_or(&0);
    (rows[row] << 1 | rows[row] >> 1 | above | below) & FULL_ROW
}

/// `[row, column]`, from `[0, 0]` at the top left. It may lie off the land.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(from = "[Whole; 2]", into = "[i64; 2]")]
pub struct Cell {
    pub row: i64,
    pub col: i64,
}

impl Cell {
    pub const fn new(row: i64, col: i64) -> Self {
        Self { row, col }
    }

    #[inline]
    pub const fn is_on_land(self) -> bool {
        (self.row as u64) < SIDE as u64 && (self.col as u64) < SIDE as u64
    }

    /// Every cell of the land, row by row.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> + Clone {
        (0..SIDE as i64).flat_map(|row| (0..SIDE as i64).map(move |col| Self::new(row, col)))
    }

    /// The cells of a set, row by row.
    pub fn each_in(rows: &Rows) -> impl Iterator<Item = Self> + Clone {
        (0..).zip(rows).flat_map(|(row, &bits)| {
            let nonzero = |bits: u64| (bits != 0).then_some(bits);
            std::iter::successors(nonzero(bits), move |bits| nonzero(bits & (bits - 1)))
                .map(move |bits| Self::new(row, bits.trailing_zeros().into()))
        })
    }

    /// This cell moved down by `offset.row` and right by `offset.col`.
    #[inline]
    pub const fn shifted(self, offset: Self) -> Self {
        Self::new(
            self.row.saturating_add(offset.row),
            self.col.saturating_add(offset.col),
        )
    }

    /// The cells of the land that share a side with this one.
    #[inline]
    pub fn neighbours(self) -> impl Iterator<Item = Self> {
        [(-1, 0), (0, -1), (0, 1), (1, 0)]
            .into_iter()
            .map(move |(down, right)| self.shifted(Self::new(down, right)))
            .filter(|cell| cell.is_on_land())
    }

    #[inline]
    pub const fn is_in(self, rows: &Rows) -> bool {
        self.is_on_land() && rows[self.row as usize] >> self.col & 1 == 1
    }

    /// Adds the cell, which must be on the land, to a set.
    #[inline]
    pub(super) fn add_to(self, rows: &mut Rows) {
        rows[self.row as usize] |= 1 << self.col;
    }

    /// Whether the cell, which must be on the land, shares a side with a cell of `rows`.
    #[inline]
    pub(super) fn is_beside(self, rows: &Rows) -> bool {
        beside(rows, self.row as usize) >> self.col & 1 == 1
    }
}

impl From<[Whole; 2]> for Cell {
    fn from([row, col]: [Whole; 2]) -> Self {
        Self::new(row.0, col.0)
    }
}

impl From<Cell> for [i64; 2] {
    fn from(cell: Cell) -> Self {
        [cell.row, cell.col]
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{},{}]", self.row, self.col)
    }
}
