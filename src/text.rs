//! Other people's text: files as they get saved, and bytes made safe to show.

use std::borrow::Cow;
use std::fmt::Write;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use serde::de::DeserializeOwned;

pub const MIB: u64 = 1 << 20;

/// The most that a list or a seed list may hold.
pub const MAX_INPUT_BYTES: u64 = 32 * MIB;

/// Parsed TOML takes some 70 times its size.
const MAX_TOML_BYTES: u64 = 2 * MIB;

/// Reads a text file in any of the usual encodings.
pub fn read(path: &Path, max_bytes: u64) -> Result<String> {
    let cannot_read = || format!("cannot read {}", path.display());
    let file = File::open(path).with_context(cannot_read)?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    let mut bytes = Vec::new();
    if size <= max_bytes {
        bytes
            .try_reserve_exact(size as usize + 1)
            .with_context(cannot_read)?;
        // A pipe has no size.
        file.take(max_bytes + 1)
            .read_to_end(&mut bytes)
            .with_context(cannot_read)?;
    }
    if size.max(bytes.len() as u64) > max_bytes {
        bail!(
            "{} is over the limit of {} MiB",
            path.display(),
            max_bytes / MIB
        );
    }
    if bytes.starts_with(b"PK\x03\x04") {
        bail!(
            "{} is a workbook or an archive: save it as CSV or plain text",
            path.display()
        );
    }
    Ok(decode(bytes))
}

/// Decodes text in whatever encoding it was saved, with `\n` for its line ends.
pub fn decode(bytes: Vec<u8>) -> String {
    let encoding = match bytes[..] {
        // The detector does not know UTF-16 without a BOM, and is slow on what is plainly UTF-8.
        [1..=255, 0, 1..=255, 0, ..] | [1..=255, 0] => UTF_16LE,
        [0, 1..=255, 0, 1..=255, ..] => UTF_16BE,
        _ if str::from_utf8(&bytes).is_ok() => UTF_8,
        _ => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            // Not as the last bytes, so that UTF-8 that was cut within a character is still UTF-8.
            detector.feed(&bytes, false);
            detector.guess(None, Utf8Detection::Allow)
        }
    };
    let text = encoding.decode(&bytes).0.into_owned();
    match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n").replace('\r', "\n"),
        None => text,
    }
}

pub const BACKSLASH_ADVICE: &str =
    "between double quotes a backslash starts an escape: write / in a path, or use single quotes";

