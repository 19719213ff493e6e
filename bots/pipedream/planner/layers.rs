//! The arithmetic of the network.
//!
//! Each output adds up its inputs one by one, in order, and vectors only work on many outputs at
//! once. So every width of vector gives the same bits.

use super::grid::WIDTH;
use super::vector::Instructions;

/// The numbers that the network keeps for each cell and each kind of tile.
pub const CHANNELS: usize = 32;
pub type Channels = [f32; CHANNELS];

/// A row of a `Plane`, with a blank place that parts it from the next.
pub const STRIDE: usize = WIDTH + 1;
/// The channels of every cell, with a border of zeros so that each has four neighbours.
pub type Plane = [Channels; STRIDE * (WIDTH + 2)];
/// Where a cell and its neighbours are in a `Plane`, from the place above it.
pub const TAPS: [usize; 5] = [STRIDE, 0, STRIDE - 1, STRIDE + 1, 2 * STRIDE];

/// A cell's place in a `Plane`.
pub const fn place(cell: usize) -> usize {
    STRIDE * (cell / WIDTH + 1) + cell % WIDTH
}

#[derive(Clone)]
#[repr(C, align(64))]
pub struct Layer<const IN: usize, const OUT: usize> {
    pub weights: [[f32; OUT]; IN],
    pub bias: [f32; OUT],
}

/// A layer from a cell and its four neighbours to that cell.
pub type Convolution = Layer<{ TAPS.len() * CHANNELS }, CHANNELS>;

impl<const IN: usize, const OUT: usize> Layer<IN, OUT> {
    pub const ZERO: Self = Layer {
        weights: [[0.0; OUT]; IN],
        bias: [0.0; OUT],
    };

    #[inline(always)]
    pub fn apply(&self, cpu: Instructions, inputs: &[f32; IN]) -> [f32; OUT] {
        let mut sums = self.bias;
        for (&input, weights) in inputs.iter().zip(&self.weights) {
            add_scaled(cpu, &mut sums, weights, input);
        }
        sums
    }

    /// The weights and the bias.
    pub fn numbers(&mut self) -> [&mut [f32]; 2] {
        [self.weights.as_flattened_mut(), &mut self.bias]
    }
}

impl Convolution {
    #[inline(always)]
    pub fn convolve(&self, cpu: Instructions, from: &Plane, to: &mut Plane) {
        for y in 0..WIDTH {
            let row = row_mut(to, STRIDE * (y + 1));
            *row = [self.bias; WIDTH];
            for (tap, weights) in TAPS.iter().zip(self.weights.as_chunks::<CHANNELS>().0) {
                add_products(cpu, row, row_of(from, STRIDE * y + tap), weights);
            }
            rectify(row.as_flattened_mut());
        }
    }
}

/// The seven entries from `first` on.
#[inline(always)]
pub fn row_of<T>(all: &[T], first: usize) -> &[T; WIDTH] {
    all[first..].first_chunk().expect("the row is in range")
}

#[inline(always)]
pub fn row_mut<T>(all: &mut [T], first: usize) -> &mut [T; WIDTH] {
    all[first..].first_chunk_mut().expect("the row is in range")
}

/// Adds the matrix product of `inputs` and `weights` to `sums`.
#[inline(always)]
pub fn add_products<const IN: usize>(
    cpu: Instructions,
    sums: &mut [Channels; WIDTH],
    inputs: &[[f32; IN]; WIDTH],
    weights: &[Channels; IN],
) {
    // As many rows at once as the registers hold.
    if cpu.has_wide_registers() {
        add_rows::<IN, WIDTH>(cpu, sums, inputs, weights);
    } else {
        add_rows::<IN, 4>(cpu, sums, inputs, weights);
        add_rows::<IN, 3>(cpu, &mut sums[4..], &inputs[4..], weights);
    }
}

/// The same for the first `ROWS` rows.
#[inline(always)]
fn add_rows<const IN: usize, const ROWS: usize>(
    cpu: Instructions,
    sums: &mut [Channels],
    inputs: &[[f32; IN]],
    weights: &[Channels; IN],
) {
    for block in 0..CHANNELS / 16 {
        let part = |channels: &Channels| channels.as_chunks::<16>().0[block];
        let mut held = [[0.0; 16]; ROWS];
        for row in 0..ROWS {
            held[row] = part(&sums[row]);
        }
        for input in 0..IN {
            let weights = part(&weights[input]);
            for row in 0..ROWS {
                cpu.add_scaled(&mut held[row], &weights, inputs[row][input]);
            }
        }
        for row in 0..ROWS {
            sums[row].as_chunks_mut().0[block] = held[row];
        }
    }
}

#[inline(always)]
pub fn add_scaled<const N: usize>(
    cpu: Instructions,
    sums: &mut [f32; N],
    terms: &[f32; N],
    scale: f32,
) {
    let ((sums, other_sums), (terms, other_terms)) = (sums.as_chunks_mut(), terms.as_chunks());
    for (sums, terms) in sums.iter_mut().zip(terms) {
        cpu.add_scaled(sums, terms, scale);
    }
    for (sum, term) in other_sums.iter_mut().zip(other_terms) {
        *sum += scale * term;
    }
}

#[inline(always)]
pub fn add(sums: &mut [f32], terms: &[f32]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += term;
    }
}

/// Sets what is negative to zero. On the bits, because a test would compile to slow masked stores.
#[inline(always)]
pub fn rectify(numbers: &mut [f32]) {
    for number in numbers {
        *number = f32::from_bits((number.to_bits() as i32).max(0) as u32);
    }
}

#[cfg(test)]
mod tests {
    use super::super::grid::CELLS;
    use super::*;

    #[test]
    fn a_convolution_adds_up_neighbours_and_stops_at_the_edge() {
        let mut layer = Convolution::ZERO;
        (0..TAPS.len()).for_each(|tap| layer.weights[tap * CHANNELS][17] = 1.0);
        layer.bias[17] = -3.5;
        let [mut from, mut to]: [Plane; 2] = [[[0.0; CHANNELS]; _]; 2];
        (0..CELLS).for_each(|cell| from[place(cell)][0] = 1.0);
        for cpu in Instructions::available() {
            layer.convolve(cpu, &from, &mut to);
            // Two corners, two cells on edges and one inside.
            let sums = [0, 48, 13, 14, 8].map(|cell| to[place(cell)][17]);
            assert_eq!(sums, [0.0, 0.0, 0.5, 0.5, 1.5]);
        }
    }
}
