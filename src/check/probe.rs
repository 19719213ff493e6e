//! Plays a bot through the referee's own player, and looks harder at what goes wrong.

use std::time::Duration;

use anyhow::Result;

use super::findings::{Finding, Findings, Verdict};
use crate::entrants::Built;
use crate::games::GAME_NAMES;
use crate::process::{ExchangeError, Supervisor};
use crate::protocol::{self, Prompt, Start};
use crate::records::{Ending, LogHeader, Refused, Status};
use crate::referee::{ChildPlayer, GRACE, Player, Position, Reply, Stop, Supervision};
use crate::text;

/// How long to listen for a line that should not come.
const SILENCE: Duration = Duration::from_millis(200);

const UNKNOWN_FIELD: &str = r#","added_later":{"list":[1,2.5,null,true],"text":"any"}}"#;
const UNKNOWN_MESSAGE: &[u8] = b"{\"type\":\"added_later\"}\n";

const FLUSH: &str = "end each answer with a new line and flush stdout: \
    print(..., flush=True) in Python, std::endl in C++, fflush(stdout) in C; \
    and read a line at a time, not all of stdin";
const ONE_LINE: &str =
    "answers are taken in order, so print exactly one line for each `start` and `turn`";

/// How a game is played, and when it is ended early.
#[derive(Clone, Copy)]
pub enum Trial<'a> {
    /// Until the bot has thought for this long, or at once if it declines an offer of reuse.
    Plain(Duration),
    /// A few turns, with one more field in each object of every message.
    UnknownFields,
    /// A few turns, after a message of a new type.
    UnknownMessage,
    /// As many turns as an earlier game, which had these moves.
    Repeat(&'a [Vec<u8>]),
    /// Until the bot departs from a log's moves, or goes past them.
    Follow(&'a [Vec<u8>]),
}

/// A bot that is ready to be started.
pub struct Subject<'a> {
    pub supervisor: &'a mut Supervisor,
    pub built: &'a Built,
}

impl Subject<'_> {
    pub fn spawn<'h>(&mut self, header: &'h LogHeader) -> Result<ChildPlayer<'h>> {
        let (launch, usual) = (self.built.launch()?, Supervision::default());
        ChildPlayer::spawn(self.supervisor, Ok(&launch), &header.settings, usual)
    }
}

pub struct Probe<'a> {
    pub child: ChildPlayer<'a>,
    trial: Trial<'a>,
    has_declined_reuse: bool,
    /// For the steps that one game settles.
    pub findings: Findings,
    pub moves: Vec<Vec<u8>>,
    /// The first turn whose move is not the earlier game's, and both moves.
    pub difference: Option<(u32, [String; 2])>,
}

/// No string of a built-in game has a brace in it.
fn add_field_to_every_object(line: &mut Vec<u8>) {
    let parts: Vec<&[u8]> = line.split(|&byte| byte == b'}').collect();
    *line = parts.join(UNKNOWN_FIELD.as_bytes());
}

/// An inner object in a user's game may be a table by name.
fn add_field_to_the_message(line: &mut Vec<u8>) {
    line.splice(line.len() - 2..line.len() - 1, UNKNOWN_FIELD.bytes());
}

impl<'a> Probe<'a> {
    pub fn new(child: ChildPlayer<'a>, trial: Trial<'a>) -> Self {
        Self {
            child,
            trial,
            has_declined_reuse: false,
            findings: Findings::new("", super::bot::STEPS),
            moves: Vec::new(),
            difference: None,
        }
    }

    /// The line, if one comes within `wait` of sending `message`.
    fn listen(&mut self, message: &[u8], wait: Duration) -> Result<Option<String>> {
        let bot = self.child.process();
        match bot.map(|bot| bot.exchange(message, Some(wait))) {
            Some(Ok(line)) => Ok(Some(text::excerpt(line, 80))),
            Some(Err(ExchangeError::Referee(error))) => Err(error),
            _ => Ok(None),
        }
    }

