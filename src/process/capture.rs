//! Keeps the head and the tail of a child's stderr.

use std::collections::VecDeque;
use std::io::{self, Read};

/// This much is kept of each end.
const KEPT_BYTES: usize = 64 << 10;

/// Is called with each piece of stderr as it comes.
pub type Echo = fn(&[u8]);

#[derive(Default)]
pub struct Capture {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: usize,
}

impl Capture {
    /// Reads once, and gives the number of bytes.
    #[inline(never)]
    pub fn fill(&mut self, mut source: impl Read, echo: Option<Echo>) -> io::Result<usize> {
        let mut chunk = [0; 16 << 10];
        let count = source.read(&mut chunk)?;
        echo.inspect(|echo| echo(&chunk[..count]));
        let (head, tail) = chunk[..count].split_at(count.min(KEPT_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        let excess = self.tail.len().saturating_sub(KEPT_BYTES);
        self.dropped += self.tail.drain(..excess).count();
        Ok(count)
    }

    /// Gives all that is kept, and starts afresh.
    pub fn take(&mut self) -> Vec<u8> {
        let mut kept = std::mem::take(self);
        if kept.dropped > 0 {
            let gap = format!("\n[{} bytes left out]\n", kept.dropped);
            kept.head.extend(gap.bytes());
        }
        kept.head.extend(kept.tail);
        kept.head
    }
}
