//! The network that learning starts from: random hidden layers, and outputs of zero.

use std::array::from_fn;

use tilejudge::bots::pipedream::planner::network::{
    ARCHITECTURE, Aggregation, CHANNELS, Graph, INPUTS, Network, Row, Scaling,
};
use tilejudge::bots::random::Rng;

use crate::self_play::GameRecord;

/// The `records` set the scaling of the inputs.
pub fn network(records: &[GameRecord], rng: &mut Rng) -> Network {
    let mut it = Network::blank();
    let (mut graph, mut inputs) = (Graph::new(), INPUTS.map(|_| Vec::new()));
    for sample in records.iter().flat_map(|record| &record.samples) {
        graph.clear();
        graph.add(&sample.observation);
        for (all, rows) in inputs.iter_mut().zip(&graph.inputs) {
            all.extend(rows);
        }
    }
    it.scalings = from_fn(|tensor| scaling(&inputs[tensor]));

    for stage in &ARCHITECTURE.stages {
        for message in &stage.messages {
            // Small weights add little noise, which learning would first have to undo.
            let size = match message.aggregation {
                Aggregation::Own if message.tensor < INPUTS.len() => 0.3,
                _ => 0.1,
            };
            for weight in (it.layers[message.layer].weights.iter_mut()).flat_map(|row| &mut row.0) {
                *weight = (2.0 * rng.fraction() - 1.0) * size * (3.0 / CHANNELS as f32).sqrt();
            }
        }
    }
    it
}

fn scaling(rows: &[Row]) -> Scaling {
    let average =
        |number: &dyn Fn(&Row) -> f32| rows.iter().map(number).sum::<f32>() / rows.len() as f32;
    let mean = Row(from_fn(|at| average(&|row| row.0[at])));
    let variance = |at: usize| average(&|row| (row.0[at] - mean.0[at]) * (row.0[at] - mean.0[at]));
    Scaling {
        mean,
        factor: Row(from_fn(|at| 1.0 / (variance(at) + 0.01).sqrt())),
    }
}
