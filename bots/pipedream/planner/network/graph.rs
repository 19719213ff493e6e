//! A position as the network sees it: nodes with features, and links between them.
//!
//! There is a node for the board, for each kind of tile, and for each cell that is still in play.
//! No feature of a cell or link names a direction, so what is learnt in one corner holds in all.

use super::layers::{BLOCKS, Link, Row};
use crate::bots::pipedream::planner::board::{CELLS, Cells, LEFT, PARTNERS, TILES, UP, neighbour};
use crate::bots::pipedream::planner::features::{
    BoardFeatures, CellContext, CellFeatures, DemandFeatures, Observation, RouteFeatures,
    TileFeatures, Wants,
};

/// A cell that holds a tile is a node if this much about it is open, from 0 to 1.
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

/// The network's inputs, as places in `INPUTS`.
pub const BOARD_INPUT: usize = 0;
pub const ROUTE_INPUT: usize = 1;
/// `TileFeatures` and `DemandFeatures`.
pub const TILE_INPUT: usize = 2;
pub const CELL_INPUT: usize = 3;
pub const INPUTS: [Kind; 4] = [Kind::Board, Kind::Board, Kind::Tile, Kind::Cell];

/// The names of the channels of each input, in the order in which [`Graph::add`] fills them.
pub fn input_names() -> [Vec<String>; INPUTS.len()] {
    [
        BoardFeatures::names(),
        [RouteFeatures::names(), vec!["missing_risk".to_owned()]].concat(),
        [TileFeatures::names(), DemandFeatures::names()].concat(),
        CellFeatures::names(),
    ]
}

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
            Kind::Tile => self.inputs[TILE_INPUT].len(),
            Kind::Cell => self.inputs[CELL_INPUT].len(),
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
    pub fn add(&mut self, observation: &Observation) {
        let (board, first_tile) = (self.count(Kind::Board), self.count(Kind::Tile));
        self.inputs[BOARD_INPUT].push(Row::of(
            [&BoardFeatures::of(&observation.position).values()],
        ));

        let mut context = CellContext::of(observation);
        for (tile, partner) in PARTNERS.into_iter().enumerate() {
            let homes = TileFeatures::of(observation, tile as u8, context.head);
            self.inputs[TILE_INPUT].push(Row::of([
                &homes.values(),
                &observation.demands[tile].values(),
            ]));
            let (row, partner) = (first_tile + tile, first_tile + partner);
            self.link(Relation::BoardTile, board, row, [1.0; BLOCKS]);
            self.link(Relation::Partners, partner, row, [1.0; BLOCKS]);
            context.homes[tile] = homes;
        }
        let missing_risk = context.homes.iter().map(|homes| homes.missing_risk).sum();
        self.inputs[ROUTE_INPUT].push(Row::of([
            &observation.route_features.values(),
            &[missing_risk],
        ]));

        self.cells.push((self.count(Kind::Cell), 0));
        for cell in 0..CELLS {
            let wants = Wants::of(observation, cell);
            let stake = wants.stake + f32::from(cell == usize::from(context.head));
            if stake >= LEAST_STAKE {
                self.add_cell(observation, &context, cell, &wants, stake);
            }
        }
    }

    #[inline(always)]
    fn add_cell(
        &mut self,
        observation: &Observation,
        context: &CellContext,
        cell: usize,
        wants: &Wants,
        stake: f32,
    ) {
        let (board, row) = (self.cells.len() - 1, self.count(Kind::Cell));
        let features = CellFeatures::of(observation, context, cell, wants);
        self.inputs[CELL_INPUT].push(Row::of([&features.values()]));
        self.cells[board].1 |= 1 << cell;
        // A cell fades in, so that a vote more or less changes little.
        let presence = (5.0 * stake).min(1.0);
        let strengths = [presence, presence, presence, features.empty];
        self.link(Relation::BoardCell, board, row, strengths);

        for (tile, &wanted) in wants.tiles.iter().enumerate() {
            if wanted >= LEAST_WANT {
                let best_cell_share = wanted / (context.homes[tile].homes[0].max(wanted) + 0.01);
                let strengths = [
                    wants.roots[tile],
                    wanted,
                    wanted * wanted,
                    best_cell_share * best_cell_share,
                ];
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
            let both_empty =
                features.empty * f32::from(observation.position.empty >> other & 1 == 1);
            let split = (piped * (1.0 - piped)).max(0.0).sqrt();
            let strengths = [0.5 * both_empty, 0.5 * piped, split, 0.5 * (1.0 - piped)];
            self.link(Relation::Neighbours, other_row, row, strengths);
            self.link(Relation::Neighbours, row, other_row, strengths);
        }
    }
}
