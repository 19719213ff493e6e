//! Times an answer by the wall clock, less the time that the child waits for a core.
//!
//! A reading of the waits takes longer than a quick move. So a quick answer is charged whole, and
//! only a slower one, in which a wait may lie, gets a reading.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::os::{self, ThreadTimes, Tree};
use super::stopwatch::{POLL_PERIOD, SHORTEST_SLEEP, STALL};

pub struct WallClock {
    tree: Tree,
    /// The cores that the child may use.
    cores: u32,
    limit: Duration,
    times: Times,
    last_lap: Instant,
    /// When the threads were last read.
    read_at: Instant,
    /// Each thread's last reading, and its wait in progress, which the system counts only later.
    threads: HashMap<u32, (ThreadTimes, Duration)>,
    /// How long the referee's thread had waited for a core by the last reading.
    own_waits: Duration,
}

/// The times of the answer that is awaited.
#[derive(Default)]
struct Times {
    passed: Duration,
    /// The waits that have ended, summed over the child's threads.
    waited: Duration,
    /// The waits in progress.
    waiting: Duration,
    /// The least that the answer would have taken on an idle machine. The child's threads may
    /// wait for one another, so it is charged at least this.
    work: Duration,
}

impl WallClock {
    /// `own` is a present reading of the referee's thread.
    pub fn new(tree: Tree, cores: u32, own: ThreadTimes) -> Self {
        Self {
            tree,
            cores,
            limit: Duration::MAX,
            times: Times::default(),
            last_lap: Instant::now(),
            read_at: Instant::now(),
            threads: HashMap::new(),
            own_waits: own.waited.unwrap_or_default(),
        }
    }

    #[inline]
    pub fn restart(&mut self, limit: Duration) {
        self.limit = limit;
        let mut now = Instant::now();
        if !self.is_quick(now - self.last_lap) || now - self.read_at >= self.reading_period() {
            // Waits from before this answer was asked for must not excuse it.
            self.read_waits(false);
            now = Instant::now();
        }
        (self.last_lap, self.times) = (now, Times::default());
    }

    #[inline]
    pub fn passed(&self) -> Duration {
        self.times.passed
    }

    #[inline]
    pub fn charged(&self) -> Duration {
        let times = &self.times;
        let unexcused = times.passed.saturating_sub(times.waited + times.waiting);
        unexcused.max(times.work.min(times.passed))
    }

    #[inline]
    pub fn left(&self) -> Duration {
        self.limit.saturating_sub(self.charged())
    }

    /// Adds the time since the last lap, in which the referee meant to sleep for `timeout` at most.
    #[inline]
    pub fn lap(&mut self, timeout: Duration, has_answer: bool) -> Instant {
        let now = Instant::now();
        let mut passed = now - std::mem::replace(&mut self.last_lap, now);
        if passed > timeout + STALL {
            // Unless the referee was waiting for a core, it was stopped. That time is not charged.
            passed = passed.min(own_waits().saturating_sub(self.own_waits));
        }
        self.times.passed += passed;
        let is_due = match has_answer {
            true => !self.is_quick(self.times.passed),
            false => self.left().is_zero() || now - self.read_at >= self.reading_period(),
        };
        if is_due {
            self.read_waits(has_answer);
        }
        now
    }

    /// Whether the turns of a whole game could each lose this long, and still not near the limit.
    fn is_quick(&self, time: Duration) -> bool {
        time < (self.limit / 4096).clamp(SHORTEST_SLEEP, POLL_PERIOD)
    }

    fn reading_period(&self) -> Duration {
        (self.limit / 16).clamp(SHORTEST_SLEEP, POLL_PERIOD)
    }

    /// Where the child's threads cannot be read, no wait is seen.
    #[cold]
    fn read_waits(&mut self, has_answer: bool) {
        let times = &mut self.times;
        let own_before = std::mem::replace(&mut self.own_waits, own_waits());
        if has_answer {
            // The answer lay unread while the referee waited for a core.
            times.waited += self.own_waits.saturating_sub(own_before);
        }
        let passed = std::mem::replace(&mut self.read_at, Instant::now()).elapsed();
        let mut known = std::mem::take(&mut self.threads);
        let (mut longest_run, mut all_runs) = (Duration::ZERO, Duration::ZERO);
        for now in self.tree.threads().unwrap_or_default() {
            let (before, mut waiting) = known.remove(&now.id).unwrap_or_default();
            let ran = now.ran.saturating_sub(before.ran);
            // Where the system counts no waits, the last estimate stands.
            let waited = match now.waited {
                Some(total) => total.saturating_sub(before.waited.unwrap_or_default()),
                None => waiting,
            };
            waiting = (waiting + passed).saturating_sub(ran + waited);
            if !now.is_runnable {
                waiting = Duration::ZERO;
            } else if has_answer {
                // Every wait that delayed the answer has ended, so only an estimate is yet to add.
                if now.waited.is_none() {
                    times.waited += waiting;
                }
                waiting = Duration::ZERO;
            } else if !ran.is_zero() {
                waiting = waiting.min(passed.saturating_sub(ran));
            }
            times.waited += waited;
            longest_run = longest_run.max(ran);
            all_runs += ran;
            self.threads.insert(now.id, (now, waiting));
        }
        // The threads that are left have exited, and their counts went with them.
        times.waited += known.values().map(|(_, waiting)| waiting).sum();
        times.waiting = self.threads.values().map(|(_, waiting)| waiting).sum();
        let work = longest_run.max(all_runs / self.cores);
        let before_this_answer = passed.saturating_sub(times.passed);
        times.work += work.saturating_sub(before_this_answer);
    }
}

fn own_waits() -> Duration {
    os::own_thread_times().waited.unwrap_or_default()
}
