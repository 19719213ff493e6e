//! A request's rotations, in the forms that the search reads fastest.

use super::bitboard::{SIDES, Site};
use super::hash::key;
use super::terrain::Terrain;

/// The tetrominoes I, L, J, T, S, Z and O: the shapes of a new pond or field.
pub const TETROMINOES: [[(i16, i16); 4]; 7] = [
    [(0, 0), (0, 1), (0, 2), (0, 3)],
    [(0, 0), (0, 1), (0, 2), (1, 0)],
    [(0, 0), (0, 1), (0, 2), (1, 2)],
    [(0, 0), (0, 1), (0, 2), (1, 1)],
    [(0, 1), (0, 2), (1, 0), (1, 1)],
    [(0, 0), (0, 1), (1, 1), (1, 2)],
    [(0, 0), (0, 1), (1, 0), (1, 1)],
];

/// Shapes that need similar gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// X.
    Cross,
    /// I.
    Straight,
    /// P.
    Compact,
    /// L, N and Y.
    Long,
    /// F, T, U, V, W and Z.
    Twisted,
    /// One or two cells.
    TinyFactory,
    /// One cell wide, and longer.
    ThinFactory,
    /// Two or three cells wide.
    MediumFactory,
    /// At least 4 x 4.
    LargeFactory,
}

/// One rotation of a piece. Offsets count from the top left corner of its bounding box.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    /// Its cells, in reading order.
    pub cells: Vec<i16>,
    /// The cell across each of its outer sides; one in a bend comes twice.
    pub rim: Vec<i16>,
    /// Its cells that have an outer side.
    pub border: Vec<Site>,
    /// The height and width of its bounding box.
    pub extent: (usize, usize),
    /// A hash of its cells.
    pub key: u64,
}

impl Outline {
    /// `cells` are (row, column) pairs, anywhere.
    fn new(cells: &[(i16, i16)]) -> Self {
        let top = cells.iter().map(|cell| cell.0).min().unwrap_or(0);
        let left = cells.iter().map(|cell| cell.1).min().unwrap_or(0);
        let offset = |&(row, column): &(i16, i16)| (row - top) * 64 + column - left;
        let mut cells: Vec<i16> = cells.iter().map(offset).collect();
        cells.sort_unstable();
        let rim = (cells.iter())
            .flat_map(|cell| SIDES.map(|side| cell + side))
            .filter(|cell| !cells.contains(cell))
            .collect();
        let sites = cells.iter().map(|&cell| Site(0).offset(cell));
        let is_inner = |cell: i16| SIDES.iter().all(|side| cells.contains(&(cell + side)));
        let border = sites.clone().filter(|it| !is_inner(it.0 as i16)).collect();
        let extent = sites.fold((0, 0), |(height, width), cell| {
            (height.max(cell.row() + 1), width.max(cell.column() + 1))
        });
        let key = cells.iter().fold(0, |all, &cell| key(all ^ cell as u64));
        Outline {
            cells,
            rim,
            border,
            extent,
            key,
        }
    }

    /// The distinct quarter turns of `cells`, in an order that does not depend on the turn given.
    pub fn rotations(cells: &[(i16, i16)]) -> Vec<Outline> {
        let mut cells = cells.to_vec();
        let mut outlines = Vec::new();
        for _ in 0..4 {
            outlines.push(Outline::new(&cells));
            for cell in &mut cells {
                *cell = (cell.1, -cell.0);
            }
        }
        outlines.sort_by(|a, b| a.cells.cmp(&b.cells));
        outlines.dedup();
        outlines
    }

    /// Its first `N` cells.
    pub fn sites<const N: usize>(&self) -> [Site; N] {
        std::array::from_fn(|cell| Site(0).offset(self.cells[cell]))
    }

    /// Its cells when its corner is at `corner`.
    #[inline(always)]
    pub fn at(&self, corner: Site) -> impl Iterator<Item = Site> + '_ {
        self.cells.iter().map(move |&cell| corner.offset(cell))
    }

    /// Its rim when its corner is at `corner`.
    #[inline(always)]
    pub fn rim_at(&self, corner: Site) -> impl Iterator<Item = Site> + '_ {
        self.rim.iter().map(move |&cell| corner.offset(cell))
    }
}

/// A building to place, whatever the rotation that it was offered in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub terrain: Terrain,
    pub class: Class,
    pub outlines: Vec<Outline>,
}

impl Piece {
    /// `cells` are the (row, column) pairs of a pentomino.
    pub fn residence(cells: &[(i16, i16)]) -> Self {
        let outlines = Outline::rotations(cells);
        let (height, width) = outlines[0].extent;
        let class = match (height.max(width), outlines.len(), outlines[0].rim.len()) {
            (5, ..) => Class::Straight,
            (4, ..) => Class::Long,
            (_, 1, _) => Class::Cross,
            (.., 10) => Class::Compact,
            _ => Class::Twisted,
        };
        Piece {
            terrain: Terrain::Residence,
            class,
            outlines,
        }
    }

    pub fn factory(height: i16, width: i16) -> Self {
        let cells: Vec<_> = (0..height * width)
            .map(|cell| (cell / width, cell % width))
            .collect();
        let class = match height.min(width) {
            _ if height * width <= 2 => Class::TinyFactory,
            1 => Class::ThinFactory,
            2 | 3 => Class::MediumFactory,
            _ => Class::LargeFactory,
        };
        Piece {
            terrain: Terrain::Factory,
            class,
            outlines: Outline::rotations(&cells),
        }
    }

    /// The kind of building that it may not be beside.
    pub fn forbidden_neighbour(&self) -> Terrain {
        match self.terrain {
            Terrain::Residence => Terrain::Factory,
            _ => Terrain::Residence,
        }
    }

    pub fn area(&self) -> usize {
        self.outlines[0].cells.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_piece_is_the_same_in_any_rotation() {
        assert_eq!(Piece::factory(2, 5), Piece::factory(5, 2));
        assert_eq!(Piece::factory(3, 3).outlines.len(), 1);
    }

    #[test]
    fn residences_are_classed_by_shape() {
        let class = |cells: [(i16, i16); 5]| Piece::residence(&cells).class;
        let bar = [(1, 0), (1, 1), (1, 2)];
        let with = |a, b| class([bar[0], bar[1], bar[2], a, b]);
        assert_eq!(with((0, 1), (2, 1)), Class::Cross);
        assert_eq!(with((1, 3), (1, 4)), Class::Straight);
        assert_eq!(with((0, 0), (0, 1)), Class::Compact);
        assert_eq!(with((0, 0), (1, 3)), Class::Long);
        assert_eq!(with((0, 0), (0, 2)), Class::Twisted);
    }
}
