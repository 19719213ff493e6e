//! A running child: lines in and out against a deadline, on the calling thread alone.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::ops::Range;
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionread};
use rustix::process::{Pid, Signal, kill_process_group};

use super::capture::{Capture, Echo};
use super::lines::{Lines, MAX_LINE_BYTES};
use super::link::{self, Report};
use super::stopwatch::{Charge, LONGEST_NAP, Spent, Stopwatch};
use super::{Exit, Interrupted, Keeper, check_interrupt, tree};

/// How long a child that closed its stdout gets to show an exit status.
const EXIT_WAIT: Duration = Duration::from_millis(500);
/// How long a signal that hit the child gets to reach the referee too.
const SHUTDOWN_WAIT: Duration = Duration::from_millis(200);
/// How long after SIGKILL the referee gives up on a child.
const KILL_WAIT: Duration = Duration::from_secs(30);

/// How a child is supervised.
#[derive(Clone, Copy, Default)]
pub struct Watch {
    pub charge: Charge,
    /// The most resident bytes, summed over its processes.
    pub memory: Option<u64>,
    pub echo: Option<Echo>,
    /// Treats its stdout as more of its stderr.
    pub merges_output: bool,
}

impl Watch {
    pub(super) fn stopwatch(&self, keeper: Pid) -> io::Result<Stopwatch> {
        Stopwatch::new(self.charge, keeper)
    }
}

/// Why no line came.
#[derive(Debug)]
pub enum Trouble {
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

impl From<io::Error> for Trouble {
    fn from(error: io::Error) -> Self {
        Self::Referee(anyhow::Error::new(error).context("cannot supervise a child process"))
    }
}

impl From<Interrupted> for Trouble {
    fn from(interrupted: Interrupted) -> Self {
        Self::Referee(interrupted.into())
    }
}

/// What is left when a child and all that it started are gone.
pub struct Remains {
    pub exit: Exit,
    pub cpu: Duration,
    /// The head and the tail of its stderr.
    pub stderr: Vec<u8>,
}

/// A child of a [`Keeper`]. Dropping it kills it.
pub struct Process<'k> {
    keeper: &'k mut Keeper,
    pid: Option<Pid>,
    stdin: Option<PipeWriter>,
    stdout: Option<PipeReader>,
    stderr: Option<PipeReader>,
    watch: Watch,
    stopwatch: Stopwatch,
    lines: Lines,
    capture: Capture,
    next_memory_check: Instant,
    output_closed_at: Option<Instant>,
    ended: Option<(Exit, Duration)>,
}

impl<'k> Process<'k> {
    pub(super) fn new(
        keeper: &'k mut Keeper,
        pid: i32,
        (stdin, stdout, stderr): (PipeWriter, PipeReader, PipeReader),
        watch: Watch,
        stopwatch: Stopwatch,
    ) -> Self {
        Self {
            keeper,
            pid: Pid::from_raw(pid),
            stdin: Some(stdin),
            stdout: (!watch.merges_output).then_some(stdout),
            stderr: Some(stderr),
            watch,
            stopwatch,
            lines: Lines::default(),
            capture: Capture::default(),
            next_memory_check: Instant::now(),
            output_closed_at: None,
            ended: None,
        }
    }

