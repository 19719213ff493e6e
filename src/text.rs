//! Reads text files, and shortens long output for messages.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use encoding_rs::{Encoding, UTF_8};
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

pub use crate::wording::{count, excerpt, is_unsafe, printable};

pub const MIB: u64 = 1 << 20;

/// The byte order mark. Without it, Excel takes a UTF-8 file for the system's old encoding.
pub const BOM: &str = "\u{feff}";

/// The most that a list or a seed list may hold.
pub const MAX_INPUT_BYTES: u64 = 32 * MIB;

/// Parsed TOML takes some 70 times its size.
const MAX_TOML_BYTES: u64 = 2 * MIB;

/// Reads a text file, with `\n` for its line ends.
pub fn read(path: &Path, max_bytes: u64) -> Result<String> {
    from_bytes(&read_bytes(path, max_bytes)?, path)
}

pub fn read_bytes(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let shown = path.display();
    let cannot_read = || format!("cannot read {shown}");
    let file = File::open(path).with_context(cannot_read)?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    let mut bytes = Vec::new();
    if size <= max_bytes {
        (bytes.try_reserve_exact(size as usize + 1)).with_context(cannot_read)?;
        // A pipe has no size.
        (file.take(max_bytes + 1).read_to_end(&mut bytes)).with_context(cannot_read)?;
    }
    if size.max(bytes.len() as u64) > max_bytes {
        bail!("{shown} is over the limit of {} MiB", max_bytes / MIB);
    } else if bytes.starts_with(b"PK\x03\x04") {
        bail!("{shown} is a workbook or an archive: save it as CSV or plain text");
    }
    Ok(bytes)
}

/// Decodes the file at `path` as UTF-8, or as its byte order mark says, with `\n` for its line ends.
pub fn from_bytes(bytes: &[u8], path: &Path) -> Result<String> {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    // UTF-16 without a mark can be well-formed UTF-8, but it has zero bytes.
    let bad =
        memchr::memchr(0, text.as_bytes()).or(is_malformed.then(|| match encoding == UTF_8 {
            true => Encoding::utf8_valid_up_to(bytes.strip_prefix(BOM.as_bytes()).unwrap_or(bytes)),
            false => text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0),
        }));
    let with_new_lines = |text: &str| match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n").replace('\r', "\n"),
        None => text.to_owned(),
    };
    match bad {
        None => Ok(with_new_lines(&text)),
        Some(offset) => bail!(
            "{}, line {}: this is not {} text: save the file as UTF-8 (in Excel, as \"CSV UTF-8\")",
            path.display(),
            line_at(&with_new_lines(&text[..offset]), offset),
            encoding.name()
        ),
    }
}

/// Reads a JSON file that tilejudge wrote.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read(path, 256 * MIB)?)
        .with_context(|| format!("{} is damaged", path.display()))
}

pub const BACKSLASH_ADVICE: &str =
    "between double quotes a backslash starts an escape: write / in a path, or use single quotes";

/// Reads a TOML file. An error names the file and the line.
pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<(T, String)> {
    let text = read(path, MAX_TOML_BYTES)?;
    let error = match toml::from_str(&text) {
        Ok(value) => return Ok((value, text)),
        Err(error) => error,
    };
    let number = line_at(&text, error.span().map_or(0, |span| span.start));
    let line = text.lines().nth(number - 1).unwrap_or_default();
    let key = line.split_once('=').unwrap_or_default().0.trim();
    let message = (error.message()).replace("expected i64", "expected a whole number");
    let hint = if line.contains(['“', '”', '‘', '’', '\u{a0}']) {
        "; retype the line's curly quotes and non-breaking spaces as plain ones".into()
    } else if message.contains("escape") || message.contains("unicode") {
        format!("; {BACKSLASH_ADVICE}")
    } else if key.contains(['@', '+', '|', '×']) && !key.contains(['"', '\'']) {
        format!("; write \"{key}\" in quotes")
    } else {
        String::new()
    };
    bail!("{}, line {number}: {message}{hint}", path.display())
}

/// The number, from 1, of the line that holds byte `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count()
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

/// The first `bytes` of the data's SHA-256, in hex.
pub fn short_hash(data: impl AsRef<[u8]>, bytes: usize) -> String {
    hex::encode(&Sha256::digest(data)[..bytes])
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

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(order).collect()
    }

    #[test]
    fn utf8_and_marked_utf16_read_the_same() {
        let marked = "\u{feff}3×4\r\nX";
        for bytes in [
            "3×4\rX".into(),
            marked.into(),
            utf16(marked, u16::to_le_bytes),
            utf16(marked, u16::to_be_bytes),
        ] {
            assert_eq!(from_bytes(&bytes, "f".as_ref()).unwrap(), "3×4\nX");
        }
    }

    #[test]
    fn other_text_is_refused_with_its_line() {
        for (bytes, line) in [
            (&b"id\r\n1\rH\xe9l\xe8ne\n"[..], 3),
            (b"\xef\xbb\xbf\xef\xbf\xbd\nJos\xe9", 2),
            (&utf16("id\n1", u16::to_le_bytes), 1),
        ] {
            let error = from_bytes(bytes, "f".as_ref()).unwrap_err().to_string();
            assert!(error.starts_with(&format!("f, line {line}: this is not UTF-8")));
        }
    }
}
