//! Backpropagation: how each weight of the network bears on the errors of its outputs.

use crate::planner::grid::{CELLS, TILES, WIDTH};
use crate::planner::layers::{
    CHANNELS, Channels, Layer, Plane, STRIDE, TAPS, add, add_products, add_scaled, place, row_mut,
    row_of,
};
use crate::planner::network::{
    Activity, CELL_PART, CONTEXT, CONVOLUTIONS, Network, OUTPUTS, TILE_PART,
};
use crate::planner::vector::Instructions;

/// Where the peaks start in a summary.
const PEAKS: usize = CONTEXT + 2 * CHANNELS;

/// The slope of the loss by each of the network's outputs on one position.
#[derive(Default)]
pub struct Errors {
    pub outputs: [f32; OUTPUTS],
    pub luck: [[f32; 2]; TILES],
    /// Cells, each with the errors of its hints.
    pub hints: Vec<(usize, [f32; TILES])>,
}

/// Sums the slopes of the loss by each weight, over many positions.
#[repr(C, align(64))]
pub struct Gradient {
    /// The slopes by each plane of cells.
    planes: [Plane; CONVOLUTIONS + 1],
    /// The weights of each convolution and tap, transposed.
    backwards: [[[Channels; CHANNELS]; TAPS.len()]; CONVOLUTIONS],
    pub sums: Box<Network>,
}

impl Gradient {
    pub fn new(network: &Network) -> Box<Self> {
        use std::array::from_fn;
        Box::new(Gradient {
            planes: [[[0.0; CHANNELS]; _]; _],
            backwards: network.convolutions.each_ref().map(|layer| {
                from_fn(|tap| {
                    from_fn(|to| from_fn(|from| layer.weights[tap * CHANNELS + from][to]))
                })
            }),
            sums: Network::blank(),
        })
    }

    #[inline(always)]
    pub fn add(&mut self, cpu: Instructions, network: &Network, it: &Activity, errors: &Errors) {
        let sums = &mut self.sums;
        let hidden = back(
            cpu,
            &network.verdict,
            &mut sums.verdict,
            &it.hidden,
            &errors.outputs,
        );
        let summary = back(cpu, &network.hidden, &mut sums.hidden, &it.summary, &hidden);
        let part = |first: usize, part: f32| std::array::from_fn(|at| part * summary[first + at]);

        let mut context: [f32; CONTEXT] = std::array::from_fn(|at| summary[at]);
        let tiles = self.add_tiles(cpu, network, it, part(CONTEXT, TILE_PART), errors);
        let cells = self.add_cells(
            cpu,
            network,
            it,
            part(CONTEXT + CHANNELS, CELL_PART),
            part(PEAKS, 1.0),
            errors,
        );
        let sums = &mut self.sums;
        add(
            &mut context,
            &back(
                cpu,
                &network.tile_context,
                &mut sums.tile_context,
                &it.context,
                &tiles,
            ),
        );
        add(
            &mut context,
            &back(
                cpu,
                &network.cell_context,
                &mut sums.cell_context,
                &it.context,
                &cells,
            ),
        );
        for (weights, &input) in sums.context.weights.iter_mut().zip(&it.inputs.board) {
            add_scaled(cpu, weights, &context, input);
        }
        add(&mut sums.context.bias, &context);
    }

    /// Returns the slopes by what the context adds to every tile.
    #[inline(always)]
    fn add_tiles(
        &mut self,
        cpu: Instructions,
        network: &Network,
        it: &Activity,
        summed: Channels,
        errors: &Errors,
    ) -> Channels {
        let (sums, [first, second]) = (&mut self.sums, &it.tiles);
        let (mut slopes, mut all) = ([[0.0; CHANNELS]; TILES], [0.0; CHANNELS]);
        for tile in 0..TILES {
            let mut later = back(
                cpu,
                &network.luck,
                &mut sums.luck,
                &second[tile],
                &errors.luck[tile],
            );
            add(&mut later, &summed);
            mask(&mut later, &second[tile]);
            slopes[tile] = back(
                cpu,
                &network.tile_second,
                &mut sums.tile_second,
                &first[tile],
                &later,
            );
            add(&mut all, &slopes[tile]);
        }
        add_outer_products(cpu, &mut sums.tile_first.weights, &it.inputs.tiles, &slopes);
        all
    }

