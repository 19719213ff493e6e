//! The arithmetic of the network.
//!
//! Each output adds up its inputs one by one, in order, and vectors only work on many outputs at
//! once. So every width of vector gives the same bits.

use crate::bots::pipedream::planner::board::each;
use crate::bots::simd::{Block, Instructions};

/// A row is this many blocks of 16 numbers.
pub const BLOCKS: usize = 4;
pub const CHANNELS: usize = 16 * BLOCKS;

/// The numbers that the network keeps for one node.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Row(pub [f32; CHANNELS]);

impl Row {
    pub const ZERO: Self = Row([0.0; CHANNELS]);

    /// The parts end to end, and then zeros.
    #[inline(always)]
    pub fn of<const PARTS: usize>(parts: [&[f32]; PARTS]) -> Self {
        let (mut row, mut end) = (Row::ZERO, 0);
        for part in parts {
            row.0[end..end + part.len()].copy_from_slice(part);
            end += part.len();
        }
        row
    }

    /// Adds each block of `terms`, times its own scale.
    #[inline(always)]
    pub fn add_blocks(&mut self, cpu: Instructions, terms: &Row, scales: [f32; BLOCKS]) {
        let sums: &mut [Block] = self.0.as_chunks_mut().0;
        for block in 0..BLOCKS {
            cpu.add_scaled(
                &mut sums[block],
                &terms.0.as_chunks().0[block],
                scales[block],
            );
        }
    }

    #[inline(always)]
    pub fn add_scaled(&mut self, cpu: Instructions, terms: &Row, scale: f32) {
        self.add_blocks(cpu, terms, [scale; BLOCKS]);
    }

    /// A bit for each channel that is not zero.
    #[inline(always)]
    pub fn live(&self, cpu: Instructions) -> u64 {
        let mut live = 0;
        for (block, numbers) in self.0.as_chunks().0.iter().enumerate() {
            live |= cpu.nonzero(numbers) << (16 * block);
        }
        live
    }

    /// Raises each channel to that of `other`, if that is greater. On the bits, because a test
    /// would compile to slow masked stores; so `other` must not be negative.
    #[inline(always)]
    pub fn raise_to(&mut self, other: &Row) {
        for (number, other) in self.0.iter_mut().zip(&other.0) {
            *number = f32::from_bits((number.to_bits() as i32).max(other.to_bits() as i32) as u32);
        }
    }

    /// ReLU: zeros in place of the negative numbers.
    #[inline(always)]
    pub fn positive(&self) -> Row {
        let mut row = *self;
        row.raise_to(&Row::ZERO);
        row
    }
}

#[derive(Clone)]
pub struct Layer {
    /// A row for each input.
    pub weights: [Row; CHANNELS],
    pub bias: Row,
}

impl Layer {
    pub const ZERO: Self = Layer {
        weights: [Row::ZERO; CHANNELS],
        bias: Row::ZERO,
    };

    /// Adds the layer's outputs to `sums`. Most inputs are zero, and those cost nothing.
    #[inline(always)]
    pub fn add_to(&self, cpu: Instructions, sums: &mut Row, inputs: &Row) {
        let mut held = *sums;
        held.add_scaled(cpu, &self.bias, 1.0);
        for input in each(inputs.live(cpu)).map(|input| input % CHANNELS) {
            held.add_scaled(cpu, &self.weights[input], inputs.0[input]);
        }
        *sums = held;
    }

    pub fn rows(&mut self) -> impl Iterator<Item = &mut Row> {
        self.weights.iter_mut().chain([&mut self.bias])
    }
}

/// Passes each block of a row to another row, at its own strength.
#[derive(Clone, Copy)]
pub struct Link {
    pub from: u16,
    pub to: u16,
    pub strengths: [f32; BLOCKS],
}

#[inline(always)]
pub fn blank(tensor: &mut Vec<Row>, rows: usize) {
    tensor.clear();
    tensor.resize(rows, Row::ZERO);
}

/// Adds what `layer` makes of each row of `inputs` to that row of `sums`.
#[inline(always)]
pub fn project(cpu: Instructions, layer: &Layer, sums: &mut [Row], inputs: &[Row]) {
    for (sums, inputs) in sums.iter_mut().zip(inputs) {
        layer.add_to(cpu, sums, inputs);
    }
}

/// Adds `rows` to `sums` along the `links`, times `scale`.
#[inline(always)]
pub fn send(cpu: Instructions, links: &[Link], scale: f32, sums: &mut [Row], rows: &[Row]) {
    for link in links {
        let strengths = link.strengths.map(|strength| scale * strength);
        sums[usize::from(link.to)].add_blocks(cpu, &rows[usize::from(link.from)], strengths);
    }
}

/// The same, against the links.
#[inline(always)]
pub fn collect(cpu: Instructions, links: &[Link], scale: f32, sums: &mut [Row], rows: &[Row]) {
    for link in links {
        let strengths = link.strengths.map(|strength| scale * strength);
        sums[usize::from(link.from)].add_blocks(cpu, &rows[usize::from(link.to)], strengths);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layer_adds_its_bias_and_each_input_times_its_weights() {
        let mut layer = Layer::ZERO;
        (layer.weights[3].0[17], layer.weights[63].0[17]) = (2.0, 5.0);
        layer.bias.0[17] = -0.5;
        let mut inputs = Row::ZERO;
        (inputs.0[3], inputs.0[63]) = (-1.0, 3.0);
        for (_, cpu) in Instructions::available() {
            let mut sums = Row([1.0; CHANNELS]);
            layer.add_to(cpu, &mut sums, &inputs);
            assert_eq!(sums.0[16..19], [1.0, 13.5, 1.0]);
            assert_eq!(inputs.live(cpu), 1 << 3 | 1 << 63);
        }
    }
}
