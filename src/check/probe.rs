//! A player that runs a bot as the referee would, but looks harder at what goes wrong.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::findings::{Finding, Step};
use crate::process::{Completed, ExchangeError, Overrun, Process};
use crate::protocol::{self, BadAnswer, Prompt, Start};
use crate::records::{Ending, Refused, Setting, Settings, Status};
use crate::referee::{self, Fault, Limit, Player, Position, Reply, Stop};
use crate::text;

/// How long a bot has to exit after `end`.
const GRACE: Duration = Duration::from_secs(1);
/// How long to listen for a line that should not come.
const SILENCE: Duration = Duration::from_millis(200);

const UNKNOWN_FIELD: &str = r#","added_later":{"list":[1,2.5,null,true],"text":"any"}}"#;
const UNKNOWN_MESSAGE: &str = "{\"type\":\"added_later\"}\n";

const FLUSH: &str = "end each answer with a new line and flush stdout: \
    print(..., flush=True) in Python, std::endl in C++, fflush(stdout) in C";

/// How a run departs from a plain game.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extension {
    None,
    /// Every object of every message has one more field.
    UnknownFields,
    /// A message of a new type comes before the first turn.
    UnknownMessage,
}

/// When a game is ended early.
#[derive(Clone, Copy)]
pub enum Length {
    Turns(u32),
    /// Once the bot has thought for this long.
    Time(Duration),
    /// The same, but at once if the bot declines reuse.
    ReusableFor(Duration),
}

/// What one run showed.
#[derive(Default)]
pub struct Observations {
    pub start_time: Option<Duration>,
    /// What stopped the run, and the step that it belongs to.
    pub failure: Option<(Step, Finding)>,
    /// The first hint about a misspelt field, and its turn.
    pub misspelling: Option<(u32, String)>,
    /// The first move that was refused without being a fault.
    pub refusal: Option<(u32, String)>,
    /// A line that was waiting after the last answer.
    pub spare_line: Option<String>,
    pub has_outstayed: bool,
    /// It was offered reuse, and accepted.
    pub accepts_reuse: bool,
    pub finished: Option<Completed>,
}

pub struct Probe<'a> {
    /// It is still here after the game if it waits to be reused.
    pub process: Option<Process>,
    settings: &'a Settings,
    extension: Extension,
    length: Length,
    /// The turn that was last sent; 0 for the start.
    turn: u32,
    thinking: Duration,
    answer: Vec<u8>,
    pub seen: Observations,
}

impl<'a> Probe<'a> {
    pub fn new(
        process: Process,
        settings: &'a Settings,
        extension: Extension,
        length: Length,
    ) -> Self {
        Self {
            process: Some(process),
            settings,
            extension,
            length,
            turn: 0,
            thinking: Duration::ZERO,
            answer: Vec::new(),
            seen: Observations::default(),
        }
    }

    fn process(&mut self) -> Result<&mut Process> {
        self.process.as_mut().context("the run is over")
    }

    /// Sends a line and keeps the answer. `setting` is where `limit` comes from.
    fn ask(
        &mut self,
        line: &[u8],
        limit: Option<Duration>,
        setting: Setting,
    ) -> Result<Duration, Stop> {
        let line = self.twisted(line);
        let process = self.process()?;
        let answer = process.exchange(&line, limit).map(<[u8]>::to_vec);
        let time = process.spent().charged;
        match answer.and_then(|answer| process.check_memory().map(|()| answer)) {
            Ok(answer) => self.answer = answer,
            Err(error) => return Err(self.diagnose(error, setting)?),
        }
        Ok(time)
    }

    fn twisted(&self, line: &[u8]) -> Vec<u8> {
        match self.extension {
            // No string that the referee sends has a brace in it.
            Extension::UnknownFields => {
                let parts: Vec<&[u8]> = line.split(|&byte| byte == b'}').collect();
                parts.join(UNKNOWN_FIELD.as_bytes())
            }
            _ => line.to_vec(),
        }
    }

