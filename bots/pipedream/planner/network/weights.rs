//! The file that holds a network.
//!
//! It starts with five lines of text. Four name the features of each input, and the fifth names the
//! layers. Then come [`Network::numbers`], as little-endian `f32`s. Features and layers are looked
//! up by name, so reordering them in the code is safe, and any other change is refused.

use std::sync::LazyLock;

use super::Network;
use super::architecture::ARCHITECTURE;
use super::graph::input_names;
use crate::bots::names::places;

/// The network that the tuner's `learn` made.
pub static TUNED: LazyLock<Network> = LazyLock::new(|| {
    Network::from_bytes(include_bytes!("weights.bin")).expect("weights.bin fits the network")
});

impl Network {
    pub fn to_bytes(mut self) -> Vec<u8> {
        let lists = input_names()
            .into_iter()
            .chain([ARCHITECTURE.layer_names()]);
        let header: String = lists.map(|names| names.join(" ") + "\n").collect();
        let numbers = self.numbers().flat_map(|number| number.to_le_bytes());
        header.bytes().chain(numbers).collect()
    }

    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self, String> {
        let mut next_line = |what, wanted: &[String]| {
            let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
            let line = String::from_utf8_lossy(parts.next().unwrap_or_default());
            bytes = parts.next().unwrap_or_default();
            places(what, wanted, line.split_ascii_whitespace())
        };
        let inputs = input_names().map(|names| next_line("feature", &names));
        let inputs: Vec<_> = inputs.into_iter().collect::<Result<_, _>>()?;
        let layers = next_line("layer", &ARCHITECTURE.layer_names())?;

        let mut network = Network::blank();
        let size = 4 * network.numbers().count();
        if bytes.len() != size {
            return Err(format!(
                "the weights take {} bytes, not {size}",
                bytes.len()
            ));
        }
        for (number, four) in network.numbers().zip(bytes.as_chunks().0) {
            *number = f32::from_le_bytes(*four);
        }
        reorder(&mut network.layers, &layers);
        for (scaling, places) in network.scalings.iter_mut().zip(&inputs) {
            reorder(&mut scaling.mean.0, places);
            reorder(&mut scaling.factor.0, places);
        }
        for message in ARCHITECTURE.stages.iter().flat_map(|stage| &stage.messages) {
            if let Some(places) = inputs.get(message.tensor) {
                reorder(&mut network.layers[message.layer].weights, places);
            }
        }
        Ok(network)
    }
}

/// Fills the first of `items` from their `places` in the file.
fn reorder<T: Clone>(items: &mut [T], places: &[usize]) {
    if !places.is_sorted() {
        let stored = items.to_vec();
        for (item, &place) in items.iter_mut().zip(places) {
            item.clone_from(&stored[place]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tuned network, read from a file whose header is edited.
    fn edited(from: &str, to: &str) -> Result<Network, String> {
        let bytes = TUNED.clone().to_bytes();
        let rest = bytes.strip_prefix(from.as_bytes()).unwrap();
        Network::from_bytes(&[to.as_bytes(), rest].concat())
    }

    #[test]
    fn weights_follow_their_names() {
        let swapped = edited("empty empty_alone", "empty_alone empty").unwrap();
        assert_eq!(swapped.scalings[0].mean.0[0], TUNED.scalings[0].mean.0[1]);
        assert_eq!(swapped.layers[0].weights[0].0, TUNED.layers[0].weights[1].0);
        assert_eq!(swapped.layers[1].weights[0].0, TUNED.layers[1].weights[0].0);
    }

    #[test]
    fn a_file_that_does_not_fit_is_refused() {
        let error = edited("empty", "vacant").err().unwrap();
        assert_eq!(error, "the feature `empty` is missing");
        let bytes = TUNED.clone().to_bytes();
        assert!(Network::from_bytes(&bytes[..bytes.len() - 4]).is_err());
        assert!(Network::from_bytes(&[]).is_err());
    }
}
