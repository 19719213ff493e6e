//! Where a building can go, and the shortest road that it then needs.

use super::{Cell, FULL_ROW, Land, Placement, Rows, Rule, SIDE, Shape, Terrain, Variant, beside};

impl Variant {
    /// `shape`, as it is turned, with its top left at `corner` and the shortest road that it
    /// needs. `None` if the rules do not allow it there.
    pub fn site(&self, land: &Land, shape: Shape, corner: Cell) -> Option<Placement> {
        if !shape.cells_at(corner).all(|cell| land.is_empty(cell)) {
            return None;
        }
        let mut placement = Placement::of(shape, corner);
        if let Err(violation) = self.check(land, shape, &placement) {
            // The road rule is checked last, so a placement that breaks it keeps all the others.
            if violation.rule != Rule::NoRoad {
                return None;
            }
            placement.road = land.shortest_road(&placement.cells)?;
        }
        Some(placement)
    }

    /// For each of the request's [rotations](Shape::rotations), the corners for which
    /// [`site`](Self::site) gives a placement.
    pub fn corners<'a>(
        &'a self,
        land: &'a Land,
        request: Shape,
    ) -> impl Iterator<Item = Rows> + 'a {
        let (roads, forbidden) = (
            land.rows(Terrain::Road),
            land.rows(Terrain::forbidden_beside(request)),
        );
        let allowed: Rows =
            std::array::from_fn(|row| !land.taken()[row] & !beside(forbidden, row) & FULL_ROW);
        let reachable = land.reachable();
        let served: Rows =
            std::array::from_fn(|row| reachable[row] | land.rim(self.served_rings(), row));
        let needs_road: Rows = std::array::from_fn(|row| land.rim(1, row) & !beside(roads, row));
        request.rotations().iter().map(move |&shape| {
            let mut corners = covering(shape, &served);
            let blocked = covering(shape, &allowed.map(|row| !row));
            let height = shape.cells().last().map_or(0, |cell| cell.row as usize);
            for (row, corners) in corners.iter_mut().enumerate() {
                *corners &= if row + height < SIDE {
                    !blocked[row]
                } else {
                    0
                };
            }
            if !self.ring_road {
                // A building on the edge may cover the only cells that its road could start from.
                let on_edge = covering(shape, &needs_road);
                let doubtful: Rows = std::array::from_fn(|row| corners[row] & on_edge[row]);
                for corner in Cell::each_in(&doubtful) {
                    if self.site(land, shape, corner).is_none() {
                        corners[corner.row as usize] ^= 1 << corner.col;
                    }
                }
            }
            corners
        })
    }
}

/// The corners from which `shape` covers a cell of `cells`.
fn covering(shape: Shape, cells: &Rows) -> Rows {
    let mut corners = [0; SIDE];
    for offset in shape.cells() {
        for (corners, cells) in corners.iter_mut().zip(&cells[offset.row as usize..]) {
            *corners |= cells >> offset.col;
        }
    }
    corners
}

/// The runs of `empty` that hold one of `seeds`, which are cells of it.
#[inline]
fn fill(seeds: u64, empty: u64) -> u64 {
    // Adding a seed carries to the top of its run. Each shift then reaches twice as far down.
    let (mut filled, mut open) = (((empty + seeds) ^ empty | seeds) & empty, empty);
    for shift in [1, 2, 4, 8, 16, 32] {
        filled |= open & filled >> shift;
        open &= open >> shift;
    }
    filled
}

impl Land {
    /// The empty cells where a new road can start: on the outermost ring, or beside a road.
    pub fn road_starts(&self) -> Rows {
        let roads = self.rows(Terrain::Road);
        std::array::from_fn(|row| (self.rim(1, row) | beside(roads, row)) & !self.taken()[row])
    }

