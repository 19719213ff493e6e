//! A game's part of the protocol, and the pieces of it that every game shares.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, Visitor};

use super::Game;

/// The referee's side of a game's messages.
pub trait Wire: Game {
    /// The fields of a move. The first is `action`.
    const MOVE_FIELDS: &'static [&'static str];

    /// An answer as it is read.
    type Answer: DeserializeOwned;

    /// Appends the members of [`Game::view`] as serde would, without the braces, but faster.
    fn write_view(&self, out: &mut Vec<u8>);

    /// Splits an answer into its move and its note, or says what it lacks.
    fn read_answer(answer: Self::Answer) -> Result<(Self::Move, Option<String>), String>;
}

/// A signed whole number, which may be written `3.0`. A number too large for 64 bits saturates.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema), schemars(inline))]
pub(crate) struct Whole(pub i64);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = serde_json::Number::deserialize(deserializer)?;
        let from_float = || Some(number.as_f64().filter(|float| float.fract() == 0.0)? as i64);
        let whole = number.as_i64().or_else(from_float).map(Self);
        whole.ok_or_else(|| de::Error::custom(format_args!("{number} is not a whole number")))
    }
}

/// Free text for the log and the replay, cut to 1,000 characters.
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema), schemars(inline))]
pub(crate) struct Note(pub String);

impl<'de> Deserialize<'de> for Note {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NoteVisitor;

        impl Visitor<'_> for NoteVisitor {
            type Value = Note;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Note, E> {
                Ok(Note(String::from_utf8_lossy(bytes).into_owned()))
            }

            fn visit_str<E>(self, text: &str) -> Result<Note, E> {
                Ok(Note(text.to_owned()))
            }
        }

        // As bytes, so that half a surrogate pair, left by cutting a UTF-16 string, is no fault.
        deserializer.deserialize_bytes(NoteVisitor)
    }
}

pub(crate) fn push_number(out: &mut Vec<u8>, number: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coordinates_are_any_whole_number() {
        let read = |text| serde_json::from_str::<Whole>(text).map(|whole| whole.0);
        assert_eq!(read("3.0").unwrap(), 3);
        assert_eq!(read("-2").unwrap(), -2);
        assert_eq!(read("1e30").unwrap(), i64::MAX);
        assert_eq!(read("18446744073709551615").unwrap(), i64::MAX);
        for bad in ["3.5", "\"3\"", "null", "true"] {
            assert!(read(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn a_note_may_hold_half_a_surrogate_pair() {
        let note: Note = serde_json::from_str(r#""a\ud83d""#).unwrap();
        assert!(note.0.starts_with("a\u{fffd}"));
    }
}
