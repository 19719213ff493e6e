//! A window with part of a draft drawn on it.

use super::super::patch::{Patch, Stored};
use super::super::position::Terrain;
use super::super::vector::Lanes;
use super::super::window::Scene;
use super::stamps::{Stamp, Use};

/// The sets of a sketch, out of the registers.
pub type Planes = [Stored; 7];

/// A draft is for one kind of building. The other kind, and the edge of the land, do not change.
#[derive(Clone, Copy)]
pub struct Sketch<L> {
    /// The empty cells.
    pub usable: Patch<L>,
    /// The roads, and all that is off the land.
    pub roads: Patch<L>,
    /// The water and the park.
    pub amenities: [Patch<L>; 2],
    /// The plots that have no pond yet, and those that have no field.
    pub lacking: [Patch<L>; 2],
    /// The cells beside the other kind of building.
    pub barred: Patch<L>,
}

impl<L: Lanes> Sketch<L> {
    #[inline(always)]
    pub fn new(scene: &Scene<L>, kind: Terrain) -> Self {
        let rivals = if kind == Terrain::Residence {
            scene.factories
        } else {
            scene.residences
        };
        Sketch {
            usable: scene.usable,
            roads: scene.roads | scene.outside,
            amenities: [scene.water, scene.park],
            lacking: [Patch::none(); 2],
            barred: rivals.beside(),
        }
    }

    #[inline(always)]
    pub fn load([usable, roads, water, park, dry, bare, barred]: &Planes) -> Self {
        Sketch {
            usable: usable.load(),
            roads: roads.load(),
            amenities: [water.load(), park.load()],
            lacking: [dry.load(), bare.load()],
            barred: barred.load(),
        }
    }

    #[inline(always)]
    pub fn store(&self) -> Planes {
        let ([water, park], [dry, bare]) = (self.amenities, self.lacking);
        [
            self.usable.store(),
            self.roads.store(),
            water.store(),
            park.store(),
            dry.store(),
            bare.store(),
            self.barred.store(),
        ]
    }

    /// Notes which bonuses a plot lacks, and returns how many it has.
    #[inline(always)]
    pub fn enrol(&mut self, plot: &Stamp) -> i32 {
        let mut bonuses = 2;
        for kind in 0..2 {
            let lacks = (plot.rim.load() & self.amenities[kind]).is_empty();
            let all_or_none = Patch(L::splat(u64::from(lacks).wrapping_neg()));
            self.lacking[kind] = self.lacking[kind] | plot.cells.load() & all_or_none;
            bonuses -= i32::from(lacks);
        }
        bonuses
    }

    /// Whether to try water or park: one cell must join some that stands, and a new pond or field
    /// must stand apart and serve a plot at once.
    #[inline(always)]
    pub fn can_use(&self, stamp: &Stamp, kind: u8, size: u8) -> bool {
        let (standing, lacking) = match kind {
            0 => (self.amenities[0], self.lacking[0]),
            _ => (self.amenities[1], self.lacking[1]),
        };
        let touches = |set| !(stamp.rim.load() & set).is_empty();
        if size < 4 {
            touches(standing)
        } else {
            !touches(standing) & touches(lacking)
        }
    }

    /// Draws a stamp with its road, and returns the bonuses that this earns. A pond also serves the
    /// `waiting` plots that were drawn before it, since none of them is built yet.
    #[inline(always)]
    pub fn draw(&mut self, stamp: &Stamp, road: Patch<L>, earns: bool, waiting: &[Stored]) -> i32 {
        let cells = stamp.cells.load::<L>();
        if stamp.purpose != Use::Leave {
            self.usable = self.usable - (cells | road);
        }
        self.roads = self.roads | road;
        match stamp.purpose {
            Use::Plot { .. } if earns => self.enrol(stamp),
            Use::Amenity { kind: 0, .. } => self.serve::<0>(stamp, waiting),
            Use::Amenity { .. } => self.serve::<1>(stamp, waiting),
            Use::Road => {
                self.roads = self.roads | cells;
                0
            }
            _ => 0,
        }
    }

    #[inline(always)]
    fn serve<const KIND: usize>(&mut self, stamp: &Stamp, waiting: &[Stored]) -> i32 {
        self.amenities[KIND] = self.amenities[KIND] | stamp.cells.load();
        let (touched, mut bonuses) = (stamp.rim.load() & self.lacking[KIND], 0);
        for plot in waiting {
            let is_served = !(plot.load() & touched).is_empty();
            let all_or_none = Patch(L::splat(u64::from(is_served).wrapping_neg()));
            self.lacking[KIND] = self.lacking[KIND] - (plot.load() & all_or_none);
            bonuses += i32::from(is_served);
        }
        bonuses
    }

    /// A number that stands for the empty cells and what they are beside.
    #[inline(always)]
    pub fn key(&self) -> u32 {
        let [water, park] = self.amenities;
        let fronts = (self.roads.beside() & self.usable).up()
            ^ (water.beside() & self.usable).left(1)
            ^ (park.beside() & self.usable).right(1);
        let mut sum = 0_u64;
        for (lane, word) in (self.usable ^ fronts).0.words().into_iter().enumerate() {
            sum = sum.wrapping_add(
                (word ^ word >> 29)
                    .wrapping_mul(0x9e37_79b9_7f4a_7c15_u64.rotate_left(7 * lane as u32) | 1),
            );
        }
        (sum >> 32) as u32
    }
}
