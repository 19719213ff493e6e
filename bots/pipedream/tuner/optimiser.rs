//! Moves the weights down the gradient, by the method called SOAP: Adam, along the principal axes
//! of each layer's gradients. It needs far fewer steps than Adam alone.

use tilejudge::bots::pipedream::planner::network::{ARCHITECTURE, CHANNELS, Layer, Row};
use tilejudge::bots::simd::Instructions;

/// What is left, after each step, of the mean gradient and of its mean squares.
const MOMENTUM: f32 = 0.9;
const MEMORY: f32 = 0.995;
/// The same for the covariances, which see every fourth gradient, but as the part that is new.
const FRESHNESS: f32 = 0.02;
/// How hard each weight is drawn towards zero.
const DECAY: f32 = 0.02;
/// The steps after which the axes are brought up to date.
const AXES_PERIOD: u32 = 40;

type Matrix = [Row; CHANNELS];

fn diagonal(number: f32) -> Matrix {
    std::array::from_fn(|row| {
        Row(std::array::from_fn(|column| {
            number * f32::from(row == column)
        }))
    })
}

#[inline(always)]
pub fn transpose(matrix: &Matrix, into: &mut Matrix) {
    for (row, numbers) in matrix.iter().enumerate() {
        for (column, &number) in numbers.0.iter().enumerate() {
            into[column].0[row] = number;
        }
    }
}

#[inline(always)]
fn product(cpu: Instructions, left: &Matrix, right: &Matrix) -> Matrix {
    let mut rows = [Row::ZERO; CHANNELS];
    for (sums, scales) in rows.iter_mut().zip(left) {
        let mut held = Row::ZERO;
        for (terms, &scale) in right.iter().zip(&scales.0) {
            held.add_scaled(cpu, terms, scale);
        }
        *sums = held;
    }
    rows
}

/// Eight running sums fix the order of additions, whatever the width of the vectors.
#[inline(always)]
pub fn dot(a: &Row, b: &Row) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.0.as_chunks::<8>().0.iter().zip(b.0.as_chunks::<8>().0) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let [a, b, c, d] = std::array::from_fn(|lane| sums[lane] + sums[lane + 4]);
    (a + c) + (b + d)
}

/// The principal axes of the gradients, on the side of a layer's inputs or of its outputs.
struct Axes {
    covariance: Matrix,
    /// An axis a row, and the same with an axis a column.
    rows: Matrix,
    columns: Matrix,
}

impl Axes {
    fn new() -> Self {
        Axes {
            covariance: diagonal(0.0),
            rows: diagonal(1.0),
            columns: diagonal(1.0),
        }
    }

    #[inline(always)]
    fn see(&mut self, products: &Matrix) {
        for (means, products) in self.covariance.iter_mut().zip(products) {
            for (mean, product) in means.0.iter_mut().zip(&products.0) {
                *mean = flushed(*mean + FRESHNESS * (product - *mean));
            }
        }
    }

    /// One step of the power method, with Gram-Schmidt to keep the axes square to each other.
    #[inline(always)]
    fn update(&mut self, cpu: Instructions) {
        let trace: f32 = (0..CHANNELS).map(|at| self.covariance[at].0[at]).sum();
        let turned = product(cpu, &self.rows, &self.covariance);
        for (row, turned) in turned.iter().enumerate() {
            // A little of the old axis keeps those along which there is no gradient.
            let mut axis = Row::ZERO;
            axis.add_scaled(cpu, turned, 1.0 / (trace + 1e-20));
            axis.add_scaled(cpu, &self.rows[row], 1e-5);
            // Twice, because once leaves rounding errors as large as the smallest axes.
            for other in self.rows[..row].iter().chain(&self.rows[..row]) {
                axis.add_scaled(cpu, other, -dot(&axis, other));
            }
            let length = dot(&axis, &axis).sqrt();
            self.rows[row] = Row(axis.0.map(|number| flushed(number / length)));
        }
        transpose(&self.rows, &mut self.columns);
    }
}

/// Adam's state for one row of weights.
#[derive(Clone, Copy)]
struct Moments {
    means: Row,
    squares: Row,
}

