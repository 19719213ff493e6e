//! Times a child's answers, by the wall or by its CPU time.

use std::io;
use std::time::{Duration, Instant};

use super::cores;
use super::cpu_meter::CpuMeter;
use super::os::{self, Tree};

/// The longest that the referee sleeps before it looks at its limits and at Ctrl-C again.
pub const LONGEST_NAP: Duration = Duration::from_millis(20);

/// A nap that overruns by more than this means that the referee was stopped or starved.
const STALL: Duration = Duration::from_millis(50);

/// The least delay that the CPU clock takes for a stop. It is long where the system does not count
/// the wait for a core, or a bot could earn free time by crowding the referee.
const PAUSE: Duration = match os::KNOWS_TIME_AWAKE {
    true => STALL,
    false => Duration::from_secs(1),
};

/// Which time a limit applies to.
#[derive(Clone, Copy, Debug, Default)]
pub enum Charge {
    #[default]
    Wall,
    /// `crowding` is the number of jobs a core, which stretches the wall limit behind it.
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
    charge: Charge,
    tree: Tree,
    limit: Duration,
    last_lap: Instant,
    spent: Spent,
    /// The CPU reading when the last answer came, so that work between turns is charged too.
    cpu_mark: Duration,
    /// Only on the CPU clock.
    meter: Option<CpuMeter>,
    /// How much of the charge may belong to earlier answers, and so cannot make this one late.
    doubt: Duration,
    /// When the referee last looked for a pause, and how long its thread had been awake by then.
    last_look: (Instant, Duration),
}

impl Stopwatch {
    pub fn new(charge: Charge, tree: Tree) -> Self {
        let (limit, spent) = (Duration::MAX, Spent::default());
        Self {
            charge,
            tree,
            limit,
            last_lap: Instant::now(),
            spent,
            cpu_mark: Duration::ZERO,
            meter: None,
            doubt: Duration::ZERO,
            last_look: (Instant::now(), Duration::ZERO),
        }
    }

    pub fn start_meter(&mut self) -> io::Result<()> {
        if let Charge::Cpu { .. } = self.charge {
            self.meter = Some(CpuMeter::start(self.tree.clone())?);
            self.last_look = (Instant::now(), os::time_awake());
        }
        Ok(())
    }

    #[inline]
    pub fn restart(&mut self, limit: Option<Duration>) {
        if let Charge::Cpu { .. } = self.charge {
            self.cpu_mark += self.spent.charged;
        }
        self.limit = limit.unwrap_or(Duration::MAX);
        (self.spent, self.doubt) = Default::default();
        self.last_lap = Instant::now();
    }

    /// How long the referee may sleep before the limit can be reached.
    #[inline]
    pub fn nap(&self) -> Duration {
        let left = self.limit.saturating_sub(self.spent.charged);
        match self.charge {
            Charge::Wall => left.min(LONGEST_NAP),
            Charge::Cpu { .. } => {
                (left / cores() as u32).clamp(Duration::from_millis(1), LONGEST_NAP)
            }
        }
    }

    /// Adds the time since the last lap, in which the referee meant to sleep for `nap` at most.
    #[inline]
    pub fn lap(&mut self, nap: Duration) -> Instant {
        let now = Instant::now();
        let passed = now - std::mem::replace(&mut self.last_lap, now);
        match self.charge {
            // Nobody knows when an answer came during a stall, so the bot gets the benefit.
            Charge::Wall if passed > nap + STALL => {}
            Charge::Wall => {
                self.spent.wall += passed;
                self.spent.charged = self.spent.wall;
            }
            Charge::Cpu { .. } => self.spent.wall += passed,
        }
        now
    }

    /// On the CPU clock, brings the charge up to date.
    #[inline]
    pub fn read_cpu(&mut self) -> io::Result<()> {
        let Some(meter) = &mut self.meter else {
            return Ok(());
        };
        let total = match meter.glance(self.limit) {
            Some(total) => total,
            None => {
                let mut reading = meter.walk()?;
                let pause = Self::pause_since(&mut self.last_look);
                if pause > PAUSE {
                    // The referee was stopped, and perhaps the bot with it. Neither the wait nor
                    // what the bot's threads did meanwhile is the bot's doing.
                    reading = meter.walk()?;
                    self.cpu_mark = reading.total.saturating_sub(self.spent.charged);
                    self.lap(Duration::ZERO);
                    self.spent.wall = self.spent.wall.saturating_sub(pause);
                }
                self.doubt = self.doubt.max(reading.doubt);
                reading.total
            }
        };
        self.spent.charged = self.spent.charged.max(total.saturating_sub(self.cpu_mark));
        Ok(())
    }

    /// How long the referee has overslept. Waiting for a core does not count, as a bot can cause that.
    fn pause_since(last_look: &mut (Instant, Duration)) -> Duration {
        let now = (Instant::now(), os::time_awake());
        let before = std::mem::replace(last_look, now);
        (now.0 - before.0).saturating_sub(now.1.saturating_sub(before.1) + LONGEST_NAP)
    }

    /// All the CPU time that the CPU clock has seen. The system's own total can lack some of it.
    pub fn cpu_seen(&self) -> Duration {
        match self.charge {
            Charge::Wall => Duration::ZERO,
            Charge::Cpu { .. } => self.cpu_mark + self.spent.charged,
        }
    }

    /// Whether a child that has not answered is out of time.
    #[inline]
    pub fn has_run_out(&self) -> io::Result<bool> {
        let is_over = self.spent.charged.saturating_sub(self.doubt) >= self.limit;
        let Charge::Cpu { crowding } = self.charge else {
            return Ok(is_over);
        };
        let backstop = self
            .limit
            .saturating_mul(2 * crowding)
            .saturating_add(Duration::from_secs(1));
        // A runnable thread is waiting for the CPU, so the limit on sleep does not apply.
        Ok(is_over || self.spent.wall >= backstop && !self.tree.is_busy()?)
    }

    /// Whether an answer that has come is still too late. On the wall clock it is not:
    /// the referee wakes at the deadline, so any excess is its own.
    #[inline]
    pub fn is_answer_late(&self) -> bool {
        match self.charge {
            Charge::Wall => self.limit.is_zero(),
            Charge::Cpu { .. } => self.spent.charged.saturating_sub(self.doubt) > self.limit,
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
