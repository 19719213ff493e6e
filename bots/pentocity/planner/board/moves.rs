//! A move, in a form that needs no allocation.

use super::bitboard::{Site, Sites};
use super::hash::key;
use super::pieces::{Outline, Piece};
use super::terrain::{AMENITIES, Terrain};

/// The longest road laid in one move.
pub const LONGEST_ROAD: usize = 31;
pub type Road = Sites<LONGEST_ROAD>;
/// Water or park laid in one move.
pub type Amenity = Sites<4>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    /// Which of the piece's outlines the building has.
    pub rotation: u8,
    /// The top left corner of its bounding box.
    pub corner: Site,
    pub road: Road,
    /// The water and the park.
    pub amenities: [Amenity; 2],
}

impl Move {
    /// A building with nothing else.
    pub fn bare(rotation: usize, corner: Site) -> Self {
        Move {
            rotation: rotation as u8,
            corner,
            road: Road::NONE,
            amenities: [Amenity::NONE; 2],
        }
    }

    #[inline(always)]
    pub fn outline<'a>(&self, piece: &'a Piece) -> &'a Outline {
        &piece.outlines[usize::from(self.rotation)]
    }

    #[inline(always)]
    pub fn building<'a>(&self, piece: &'a Piece) -> impl Iterator<Item = Site> + use<'a> {
        self.outline(piece).at(self.corner)
    }

    /// The cell across each of the building's outer sides.
    #[inline(always)]
    pub fn rim<'a>(&self, piece: &'a Piece) -> impl Iterator<Item = Site> + use<'a> {
        self.outline(piece).rim_at(self.corner)
    }

    /// A hash of the move.
    #[inline(always)]
    pub fn key(&self, piece: &Piece) -> u64 {
        let pack = |sites: &[Site]| {
            sites
                .iter()
                .fold(0, |all, site| all << 16 | u64::from(site.0))
        };
        let building = (self.outline(piece).key).wrapping_add(u64::from(self.corner.0) << 1);
        let mut all = key(building ^ u64::from(piece.terrain == Terrain::Factory));
        for sites in (self.amenities.iter().map(|it| &it[..])).chain(self.road.chunks(4)) {
            all = key(all ^ pack(sites));
        }
        all
    }

    /// Visits every cell that the move takes.
    #[inline(always)]
    pub fn for_each(&self, piece: &Piece, mut visit: impl FnMut(Terrain, Site)) {
        (self.building(piece)).for_each(|site| visit(piece.terrain, site));
        (self.road.iter()).for_each(|&site| visit(Terrain::Road, site));
        for (sites, terrain) in self.amenities.iter().zip(AMENITIES) {
            sites.iter().for_each(|&site| visit(terrain, site));
        }
    }
}
