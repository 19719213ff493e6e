//! Every place where a building fits, cut to a shortlist by a cheap rule.
//!
//! A place gains one for each side that touches something, loses one for each cell of road that
//! it needs, and gains more for a pond or a field. All places are scored at once: each bit of the
//! score is a set of corners, and they are added as a circuit would add them.

use super::roads::Distances;
use crate::bots::pentocity::planner::board::{
    AMENITIES, BLOCKS, Bitboard, Bits, LAND, LONGEST_ROAD, Move, Outline, Patch, Piece, Position,
    Site,
};
use crate::bots::pentocity::planner::settings::Breadth;
use crate::bots::simd::{Kernel, Lanes};

/// Beyond this many cells of road, the cheap rule charges no more.
const CHARGED: usize = 6;
/// With fewer places than this, those that need a long road are considered too.
const PLENTY: i32 = 12;
const SCORE_BITS: usize = 6;

/// Fills `places` with the likeliest places for `piece` outside `reserved`, and `roads` with the
/// distances that their roads need.
pub struct Shortlist<'a> {
    pub position: &'a Position,
    pub piece: &'a Piece,
    pub breadth: &'a Breadth,
    pub reserved: &'a Bitboard,
    pub roads: &'a mut Distances,
    pub places: &'a mut Vec<Move>,
}

/// The places of one rotation that have their corners in eight rows.
#[derive(Clone, Copy)]
struct Block<L> {
    /// Those not yet chosen or dropped, which tie on every bit looked at so far.
    tied: Patch<L>,
    chosen: Patch<L>,
    /// The lowest bit first.
    score: [Patch<L>; SCORE_BITS],
}

impl<L: Lanes> Block<L> {
    /// Adds two to the power of `bit` to the score of `corners`.
    #[inline(always)]
    fn add(&mut self, bit: usize, mut corners: Patch<L>) {
        for bits in &mut self.score[bit..] {
            (*bits, corners) = (*bits ^ corners, *bits & corners);
        }
    }
}

impl Kernel for Shortlist<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Shortlist {
            position,
            piece,
            roads,
            ..
        } = self;
        let rival = position.terrain(piece.forbidden_neighbour());
        let usable = &position.usable;
        let allowed =
            Bitboard::build(|row| usable.0[row] & !rival.beside(row) & !self.reserved.0[row]);
        let shores = [shore(position, 0), shore(position, 1)];
        let none = Patch::<L>::none();
        let blank = Block {
            tied: none,
            chosen: none,
            score: [none; SCORE_BITS],
        };
        let mut blocks = [blank; 4 * BLOCKS];
        let blocks = &mut blocks[..piece.outlines.len() * BLOCKS];

        roads.restart(position);
        for reach in [self.breadth.reach, LONGEST_ROAD] {
            roads.grow_to(reach.max(CHARGED), usable);
            let mut count = 0;
            for (index, block) in blocks.iter_mut().enumerate() {
                let (outline, top) = (
                    &piece.outlines[index % piece.outlines.len()],
                    top(piece, index),
                );
                block.tied = all_in(outline, &allowed, top);
                if !block.tied.is_empty() {
                    block.tied = block.tied & any_in(outline, roads.within(reach), top);
                    count += block.tied.count();
                }
            }
            if count >= PLENTY {
                break;
            }
        }
        for (index, block) in blocks.iter_mut().enumerate() {
            if block.tied.is_empty() {
                continue;
            }
            let (outline, top) = (
                &piece.outlines[index % piece.outlines.len()],
                top(piece, index),
            );
            let mut scored = *block;
            for side in outline.rim_at(Site::new(top, 1)) {
                let free = Patch(allowed.eight_from::<L>(side.row()))
                    .right(1)
                    .left(side.column());
                scored.add(0, scored.tied - free);
            }
            for steps in 0..CHARGED {
                scored.add(0, any_in(outline, roads.within(steps), top));
            }
            if position.earns_bonuses(piece) {
                for shore in &shores {
                    let corners = any_in(outline, shore, top);
                    scored.add(1, corners);
                    scored.add(0, corners);
                }
            }
            *block = scored;
        }
        choose(blocks, piece, self.breadth.places as i32, self.places);
    }
}

