//! Tables of weights, and the text files that hold them.
//!
//! A file's first line names the signals. Each other line has a feature's name, and then a number
//! for each signal, in 1024ths of a point. Both are looked up by name, so their order is free.

use crate::bots::names::places;

/// A number for each of `F` features and `S` signals.
#[derive(Clone, Debug, PartialEq)]
pub struct Table<const F: usize, const S: usize>(pub [[f32; S]; F]);

/// The names of a table's rows and columns, in the order in which the code counts them.
pub struct Names<const F: usize, const S: usize> {
    pub features: [String; F],
    pub signals: [&'static str; S],
}

impl<const F: usize, const S: usize> Table<F, S> {
    /// Fails unless `text` has one number for each feature and signal, and no others.
    pub fn parse(text: &str, names: &Names<F, S>) -> Result<Self, String> {
        let mut lines = text.lines().filter_map(|line| {
            let mut words = line.split_ascii_whitespace();
            Some((words.next()?, words.collect::<Vec<_>>()))
        });
        let (_, header) = lines.next().unwrap_or_default();
        let rows: Vec<_> = lines.collect();
        let columns = places("signal", &names.signals, header.into_iter())?;
        let places = places("feature", &names.features, rows.iter().map(|row| row.0))?;
        let mut table = Table([[0.0; S]; F]);
        for (weights, place) in table.0.iter_mut().zip(places) {
            let (name, words) = &rows[place];
            let numbers: Result<Vec<f32>, _> = words.iter().map(|word| word.parse()).collect();
            let numbers = (numbers.ok().filter(|numbers| numbers.len() == S))
                .ok_or_else(|| format!("the feature `{name}` needs {S} numbers"))?;
            *weights = std::array::from_fn(|signal| numbers[columns[signal]]);
        }
        Ok(table)
    }

    /// The text that [`parse`](Self::parse) reads.
    pub fn to_text(&self, names: &Names<F, S>) -> String {
        let mut text = format!("{:<23} {}\n", "feature", names.signals.join(" "));
        for (name, row) in names.features.iter().zip(&self.0) {
            let numbers: String = row.iter().map(|it| format!(" {it:7.1}")).collect();
            text += &format!("{name:<23}{numbers}\n");
        }
        text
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

    fn parse(text: &str) -> Result<Table<2, 2>, String> {
        let (features, signals) = (["a", "b"].map(String::from), ["x", "y"]);
        Table::parse(text, &Names { features, signals })
    }

    #[test]
    fn weights_follow_their_names() {
        let expected = Ok(Table([[1.0, 2.0], [3.0, 4.0]]));
        assert_eq!(parse("feature x y\na 1 2\nb 3 4"), expected);
        assert_eq!(parse("feature y x\r\n\nb 4 3\na 2 1\n"), expected);
    }

    #[test]
    fn a_file_that_does_not_fit_is_refused() {
        for (text, expected) in [
            ("", "the signal `x` is missing"),
            ("feature x y\na 1 2", "the feature `b` is missing"),
            ("feature x y\na 1 2\nb 3", "the feature `b` needs 2 numbers"),
        ] {
            assert_eq!(parse(text), Err(expected.to_owned()));
        }
    }
}