/// Reads a TOML file. An error names the file and the line.
pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<(T, String)> {
    let mut text = read(path, MAX_TOML_BYTES)?;
    let parsed = toml::from_str(&text).or_else(|error| {
        // Word processors curl quotes and harden spaces. Undo that only if it mends the file.
        let plain = text
            .replace(['“', '”'], "\"")
            .replace(['‘', '’'], "'")
            .replace('\u{a0}', " ");
        let parsed = toml::from_str(&plain).map_err(|_| error)?;
        text = plain;
        Ok(parsed)
    });
    match parsed {
        Ok(value) => Ok((value, text)),
        Err::<_, toml::de::Error>(error) => {
            let line = line_at(&text, error.span().map_or(0, |span| span.start));
            let setting = text
                .lines()
                .nth(line - 1)
                .and_then(|line| line.split_once('='));
            let needs_quotes =
                |key: &str| key.contains(['@', '+', '|', '×']) && !key.contains(['"', '\'']);
            let hint = match setting {
                Some(_)
                    if error.message().contains("escape")
                        || error.message().contains("unicode") =>
                {
                    format!("; {BACKSLASH_ADVICE}")
                }
                Some((key, _)) if needs_quotes(key) => {
                    format!("; write \"{}\" in quotes", key.trim())
                }
                _ => String::new(),
            };
            Err(anyhow!(
                "{}, line {line}: {}{hint}",
                path.display(),
                error
                    .message()
                    .replace("expected i64", "expected a whole number")
            ))
        }
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The number, from 1, of the line that holds byte `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count()
}

/// Whether a terminal could take the character for a command, or reorder the text round it.
pub fn is_unsafe(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with control characters written as escapes, except new lines and tabs.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_hidden = |character| is_unsafe(character) && !matches!(character, '\n' | '\t');
    if !text.contains(is_hidden) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        let _ = match character {
            _ if !is_hidden(character) => write!(shown, "{character}"),
            '\0'..='\x7f' => write!(shown, "\\x{:02x}", character as u32),
            _ => write!(shown, "{}", character.escape_unicode()),
        };
    }
    shown.into()
}

/// The start of some bytes as one printable line of at most `max_chars` characters.
pub fn excerpt(bytes: &[u8], max_chars: usize) -> String {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(4 * max_chars + 4)]);
    let text = printable(&text).replace('\n', "\\n").replace('\t', " ");
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}

/// The last few lines of some output, printable and each of a readable length.
pub fn last_lines(bytes: &[u8], count: usize) -> Vec<String> {
    let lines = bytes.trim_ascii_end().rsplit(|&byte| byte == b'\n');
    let lines = lines
        .map(<[u8]>::trim_ascii_end)
        .filter(|line| !line.is_empty());
    let shown = |line: &[u8]| match line.len().checked_sub(200) {
        Some(start @ 1..) => format!("...{}", excerpt(&line[start..], 800)),
        _ => excerpt(line, 800),
    };
    let mut lines: Vec<String> = lines.take(count).map(shown).collect();
    lines.reverse();
    lines
}

/// The first and last lines of some output, `count` in all. A compiler's first error matters most.
pub fn ends(bytes: &[u8], count: usize) -> Vec<String> {
    let lines = bytes
        .trim_ascii_end()
        .split(|&byte| byte == b'\n')
        .filter(|_| !bytes.is_empty());
    let mut lines: Vec<String> = lines
        .map(|line| excerpt(line.trim_ascii_end(), 300))
        .collect();
    if lines.len() > count {
        lines.splice(count * 3 / 4..lines.len() - count / 4, ["...".into()]);
    }
    lines
}

/// An error for a name that is none of `known`.
pub fn unknown(what: &str, name: &str, known: &[&str]) -> anyhow::Error {
    anyhow!(crate::spelling::unknown(what, name, known))
}

/// The first `most` items, and how many more there are.
pub fn some_of(items: &[String], most: usize, separator: &str) -> String {
    let named = items[..items.len().min(most)].join(separator);
    match items.len().saturating_sub(most) {
        0 => named,
        rest => format!("{named} and {rest} more"),
    }
}

/// `1 game`, `2 games`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_encodings_read_the_same() {
        let utf16 = |bom: &[u8], order: fn(u16) -> [u8; 2]| {
            let units = "3×4\r\nX".encode_utf16().flat_map(order);
            bom.iter().copied().chain(units).collect::<Vec<u8>>()
        };
        for bytes in [
            "\u{feff}3×4\nX".into(),
            b"3\xd74\rX".to_vec(),
            utf16(b"\xff\xfe", u16::to_le_bytes),
            utf16(b"\xfe\xff", u16::to_be_bytes),
            utf16(b"", u16::to_le_bytes),
        ] {
            assert_eq!(decode(bytes), "3×4\nX");
        }
    }

    #[test]
    fn names_in_a_legacy_encoding_and_cut_utf8_are_read() {
        for name in [
            "Muñoz",
            "Díaz",
            "Zoë",
            "Müller",
            "Søren",
            "François",
            "João",
            "Åsa",
            "“a” – b",
        ] {
            let row = format!("bot,score\n{name},3\n");
            assert_eq!(decode(encoding_rs::WINDOWS_1252.encode(&row).0.into()), row);
        }
        assert_eq!(decode(b"D\xc3\xadaz,\xc3".into()), "Díaz,\u{fffd}");
    }

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(printable("a\x1b[2J\u{9b}\r\n"), "a\\x1b[2J\\u{9b}\n");
        assert_eq!(excerpt(b"\x07bell\xff and more", 9), "\\x07bell\u{fffd}...");
    }
}
