//! A small neural network that says how far a position's true worth lies from its evaluation.
//!
//! It works on the position's `Graph`, in the stages that `architecture` lists.

mod architecture;
mod graph;
mod layers;
mod predictor;
mod weights;

pub use self::architecture::{ARCHITECTURE, Aggregation, Message};
use self::graph::CELL_INPUT;
pub use self::graph::{Graph, INPUTS, KINDS, Kind, Relation};
pub use self::layers::{CHANNELS, Layer, Row, blank, collect, project, send};
pub use self::predictor::{Hints, Predictor};
pub use self::weights::TUNED;
use crate::bots::pipedream::planner::board::{CELLS, TILES};
use crate::bots::pipedream::planner::log_probability;
use crate::bots::simd::Instructions;

/// One number that the network gives for each node of a kind.
#[derive(Clone, Copy)]
pub struct Output {
    pub kind: Kind,
    pub channel: usize,
    /// What 1 in the channel stands for. With a large unit, small weights suffice.
    pub unit: f32,
}

/// The points to add to the evaluation.
pub const CORRECTION: Output = Output::new(Kind::Board, 0, 16.0);
/// The base-2 logarithm of the error to expect of that, beyond `LEAST_UNCERTAINTY`.
pub const UNCERTAINTY: Output = Output::new(Kind::Board, 1, 1.0);
pub const LEAST_UNCERTAINTY: f32 = 0.5;
/// The points that a tile brings, if it is dealt next.
pub const WHOLE_LUCK: Output = Output::new(Kind::Tile, 0, 8.0);
/// The points to add to the quick guess at placing the next tile on a cell.
pub const HINT: Output = Output::new(Kind::Cell, 0, 1.0);

impl Output {
    pub const fn new(kind: Kind, channel: usize, unit: f32) -> Self {
        Output {
            kind,
            channel,
            unit,
        }
    }
}

/// Brings each input to a mean of about 0 and a spread of about 1.
#[derive(Clone, Copy)]
pub struct Scaling {
    pub mean: Row,
    pub factor: Row,
}

#[derive(Clone)]
pub struct Network {
    /// For each tensor of inputs but the cells', which stay unscaled because their zeros are
    /// skipped.
    pub scalings: [Scaling; CELL_INPUT],
    pub layers: Vec<Layer>,
}

/// What each stage made of a graph.
pub struct Activations {
    pub graph: Graph,
    /// The inputs, scaled, and then a tensor for each stage.
    pub tensors: Vec<Vec<Row>>,
    /// For each layer, the rows that it collected.
    pub collected: Vec<Vec<Row>>,
    /// The rows of a message that are about to be sent.
    sending: Vec<Row>,
    /// For each kind of node.
    sums: [Vec<Row>; KINDS.len()],
    outputs: [Vec<Row>; KINDS.len()],
}

impl Activations {
    pub fn new() -> Self {
        let tensor = |_| Vec::with_capacity(CELLS);
        Activations {
            graph: Graph::new(),
            tensors: (0..INPUTS.len() + ARCHITECTURE.stages.len())
                .map(tensor)
                .collect(),
            collected: (0..ARCHITECTURE.layers).map(tensor).collect(),
            sending: tensor(0),
            sums: std::array::from_fn(tensor),
            outputs: std::array::from_fn(tensor),
        }
    }

    #[inline(always)]
    pub fn read(&self, output: Output, row: usize) -> f32 {
        output.unit * self.outputs[output.kind as usize][row].0[output.channel]
    }

    /// About how far the value of the position of that number may be off, in points.
    #[inline(always)]
    pub fn uncertainty(&self, position: usize) -> f32 {
        LEAST_UNCERTAINTY + log_probability::exp2(self.read(UNCERTAINTY, position))
    }

    /// How far an `output` of the tiles lies above its mean for `tile`, in the position of that
    /// number. It averages 0 over the `mix`, however poor the guess.
    #[inline(always)]
    pub fn luck(&self, output: Output, position: usize, tile: usize, mix: &[f32; TILES]) -> f32 {
        let worth = |tile| self.read(output, position * TILES + tile);
        worth(tile) - (0..TILES).map(|tile| mix[tile] * worth(tile)).sum::<f32>()
    }

