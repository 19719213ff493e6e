//! The terrains of a position, cut to one window.

use super::moves::Move;
use super::patch::Patch;
use super::pieces::Piece;
use super::position::Position;
use super::terrain::Terrain;
use super::window::Window;
use crate::bots::simd::Lanes;

/// What a window shows.
#[derive(Clone, Copy)]
pub struct Scene<L> {
    pub usable: Patch<L>,
    pub residences: Patch<L>,
    pub factories: Patch<L>,
    pub roads: Patch<L>,
    pub water: Patch<L>,
    pub park: Patch<L>,
    pub outside: Patch<L>,
}

impl<L: Lanes> Scene<L> {
    #[inline(always)]
    pub fn new(position: &Position, window: Window) -> Self {
        Scene {
            usable: window.cut(&position.usable),
            residences: window.cut(position.terrain(Terrain::Residence)),
            factories: window.cut(position.terrain(Terrain::Factory)),
            roads: window.cut(position.terrain(Terrain::Road)),
            water: window.cut(position.terrain(Terrain::Water)),
            park: window.cut(position.terrain(Terrain::Park)),
            outside: window.cut(position.terrain(Terrain::Outside)),
        }
    }

    /// Lays a move, and returns its building's cells.
    #[inline(always)]
    pub fn lay(&mut self, window: Window, piece: &Piece, laid: &Move) -> Patch<L> {
        let building = window.patch(laid.building(piece));
        let road = window.patch(laid.road.iter().copied());
        let water = window.patch(laid.amenities[0].iter().copied());
        let park = window.patch(laid.amenities[1].iter().copied());
        match piece.terrain {
            Terrain::Residence => self.residences = self.residences | building,
            _ => self.factories = self.factories | building,
        }
        self.usable = self.usable - (building | road | water | park);
        self.roads = self.roads | road;
        self.water = self.water | water;
        self.park = self.park | park;
        building
    }
}
