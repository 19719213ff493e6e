//! Splits a child's output into lines.

use std::collections::VecDeque;
use std::io::BufRead;

/// The longest line that a child may write, without its line end.
pub const MAX_LINE_BYTES: usize = 1 << 20;

const BOM: &[u8] = "\u{feff}".as_bytes();

#[derive(Default)]
pub struct Lines {
    /// The next line, or as much of it as has come.
    line: Vec<u8>,
    /// What has come after `line`.
    rest: VecDeque<u8>,
    taken: Vec<u8>,
}

impl Lines {
    pub fn push(&mut self, bytes: &[u8]) {
        self.rest.extend(bytes);
    }

    /// Whether more is waiting than one line may hold, with a CR.
    pub fn is_full(&self) -> bool {
        self.line.len() + self.rest.len() > MAX_LINE_BYTES + 1
    }

    /// Whether the whole of a line has come. Blank lines are dropped.
    pub fn has_line(&mut self) -> bool {
        loop {
            if !self.line.ends_with(b"\n") {
                // Reading from memory cannot fail.
                let _ = self.rest.read_until(b'\n', &mut self.line);
            }
            if !self.line.ends_with(b"\n") {
                return false;
            } else if !self.peek().trim_ascii_start().is_empty() {
                return true;
            }
            self.line.clear();
        }
    }

    /// The line that [`has_line`](Self::has_line) found, or the start of an unfinished one.
    pub fn peek(&self) -> &[u8] {
        trimmed(&self.line)
    }

    /// Gives the line that [`has_line`](Self::has_line) found, and moves on.
    pub fn take(&mut self) -> &[u8] {
        std::mem::swap(&mut self.line, &mut self.taken);
        self.line.clear();
        trimmed(&self.taken)
    }
}

/// A line without a BOM or a line end.
fn trimmed(line: &[u8]) -> &[u8] {
    let line = line.strip_prefix(BOM).unwrap_or(line);
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_the_same_however_the_bytes_arrive() {
        let stream = "\u{feff}one\r\n\n \r\ntwo\nthree\nunfinished".as_bytes();
        for size in 1..=stream.len() {
            let (mut lines, mut taken) = (Lines::default(), Vec::new());
            for chunk in stream.chunks(size) {
                lines.push(chunk);
                while lines.has_line() {
                    taken.push(lines.take().to_vec());
                }
            }
            assert_eq!(taken, [&b"one"[..], b"two", b"three"]);
        }
    }
}
