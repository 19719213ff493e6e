//! A running child: lines in and out against a deadline, on the calling thread alone.

use std::io::{self, ErrorKind, Read, Write};
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::capture::{Capture, Echo};
use super::cpu_meter::CpuMeter;
use super::lines::{Lines, MAX_LINE_BYTES};
use super::os::{self, Ended, Interest, Pipes};
use super::stopwatch::{Charge, LONGEST_NAP, Spent, Stopwatch};
use super::{Exit, Interrupted, check_interrupt};

/// How long a child that closed its stdout gets to show an exit status.
const EXIT_WAIT: Duration = Duration::from_millis(500);
/// How long a signal that hit the child gets to reach the referee too.
const SHUTDOWN_WAIT: Duration = Duration::from_millis(200);
/// How long after killing it the referee gives up on a child.
const KILL_WAIT: Duration = Duration::from_secs(30);
/// This many reads empty the largest pipe, of 1 MiB. The bound is for a writer that goes on.
const READS_TO_DRAIN: usize = 64;

/// How a child is supervised.
#[derive(Clone, Copy, Default)]
pub struct Watch {
    pub charge: Charge,
    /// The most resident bytes, summed over its processes.
    pub memory: Option<u64>,
    pub echo: Option<Echo>,
    /// Treats its stdout as more of its stderr.
    pub merges_output: bool,
    /// Follows its CPU time for [`Process::set_aside`].
    pub may_be_reused: bool,
}

/// Why no line came.
#[derive(Debug)]
pub enum ExchangeError {
    Late(Overrun),
    /// It holds the line's start.
    LineTooLong(Vec<u8>),
    Exited(Exit),
    ClosedOutput,
    /// It holds the resident bytes.
    OverMemory(u64),
    /// The child is not at fault.
    Referee(anyhow::Error),
}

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
pub struct Finished {
    pub exit: Exit,
    pub cpu: Duration,
    /// The head and the tail of its stderr.
    pub stderr: Vec<u8>,
}

/// A child of a [`Supervisor`](super::Supervisor). Dropping it kills it.
pub struct Process {
    child: os::Child,
    pipes: Pipes,
    watch: Watch,
    stopwatch: Stopwatch,
    lines: Lines,
    capture: Capture,
    next_memory_check: Instant,
    output_closed_at: Option<Instant>,
    is_killed: bool,
    lifetime_meter: Option<CpuMeter>,
    /// The CPU time that `set_aside` has already reported.
    reported_cpu: Duration,
}

impl Process {
    pub(super) fn new(child: os::Child, pipes: Pipes, watch: Watch) -> io::Result<Self> {
        let lifetime_meter = watch.may_be_reused.then(|| CpuMeter::start(child.tree()));
        let mut process = Self {
            stopwatch: Stopwatch::new(watch.charge, child.tree()),
            child,
            pipes,
            watch,
            lines: Lines::default(),
            capture: Capture::default(),
            next_memory_check: Instant::now(),
            output_closed_at: None,
            is_killed: false,
            lifetime_meter: None,
            reported_cpu: Duration::ZERO,
        };
        process.lifetime_meter = lifetime_meter.transpose()?;
        process.stopwatch.start_meter()?;
        Ok(process)
    }

    /// Writes `message`, then waits for the next line that is not blank, all within `limit`.
    pub fn exchange(
        &mut self,
        message: &[u8],
        limit: Option<Duration>,
    ) -> Result<&[u8], ExchangeError> {
        self.stopwatch.restart(limit);
        let line = self.await_line(message)?;
        self.stopwatch.read_cpu()?;
        let line = self.lines.get(line);
        if line.len() > MAX_LINE_BYTES {
            return Err(ExchangeError::LineTooLong(line[..1024].to_vec()));
        }
        if self.stopwatch.is_answer_late() {
            let (unfinished_line, has_unread_input) = (Vec::new(), false);
            return Err(ExchangeError::Late(Overrun {
                unfinished_line,
                has_unread_input,
                is_busy: true,
            }));
        }
        Ok(line)
    }

    /// The time that the last exchange took.
    pub fn spent(&self) -> Spent {
        self.stopwatch.spent()
    }

    pub fn close_input(&mut self) {
        self.pipes.stdin = None;
    }