    /// The line, if one comes within `wait` of sending `message`.
    fn listen(&mut self, message: &[u8], wait: Duration) -> Result<Option<String>> {
        match self.process()?.exchange(message, Some(wait)) {
            Ok(line) => Ok(Some(text::excerpt(line, 80))),
            Err(ExchangeError::Referee(error)) => Err(error),
            Err(_) => Ok(None),
        }
    }

    fn message_name(&self) -> String {
        match self.turn {
            0 => "`start`".into(),
            turn => format!("turn {turn}"),
        }
    }

    fn fail(&mut self, step: Step, status: Status, finding: Finding) -> Stop {
        let fault = Fault::new(status, "check_failed", &finding.detail);
        self.seen.failure = Some((step, finding));
        Stop::Fault(fault)
    }

    /// Fails the step that the bot has reached.
    fn fail_here(&mut self, status: Status, detail: String, fix: &str) -> Stop {
        let step = match self.turn {
            0 => Step::Start,
            _ => Step::LegalMove,
        };
        self.fail(step, status, Finding::failed(detail, fix))
    }

    fn diagnose(&mut self, error: ExchangeError, setting: Setting) -> Result<Stop> {
        let asked = self.message_name();
        let (status, detail, fix) = match error {
            ExchangeError::Referee(error) => return Err(error),
            ExchangeError::Late(overrun) => return self.diagnose_silence(&overrun, setting),
            ExchangeError::Exited(exit) if exit.is_success() => (
                Status::Crash,
                format!("it exited without answering {asked}"),
                "read lines from stdin in a loop, and answer `start` and every `turn` until `end`",
            ),
            ExchangeError::Exited(exit) => (
                Status::Crash,
                format!("it {exit} before it answered {asked}"),
                "mend the crash; `tilejudge play` shows the end of its stderr",
            ),
            ExchangeError::ClosedOutput => (
                Status::Crash,
                format!("it closed its stdout before it answered {asked}"),
                "keep stdout open until `end`",
            ),
            ExchangeError::LineTooLong(_) => (
                Status::ProtocolError,
                format!("its answer to {asked} is too long a line"),
                "print only the answer on stdout, and end it with a new line",
            ),
            ExchangeError::OverMemory(bytes) => (
                Status::MemoryLimit,
                format!("it held {} MiB at {asked}", bytes.div_ceil(text::MIB)),
                "use less memory, or raise --memory",
            ),
        };
        Ok(self.fail_here(status, detail, fix))
    }

    /// Tells an answer that is stuck in a buffer from one that was never made.
    fn diagnose_silence(&mut self, overrun: &Overrun, setting: Setting) -> Result<Stop> {
        let asked = self.message_name();
        let stuck = if !overrun.unfinished_line.is_empty() {
            let partial = text::excerpt(&overrun.unfinished_line, 80);
            Some(format!("it answered {asked} with no new line: {partial}"))
        } else if overrun.is_busy || overrun.has_unread_input {
            None
        } else {
            // Buffers are flushed at exit, which the end of the input usually brings about.
            self.process()?.close_input();
            let detail = format!("its answer to {asked} came only when its input was closed");
            self.listen(b"", GRACE)?.map(|_| detail)
        };
        if let Some(detail) = stuck {
            let fix = format!("{FLUSH}; and read a line at a time, not all of stdin");
            return Ok(self.fail(Step::Flush, Status::Timeout, Finding::failed(detail, fix)));
        }
        let fix = if overrun.is_busy {
            format!("it was still computing: make it faster, or raise {setting}")
        } else if overrun.has_unread_input {
            format!(
                "it had not read the message: read a line from stdin sooner, or raise {setting}"
            )
        } else {
            format!("answer `start` and every `turn` on stdout within {setting}; {FLUSH}")
        };
        let limit = self.settings.value(setting);
        let detail = format!("no answer to {asked} within {setting} {limit}");
        Ok(self.fail_here(Status::Timeout, detail, &fix))
    }

