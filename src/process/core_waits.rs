//! Measures how long a child waits for a core, which no time limit counts.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::os::{ThreadTimes, Tree};

pub struct CoreWaits {
    pub read_at: Instant,
    /// The cores that the child may use.
    cores: u32,
    /// Each thread's last reading, and its wait in progress, which the system counts only later.
    threads: HashMap<u32, (ThreadTimes, Duration)>,
}

/// What a child did between two readings.
#[derive(Default)]
pub struct Interval {
    /// The waits that have ended, summed over its threads.
    pub waited: Duration,
    /// How long its work would have taken on an idle machine. Its threads may wait for one another,
    /// so it is charged at least this.
    pub work: Duration,
}

impl CoreWaits {
    pub fn new(cores: u32) -> Self {
        Self {
            read_at: Instant::now(),
            cores,
            threads: HashMap::new(),
        }
    }

    /// Where the threads cannot be read, no wait is seen.
    pub fn read(&mut self, tree: &Tree) -> Interval {
        let passed = std::mem::replace(&mut self.read_at, Instant::now()).elapsed();
        let mut known = std::mem::take(&mut self.threads);
        let (mut interval, mut all_ran) = (Interval::default(), Duration::ZERO);
        for now in tree.threads().unwrap_or_default() {
            let (before, mut waiting) = known.remove(&now.id).unwrap_or_default();
            let ran = now.ran.saturating_sub(before.ran);
            if let Some(total) = now.waited {
                let waited = total.saturating_sub(before.waited.unwrap_or_default());
                interval.waited += waited;
                waiting = (waiting + passed).saturating_sub(ran + waited);
            } else {
                // Where the system counts no waits, the estimate stands.
                interval.waited += waiting;
                waiting = passed.saturating_sub(ran);
            }
            if !now.is_runnable {
                waiting = Duration::ZERO;
            }
            interval.work = interval.work.max(ran);
            all_ran += ran;
            self.threads.insert(now.id, (now, waiting));
        }
        // The threads that are left have exited, and their counts went with them.
        interval.waited += known.values().map(|thread| thread.1).sum();
        interval.work = interval.work.max(all_ran / self.cores);
        interval
    }

    /// The waits that were in progress at the last reading.
    pub fn in_progress(&self) -> Duration {
        self.threads.values().map(|thread| thread.1).sum()
    }
}