    fn await_line(&mut self, mut unsent: &[u8]) -> Result<Range<usize>, ExchangeError> {
        let (mut is_first_pass, mut has_had_last_look) = (true, false);
        let mut nap = Duration::ZERO;
        loop {
            check_interrupt()?;
            self.send(&mut unsent);
            // An answer that was written before an exit still counts.
            let is_last = self.pipes.stdout.is_none()
                && self.child.ended.is_some_and(|end| end.exit.is_success());
            let line = unsent
                .is_empty()
                .then(|| self.lines.take(is_last))
                .flatten();
            if line.is_some() || !is_first_pass {
                let now = self.stopwatch.lap(nap);
                if now >= self.next_memory_check {
                    self.check_memory()?;
                }
            }
            if let Some(line) = line {
                return Ok(line);
            }
            if self.lines.is_full() && unsent.is_empty() {
                return Err(ExchangeError::LineTooLong(
                    self.lines.pending()[..1024].to_vec(),
                ));
            }
            if let Some(error) = self.why_silent()? {
                return Err(error);
            }
            if has_had_last_look && self.pipes.stdout.is_some() | self.watch.merges_output {
                return Err(ExchangeError::Late(self.overrun(unsent)?));
            }
            if !is_first_pass {
                self.stopwatch.read_cpu()?;
                // The pipe is read once more after the deadline, in case the referee was slow.
                has_had_last_look = self.stopwatch.has_run_out()?;
            }
            is_first_pass = false;
            nap = if self.pipes.stdout.is_none() {
                LONGEST_NAP
            } else {
                self.stopwatch.nap()
            };
            self.pump(!unsent.is_empty(), nap)?;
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
    /// Says whether stderr was.
    #[inline]
    fn pump(&mut self, room_in_stdin: bool, nap: Duration) -> io::Result<bool> {
        let (stdout, had_ended) = (!self.lines.is_full(), self.child.ended.is_some());
        let interest = Interest {
            stdout,
            room_in_stdin,
        };
        let ready = self.child.wait(&mut self.pipes, interest, nap)?;
        if ready.stdout {
            self.read_output()?;
        } else if had_ended && interest.stdout {
            self.pipes.stdout = None;
        }
        if ready.stderr {
            self.read_stderr()?;
        } else if had_ended {
            self.pipes.stderr = None;
        }
        if self.child.ended.is_some() {
            self.close_input();
        }
        Ok(ready.stderr)
    }

    #[inline]
    fn read_output(&mut self) -> io::Result<()> {
        match self
            .pipes
            .stdout
            .as_mut()
            .map(|stdout| self.lines.fill(stdout))
        {
            Some(Ok(0)) => {
                (self.pipes.stdout, self.output_closed_at) = (None, Some(Instant::now()))
            }
            Some(Err(error)) if !is_transient(&error) => return Err(error),
            _ => {}
        }
        Ok(())
    }

    #[inline(never)]
    fn read_stderr(&mut self) -> io::Result<()> {
        let mut chunk = [0; 16 << 10];
        match self
            .pipes
            .stderr
            .as_mut()
            .map(|stderr| stderr.read(&mut chunk))
        {
            Some(Ok(0)) => self.pipes.stderr = None,
            Some(Ok(count)) => {
                self.capture.push(&chunk[..count]);
                self.watch.echo.inspect(|echo| echo(&chunk[..count]));
            }
            Some(Err(error)) if !is_transient(&error) => return Err(error),
            _ => {}
        }
        Ok(())
    }

    /// The reason, if no more lines can come.
    #[inline]
    fn why_silent(&self) -> Result<Option<ExchangeError>, Interrupted> {
        Ok(
            match (&self.pipes.stdout, self.child.ended, self.output_closed_at) {
                (None, Some(Ended { exit, .. }), _) => {
                    if os::is_from_shutdown(exit) {
                        std::thread::sleep(SHUTDOWN_WAIT);
                        check_interrupt()?;
                    }
                    Some(ExchangeError::Exited(exit))
                }
                (None, None, Some(closed)) if closed.elapsed() > EXIT_WAIT => {
                    Some(ExchangeError::ClosedOutput)
                }
                _ => None,
            },
        )
    }

    /// Fails if the child holds more than its limit. Exchanges call it on a timer.
    pub fn check_memory(&mut self) -> Result<(), ExchangeError> {
        let Some(limit) = self.watch.memory else {
            self.next_memory_check += Duration::from_secs(3600);
            return Ok(());
        };
        let resident = || self.child.tree().usage().map(|usage| usage.resident_bytes);
        if resident()? > limit {
            // Between a fork and its exec, the same pages show twice.
            std::thread::sleep(Duration::from_millis(5));
            let bytes = resident()?;
            if bytes > limit {
                return Err(ExchangeError::OverMemory(bytes));
            }
        }
        self.next_memory_check = Instant::now() + LONGEST_NAP;
        Ok(())
    }

    fn overrun(&self, unsent: &[u8]) -> io::Result<Overrun> {
        let stdin = self.pipes.stdin.as_ref();
        let is_unread = stdin.is_some_and(|stdin| self.child.has_unread_input(stdin));
        let partial = if unsent.is_empty() {
            self.lines.pending()
        } else {
            &[]
        };
        Ok(Overrun {
            unfinished_line: partial[..partial.len().min(1024)].trim_ascii().to_vec(),
            has_unread_input: is_unread || !unsent.is_empty(),
            is_busy: self.child.tree().is_busy()?,
        })
    }

    /// Writes `farewell`, and leaves the child running. Gives the CPU time that it has used, and
    /// the stderr that it has written, since the last call.
    pub fn set_aside(&mut self, mut farewell: &[u8]) -> Result<(Duration, Vec<u8>)> {
        for _ in 0..READS_TO_DRAIN {
            if !self.pump(false, Duration::ZERO)? {
                break;
            }
        }
        let before = self.reported_cpu;
        if let Some(meter) = &mut self.lifetime_meter {
            self.reported_cpu = before.max(meter.walk()?.total);
        }
        self.send(&mut farewell);
        let stderr = std::mem::take(&mut self.capture).into_bytes();
        Ok((self.reported_cpu - before, stderr))
    }

    /// Writes `farewell`, closes the child's stdin, gives it `grace` to exit, and kills what is left.
    pub fn finish(mut self, farewell: &[u8], grace: Duration) -> Result<Finished> {
        self.send(&mut { farewell });
        let Ended { exit, cpu } = self.stop(grace)?;
        self.pipes.stdout = None;
        for _ in 0..READS_TO_DRAIN {
            if self.pipes.stderr.is_some() {
                self.pump(false, LONGEST_NAP)?;
            }
        }
        Ok(Finished {
            exit,
            cpu: cpu
                .max(self.stopwatch.cpu_seen())
                .saturating_sub(self.reported_cpu),
            stderr: std::mem::take(&mut self.capture).into_bytes(),
        })
    }

    /// Nine tenths of the grace pass in peace, and the rest after it is asked to exit.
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
            self.pump(false, left)?;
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
