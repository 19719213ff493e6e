//! A small neural network that says how far a position's true worth lies from its appraisal.
//!
//! It works on the position's `Graph`, in the stages that `wiring` lists.

use std::sync::LazyLock;

use super::graph::{Graph, INPUTS, KINDS, Kind, Relation, SITES};
use super::grid::{CELLS, TILES};
use super::layers::{Layer, Row, blank, collect, project, send};
use super::odds;
use super::vector::Instructions;
use super::wiring::{Message, WIRING, Way};

/// One number that the network gives for each node of a kind.
#[derive(Clone, Copy)]
pub struct Output {
    pub kind: Kind,
    pub channel: usize,
    /// What 1 in the channel stands for. A large unit spares the tuner the growing of large weights.
    pub unit: f32,
}

/// The points to add to the appraisal.
pub const CORRECTION: Output = Output::new(Kind::Board, 0, 16.0);
/// The base-2 logarithm of the error to expect of that, beyond `LEAST_DOUBT`.
pub const DOUBT: Output = Output::new(Kind::Board, 1, 1.0);
pub const LEAST_DOUBT: f32 = 0.5;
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

/// The network that `examples/tune_pipedream` made. docs/strategy-pipedream.md has the command.
pub static TUNED: LazyLock<Network> = LazyLock::new(|| {
    Network::from_bytes(include_bytes!("weights.bin")).expect("the weights fit the network")
});

/// Brings each input to a mean of about 0 and a spread of about 1.
#[derive(Clone, Copy)]
pub struct Scaling {
    pub mean: Row,
    pub factor: Row,
}

#[derive(Clone)]
pub struct Network {
    /// For each sheet of inputs but the sites, whose zeros save time.
    pub scalings: [Scaling; SITES],
    pub layers: Vec<Layer>,
}

/// What each stage made of a graph.
pub struct Activity {
    pub graph: Graph,
    /// The inputs, scaled, and then a sheet for each stage.
    pub sheets: Vec<Vec<Row>>,
    /// For each layer, the rows that it collected.
    pub collected: Vec<Vec<Row>>,
    /// The rows of a message that are about to be sent.
    sending: Vec<Row>,
    /// For each kind of node.
    sums: [Vec<Row>; KINDS.len()],
    outputs: [Vec<Row>; KINDS.len()],
}

impl Activity {
    pub fn new() -> Self {
        let sheet = |_| Vec::with_capacity(CELLS);
        Activity {
            graph: Graph::new(),
            sheets: (0..INPUTS.len() + WIRING.stages.len()).map(sheet).collect(),
            collected: (0..WIRING.layers).map(sheet).collect(),
            sending: sheet(0),
            sums: std::array::from_fn(sheet),
            outputs: std::array::from_fn(sheet),
        }
    }

    #[inline(always)]
    pub fn read(&self, output: Output, row: usize) -> f32 {
        output.unit * self.outputs[output.kind as usize][row].0[output.channel]
    }

    /// About how far the value of the position of that number may be off, in points.
    #[inline(always)]
    pub fn doubt(&self, position: usize) -> f32 {
        LEAST_DOUBT + odds::exp2(self.read(DOUBT, position))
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
    /// It corrects nothing, and leaves the planner with the appraisal alone.
    pub fn blank() -> Self {
        let (mean, factor) = (Row::ZERO, Row::ZERO);
        Network {
            scalings: [Scaling { mean, factor }; SITES],
            layers: vec![Layer::ZERO; WIRING.layers],
        }
    }

    /// The scalings, and then each layer's weights and bias: the order of a file of weights.
    pub fn numbers(&mut self) -> impl Iterator<Item = &mut f32> {
        let scalings = (self.scalings.iter_mut()).flat_map(|it| [&mut it.mean, &mut it.factor]);
        let rows = scalings.chain(self.layers.iter_mut().flat_map(Layer::rows));
        rows.flat_map(|row| &mut row.0)
    }

    /// Reads little-endian `f32`s. `None` if there are too few or too many.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (mut network, mut rest) = (Network::blank(), bytes);
        for number in network.numbers() {
            let (four, later) = rest.split_first_chunk()?;
            (*number, rest) = (f32::from_le_bytes(*four), later);
        }
        rest.is_empty().then_some(network)
    }

    /// Works out all of `it` but the hints, from its graph.
    #[inline(always)]
    pub fn run(&self, cpu: Instructions, it: &mut Activity) {
        for (sheet, inputs) in it.sheets.iter_mut().zip(&it.graph.inputs) {
            sheet.clone_from(inputs);
        }
        for (sheet, Scaling { mean, factor }) in it.sheets.iter_mut().zip(&self.scalings) {
            for row in sheet {
                for (at, input) in row.0.iter_mut().enumerate() {
                    *input = (*input - mean.0[at]) * factor.0[at];
                }
            }
        }
        for kind in KINDS {
            blank(&mut it.sums[kind as usize], it.graph.count(kind));
        }
        for (number, stage) in (INPUTS.len()..).zip(&WIRING.stages) {
            for message in &stage.messages {
                self.pass(cpu, it, message, stage.kind);
            }
            let sums = it.sums[stage.kind as usize].iter();
            it.sheets[number].clear();
            it.sheets[number].extend(sums.map(Row::positive));
        }
        for kind in [Kind::Board, Kind::Tile] {
            self.add_outputs(cpu, it, kind);
        }
    }

    #[inline(always)]
    pub fn add_hints(&self, cpu: Instructions, it: &mut Activity) {
        self.add_outputs(cpu, it, Kind::Cell);
    }

    #[inline(always)]
    fn add_outputs(&self, cpu: Instructions, it: &mut Activity, kind: Kind) {
        let ((sheet, layer), outputs) =
            (WIRING.heads[kind as usize], &mut it.outputs[kind as usize]);
        blank(outputs, it.graph.count(kind));
        project(cpu, &self.layers[layer], outputs, &it.sheets[sheet]);
    }

    /// Adds a message to the sums of a `kind`.
    #[inline(always)]
    fn pass(&self, cpu: Instructions, it: &mut Activity, message: &Message, kind: Kind) {
        let (layer, source) = (&self.layers[message.layer], &it.sheets[message.sheet]);
        let (sums, collected) = (
            &mut it.sums[kind as usize],
            &mut it.collected[message.layer],
        );
        match message.way {
            Way::Own => project(cpu, layer, sums, source),
            Way::Send(relation) => {
                blank(&mut it.sending, source.len());
                project(cpu, layer, &mut it.sending, source);
                send(cpu, it.graph.links(relation), 1.0, sums, &it.sending);
            }
            Way::Collect(relation, scale) => {
                blank(collected, sums.len());
                collect(cpu, it.graph.links(relation), scale, collected, source);
                project(cpu, layer, sums, collected);
            }
            Way::Peak => {
                blank(collected, sums.len());
                for link in it.graph.links(Relation::BoardCell) {
                    collected[usize::from(link.from)].raise_to(&source[usize::from(link.to)]);
                }
                project(cpu, layer, sums, collected);
            }
        }
    }
}
