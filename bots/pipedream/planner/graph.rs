//! A position as the network sees it: nodes with traits, and links between them.
//!
//! There is a node for the board, for each kind of tile, and for each cell that is still in play. No
//! trait of a cell or link names a direction, so what is learnt in one corner holds in all.

use super::grid::{CELLS, Cells, LEFT, PARTNERS, TILES, UP, neighbour};
use super::homes::Homes;
use super::layers::{BLOCKS, Link, Row};
use super::shape::Shape;
use super::sight::Sight;
use super::site::{Scene, Site, Wants};

/// A cell that holds a tile is a node if so much about it is open, from 0 to 1.
const LEAST_STAKE: f32 = 0.03;
/// A tile and a cell are linked if this part of the routes lacks the one on the other.
const LEAST_WANT: f32 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Board,
    Tile,
    Cell,
}

pub const KINDS: [Kind; 3] = [Kind::Board, Kind::Tile, Kind::Cell];

/// The lists of rows that the network starts from: the traits of those names.
pub const SHAPES: usize = 0;
pub const OUTLOOKS: usize = 1;
/// `Homes` and `Demand`.
pub const NEEDS: usize = 2;
pub const SITES: usize = 3;
pub const INPUTS: [Kind; 4] = [Kind::Board, Kind::Board, Kind::Tile, Kind::Cell];

/// The lists of links. Each leads from a kind of node with few rows to one with as many or more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    BoardTile,
    BoardCell,
    /// From a tile to each cell that wants it.
    TileCell,
    /// Between a tile and its partner.
    Partners,
    /// Between cells side by side.
    Neighbours,
}

/// One position, or for the tuner several side by side.
pub struct Graph {
    pub inputs: [Vec<Row>; INPUTS.len()],
    links: [Vec<Link>; 5],
    /// For each position, its first row of cells, and the cells that have a row.
    cells: Vec<(usize, Cells)>,
}

impl Graph {
    /// It has room for one position.
    pub fn new() -> Self {
        Graph {
            inputs: std::array::from_fn(|_| Vec::with_capacity(CELLS)),
            links: std::array::from_fn(|_| Vec::with_capacity(TILES * CELLS)),
            cells: Vec::with_capacity(1),
        }
    }

    pub fn clear(&mut self) {
        self.inputs.iter_mut().for_each(Vec::clear);
        self.links.iter_mut().for_each(Vec::clear);
        self.cells.clear();
    }

    #[inline(always)]
    pub fn links(&self, relation: Relation) -> &[Link] {
        &self.links[relation as usize]
    }

    #[inline(always)]
    pub fn count(&self, kind: Kind) -> usize {
        match kind {
            Kind::Board => self.cells.len(),
            Kind::Tile => self.inputs[NEEDS].len(),
            Kind::Cell => self.inputs[SITES].len(),
        }
    }

    pub fn nodes(&self) -> usize {
        KINDS.map(|kind| self.count(kind)).iter().sum()
    }

    /// The row of `cell` in the position of that number, if it has one.
    #[inline(always)]
    pub fn row_of(&self, position: usize, cell: usize) -> Option<usize> {
        let (first, cells) = self.cells[position];
        (cells >> cell & 1 == 1).then(|| first + (cells & ((1 << cell) - 1)).count_ones() as usize)
    }

    #[inline(always)]
    fn link(&mut self, relation: Relation, from: usize, to: usize, strengths: [f32; BLOCKS]) {
        self.links[relation as usize].push(Link {
            from: from as u16,
            to: to as u16,
            strengths,
        });
    }

    #[inline(always)]
    pub fn add(&mut self, sight: &Sight) {
        let (board, first_tile) = (self.count(Kind::Board), self.count(Kind::Tile));
        self.inputs[SHAPES].push(Row::of([&Shape::of(&sight.position).values()]));

        let mut scene = Scene::of(sight);
        for (tile, partner) in PARTNERS.into_iter().enumerate() {
            let homes = Homes::of(sight, tile as u8, scene.head);
            self.inputs[NEEDS].push(Row::of([&homes.values(), &sight.demands[tile].values()]));
            let (row, partner) = (first_tile + tile, first_tile + partner);
            self.link(Relation::BoardTile, board, row, [1.0; BLOCKS]);
            self.link(Relation::Partners, partner, row, [1.0; BLOCKS]);
            scene.homes[tile] = homes;
        }
        let doom = scene.homes.iter().map(|homes| homes.doom).sum();
        self.inputs[OUTLOOKS].push(Row::of([&sight.outlook.values(), &[doom]]));

        self.cells.push((self.count(Kind::Cell), 0));
        for cell in 0..CELLS {
            let wants = Wants::of(sight, cell);
            let stake = wants.stake + f32::from(cell == usize::from(scene.head));
            if stake >= LEAST_STAKE {
                self.add_cell(sight, &scene, cell, &wants, stake);
            }
        }
    }

    #[inline(always)]
    fn add_cell(&mut self, sight: &Sight, scene: &Scene, cell: usize, wants: &Wants, stake: f32) {
        let (board, row) = (self.cells.len() - 1, self.count(Kind::Cell));
        let site = Site::of(sight, scene, cell, wants);
        self.inputs[SITES].push(Row::of([&site.values()]));
        self.cells[board].1 |= 1 << cell;
        // A cell fades in, so that a vote more or less changes little.
        let presence = (5.0 * stake).min(1.0);
        let strengths = [presence, presence, presence, site.empty];
        self.link(Relation::BoardCell, board, row, strengths);

        for (tile, &wanted) in wants.tiles.iter().enumerate() {
            if wanted >= LEAST_WANT {
                let homely = wanted / (scene.homes[tile].homes[0].max(wanted) + 0.01);
                let strengths = [wants.roots[tile], wanted, wanted * wanted, homely * homely];
                self.link(Relation::TileCell, board * TILES + tile, row, strengths);
            }
        }
        // The neighbours above and to the left have their rows already.
        for side in [UP, LEFT].map(usize::from) {
            let other = neighbour(cell, side);
            let Some(other_row) = self.row_of(board, other) else {
                continue;
            };
            let piped = wants.sides[side];
            let both_empty = site.empty * f32::from(sight.position.empty >> other & 1 == 1);
            let split = (piped * (1.0 - piped)).max(0.0).sqrt();
            let strengths = [0.5 * both_empty, 0.5 * piped, split, 0.5 * (1.0 - piped)];
            self.link(Relation::Neighbours, other_row, row, strengths);
            self.link(Relation::Neighbours, row, other_row, strengths);
        }
    }
}
