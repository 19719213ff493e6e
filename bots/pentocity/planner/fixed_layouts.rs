//! Fixed layouts for the two streams that one pattern, repeated, suits better than any search.
//!
//! Straight residences can fill the land with no gap at all, but only if every lane is exactly five
//! cells wide, which is more than the features can see. The plan is four districts like this,
//! filled from the top, and then the two spare columns:
//!
//! ```text
//! RRRRRWRRRRR#RRRRRWRRRRR# ... #RR
//! RRRRRWRRRRR#RRRRRWRRRRR# ... #RR
//! ```
//!
//! Factories of one cell, with nothing else, want a comb of roads: `FF#FF#FF# ... #FF`.

use crate::bots::pentocity::planner::board::{
    AMENITIES, Amenity, Bitboard, Class, MARGIN, Move, Piece, Position, SIDE, SIDES, Site, Terrain,
};
use crate::bots::pentocity::planner::forecast::Forecast;

/// The share of recent residences that must be straight, or else X, which packs with I so badly
/// that the two are best kept apart; and the share that must be straight in any case.
const NARROW: f32 = 0.9;
const FEWEST: f32 = 0.1;
/// How much more land is kept for them than they are expected to need.
const SPARE: f32 = 1.07;
/// A district's width: a lane, its ponds and fields, another lane and a road.
const DISTRICT: usize = 12;
const DISTRICTS: usize = SIDE / DISTRICT;
/// The rotations of a straight piece, as `Outline::rotations` sorts them.
const LYING: usize = 0;
const STANDING: usize = 1;

/// A planned building.
struct Plot {
    rotation: usize,
    corner: Site,
    /// The next cell of its district's road, in case it has no road yet.
    road: Site,
    /// The planned water and park beside it.
    amenities: [Amenity; 2],
}

pub struct FixedLayout {
    /// In the order of building.
    plots: Vec<Plot>,
    /// The plots before this one are built or lost.
    next: usize,
}

impl FixedLayout {
    pub fn comb() -> Self {
        let mut plots = Vec::new();
        for road in (2..SIDE).step_by(3) {
            for row in 0..SIDE - 1 {
                plots.extend([road - 1, road + 1].map(|column| Plot {
                    rotation: 0,
                    corner: Site::on_land(row, column),
                    road: Site::on_land(row, road),
                    amenities: [Amenity::NONE; 2],
                }));
            }
        }
        FixedLayout { plots, next: 0 }
    }

    pub fn stripes() -> Self {
        let mut plots = Vec::new();
        for left in (0..DISTRICTS).map(|district| district * DISTRICT) {
            for row in 0..SIDE {
                // Ponds and fields take turns, four cells each; the last takes the odd two.
                let group = row / 4 * 4;
                let mut amenities = [Amenity::NONE; 2];
                for row in group..SIDE.min(group + 4) {
                    amenities[group.min(SIDE - 6) / 4 % 2].push(Site::on_land(row, left + 5));
                }
                for (column, road) in [(left, left.max(1) - 1), (left + 6, left + 11)] {
                    plots.push(Plot {
                        rotation: LYING,
                        corner: Site::on_land(row, column),
                        road: Site::on_land(row, road),
                        amenities,
                    });
                }
            }
        }
        // The spare columns: standing pairs, with a square pond or field under each.
        let left = DISTRICTS * DISTRICT;
        for (pair, top) in (0..=SIDE - 7).step_by(7).enumerate() {
            let mut amenities = [Amenity::NONE; 2];
            for cell in 0..4 {
                amenities[pair % 2].push(Site::on_land(top + 5 + cell / 2, left + cell % 2));
            }
            plots.extend([left, left + 1].map(|column| Plot {
                rotation: STANDING,
                corner: Site::on_land(top, column),
                road: Site::on_land(top, left - 1),
                amenities,
            }));
        }
        FixedLayout { plots, next: 0 }
    }

    /// Whether the stream calls for the plan for straights, and some of it is left.
    pub fn suits_stream(&self, forecast: &Forecast, beside_crosses: bool) -> bool {
        let [straights, crosses] =
            [Class::Straight, Class::Cross].map(|it| forecast.share_of_residences(it));
        let apart = straights + if beside_crosses { crosses } else { 0.0 };
        self.next < self.plots.len() && straights >= FEWEST && apart >= NARROW
    }

    /// The land to keep other buildings off: as much of the plan as the residences will need.
    pub fn reserved(&self, position: &Position, forecast: &Forecast) -> Bitboard {
        let straight = forecast.share_of_area(Class::Straight);
        // Counted with its part of the road and the ponds, a plot takes six cells.
        let expected = straight * position.usable.count() as f32 * SPARE / 6.0;
        let rows = (self.next + expected as usize).div_ceil(2) + 1;
        Bitboard::build(|row| {
            let districts = (rows + SIDE - 1).saturating_sub(row - MARGIN) / SIDE;
            let width = if districts > DISTRICTS {
                SIDE
            } else {
                districts * DISTRICT
            };
            Bitboard::LAND.0[row] & ((1 << (MARGIN + width)) - 1)
        })
    }

    /// The first plot that can still take `piece`, which is of the shape planned for.
    pub fn next_move(&mut self, position: &Position, piece: &Piece) -> Option<Move> {
        while let Some(plot) = self.plots.get(self.next) {
            self.next += 1;
            if let Some(choice) = plot.build(position, piece) {
                return Some(choice);
            }
        }
        None
    }
}

impl Plot {
    fn build(&self, position: &Position, piece: &Piece) -> Option<Move> {
        let bare = Move::bare(self.rotation, self.corner);
        let is_empty = |site| position.usable.has(site);
        let touches = |terrain| position.touches(piece, &bare, terrain);
        if !bare.building(piece).all(is_empty) || touches(piece.forbidden_neighbour()) {
            return None;
        }
        let mut road = bare.road;
        if !touches(Terrain::Road) && !touches(Terrain::Outside) {
            let joins = SIDES
                .map(|side| self.road.offset(side))
                .iter()
                .any(|&beside| {
                    position.terrain(Terrain::Road).has(beside) || !Bitboard::LAND.has(beside)
                });
            if !is_empty(self.road) {
                return None;
            }
            let above = self.road.offset(-64);
            match (joins, is_empty(above) && above.row() == MARGIN) {
                (true, _) => {}
                // The top row needed no road, so the second brings two cells.
                (false, true) => road.push(above),
                (false, false) => return None,
            }
            road.push(self.road);
        }
        let mut amenities = self.amenities;
        for (sites, terrain) in amenities.iter_mut().zip(AMENITIES) {
            if touches(terrain) || !sites.iter().copied().all(is_empty) {
                *sites = Amenity::NONE;
            }
        }
        Some(Move {
            road,
            amenities,
            ..bare
        })
    }
}
