//! The land as bit rows, and the check of a placement on it.

use super::cell::{beside, rim};
use super::{Cell, Earnings, Kind, Placement, Rows, Rule, Rules, SIDE, Shape, Violation};

/// The outermost ring, which touches the road that runs round the land.
const RING: Rows = rim(1);
const RING_AND_BESIDE: Rows = rim(2);

/// This many joined cells make a pond or a field.
const GROUP: usize = 4;

/// What a cell that is not empty holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Terrain {
    Residence,
    Factory,
    Road,
    Water,
    Park,
}

impl Terrain {
    pub(super) const ALL: [Self; 5] = [
        Self::Residence,
        Self::Factory,
        Self::Road,
        Self::Water,
        Self::Park,
    ];

    /// The character that stands for it on the wire.
    pub const fn symbol(self) -> char {
        b"RF#WP"[self as usize] as char
    }

    /// What each of a placement's four lists lays.
    #[inline]
    pub(super) fn laid_with(request: Shape) -> [Self; 4] {
        let building = match request.kind() {
            Kind::Residence => Self::Residence,
            Kind::Factory => Self::Factory,
        };
        [building, Self::Road, Self::Water, Self::Park]
    }
}

/// The 50 x 50 board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Land {
    terrain: [Rows; 5],
    taken: Rows,
}

impl Default for Land {
    fn default() -> Self {
        Self {
            terrain: [[0; SIDE]; 5],
            taken: [0; SIDE],
        }
    }
}

impl Land {
    /// The cells that hold `terrain`.
    #[inline]
    pub fn rows(&self, terrain: Terrain) -> &Rows {
        &self.terrain[terrain as usize]
    }

    /// The cells that hold anything.
    #[inline]
    pub fn taken(&self) -> &Rows {
        &self.taken
    }

    /// What the cell holds: `None` if it is empty or off the land.
    pub fn get(&self, cell: Cell) -> Option<Terrain> {
        let mut all = Terrain::ALL.into_iter();
        all.find(|&terrain| cell.is_in(self.rows(terrain)))
    }

    /// Whether the cell is on the land and holds nothing.
    #[inline]
    pub fn is_empty(&self, cell: Cell) -> bool {
        cell.is_on_land() && !cell.is_in(&self.taken)
    }

    /// Whether the cell is one of four or more joined water cells.
    pub fn is_pond(&self, cell: Cell) -> bool {
        is_in_group(self.rows(Terrain::Water), cell)
    }

    /// Whether the cell is one of four or more joined park cells.
    pub fn is_field(&self, cell: Cell) -> bool {
        is_in_group(self.rows(Terrain::Park), cell)
    }

    /// Judges a placement without making it. A legal one allocates nothing.
    pub fn check(
        &self,
        rules: Rules,
        request: Shape,
        placement: &Placement,
    ) -> Result<Earnings, Violation> {
        let broken = |rule, cells| {
            Err(Violation {
                rule,
                request,
                cells,
            })
        };
        let building = placement.cells.as_slice();
        let all_cells = || placement.lists().into_iter().flatten().copied();

        if !request.matches(building) {
            return broken(Rule::WrongShape, building.to_vec());
        }
        if !self.has_room(placement) {
            let off: Vec<Cell> = all_cells().filter(|cell| !cell.is_on_land()).collect();
            if !off.is_empty() {
                return broken(Rule::OutOfBounds, off);
            }
            let mut taken = self.taken;
            let clashes = all_cells().filter(|&cell| !claim(&mut taken, cell));
            return broken(Rule::Occupied, clashes.collect());
        }

        let extended;
        let mut roads = self.rows(Terrain::Road);
        if !placement.road.is_empty() {
            extended = joined_roads(roads, &placement.road);
            roads = &extended;
            let stranded = || placement.road.iter().filter(|cell| !cell.is_in(roads));
            if stranded().next().is_some() {
                return broken(Rule::RoadDisconnected, stranded().copied().collect());
            }
        }

        let shunned = self.rows(match request.kind() {
            Kind::Residence => Terrain::Factory,
            Kind::Factory => Terrain::Residence,
        });
        let touching = || building.iter().filter(|cell| cell.is_beside(shunned));
        if touching().next().is_some() {
            return broken(Rule::FactoryBesideResidence, touching().copied().collect());
        }

        let served = match rules {
            Rules::Standard => &RING,
            Rules::Columbia2016 => &RING_AND_BESIDE,
        };
        let has_road = |cell: &Cell| cell.is_in(served) || cell.is_beside(roads);
        if !building.iter().any(has_road) {
            return broken(Rule::NoRoad, building.to_vec());
        }

        let gets_bonuses = request.kind() == Kind::Residence || rules == Rules::Columbia2016;
        let bonus =
            |terrain, laid| gets_bonuses && borders_group(self.rows(terrain), laid, building);
        Ok(Earnings {
            cells: building.len() as i32,
            pond: bonus(Terrain::Water, &placement.water),
            field: bonus(Terrain::Park, &placement.park),
        })
    }

