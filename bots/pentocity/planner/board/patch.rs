//! A set of cells that fits in vector registers, and the geometry that the features are made of.
//!
//! A patch has 24 rows of 20 columns. Row `r` is in word `r % 8`, from bit `21 * (r / 8)`. A row's
//! first bit is a gutter, so no shape fits across the end of a row. Moving a set may leave ones in
//! the gutters; they go when it is intersected with a set that was cut from the land.

use std::ops::{BitAnd, BitOr, BitXor, Sub};

use super::bitboard::Site;
use crate::bots::simd::{Lanes, ROW_BITS};

pub const HEIGHT: usize = 24;
/// The gutter included.
pub const WIDTH: usize = ROW_BITS as usize;

/// For each word of a patch, all its bits.
const ONE_LANE: [[u64; 8]; 8] = {
    let (mut lanes, mut lane) = ([[0; 8]; 8], 0);
    while lane < 8 {
        lanes[lane][lane] = !0;
        lane += 1;
    }
    lanes
};

#[derive(Clone, Copy)]
pub struct Patch<L>(pub L);

/// A patch in memory, whatever the instructions.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct StoredPatch(pub [u64; 8]);

impl StoredPatch {
    /// `cells` count from the patch's first bit, which is in the gutter.
    pub fn with(cells: impl Iterator<Item = Site>) -> Self {
        let mut words = [0; 8];
        for cell in cells {
            words[cell.row() % 8] |= 1 << (cell.row() / 8 * WIDTH + cell.column());
        }
        StoredPatch(words)
    }

    #[inline(always)]
    pub fn load<L: Lanes>(&self) -> Patch<L> {
        Patch(L::load(&self.0))
    }
}

macro_rules! set_operation {
    ($name:ident, $method:ident, $lanes:ident) => {
        impl<L: Lanes> $name for Patch<L> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Patch(self.0.$lanes(other.0))
            }
        }
    };
}
set_operation!(BitAnd, bitand, and);
set_operation!(BitOr, bitor, or);
set_operation!(BitXor, bitxor, xor);
set_operation!(Sub, sub, and_not);

impl<L: Lanes> Patch<L> {
    #[inline(always)]
    pub fn none() -> Self {
        Patch(L::splat(0))
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.is_zero()
    }

    #[inline(always)]
    pub fn count(self) -> i32 {
        self.0.weigh(1, L::splat(0)).total()
    }

    #[inline(always)]
    pub fn store(self) -> StoredPatch {
        StoredPatch(self.0.words())
    }

    /// One cell of the set, if it has any.
    #[inline(always)]
    pub fn first(self) -> Self {
        let words = self.0.words();
        let lane = words.iter().position(|&word| word != 0).unwrap_or(0);
        let (lanes, lowest) = (
            L::load(&ONE_LANE[lane]),
            words[lane] & words[lane].wrapping_neg(),
        );
        Patch(lanes.and(L::splat(lowest)))
    }

    /// The set moved one row up.
    #[inline(always)]
    pub fn up(self) -> Self {
        Patch(self.0.rotate_back())
    }

    #[inline(always)]
    pub fn down(self) -> Self {
        Patch(self.0.rotate_forward())
    }

    #[inline(always)]
    pub fn left(self, columns: usize) -> Self {
        Patch(self.0.shift_right(columns as u32))
    }

    #[inline(always)]
    pub fn right(self, columns: usize) -> Self {
        Patch(self.0.shift_left(columns as u32))
    }

    /// The cells beside a cell of the set.
    #[inline(always)]
    pub fn beside(self) -> Self {
        self.up() | self.down() | self.left(1) | self.right(1)
    }

    /// The set, and the cells of `within` that are beside it.
    #[inline(always)]
    pub fn spread(self, within: Self) -> Self {
        self | self.beside() & within
    }

    /// The cells with at least one, two, three and four of the set's cells beside them.
    #[inline(always)]
    pub fn neighbours(self) -> [Self; 4] {
        let (up, down, left, right) = (self.up(), self.down(), self.left(1), self.right(1));
        let (any, both) = ([up | down, left | right], [up & down, left & right]);
        [
            any[0] | any[1],
            both[0] | both[1] | any[0] & any[1],
            both[0] & any[1] | both[1] & any[0],
            both[0] & both[1],
        ]
    }

    /// The top left corners of the set's 2 x 2 squares. Done again, it gives those of 3 x 3.
    #[inline(always)]
    pub fn corners(self) -> Self {
        let pairs = self & self.left(1);
        pairs & pairs.up()
    }

    /// The cells of the squares of `side` that have these corners.
    #[inline(always)]
    pub fn squares(mut self, side: usize) -> Self {
        for _ in 1..side {
            self = self | self.right(1);
            self = self | self.down();
        }
        self
    }

    /// The cells that are part of a straight line of five.
    #[inline(always)]
    pub fn lines(self) -> Self {
        let (mut lying, mut standing) = (self, self);
        for _ in 1..5 {
            (lying, standing) = (lying & lying.left(1), standing & standing.up());
        }
        for _ in 1..5 {
            (lying, standing) = (lying | lying.right(1), standing | standing.down());
        }
        lying | standing
    }

    /// The set moved up by none to four rows, to test shapes against.
    #[inline(always)]
    pub fn raised(self) -> Raised<L> {
        let mut rows = [self; 5];
        for by in 1..5 {
            rows[by] = rows[by - 1].up();
        }
        Raised(rows)
    }
}

/// A set, ready to be tested against shapes. A shape's cells count from its corner.
pub struct Raised<L>([Patch<L>; 5]);

impl<L: Lanes> Raised<L> {
    /// The corners at which `cell` is in the set.
    #[inline(always)]
    pub fn at(&self, cell: Site) -> Patch<L> {
        self.0[cell.row().min(4)].left(cell.column())
    }

    /// The corners at which every cell of `shape` is in the set.
    #[inline(always)]
    pub fn fits(&self, shape: &[Site]) -> Patch<L> {
        let mut corners = Patch(L::splat(!0));
        for &cell in shape {
            corners = corners & self.at(cell);
        }
        corners
    }

    /// The cells of the set that one of `shapes` can cover; and those that it can cover while it
    /// also covers a cell of `goal`.
    #[inline(always)]
    pub fn covered_by(&self, shapes: &[[Site; 5]], goal: &Self) -> [Patch<L>; 2] {
        let mut rows = [[Patch::none(); 2]; 5];
        for shape in shapes {
            let (corners, mut reach_goal) = (self.fits(shape), Patch::none());
            for &cell in shape {
                reach_goal = reach_goal | goal.at(cell);
            }
            for cell in shape {
                let [any, at_goal] = &mut rows[cell.row().min(4)];
                *any = *any | corners.right(cell.column());
                *at_goal = *at_goal | (corners & reach_goal).right(cell.column());
            }
        }
        let [mut any, mut at_goal] = rows[4];
        for row in (0..4).rev() {
            (any, at_goal) = (any.down() | rows[row][0], at_goal.down() | rows[row][1]);
        }
        [any, at_goal]
    }
}
