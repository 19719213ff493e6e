//! A planned building, and the move that builds it.

use crate::bots::pentocity::planner::board::{
    AMENITIES, Amenity, Bitboard, LONGEST_ROAD, Move, Piece, Position, Road, SIDES, Site, Terrain,
};

/// The most planned road cells that are searched for a way to one plot.
const SEARCHED: usize = 128;

#[derive(Clone, Copy, Debug)]
pub struct Plot {
    /// Its number in the catalogue.
    pub shape: usize,
    /// The building, with nothing else.
    pub place: Move,
}

/// The land as it is, and as it is planned. Planned road, water and park are laid only when a
/// building needs them, so a plan can be given up at no cost.
#[derive(Clone, Copy)]
pub struct PlotBuilder<'a> {
    pub real: &'a Position,
    pub planned: &'a Position,
}

impl PlotBuilder<'_> {
    /// The move that builds `piece` at `place`, unless the real land does not allow it.
    pub fn build(&self, piece: &Piece, place: &Move) -> Option<Move> {
        let real = self.real;
        let mut built = Move::bare(place.rotation.into(), place.corner);
        let touches = |terrain| real.touches(piece, place, terrain);
        if !place.building(piece).all(|site| real.usable.has(site))
            || touches(piece.forbidden_neighbour())
        {
            return None;
        }
        if !real.is_served(piece, place) {
            built.road = self.road(place.rim(piece))?;
        }
        for (cells, terrain) in built.amenities.iter_mut().zip(AMENITIES) {
            if real.earns_bonuses(piece) && !touches(terrain) {
                *cells = self
                    .amenity(terrain, place.rim(piece))
                    .unwrap_or(Amenity::NONE);
            }
        }
        Some(built)
    }

    fn is_unlaid(&self, terrain: Terrain, site: Site) -> bool {
        self.planned.terrain(terrain).has(site) && self.real.is_empty(site)
    }

    fn is_beside(&self, terrain: Terrain, site: Site) -> bool {
        (SIDES.iter()).any(|&side| self.real.terrain(terrain).has(site.offset(side)))
    }

    /// The shortest way along planned road from `rim` to a real one.
    fn road(&self, rim: impl Iterator<Item = Site>) -> Option<Road> {
        // Each cell reached, and the place here of the one before it.
        let mut queue = [(Site(0), None); SEARCHED];
        let (mut seen, mut length) = (Bitboard::NONE, 0);
        let mut reach = |queue: &mut [_], site, from| {
            if self.is_unlaid(Terrain::Road, site) && !seen.has(site) && length < SEARCHED {
                seen.insert(site);
                (queue[length], length) = ((site, from), length + 1);
            }
            length
        };
        let mut reached = rim.fold(0, |_, site| reach(&mut queue, site, None));
        let mut last = 0;
        loop {
            let (site, _) = *queue[..reached].get(last)?;
            if self.is_beside(Terrain::Road, site) || self.is_beside(Terrain::Outside, site) {
                break;
            }
            for side in SIDES {
                reached = reach(&mut queue, site.offset(side), Some(last));
            }
            last += 1;
        }
        let mut road = Road::NONE;
        for index in std::iter::successors(Some(last), |&index| queue[index].1) {
            if road.len() == LONGEST_ROAD {
                return None;
            }
            road.push(queue[index].0);
        }
        Some(road)
    }

    /// Planned water or park from `rim` on, until it is four cells or joins the real thing.
    fn amenity(&self, terrain: Terrain, mut rim: impl Iterator<Item = Site>) -> Option<Amenity> {
        let mut group = Amenity::NONE;
        let mut last = rim.find(|&site| self.is_unlaid(terrain, site))?;
        loop {
            group.push(last);
            if group.len() == 4 || self.is_beside(terrain, last) {
                return Some(group);
            }
            let mut beside = group
                .iter()
                .flat_map(|site| SIDES.map(|side| site.offset(side)));
            last = beside.find(|&site| self.is_unlaid(terrain, site) && !group.contains(&site))?;
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::bots::pentocity::planner::board::RuleFlags;
    use crate::bots::simd::Instructions;

    use super::*;

    #[test]
    fn a_plot_takes_just_the_planned_cells_that_it_needs() {
        let real = Position::new(Instructions::detect(), RuleFlags::default());
        let mut planned = real.clone();
        for row in 0..9 {
            planned.put(Terrain::Road, Site::on_land(row, 20));
            planned.put(Terrain::Water, Site::on_land(row + 2, 26));
        }
        let piece = Piece::residence(&[0, 1, 2, 3, 4].map(|column| (0, column)));
        let builder = PlotBuilder {
            real: &real,
            planned: &planned,
        };
        let build = |row, column| builder.build(&piece, &Move::bare(0, Site::on_land(row, column)));
        let built = build(2, 21).expect("the road is planned");
        assert_eq!(*built.road, [0, 1, 2].map(|row| Site::on_land(row, 20)));
        assert_eq!(
            *built.amenities[0],
            [2, 3, 4, 5].map(|row| Site::on_land(row, 26))
        );
        assert!(built.amenities[1].is_empty());
        assert_eq!(build(30, 21), None);
    }
}
