//! The order in which the network's nodes tell each other what they know.
//!
//! A *sheet* has a row for each node of one kind, and the first sheets are the graph's inputs. Each
//! kind also has a running sum. A *stage* adds messages from earlier sheets to one of those sums, and
//! copies its positive part into a new sheet. The tuner runs the stages backwards.

use std::sync::LazyLock;

use super::graph::{INPUTS, KINDS, Kind, NEEDS, OUTLOOKS, Relation, SHAPES, SITES};

/// How often the cells, the tiles and the board take their turns.
const ROUNDS: usize = 2;

/// How a message gets from the rows of one sheet to those of another.
#[derive(Clone, Copy, Debug)]
pub enum Way {
    /// Through a layer, and each node keeps its own.
    Own,
    /// Through a layer, and then along the links.
    Send(Relation),
    /// Against the links, times a scale, and then through a layer.
    Collect(Relation, f32),
    /// The greatest of each channel among a board's cells, and then through a layer. A tile goes on
    /// the best cell, which a sum would not single out.
    Peak,
}

pub struct Message {
    pub sheet: usize,
    pub way: Way,
    pub layer: usize,
}

pub struct Stage {
    pub kind: Kind,
    pub messages: Vec<Message>,
}

#[derive(Default)]
pub struct Wiring {
    pub stages: Vec<Stage>,
    /// For each kind, its last sheet, and the layer that turns that into outputs.
    pub heads: [(usize, usize); KINDS.len()],
    pub layers: usize,
}

pub static WIRING: LazyLock<Wiring> = LazyLock::new(|| {
    use {Kind::*, Relation::*, Way::*};
    const OF_CELLS: Way = Collect(BoardCell, 1.0 / 12.0);
    const OF_TILES: Way = Collect(BoardTile, 1.0 / 4.0);
    const OF_WANTING: Way = Collect(TileCell, 1.0 / 3.0);

    let mut it = Wiring::default();
    let mut board = it.stage(Board, &[(SHAPES, Own), (OUTLOOKS, Own), (SITES, OF_CELLS)]);
    let mut tiles = it.stage(Tile, &[(NEEDS, Own), (board, Send(BoardTile))]);
    let mut cells = it.stage(
        Cell,
        &[
            (SITES, Own),
            (tiles, Send(TileCell)),
            (board, Send(BoardCell)),
        ],
    );
    for _ in 0..ROUNDS {
        cells = it.stage(
            Cell,
            &[
                (cells, Own),
                (cells, Send(Neighbours)),
                (tiles, Send(TileCell)),
                (board, Send(BoardCell)),
            ],
        );
        tiles = it.stage(
            Tile,
            &[
                (tiles, Own),
                (tiles, Send(Partners)),
                (cells, OF_WANTING),
                (board, Send(BoardTile)),
            ],
        );
        board = it.stage(
            Board,
            &[
                (board, Own),
                (tiles, OF_TILES),
                (cells, OF_CELLS),
                (cells, Peak),
            ],
        );
    }
    board = it.stage(Board, &[(board, Own)]);
    tiles = it.stage(Tile, &[(tiles, Own), (board, Send(BoardTile))]);
    it.heads = [board, tiles, cells].map(|sheet| (sheet, it.new_layer()));
    it
});

impl Wiring {
    /// Returns the number of the new sheet.
    fn stage(&mut self, kind: Kind, messages: &[(usize, Way)]) -> usize {
        let message = |&(sheet, way)| Message {
            sheet,
            way,
            layer: self.new_layer(),
        };
        let messages = messages.iter().map(message).collect();
        self.stages.push(Stage { kind, messages });
        INPUTS.len() + self.stages.len() - 1
    }

    fn new_layer(&mut self) -> usize {
        self.layers += 1;
        self.layers - 1
    }
}
