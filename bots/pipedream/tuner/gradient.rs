//! Backpropagation: how each weight of the network bears on the errors of its outputs.

use crate::optimiser::transpose;
use crate::planner::graph::{INPUTS, KINDS, Relation};
use crate::planner::grid::each;
use crate::planner::layers::{CHANNELS, Layer, Row, blank, collect, project, send};
use crate::planner::network::{Activity, Network, Output};
use crate::planner::vector::Instructions;
use crate::planner::wiring::{Message, WIRING, Way};

/// Sums the slopes of the loss by each weight, over many positions.
pub struct Gradient {
    /// The slopes by each kind's outputs, and by its running sums.
    outputs: [Vec<Row>; KINDS.len()],
    running: [Vec<Row>; KINDS.len()],
    /// The slopes by each sheet. Those of the inputs have no rows, so nothing is worked out for them.
    sheets: Vec<Vec<Row>>,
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
            sheets: vec![Vec::new(); INPUTS.len() + WIRING.stages.len()],
            halfway: Vec::new(),
            backwards: vec![Layer::ZERO; WIRING.layers],
            sums: vec![Layer::ZERO; WIRING.layers],
        }
    }

    /// Starts new sums, for a network that may have changed.
    pub fn restart(&mut self, network: &Network) {
        self.sums.fill(Layer::ZERO);
        for (backward, layer) in self.backwards.iter_mut().zip(&network.layers) {
            transpose(&layer.weights, &mut backward.weights);
        }
    }

    /// Sets all slopes to zero, in the shape of `activity`.
    #[inline(always)]
    pub fn prepare(&mut self, activity: &Activity) {
        for kind in KINDS {
            blank(&mut self.outputs[kind as usize], activity.graph.count(kind));
            blank(&mut self.running[kind as usize], activity.graph.count(kind));
        }
        let sheets = self.sheets.iter_mut().zip(&activity.sheets);
        for (slopes, sheet) in sheets.skip(INPUTS.len()) {
            blank(slopes, sheet.len());
        }
    }

    /// Sets the slope by the channel of `output` in one row.
    #[inline(always)]
    pub fn blame(&mut self, output: Output, row: usize, slope: f32) {
        self.outputs[output.kind as usize][row].0[output.channel] = slope;
    }

    /// Adds what follows from the blame since `prepare`.
    #[inline(always)]
    pub fn add(&mut self, cpu: Instructions, it: &Activity) {
        for (&(sheet, layer), slopes) in WIRING.heads.iter().zip(&self.outputs) {
            add_outer_products(cpu, &mut self.sums[layer], &it.sheets[sheet], slopes);
            project(cpu, &self.backwards[layer], &mut self.sheets[sheet], slopes);
        }
        for (index, stage) in WIRING.stages.iter().enumerate().rev() {
            let number = INPUTS.len() + index;
            let mut running = std::mem::take(&mut self.running[stage.kind as usize]);
            let rows = self.sheets[number].iter().zip(&it.sheets[number]);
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
    fn pass_back(&mut self, cpu: Instructions, it: &Activity, message: &Message, slopes: &[Row]) {
        let (sums, backward) = (
            &mut self.sums[message.layer],
            &self.backwards[message.layer],
        );
        let (source, earlier) = (&it.sheets[message.sheet], &mut self.sheets[message.sheet]);
        let (collected, halfway) = (&it.collected[message.layer], &mut self.halfway);
        match message.way {
            Way::Own => {
                add_outer_products(cpu, sums, source, slopes);
                project(cpu, backward, earlier, slopes);
            }
            Way::Send(relation) => {
                blank(halfway, source.len());
                collect(cpu, it.graph.links(relation), 1.0, halfway, slopes);
                add_outer_products(cpu, sums, source, halfway);
                project(cpu, backward, earlier, halfway);
            }
            Way::Collect(..) | Way::Peak => {
                add_outer_products(cpu, sums, collected, slopes);
                if earlier.is_empty() {
                    return;
                }
                blank(halfway, slopes.len());
                project(cpu, backward, halfway, slopes);
                if let Way::Collect(relation, scale) = message.way {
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
    use super::*;
    use crate::optimiser::dot;
    use crate::planner::network::{CORRECTION, HINT, TUNED, WHOLE_LUCK};
    use crate::practice;

    #[test]
    fn the_gradient_foretells_what_a_small_change_does() {
        let (cpu, mut activity) = (Instructions::fastest(), Activity::new());
        for lesson in &practice::play(&TUNED, 1001).lessons[12..14] {
            activity.graph.add(&lesson.sight);
        }
        let terms = [(CORRECTION, 1, 1.0), (WHOLE_LUCK, 3, -0.5), (HINT, 9, 0.25)];
        let loss = |network: &Network, it: &mut Activity| -> f32 {
            network.run(cpu, it);
            network.add_hints(cpu, it);
            let term = |(output, row, slope): (Output, usize, f32)| {
                slope * it.read(output, row) / output.unit
            };
            terms.map(term).iter().sum()
        };
        let before = loss(&TUNED, &mut activity);
        let mut gradient = Gradient::new();
        gradient.restart(&TUNED);
        gradient.prepare(&activity);
        for (output, row, slope) in terms {
            gradient.blame(output, row, slope);
        }
        gradient.add(cpu, &activity);

        const RISE: f32 = 0.0005;
        for (layer, slopes) in gradient.sums.iter_mut().enumerate() {
            let step = RISE / slopes.rows().map(|row| dot(row, row)).sum::<f32>();
            let mut changed = TUNED.clone();
            for (weights, slopes) in changed.layers[layer].rows().zip(slopes.rows()) {
                weights.add_scaled(cpu, slopes, step);
            }
            let rise = loss(&changed, &mut activity) - before;
            assert!((rise / RISE - 1.0).abs() < 0.15, "{rise} in layer {layer}");
        }
    }
}
