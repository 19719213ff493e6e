//! Text and numbers in CSV cells, written so that a spreadsheet neither runs nor changes them.

use std::borrow::Cow;

use crate::text;
pub use crate::text::BOM;

/// Puts an apostrophe before text that a spreadsheet would take for a formula.
/// Text that starts with a quote gets one too, so that reading can tell the two apart.
pub fn guard(text: &str) -> Cow<'_, str> {
    let starts_formula = |first: char| "=+-@'\"＝＋－＠".contains(first) || first.is_control();
    if text.trim_start_matches(' ').starts_with(starts_formula) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// Guards a label or a note, too, that a spreadsheet or a data frame would take for a number,
/// a date, a truth value, an error or a missing value.
pub fn guard_value(text: &str) -> Cow<'_, str> {
    const VALUES: &str = "true false na n/a <na> nan nat null none inf infinity 1.#ind 1.#qnan";
    let is_value = text.starts_with('#')
        || text.len() <= 8
            && VALUES
                .split(' ')
                .any(|value| value.eq_ignore_ascii_case(text));
    if is_value || looks_numeric(text) && !is_plain_number(text) {
        format!("'{text}").into()
    } else {
        guard(text)
    }
}

/// Digits, with no word but those of a date, a time or an exponent.
fn looks_numeric(text: &str) -> bool {
    const MONTHS: &str = "january february march april may june july august september october \
        november december";
    let is_month =
        |word: &str| word.len() >= 3 && MONTHS.split(' ').any(|month| month.starts_with(word));
    let is_mark = |word: &str| {
        ["e", "t", "am", "pm"].contains(&word) && !text.starts_with(char::is_alphabetic)
    };
    let mut words = text
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty());
    text.contains(|c: char| c.is_ascii_digit())
        && words.all(|word| {
            let word = word.to_lowercase();
            is_month(&word) || is_mark(&word)
        })
}

/// A number that a spreadsheet saves as it found it. Longer ones get an exponent.
fn is_plain_number(text: &str) -> bool {
    let is_canonical =
        |number: f64| number.to_string() == text && (number == 0.0 || number >= 0.001);
    text.len() <= 11 && text.parse().is_ok_and(is_canonical)
}

/// Undoes [`guard`] and [`guard_value`]. Control characters, which only an edit can add, are tamed.
pub fn unguard(cell: &str) -> Cow<'_, str> {
    match cell.strip_prefix('\'').unwrap_or(cell) {
        edited if edited.contains(text::is_unsafe) => one_line(edited, usize::MAX).into(),
        plain => plain.into(),
    }
}

/// The text on one line, with no control characters, cut to `max_chars`.
pub fn one_line(text: &str, max_chars: usize) -> String {
    let tame = |character: char| match character {
        '\n' | '\r' | '\t' => ' ',
        _ if text::is_unsafe(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    let line: String = text.chars().take(max_chars).map(tame).collect();
    line.trim().to_owned()
}

/// A line up to any `#` comment. A spreadsheet's error, such as `#N/A`, is a lost value and no comment.
pub fn without_comment(line: &str) -> &str {
    const ERRORS: [&str; 7] = ["N/A", "DIV/0!", "REF!", "VALUE!", "NAME?", "NUM!", "NULL!"];
    match line.split_once('#') {
        Some((kept, rest)) if !ERRORS.iter().any(|error| rest.starts_with(error)) => kept,
        _ => line,
    }
}

/// Reads a seed, and says so if a spreadsheet has rounded it.
pub fn parse_seed(text: &str) -> Result<u64, String> {
    let digits = text
        .strip_suffix(".0")
        .filter(|whole| whole.len() <= 15)
        .unwrap_or(text);
    if let (Ok(seed), false) = (digits.parse(), digits.starts_with('+')) {
        return Ok(seed);
    }
    let shown = text::excerpt(text.as_bytes(), 40);
    if text.contains(['e', 'E']) && text.replace(',', ".").parse::<f64>().is_ok() {
        return Err(format!(
            "the seed `{shown}` may have been rounded, as spreadsheets do to long numbers: \
             write all its digits, and import that column as text"
        ));
    }
    let most = u64::MAX;
    Err(format!(
        "`{shown}` is not a seed: use a whole number from 0 to {most}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_and_values_are_guarded_and_come_back() {
        for text in [
            "=1+1", "+", "-x", "@a", " =1", "'quoted", "3,4", "1-2", "1e5", "TRUE", "007", "0.10",
            "Mar 3", "NA", "None", "nan", "NULL", "#N/A", "inf",
        ] {
            let cell = guard_value(text);
            assert!(cell.starts_with('\''), "{text}");
            assert_eq!(unguard(&cell), text);
        }
        for text in [
            "plan A",
            "3 options left",
            "x=1",
            "",
            "2nd",
            "e5",
            "12345",
            "0.1",
        ] {
            assert_eq!(guard_value(text), text);
        }
    }

    #[test]
    fn a_rounded_seed_is_named() {
        assert_eq!(parse_seed("18446744073709551615"), Ok(u64::MAX));
        assert_eq!(parse_seed("7.0"), Ok(7));
        for rounded in ["1.2E+17", "1,23457E+14"] {
            assert!(parse_seed(rounded).unwrap_err().contains("rounded"));
        }
        assert!(parse_seed("-1").unwrap_err().contains("not a seed"));
    }
}
