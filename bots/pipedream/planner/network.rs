//! A small neural network that says how far a position's true worth lies from its appraisal.
//!
//! The traits of the whole board make a *context*. In that context, one stack of layers looks at
//! each kind of tile, and another at each cell and then at its neighbours. The context, the sums
//! over both stacks and the peaks over the cells make a *summary*, from which a last hidden layer
//! draws the verdict.

use std::sync::LazyLock;

use super::grid::{CELLS, TILES, WIDTH};
use super::layers::{
    CHANNELS, Channels, Convolution, Layer, Plane, STRIDE, add, add_products, add_scaled, place,
    rectify, row_mut, row_of,
};
use super::sight::{BOARD_INPUTS, CELL_INPUTS, Inputs, TILE_INPUTS};
use super::vector::Instructions;

pub const CONTEXT: usize = 64;
pub const SUMMARY: usize = CONTEXT + 3 * CHANNELS;
pub const HIDDEN: usize = 64;
pub const CONVOLUTIONS: usize = 2;
/// What a tile and a cell count for in the summary.
pub const TILE_PART: f32 = 1.0 / 4.0;
pub const CELL_PART: f32 = 1.0 / 12.0;

/// The outputs. The first is the points to add to the appraisal. The others serve the tuner: the
/// base-2 logarithm of the error to expect, and how much more the next tile matters than the
/// appraisal thinks.
pub const CORRECTION: usize = 0;
pub const OUTPUTS: usize = 3;
/// The points that 1 of the first output stands for.
pub const CORRECTION_UNIT: f32 = 3.0;

/// The outputs of `Network::luck`: what the appraisal misses of it, and all of it.
#[allow(dead_code, reason = "the tuner reads it")]
pub const MISSED_LUCK: usize = 0;
pub const WHOLE_LUCK: usize = 1;

/// The first so many of `Network::parts` are not learnt by gradient.
#[allow(dead_code, reason = "the tuner reads it")]
pub const SCALINGS: usize = 2;

/// The network that `examples/tune_pipedream` made. docs/strategy-pipedream.md has the command.
pub static TUNED: LazyLock<Box<Network>> = LazyLock::new(|| {
    Network::from_bytes(include_bytes!("weights.bin")).expect("the weights fit the network")
});

/// Brings each input to a mean of about 0 and a spread of about 1.
#[derive(Clone)]
pub struct Scaling<const N: usize> {
    pub mean: [f32; N],
    pub factor: [f32; N],
}

impl<const N: usize> Scaling<N> {
    const ZERO: Self = Scaling {
        mean: [0.0; N],
        factor: [0.0; N],
    };

    #[inline(always)]
    fn apply(&self, inputs: &mut [f32; N]) {
        for (index, input) in inputs.iter_mut().enumerate() {
            *input = (*input - self.mean[index]) * self.factor[index];
        }
    }

    fn numbers(&mut self) -> [&mut [f32]; 2] {
        [&mut self.mean, &mut self.factor]
    }
}

#[derive(Clone)]
pub struct Network {
    pub board_scaling: Scaling<BOARD_INPUTS>,
    pub tile_scaling: Scaling<TILE_INPUTS>,
    pub context: Layer<BOARD_INPUTS, CONTEXT>,
    /// The bias of each stack's first layer is that of its context; the others stay zero.
    pub tile_context: Layer<CONTEXT, CHANNELS>,
    pub tile_first: Layer<TILE_INPUTS, CHANNELS>,
    pub tile_second: Layer<CHANNELS, CHANNELS>,
    pub cell_context: Layer<CONTEXT, CHANNELS>,
    /// A row for each cell, which tells it where it is.
    pub cell_place: Layer<CELLS, CHANNELS>,
    pub cell_first: Layer<CELL_INPUTS, CHANNELS>,
    pub convolutions: [Convolution; CONVOLUTIONS],
    pub hidden: Layer<SUMMARY, HIDDEN>,
    pub verdict: Layer<HIDDEN, OUTPUTS>,
    /// For a cell and each tile: the points to add to the quick guess at placing it there next.
    pub hint: Layer<CHANNELS, TILES>,
    /// For a tile: the points that it brings, if it is dealt next.
    pub luck: Layer<CHANNELS, 2>,
}

/// What each layer made of one position.
#[repr(C, align(64))]
pub struct Activity {
    pub cells: [Plane; CONVOLUTIONS + 1],
    pub tiles: [[Channels; TILES]; 2],
    pub context: [f32; CONTEXT],
    pub summary: [f32; SUMMARY],
    pub hidden: [f32; HIDDEN],
    pub outputs: [f32; OUTPUTS],
    pub inputs: Inputs,
}

impl Activity {
    /// The points to add to the appraisal.
    pub fn correction(&self) -> f32 {
        CORRECTION_UNIT * self.outputs[CORRECTION]
    }

    pub fn new() -> Box<Self> {
        Box::new(Activity {
            cells: [[[0.0; CHANNELS]; _]; _],
            tiles: [[[0.0; CHANNELS]; TILES]; 2],
            context: [0.0; CONTEXT],
            summary: [0.0; SUMMARY],
            hidden: [0.0; HIDDEN],
            outputs: [0.0; OUTPUTS],
            inputs: Inputs::BLANK,
        })
    }
}

