//! Linear least squares, by the normal equations.

/// The nonzero inputs of one sample, each with its index. The indices rise.
pub type Row = Vec<(usize, f64)>;

#[derive(Clone)]
pub struct LeastSquares {
    /// The sums of products of inputs; the lower triangle only.
    products: Vec<Vec<f64>>,
    /// The sums of each input times the target.
    moments: Vec<f64>,
}

impl LeastSquares {
    pub fn new(inputs: usize) -> Self {
        LeastSquares {
            products: (1..=inputs).map(|length| vec![0.0; length]).collect(),
            moments: vec![0.0; inputs],
        }
    }

    pub fn add(&mut self, row: &[(usize, f64)], target: f64) {
        for (place, &(index, input)) in row.iter().enumerate() {
            self.moments[index] += input * target;
            let products = &mut self.products[index];
            for &(other, other_input) in &row[..=place] {
                products[other] += input * other_input;
            }
        }
    }

    /// Makes the samples so far count for `part` of what they did.
    pub fn fade(&mut self, part: f64) {
        let sums = self.products.iter_mut().flatten().chain(&mut self.moments);
        sums.for_each(|sum| *sum *= part);
    }

    pub fn sum_of_squares(&self, index: usize) -> f64 {
        self.products[index][index]
    }

    /// Draws a weight towards `target`.
    pub fn pull(&mut self, index: usize, target: f64, strength: f64) {
        self.products[index][index] += strength;
        self.moments[index] += strength * target;
    }

    /// Draws two weights towards each other. `first` is the lower index.
    pub fn tie(&mut self, first: usize, second: usize, strength: f64) {
        self.add(&[(first, strength.sqrt()), (second, -strength.sqrt())], 0.0);
    }

    /// By Cholesky's method. Every weight needs samples or a pull.
    pub fn solve(self) -> Vec<f64> {
        let LeastSquares {
            products: mut lower,
            moments: mut weights,
        } = self;
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        for index in 0..lower.len() {
            let (earlier, rest) = lower.split_at_mut(index);
            let row = &mut rest[0];
            for (column, other) in earlier.iter().enumerate() {
                row[column] = (row[column] - dot(&row[..column], other)) / other[column];
            }
            row[index] = (row[index] - dot(&row[..index], row)).sqrt();
            weights[index] = (weights[index] - dot(&row[..index], &weights)) / row[index];
        }
        for (index, row) in lower.iter().enumerate().rev() {
            weights[index] /= row[index];
            for column in 0..index {
                weights[column] -= row[column] * weights[index];
            }
        }
        weights
    }
}

pub fn predict(row: &[(usize, f64)], weights: &[f64]) -> f64 {
    row.iter()
        .map(|&(index, input)| input * weights[index])
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_found_and_a_tie_fills_a_gap() {
        let mut fit = LeastSquares::new(3);
        for x in [0.0, 1.0, 4.0] {
            fit.add(&[(0, 1.0), (1, x)], 3.0 - 2.0 * x);
        }
        fit.tie(1, 2, 5.0);
        for (found, expected) in fit.solve().into_iter().zip([3.0, -2.0, -2.0]) {
            assert!((found - expected).abs() < 1e-9, "{found} for {expected}");
        }
    }
}
