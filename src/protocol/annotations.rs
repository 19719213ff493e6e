//! A move's `metrics` and `marks`.
//!
//! They must never change a result, so they are cut out of the answer before it is parsed, and each
//! entry is parsed alone. Even an entry that is not JSON, such as Python's `NaN`, is only dropped.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Number;

use super::Mark;
use super::answers::punctuation;
use crate::games::wire::{Note, Whole};
use crate::wording::{excerpt, is_unsafe};

const MAX_NAME_CHARS: usize = 40;
const MAX_NAMES_OF_A_GAME: usize = 32;
/// Sums and differences of such numbers are still finite.
const MAX_SIZE: f64 = 1e300;
const MAX_LABEL_CHARS: usize = 100;
/// For one move. A spreadsheet's cell holds 32,767 characters.
const MAX_MARK_BYTES: usize = 32_000;
/// For metrics and for marks, each. It keeps a log well under the size that can be read back.
const MAX_BYTES_OF_A_GAME: usize = 8 << 20;

/// The fields that the schema of every game's answer gains.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub(super) struct Fields {
    /// The bot's own figures for this move, by name. A malformed entry is dropped.
    metrics: Option<BTreeMap<String, f64>>,
    /// Cells for the replay to draw on the board. A malformed entry is dropped.
    marks: Option<Vec<SentMark>>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
struct SentMark {
    /// Each is `[row, column]`, in every game.
    cells: Vec<[Whole; 2]>,
    /// `#rgb` or `#rrggbb`, with optional alpha, or the name of a CSS colour.
    color: Option<String>,
    /// What the cells are, cut to 100 characters.
    label: Option<Note>,
}

/// The metrics and marks of a game's latest move, and how much of the game's limits has been used.
#[derive(Default)]
pub struct Annotations {
    /// These two are compact JSON, as the log has it, or empty.
    pub metrics: String,
    pub marks: String,
    /// The first entry of the game that was dropped, and why.
    pub dropped: Option<String>,
    names: BTreeSet<String>,
    bytes_used: [usize; 2],
}

impl Annotations {
    /// Takes an answer's metrics and marks, and gives the answer with `0` in place of each.
    #[inline]
    pub fn take_from<'a>(&mut self, line: &'a [u8]) -> Cow<'a, [u8]> {
        self.metrics.clear();
        self.marks.clear();
        let mut rest = Cow::Borrowed(line);
        // Both names start with this letter, which no other field of a built-in game's move has.
        if memchr::memchr(b'm', line).is_none() {
            return rest;
        }
        for member in entries(line, b'{').into_iter().flatten().rev() {
            let text = &line[member.clone()];
            let Some((colon, ..)) = punctuation(text).find(|mark| mark.1 == b':') else {
                continue;
            };
            match text[..colon].trim_ascii() {
                b"\"metrics\"" => self.take_metrics(&text[colon + 1..]),
                b"\"marks\"" => self.take_marks(&text[colon + 1..]),
                _ => continue,
            }
            let value = member.start + colon + 1..member.end;
            rest.to_mut().splice(value, *b"0");
        }
        let kept = [("metrics", &mut self.metrics), ("marks", &mut self.marks)];
        for ((field, json), used) in kept.into_iter().zip(&mut self.bytes_used) {
            *used += json.len();
            if *used > MAX_BYTES_OF_A_GAME {
                json.clear();
                let mib = MAX_BYTES_OF_A_GAME >> 20;
                (self.dropped).get_or_insert(format!("a game's `{field}` are over {mib} MiB"));
            }
        }
        rest
    }

    fn take_metrics(&mut self, json: &[u8]) {
        let mut metrics = read_metrics(json, &mut self.dropped);
        metrics.retain(|name, _| {
            if self.names.len() < MAX_NAMES_OF_A_GAME {
                self.names.insert(name.clone());
            } else if !self.names.contains(name) {
                let why = format!("a game has at most {MAX_NAMES_OF_A_GAME} different metrics");
                drop_entry(name.as_bytes(), &why, &mut self.dropped);
                return false;
            }
            true
        });
        if !metrics.is_empty() {
            self.metrics = serde_json::to_string(&metrics).expect("metrics are plain data");
        }
    }

    fn take_marks(&mut self, json: &[u8]) {
        let marks = read_marks(json, &mut self.dropped);
        if !marks.is_empty() {
            self.marks = serde_json::to_string(&marks).expect("marks are plain data");
        }
    }
}

/// The well-formed entries of a `metrics` object. `dropped` describes the first other entry.
pub fn read_metrics(json: &[u8], dropped: &mut Option<String>) -> BTreeMap<String, Number> {
    let expected = (b'{', "`metrics` must be an object");
    read_entries(json, expected, read_metric, dropped)
}

