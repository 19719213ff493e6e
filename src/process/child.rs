//! A running child: lines in and out against a deadline, on the calling thread alone.

use std::io::{self, ErrorKind, Write};
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::capture::{Capture, Echo};
use super::lines::{Lines, MAX_LINE_BYTES};
use super::os::{self, Ended, Interest, Pipes};
use super::stopwatch::{Charge, POLL_PERIOD, Spent, Stopwatch};
use super::{Exit, Interrupted, check_interrupt};

/// How long a child that closed its stdout gets to show an exit status.
const EXIT_WAIT: Duration = Duration::from_millis(500);
/// How long a signal that hit the child gets to reach the referee too.
const SHUTDOWN_WAIT: Duration = Duration::from_millis(200);
/// How long the referee waits for a child that it has killed.
const KILL_WAIT: Duration = Duration::from_secs(30);
/// This many reads empty the largest pipe, of 1 MiB. The bound is for a child that keeps writing.
const READS_TO_DRAIN: usize = 64;

/// How a child is supervised.
#[derive(Clone, Copy, Default)]
pub struct SpawnOptions {
    pub charge: Charge,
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
    pipes: Pipes,
    options: SpawnOptions,
    stopwatch: Stopwatch,
    lines: Lines,
    capture: Capture,
    next_memory_check: Instant,
    output_closed_at: Option<Instant>,
    is_killed: bool,
    /// The CPU time that `end_game` has already reported.
    reported_cpu: Duration,
    /// The kernel's count when the child, or its present game, started.
    memory_kills: u64,
}

impl Process {
    pub(super) fn new(
        child: os::Child,
        pipes: Pipes,
        options: SpawnOptions,
        cores: u32,
        memory_kills: u64,
    ) -> Self {
        Self {
            stopwatch: Stopwatch::new(options.charge, child.tree.clone(), cores),
            memory_kills,
            child,
            pipes,
            options,
            lines: Lines::default(),
            capture: Capture::default(),
            next_memory_check: Instant::now(),
            output_closed_at: None,
            is_killed: false,
            reported_cpu: Duration::ZERO,
        }
    }

