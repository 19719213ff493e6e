//! The land as bit rows.

use super::{
    Cell, Earnings, FULL_ROW, Kind, Placement, Rows, Rules, SIDE, Shape, Variant, Violation,
};

/// The side of the smallest land.
pub(super) const MIN_SIDE: usize = 10;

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

    /// The terrain of a building.
    #[inline]
    pub(super) fn of(kind: Kind) -> Self {
        match kind {
            Kind::Residence => Self::Residence,
            Kind::Factory => Self::Factory,
        }
    }

    /// The terrain that a building may not be beside.
    #[inline]
    pub(super) fn forbidden_beside(request: Shape) -> Self {
        match request.kind() {
            Kind::Residence => Self::Factory,
            Kind::Factory => Self::Residence,
        }
    }
}

/// The board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Land {
    terrain: [Rows; 5],
    taken: Rows,
    side: usize,
}

impl Default for Land {
    fn default() -> Self {
        Self::with_side(SIDE)
    }
}

impl Land {
    /// An empty land. `side` is from [`MIN_SIDE`] to [`SIDE`].
    pub(super) fn with_side(side: usize) -> Self {
        let mut taken = [FULL_ROW; SIDE];
        taken[..side].fill(FULL_ROW >> side << side);
        Self {
            terrain: [[0; SIDE]; 5],
            taken,
            side,
        }
    }

    /// How many cells it has each way: [`SIDE`], unless a variant makes it smaller.
    #[inline]
    pub fn side(&self) -> usize {
        self.side
    }

    /// Whether the cell is on this land.
    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        (cell.row as u64).max(cell.col as u64) < self.side as u64
    }

    /// The cells that hold `terrain`.
    #[inline]
    pub fn rows(&self, terrain: Terrain) -> &Rows {
        &self.terrain[terrain as usize]
    }

    /// The cells that hold anything, and those beyond the edge of a smaller land.
    #[inline]
    pub fn taken(&self) -> &Rows {
        &self.taken
    }

    /// What the cell holds: `None` if it is empty or off the land.
    pub fn get(&self, cell: Cell) -> Option<Terrain> {
        let mut all = Terrain::ALL.into_iter();
        all.find(|&terrain| cell.is_in(self.rows(terrain)))
    }

    /// Every cell that holds anything, with its terrain.
    pub(super) fn filled(&self) -> impl Iterator<Item = (Cell, Terrain)> {
        let cells = |terrain| Cell::each_in(self.rows(terrain)).map(move |cell| (cell, terrain));
        Terrain::ALL.into_iter().flat_map(cells)
    }

    /// What each cell of a row holds.
    pub(super) fn line(&self, row: usize) -> impl Iterator<Item = Option<Terrain>> {
        (0..self.side as i64).map(move |col| self.get(Cell::new(row as i64, col)))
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

    /// Judges a placement without making it. [`Variant::check`] does so for a variant.
    pub fn check(
        &self,
        rules: Rules,
        request: Shape,
        placement: &Placement,
    ) -> Result<Earnings, Violation> {
        Variant::from(rules).check(self, request, placement)
    }

    /// Judges a placement and, if it is legal, makes it. [`Variant::place`] does so for a variant.
    pub fn place(
        &mut self,
        rules: Rules,
        request: Shape,
        placement: &Placement,
    ) -> Result<Earnings, Violation> {
        Variant::from(rules).place(self, request, placement)
    }

    /// Lays one cell, with no check of the rules. Returns whether the cell was empty.
    pub fn lay(&mut self, cell: Cell, terrain: Terrain) -> bool {
        let was_empty = self.is_empty(cell);
        if was_empty {
            self.set(cell, terrain);
        }
        was_empty
    }

    /// The cells of `row` that lie in the `depth` outermost rings.
    #[inline]
    pub(super) fn rim(&self, depth: usize, row: usize) -> u64 {
        let whole = (1 << self.side) - 1;
        match row {
            _ if row >= self.side => 0,
            _ if row < depth || row + depth >= self.side => whole,
            _ => whole & !(whole >> (2 * depth) << depth),
        }
    }

    #[inline]
    pub(super) fn set(&mut self, cell: Cell, terrain: Terrain) {
        cell.add_to(&mut self.terrain[terrain as usize]);
        cell.add_to(&mut self.taken);
    }
}

/// Whether `start` is one of at least [`GROUP`] joined cells of `rows`.
#[inline]
pub(super) fn is_in_group(rows: &Rows, start: Cell) -> bool {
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
