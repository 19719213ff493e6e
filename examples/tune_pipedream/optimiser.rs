//! Moves the weights down the gradient, by the method called SOAP: Adam, along the principal axes
//! of each layer's gradients. It needs far fewer steps than Adam alone.

use crate::gradient::dot;
use crate::planner::layers::add_scaled;
use crate::planner::network::{Network, SCALINGS};
use crate::planner::vector::Instructions;

/// What is left, after each step, of the mean gradient and of its mean squares.
const MOMENTUM: f32 = 0.9;
const MEMORY: f32 = 0.995;
/// The same for the covariances, which see every fourth gradient, but as the part that is new.
const FRESHNESS: f32 = 0.02;
/// How hard each weight is drawn towards zero.
const DECAY: f32 = 0.03;
/// The steps after which the axes are brought up to date.
const AXES_PERIOD: u32 = 40;

struct Matrix {
    width: usize,
    numbers: Vec<f32>,
}

impl Matrix {
    fn new(height: usize, width: usize, number: impl Fn(usize, usize) -> f32) -> Self {
        let places = (0..height).flat_map(|row| (0..width).map(move |column| (row, column)));
        let mut numbers = Vec::with_capacity(height * width);
        places.for_each(|(row, column)| numbers.push(number(row, column)));
        Matrix { width, numbers }
    }

    fn height(&self) -> usize {
        self.numbers.len() / self.width
    }

    fn transposed(&self) -> Self {
        Matrix::new(self.width, self.height(), |row, column| {
            self.numbers[column * self.width + row]
        })
    }

    #[inline(always)]
    fn times(&self, cpu: Instructions, other: &Matrix) -> Self {
        let mut numbers = vec![0.0; self.height() * other.width];
        for (sums, row) in numbers
            .chunks_mut(other.width)
            .zip(self.numbers.chunks(self.width))
        {
            let (blocks, rest) = sums.as_chunks_mut::<32>();
            for (block, sums) in blocks.iter_mut().enumerate() {
                let mut held = [0.0; 32];
                for (&scale, terms) in row.iter().zip(other.numbers.chunks_exact(other.width)) {
                    add_scaled(cpu, &mut held, &terms.as_chunks().0[block], scale);
                }
                *sums = held;
            }
            for (sum, column) in rest.iter_mut().rev().zip((0..other.width).rev()) {
                let terms = other.numbers[column..].iter().step_by(other.width);
                *sum = row.iter().zip(terms).map(|(a, b)| a * b).sum();
            }
        }
        Matrix {
            width: other.width,
            numbers,
        }
    }
}

/// The principal axes of the gradients, on the side of a layer's inputs or of its outputs.
struct Axes {
    covariance: Matrix,
    /// An axis a row, and the same with an axis a column.
    rows: Matrix,
    columns: Matrix,
}

impl Axes {
    fn new(size: usize) -> Self {
        let diagonal = |number: f32| Matrix::new(size, size, |a, b| number * f32::from(a == b));
        Axes {
            covariance: diagonal(0.0),
            rows: diagonal(1.0),
            columns: diagonal(1.0),
        }
    }

    #[inline(always)]
    fn see(&mut self, products: &Matrix) {
        for (mean, product) in self.covariance.numbers.iter_mut().zip(&products.numbers) {
            *mean += FRESHNESS * (product - *mean);
        }
    }

    /// One step of the power method, with Gram-Schmidt to keep the axes square to each other.
    #[inline(always)]
    fn update(&mut self, cpu: Instructions) {
        let size = self.rows.width;
        let trace: f32 = self.covariance.numbers.iter().step_by(size + 1).sum();
        let mut rows = self.rows.times(cpu, &self.covariance);
        for (new, old) in rows.numbers.iter_mut().zip(&self.rows.numbers) {
            // A little of the old axis keeps those along which there is no gradient.
            *new = *new / (trace + 1e-20) + 1e-5 * old;
        }
        for row in 0..size {
            let (done, rest) = rows.numbers.split_at_mut(row * size);
            let axis = &mut rest[..size];
            // Twice, because once leaves rounding errors as large as the smallest axes.
            for other in done.chunks(size).chain(done.chunks(size)) {
                let shared = dot(axis, other);
                axis.iter_mut()
                    .zip(other)
                    .for_each(|(a, b)| *a -= shared * b);
            }
            let length = dot(axis, axis).sqrt();
            axis.iter_mut().for_each(|number| *number /= length);
        }
        (self.columns, self.rows) = (rows.transposed(), rows);
    }
}

