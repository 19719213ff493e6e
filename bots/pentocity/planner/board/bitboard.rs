//! The land as bit rows, with a margin so that no shift or offset needs a bounds check.

use std::ops::{Deref, Range};

use crate::bots::simd::Lanes;

/// The length of the land's side.
pub const SIDE: usize = 50;
/// The empty rows and columns before the land's first.
pub const MARGIN: usize = 8;
/// The rows, and the columns, that hold the land.
pub const LAND: Range<usize> = MARGIN..MARGIN + SIDE;
/// The vectors of eight rows that it takes to hold the land.
pub const BLOCKS: usize = SIDE.div_ceil(8);
/// The rows of a set: the land's, and enough on either side to read eight from any that matters.
const ROWS: usize = 72;
/// The offsets from a site to the four beside it.
pub const SIDES: [i16; 4] = [-64, -1, 1, 64];

/// A cell, as `row * 64 + column`, both counted from the margin's corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site(pub u16);

impl Site {
    pub fn new(row: usize, column: usize) -> Self {
        Site((row * 64 + column) as u16)
    }

    pub fn on_land(row: usize, column: usize) -> Self {
        Site::new(row + MARGIN, column + MARGIN)
    }

    fn index(self) -> usize {
        usize::from(self.0) % (64 * 64)
    }

    pub fn row(self) -> usize {
        self.index() / 64
    }

    pub fn column(self) -> usize {
        self.index() % 64
    }

    pub fn offset(self, by: i16) -> Self {
        Site(self.0.wrapping_add_signed(by))
    }
}

/// A short list of sites that needs no allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sites<const CAPACITY: usize> {
    sites: [Site; CAPACITY],
    len: u16,
}

impl<const CAPACITY: usize> Sites<CAPACITY> {
    pub const NONE: Self = Sites {
        sites: [Site(0); CAPACITY],
        len: 0,
    };

    pub fn push(&mut self, site: Site) {
        self.sites[usize::from(self.len)] = site;
        self.len += 1;
    }

    pub fn pop(&mut self) {
        self.len -= 1;
        self.sites[usize::from(self.len)] = Site(0);
    }
}

impl<const CAPACITY: usize> Deref for Sites<CAPACITY> {
    type Target = [Site];

    fn deref(&self) -> &[Site] {
        &self.sites[..usize::from(self.len)]
    }
}

/// A set of sites, a word a row.
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(align(64))]
pub struct Bitboard(pub [u64; ROWS]);

impl Bitboard {
    pub const NONE: Bitboard = Bitboard([0; ROWS]);
    /// The whole land.
    pub const LAND: Bitboard = Bitboard::inset(0);
    /// The land without its outermost ring.
    pub const INSIDE_RING: Bitboard = Bitboard::inset(1);
    /// The land without its two outermost rings.
    pub const INSIDE_TWO_RINGS: Bitboard = Bitboard::inset(2);

    const fn inset(by: usize) -> Bitboard {
        let mut rows = [0; ROWS];
        let mut row = LAND.start + by;
        while row < LAND.end - by {
            rows[row] = ((1 << (SIDE - 2 * by)) - 1) << (MARGIN + by);
            row += 1;
        }
        Bitboard(rows)
    }

    /// The set whose rows on the land are `row(index)`. The compiler vectorises the loop.
    #[inline(always)]
    pub fn build(row: impl Fn(usize) -> u64) -> Bitboard {
        let mut rows = Bitboard::NONE;
        for index in MARGIN..MARGIN + 8 * BLOCKS {
            rows.0[index] = row(index);
        }
        rows
    }

    /// The sites of one row that are beside a site of this set.
    #[inline(always)]
    pub fn beside(&self, row: usize) -> u64 {
        self.0[row - 1] | self.0[row + 1] | self.0[row] << 1 | self.0[row] >> 1
    }

    /// The middles of the set's 3 x 3 squares.
    pub fn middles(&self) -> Bitboard {
        Bitboard::build(|row| {
            let column = self.0[row - 1] & self.0[row] & self.0[row + 1];
            column & column << 1 & column >> 1
        })
    }

    #[inline(always)]
    pub fn has(&self, site: Site) -> bool {
        self.0[site.row()] >> site.column() & 1 == 1
    }

    #[inline(always)]
    pub fn insert(&mut self, site: Site) {
        self.0[site.row()] |= 1 << site.column();
    }

    #[inline(always)]
    pub fn remove(&mut self, site: Site) {
        self.0[site.row()] &= !(1 << site.column());
    }

    #[inline(always)]
    pub fn count(&self) -> u32 {
        self.0.iter().map(|row| row.count_ones()).sum()
    }

    #[inline(always)]
    pub fn eight_from<L: Lanes>(&self, row: usize) -> L {
        L::load(self.0[row..].first_chunk().expect("there is a margin"))
    }
}

/// The positions of a word's ones, lowest first.
#[derive(Clone)]
pub struct Bits(pub u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        (self.0 != 0).then(|| {
            let position = self.0.trailing_zeros() as usize;
            self.0 &= self.0 - 1;
            position
        })
    }
}