    /// Explains why the bot gave no answer, and names the step that this fails.
    fn diagnose(&mut self, ending: &Ending) -> Result<(&'static str, Finding)> {
        let (step, asked) = match ending.turns_sent {
            0 => ("start", "`start`".into()),
            turn => ("legal move", format!("turn {turn}")),
        };
        if let Some(detail) = self.held_back_answer(&asked)? {
            self.findings.note("start", Finding::ok("it runs"));
            return Ok(("flush", Finding::failed(detail, FLUSH)));
        }
        let fix = match (ending.status, &*ending.reason) {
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
        let detail = format!("{asked}: {}", ending.message);
        Ok((step, Finding::failed(detail, fix)))
    }

    /// After a timeout, tells an answer that is stuck in a buffer from an answer that was never made.
    fn held_back_answer(&mut self, asked: &str) -> Result<Option<String>> {
        let (Some(overrun), Some(bot)) = (self.child.overrun.take(), self.child.process()) else {
            return Ok(None);
        };
        if !overrun.unfinished_line.is_empty() {
            let partial = text::excerpt(&overrun.unfinished_line, 80);
            let detail = format!("it answered {asked} with no new line: {partial}");
            return Ok(Some(detail));
        } else if overrun.is_busy || overrun.has_unread_input {
            return Ok(None);
        }
        // Buffers are flushed at exit, which the end of the input usually brings about.
        bot.close_input();
        let detail = format!("its answer to {asked} came only when its input was closed");
        Ok(self.listen(b"", GRACE)?.map(|_| detail))
    }

    /// For a bot that has answered every turn.
    fn judge_moves(&mut self, position: &dyn Position, ending: &Ending) -> Result<Finding> {
        let (turns, score) = (text::count(ending.turns as usize, "turn"), ending.score);
        // A spare line means that any illegal move was meant for another turn.
        if let Some(line) = self.listen(b"", Duration::from_millis(20))? {
            let detail = format!("after {turns}, a line was left over: {line}");
            return Ok(Finding::failed(detail, ONE_LINE));
        } else if ending.status != Status::IllegalMove {
            return Ok(Finding::ok(format!("it played {turns} and scored {score}")));
        }
        let (message, rule) = (&ending.message, &ending.reason);
        let fix = match message.contains("did you mean") {
            true => "rename the field".into(),
            false => format!("make each move keep the rule `{rule}`"),
        };
        let detail = format!("turn {}: {message} ({rule})", ending.turns);
        let picture = anstream::adapter::strip_str(&position.draw_illegal()).to_string();
        Ok(Finding::failed(detail, &fix).showing(picture.lines().map(Into::into).collect()))
    }

    fn judge_exit(&self) -> Finding {
        let detail = match self.child.exit {
            // It is sent SIGTERM when nine tenths of the grace have passed.
            Some((_, wait)) if wait >= GRACE.mul_f64(0.9) => {
                "it was still running a second after `end`, and was stopped".into()
            }
            Some((exit, _)) if !exit.is_success() => format!("after `end` it {exit}"),
            _ => return Finding::ok("it exits after `end`"),
        };
        let fix = "on `end`, or when stdin closes, answer nothing and exit with status 0";
        Finding::failed(detail, fix).showing(self.stderr())
    }

    fn stderr(&self) -> Vec<String> {
        text::last_lines(&self.child.stderr, 12)
    }
}

impl Player for Probe<'_> {
    fn start(&mut self, start: &Start) -> Result<(), Stop> {
        if let Trial::UnknownFields = self.trial {
            self.child.alter = match GAME_NAMES.contains(&&*start.game) {
                true => add_field_to_every_object,
                false => add_field_to_the_message,
            };
        }
        self.child.start(start)?;
        self.has_declined_reuse = start.reuse && !self.child.accepts_reuse;
        let time = self.child.process().map(|bot| bot.spent().charged);
        let ready = format!(
            "it was ready in {} ms",
            time.unwrap_or_default().as_millis()
        );
        self.findings.note("start", Finding::ok(ready));
        self.findings
            .note("flush", Finding::ok("its answers arrive"));
        if let Trial::UnknownMessage = self.trial
            && let Some(line) = self.listen(UNKNOWN_MESSAGE, SILENCE)?
        {
            let spare = Finding::failed(format!("it answered `{line}`"), ONE_LINE);
            self.findings.note("legal move", spare);
        }
        Ok(())
    }

    fn choose(
        &mut self,
        position: &mut dyn Position,
        prompt: &Prompt<'_>,
        reply: &mut Reply,
    ) -> Result<(), Stop> {
        let (turn, played) = (prompt.turn, self.moves.len());
        let has_seen_enough = match self.trial {
            Trial::Plain(time) => self.child.wall_time >= time || self.has_declined_reuse,
            Trial::UnknownFields | Trial::UnknownMessage => played >= 3,
            Trial::Repeat(moves) => played >= moves.len(),
            Trial::Follow(moves) => played > moves.len() || self.difference.is_some(),
        };
        if has_seen_enough {
            return Err(Stop::Quit("check_over"));
        }
        let answered = self.child.choose(position, prompt, reply);
        if let Some(hint) = protocol::misspelt_fields(position.move_fields(), &self.child.answer) {
            let misspelt = Finding::warning(format!("turn {turn}: {hint}"), "rename the field");
            self.findings.note("field names", misspelt);
        }
        if let Some(entry) = reply.annotations.dropped.take() {
            let fix =
                "the move still counts. protocol.md gives the form and limits of metrics and marks";
            let dropped = Finding::warning(format!("turn {turn}: dropped {entry}"), fix);
            self.findings.note("metrics, marks", dropped);
        }
        answered?;
        let findings = &mut self.findings;
        findings.note("field names", Finding::ok("none looks misspelt"));
        findings.note("metrics, marks", Finding::ok("none is malformed"));
        self.moves.push(position.chosen());
        if let Trial::Repeat(moves) | Trial::Follow(moves) = self.trial
            && let Some(earlier) = moves.get(played)
            && !position.is_same_move(earlier)
        {
            let both = [earlier, &self.moves[played]].map(|json| text::excerpt(json, 400));
            self.difference.get_or_insert((turn, both));
        }
        Ok(())
    }

    fn explain(&mut self, position: &dyn Position, refusal: &mut Refused) {
        self.child.explain(position, refusal);
        if !refusal.illegal {
            let detail = format!("turn {}: {}", self.moves.len(), refusal.message);
            let fix =
                "this is no fault, but it wastes time. The next turn's `error` says what was wrong";
            self.findings
                .note("legal move", Finding::warning(detail, fix));
        }
    }

    fn end(&mut self, position: &mut dyn Position, ending: &Ending) -> Result<()> {
        let (step, mut finding) = match (self.trial, ending.status) {
            // A run has many logs to follow, and no findings are shown for them.
            (Trial::Follow(_), _) => return self.child.end(position, ending),
            (_, Status::Ok | Status::IllegalMove) => {
                ("legal move", self.judge_moves(position, ending)?)
            }
            _ => self.diagnose(ending)?,
        };
        self.child.end(position, ending)?;
        if finding.verdict == Verdict::Failed && finding.evidence.is_empty() {
            finding.evidence = self.stderr();
        }
        self.findings.note(step, finding);
        if !ending.status.is_fault() {
            self.findings.note("end", self.judge_exit());
        }
        Ok(())
    }
}
