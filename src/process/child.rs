//! A running child: lines in and out against a deadline, on the calling thread alone.

use std::io;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::lines::{Lines, MAX_LINE_BYTES};
use super::output::{Echo, Ended, Output};
use super::stopwatch::{POLL_PERIOD, Spent, Stopwatch};
use super::{Exit, Interrupted, check_interrupt, os};
use crate::protocol::Clock;

/// How long a child that closed its stdout gets to show an exit status.
const EXIT_WAIT: Duration = Duration::from_millis(500);
/// How long a signal that hit the child gets to reach the referee too.
const SHUTDOWN_WAIT: Duration = Duration::from_millis(200);
/// How long the referee waits for a child that it has killed.
const KILL_WAIT: Duration = Duration::from_secs(30);
/// How much of a faulty line is reported.
const SHOWN_BYTES: usize = 1024;

/// How a child is supervised.
#[derive(Clone, Copy, Default)]
pub struct SpawnOptions {
    pub clock: Clock,
    /// The most resident bytes, summed over its processes.
    pub memory: Option<u64>,
    pub echo: Option<Echo>,
    /// Sends its stdout to its stderr.
    pub merges_output: bool,
}

/// Why no line came.
#[derive(Debug)]
pub enum ExchangeError {
    Late(Overrun),
    /// Holds the line's start.
    LineTooLong(Vec<u8>),
    Exited(Exit),
    ClosedOutput,
    /// Holds the resident bytes.
    OverMemory(u64),
    /// The child is not at fault.
    Referee(anyhow::Error),
}

#[derive(Debug, thiserror::Error)]
#[error(
    "the machine ran out of memory, and the kernel killed a process: \
     free some memory, or use fewer --jobs"
)]
pub struct OutOfMemory;

/// What a child was doing when its time ran out.
#[derive(Debug)]
pub struct Overrun {
    pub unfinished_line: Vec<u8>,
    pub has_unread_input: bool,
    pub is_busy: bool,
}

impl From<io::Error> for ExchangeError {
    fn from(error: io::Error) -> Self {
        Self::Referee(anyhow::Error::new(error).context("cannot supervise a child process"))
    }
}

impl From<Interrupted> for ExchangeError {
    fn from(interrupted: Interrupted) -> Self {
        Self::Referee(interrupted.into())
    }
}

/// What is left when a child and all that it started are gone.
pub struct Completed {
    pub exit: Exit,
    pub cpu: Duration,
    /// The head and the tail of its stderr.
    pub stderr: Vec<u8>,
}

/// A child of a [`Supervisor`](super::Supervisor). Dropping it kills it.
pub struct Process {
    child: os::Child,
    output: Output,
    options: SpawnOptions,
    stopwatch: Stopwatch,
    next_memory_check: Instant,
    is_killed: bool,
    /// The CPU time that `end_game` has already reported.
    reported_cpu: Duration,
    /// The kernel's count when the child, or its present game, started.
    memory_kills: u64,
}

impl Process {
    pub(super) fn new(child: os::Child, options: SpawnOptions, cores: u32, kills: u64) -> Self {
        let mut output = Output::default();
        output.stderr.echo = options.echo;
        Self {
            stopwatch: Stopwatch::new(options.clock, &child.tree, cores),
            child,
            output,
            options,
            next_memory_check: Instant::now(),
            is_killed: false,
            reported_cpu: Duration::ZERO,
            memory_kills: kills,
        }
    }

    /// Writes `message`, then waits for the next line that is not blank, all within `limit`.
    pub fn exchange(
        &mut self,
        message: &[u8],
        limit: Option<Duration>,
    ) -> Result<&[u8], ExchangeError> {
        self.stopwatch.restart(limit);
        if let Err(error) = self.await_line(message) {
            return Err(self.blame(error));
        }
        let line = self.output.stdout.take();
        if line.len() > MAX_LINE_BYTES {
            Err(ExchangeError::LineTooLong(start_of(line)))
        } else if self.stopwatch.is_answer_late() {
            Err(ExchangeError::Late(Overrun {
                unfinished_line: Vec::new(),
                has_unread_input: false,
                is_busy: true,
            }))
        } else {
            Ok(line)
        }
    }

