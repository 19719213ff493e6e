//! Shortest ways from a building to a road, and by the same means to a pond or a field.

use super::grid::{Rows, SIDES, Site, Sites};
use super::pieces::Outline;

/// The longest road laid in one move.
pub const LONGEST_ROAD: usize = 31;
pub type Road = Sites<LONGEST_ROAD>;

/// The empty cells by their distance from a goal: ring `n` holds those within `n` steps.
pub struct Distances {
    rings: Vec<Rows>,
}

impl Distances {
    pub fn new() -> Self {
        Distances {
            rings: Vec::with_capacity(LONGEST_ROAD + 1),
        }
    }

    /// Starts again from `goal`, the empty cells at which a path may end.
    #[inline(always)]
    pub fn restart(&mut self, goal: Rows) {
        self.rings.clear();
        self.rings.push(goal);
    }

    /// Adds a ring, and says whether it reached anything new.
    #[inline(always)]
    pub fn grow(&mut self, empty: &Rows) -> bool {
        let last = &self.rings[self.rings.len() - 1];
        let next = Rows::build(|row| last.0[row] | last.beside(row) & empty.0[row]);
        let grew = next != *last;
        self.rings.push(next);
        grew
    }

    #[inline(always)]
    pub fn within(&self, steps: usize) -> &Rows {
        &self.rings[steps]
    }

    /// Adds to `paths`, until it holds `limit`, the paths of `length` cells through `empty` that
    /// start beside a building and end at the goal. None has a shorter path as a part.
    pub fn paths<const N: usize>(
        &self,
        empty: &Rows,
        (outline, corner): (&Outline, Site),
        length: usize,
        limit: usize,
        paths: &mut Vec<Sites<N>>,
    ) {
        let can_start = |site| empty.has(site) && self.rings[length - 1].has(site);
        for (index, start) in outline.rim_at(corner).enumerate() {
            if can_start(start) && !outline.rim[..index].contains(&outline.rim[index]) {
                let mut walk = Walk {
                    rings: &self.rings,
                    empty,
                    outline,
                    corner,
                    length,
                    // Leaves some of the limit to the other starts.
                    limit: limit.min(paths.len() + limit.div_ceil(2)),
                    steps_left: 16 * length,
                    path: Sites::NONE,
                    paths,
                };
                walk.enter(start);
            }
        }
    }
}

/// A depth-first search for paths from one start.
struct Walk<'a, const N: usize> {
    rings: &'a [Rows],
    empty: &'a Rows,
    outline: &'a Outline,
    corner: Site,
    length: usize,
    limit: usize,
    /// Bounds the search when the building stands in the way of most paths.
    steps_left: usize,
    path: Sites<N>,
    paths: &'a mut Vec<Sites<N>>,
}

impl<const N: usize> Walk<'_, N> {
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
                    && self.empty.has(next)
                    && !self.path.contains(&next)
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
    use super::super::pieces::Piece;
    use super::*;

    #[test]
    fn the_shortest_road_runs_straight_to_the_edge() {
        let corner = Site::on_land(3, 20);
        let mut empty = Rows::LAND;
        empty.remove(corner);
        let mut distances = Distances::new();
        distances.restart(Rows::build(|row| empty.0[row] & !Rows::INSIDE_RING.0[row]));
        for _ in 0..4 {
            assert!(distances.grow(&empty));
        }
        let piece = Piece::factory(1, 1);
        let roads = |length| {
            let mut roads: Vec<Road> = Vec::new();
            distances.paths(&empty, (&piece.outlines[0], corner), length, 99, &mut roads);
            roads
        };
        assert!(roads(2).is_empty());
        assert_eq!(roads(3).len(), 1);
        assert_eq!(*roads(3)[0], [2, 1, 0].map(|row| Site::on_land(row, 20)));
        assert_eq!(roads(4).len(), 6);
    }
}