    /// Needs `Network::add_hints`. A cell that is out of play has a hint of 0.
    #[inline(always)]
    pub fn hint(&self, position: usize, cell: usize) -> f32 {
        let row = self.graph.row_of(position, cell);
        row.map_or(0.0, |row| self.read(HINT, row))
    }
}

impl Network {
    /// It corrects nothing, and leaves the planner with the evaluation alone.
    pub fn blank() -> Self {
        let (mean, factor) = (Row::ZERO, Row::ZERO);
        Network {
            scalings: [Scaling { mean, factor }; CELL_INPUT],
            layers: vec![Layer::ZERO; ARCHITECTURE.layers],
        }
    }

    /// The scalings, and then each layer's weights and bias: the order of a file of weights.
    pub fn numbers(&mut self) -> impl Iterator<Item = &mut f32> {
        let scalings = (self.scalings.iter_mut()).flat_map(|it| [&mut it.mean, &mut it.factor]);
        let rows = scalings.chain(self.layers.iter_mut().flat_map(Layer::rows));
        rows.flat_map(|row| &mut row.0)
    }

    /// Works out all of `it` but the hints, from its graph.
    #[inline(always)]
    pub fn run(&self, cpu: Instructions, it: &mut Activations) {
        for (tensor, inputs) in it.tensors.iter_mut().zip(&it.graph.inputs) {
            tensor.clone_from(inputs);
        }
        for (tensor, Scaling { mean, factor }) in it.tensors.iter_mut().zip(&self.scalings) {
            for row in tensor {
                for (at, input) in row.0.iter_mut().enumerate() {
                    *input = (*input - mean.0[at]) * factor.0[at];
                }
            }
        }
        for kind in KINDS {
            blank(&mut it.sums[kind as usize], it.graph.count(kind));
        }
        for (number, stage) in (INPUTS.len()..).zip(&ARCHITECTURE.stages) {
            for message in &stage.messages {
                self.pass(cpu, it, message, stage.kind);
            }
            let sums = it.sums[stage.kind as usize].iter();
            it.tensors[number].clear();
            it.tensors[number].extend(sums.map(Row::positive));
        }
        for kind in [Kind::Board, Kind::Tile] {
            self.add_outputs(cpu, it, kind);
        }
    }

    #[inline(always)]
    pub fn add_hints(&self, cpu: Instructions, it: &mut Activations) {
        self.add_outputs(cpu, it, Kind::Cell);
    }

    #[inline(always)]
    fn add_outputs(&self, cpu: Instructions, it: &mut Activations, kind: Kind) {
        let ((tensor, layer), outputs) = (
            ARCHITECTURE.heads[kind as usize],
            &mut it.outputs[kind as usize],
        );
        blank(outputs, it.graph.count(kind));
        project(cpu, &self.layers[layer], outputs, &it.tensors[tensor]);
    }

    /// Adds a message to the sums of a `kind`.
    #[inline(always)]
    fn pass(&self, cpu: Instructions, it: &mut Activations, message: &Message, kind: Kind) {
        let (layer, source) = (&self.layers[message.layer], &it.tensors[message.tensor]);
        let (sums, collected) = (
            &mut it.sums[kind as usize],
            &mut it.collected[message.layer],
        );
        match message.aggregation {
            Aggregation::Own => project(cpu, layer, sums, source),
            Aggregation::Send(relation) => {
                blank(&mut it.sending, source.len());
                project(cpu, layer, &mut it.sending, source);
                send(cpu, it.graph.links(relation), 1.0, sums, &it.sending);
            }
            Aggregation::Collect(relation, scale) => {
                blank(collected, sums.len());
                collect(cpu, it.graph.links(relation), scale, collected, source);
                project(cpu, layer, sums, collected);
            }
            Aggregation::MaxPool => {
                blank(collected, sums.len());
                for link in it.graph.links(Relation::BoardCell) {
                    collected[usize::from(link.from)].raise_to(&source[usize::from(link.to)]);
                }
                project(cpu, layer, sums, collected);
            }
        }
    }
}
