//! A state of the beam search: a window, with part of a draft laid on it.

use super::actions::{Action, Purpose};
use crate::bots::pentocity::planner::board::{Patch, Scene, StoredPatch, Terrain};
use crate::bots::simd::Lanes;

/// A state in memory, whatever the vector instructions.
pub type StoredState = [StoredPatch; 7];

/// A draft is for one kind of building. The other kind, and the edge of the land, do not change.
#[derive(Clone, Copy)]
pub struct BeamState<L> {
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

impl<L: Lanes> BeamState<L> {
    #[inline(always)]
    pub fn new(scene: &Scene<L>, kind: Terrain) -> Self {
        let rivals = if kind == Terrain::Residence {
            scene.factories
        } else {
            scene.residences
        };
        BeamState {
            usable: scene.usable,
            roads: scene.roads | scene.outside,
            amenities: [scene.water, scene.park],
            lacking: [Patch::none(); 2],
            barred: rivals.beside(),
        }
    }

    #[inline(always)]
    pub fn load([usable, roads, water, park, no_pond, no_field, barred]: &StoredState) -> Self {
        BeamState {
            usable: usable.load(),
            roads: roads.load(),
            amenities: [water.load(), park.load()],
            lacking: [no_pond.load(), no_field.load()],
            barred: barred.load(),
        }
    }

    #[inline(always)]
    pub fn store(&self) -> StoredState {
        let ([water, park], [no_pond, no_field]) = (self.amenities, self.lacking);
        [
            self.usable.store(),
            self.roads.store(),
            water.store(),
            park.store(),
            no_pond.store(),
            no_field.store(),
            self.barred.store(),
        ]
    }

    /// Notes which bonuses a plot lacks, and returns how many it has.
    #[inline(always)]
    pub fn add_plot(&mut self, plot: &Action) -> i32 {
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
    pub fn can_use(&self, action: &Action, kind: u8, size: u8) -> bool {
        let (standing, lacking) = match kind {
            0 => (self.amenities[0], self.lacking[0]),
            _ => (self.amenities[1], self.lacking[1]),
        };
        let touches = |set| !(action.rim.load() & set).is_empty();
        if size < 4 {
            touches(standing)
        } else {
            !touches(standing) & touches(lacking)
        }
    }

    /// Lays an action with its road, and returns the bonuses that this earns. A pond also serves
    /// the `waiting` plots that were laid before it, since none of them is built yet.
    #[inline(always)]
    pub fn apply(
        &mut self,
        action: &Action,
        road: Patch<L>,
        earns: bool,
        waiting: &[StoredPatch],
    ) -> i32 {
        let cells = action.cells.load::<L>();
        if action.purpose != Purpose::Leave {
            self.usable = self.usable - (cells | road);
        }
        self.roads = self.roads | road;
        match action.purpose {
            Purpose::Plot { .. } if earns => self.add_plot(action),
            Purpose::Amenity { kind: 0, .. } => self.serve::<0>(action, waiting),
            Purpose::Amenity { .. } => self.serve::<1>(action, waiting),
            Purpose::Road => {
                self.roads = self.roads | cells;
                0
            }
            _ => 0,
        }
    }

    #[inline(always)]
    fn serve<const KIND: usize>(&mut self, action: &Action, waiting: &[StoredPatch]) -> i32 {
        self.amenities[KIND] = self.amenities[KIND] | action.cells.load();
        let (touched, mut bonuses) = (action.rim.load() & self.lacking[KIND], 0);
        for plot in waiting {
            let is_served = !(plot.load() & touched).is_empty();
            let all_or_none = Patch(L::splat(u64::from(is_served).wrapping_neg()));
            self.lacking[KIND] = self.lacking[KIND] - (plot.load() & all_or_none);
            bonuses += i32::from(is_served);
        }
        bonuses
    }

    /// A hash of the empty cells and what they are beside.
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
