//! Times a child's answers, by the wall clock or by its CPU time.

use std::io;
use std::time::{Duration, Instant};

use super::cores;
use super::cpu_meter::CpuMeter;
use super::os::{self, Tree};

/// The longest that the referee sleeps before it checks the limits and Ctrl-C again.
pub const POLL_PERIOD: Duration = Duration::from_millis(20);

/// A sleep that overruns by more than this means that the referee was stopped or starved.
const STALL: Duration = Duration::from_millis(50);

/// The least delay that the CPU clock takes for a stop. It is long where the system does not count
/// the wait for a core, or a bot could earn free time by crowding the referee.
const PAUSE: Duration = match cfg!(target_os = "linux") {
    true => STALL,
    false => Duration::from_secs(1),
};

/// Which time a limit applies to.
#[derive(Clone, Copy, Debug, Default)]
pub enum Charge {
    #[default]
    Wall,
    /// `crowding` is the number of jobs for each core, which stretches the limit on sleep.
    Cpu { crowding: u32 },
}

/// The time that an answer took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    /// By the clock that the limit applies to.
    pub charged: Duration,
    pub wall: Duration,
}

pub struct Stopwatch {
    pub meter: CpuMeter,
    charge: Charge,
    limit: Duration,
    last_lap: Instant,
    spent: Spent,
    /// The CPU reading when the last answer came, so that work between turns is charged too.
    cpu_mark: Duration,
    /// How much of the charge may belong to earlier answers, and so cannot make this one late.
    margin: Duration,
    /// When the referee last checked for a pause, and how long its thread had been awake by then.
    last_check: (Instant, Duration),
}

impl Stopwatch {
    pub fn new(charge: Charge, tree: Tree) -> Self {
        Self {
            meter: CpuMeter::new(tree),
            charge,
            limit: Duration::MAX,
            last_lap: Instant::now(),
            spent: Spent::default(),
            cpu_mark: Duration::ZERO,
            margin: Duration::ZERO,
            last_check: (Instant::now(), os::time_awake()),
        }
    }

    #[inline]
    pub fn restart(&mut self, limit: Option<Duration>) {
        self.cpu_mark += self.spent.charged;
        self.limit = limit.unwrap_or(Duration::MAX);
        (self.spent, self.margin) = Default::default();
        self.last_lap = Instant::now();
    }

    /// How long the referee may sleep before the limit can be reached.
    #[inline]
    pub fn timeout(&self) -> Duration {
        let left = self.limit.saturating_sub(self.spent.charged);
        match self.charge {
            Charge::Wall => left.min(POLL_PERIOD),
            Charge::Cpu { .. } => {
                (left / cores() as u32).clamp(Duration::from_millis(1), POLL_PERIOD)
            }
        }
    }

    /// Adds the time since the last lap, in which the referee meant to sleep for `timeout` at most.
    #[inline]
    pub fn lap(&mut self, timeout: Duration) -> io::Result<Instant> {
        let now = Instant::now();
        let passed = now - std::mem::replace(&mut self.last_lap, now);
        match self.charge {
            // Nobody knows when an answer came during a stall, so the stall is not charged.
            Charge::Wall if passed > timeout + STALL => {}
            Charge::Wall => {
                self.spent.wall += passed;
                self.spent.charged = self.spent.wall;
            }
            Charge::Cpu { .. } => {
                self.spent.wall += passed;
                self.charge_cpu()?;
            }
        }
        Ok(now)
    }

    #[inline]
    fn charge_cpu(&mut self) -> io::Result<()> {
        if self.meter.read_known(self.limit).is_none() {
            self.margin = self.margin.max(self.meter.scan()?);
            let pause = self.pause();
            if pause > PAUSE {
                // The referee was stopped. Neither the wait nor the CPU time used in it is charged.
                self.meter.scan()?;
                self.cpu_mark = self.meter.total().saturating_sub(self.spent.charged);
                self.spent.wall += std::mem::replace(&mut self.last_lap, Instant::now()).elapsed();
                self.spent.wall = self.spent.wall.saturating_sub(pause);
            }
        }
        let used = self.meter.total().saturating_sub(self.cpu_mark);
        self.spent.charged = self.spent.charged.max(used);
        Ok(())
    }

    /// How long the referee has overslept. Waiting for a core does not count, as a bot can cause that.
    fn pause(&mut self) -> Duration {
        let now = (Instant::now(), os::time_awake());
        let before = std::mem::replace(&mut self.last_check, now);
        (now.0 - before.0).saturating_sub(now.1.saturating_sub(before.1) + POLL_PERIOD)
    }

    /// Whether a child that has not answered is out of time.
    #[inline]
    pub fn has_run_out(&self) -> io::Result<bool> {
        let is_over = self.spent.charged.saturating_sub(self.margin) >= self.limit;
        let Charge::Cpu { crowding } = self.charge else {
            return Ok(is_over);
        };
        let stretched = self.limit.saturating_mul(2 * crowding);
        let sleep_limit = stretched.saturating_add(Duration::from_secs(1));
        // A runnable thread is waiting for a core, so the limit on sleep does not apply.
        Ok(is_over || self.spent.wall >= sleep_limit && !self.meter.tree.is_busy()?)
    }

    /// Whether an answer that has come is still too late. On the wall clock it is not:
    /// the referee wakes at the deadline, so any excess is the referee's.
    #[inline]
    pub fn is_answer_late(&self) -> bool {
        match self.charge {
            Charge::Wall => self.limit.is_zero(),
            Charge::Cpu { .. } => self.spent.charged.saturating_sub(self.margin) > self.limit,
        }
    }

    #[inline]
    pub fn spent(&self) -> Spent {
        Spent {
            charged: self.spent.charged.min(self.limit),
            wall: self.spent.wall,
        }
    }
}
