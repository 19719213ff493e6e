//! A bot in a child process, and the words for each way in which it can fail.

use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::{Fault, Player, Position, Reply, Stop, end_message, turn_limit, write_turn};
use crate::process::{
    Cap, Echo, ExchangeError, Exit, Launch, MAX_LINE_BYTES, Overrun, Process, SpawnError,
    SpawnOptions, Supervisor,
};
use crate::protocol::{self, BadAnswer, Prompt, Start};
use crate::records::{Ending, Refused, Setting, Settings, Status};
use crate::{entrants, text};

/// How long a bot has to exit after `end`.
pub const GRACE: Duration = Duration::from_secs(1);
/// How long a bot that has stopped answering has to exit.
const SHORT_GRACE: Duration = Duration::from_millis(100);

/// How a bot is run, beyond the game's settings.
#[derive(Default)]
pub struct Supervision<'a> {
    pub echo: Option<Echo>,
    /// Gets both sides of the talk.
    pub transcript: Option<&'a mut dyn Write>,
}

/// A bot that has accepted reuse, and waits for its next game.
pub struct IdleBot(Option<Process>);

impl Drop for IdleBot {
    /// It has as long to exit as any bot has after `end`.
    fn drop(&mut self) {
        let _ = self.0.take().map(|process| process.finish(b"", GRACE));
    }
}

pub struct ChildPlayer<'a> {
    /// The running bot, or why it is not running.
    process: Option<Result<Process, Fault>>,
    settings: &'a Settings,
    transcript: Option<&'a mut dyn Write>,
    message: Vec<u8>,
    /// Changes each message before it is sent, for `check`.
    pub alter: fn(&mut Vec<u8>),
    /// The bot's last line.
    pub answer: Vec<u8>,
    has_moved: bool,
    pub accepts_reuse: bool,
    /// What the bot was doing, if it has timed out.
    pub overrun: Option<Overrun>,
    /// The wall time of all turns.
    pub wall_time: Duration,
    /// This and what follows are set when the game has ended.
    pub cpu_time: Duration,
    pub stderr: Vec<u8>,
    pub idle: Option<IdleBot>,
    /// How the process ended, and how long after `end`.
    pub exit: Option<(Exit, Duration)>,
}

impl<'a> ChildPlayer<'a> {
    /// Starts the bot. One that has no `launch`, or will not start, faults when its game begins.
    pub fn spawn<'t: 'a>(
        supervisor: &mut Supervisor,
        launch: Result<&Launch, Fault>,
        settings: &'a Settings,
        supervision: Supervision<'t>,
    ) -> Result<Self> {
        let options = SpawnOptions {
            clock: settings.limits.clock,
            memory: settings.memory_bytes,
            echo: supervision.echo,
            merges_output: false,
        };
        let process = match launch.map(|launch| (launch, supervisor.spawn(launch, options))) {
            Ok((_, Ok(process))) => Ok(process),
            Ok((launch, Err(SpawnError::Program(error)))) => {
                let message = format!("cannot run {}: {error}", launch.program.display());
                Err(Fault::new(Status::LaunchFailed, "cannot_start", &message))
            }
            Ok((_, Err(error))) => return Err(error.into()),
            Err(fault) => Err(fault),
        };
        Ok(Self {
            transcript: supervision.transcript.map(|transcript| transcript as _),
            ..Self::new(Some(process), settings)
        })
    }

    /// Plays with a process that has played before.
    pub fn reuse(mut idle: IdleBot, settings: &'a Settings) -> Self {
        Self::new(idle.0.take().map(Ok), settings)
    }

    fn new(process: Option<Result<Process, Fault>>, settings: &'a Settings) -> Self {
        Self {
            process,
            settings,
            transcript: None,
            message: Vec::with_capacity(4096),
            answer: Vec::new(),
            has_moved: false,
            accepts_reuse: false,
            wall_time: Duration::ZERO,
            cpu_time: Duration::ZERO,
            stderr: Vec::new(),
            idle: None,
            exit: None,
            overrun: None,
            alter: |_| {},
        }
    }