fn read_metric(entry: &[u8]) -> Result<(String, Number), String> {
    const NOT_A_NUMBER: &str = "a metric must be a finite number, of size at most 1e300";
    let mut object: BTreeMap<String, Number> =
        serde_json::from_slice(&[b"{", entry, b"}"].concat()).or(Err(NOT_A_NUMBER))?;
    let (name, number) = object.pop_first().ok_or(NOT_A_NUMBER)?;
    if number.as_f64().is_none_or(|value| value.abs() > MAX_SIZE) {
        Err(NOT_A_NUMBER.into())
    } else if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) || name.contains(is_unsafe) {
        Err(format!(
            "a metric's name must have 1 to {MAX_NAME_CHARS} printable characters"
        ))
    } else {
        Ok((name, number))
    }
}

/// The well-formed entries of a `marks` list. `dropped` describes the first other entry.
pub fn read_marks(json: &[u8], dropped: &mut Option<String>) -> Vec<Mark> {
    let mut room = MAX_MARK_BYTES - "[".len();
    let read = |entry: &[u8]| {
        let mark = read_mark(entry)?;
        let json = serde_json::to_vec(&mark).expect("a mark is plain data");
        let too_long = || format!("a move's marks may take at most {MAX_MARK_BYTES} bytes");
        room = room
            .checked_sub(json.len() + ",".len())
            .ok_or_else(too_long)?;
        Ok(mark)
    };
    read_entries(json, (b'[', "`marks` must be a list"), read, dropped)
}

fn read_mark(entry: &[u8]) -> Result<Mark, &'static str> {
    let sent: SentMark = serde_json::from_slice(entry).or(Err(
        "a mark must have `cells`, a list of [row, column], and any `color` and `label` must be strings",
    ))?;
    if !sent.color.as_deref().is_none_or(is_color) {
        return Err("a mark's `color` must be like `#d33`, `#dd3333` or `red`");
    }
    let cells = sent.cells.iter().map(|[row, col]| [row.0, col.0]);
    let cut = |Note(label)| excerpt(label.as_bytes(), MAX_LABEL_CHARS);
    Ok(Mark {
        cells: cells.collect(),
        color: sent.color,
        label: sent.label.map(cut),
    })
}

pub fn is_color(text: &str) -> bool {
    match text.strip_prefix('#') {
        Some(hex) => {
            matches!(hex.len(), 3 | 4 | 6 | 8) && hex.bytes().all(|it| it.is_ascii_hexdigit())
        }
        None => (include_str!("color_names.txt").split_ascii_whitespace())
            .any(|name| name.eq_ignore_ascii_case(text)),
    }
}

/// Reads each entry of an object or a list that starts with `bracket`.
fn read_entries<T, All: FromIterator<T>>(
    json: &[u8],
    (bracket, expected): (u8, &str),
    mut read: impl FnMut(&[u8]) -> Result<T, String>,
    dropped: &mut Option<String>,
) -> All {
    let ranges = entries(json, bracket);
    if ranges.is_none() && !matches!(json.trim_ascii(), b"" | b"null") {
        drop_entry(json, expected, dropped);
    }
    let texts = ranges.into_iter().flatten().map(|range| &json[range]);
    let texts = texts.filter(|text| !text.trim_ascii().is_empty());
    let kept = texts.map(|text| read(text).inspect_err(|why| drop_entry(text, why, dropped)));
    kept.flatten().collect()
}

fn drop_entry(entry: &[u8], why: &str, dropped: &mut Option<String>) {
    dropped.get_or_insert_with(|| format!("`{}`: {why}", excerpt(entry.trim_ascii(), 60)));
}

/// Where each entry of an object or a list lies. `None` unless `json` opens `bracket` and closes it.
fn entries(json: &[u8], bracket: u8) -> Option<Vec<Range<usize>>> {
    if json.trim_ascii_start().first() != Some(&bracket) {
        return None;
    }
    let mut marks = punctuation(json).filter(|&(_, byte, depth)| depth == 1 && byte != b':');
    let (mut start, mut ranges) = (marks.next()?.0, Vec::new());
    for (index, byte, _) in marks {
        ranges.push(std::mem::replace(&mut start, index) + 1..index);
        if byte != b',' {
            return Some(ranges);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_past_a_games_limit_are_dropped_and_its_metrics_are_kept() {
        let line = br#"{"metrics":{"a":1},"marks":[{"cells":[[1,2]]}]}"#;
        let mut game = Annotations::default();
        game.bytes_used[1] = MAX_BYTES_OF_A_GAME - 20;
        for marks in [r#"[{"cells":[[1,2]]}]"#, ""] {
            assert_eq!(*game.take_from(line), *br#"{"metrics":0,"marks":0}"#);
            assert_eq!([&*game.metrics, &game.marks], [r#"{"a":1}"#, marks]);
        }
        assert_eq!(game.dropped.unwrap(), "a game's `marks` are over 8 MiB");
    }

    proptest::proptest! {
        #[test]
        fn whatever_is_kept_reads_back_whole(
            line in r#"\{("metrics":|"marks":|"cells":|"a":1|\[1,2\]|[\[\]{},:"\\ 1é]){0,30}"#
        ) {
            let (mut game, mut dropped) = (Annotations::default(), None);
            game.take_from(line.as_bytes());
            read_metrics(game.metrics.as_bytes(), &mut dropped);
            read_marks(game.marks.as_bytes(), &mut dropped);
            assert_eq!(dropped, None);
        }
    }
}