#[inline(always)]
fn shore(position: &Position, kind: usize) -> Bitboard {
    Bitboard::build(|row| position.terrain(AMENITIES[kind]).beside(row))
}

/// The first row of a block.
#[inline(always)]
fn top(piece: &Piece, block: usize) -> usize {
    LAND.start + 8 * (block / piece.outlines.len())
}

/// Fills `places` with the `room` best, settling one bit of the score at a time.
#[inline(always)]
fn choose<L: Lanes>(blocks: &mut [Block<L>], piece: &Piece, mut room: i32, places: &mut Vec<Move>) {
    for bit in (0..SCORE_BITS).rev() {
        let mut sums = L::splat(0);
        for block in blocks.iter() {
            sums = (block.tied & block.score[bit]).0.weigh(1, sums);
        }
        let all_enter = sums.total() <= room;
        room -= if all_enter { sums.total() } else { 0 };
        for block in blocks.iter_mut() {
            let ahead = block.tied & block.score[bit];
            if all_enter {
                (block.chosen, block.tied) = (block.chosen | ahead, block.tied - ahead);
            } else {
                block.tied = ahead;
            }
        }
    }
    // The room that is left is shared out evenly among the last ties.
    let (mut ties, mut credit) = (0, 0);
    for block in blocks.iter() {
        ties += block.tied.count();
    }
    places.clear();
    for (index, block) in blocks.iter().enumerate() {
        let (all, chosen) = ((block.chosen | block.tied).0, block.chosen.0.words());
        if all.is_zero() {
            continue;
        }
        for (row, corners) in all.words().into_iter().enumerate() {
            for column in Bits(corners) {
                if chosen[row] >> column & 1 == 0 {
                    credit += room;
                    if credit < ties {
                        continue;
                    }
                    credit -= ties;
                }
                let corner = Site::new(top(piece, index) + row, column);
                places.push(Move::bare(index % piece.outlines.len(), corner));
            }
        }
    }
}

/// The corners, in eight rows from `top`, at which every cell of `outline` is in `set`.
#[inline(always)]
fn all_in<L: Lanes>(outline: &Outline, set: &Bitboard, top: usize) -> Patch<L> {
    let mut corners = Patch(L::splat(!0));
    for cell in outline.at(Site(0)) {
        corners = corners & Patch(set.eight_from::<L>(top + cell.row())).left(cell.column());
    }
    corners
}

/// The corners, in eight rows from `top`, at which a cell on the border of `outline` is in `set`.
#[inline(always)]
fn any_in<L: Lanes>(outline: &Outline, set: &Bitboard, top: usize) -> Patch<L> {
    let mut corners = Patch::none();
    for cell in &outline.border {
        corners = corners | Patch(set.eight_from::<L>(top + cell.row())).left(cell.column());
    }
    corners
}

#[cfg(test)]
mod tests {
    use crate::bots::pentocity::planner::board::{RuleFlags, Terrain};
    use crate::bots::simd::Instructions;

    use super::*;

    fn places(position: &Position, side: i16, room: usize) -> Vec<Site> {
        let mut places = Vec::new();
        position.instructions.run(Shortlist {
            position,
            piece: &Piece::factory(side, side),
            breadth: &Breadth {
                places: room,
                ..Breadth::QUICK
            },
            reserved: &Bitboard::NONE,
            roads: &mut Distances::new(),
            places: &mut places,
        });
        places.iter().map(|place| place.corner).collect()
    }

    #[test]
    fn the_corners_of_an_empty_land_come_first() {
        let position = Position::new(Instructions::detect(), RuleFlags::default());
        let corners = [(0, 0), (0, 47), (47, 0), (47, 47)];
        assert_eq!(
            places(&position, 3, 4),
            corners.map(|(row, column)| Site::on_land(row, column))
        );
        assert_eq!(places(&position, 3, 30).len(), 30);
    }

    #[test]
    fn a_factory_keeps_a_gap_from_residences() {
        let mut position = Position::new(Instructions::detect(), RuleFlags::default());
        for (row, column) in LAND.flat_map(|row| LAND.map(move |column| (row, column))) {
            if row.max(column) >= LAND.start + 3 {
                position.put(Terrain::Residence, Site::new(row, column));
            }
        }
        assert_eq!(
            [1, 2, 3].map(|side| places(&position, side, 9).len()),
            [4, 1, 0]
        );
    }
}