    /// Writes `message`, then waits for the next line that is not blank, all within `limit`.
    pub fn exchange(
        &mut self,
        message: &[u8],
        limit: Option<Duration>,
    ) -> Result<&[u8], ExchangeError> {
        self.stopwatch.restart(limit);
        let line = self
            .await_line(message)
            .map_err(|error| self.blame(error))?;
        let line = self.lines.get(line);
        if line.len() > MAX_LINE_BYTES {
            return Err(ExchangeError::LineTooLong(line[..1024].to_vec()));
        }
        if self.stopwatch.is_answer_late() {
            return Err(ExchangeError::Late(Overrun {
                unfinished_line: Vec::new(),
                has_unread_input: false,
                is_busy: true,
            }));
        }
        Ok(line)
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

    /// The time that the last exchange took.
    pub fn spent(&self) -> Spent {
        self.stopwatch.spent()
    }

    pub fn close_input(&mut self) {
        self.pipes.stdin = None;
    }

    fn await_line(&mut self, mut unsent: &[u8]) -> Result<Range<usize>, ExchangeError> {
        let (mut last_timeout, mut is_late) = (None, false);
        loop {
            check_interrupt()?;
            self.send(&mut unsent);
            // An answer that was written before an exit still counts.
            let is_last = self.pipes.stdout.is_none()
                && self.child.ended.is_some_and(|end| end.exit.is_success());
            let is_sent = unsent.is_empty();
            let line = is_sent.then(|| self.lines.take(is_last)).flatten();
            if (line.is_some() || last_timeout.is_some())
                && self
                    .stopwatch
                    .lap(last_timeout.unwrap_or_default(), line.is_some())?
                    >= self.next_memory_check
            {
                self.check_memory()?;
            }
            if let Some(line) = line {
                return Ok(line);
            }
            if self.lines.is_full() && is_sent {
                let start = self.lines.pending()[..1024].to_vec();
                return Err(ExchangeError::LineTooLong(start));
            }
            let mut timeout = self.stopwatch.timeout();
            if self.pipes.stdout.is_none() {
                self.check_running()?;
                timeout = POLL_PERIOD;
            }
            if is_late && (self.pipes.stdout.is_some() || self.options.merges_output) {
                return Err(ExchangeError::Late(self.overrun(is_sent)?));
            }
            // The pipe is read once more after the deadline, in case the referee was slow.
            is_late = last_timeout.replace(timeout).is_some() && self.stopwatch.has_run_out()?;
            self.poll(!is_sent, timeout)?;
        }
    }

    /// Writes as much as the pipe takes. What a child can no longer read is dropped.
    #[inline]
    fn send(&mut self, unsent: &mut &[u8]) {
        while !unsent.is_empty() {
            match self.pipes.stdin.as_mut().map(|stdin| stdin.write(unsent)) {
                Some(Ok(count)) => *unsent = &unsent[count..],
                Some(Err(error)) if is_transient(&error) => return,
                _ => (*unsent, self.pipes.stdin) = (&[], None),
            }
        }
    }

    /// Sleeps until something happens, and reads once from each pipe that is ready.
    /// Says whether stderr was ready.
    #[inline]
    fn poll(&mut self, room_in_stdin: bool, timeout: Duration) -> io::Result<bool> {
        let (stdout, had_ended) = (!self.lines.is_full(), self.child.ended.is_some());
        let interest = Interest {
            stdout,
            room_in_stdin,
        };
        let ready = self.child.wait(&mut self.pipes, interest, timeout)?;
        if let (true, Some(stdout)) = (ready.stdout, &mut self.pipes.stdout) {
            if is_closed(self.lines.fill(stdout))? {
                (self.pipes.stdout, self.output_closed_at) = (None, Some(Instant::now()));
            }
        } else if had_ended && interest.stdout {
            self.pipes.stdout = None;
        }
        if let (true, Some(stderr)) = (ready.stderr, &mut self.pipes.stderr) {
            if is_closed(self.capture.fill(stderr, self.options.echo))? {
                self.pipes.stderr = None;
            }
        } else if had_ended {
            self.pipes.stderr = None;
        }
        if self.child.ended.is_some() {
            self.close_input();
        }
        Ok(ready.stderr)
    }

    /// For a child with no stdout: fails if it has exited, or has closed its stdout for good.
    fn check_running(&self) -> Result<(), ExchangeError> {
        match (self.child.ended, self.output_closed_at) {
            (Some(Ended { exit, .. }), _) => {
                if os::is_from_shutdown(exit) {
                    std::thread::sleep(SHUTDOWN_WAIT);
                    check_interrupt()?;
                }
                Err(ExchangeError::Exited(exit))
            }
            (_, Some(closed)) if closed.elapsed() > EXIT_WAIT => Err(ExchangeError::ClosedOutput),
            _ => Ok(()),
        }
    }

    /// Fails if the child holds more than its limit. Exchanges call this on a timer.
    pub fn check_memory(&mut self) -> Result<(), ExchangeError> {
        let resident = || self.child.tree.usage().map(|usage| usage.resident_bytes);
        if let Some(limit) = self.options.memory
            && resident()? > limit
        {
            // Between a fork and its exec, the same pages show twice.
            std::thread::sleep(Duration::from_millis(5));
            let bytes = resident()?;
            if bytes > limit {
                return Err(ExchangeError::OverMemory(bytes));
            }
        }
        self.next_memory_check = Instant::now() + POLL_PERIOD;
        Ok(())
    }

    fn overrun(&self, is_sent: bool) -> io::Result<Overrun> {
        let partial = if is_sent { self.lines.pending() } else { &[] };
        let stdin = self.pipes.stdin.as_ref();
        Ok(Overrun {
            unfinished_line: partial[..partial.len().min(1024)].trim_ascii().to_vec(),
            has_unread_input: !is_sent || stdin.is_some_and(os::has_unread_bytes),
            is_busy: self.child.tree.is_busy()?,
        })
    }

    /// Writes `message`, and leaves the child running for another game. Gives the CPU time that
    /// it has used, and the stderr that it has written, since the last call.
    pub fn end_game(&mut self, mut message: &[u8]) -> Result<(Duration, Vec<u8>)> {
        self.drain_stderr()?;
        self.stopwatch.meter.scan()?;
        let cpu = self.stopwatch.meter.total();
        let cpu = cpu.saturating_sub(self.reported_cpu);
        self.reported_cpu += cpu;
        self.memory_kills = os::memory_kills();
        self.send(&mut message);
        Ok((cpu, self.capture.take()))
    }

    /// Writes `message`, closes the child's stdin, gives it `grace` to exit, and kills what is left.
    pub fn finish(mut self, mut message: &[u8], grace: Duration) -> Result<Completed> {
        self.send(&mut message);
        let Ended { exit, cpu } = self.stop(grace)?;
        self.pipes.stdout = None;
        self.drain_stderr()?;
        // The system's own total lacks the processes that nobody waited for.
        let cpu = cpu.max(self.stopwatch.meter.total());
        Ok(Completed {
            exit,
            cpu: cpu.saturating_sub(self.reported_cpu),
            stderr: self.capture.take(),
        })
    }

    fn drain_stderr(&mut self) -> io::Result<()> {
        for _ in 0..READS_TO_DRAIN {
            if self.pipes.stderr.is_none() || !self.poll(false, Duration::ZERO)? {
                break;
            }
        }
        Ok(())
    }

    /// Sends SIGTERM when nine tenths of `grace` have passed, and SIGKILL at its end.
    fn stop(&mut self, grace: Duration) -> Result<Ended> {
        self.close_input();
        if let Some(ended) = self.await_end(grace.mul_f64(0.9))? {
            return Ok(ended);
        }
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
        while self.child.ended.is_none()
            && let Some(left) = limit.checked_sub(started.elapsed())
        {
            // Its output is read and dropped, so that a full pipe cannot hold up its exit.
            self.lines.clear();
            self.poll(false, left)?;
        }
        Ok(self.child.ended)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.is_killed {
            let _ = self.stop(Duration::ZERO);
        }
    }
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

/// Whether a read found the end of its pipe.
fn is_closed(read: io::Result<usize>) -> io::Result<bool> {
    match read {
        Err(error) if is_transient(&error) => Ok(false),
        read => Ok(read? == 0),
    }
}
