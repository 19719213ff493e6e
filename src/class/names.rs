//! Compares names, whatever their letter case, accents, punctuation and order.

use deunicode::deunicode;

/// The words of a text, in lower-case ASCII.
pub fn words(text: &str) -> Vec<String> {
    let plain = deunicode(text).to_lowercase().replace('\'', "");
    let words = plain.split(|letter: char| !letter.is_ascii_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(Into::into)
        .collect()
}

/// A name run together, as Canvas writes it.
pub fn letters(name: &str) -> String {
    words(name).concat()
}

/// A name in each order that a system may write it.
pub fn spellings(name: &str) -> Vec<String> {
    let words = words(name);
    let turned = |turn| [&words[turn..], &words[..turn]].concat().concat();
    (0..words.len()).map(turned).collect()
}