    /// Writes `message`, then waits for the next line that is not blank, all within `limit`.
    pub fn exchange(&mut self, message: &[u8], limit: Option<Duration>) -> Result<&[u8], Trouble> {
        self.stopwatch.restart(limit);
        let line = self.await_line(message)?;
        self.stopwatch.read_cpu()?;
        let line = self.lines.get(line);
        if line.len() > MAX_LINE_BYTES {
            return Err(Trouble::LineTooLong(line[..1024].to_vec()));
        }
        if self.stopwatch.is_answer_late() {
            let (unfinished_line, has_unread_input) = (Vec::new(), false);
            return Err(Trouble::Late(Overrun {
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
        self.stdin = None;
    }

    fn await_line(&mut self, mut unsent: &[u8]) -> Result<Range<usize>, Trouble> {
        let (mut is_first_pass, mut has_had_last_look) = (true, false);
        let mut nap = Duration::ZERO;
        loop {
            check_interrupt()?;
            self.send(&mut unsent);
            // An answer that was written before an exit still counts.
            let is_last = self.stdout.is_none() && self.ended.is_some_and(|end| end.0.is_success());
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
                return Err(Trouble::LineTooLong(self.lines.pending()[..1024].to_vec()));
            }
            if let Some(trouble) = self.why_silent()? {
                return Err(trouble);
            }
            if has_had_last_look && self.stdout.is_some() | self.watch.merges_output {
                return Err(Trouble::Late(self.overrun(unsent)?));
            }
            if !is_first_pass {
                self.stopwatch.read_cpu()?;
                // The pipe is read once more after the deadline, in case the referee was slow.
                has_had_last_look = self.stopwatch.has_run_out()?;
            }
            is_first_pass = false;
            nap = if self.stdout.is_none() {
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
            match self.stdin.as_mut().map(|stdin| stdin.write(unsent)) {
                Some(Ok(count)) => *unsent = &unsent[count..],
                Some(Err(error)) if is_transient(&error) => return,
                _ => (*unsent, self.stdin) = (&[], None),
            }
        }
    }

    /// Sleeps until something happens, and reads once from each source that is ready.
    #[inline]
    fn pump(&mut self, wants_to_write: bool, nap: Duration) -> io::Result<()> {
        // A source that is not wanted is polled as the socket again, for no events.
        let socket = self.keeper.socket.as_fd();
        let stdout = self
            .stdout
            .as_ref()
            .filter(|_| !self.lines.is_full())
            .map(AsFd::as_fd);
        let stderr = self.stderr.as_ref().map(AsFd::as_fd);
        let stdin = self.stdin.as_ref().map(AsFd::as_fd);
        let entry = |source, flags| match source {
            Some(descriptor) => PollFd::from_borrowed_fd(descriptor, flags),
            None => PollFd::from_borrowed_fd(socket, PollFlags::empty()),
        };
        let mut sources = [
            entry(stdout, PollFlags::IN),
            entry(stderr, PollFlags::IN),
            entry(Some(socket), PollFlags::IN),
            entry(stdin, PollFlags::OUT),
        ];
        // Once the child has ended, its pipes hold all that they ever will.
        let nap = if self.ended.is_some() {
            Duration::ZERO
        } else {
            nap
        };
        let timeout = Timespec {
            tv_sec: nap.as_secs() as _,
            tv_nsec: nap.subsec_nanos() as _,
        };
        match poll(
            &mut sources[..3 + usize::from(wants_to_write)],
            Some(&timeout),
        ) {
            Err(Errno::INTR) => return Ok(()),
            result => result?,
        };
        let [has_output, has_stderr, has_report, _] = sources.map(|s| !s.revents().is_empty());
        if has_output {
            self.read_output()?;
        } else if self.ended.is_some() && !self.lines.is_full() {
            self.stdout = None;
        }
        if has_stderr {
            self.read_stderr()?;
        }
        if has_report {
            self.read_report()?;
        }
        Ok(())
    }

    #[inline]
    fn read_output(&mut self) -> io::Result<()> {
        match self.stdout.as_ref().map(|stdout| self.lines.fill(stdout)) {
            Some(Ok(0)) => (self.stdout, self.output_closed_at) = (None, Some(Instant::now())),
            Some(Err(error)) if !is_transient(&error) => return Err(error),
            _ => {}
        }
        Ok(())
    }

    /// Says whether there was anything to read.
    #[inline(never)]
    fn read_stderr(&mut self) -> io::Result<bool> {
        let mut chunk = [0; 16 << 10];
        match self.stderr.as_mut().map(|stderr| stderr.read(&mut chunk)) {
            Some(Ok(0)) => self.stderr = None,
            Some(Ok(count)) => {
                self.capture.push(&chunk[..count]);
                self.watch.echo.inspect(|echo| echo(&chunk[..count]));
                return Ok(true);
            }
            Some(Err(error)) if !is_transient(&error) => return Err(error),
            _ => {}
        }
        Ok(false)
    }

    fn read_report(&mut self) -> io::Result<()> {
        let report = link::receive_report(&self.keeper.socket).inspect_err(|_| {
            // Without its keeper, this is as much of the child as can be found.
            let _ = self
                .pid
                .take()
                .map(|group| kill_process_group(group, Signal::KILL));
        })?;
        if let Report::Ended { raw_status, cpu } = report {
            (self.ended, self.stdin) = (Some((Exit::from_raw(raw_status), cpu)), None);
        }
        Ok(())
    }

    /// The reason, if no more lines can come.
    #[inline]
    fn why_silent(&self) -> Result<Option<Trouble>, Interrupted> {
        Ok(match (&self.stdout, self.ended, self.output_closed_at) {
            (None, Some((exit, _)), _) => {
                if exit.is_from_shutdown() {
                    std::thread::sleep(SHUTDOWN_WAIT);
                    check_interrupt()?;
                }
                Some(Trouble::Exited(exit))
            }
            (None, None, Some(closed)) if closed.elapsed() > EXIT_WAIT => {
                Some(Trouble::ClosedOutput)
            }
            _ => None,
        })
    }

    /// Fails if the child holds more than its limit. Exchanges call it on a timer.
    pub fn check_memory(&mut self) -> Result<(), Trouble> {
        let Some(limit) = self.watch.memory else {
            self.next_memory_check += Duration::from_secs(3600);
            return Ok(());
        };
        let resident = || tree::usage(self.keeper.pid).map(|usage| usage.resident_bytes);
        if resident()? > limit {
            // Between a fork and its exec, the same pages show twice.
            std::thread::sleep(Duration::from_millis(5));
            let bytes = resident()?;
            if bytes > limit {
                return Err(Trouble::OverMemory(bytes));
            }
        }
        self.next_memory_check = Instant::now() + LONGEST_NAP;
        Ok(())
    }

    fn overrun(&self, unsent: &[u8]) -> io::Result<Overrun> {
        let unread = self
            .stdin
            .as_ref()
            .map_or(0, |stdin| ioctl_fionread(stdin).unwrap_or(0));
        let partial = if unsent.is_empty() {
            self.lines.pending()
        } else {
            &[]
        };
        Ok(Overrun {
            unfinished_line: partial[..partial.len().min(1024)].trim_ascii().to_vec(),
            has_unread_input: unread > 0 || !unsent.is_empty(),
            is_busy: tree::is_busy(self.keeper.pid)?,
        })
    }

    /// Writes `farewell`, closes the child's stdin, gives it `grace` to exit, and kills what is left.
    pub fn finish(mut self, farewell: &[u8], grace: Duration) -> Result<Remains> {
        self.send(&mut { farewell });
        let (exit, cpu) = self.stop(grace)?;
        // A pipe holds 1 MiB at most. The bound is for a writer that could not be killed.
        for _ in 0..64 {
            if !self.read_stderr()? {
                break;
            }
        }
        Ok(Remains {
            exit,
            cpu,
            stderr: std::mem::take(&mut self.capture).into_bytes(),
        })
    }

    fn stop(&mut self, grace: Duration) -> Result<(Exit, Duration)> {
        self.close_input();
        if self.ended.is_none() {
            // If the keeper is dead, reading its report says so.
            let _ = link::send_stop(&self.keeper.socket, grace);
        }
        let started = Instant::now();
        loop {
            if let Some(ended) = self.ended {
                return Ok(ended);
            }
            if self.keeper.is_stuck || started.elapsed() > grace + KILL_WAIT {
                self.keeper.is_stuck = true;
                bail!("a child process is still there after SIGKILL");
            }
            // Its output is read and dropped, so that a full pipe cannot hold up its exit.
            self.lines.clear();
            self.pump(false, LONGEST_NAP)?;
        }
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        let _ = self.stop(Duration::ZERO);
    }
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