    /// The bot's process, while its game lasts.
    pub fn process(&mut self) -> Option<&mut Process> {
        self.process.as_mut()?.as_mut().ok()
    }

    /// Sends `self.message` and fills `self.answer`. Gives the time charged.
    #[inline]
    fn exchange(&mut self, time: Option<Duration>, limit: Setting) -> Result<Duration, Stop> {
        let process = match self.process.as_mut().context("the game is over")? {
            Ok(process) => process,
            Err(fault) => return Err(Stop::Fault(fault.clone())),
        };
        (self.alter)(&mut self.message);
        record(&mut self.transcript, '>', &self.message)?;
        let mut result = process
            .exchange(&self.message, time)
            .map(|line| line.clone_into(&mut self.answer));
        let spent = process.spent();
        let time = Duration::from_micros(spent.charged.as_micros() as u64);
        if limit == Setting::StartTime {
            // A short game can be over before the timer looks again.
            result = result.and_then(|()| process.check_memory());
        } else {
            self.wall_time += spent.wall;
        }
        if let Err(error) = result {
            let fault = self.fault(error, limit)?;
            return Err(Stop::Fault(Fault { time, ..fault }));
        }
        record(&mut self.transcript, '<', &self.answer)?;
        Ok(time)
    }

    /// For a bot that has exited: whether it was its runtime that kept it to the memory limit.
    fn out_of_memory(&mut self) -> Result<Option<(&'static str, String)>> {
        let is_limited = self.settings.memory_bytes.is_some();
        let Some(Ok(process)) = self.process.take_if(|_| is_limited) else {
            return Ok(None);
        };
        let finished = process.finish(b"", Duration::ZERO)?;
        (self.cpu_time, self.stderr) = (finished.cpu, finished.stderr);
        Ok(entrants::out_of_memory(&self.stderr, self.settings))
    }

    #[cold]
    fn fault(&mut self, error: ExchangeError, limit: Setting) -> Result<Fault> {
        Ok(match error {
            ExchangeError::Referee(error) => return Err(error),
            ExchangeError::Late(overrun) => {
                let (allowed, hint) = (self.settings.describe(limit), self.hint(&overrun, limit));
                self.overrun = Some(overrun);
                let reason = match limit {
                    Setting::StartTime => "start_time",
                    Setting::GameTime => "game_time",
                    _ => "move_time",
                };
                let message = format!("no answer within {allowed}; {hint}");
                Fault::new(Status::Timeout, reason, &message)
            }
            ExchangeError::LineTooLong(start) => {
                let (mib, start) = (MAX_LINE_BYTES >> 20, text::excerpt(&start, 60));
                let message = format!("a line is over {mib} MiB. It starts: {start}");
                Fault::new(Status::ProtocolError, "line_too_long", &message)
            }
            ExchangeError::Exited(exit) => {
                if let Some((reason, message)) = self.out_of_memory()? {
                    return Ok(Fault::new(Status::MemoryLimit, reason, &message));
                }
                let reason = match exit {
                    Exit::Status(_) => "exit_status",
                    Exit::Signal(_) => "signal",
                    Exit::Over(Cap::Processes) => "process_limit",
                    Exit::Over(Cap::Disk) => "disk_limit",
                };
                let exit = self.settings.describe_exit(exit);
                let message = format!("it {exit} before it answered");
                Fault::new(Status::Crash, reason, &message)
            }
            ExchangeError::ClosedOutput => {
                let message = "it closed its stdout before it answered";
                Fault::new(Status::Crash, "closed_stdout", message)
            }
            ExchangeError::OverMemory(bytes) => {
                let mib = bytes.div_ceil(text::MIB);
                let limit = self.settings.describe(Setting::Memory);
                let message = format!("its processes held {mib} MiB, over {limit}");
                Fault::new(Status::MemoryLimit, "resident_memory", &message)
            }
        })
    }

