//! Splits a child's output into lines, in bounded memory.

use std::io::{self, Read};
use std::ops::Range;

/// The longest line that a child may write, without its line end.
pub const MAX_LINE_BYTES: usize = 1 << 20;

const CHUNK: usize = 16 << 10;
const BOM: &[u8] = "\u{feff}".as_bytes();

#[derive(Default)]
pub struct Lines {
    bytes: Vec<u8>,
    /// The bytes that were read and not yet taken.
    unread: Range<usize>,
    /// How far they are known to hold no line end, so that a dripped line is searched once.
    searched: usize,
}

impl Lines {
    pub fn pending(&self) -> &[u8] {
        &self.bytes[self.unread.clone()]
    }

    /// Whether more is waiting than one line may hold, with a CR.
    pub fn is_full(&self) -> bool {
        self.unread.len() > MAX_LINE_BYTES + 1
    }

    /// Reads once, and gives the number of bytes.
    pub fn fill(&mut self, mut source: impl Read) -> io::Result<usize> {
        if self.unread.start > 0 {
            self.bytes.copy_within(self.unread.clone(), 0);
            self.unread = 0..self.unread.len();
        }
        let end = self.unread.end;
        if self.bytes.len() < end + CHUNK {
            self.bytes.resize(end + CHUNK, 0);
        }
        let count = source.read(&mut self.bytes[end..])?;
        self.unread.end += count;
        Ok(count)
    }

    /// Takes the next line that is not blank. With `is_last`, one without a line end counts too.
    pub fn take(&mut self, is_last: bool) -> Option<Range<usize>> {
        while !self.unread.is_empty() {
            let (start, pending) = (self.unread.start, self.pending());
            let length = match memchr::memchr(b'\n', &pending[self.searched..]) {
                Some(at) => self.searched + at,
                None if is_last => pending.len(),
                None => {
                    self.searched = pending.len();
                    return None;
                }
            };
            self.searched = 0;
            self.unread.start = (start + length + 1).min(self.unread.end);
            if !self
                .get(start..start + length)
                .trim_ascii_start()
                .is_empty()
            {
                return Some(start..start + length);
            }
        }
        None
    }

    /// A line that was just taken, without a BOM or a CR.
    pub fn get(&self, line: Range<usize>) -> &[u8] {
        let line = &self.bytes[line];
        let line = line.strip_prefix(BOM).unwrap_or(line);
        line.strip_suffix(b"\r").unwrap_or(line)
    }

    pub fn clear(&mut self) {
        (self.unread, self.searched) = (0..0, 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_the_same_however_the_bytes_arrive() {
        let stream = "\u{feff}one\r\n\n \r\ntwo\nthree".as_bytes();
        for size in 1..=stream.len() {
            let (mut lines, mut taken) = (Lines::default(), Vec::new());
            for chunk in stream.chunks(size).chain([&[][..]]) {
                lines.fill(chunk).unwrap();
                while let Some(line) = lines.take(chunk.is_empty()) {
                    taken.push(lines.get(line).to_vec());
                }
            }
            assert_eq!(taken, [&b"one"[..], b"two", b"three"]);
        }
    }
}
