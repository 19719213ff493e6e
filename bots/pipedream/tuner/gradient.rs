//! Backpropagation: how each weight of the network bears on the errors of its outputs.

use tilejudge::bots::pipedream::planner::board::each;
use tilejudge::bots::pipedream::planner::network::{
    ARCHITECTURE, Activations, Aggregation, CHANNELS, INPUTS, KINDS, Layer, Message, Network,
    Output, Relation, Row, blank, collect, project, send,
};
use tilejudge::bots::simd::Instructions;

use crate::optimiser::transpose;

/// Sums the slopes of the loss by each weight, over many positions.
pub struct Gradient {
    /// The slopes by each kind's outputs, and by its running sums.
    outputs: [Vec<Row>; KINDS.len()],
    running: [Vec<Row>; KINDS.len()],
    /// The slopes by each tensor. Those of the inputs have no rows, so nothing is worked out for
    /// them.
    tensors: Vec<Vec<Row>>,
    /// The slopes by the rows halfway through a message.
    halfway: Vec<Row>,
    /// The network's layers, transposed and without bias.
    backwards: Vec<Layer>,
    pub sums: Vec<Layer>,
}

impl Gradient {
    pub fn new() -> Self {
        Gradient {
            outputs: Default::default(),
            running: Default::default(),
            tensors: vec![Vec::new(); INPUTS.len() + ARCHITECTURE.stages.len()],
            halfway: Vec::new(),
            backwards: vec![Layer::ZERO; ARCHITECTURE.layers],
            sums: vec![Layer::ZERO; ARCHITECTURE.layers],
        }
    }

    /// Starts new sums, for a network that may have changed.
    pub fn restart(&mut self, network: &Network) {
        self.sums.fill(Layer::ZERO);
        for (backward, layer) in self.backwards.iter_mut().zip(&network.layers) {
            transpose(&layer.weights, &mut backward.weights);
        }
    }

    /// Sets all slopes to zero, in the shape of `activations`.
    #[inline(always)]
    pub fn prepare(&mut self, activations: &Activations) {
        for kind in KINDS {
            blank(
                &mut self.outputs[kind as usize],
                activations.graph.count(kind),
            );
            blank(
                &mut self.running[kind as usize],
                activations.graph.count(kind),
            );
        }
        let tensors = self.tensors.iter_mut().zip(&activations.tensors);
        for (slopes, tensor) in tensors.skip(INPUTS.len()) {
            blank(slopes, tensor.len());
        }
    }

    /// Sets the slope by the channel of `output` in one row.
    #[inline(always)]
    pub fn set_slope(&mut self, output: Output, row: usize, slope: f32) {
        self.outputs[output.kind as usize][row].0[output.channel] = slope;
    }

    /// Backpropagates the slopes that were set since `prepare`.
    #[inline(always)]
    pub fn add(&mut self, cpu: Instructions, it: &Activations) {
        for (&(tensor, layer), slopes) in ARCHITECTURE.heads.iter().zip(&self.outputs) {
            add_outer_products(cpu, &mut self.sums[layer], &it.tensors[tensor], slopes);
            project(
                cpu,
                &self.backwards[layer],
                &mut self.tensors[tensor],
                slopes,
            );
        }
        for (index, stage) in ARCHITECTURE.stages.iter().enumerate().rev() {
            let number = INPUTS.len() + index;
            let mut running = std::mem::take(&mut self.running[stage.kind as usize]);
            let rows = self.tensors[number].iter().zip(&it.tensors[number]);
            for (sums, (slopes, row)) in running.iter_mut().zip(rows) {
                // Nothing passes back through a channel that was set to zero.
                add_where(sums, slopes, |at| row.0[at] > 0.0);
            }
            for message in &stage.messages {
                self.pass_back(cpu, it, message, &running);
            }
            self.running[stage.kind as usize] = running;
        }
    }

