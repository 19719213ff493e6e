//! Reads a bot's lines, and says what is wrong with a bad one.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::games::Wire;
use crate::wording::excerpt;

/// How deep an answer's arrays and objects may nest.
const MAX_DEPTH: usize = 128;

/// What a move may have in every game.
pub const SHARED_FIELDS: [&str; 3] = ["note", "metrics", "marks"];

/// A line that is not an answer.
#[derive(Debug, PartialEq, Eq)]
pub struct BadAnswer {
    pub reason: &'static str,
    pub problem: String,
}

impl BadAnswer {
    pub fn new(reason: &'static str, problem: impl Into<String>) -> Self {
        let problem = problem.into();
        Self { reason, problem }
    }
}

/// A bot's answer to `start`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Ready {
    #[expect(dead_code, reason = "reading it is the check")]
    action: ReadyAction,
    /// `true` accepts an offer of reuse.
    // Any value is read, as an older bot may use this name for something else.
    #[serde(default)]
    #[schemars(with = "Option<bool>")]
    reuse: serde_json::Value,
}

#[derive(Deserialize, JsonSchema)]
#[serde(variant_identifier, expecting = "the name of an action")]
#[serde(rename_all = "lowercase")]
enum ReadyAction {
    Ready,
}

/// Whether the bot accepts reuse.
pub fn read_ready(line: &[u8]) -> Result<bool, BadAnswer> {
    let accepts = read_object::<Ready>(line).map(|ready| ready.reuse == true);
    accepts.map_err(|mut bad| {
        bad.problem += r#"; answer `start` with {"action":"ready"}"#;
        bad
    })
}

/// The move and the note.
#[inline]
pub fn read_answer<G: Wire>(line: &[u8]) -> Result<(G::Move, Option<String>), BadAnswer> {
    let split = |answer| G::read_answer(answer).map_err(|lack| BadAnswer::new("bad_answer", lack));
    read_object(line).and_then(split).map_err(|mut bad| {
        if let Some(hint) = misspelt_fields(G::MOVE_FIELDS, line) {
            bad.problem += &format!("; {hint}");
        }
        bad
    })
}

/// Reads a line that must be one JSON object.
#[inline]
pub fn read_object<'a, T: Deserialize<'a>>(line: &'a [u8]) -> Result<T, BadAnswer> {
    let bad = |reason, problem: &str| Err(BadAnswer::new(reason, problem));
    let Ok(line) = str::from_utf8(line) else {
        return bad("bad_utf8", "it is not UTF-8");
    };
    if line.len() > MAX_DEPTH && punctuation(line.as_bytes()).any(|mark| mark.2 > MAX_DEPTH) {
        let problem = format!("it nests deeper than {MAX_DEPTH} levels");
        return bad("too_deep", &problem);
    }
    let is_json = || serde_json::from_str::<IgnoredAny>(line).is_ok();
    // Serde would also fill a struct from an array.
    if !line.trim_ascii_start().starts_with('{') {
        return match is_json() {
            true => bad("bad_answer", "it is not a JSON object"),
            false => bad(
                "not_json",
                "it is not JSON (print debugging text to stderr)",
            ),
        };
    }
    serde_json::from_str(line).or_else(|error| {
        let detail = error.to_string().replace(" line 1 column ", " column ");
        let detail = excerpt(detail.as_bytes(), 200);
        if is_json() {
            return bad("bad_answer", &detail);
        }
        let problem = format!("it is not one line of JSON ({detail})");
        bad("not_json", &problem)
    })
}

/// Each bracket, comma and colon outside strings: its index, its byte, and its depth.
/// The outermost brackets, and the commas and colons directly within them, have depth 1.
#[inline]
pub(super) fn punctuation(json: &[u8]) -> impl Iterator<Item = (usize, u8, usize)> {
    let (mut depth, mut is_in_string) = (0_usize, false);
    let mut bytes = json.iter().copied().enumerate();
    std::iter::from_fn(move || {
        loop {
            let (index, byte) = bytes.next()?;
            match (byte, is_in_string) {
                (b'"', _) => is_in_string = !is_in_string,
                (b'\\', true) => drop(bytes.next()),
                (b'[' | b'{', false) => {
                    depth += 1;
                    return Some((index, byte, depth));
                }
                (b']' | b'}', false) => {
                    depth = depth.saturating_sub(1);
                    return Some((index, byte, depth + 1));
                }
                (b',' | b':', false) => return Some((index, byte, depth)),
                _ => {}
            }
        }
    })
}