    fn hint(&self, overrun: &Overrun, limit: Setting) -> String {
        const FLUSH: &str = "end each answer with a new line, and flush stdout after it";
        if !overrun.unfinished_line.is_empty() {
            let partial = text::excerpt(&overrun.unfinished_line, 80);
            format!("it wrote `{partial}` with no new line: {FLUSH}")
        } else if self.has_moved && limit == Setting::GameTime {
            "its moves have used up that time: make them faster, or raise the limit".into()
        } else if limit == Setting::StartTime && (overrun.is_busy || overrun.has_unread_input) {
            format!("it was still starting: make it start faster, or raise {limit}")
        } else if limit == Setting::StartTime {
            format!("if it is slow to start, raise {limit}; if it did print `ready`, {FLUSH}")
        } else if overrun.has_unread_input {
            format!("it has not read its input: read a line at a time, {FLUSH}")
        } else if overrun.is_busy {
            "it was still computing: make it faster, or raise the limit".into()
        } else {
            format!("if it did print one, the line may be stuck in a buffer: {FLUSH}")
        }
    }

    #[cold]
    fn protocol_error(&self, bad: BadAnswer, time: Duration) -> Stop {
        let line = text::excerpt(&self.answer, 200);
        let message = format!("{}. The line: {line}", bad.problem);
        let fault = Fault::new(Status::ProtocolError, bad.reason, &message);
        Stop::Fault(Fault { time, ..fault })
    }
}

#[inline]
fn record(transcript: &mut Option<&mut dyn Write>, mark: char, line: &[u8]) -> Result<()> {
    let Some(transcript) = transcript else {
        return Ok(());
    };
    let line = String::from_utf8_lossy(line.trim_ascii_end());
    let line = format!("{mark} {}\n", text::printable(&line));
    transcript
        .write_all(line.as_bytes())
        .context("cannot write the transcript")
}

impl Player for ChildPlayer<'_> {
    fn start(&mut self, start: &Start) -> Result<(), Stop> {
        protocol::write_start(&mut self.message, start);
        let allowed = self.settings.start_ms.map(Duration::from_millis);
        let time = self.exchange(allowed, Setting::StartTime)?;
        let accepts =
            protocol::read_ready(&self.answer).map_err(|bad| self.protocol_error(bad, time))?;
        self.accepts_reuse = start.reuse && accepts;
        Ok(())
    }

    #[inline]
    fn choose(
        &mut self,
        position: &mut dyn Position,
        prompt: &Prompt<'_>,
        reply: &mut Reply,
    ) -> Result<(), Stop> {
        self.message.clear();
        write_turn(&mut self.message, position, prompt);
        let (limit, time) = turn_limit(self.settings, prompt);
        reply.time = self.exchange(time, limit)?;
        reply
            .read(position, &self.answer)
            .map_err(|bad| self.protocol_error(bad, reply.time))?;
        self.has_moved = true;
        Ok(())
    }

    fn explain(&mut self, position: &dyn Position, refusal: &mut Refused) {
        let hint = protocol::misspelt_fields(position.move_fields(), &self.answer);
        refusal.message.extend(hint.map(|hint| format!("; {hint}")));
    }

    fn end(&mut self, _position: &mut dyn Position, ending: &Ending) -> Result<()> {
        let Some(Ok(mut process)) = self.process.take() else {
            return Ok(());
        };
        self.message.clear();
        protocol::write_end(&mut self.message, end_message(ending));
        (self.alter)(&mut self.message);
        record(&mut self.transcript, '>', &self.message)?;
        if self.accepts_reuse && !ending.status.is_fault() {
            (self.cpu_time, self.stderr) = process.end_game(&self.message)?;
            self.idle = Some(IdleBot(Some(process)));
            return Ok(());
        }
        let grace = match ending.status {
            Status::Timeout | Status::MemoryLimit | Status::Crash => SHORT_GRACE,
            _ => GRACE,
        };
        let (sent, finished) = (Instant::now(), process.finish(&self.message, grace)?);
        self.exit = Some((finished.exit, sent.elapsed()));
        (self.cpu_time, self.stderr) = (finished.cpu, finished.stderr);
        Ok(())
    }
}