    /// Returns the slopes by what the context adds to every cell.
    #[inline(always)]
    fn add_cells(
        &mut self,
        cpu: Instructions,
        network: &Network,
        it: &Activity,
        summed: Channels,
        peaked: Channels,
        errors: &Errors,
    ) -> Channels {
        let sums = &mut self.sums;
        let (last, channels) = (&mut self.planes[CONVOLUTIONS], &it.cells[CONVOLUTIONS]);
        for (slopes, channels) in last.iter_mut().zip(channels) {
            for at in 0..CHANNELS {
                let is_peak = channels[at] == it.summary[PEAKS + at];
                slopes[at] = summed[at] + peaked[at] * f32::from(is_peak);
            }
        }
        for (cell, errors) in &errors.hints {
            let slopes = back(
                cpu,
                &network.hint,
                &mut sums.hint,
                &channels[place(*cell)],
                errors,
            );
            add(&mut last[place(*cell)], &slopes);
        }
        mask(last.as_flattened_mut(), channels.as_flattened());

        for depth in (0..CONVOLUTIONS).rev() {
            let (earlier, later) = self.planes.split_at_mut(depth + 1);
            let (earlier, later) = (&mut earlier[depth], &later[0]);
            let (layer, inner) = (
                &mut sums.convolutions[depth],
                &later[STRIDE..STRIDE * (WIDTH + 1)],
            );
            for (&tap, weights) in TAPS.iter().zip(layer.weights.as_chunks_mut::<CHANNELS>().0) {
                add_outer_products(cpu, weights, &it.cells[depth][tap..], inner);
            }
            inner.iter().for_each(|slopes| add(&mut layer.bias, slopes));
            for y in 0..WIDTH {
                let row = row_mut(earlier, STRIDE * (y + 1));
                *row = [[0.0; CHANNELS]; WIDTH];
                for (tap, weights) in TAPS.iter().zip(&self.backwards[depth]) {
                    add_products(cpu, row, row_of(later, STRIDE * (y + 2) - tap), weights);
                }
            }
            mask(earlier.as_flattened_mut(), it.cells[depth].as_flattened());
        }

        let (mut slopes, mut all) = ([[0.0; CHANNELS]; CELLS], [0.0; CHANNELS]);
        for (cell, slopes) in slopes.iter_mut().enumerate() {
            *slopes = self.planes[0][place(cell)];
            add(&mut sums.cell_place.weights[cell], slopes);
            add(&mut all, slopes);
        }
        add_outer_products(cpu, &mut sums.cell_first.weights, &it.inputs.cells, &slopes);
        all
    }
}

/// Adds a layer's slopes to `sums`, and returns the slopes by its inputs, which were rectified.
#[inline(always)]
fn back<const IN: usize, const OUT: usize>(
    cpu: Instructions,
    layer: &Layer<IN, OUT>,
    sums: &mut Layer<IN, OUT>,
    inputs: &[f32; IN],
    slopes: &[f32; OUT],
) -> [f32; IN] {
    add(&mut sums.bias, slopes);
    let (mut earlier, mut live, mut count) = ([0.0; IN], [0; IN], 0);
    for (index, &input) in inputs.iter().enumerate() {
        live[count] = index;
        count += usize::from(input > 0.0);
    }
    for &index in &live[..count] {
        add_scaled(cpu, &mut sums.weights[index], slopes, inputs[index]);
        earlier[index] = dot(&layer.weights[index], slopes);
    }
    earlier
}

/// Eight running sums fix the order of additions, whatever the width of the vectors.
#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    let [a, b, c, d] = std::array::from_fn(|lane| sums[lane] + sums[lane + 4]);
    (a + c) + (b + d) + rest
}

/// Nothing passes back through a channel that was rectified to zero.
#[inline(always)]
fn mask(slopes: &mut [f32], channels: &[f32]) {
    for (slope, &channel) in slopes.iter_mut().zip(channels) {
        *slope *= f32::from(channel > 0.0);
    }
}

/// Adds to `sums` the product of each row of `inputs`, as a column, and that row of `slopes`.
#[inline(always)]
fn add_outer_products<const IN: usize>(
    cpu: Instructions,
    sums: &mut [Channels; IN],
    inputs: &[[f32; IN]],
    slopes: &[Channels],
) {
    // Two rows of sums, and one of slopes, fit in the registers of AVX2.
    const BLOCK: usize = 2;
    let (blocks, rest) = sums.as_chunks_mut::<BLOCK>();
    for (block, sums) in blocks.iter_mut().enumerate() {
        let mut held = *sums;
        for (inputs, slopes) in inputs.iter().zip(slopes) {
            for (held, &input) in held.iter_mut().zip(&inputs.as_chunks::<BLOCK>().0[block]) {
                add_scaled(cpu, held, slopes, input);
            }
        }
        *sums = held;
    }
    for (sums, index) in rest.iter_mut().zip(IN - IN % BLOCK..) {
        for (inputs, slopes) in inputs.iter().zip(slopes) {
            add_scaled(cpu, sums, slopes, inputs[index]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::planner::network::{SCALINGS, TUNED};
    use crate::practice;

    #[test]
    fn the_gradient_foretells_what_a_small_change_does() {
        let cpu = Instructions::fastest();
        let record = practice::play(&TUNED, 1001);
        let errors = Errors {
            outputs: [1.0, -0.5, 0.25],
            luck: [0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0].map(|error| [error, 0.0]),
            hints: vec![(9, [1.0; TILES])],
        };
        let mut activity = Activity::new();
        let loss = |network: &Network, it: &mut Activity| {
            record.lessons[12].sight.describe(false, &mut it.inputs);
            network.run(cpu, it);
            dot(&it.outputs, &errors.outputs)
                + network.luck.apply(cpu, &it.tiles[1][1])[0]
                + network.hints(cpu, it, 9).iter().sum::<f32>()
        };
        let before = loss(&TUNED, &mut activity);
        let mut gradient = Gradient::new(&TUNED);
        gradient.add(cpu, &TUNED, &activity, &errors);

        const RISE: f32 = 0.005;
        for (layer, [slopes, _]) in gradient.sums.parts().enumerate().skip(SCALINGS) {
            let mut changed = TUNED.clone();
            let [weights, _] = changed.parts().nth(layer).unwrap();
            let step = RISE / dot(slopes, slopes);
            for (weight, slope) in weights.iter_mut().zip(slopes) {
                *weight += step * *slope;
            }
            let rise = loss(&changed, &mut activity) - before;
            assert!((rise / RISE - 1.0).abs() < 0.15, "{rise} in layer {layer}");
        }
    }
}