    fn await_line(&mut self, mut unsent: &[u8]) -> Result<(), ExchangeError> {
        let mut is_late = false;
        self.child.write(&mut unsent);
        loop {
            check_interrupt()?;
            let mut timeout = Duration::ZERO;
            if !unsent.is_empty() || !self.output.stdout.has_line() {
                timeout = match self.output.stdout_closed_at {
                    None => self.stopwatch.timeout(),
                    Some(_) => POLL_PERIOD,
                };
                self.wait(!unsent.is_empty(), timeout)?;
                self.child.write(&mut unsent);
            }
            let has_answer = unsent.is_empty() && self.output.stdout.has_line();
            if self.stopwatch.lap(timeout, has_answer)? >= self.next_memory_check {
                self.check_memory()?;
            }
            if has_answer {
                return Ok(());
            }
            self.check_may_answer(unsent.is_empty(), is_late)?;
            // The pipe is read once more after the deadline, in case the referee was slow.
            is_late = self.stopwatch.has_run_out(&self.child.tree)?;
        }
    }

    /// Sleeps until something happens. Says whether there was anything to read.
    #[inline]
    fn wait(&mut self, wants_room: bool, timeout: Duration) -> io::Result<bool> {
        if self.output.ended.is_some() {
            return Ok(false);
        } else if self.output.stdout.is_full() {
            // No more is read from a child that writes this far ahead, until it reads its input.
            sleep(timeout.min(Duration::from_millis(1)));
            return Ok(false);
        }
        let has_read = self.child.wait(&mut self.output, wants_room, timeout)?;
        if let Some(ended) = self.output.ended {
            self.close_input();
            if ended.exit.is_success() {
                // Its last line needs no line end.
                self.output.stdout.push(b"\n");
            }
        }
        Ok(has_read)
    }

    /// Fails if it is no use to wait for an answer any longer.
    fn check_may_answer(&self, is_sent: bool, is_late: bool) -> Result<(), ExchangeError> {
        let stdout = &self.output.stdout;
        if is_sent && stdout.is_full() {
            return Err(ExchangeError::LineTooLong(start_of(stdout.peek())));
        } else if let Some(Ended { exit, .. }) = self.output.ended {
            if os::is_from_shutdown(exit) {
                sleep(SHUTDOWN_WAIT);
                check_interrupt()?;
            }
            return Err(ExchangeError::Exited(exit));
        }
        match self.output.stdout_closed_at {
            Some(closed) if closed.elapsed() > EXIT_WAIT => Err(ExchangeError::ClosedOutput),
            None if is_late => {
                let unfinished_line = if is_sent { stdout.peek() } else { &[] };
                Err(ExchangeError::Late(Overrun {
                    unfinished_line: start_of(unfinished_line.trim_ascii()),
                    has_unread_input: !is_sent || self.child.has_unread_input(),
                    is_busy: self.child.tree.is_busy()?,
                }))
            }
            _ => Ok(()),
        }
    }

    /// A crash or a hang is the machine's doing if the kernel has killed something for lack of memory
    /// meanwhile. The victim may be any of the child's processes. A SIGKILL alone proves nothing.
    #[cold]
    fn blame(&self, error: ExchangeError) -> ExchangeError {
        let may_be_killed = match error {
            ExchangeError::Exited(Exit::Over(_)) => false,
            ExchangeError::Exited(exit) => !(exit.is_success() && self.options.merges_output),
            ExchangeError::Late(_) | ExchangeError::ClosedOutput => true,
            _ => false,
        };
        if !may_be_killed || os::memory_kills() <= self.memory_kills {
            return error;
        }
        ExchangeError::Referee(OutOfMemory.into())
    }

