//! A list: a file of tokens, as a person or a spreadsheet saves it.

use std::path::Path;

use anyhow::{Result, anyhow, bail};

use crate::games::Token;
use crate::records::cells::without_comment;
use crate::text;

/// A list may have a title or two above its header.
const MAX_HEADER_LINES: usize = 3;
const USUAL_HEADERS: [&str; 7] = [
    "token", "shape", "request", "tile", "item", "building", "sep=",
];

pub fn read<Item: Token>(path: &Path, mut warn: impl FnMut(String)) -> Result<Vec<Item>> {
    let text = text::read(path, text::MAX_INPUT_BYTES)?;
    let (mut items, mut header_lines) = (Vec::new(), 0);
    for (number, line) in (1..).zip(text.lines()) {
        let place = || format!("{}, line {number}", path.display());
        let words = words(line);
        if items.is_empty() && header_lines < MAX_HEADER_LINES && is_header::<Item>(&words) {
            header_lines += 1;
            let first = words[0].to_lowercase();
            if !USUAL_HEADERS.iter().any(|usual| first.starts_with(usual)) {
                let shown = text::excerpt(line.trim().as_bytes(), 40);
                warn(format!(
                    "{}: took `{shown}` for a header, and skipped it",
                    place()
                ));
            }
            continue;
        }
        for word in words {
            items.push(parse(&word).map_err(|problem| anyhow!("{}: {problem}", place()))?);
        }
    }
    if items.is_empty() {
        bail!(
            "{}, line 1: the list has no tokens; `tilejudge generate` writes one",
            path.display()
        );
    }
    Ok(items)
}

/// Reads a token, and keeps a message about a long or unprintable one readable.
pub(super) fn parse<Item: Token>(word: &str) -> Result<Item, String> {
    Item::parse(word).or_else(|_| Item::parse(&text::excerpt(word.as_bytes(), 40)))
}

/// A line's words, without quotes or a comment.
pub(super) fn words(line: &str) -> Vec<String> {
    let is_separator = |c: char| c.is_whitespace() || ",;\"'“”‘’\u{feff}".contains(c);
    let line = without_comment(line);
    let words = line.split(is_separator).filter(|word| !word.is_empty());
    words.map(Into::into).collect()
}

/// A header has no token, and a real word: not a slip such as `6x2`, or tokens run together.
fn is_header<Item: Token>(words: &[String]) -> bool {
    let is_token = |word: &str| Item::parse(word).is_ok();
    let is_real = |word: &String| {
        let letters: Vec<char> = word.chars().take_while(|c| c.is_alphabetic()).collect();
        letters.len() >= 3 && !letters.iter().all(|letter| is_token(&letter.to_string()))
    };
    words.iter().any(is_real) && !words.iter().any(|word| is_token(word))
}
