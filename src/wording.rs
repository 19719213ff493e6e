//! Words in messages: plurals, and other people's text made safe to show.

use std::borrow::Cow;
use std::fmt::Write;

/// `1 game`, `2 games`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(printable("a\x1b[2J\u{9b}\r\n"), "a\\x1b[2J\\u{9b}\n");
        assert_eq!(excerpt(b"\x07bell\xff and more", 9), "\\x07bell\u{fffd}...");
    }
}
