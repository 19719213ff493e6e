//! The tuned weights. `examples/tune_pentocity` writes `weights.txt`, which has a line for each
//! feature: its name, then a number for each signal of the `Context`, in 1024ths of a point.

use super::context::SIGNALS;
use super::evaluation::FEATURES;
use std::sync::OnceLock;

/// A number for each of `F` features and `S` signals.
#[derive(Clone)]
pub struct Table<const F: usize, const S: usize>(pub [[f32; S]; F]);

pub type Weights = Table<FEATURES, SIGNALS>;

impl Weights {
    /// The weights built into the program.
    pub fn tuned() -> &'static Weights {
        static TUNED: OnceLock<Weights> = OnceLock::new();
        TUNED.get_or_init(|| {
            Weights::parse(include_str!("weights.txt")).expect("weights.txt fits the features")
        })
    }
}

impl<const F: usize, const S: usize> Table<F, S> {
    /// `None` unless there is a number for each feature and signal.
    pub fn parse(text: &str) -> Option<Self> {
        let row = |line: &str| {
            let numbers = line.split_ascii_whitespace().skip(1);
            let numbers: Option<Vec<f32>> = numbers.map(|it| it.parse().ok()).collect();
            numbers?.try_into().ok()
        };
        let rows: Option<Vec<_>> = text.lines().map(row).collect();
        rows?.try_into().ok().map(Table)
    }

    /// Each feature's weight: its numbers times the signals, summed. Rust never reorders or fuses
    /// such sums, so all CPUs agree.
    pub fn in_context(&self, signals: &[f32; S]) -> [i32; F] {
        std::array::from_fn(|feature| {
            let terms = self.0[feature].iter().zip(signals);
            let weight: f32 = terms.map(|(number, signal)| number * signal).sum();
            // The vector paths multiply in 16 bits.
            i32::from((weight + 0.5f32.copysign(weight)) as i16)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_another_size_is_refused() {
        assert!(Weights::parse("usable.all 1 2 3").is_none());
        assert!(Weights::parse("").is_none());
        assert!(Weights::tuned().0.iter().all(|row| row[0] != 0.0));
    }
}
