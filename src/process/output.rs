//! What a child has written, in bounded memory, and how it ended.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Exit;
use super::lines::Lines;

/// This much is kept of each end of stderr.
const KEPT_BYTES: usize = 64 << 10;

/// Is called with each piece of stderr as it comes.
pub type Echo = fn(&[u8]);

/// A child and all that it started are gone.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Ended {
    pub exit: Exit,
    pub cpu: Duration,
}

#[derive(Default)]
pub struct Output {
    pub stdout: Lines,
    pub stdout_closed_at: Option<Instant>,
    pub stderr: Capture,
    /// Set after the last of the child's bytes.
    pub ended: Option<Ended>,
}

/// The head and the tail of a stream.
#[derive(Default)]
pub struct Capture {
    pub echo: Option<Echo>,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: usize,
}

impl Capture {
    pub fn push(&mut self, bytes: &[u8]) {
        if let Some(echo) = self.echo {
            echo(bytes);
        }
        let (head, tail) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        let excess = self.tail.len().saturating_sub(KEPT_BYTES);
        self.dropped += self.tail.drain(..excess).count();
    }

    /// Gives all that is kept, and starts afresh.
    pub fn take(&mut self) -> Vec<u8> {
        let mut kept = std::mem::take(&mut self.head);
        let dropped = std::mem::take(&mut self.dropped);
        if dropped > 0 {
            kept.extend(format!("\n[{dropped} bytes left out]\n").bytes());
        }
        kept.extend(self.tail.drain(..));
        kept
    }
}
