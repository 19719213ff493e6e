//! The network's architecture: the order in which its nodes pass messages.
//!
//! A *tensor* has a row for each node of one kind, and the first tensors are the graph's inputs.
//! Each kind also has a running sum. A *stage* adds messages from earlier tensors to one of those
//! sums, and copies the ReLU of the sum into a new tensor. The tuner runs the stages backwards.

use std::sync::LazyLock;

use super::graph::{
    BOARD_INPUT, CELL_INPUT, INPUTS, KINDS, Kind, ROUTE_INPUT, Relation, TILE_INPUT,
};

/// How often the cells, the tiles and the board take their turns.
const ROUNDS: usize = 2;

/// How a message gets from the rows of one tensor to those of another.
#[derive(Clone, Copy, Debug)]
pub enum Aggregation {
    /// Through a layer, and each node keeps its own.
    Own,
    /// Through a layer, and then along the links.
    Send(Relation),
    /// Against the links, times a scale, and then through a layer.
    Collect(Relation, f32),
    /// The greatest of each channel among a board's cells, and then through a layer. A tile goes on
    /// the best cell, which a sum would not single out.
    MaxPool,
}

pub struct Message {
    pub tensor: usize,
    pub aggregation: Aggregation,
    pub layer: usize,
}

pub struct Stage {
    pub kind: Kind,
    pub messages: Vec<Message>,
}

#[derive(Default)]
pub struct Architecture {
    pub stages: Vec<Stage>,
    /// For each kind, its last tensor, and the layer that turns that into outputs.
    pub heads: [(usize, usize); KINDS.len()],
    pub layers: usize,
}

pub static ARCHITECTURE: LazyLock<Architecture> = LazyLock::new(|| {
    use {Aggregation::*, Kind::*, Relation::*};
    const OF_CELLS: Aggregation = Collect(BoardCell, 1.0 / 12.0);
    const OF_TILES: Aggregation = Collect(BoardTile, 1.0 / 4.0);
    const OF_WANTING: Aggregation = Collect(TileCell, 1.0 / 3.0);

    let mut it = Architecture::default();
    let mut board = it.stage(
        Board,
        &[
            (BOARD_INPUT, Own),
            (ROUTE_INPUT, Own),
            (CELL_INPUT, OF_CELLS),
        ],
    );
    let mut tiles = it.stage(Tile, &[(TILE_INPUT, Own), (board, Send(BoardTile))]);
    let mut cells = it.stage(
        Cell,
        &[
            (CELL_INPUT, Own),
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
                (cells, MaxPool),
            ],
        );
    }
    board = it.stage(Board, &[(board, Own)]);
    tiles = it.stage(Tile, &[(tiles, Own), (board, Send(BoardTile))]);
    it.heads = [board, tiles, cells].map(|tensor| (tensor, it.new_layer()));
    it
});

impl Architecture {
    /// A name for each layer, made of what it writes, what it reads and how.
    pub fn layer_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (target, stage) in (INPUTS.len()..).zip(&self.stages) {
            for Message {
                tensor,
                aggregation,
                ..
            } in &stage.messages
            {
                names.push(
                    format!("{:?}{target}<{tensor}:{aggregation:?}", stage.kind).replace(' ', ""),
                );
            }
        }
        names.extend(self.heads.map(|(tensor, _)| format!("output<{tensor}")));
        names
    }

    /// Returns the number of the new tensor.
    fn stage(&mut self, kind: Kind, messages: &[(usize, Aggregation)]) -> usize {
        let message = |&(tensor, aggregation)| Message {
            tensor,
            aggregation,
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
