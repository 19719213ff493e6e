//! The ways to give a building a pond or a field: a new one of four cells, or a short path to one
//! that stands.

use super::candidates::keep_best;
use super::features::Terrain;
use super::grid::{Bits, Rows, SIDES, Site, Sites};
use super::pieces::Outline;
use super::position::Position;
use super::roads::Distances;

/// Water or park laid in one move.
pub type Amenity = Sites<4>;

/// The two terrains that earn a bonus.
pub const AMENITIES: [Terrain; 2] = [Terrain::Water, Terrain::Park];
/// A longer path would cost as much as a new pond.
const LONGEST_EXTENSION: usize = 3;
/// The tetrominoes I, L, J, T, S, Z and O.
pub const TETROMINOES: [[(i16, i16); 4]; 7] = [
    [(0, 0), (0, 1), (0, 2), (0, 3)],
    [(0, 0), (0, 1), (0, 2), (1, 0)],
    [(0, 0), (0, 1), (0, 2), (1, 2)],
    [(0, 0), (0, 1), (0, 2), (1, 1)],
    [(0, 1), (0, 2), (1, 0), (1, 1)],
    [(0, 0), (0, 1), (1, 1), (1, 2)],
    [(0, 0), (0, 1), (1, 0), (1, 1)],
];
/// In the shortlist, for each side of a tetromino's cells that has usable land across it.
const OPEN_SIDE: i32 = 300;
/// In the shortlist, for each cell that would lie beside the tetromino in the open.
const SHORE_CELL: i32 = 500;
/// How far a tetromino beside a building can start before the building's corner.
const LEAD: usize = 4;

struct Tetromino {
    cells: [Site; 4],
    /// How many cells lie beside it in the open.
    shore: i32,
}

pub struct Amenities {
    tetrominoes: Vec<Tetromino>,
    distances: [Distances; 2],
    /// Sort keys, best first: the promise, the tetromino and its corner.
    ranked: Vec<u64>,
}

impl Amenities {
    /// New ponds and fields will be of these `shapes`, in any rotation.
    pub fn new(shapes: &[[(i16, i16); 4]]) -> Self {
        let outlines = shapes.iter().flat_map(|cells| Outline::rotations(cells));
        let tetrominoes = outlines.map(|mut outline| {
            outline.rim.sort_unstable();
            outline.rim.dedup();
            Tetromino {
                cells: std::array::from_fn(|cell| Site(0).offset(outline.cells[cell])),
                shore: outline.rim.len() as i32,
            }
        });
        Amenities {
            tetrominoes: tetrominoes.collect(),
            distances: [Distances::new(), Distances::new()],
            ranked: Vec::new(),
        }
    }

    /// Measures the distances to the ponds and fields that stand before a move.
    #[inline(always)]
    pub fn survey(&mut self, position: &Position) {
        for (distances, terrain) in self.distances.iter_mut().zip(AMENITIES) {
            let standing = position.terrain(terrain);
            distances.restart(Rows::build(|row| {
                standing.beside(row) & position.empty.0[row]
            }));
            for _ in 1..LONGEST_EXTENSION {
                distances.grow(&position.empty);
            }
        }
    }

    /// Fills `options` with up to `limit` paths from a building to `AMENITIES[kind]`.
    pub fn extensions(
        &self,
        position: &Position,
        building: (&Outline, Site),
        kind: usize,
        limit: usize,
        options: &mut Vec<Amenity>,
    ) {
        options.clear();
        for length in 1..=LONGEST_EXTENSION {
            self.distances[kind].paths(&position.empty, building, length, limit, options);
        }
    }

    /// Fills `options` with the `count` likeliest tetrominoes beside a building.
    #[inline(always)]
    pub fn new_groups(
        &mut self,
        position: &Position,
        (outline, corner): (&Outline, Site),
        count: usize,
        options: &mut Vec<Amenity>,
    ) {
        // The search runs on a window of 16 x 16 cells, which is one vector.
        let first = corner.offset(-65 * LEAD as i16);
        let mut empty = [0u16; 20];
        for (bits, row) in empty[..13].iter_mut().zip(&position.empty.0[first.row()..]) {
            *bits = (row >> first.column()) as u16;
        }
        let mut rim = [0u16; 20];
        for site in outline.rim_at(Site::new(LEAD, LEAD)) {
            rim[site.row()] |= 1 << site.column();
        }
        // A good pond takes cells that were worth little, and has open land beside it.
        let mut promises = [i32::MIN; 256 + 64];
        let mut promise_of = |place: usize| {
            if promises[place] == i32::MIN {
                let site = first.offset((place / 16 * 64 + place % 16) as i16);
                let open = SIDES.map(|side| i32::from(position.usable.has(site.offset(side))));
                promises[place] = OPEN_SIDE * open.iter().sum::<i32>() - position.value(site);
            }
            promises[place]
        };
        self.ranked.clear();
        for (number, tetromino) in self.tetrominoes.iter().enumerate() {
            let (mut fits, mut touches) = ([u16::MAX; 16], [0u16; 16]);
            for cell in tetromino.cells {
                let (down, right) = (cell.row() % 4, cell.column() % 4);
                for row in 0..16 {
                    fits[row] &= empty[row + down] >> right;
                    touches[row] |= rim[row + down] >> right;
                }
            }
            let places = tetromino.cells.map(|cell| cell.row() * 16 + cell.column());
            for word in 0..3 {
                let corners = (0..4).fold(0, |bits, row| {
                    bits | u64::from(fits[4 * word + row] & touches[4 * word + row]) << (16 * row)
                });
                for corner in Bits(corners).map(|bit| 64 * word + bit) {
                    let mut promise = SHORE_CELL * tetromino.shore;
                    for place in places {
                        promise += promise_of(corner + place);
                    }
                    let rank = u64::from(i32::MAX.abs_diff(promise));
                    self.ranked.push(rank << 16 | (number << 8 | corner) as u64);
                }
            }
        }
        keep_best(&mut self.ranked, count);
        options.clear();
        options.extend(self.ranked.iter().map(|&key| {
            let (number, place) = (usize::from((key >> 8) as u8), i16::from(key as u8));
            let corner = first.offset(place / 16 * 64 + place % 16);
            let mut group = Amenity::NONE;
            for cell in self.tetrominoes[number].cells {
                group.push(corner.offset(cell.0 as i16));
            }
            group
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::super::features::Terrain::{Residence, Water};
    use super::super::pieces::Piece;
    use super::super::vector::Instructions;
    use super::*;

    #[test]
    fn options_are_empty_cells_that_touch_the_building() {
        let (piece, corner) = (Piece::factory(1, 1), Site::on_land(49, 49));
        let building = (&piece.outlines[0], corner);
        let mut position = Position::new(Instructions::detect());
        position.lay_ground(Residence, &[corner]);
        position.lay_ground(Water, &[Site::on_land(49, 46)]);
        let (mut amenities, mut options) = (Amenities::new(&TETROMINOES), Vec::new());
        amenities.new_groups(&position, building, 999, &mut options);
        assert!(options.len() > 19);
        for group in &options {
            assert!(group.iter().all(|&site| position.empty.has(site)));
            assert!(building.0.rim_at(corner).any(|site| group.contains(&site)));
        }
        amenities.survey(&position);
        amenities.extensions(&position, building, 0, 9, &mut options);
        assert_eq!(*options[0], [Site::on_land(49, 48), Site::on_land(49, 47)]);
    }
}