impl Moments {
    /// Turns the `slopes` of step number `steps` into its direction.
    #[inline(always)]
    fn steer(&mut self, slopes: &mut Row, steps: u32) {
        let fresh = (1.0 - MEMORY).max(1.0 / steps as f32);
        let moments = self.means.0.iter_mut().zip(&mut self.squares.0);
        for (slope, (mean, square)) in slopes.0.iter_mut().zip(moments) {
            *mean = flushed(*mean + (1.0 - MOMENTUM) * (*slope - *mean));
            *square += fresh * (*slope * *slope + 1e-8 - *square);
            // Clipped, because the mean square is out of date for an axis that has just turned.
            *slope = (*mean / square.sqrt()).clamp(-1.0, 1.0);
        }
    }
}

/// The state for one layer. The moments of its weights are along the axes, and its bias has none.
struct LayerState {
    inputs: Axes,
    outputs: Axes,
    weights: [Moments; CHANNELS],
    bias: Moments,
}

impl LayerState {
    #[inline(always)]
    fn onto_axes(&self, cpu: Instructions, matrix: &Matrix) -> Matrix {
        product(
            cpu,
            &product(cpu, &self.inputs.rows, matrix),
            &self.outputs.columns,
        )
    }

    #[inline(always)]
    fn off_axes(&self, cpu: Instructions, matrix: &Matrix) -> Matrix {
        product(
            cpu,
            &product(cpu, &self.inputs.columns, matrix),
            &self.outputs.rows,
        )
    }

    /// Turns the `gradient` of step number `steps` into its direction.
    #[inline(always)]
    fn steer(&mut self, cpu: Instructions, gradient: &mut Layer, steps: u32) {
        let is_early = steps < AXES_PERIOD;
        if is_early || steps.is_multiple_of(4) {
            let mut transposed = [Row::ZERO; CHANNELS];
            transpose(&gradient.weights, &mut transposed);
            self.inputs
                .see(&product(cpu, &gradient.weights, &transposed));
            self.outputs
                .see(&product(cpu, &transposed, &gradient.weights));
        }
        if is_early || steps.is_multiple_of(AXES_PERIOD) {
            let means = self.off_axes(cpu, &self.weights.map(|it| it.means));
            self.inputs.update(cpu);
            self.outputs.update(cpu);
            let means = self.onto_axes(cpu, &means);
            for (moments, means) in self.weights.iter_mut().zip(means) {
                moments.means = means;
            }
        }
        let mut along = self.onto_axes(cpu, &gradient.weights);
        for (moments, slopes) in self.weights.iter_mut().zip(&mut along) {
            moments.steer(slopes, steps);
        }
        gradient.weights = self.off_axes(cpu, &along);
        self.bias.steer(&mut gradient.bias, steps);
    }
}

/// A number that only ever shrinks would become subnormal, and slow.
#[inline(always)]
pub fn flushed(number: f32) -> f32 {
    if number.abs() < 1e-12 { 0.0 } else { number }
}

pub struct Optimiser {
    states: Vec<LayerState>,
    pub steps: u32,
}

impl Optimiser {
    pub fn new() -> Self {
        let (means, squares) = (Row::ZERO, Row::ZERO);
        let state = |_| LayerState {
            inputs: Axes::new(),
            outputs: Axes::new(),
            weights: [Moments { means, squares }; CHANNELS],
            bias: Moments { means, squares },
        };
        Optimiser {
            states: (0..ARCHITECTURE.layers).map(state).collect(),
            steps: 0,
        }
    }

    #[inline(always)]
    pub fn step(
        &mut self,
        cpu: Instructions,
        layers: &mut [Layer],
        gradient: &mut [Layer],
        rate: f32,
    ) {
        self.steps += 1;
        for ((layer, gradient), state) in layers.iter_mut().zip(gradient).zip(&mut self.states) {
            state.steer(cpu, gradient, self.steps);
            for (weights, slopes) in layer.rows().zip(gradient.rows()) {
                for (weight, slope) in weights.0.iter_mut().zip(&slopes.0) {
                    *weight = flushed(*weight - rate * (slope + DECAY * *weight));
                }
            }
        }
    }
}