/// The state for one layer, whose bias counts as one more row of weights.
struct Moments {
    inputs: Axes,
    outputs: Axes,
    /// Along the axes.
    mean: Matrix,
    squares: Vec<f32>,
}

impl Moments {
    #[inline(always)]
    fn onto_axes(&self, cpu: Instructions, matrix: &Matrix) -> Matrix {
        self.inputs
            .rows
            .times(cpu, matrix)
            .times(cpu, &self.outputs.columns)
    }

    #[inline(always)]
    fn off_axes(&self, cpu: Instructions, matrix: &Matrix) -> Matrix {
        self.inputs
            .columns
            .times(cpu, matrix)
            .times(cpu, &self.outputs.rows)
    }

    /// The direction for step number `steps`.
    #[inline(always)]
    fn direction(&mut self, cpu: Instructions, gradient: &Matrix, steps: u32) -> Matrix {
        let is_early = steps < AXES_PERIOD;
        if is_early || steps.is_multiple_of(4) {
            let transposed = gradient.transposed();
            self.inputs.see(&gradient.times(cpu, &transposed));
            self.outputs.see(&transposed.times(cpu, gradient));
        }
        if is_early || steps.is_multiple_of(AXES_PERIOD) {
            let mean = self.off_axes(cpu, &self.mean);
            self.inputs.update(cpu);
            self.outputs.update(cpu);
            self.mean = self.onto_axes(cpu, &mean);
        }
        let mut direction = self.onto_axes(cpu, gradient);
        let fresh = (1.0 - MEMORY).max(1.0 / steps as f32);
        let moments = self.mean.numbers.iter_mut().zip(&mut self.squares);
        for (slope, (mean, square)) in direction.numbers.iter_mut().zip(moments) {
            *mean += (1.0 - MOMENTUM) * (*slope - *mean);
            *square += fresh * (*slope * *slope + 1e-8 - *square);
            // An axis that has just turned may not know the size of its gradients yet.
            *slope = (*mean / square.sqrt()).clamp(-1.0, 1.0);
        }
        self.off_axes(cpu, &direction)
    }
}

/// A weight that only ever shrinks would become subnormal, and slow.
#[inline(always)]
pub fn flushed(weight: f32) -> f32 {
    if weight.abs() < 1e-12 { 0.0 } else { weight }
}

pub struct Optimiser {
    layers: Vec<Moments>,
    pub steps: u32,
}

impl Optimiser {
    pub fn new() -> Self {
        let moments = |[weights, bias]: [&mut [f32]; 2]| {
            let (height, width) = (weights.len() / bias.len() + 1, bias.len());
            Moments {
                inputs: Axes::new(height),
                outputs: Axes::new(width),
                mean: Matrix::new(height, width, |_, _| 0.0),
                squares: vec![0.0; height * width],
            }
        };
        Optimiser {
            layers: Network::blank()
                .parts()
                .skip(SCALINGS)
                .map(moments)
                .collect(),
            steps: 0,
        }
    }

    #[inline(always)]
    pub fn step(
        &mut self,
        cpu: Instructions,
        network: &mut Network,
        gradient: &mut Network,
        rate: f32,
    ) {
        self.steps += 1;
        let parts = network.parts().zip(gradient.parts()).skip(SCALINGS);
        for ((weights, slopes), moments) in parts.zip(&mut self.layers) {
            let gradient = Matrix {
                width: slopes[1].len(),
                numbers: slopes.concat(),
            };
            let direction = moments.direction(cpu, &gradient, self.steps);
            for (weight, slope) in weights.into_iter().flatten().zip(direction.numbers) {
                *weight = flushed(*weight - rate * (slope + DECAY * *weight));
            }
        }
    }
}