    #[inline(always)]
    fn pass_back(
        &mut self,
        cpu: Instructions,
        it: &Activations,
        message: &Message,
        slopes: &[Row],
    ) {
        let (sums, backward) = (
            &mut self.sums[message.layer],
            &self.backwards[message.layer],
        );
        let (source, earlier) = (
            &it.tensors[message.tensor],
            &mut self.tensors[message.tensor],
        );
        let (collected, halfway) = (&it.collected[message.layer], &mut self.halfway);
        match message.aggregation {
            Aggregation::Own => {
                add_outer_products(cpu, sums, source, slopes);
                project(cpu, backward, earlier, slopes);
            }
            Aggregation::Send(relation) => {
                blank(halfway, source.len());
                collect(cpu, it.graph.links(relation), 1.0, halfway, slopes);
                add_outer_products(cpu, sums, source, halfway);
                project(cpu, backward, earlier, halfway);
            }
            Aggregation::Collect(..) | Aggregation::MaxPool => {
                add_outer_products(cpu, sums, collected, slopes);
                if earlier.is_empty() {
                    return;
                }
                blank(halfway, slopes.len());
                project(cpu, backward, halfway, slopes);
                if let Aggregation::Collect(relation, scale) = message.aggregation {
                    return send(cpu, it.graph.links(relation), scale, earlier, halfway);
                }
                for link in it.graph.links(Relation::BoardCell) {
                    let (board, cell) = (usize::from(link.from), usize::from(link.to));
                    let (peaks, row) = (&collected[board].0, &source[cell].0);
                    add_where(&mut earlier[cell], &halfway[board], |at| {
                        row[at] == peaks[at]
                    });
                }
            }
        }
    }
}

#[inline(always)]
fn add_where(sums: &mut Row, terms: &Row, holds: impl Fn(usize) -> bool) {
    for (at, sum) in sums.0.iter_mut().enumerate() {
        *sum += terms.0[at] * f32::from(holds(at));
    }
}

/// Adds to `sums` the product of each row of `inputs`, as a column, and that row of `slopes`.
#[inline(always)]
fn add_outer_products(cpu: Instructions, sums: &mut Layer, inputs: &[Row], slopes: &[Row]) {
    for (inputs, &slopes) in inputs.iter().zip(slopes) {
        sums.bias.add_scaled(cpu, &slopes, 1.0);
        for input in each(inputs.live(cpu)).map(|input| input % CHANNELS) {
            sums.weights[input].add_scaled(cpu, &slopes, inputs.0[input]);
        }
    }
}

#[cfg(test)]
mod tests {
    use tilejudge::bots::pipedream::planner::network::{CORRECTION, HINT, TUNED, WHOLE_LUCK};

    use super::*;
    use crate::optimiser::dot;
    use crate::self_play;

    #[test]
    fn the_gradient_foretells_what_a_small_change_does() {
        let (cpu, mut activations) = (Instructions::detect(), Activations::new());
        for sample in &self_play::play(&TUNED, 1001).samples[12..14] {
            activations.graph.add(&sample.observation);
        }
        let terms = [(CORRECTION, 1, 1.0), (WHOLE_LUCK, 3, -0.5), (HINT, 9, 0.25)];
        let loss = |network: &Network, it: &mut Activations| -> f32 {
            network.run(cpu, it);
            network.add_hints(cpu, it);
            let term = |(output, row, slope): (Output, usize, f32)| {
                slope * it.read(output, row) / output.unit
            };
            terms.map(term).iter().sum()
        };
        let before = loss(&TUNED, &mut activations);
        let mut gradient = Gradient::new();
        gradient.restart(&TUNED);
        gradient.prepare(&activations);
        for (output, row, slope) in terms {
            gradient.set_slope(output, row, slope);
        }
        gradient.add(cpu, &activations);

        const RISE: f32 = 0.0005;
        for (layer, slopes) in gradient.sums.iter_mut().enumerate() {
            let step = RISE / slopes.rows().map(|row| dot(row, row)).sum::<f32>();
            let mut changed = TUNED.clone();
            for (weights, slopes) in changed.layers[layer].rows().zip(slopes.rows()) {
                weights.add_scaled(cpu, slopes, step);
            }
            let rise = loss(&changed, &mut activations) - before;
            assert!((rise / RISE - 1.0).abs() < 0.15, "{rise} in layer {layer}");
        }
    }
}
