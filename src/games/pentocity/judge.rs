//! The check of a placement, rule by rule.

use super::land::is_in_group;
use super::{
    Cell, Earnings, FULL_ROW, Kind, Land, Placement, Rows, Rule, Rules, SIDE, Shape, Terrain,
    Variant, Violation, beside,
};

impl Variant {
    /// Judges a placement without making it. A legal one allocates nothing.
    pub fn check(
        &self,
        land: &Land,
        request: Shape,
        placement: &Placement,
    ) -> Result<Earnings, Violation> {
        let broken = |rule, cells: Vec<Cell>| {
            Err(Violation {
                rule,
                request,
                was_empty: cells.first().is_some_and(|&cell| land.is_empty(cell)),
                cells,
            })
        };
        let building = placement.cells.as_slice();
        let all_cells = || placement.lists().into_iter().flatten().copied();

        if !request.matches(building) {
            return broken(Rule::WrongShape, building.to_vec());
        }
        if !has_room(land, placement) {
            let off: Vec<Cell> = all_cells().filter(|cell| !land.contains(*cell)).collect();
            if !off.is_empty() {
                return broken(Rule::OutOfBounds, off);
            }
            let mut taken = *land.taken();
            let clashes = all_cells().filter(|&cell| !claim(&mut taken, cell));
            return broken(Rule::Occupied, clashes.collect());
        }

        let extended;
        let mut roads = land.rows(Terrain::Road);
        if !placement.road.is_empty() {
            extended = joined_roads(land, &placement.road);
            roads = &extended;
            let stranded = || placement.road.iter().filter(|cell| !cell.is_in(roads));
            if stranded().next().is_some() {
                return broken(Rule::RoadDisconnected, stranded().copied().collect());
            }
        }

        let forbidden = land.rows(Terrain::forbidden_beside(request));
        let touching = || building.iter().filter(|cell| cell.is_beside(forbidden));
        if touching().next().is_some() {
            return broken(Rule::FactoryBesideResidence, touching().copied().collect());
        }

        let is_served =
            |cell: &Cell| land.rim(self.served_rings(), cell.row as usize) >> cell.col & 1 == 1;
        let has_road = |cell: &Cell| cell.is_beside(roads) || is_served(cell);
        if !building.iter().any(has_road) {
            return broken(Rule::NoRoad, building.to_vec());
        }

        let gets_bonuses = request.kind() == Kind::Residence || self.base == Rules::Columbia2016;
        let bonus =
            |terrain, laid| gets_bonuses && borders_group(land.rows(terrain), laid, building);
        let (pond, field) = (
            bonus(Terrain::Water, &placement.water),
            bonus(Terrain::Park, &placement.park),
        );
        Ok(Earnings {
            cells: building.len() as i32,
            pond,
            field,
            bonus: i32::from(pond) * self.pond_bonus + i32::from(field) * self.field_bonus,
        })
    }

    /// Judges a placement and, if it is legal, makes it.
    pub fn place(
        &self,
        land: &mut Land,
        request: Shape,
        placement: &Placement,
    ) -> Result<Earnings, Violation> {
        let earnings = self.check(land, request, placement)?;
        let laid = placement.laid(request);
        laid.for_each(|(cell, terrain)| land.set(cell, terrain));
        Ok(earnings)
    }
}

/// Whether every cell is on the land, empty and named once.
#[inline]
fn has_room(land: &Land, placement: &Placement) -> bool {
    let mut taken = *land.taken();
    placement.lists().into_iter().all(|cells| {
        let mut cells = cells.iter();
        cells.all(|&cell| cell.is_on_land() && claim(&mut taken, cell))
    })
}

/// Adds the cell to `taken`, and returns whether it was free.
#[inline]
fn claim(taken: &mut Rows, cell: Cell) -> bool {
    let was_free = !cell.is_in(taken);
    cell.add_to(taken);
    was_free
}

/// The old roads, which are all joined to the ring, and those new cells that join them or the ring.
fn joined_roads(land: &Land, new: &[Cell]) -> Rows {
    let mut loose = [0; SIDE];
    let mut rows_left = 0_u64;
    for cell in new {
        cell.add_to(&mut loose);
        rows_left |= 1 << cell.row;
    }
    let mut joined = *land.rows(Terrain::Road);
    while rows_left != 0 {
        let row = rows_left.trailing_zeros() as usize;
        rows_left &= rows_left - 1;
        let reached = loose[row] & (land.rim(1, row) | beside(&joined, row));
        if reached != 0 {
            joined[row] |= reached;
            loose[row] ^= reached;
            // This row and the two beside it may now reach further.
            rows_left |= (0b111 << row >> 1) & FULL_ROW;
        }
    }
    joined
}

/// Whether the building is beside a pond or field, counting the cells laid with it.
#[inline]
fn borders_group(old: &Rows, laid: &[Cell], building: &[Cell]) -> bool {
    let borders = |rows: &Rows| {
        building
            .iter()
            .filter(|cell| cell.is_beside(rows))
            .any(|cell| cell.neighbours().any(|next| is_in_group(rows, next)))
    };
    if laid.is_empty() {
        return borders(old);
    }
    let mut rows = *old;
    laid.iter().for_each(|cell| cell.add_to(&mut rows));
    borders(&rows)
}
