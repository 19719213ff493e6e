//! The shortest and nearly shortest ways from a building to a road.

use crate::bots::pentocity::planner::board::{
    Bitboard, LONGEST_ROAD, Move, Outline, Piece, Position, Road, SIDES, Site, Terrain, served,
};

/// The usable cells by their distance from a road: ring `n` holds those within `n` steps of the
/// cells beside one.
pub struct Distances {
    rings: Box<[Bitboard; LONGEST_ROAD + 1]>,
    /// The last ring that is up to date.
    reach: usize,
}

impl Distances {
    pub fn new() -> Self {
        Distances {
            rings: Box::new([Bitboard::NONE; LONGEST_ROAD + 1]),
            reach: 0,
        }
    }

    #[inline(always)]
    pub fn restart(&mut self, position: &Position) {
        self.rings[0] = served(&position.usable, position.terrain(Terrain::Road));
        self.reach = 0;
    }

    #[inline(always)]
    pub fn grow_to(&mut self, reach: usize, usable: &Bitboard) {
        while self.reach < reach {
            let last = &self.rings[self.reach];
            self.reach += 1;
            self.rings[self.reach] =
                Bitboard::build(|row| last.0[row] | last.beside(row) & usable.0[row]);
        }
    }

    #[inline(always)]
    pub fn within(&self, steps: usize) -> &Bitboard {
        &self.rings[steps]
    }

    /// Gives a bare building, which is within reach, a shortest road that bends only when it must.
    pub fn add_shortest_road(&self, position: &Position, piece: &Piece, tried: &mut Move) {
        let lenient = position.rule_flags.second_ring_is_served;
        if lenient
            && tried
                .building(piece)
                .any(|it| !Bitboard::INSIDE_TWO_RINGS.has(it))
        {
            return;
        }
        let border = &tried.outline(piece).border;
        let (mut site, mut length) = (tried.corner, self.reach + 1);
        for cell in border.iter().map(|cell| tried.corner.offset(cell.0 as i16)) {
            while length > 0 && self.rings[length - 1].has(cell) {
                (site, length) = (cell, length - 1);
            }
        }
        // Each step is nearer than any cell of the building, so the road cannot run through it.
        let mut heading = SIDES[0];
        for nearer in self.rings[..length].iter().rev() {
            if !nearer.has(site.offset(heading)) {
                let leads_on = |&side: &i16| nearer.has(site.offset(side));
                heading = SIDES
                    .into_iter()
                    .find(leads_on)
                    .expect("rings are a step apart");
            }
            site = site.offset(heading);
            tried.road.push(site);
        }
    }

    /// Adds to `paths`, until it holds `limit`, the roads of `length` cells that start beside a
    /// building. None has a shorter road as a part. `length` is at most one more than the reach.
    pub fn paths(
        &self,
        (outline, corner): (&Outline, Site),
        length: usize,
        limit: usize,
        paths: &mut Vec<Road>,
    ) {
        for (index, start) in outline.rim_at(corner).enumerate() {
            if self.rings[length - 1].has(start)
                && !outline.rim[..index].contains(&outline.rim[index])
            {
                let mut walk = Walk {
                    rings: &self.rings[..],
                    outline,
                    corner,
                    length,
                    // Leaves some of the limit to the other starts.
                    limit: limit.min(paths.len() + limit.div_ceil(2)),
                    steps_left: 16 * length,
                    path: Road::NONE,
                    paths,
                };
                walk.enter(start);
            }
        }
    }
}

/// A depth-first search for paths from one start.
struct Walk<'a> {
    rings: &'a [Bitboard],
    outline: &'a Outline,
    corner: Site,
    length: usize,
    limit: usize,
    /// Bounds the search when the building stands in the way of most paths.
    steps_left: usize,
    path: Road,
    paths: &'a mut Vec<Road>,
}

impl Walk<'_> {
    fn enter(&mut self, site: Site) {
        if self.paths.len() >= self.limit || self.steps_left == 0 {
            return;
        }
        self.steps_left -= 1;
        self.path.push(site);
        let missing = self.length - self.path.len();
        if missing == 0 {
            self.paths.push(self.path);
        } else if !self.rings[0].has(site) {
            for next in SIDES.map(|side| site.offset(side)) {
                if self.rings[missing - 1].has(next)
                    && !self.path.contains(&next)
                    && !self.outline.at(self.corner).any(|cell| cell == next)
                    && !self.outline.rim_at(self.corner).any(|rim| rim == next)
                {
                    self.enter(next);
                }
            }
        }
        self.path.pop();
    }
}

#[cfg(test)]
mod tests {
    use crate::bots::pentocity::planner::board::RuleFlags;
    use crate::bots::simd::Instructions;

    use super::*;

    #[test]
    fn the_shortest_road_runs_straight_to_the_edge() {
        let position = Position::new(Instructions::detect(), RuleFlags::default());
        let (piece, mut tried) = (Piece::factory(1, 1), Move::bare(0, Site::on_land(3, 20)));
        let mut distances = Distances::new();
        distances.restart(&position);
        distances.grow_to(4, &position.usable);
        distances.add_shortest_road(&position, &piece, &mut tried);
        let roads = |length| {
            let mut roads = Vec::new();
            distances.paths((&piece.outlines[0], tried.corner), length, 99, &mut roads);
            roads
        };
        assert!(roads(2).is_empty());
        assert_eq!(roads(3), [tried.road]);
        assert_eq!(*roads(3)[0], [2, 1, 0].map(|row| Site::on_land(row, 20)));
        assert_eq!(roads(4).len(), 6);
    }
}