    fn reject_answer(&mut self, bad: &BadAnswer, fields: &[&str]) -> Stop {
        let fix = if bad.reason == "not_json" {
            "print one JSON object a line on stdout, and everything else on stderr".into()
        } else if self.turn == 0 {
            r#"print {"action":"ready"} once `start` has been read"#.into()
        } else {
            let fields = fields.join("`, `");
            format!("answer each turn once, with a JSON object; a move's fields are `{fields}`")
        };
        let detail = format!(
            "its answer to {} was `{}`: {}",
            self.message_name(),
            text::excerpt(&self.answer, 120),
            bad.problem
        );
        self.fail_here(Status::ProtocolError, detail, &fix)
    }
}

impl Player for Probe<'_> {
    fn start(&mut self, start: &Start) -> Result<(), Stop> {
        let mut line = Vec::new();
        protocol::write_start(&mut line, start);
        let limit = self.settings.start_ms.map(Duration::from_millis);
        let time = self.ask(&line, limit, Limit::Start.setting())?;
        let accepts =
            protocol::read_ready(&self.answer).map_err(|bad| self.reject_answer(&bad, &[]))?;
        self.seen.accepts_reuse = start.reuse && accepts;
        self.seen.start_time = Some(time);
        if self.extension == Extension::UnknownMessage
            && let Some(answer) = self.listen(UNKNOWN_MESSAGE.as_bytes(), SILENCE)?
        {
            let detail = format!("it answered `{answer}`");
            return Err(self.fail_here(Status::ProtocolError, detail, ""));
        }
        Ok(())
    }

    fn choose(
        &mut self,
        position: &mut dyn Position,
        prompt: &Prompt<'_>,
        reply: &mut Reply,
    ) -> Result<(), Stop> {
        let has_seen_enough = match self.length {
            Length::Turns(turns) => self.turn >= turns,
            Length::Time(time) => self.thinking >= time,
            Length::ReusableFor(time) => self.thinking >= time || !self.seen.accepts_reuse,
        };
        if has_seen_enough {
            return Err(Stop::Quit("check_over"));
        }
        self.turn = prompt.turn;
        let mut line = Vec::new();
        referee::write_turn(&mut line, position, prompt);
        let (limit, time) = Limit::of_turn(self.settings, prompt);
        reply.time = self.ask(&line, time, limit.setting())?;
        self.thinking += reply.time;
        if self.seen.misspelling.is_none() {
            let hint = protocol::misspelt_fields(position.move_fields(), &self.answer);
            self.seen.misspelling = hint.map(|hint| (self.turn, hint));
        }
        let answer = position.read_answer(&self.answer);
        answer.map_err(|bad| self.reject_answer(&bad, position.move_fields()))?;
        Ok(())
    }

    fn explain(&mut self, position: &dyn Position, refusal: &mut Refused) {
        let hint = protocol::misspelt_fields(position.move_fields(), &self.answer);
        refusal.message.extend(hint.map(|hint| format!("; {hint}")));
        if !refusal.illegal && self.seen.refusal.is_none() {
            self.seen.refusal = Some((self.turn, refusal.message.clone()));
        }
    }

    fn end(&mut self, _position: &mut dyn Position, ending: &Ending) -> Result<()> {
        let (mut line, mut grace) = (Vec::new(), Duration::ZERO);
        if self.seen.failure.is_none() {
            self.seen.spare_line = self.listen(b"", Duration::from_millis(20))?;
            protocol::write_end(&mut line, referee::end_message(ending));
            grace = GRACE;
        }
        let line = self.twisted(&line);
        if self.seen.accepts_reuse && self.seen.failure.is_none() {
            return self.process()?.end_game(&line).map(drop);
        }
        let process = self.process.take().context("the run is over")?;
        let sent = Instant::now();
        self.seen.finished = Some(process.finish(&line, grace)?);
        // It is sent SIGTERM when nine tenths of the grace have passed.
        self.seen.has_outstayed = sent.elapsed() >= GRACE.mul_f64(0.9);
        Ok(())
    }
}
