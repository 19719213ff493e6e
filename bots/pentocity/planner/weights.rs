//! The learned weights, and the integer network that they give in one context.
//!
//! There is a whole set of weights for each feature of the [`Context`]. The network in use is
//! their sum, each scaled by its feature. `examples/tune_pentocity` writes `weights.bin`.

use super::features::{CONTEXT_FEATURES, Context, PATTERN, RADIUS, SIGHT, Terrain};
use super::symmetry::Sharing;
use super::vector::{UNITS, Units};
use std::sync::OnceLock;

/// A weight for each hidden unit.
pub type Row = [f32; UNITS];

/// The cells that a cell sees.
pub const SEEN: usize = SIGHT * SIGHT;
/// A set starts with `SEEN` input rows for each terrain. Next come those added for any terrain.
pub const ANY_TERRAIN: usize = Terrain::ALL.len() * SEEN;
/// The row of the units' biases.
pub const BIAS: usize = ANY_TERRAIN + SEEN;
/// The output row added for any pattern.
pub const ANY_PATTERN: usize = BIAS + 1;
/// The first of the output rows, one for each pattern.
pub const OUTPUTS: usize = ANY_PATTERN + 1;
/// The rows of one set.
pub const ROWS: usize = OUTPUTS + 256;

/// What a weight of 1 is in the file, which holds little-endian 16-bit integers.
pub const FILE_SCALE: f32 = 4096.0;
/// What an activation of 1 is in the network.
const UNIT_SCALE: f32 = 512.0;
/// What an output weight of 1 is in the network.
const OUTPUT_SCALE: f32 = 2048.0;
/// The shift from an activation times an output weight to the search's [`POINT`].
pub const PRODUCT_SHIFT: u32 = 10;
/// One point of score, as the search counts it.
pub const POINT: i32 = (UNIT_SCALE * OUTPUT_SCALE) as i32 >> PRODUCT_SHIFT;

/// The free weights of each context feature in turn.
#[derive(Clone)]
pub struct Weights(pub Vec<f32>);

impl Weights {
    /// The weights built into the program.
    pub fn tuned() -> &'static Weights {
        static TUNED: OnceLock<Weights> = OnceLock::new();
        TUNED.get_or_init(|| {
            Weights::from_bytes(include_bytes!("weights.bin"))
                .expect("weights.bin has the size of the network")
        })
    }

    /// `None` if the file is not of this network's size.
    pub fn from_bytes(bytes: &[u8]) -> Option<Weights> {
        let weight = |pair: &[u8]| f32::from(i16::from_le_bytes([pair[0], pair[1]])) / FILE_SCALE;
        (bytes.len() == 2 * CONTEXT_FEATURES * Sharing::get().count)
            .then(|| Weights(bytes.chunks_exact(2).map(weight).collect()))
    }

    /// Fills `free` with the free weights in `context`. Rust never reorders or fuses these sums,
    /// so all CPUs agree.
    #[inline(always)]
    pub fn blend(&self, context: &Context, free: &mut Vec<f32>) {
        free.clear();
        free.resize(Sharing::get().count, 0.0);
        for (set, &feature) in self.0.chunks_exact(free.len()).zip(&context.0) {
            for (sum, weight) in free.iter_mut().zip(set) {
                *sum += feature * weight;
            }
        }
    }
}

/// One row of the network, from its free weights.
#[inline(always)]
pub fn row_of(free: &[f32], row: usize) -> Row {
    let mut weights = [0.0; UNITS];
    for (weight, &number) in weights.iter_mut().zip(&Sharing::get().numbers[row]) {
        *weight = free[usize::from(number)];
    }
    weights
}

/// The side of the square of cells that can see a 5 x 5 building.
pub const WINDOW: usize = 5 + 2 * RADIUS;
/// The last place in a window at which the 7 x 7 cells that see one site can start.
const LAST_START: usize = 4 * WINDOW + 4;
/// What something adds to the units of each cell of a window, in reading order.
pub type Influence = [Units; 128];

/// The evaluation in one context.
///
/// Unit 0 is not learned: it sums a power of two for each touching cell that is taken, which
/// keeps the cell's pattern up to date at no cost.
pub struct Network {
    /// For each terrain, its influence with enough zeros before it to slide over a window.
    inputs: [[Units; LAST_START + 128]; Terrain::ALL.len()],
    pub bias: Units,
    pub outputs: [Units; 256],
    free: Vec<f32>,
}

impl Network {
    pub fn zero() -> Box<Network> {
        Box::new(Network {
            inputs: [[Units::ZERO; LAST_START + 128]; Terrain::ALL.len()],
            bias: Units::ZERO,
            outputs: [Units::ZERO; 256],
            free: Vec::new(),
        })
    }

    #[inline(always)]
    pub fn set(&mut self, weights: &Weights, context: &Context) {
        weights.blend(context, &mut self.free);
        let free = &self.free;
        for seen in 0..SEEN {
            let any = row_of(free, ANY_TERRAIN + seen);
            let (row, column) = (seen / SIGHT, seen % SIGHT);
            let step = (row as i16 - RADIUS as i16, column as i16 - RADIUS as i16);
            let pattern_bit = PATTERN.iter().position(|&touching| touching == step);
            for (terrain, inputs) in self.inputs.iter_mut().enumerate() {
                let own = row_of(free, terrain * SEEN + seen);
                let mut units = quantise(&own, &any, UNIT_SCALE);
                units.0[0] = pattern_bit.map_or(0, |bit| 1 << bit);
                // A cell that sees the site below itself lies above the site.
                inputs[LAST_START + (SIGHT - 1 - row) * WINDOW + SIGHT - 1 - column] = units;
            }
        }
        self.bias = quantise(&row_of(free, BIAS), &[0.0; UNITS], UNIT_SCALE);
        let any = row_of(free, ANY_PATTERN);
        for (pattern, outputs) in self.outputs.iter_mut().enumerate() {
            let own = row_of(free, OUTPUTS + pattern);
            *outputs = quantise(&own, &any, OUTPUT_SCALE);
        }
    }

    /// The influence of `terrain` on a window, `row` and `column` from the building's corner.
    #[inline(always)]
    pub fn influence(&self, terrain: Terrain, row: usize, column: usize) -> &Influence {
        self.inputs[terrain as usize][LAST_START - row * WINDOW - column..]
            .first_chunk()
            .expect("the inputs are padded to a whole window")
    }
}

/// The sum of two rows as integers, with unit 0 left at zero.
#[inline(always)]
fn quantise(own: &Row, shared: &Row, scale: f32) -> Units {
    // Adding this leaves the nearest integer in a float's low bits; `as` would not vectorise.
    const ROUNDER: f32 = (3 << 22) as f32;
    let mut units = Units::ZERO;
    for unit in 0..UNITS {
        let scaled = ((own[unit] + shared[unit]) * scale).clamp(-32767.0, 32767.0);
        units.0[unit] = (scaled + ROUNDER).to_bits() as i16;
    }
    units.0[0] = 0;
    units
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_another_size_is_refused() {
        assert!(Weights::from_bytes(&[0; 64]).is_none());
        assert!(Weights::tuned().0.iter().any(|&weight| weight != 0.0));
    }

    #[test]
    fn quantising_rounds_and_saturates() {
        let mut row = [0.0; UNITS];
        row[..5].copy_from_slice(&[9.0, 1.26, -1.26, 1e9, -1e9]);
        let units = quantise(&row, &[0.0; UNITS], 10.0);
        assert_eq!(units.0[..5], [0, 13, -13, 32767, -32767]);
    }
}