impl Network {
    /// It corrects nothing, and leaves the planner with the appraisal alone.
    pub fn blank() -> Box<Self> {
        Box::new(Network {
            board_scaling: Scaling::ZERO,
            tile_scaling: Scaling::ZERO,
            context: Layer::ZERO,
            tile_context: Layer::ZERO,
            tile_first: Layer::ZERO,
            tile_second: Layer::ZERO,
            cell_context: Layer::ZERO,
            cell_place: Layer::ZERO,
            cell_first: Layer::ZERO,
            convolutions: [Layer::ZERO; CONVOLUTIONS],
            hidden: Layer::ZERO,
            verdict: Layer::ZERO,
            hint: Layer::ZERO,
            luck: Layer::ZERO,
        })
    }

    /// The two scalings, and then each layer's weights and bias: the order of a file of weights.
    pub fn parts(&mut self) -> impl Iterator<Item = [&mut [f32]; 2]> {
        [
            self.board_scaling.numbers(),
            self.tile_scaling.numbers(),
            self.context.numbers(),
            self.tile_context.numbers(),
            self.tile_first.numbers(),
            self.tile_second.numbers(),
            self.cell_context.numbers(),
            self.cell_place.numbers(),
            self.cell_first.numbers(),
            self.hidden.numbers(),
            self.verdict.numbers(),
            self.hint.numbers(),
            self.luck.numbers(),
        ]
        .into_iter()
        .chain(self.convolutions.iter_mut().map(Layer::numbers))
    }

    /// Reads little-endian `f32`s. `None` if there are too few or too many.
    pub fn from_bytes(bytes: &[u8]) -> Option<Box<Self>> {
        let (mut network, mut rest) = (Network::blank(), bytes);
        for number in network.parts().flatten().flatten() {
            let (four, later) = rest.split_first_chunk()?;
            (*number, rest) = (f32::from_le_bytes(*four), later);
        }
        rest.is_empty().then_some(network)
    }

    /// Works out the rest of `it` from its inputs, which it scales.
    #[inline(always)]
    pub fn run(&self, cpu: Instructions, it: &mut Activity) {
        self.board_scaling.apply(&mut it.inputs.board);
        it.context = self.context.apply(cpu, &it.inputs.board);
        rectify(&mut it.context);
        let tiles = self.run_tiles(cpu, it);
        let cells = self.run_cells(cpu, it);
        it.summary[..CONTEXT].copy_from_slice(&it.context);
        let peaks = peaks(&it.cells[CONVOLUTIONS]);
        it.summary[CONTEXT..].copy_from_slice([tiles, cells, peaks].as_flattened());
        it.hidden = self.hidden.apply(cpu, &it.summary);
        rectify(&mut it.hidden);
        it.outputs = self.verdict.apply(cpu, &it.hidden);
    }

    #[inline(always)]
    fn run_tiles(&self, cpu: Instructions, it: &mut Activity) -> Channels {
        for inputs in &mut it.inputs.tiles {
            self.tile_scaling.apply(inputs);
        }
        let [first, second] = &mut it.tiles;
        *first = [self.tile_context.apply(cpu, &it.context); TILES];
        add_products(cpu, first, &it.inputs.tiles, &self.tile_first.weights);
        rectify(first.as_flattened_mut());
        *second = [self.tile_second.bias; TILES];
        add_products(cpu, second, first, &self.tile_second.weights);
        rectify(second.as_flattened_mut());
        sum(cpu, second, TILE_PART)
    }

    #[inline(always)]
    fn run_cells(&self, cpu: Instructions, it: &mut Activity) -> Channels {
        let start = self.cell_context.apply(cpu, &it.context);
        for y in 0..WIDTH {
            let row = row_mut(&mut it.cells[0], STRIDE * (y + 1));
            *row = *row_of(&self.cell_place.weights, WIDTH * y);
            for channels in row.iter_mut() {
                add(channels, &start);
            }
            add_products(
                cpu,
                row,
                row_of(&it.inputs.cells, WIDTH * y),
                &self.cell_first.weights,
            );
            rectify(row.as_flattened_mut());
        }
        for (depth, convolution) in self.convolutions.iter().enumerate() {
            let (earlier, later) = it.cells.split_at_mut(depth + 1);
            convolution.convolve(cpu, &earlier[depth], &mut later[0]);
        }
        sum(cpu, &it.cells[CONVOLUTIONS], CELL_PART)
    }

    /// The `hint` for each tile on `cell`, in the position that was run last.
    #[inline(always)]
    pub fn hints(&self, cpu: Instructions, it: &Activity, cell: usize) -> [f32; TILES] {
        self.hint.apply(cpu, &it.cells[CONVOLUTIONS][place(cell)])
    }

    /// How far one `output` of `luck` lies above its mean for `tile`, in the position that was run
    /// last. It averages 0 over the `mix`, however poor the guess.
    #[inline(always)]
    pub fn luck_of(&self, it: &Activity, output: usize, tile: usize, mix: &[f32; TILES]) -> f32 {
        let worths = (it.tiles[1].each_ref())
            .map(|channels| self.luck.apply(Instructions::PORTABLE, channels)[output]);
        let mean = worths.iter().zip(mix).map(|(worth, chance)| worth * chance);
        worths[tile] - mean.sum::<f32>()
    }
}

#[inline(always)]
fn sum(cpu: Instructions, rows: &[Channels], part: f32) -> Channels {
    let mut sums = [0.0; CHANNELS];
    for row in rows {
        add_scaled(cpu, &mut sums, row, part);
    }
    sums
}

/// The greatest of each channel. A tile goes on the best cell, which a sum would not single out.
#[inline(always)]
fn peaks(rows: &[Channels]) -> Channels {
    // No channel is negative, so their bits are in the same order.
    let mut peaks = [0; CHANNELS];
    for row in rows {
        for (peak, channel) in peaks.iter_mut().zip(row) {
            *peak = channel.to_bits().max(*peak);
        }
    }
    peaks.map(f32::from_bits)
}
