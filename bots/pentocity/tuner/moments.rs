//! Second moments of a set of vectors, and the triangular factor that undoes their correlations.

pub struct Moments {
    /// The lower triangle.
    sums: Vec<Vec<f64>>,
    count: f64,
}

impl Moments {
    pub fn new(size: usize) -> Self {
        Moments {
            sums: (1..=size).map(|length| vec![0.0; length]).collect(),
            count: 0.0,
        }
    }

    pub fn add(&mut self, vector: &[f64]) {
        for (row, a) in self.sums.iter_mut().zip(vector) {
            row.iter_mut()
                .zip(vector)
                .for_each(|(sum, b)| *sum += a * b);
        }
        self.count += 1.0;
    }

    /// The Cholesky factor of the mean moments, after `ridge(index, entry)` is added to each entry
    /// of the diagonal.
    pub fn factor(&self, ridge: impl Fn(usize, f64) -> f64) -> Factor {
        let mut lower: Vec<Vec<f64>> = Vec::new();
        for (index, sums) in self.sums.iter().enumerate() {
            let mut row: Vec<f64> = Vec::new();
            for (above, sum) in lower.iter().zip(sums) {
                row.push((sum / self.count - dot(&row, above)) / above[row.len()]);
            }
            let entry = sums[index] / self.count;
            row.push((entry + ridge(index, entry) - dot(&row, &row)).sqrt());
            lower.push(row);
        }
        Factor(lower)
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// L, where the moments are L times its transpose.
pub struct Factor(Vec<Vec<f64>>);

impl Factor {
    /// Turns white noise into noise whose covariance is the inverse of the moments.
    pub fn shape(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for (index, row) in self.0.iter().enumerate().rev() {
            vector[index] /= row[index];
            let known = vector[index];
            (vector[..index].iter_mut().zip(row)).for_each(|(it, entry)| *it -= entry * known);
        }
        vector
    }

    /// The inverse of the moments, times `vector`.
    pub fn solve(&self, vector: &[f64]) -> Vec<f64> {
        let mut half = Vec::new();
        for (row, value) in self.0.iter().zip(vector) {
            half.push((value - dot(&half, row)) / row[half.len()]);
        }
        self.shape(half)
    }
}
