//! The land as the planner keeps it: a set of bit rows for each terrain.

use super::access::Access;
use super::bitboard::{Bitboard, Bits, LAND, Site};
use super::hash::key;
use super::moves::Move;
use super::pieces::Piece;
use super::terrain::Terrain;
use super::window::{WINDOWS, Window};
use crate::bots::simd::Instructions;

/// What the rule sets differ in.
#[derive(Clone, Copy, Debug, Default)]
pub struct RuleFlags {
    pub factories_earn_bonuses: bool,
    pub second_ring_is_served: bool,
}

#[derive(Clone)]
pub struct Position {
    pub instructions: Instructions,
    pub rule_flags: RuleFlags,
    /// The empty cells that a road can still reach.
    pub usable: Bitboard,
    /// How far they are from one: see [`Access::counts`].
    pub remoteness: [i32; 3],
    /// For each window, a sum of keys that stands for all that it shows.
    pub keys: [u64; WINDOWS],
    terrain: [Bitboard; 6],
}

impl Position {
    /// An empty land.
    pub fn new(instructions: Instructions, rule_flags: RuleFlags) -> Self {
        let mut position = Position {
            instructions,
            rule_flags,
            usable: Bitboard::LAND,
            remoteness: [0; 3],
            keys: std::array::from_fn(|window| key(!(window as u64))),
            terrain: [Bitboard::NONE; 6],
        };
        position.terrain[Terrain::Outside as usize] = Bitboard(Bitboard::LAND.0.map(|row| !row));
        position.write_off_stranded();
        position
    }

    #[inline(always)]
    pub fn terrain(&self, terrain: Terrain) -> &Bitboard {
        &self.terrain[terrain as usize]
    }

    /// Water and park can go on such a cell even where no road can reach it.
    pub fn is_empty(&self, site: Site) -> bool {
        !self.terrain.iter().any(|it| it.has(site))
    }

    pub fn earns_bonuses(&self, piece: &Piece) -> bool {
        piece.terrain == Terrain::Residence || self.rule_flags.factories_earn_bonuses
    }

    /// Whether the building of a move is beside `terrain` that stands already.
    pub fn touches(&self, piece: &Piece, tried: &Move, terrain: Terrain) -> bool {
        tried.rim(piece).any(|site| self.terrain(terrain).has(site))
    }

    /// Whether the building of a move has its road already.
    pub fn is_served(&self, piece: &Piece, tried: &Move) -> bool {
        let inland = match self.rule_flags.second_ring_is_served {
            true => &Bitboard::INSIDE_TWO_RINGS,
            false => &Bitboard::INSIDE_RING,
        };
        self.touches(piece, tried, Terrain::Road) || tried.building(piece).any(|it| !inland.has(it))
    }

    pub fn lay(&mut self, piece: &Piece, laid: &Move) {
        laid.for_each(piece, |terrain, site| self.put(terrain, site));
        self.write_off_stranded();
    }

    /// Takes one cell. `write_off_stranded` must follow the last.
    pub fn put(&mut self, terrain: Terrain, site: Site) {
        self.terrain[terrain as usize].insert(site);
        self.write_off(terrain, site);
    }

    fn write_off(&mut self, terrain: Terrain, site: Site) {
        self.usable.remove(site);
        let change = key((terrain as u64) << 16 | u64::from(site.0));
        Window::showing(site, |numbers| {
            (self.keys[numbers].iter_mut()).for_each(|sum| *sum = sum.wrapping_add(change));
        });
    }

    /// Gives up the cells that no road can reach any more.
    pub fn write_off_stranded(&mut self) {
        let access = Access::of(self.instructions, &self.usable, self.terrain(Terrain::Road));
        let [far, remote, stranded] = access.counts;
        self.remoteness = [far, remote, 0];
        if stranded > 0 {
            for row in LAND {
                for column in Bits(self.usable.0[row] & !access.reached.0[row]) {
                    // The terrain only picks a key here, and no cell of the land has this one.
                    self.write_off(Terrain::Outside, Site::new(row, column));
                }
            }
        }
    }
}