    /// Judges a placement and, if it is legal, makes it.
    pub fn place(
        &mut self,
        rules: Rules,
        request: Shape,
        placement: &Placement,
    ) -> Result<Earnings, Violation> {
        let earnings = self.check(rules, request, placement)?;
        for (terrain, cells) in Terrain::laid_with(request)
            .into_iter()
            .zip(placement.lists())
        {
            cells.iter().for_each(|&cell| self.set(cell, terrain));
        }
        Ok(earnings)
    }

    #[inline]
    pub(super) fn set(&mut self, cell: Cell, terrain: Terrain) {
        cell.add_to(&mut self.terrain[terrain as usize]);
        cell.add_to(&mut self.taken);
    }

    /// Whether every cell is on the land, empty and named once.
    #[inline]
    fn has_room(&self, placement: &Placement) -> bool {
        let mut taken = self.taken;
        placement.lists().into_iter().all(|cells| {
            let mut cells = cells.iter();
            cells.all(|&cell| cell.is_on_land() && claim(&mut taken, cell))
        })
    }
}

/// Adds the cell, and says whether it was free.
#[inline]
fn claim(taken: &mut Rows, cell: Cell) -> bool {
    let was_free = !cell.is_in(taken);
    cell.add_to(taken);
    was_free
}

/// The old roads, which are all joined to the ring, and those new cells that join them or the ring.
fn joined_roads(old: &Rows, new: &[Cell]) -> Rows {
    let mut loose = [0; SIDE];
    let mut rows_left = 0_u64;
    for cell in new {
        cell.add_to(&mut loose);
        rows_left |= 1 << cell.row;
    }
    let mut joined = *old;
    while rows_left != 0 {
        let row = rows_left.trailing_zeros() as usize;
        rows_left &= rows_left - 1;
        let reached = loose[row] & (RING[row] | beside(&joined, row));
        if reached != 0 {
            joined[row] |= reached;
            loose[row] ^= reached;
            // This row and the two beside it may now reach further.
            rows_left |= (0b111 << row >> 1) & ((1 << SIDE) - 1);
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

/// Whether `start` is one of at least [`GROUP`] joined cells of `rows`.
#[inline]
fn is_in_group(rows: &Rows, start: Cell) -> bool {
    if !start.is_in(rows) {
        return false;
    }
    // A group's nearest four cells lie within three steps, so a 7 x 7 window holds them.
    // Each of its rows takes a byte, whose spare bit keeps a shift from wrapping.
    let window = (0..7).fold(0_u64, |window, offset| {
        let row = rows.get((start.row + offset - 3) as usize).unwrap_or(&0);
        window | (row << 3 >> start.col & 0x7f) << (8 * offset)
    });
    let group = (1..GROUP).fold(1_u64 << (8 * 3 + 3), |group, _| {
        (group | group << 1 | group >> 1 | group << 8 | group >> 8) & window
    });
    group.count_ones() as usize >= GROUP
}