    /// The empty cells that a new road can reach.
    pub fn reachable(&self) -> Rows {
        let (starts, mut reached) = (self.road_starts(), [0; SIDE]);
        let mut rows_left = FULL_ROW;
        while rows_left != 0 {
            let row = rows_left.trailing_zeros() as usize;
            rows_left &= rows_left - 1;
            let unreached = !(self.taken()[row] | reached[row]) & FULL_ROW;
            let seeds = (starts[row] | beside(&reached, row)) & unreached;
            if seeds != 0 {
                reached[row] |= fill(seeds, unreached);
                rows_left |= (0b101 << row >> 1) & FULL_ROW;
            }
        }
        reached
    }

    /// The empty cells that no new road can reach.
    #[cfg(feature = "cli")]
    pub(super) fn unreachable(&self) -> Rows {
        let reached = self.reachable();
        std::array::from_fn(|row| !(self.taken()[row] | reached[row]) & FULL_ROW)
    }

    /// The fewest new road cells that join a building to a road or to the outermost ring, from
    /// the far end. `None` if it is walled in.
    pub fn shortest_road(&self, building: &[Cell]) -> Option<Vec<Cell>> {
        let starts = self.road_starts();
        let mut open = self.taken().map(|row| !row & FULL_ROW);
        // A breadth-first search. Each cell is a row, a column and the index of the cell before it.
        let mut found: Vec<(u8, u8, Option<u16>)> = Vec::with_capacity(SIDE * SIDE);
        for cell in building.iter().filter(|cell| self.contains(**cell)) {
            open[cell.row as usize] &= !(1 << cell.col);
            found.push((cell.row as u8, cell.col as u8, None));
        }
        let mut next = 0;
        while let Some(&(row, col, _)) = found.get(next) {
            for (down, right) in [(-1, 0), (0, -1), (0, 1), (1, 0)] {
                // A step off the land wraps to a row or a bit that is never open.
                let (row, col) = (
                    row.wrapping_add_signed(down),
                    col.wrapping_add_signed(right),
                );
                let bit = 1_u64.wrapping_shl(col.into());
                let Some(cells) = open.get_mut(usize::from(row)).filter(|it| **it & bit != 0)
                else {
                    continue;
                };
                *cells ^= bit;
                found.push((row, col, Some(next as u16)));
                if starts[usize::from(row)] & bit != 0 {
                    let back = |cell: &&(_, _, Option<u16>)| found.get(usize::from(cell.2?));
                    let road = std::iter::successors(found.last(), back);
                    let road = road.filter(|(_, _, before)| before.is_some());
                    return Some(Vec::from_iter(
                        road.map(|&(row, col, _)| Cell::new(row.into(), col.into())),
                    ));
                }
            }
            next += 1;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::generator::Draws;
    use crate::games::pentocity::{Move, Pentocity};
    use crate::games::{Catalogue, State};

    #[test]
    fn the_corners_are_those_that_can_be_sited_and_each_is_legal() {
        let variants = [
            "standard:side=12",
            "columbia-2016:side=13",
            "standard:side=11,ring_road=false",
        ];
        let games = variants
            .into_iter()
            .flat_map(|rules| (0..8).map(move |seed| (rules, seed, 100)));
        for (rules, seed, turns) in games.chain([("standard", 0, 2)]) {
            let (variant, mut draws) = (Variant::parse(rules).unwrap(), Draws::new(seed));
            let deal = Pentocity::GENERATORS[0].items(seed);
            let mut state = State::<Pentocity>::from_deal(rules, deal).unwrap();
            while let Some(turn) = state.turn().filter(|turn| turn.turn <= turns) {
                let (land, request) = (&turn.view.board, turn.view.request);
                let mut moves = vec![];
                for (&shape, corners) in request
                    .rotations()
                    .iter()
                    .zip(variant.corners(land, request))
                {
                    for corner in Cell::all() {
                        let sited = variant.site(land, shape, corner);
                        assert_eq!(sited.is_some(), corner.is_in(&corners), "{rules} {corner}");
                        moves.extend(sited.map(Move::Place));
                    }
                }
                assert!(moves.iter().all(|chosen| state.check(chosen).is_ok()));
                let chosen = moves.get(draws.below(moves.len() as u64) as usize);
                state.play(chosen.unwrap_or(&Move::Reject)).unwrap();
            }
        }
    }
}
