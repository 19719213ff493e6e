//! Times a child's answers, by the wall clock or by its CPU time.

use std::io;
use std::time::{Duration, Instant};

use super::core_waits::CoreWaits;
use super::cpu_meter::CpuMeter;
use super::os::{self, ThreadTimes, Tree};

/// The longest that the referee sleeps before it checks the limits and Ctrl-C again.
pub const POLL_PERIOD: Duration = Duration::from_millis(20);
const SHORTEST_SLEEP: Duration = Duration::from_micros(500);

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
    Cpu,
}

/// The time that an answer took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    /// By the clock that the limit applies to.
    pub charged: Duration,
    pub wall: Duration,
}

/// The times of the answer that is awaited.
#[derive(Default)]
struct Times {
    wall: Duration,
    /// The finished waits for a core.
    waited: Duration,
    /// Those, and the waits in progress.
    excused: Duration,
    /// The least that the answer would have taken on an idle machine.
    work: Duration,
    cpu: Duration,
    /// How much of `cpu` may belong to earlier answers, and so cannot make this one late.
    margin: Duration,
}

impl Times {
    /// The wall time, less the waits for a core.
    fn elapsed(&self) -> Duration {
        (self.wall.saturating_sub(self.excused)).max(self.work.min(self.wall))
    }
}

pub struct Stopwatch {
    pub meter: CpuMeter,
    waits: CoreWaits,
    is_cpu: bool,
    limit: Duration,
    /// The limit on [`Times::elapsed`]. On the CPU clock it only catches a child that sleeps.
    wall_limit: Duration,
    times: Times,
    last_lap: Instant,
    /// The CPU reading when the last answer came, so that work between turns is charged too.
    cpu_mark: Duration,
    /// How long the referee's thread had waited for a core at the last reading of `waits`.
    own_waits: Duration,
    /// When the referee last checked for a pause, and how long its thread had been awake by then.
    last_check: (Instant, Duration),
}

impl Stopwatch {
    pub fn new(charge: Charge, tree: Tree, cores: u32) -> Self {
        let own = os::own_thread_times();
        Self {
            meter: CpuMeter::new(tree),
            waits: CoreWaits::new(cores),
            is_cpu: matches!(charge, Charge::Cpu),
            limit: Duration::MAX,
            wall_limit: Duration::MAX,
            times: Times::default(),
            last_lap: Instant::now(),
            cpu_mark: Duration::ZERO,
            own_waits: own.waited.unwrap_or_default(),
            last_check: (Instant::now(), time_awake(own)),
        }
    }

    #[inline]
    pub fn restart(&mut self, limit: Option<Duration>) {
        self.limit = limit.unwrap_or(Duration::MAX);
        self.wall_limit = match self.is_cpu {
            true => (self.limit.saturating_mul(2)).saturating_add(Duration::from_secs(1)),
            false => self.limit,
        };
        self.cpu_mark += self.times.cpu;
        // One reading covers many quick answers. The waits that the last of them could not use
        // are taken off the next ones, so that a game's total is right.
        let unused = self
            .times
            .waited
            .saturating_sub(self.times.wall - self.times.elapsed());
        self.last_lap = Instant::now();
        if self.last_lap - self.waits.read_at > 2 * self.reading_period() {
            self.read_waits(false);
            self.last_lap = Instant::now();
        }
        self.times = Times::default();
        self.times.waited = unused.min(2 * self.reading_period());
        self.times.excused = self.times.waited;
    }

    /// A reading of the waits takes longer than a quick move, so most moves make none.
    fn reading_period(&self) -> Duration {
        (self.wall_limit / 16).clamp(SHORTEST_SLEEP, POLL_PERIOD)
    }

    /// How long the referee may sleep before the limit can be reached.
    #[inline]
    pub fn timeout(&self) -> Duration {
        let left = match self.is_cpu {
            true => self.limit.saturating_sub(self.times.cpu) / super::cores() as u32,
            false => self.limit.saturating_sub(self.times.elapsed()),
        };
        match left {
            Duration::ZERO if !self.is_cpu => left,
            _ => left.clamp(SHORTEST_SLEEP, POLL_PERIOD),
        }
    }

    /// Adds the time since the last lap, in which the referee meant to sleep for `timeout` at most.
    #[inline]
    pub fn lap(&mut self, timeout: Duration, has_answer: bool) -> io::Result<Instant> {
        let now = Instant::now();
        let passed = now - std::mem::replace(&mut self.last_lap, now);
        self.times.wall += passed;
        if passed > timeout + STALL {
            // Unless the referee was waiting for a core, it was stopped. That time is not charged.
            let starved = own_waits().saturating_sub(self.own_waits);
            self.times.wall -= passed.saturating_sub(starved);
        }
        if self.is_cpu {
            self.read_cpu()?;
        }
        let is_over = self.times.elapsed() >= self.wall_limit;
        if is_over || now - self.waits.read_at >= self.reading_period() {
            self.read_waits(has_answer);
        }
        Ok(now)
    }

    #[cold]
    fn read_waits(&mut self, has_answer: bool) {
        let own_waits = own_waits();
        let interval = self.waits.read(&self.meter.tree);
        let times = &mut self.times;
        times.work += interval.work;
        times.waited += interval.waited;
        if has_answer {
            // The answer lay unread while the referee waited for a core.
            times.waited += own_waits.saturating_sub(self.own_waits);
        }
        times.excused = times.waited + self.waits.in_progress();
        self.own_waits = own_waits;
    }

    #[inline]
    fn read_cpu(&mut self) -> io::Result<()> {
        if self.meter.read_known(self.limit).is_none() {
            self.times.margin = self.times.margin.max(self.meter.scan()?);
            if self.pause() > PAUSE {
                // The referee was stopped, so the CPU time used meanwhile is not charged.
                self.meter.scan()?;
                self.cpu_mark = self.meter.total().saturating_sub(self.times.cpu);
            }
        }
        let used = self.meter.total().saturating_sub(self.cpu_mark);
        self.times.cpu = self.times.cpu.max(used);
        Ok(())
    }

    /// How long the referee has overslept. Waiting for a core does not count, as a bot can cause that.
    fn pause(&mut self) -> Duration {
        let now = (Instant::now(), time_awake(os::own_thread_times()));
        let before = std::mem::replace(&mut self.last_check, now);
        (now.0 - before.0).saturating_sub(now.1.saturating_sub(before.1) + POLL_PERIOD)
    }

    /// Whether a child that has not answered is out of time.
    #[inline]
    pub fn has_run_out(&self) -> io::Result<bool> {
        let is_over = self.times.elapsed() >= self.wall_limit;
        Ok(match self.is_cpu {
            true => self.is_answer_late() || is_over && !self.meter.tree.is_busy()?,
            false => is_over,
        })
    }

    /// Whether an answer that has come is still too late. On the wall clock it is not:
    /// the referee wakes at the deadline, so any excess is the referee's.
    #[inline]
    pub fn is_answer_late(&self) -> bool {
        self.limit.is_zero() || self.times.cpu.saturating_sub(self.times.margin) > self.limit
    }

    #[inline]
    pub fn spent(&self) -> Spent {
        let charged = if self.is_cpu {
            self.times.cpu
        } else {
            self.times.elapsed()
        };
        Spent {
            charged: charged.min(self.limit),
            wall: self.times.wall,
        }
    }
}

fn own_waits() -> Duration {
    os::own_thread_times().waited.unwrap_or_default()
}

fn time_awake(thread: ThreadTimes) -> Duration {
    thread.ran + thread.waited.unwrap_or_default()
}