    /// Whether it has written anything that no exchange has taken. This does not wait.
    pub fn has_output(&mut self) -> io::Result<bool> {
        self.wait(false, Duration::ZERO)?;
        let stdout = &mut self.output.stdout;
        Ok(stdout.has_line() || !stdout.peek().trim_ascii().is_empty())
    }

    /// Whether it has certainly not read all of the last message. Only Linux can tell.
    pub fn is_behind(&self) -> bool {
        cfg!(target_os = "linux") && self.child.has_unread_input()
    }

    /// The time that the last exchange took.
    pub fn spent(&self) -> Spent {
        self.stopwatch.spent()
    }

    pub fn close_input(&mut self) {
        self.child.stdin = None;
    }

    /// Fails if the child holds more than its limit. Exchanges call this on a timer.
    pub fn check_memory(&mut self) -> Result<(), ExchangeError> {
        let resident = || self.child.tree.usage().map(|usage| usage.resident_bytes);
        if let Some(limit) = self.options.memory
            && resident()? > limit
        {
            // Between a fork and its exec, the same pages show twice.
            sleep(Duration::from_millis(5));
            let bytes = resident()?;
            if bytes > limit {
                return Err(ExchangeError::OverMemory(bytes));
            }
        }
        self.next_memory_check = Instant::now() + POLL_PERIOD;
        Ok(())
    }

    /// Writes `message`, and leaves the child running for another game. Gives the CPU time that
    /// it has used, and the stderr that it has written, since the last call.
    pub fn end_game(&mut self, mut message: &[u8]) -> Result<(Duration, Vec<u8>)> {
        for _ in 0..os::READS_TO_DRAIN {
            if !self.wait(false, Duration::ZERO)? {
                break;
            }
        }
        self.stopwatch.cpu.scan()?;
        let cpu = self.stopwatch.cpu.total().saturating_sub(self.reported_cpu);
        self.reported_cpu += cpu;
        self.memory_kills = os::memory_kills();
        self.child.write(&mut message);
        Ok((cpu, self.output.stderr.take()))
    }

    /// Writes `message`, closes the child's stdin, gives it `grace` to exit, and kills what is left.
    pub fn finish(mut self, mut message: &[u8], grace: Duration) -> Result<Completed> {
        if cfg!(target_os = "macos") {
            // There, the time of a process is lost if its parent exits first.
            let _ = self.stopwatch.cpu.scan();
        }
        self.child.write(&mut message);
        let Ended { exit, cpu } = self.stop(grace)?;
        // The system's own total lacks the processes that nobody waited for.
        let cpu = cpu.max(self.stopwatch.cpu.total());
        Ok(Completed {
            exit,
            cpu: cpu.saturating_sub(self.reported_cpu),
            stderr: self.output.stderr.take(),
        })
    }

    /// Sends SIGTERM when nine tenths of `grace` have passed, and SIGKILL at its end.
    fn stop(&mut self, grace: Duration) -> Result<Ended> {
        self.close_input();
        if let Some(ended) = self.await_end(grace.mul_f64(0.9))? {
            return Ok(ended);
        }
        // The time of a process that nobody waits for is lost when it is killed.
        let _ = self.stopwatch.cpu.scan();
        self.child.terminate();
        if let Some(ended) = self.await_end(grace.mul_f64(0.1))? {
            return Ok(ended);
        }
        self.child.kill();
        self.is_killed = true;
        let ended = self.await_end(KILL_WAIT)?;
        ended.context("a child process is still there after it was killed")
    }

    fn await_end(&mut self, limit: Duration) -> io::Result<Option<Ended>> {
        let started = Instant::now();
        while self.output.ended.is_none()
            && let Some(left) = limit.checked_sub(started.elapsed())
        {
            // Its stdout is read and dropped, so that a full pipe cannot hold up its exit.
            self.output.stdout = Lines::default();
            self.wait(false, left)?;
        }
        Ok(self.output.ended)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.is_killed {
            let _ = self.stop(Duration::ZERO);
        }
    }
}

fn start_of(line: &[u8]) -> Vec<u8> {
    line[..line.len().min(SHOWN_BYTES)].to_vec()
}
