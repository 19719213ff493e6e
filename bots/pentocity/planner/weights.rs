//! The tuned weights. `examples/tune_pentocity` writes `weights.txt`, which has a line for each
//! feature: its name, then a number for each signal of the [`Context`], in 1024ths of a point.

use super::context::{Context, SIGNALS};
use super::evaluation::FEATURES;
use std::sync::OnceLock;

#[derive(Clone)]
pub struct Weights(pub [[f32; SIGNALS]; FEATURES]);

impl Weights {
    /// The weights built into the program.
    pub fn tuned() -> &'static Weights {
        static TUNED: OnceLock<Weights> = OnceLock::new();
        TUNED.get_or_init(|| {
            Weights::parse(include_str!("weights.txt")).expect("weights.txt fits the features")
        })
    }

    /// `None` unless there is a number for each feature and signal.
    pub fn parse(text: &str) -> Option<Weights> {
        let row = |line: &str| {
            let numbers = line.split_ascii_whitespace().skip(1);
            let numbers: Option<Vec<f32>> = numbers.map(|it| it.parse().ok()).collect();
            numbers?.try_into().ok()
        };
        let rows: Option<Vec<_>> = text.lines().map(row).collect();
        rows?.try_into().ok().map(Weights)
    }

    /// Each feature's weight: its numbers times the signals, summed. Rust never reorders or fuses
    /// such sums, so all CPUs agree.
    pub fn in_context(&self, context: &Context) -> [i32; FEATURES] {
        std::array::from_fn(|feature| {
            let terms = self.0[feature].iter().zip(&context.0);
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
