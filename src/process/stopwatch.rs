//! Holds a child's answer to a limit on its wall time or its CPU time.

use std::io;
use std::time::{Duration, Instant};

use super::cpu_clock::CpuClock;
use super::os::{self, Tree};
use super::wall_clock::WallClock;
use crate::protocol::Clock;

/// The longest that the referee sleeps before it checks the limits and Ctrl-C again.
pub const POLL_PERIOD: Duration = Duration::from_millis(20);
pub const SHORTEST_SLEEP: Duration = Duration::from_micros(500);

/// A sleep that overruns by more than this means that the referee was stopped or starved.
pub const STALL: Duration = Duration::from_millis(50);

/// The time that an answer took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    /// By the clock that the limit applies to.
    pub charged: Duration,
    pub wall: Duration,
}

pub struct Stopwatch {
    clock: Clock,
    limit: Duration,
    wall: WallClock,
    pub cpu: CpuClock,
}

impl Stopwatch {
    pub fn new(clock: Clock, tree: &Tree, cores: u32) -> Self {
        let own = os::own_thread_times();
        Self {
            clock,
            limit: Duration::MAX,
            wall: WallClock::new(tree.clone(), cores, own),
            cpu: CpuClock::new(tree.clone(), own),
        }
    }

    #[inline]
    pub fn restart(&mut self, limit: Option<Duration>) {
        self.limit = limit.unwrap_or(Duration::MAX);
        self.cpu.restart();
        self.wall.restart(match self.clock {
            Clock::Wall => self.limit,
            // This only catches a child that sleeps.
            Clock::Cpu => (self.limit.saturating_mul(2)).saturating_add(Duration::from_secs(1)),
        });
    }

    /// How long the referee may sleep before the limit can be reached.
    #[inline]
    pub fn timeout(&self) -> Duration {
        let left = match self.clock {
            Clock::Wall if self.wall.left().is_zero() => return Duration::ZERO,
            Clock::Wall => self.wall.left(),
            Clock::Cpu => self.limit.saturating_sub(self.cpu.used) / super::cores() as u32,
        };
        left.clamp(SHORTEST_SLEEP, POLL_PERIOD)
    }

    /// Reads the clocks after a sleep of `timeout` at most, and gives the present time.
    #[inline]
    pub fn lap(&mut self, timeout: Duration, has_answer: bool) -> io::Result<Instant> {
        let now = self.wall.lap(timeout, has_answer);
        if let Clock::Cpu = self.clock {
            self.cpu.read(self.limit)?;
        }
        Ok(now)
    }

    /// Whether a child that has not answered is out of time.
    #[inline]
    pub fn has_run_out(&self, tree: &Tree) -> io::Result<bool> {
        let is_over = self.wall.left().is_zero();
        Ok(match self.clock {
            Clock::Wall => is_over,
            Clock::Cpu => self.is_answer_late() || is_over && !tree.is_busy()?,
        })
    }

    /// Whether an answer that has come is still too late. On the wall clock it is not:
    /// the referee wakes at the deadline, so any excess is the referee's.
    #[inline]
    pub fn is_answer_late(&self) -> bool {
        self.limit.is_zero() || self.cpu.is_over(self.limit)
    }

    #[inline]
    pub fn spent(&self) -> Spent {
        let charged = match self.clock {
            Clock::Wall => self.wall.charged(),
            Clock::Cpu => self.cpu.used,
        };
        Spent {
            charged: charged.min(self.limit),
            wall: self.wall.passed(),
        }
    }
}