/// Points out the fields of an answer that were ignored but look like ones that it lacks.
pub fn misspelt_fields(move_fields: &[&'static str], line: &[u8]) -> Option<String> {
    // Any field may be part of a move whose fields are not known.
    if move_fields.is_empty() {
        return None;
    }
    let fields: BTreeMap<String, IgnoredAny> = serde_json::from_slice(line).ok()?;
    let closest_lacked = |field: &str, names: &[&'static str]| {
        let lacked = names.iter().filter(|name| !fields.contains_key(**name));
        crate::spelling::closest(field, lacked.copied())
    };
    let mut hints = Vec::new();
    for field in fields.keys().map(String::as_str) {
        if hints.len() == 4 || move_fields.contains(&field) || SHARED_FIELDS.contains(&field) {
            continue;
        }
        // `parks` is as close to `marks` as to `park`, and a field of the move matters more.
        let meant = closest_lacked(field, move_fields).or(closest_lacked(field, &SHARED_FIELDS));
        let field = excerpt(field.as_bytes(), 20);
        let hint = |meant| format!("the field `{field}` was ignored: did you mean `{meant}`?");
        hints.extend(meant.map(hint));
    }
    (!hints.is_empty()).then(|| hints.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::pentocity::{Cell, Move, Pentocity, Placement};
    use crate::games::pipedream::PipeDream;

    fn reason<G: Wire>(line: &[u8]) -> &'static str {
        read_answer::<G>(line).unwrap_err().reason
    }

    #[test]
    fn lists_may_be_missing_or_null_and_unknown_fields_are_ignored() {
        let line =
            br#" {"x":{"y":[]},"cells":[[2.0,-7]],"road":null,"action":"place","note":"hi"}"#;
        let placement = Placement {
            cells: vec![Cell::new(2, -7)],
            ..Placement::default()
        };
        assert_eq!(
            read_answer::<Pentocity>(line),
            Ok((Move::Place(placement), Some("hi".into())))
        );
    }

    #[test]
    fn each_kind_of_bad_line_has_its_reason() {
        for line in [
            "thinking...",
            r#"{"action":"reject""#,
            r#"{"action":"reject"} x"#,
        ] {
            assert_eq!(reason::<Pentocity>(line.as_bytes()), "not_json", "{line}");
        }
        for line in [
            "{}",
            "null",
            r#"["reject",null,null,null,null,null]"#,
            r#"{"action":"ready"}"#,
            r#"{"action":{"reject":null}}"#,
            r#"{"action":"reject","note":[104]}"#,
            r#"{"action":"place","cells":[[1,2,3]]}"#,
            r#"{"action":"place","cells":[["1","2"]]}"#,
        ] {
            assert_eq!(reason::<Pentocity>(line.as_bytes()), "bad_answer", "{line}");
        }
        assert_eq!(
            reason::<PipeDream>(br#"{"action":"place","x":1}"#),
            "bad_answer"
        );
        assert_eq!(
            reason::<PipeDream>(b"{\"action\":\"wait\",\"a\":\"\xff\"}"),
            "bad_utf8"
        );
        let deep = format!(
            r#"{{"action":"wait","a":{}{}}}"#,
            "[".repeat(200),
            "]".repeat(200)
        );
        assert_eq!(reason::<PipeDream>(deep.as_bytes()), "too_deep");
    }

    #[test]
    fn brackets_in_a_note_are_not_nesting() {
        let line = format!(r#"{{"action":"wait","note":"\"{}"}}"#, "[".repeat(200));
        assert!(read_answer::<PipeDream>(line.as_bytes()).is_ok());
    }

    #[test]
    fn a_misspelt_field_is_pointed_out() {
        let hint = misspelt_fields(
            Pentocity::MOVE_FIELDS,
            br#"{"action":"place","roads":[],"depth":3}"#,
        );
        assert_eq!(
            hint.unwrap(),
            "the field `roads` was ignored: did you mean `road`?"
        );
        let bad = read_answer::<PipeDream>(br#"{"action":"place","X":1,"y":1}"#).unwrap_err();
        assert!(bad.problem.contains("did you mean `x`"));
    }
}
