//! Plays a bot through the referee's own player, and looks harder at what goes wrong.

use std::time::Duration;

use anyhow::Result;

use super::findings::{Finding, Step};
use crate::process::ExchangeError;
use crate::protocol::{self, Prompt, Start};
use crate::records::{Ending, Refused, Status};
use crate::referee::{ChildPlayer, Fault, GRACE, Player, Position, Reply, Stop};
use crate::text;

/// How long to listen for a line that should not come.
const SILENCE: Duration = Duration::from_millis(200);
const STDERR_LINES: usize = 12;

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
    /// Only the message itself has, as an object in a user's game may be a table by name.
    UnknownOuterField,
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
    /// The first metric or mark that was dropped, and its turn.
    pub dropped: Option<(u32, String)>,
    /// The first move that was refused without being a fault.
    pub refusal: Option<(u32, String)>,
    /// A line that was waiting after the last answer.
    pub spare_line: Option<String>,
    /// What was wrong with how it exited after `end`.
    pub bad_exit: Option<String>,
    /// The last lines of its stderr.
    pub stderr: Vec<String>,
}

pub struct Probe<'a> {
    pub child: ChildPlayer<'a>,
    extension: Extension,
    length: Length,
    /// The turn that was last sent; 0 for the start.
    turn: u32,
    pub seen: Observations,
}

fn add_unknown_fields(line: &mut Vec<u8>) {
    // No string of a built-in game has a brace in it.
    let parts: Vec<&[u8]> = line.split(|&byte| byte == b'}').collect();
    *line = parts.join(UNKNOWN_FIELD.as_bytes());
}

fn add_unknown_outer_field(line: &mut Vec<u8>) {
    line.splice(line.len() - 2..line.len() - 1, UNKNOWN_FIELD.bytes());
}

impl<'a> Probe<'a> {
    pub fn new(mut child: ChildPlayer<'a>, extension: Extension, length: Length) -> Self {
        match extension {
            Extension::UnknownFields => child.alter = add_unknown_fields,
            Extension::UnknownOuterField => child.alter = add_unknown_outer_field,
            _ => {}
        }
        Self {
            child,
            extension,
            length,
            turn: 0,
            seen: Observations::default(),
        }
    }

    /// The line, if one comes within `wait` of sending `message`.
    fn listen(&mut self, message: &[u8], wait: Duration) -> Result<Option<String>> {
        match self
            .child
            .process()
            .map(|bot| bot.exchange(message, Some(wait)))
        {
            Some(Ok(line)) => Ok(Some(text::excerpt(line, 80))),
            Some(Err(ExchangeError::Referee(error))) => Err(error),
            _ => Ok(None),
        }
    }

    /// Notes a fault as the failure of a step, and passes it on.
    fn note_fault(&mut self, answered: Result<(), Stop>) -> Result<(), Stop> {
        if let Err(Stop::Fault(fault)) = &answered {
            self.seen.failure = Some(self.diagnose(fault)?);
        }
        answered
    }

    fn diagnose(&mut self, fault: &Fault) -> Result<(Step, Finding)> {
        let (step, asked) = match self.turn {
            0 => (Step::Start, "`start`".into()),
            turn => (Step::LegalMove, format!("turn {turn}")),
        };
        if let Some(detail) = self.held_back_answer(&asked)? {
            let fix = format!("{FLUSH}; and read a line at a time, not all of stdin");
            return Ok((Step::Flush, Finding::failed(detail, fix)));
        }
        let fix = match (fault.status, &*fault.reason) {
            (Status::Timeout, _) => "answer `start` and every `turn` on stdout, within the limit",
            (Status::MemoryLimit, _) => "use less memory, or raise --memory",
            (Status::ProtocolError, "bad_answer") => {
                "answer `start` and every `turn` once, with a JSON object as protocol.md has it"
            }
            (Status::ProtocolError, _) => {
                "print one JSON object a line on stdout, and everything else on stderr"
            }
            _ => "mend any crash, and read and answer lines in a loop until `end`",
        };
        Ok((
            step,
            Finding::failed(format!("{asked}: {}", fault.message), fix),
        ))
    }

    /// After a timeout, tells an answer that is stuck in a buffer from an answer that was never made.
    fn held_back_answer(&mut self, asked: &str) -> Result<Option<String>> {
        let Some(overrun) = self.child.overrun.take() else {
            return Ok(None);
        };
        if !overrun.unfinished_line.is_empty() {
            let partial = text::excerpt(&overrun.unfinished_line, 80);
            return Ok(Some(format!(
                "it answered {asked} with no new line: {partial}"
            )));
        } else if overrun.is_busy || overrun.has_unread_input {
            return Ok(None);
        }
        // Buffers are flushed at exit, which the end of the input usually brings about.
        self.child
            .process()
            .into_iter()
            .for_each(|bot| bot.close_input());
        let detail = format!("its answer to {asked} came only when its input was closed");
        Ok(self.listen(b"", GRACE)?.map(|_| detail))
    }
}

impl Player for Probe<'_> {
    fn start(&mut self, start: &Start) -> Result<(), Stop> {
        let answered = self.child.start(start);
        self.note_fault(answered)?;
        self.seen.start_time = self.child.process().map(|bot| bot.spent().charged);
        if self.extension == Extension::UnknownMessage {
            self.seen.spare_line = self.listen(UNKNOWN_MESSAGE.as_bytes(), SILENCE)?;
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
            Length::Time(time) => self.child.wall_time >= time,
            Length::ReusableFor(time) => self.child.wall_time >= time || !self.child.accepts_reuse,
        };
        if has_seen_enough {
            return Err(Stop::Quit("check_over"));
        }
        self.turn = prompt.turn;
        let answered = self.child.choose(position, prompt, reply);
        if let Some(entry) = reply.annotations.dropped.take() {
            self.seen.dropped.get_or_insert((self.turn, entry));
        }
        if self.seen.misspelling.is_none() {
            let hint = protocol::misspelt_fields(position.move_fields(), &self.child.answer);
            self.seen.misspelling = hint.map(|hint| (self.turn, hint));
        }
        self.note_fault(answered)
    }

    fn explain(&mut self, position: &dyn Position, refusal: &mut Refused) {
        self.child.explain(position, refusal);
        if !refusal.illegal && self.seen.refusal.is_none() {
            self.seen.refusal = Some((self.turn, refusal.message.clone()));
        }
    }

    fn end(&mut self, position: &mut dyn Position, ending: &Ending) -> Result<()> {
        if self.seen.failure.is_none() && self.seen.spare_line.is_none() {
            self.seen.spare_line = self.listen(b"", Duration::from_millis(20))?;
        }
        self.child.end(position, ending)?;
        self.seen.stderr = text::last_lines(&self.child.stderr, STDERR_LINES);
        if let Some((_, finding)) = &mut self.seen.failure {
            finding.evidence.clone_from(&self.seen.stderr);
        }
        self.seen.bad_exit = self.child.exit.and_then(|(exit, wait)| {
            // It is sent SIGTERM when nine tenths of the grace have passed.
            if wait >= GRACE.mul_f64(0.9) {
                return Some("it was still running a second after `end`, and was stopped".into());
            }
            (!exit.is_success()).then(|| format!("after `end` it {exit}"))
        });
        Ok(())
    }
}
