//! Pieces of the wire types and log cells that every game shares.

use std::fmt;
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::de::{self, Deserialize, Deserializer, Visitor};

/// A signed whole number; `3.0` will do. One too large for 64 bits is as far off the board as can be.
#[derive(Clone, Copy, JsonSchema)]
#[schemars(inline)]
pub(crate) struct Whole(pub i64);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct WholeVisitor;

        impl Visitor<'_> for WholeVisitor {
            type Value = Whole;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a whole number")
            }

            fn visit_i64<E>(self, value: i64) -> Result<Whole, E> {
                Ok(Whole(value))
            }

            fn visit_u64<E>(self, value: u64) -> Result<Whole, E> {
                Ok(Whole(i64::try_from(value).unwrap_or(i64::MAX)))
            }

            fn visit_f64<E: de::Error>(self, value: f64) -> Result<Whole, E> {
                if value.fract() == 0.0 {
                    Ok(Whole(value as i64))
                } else {
                    Err(E::invalid_value(de::Unexpected::Float(value), &self))
                }
            }
        }

        deserializer.deserialize_i64(WholeVisitor)
    }
}

/// Free text for the log and the replay, cut to 1,000 characters.
#[derive(JsonSchema)]
#[schemars(inline)]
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

/// Reads an enum from a string alone. Serde would also take `{"variant":null}`.
pub(crate) fn from_name<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de>,
{
    struct NameVisitor<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for NameVisitor<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("the name of an action")
        }

        fn visit_str<E: de::Error>(self, name: &str) -> Result<T, E> {
            T::deserialize(de::value::StrDeserializer::new(name))
        }
    }

    deserializer.deserialize_str(NameVisitor(PhantomData))
}

pub(crate) fn push_number(out: &mut Vec<u8>, number: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Takes a signed number from the front of `bytes`.
#[inline]
pub(crate) fn take_number(bytes: &mut &[u8]) -> Option<i64> {
    // A coordinate has one digit or two, and a branch on which would often be guessed wrong.
    if let [first @ b'0'..=b'9', second, third, ..] = **bytes
        && !(second.is_ascii_digit() & third.is_ascii_digit())
    {
        let (first, second) = (i64::from(first - b'0'), i64::from(second) - i64::from(b'0'));
        let has_two = (0..10).contains(&second);
        *bytes = &bytes[1 + usize::from(has_two)..];
        return Some(std::hint::select_unpredictable(
            has_two,
            10 * first + second,
            first,
        ));
    }
    let (sign, digits) = match *bytes {
        [b'-', rest @ ..] => (-1, rest),
        all => (1, all),
    };
    let (mut number, mut rest) = (0_i64, digits);
    while let [digit @ b'0'..=b'9', tail @ ..] = rest {
        let digit = sign * i64::from(digit - b'0');
        number = number.checked_mul(10)?.checked_add(digit)?;
        rest = tail;
    }
    *bytes = rest;
    (rest.len() < digits.len()).then_some(number)
}

/// Reads a cell that holds one whole number, which a data frame may have saved as `3.0`.
#[inline]
pub(crate) fn parse_number(mut bytes: &[u8]) -> Option<i64> {
    take_number(&mut bytes).filter(|_| bytes.is_empty() || bytes == b".0")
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
    fn numbers_in_cells_cover_64_bits() {
        assert_eq!(parse_number(b"-9223372036854775808"), Some(i64::MIN));
        for bad in ["", "-", "1x", "9223372036854775808"] {
            assert_eq!(parse_number(bad.as_bytes()), None, "{bad}");
        }
    }

    #[test]
    fn a_note_may_hold_half_a_surrogate_pair() {
        let note: Note = serde_json::from_str(r#""a\ud83d""#).unwrap();
        assert!(note.0.starts_with("a\u{fffd}"));
    }
}
