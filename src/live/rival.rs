//! A built-in bot's game on the deal that a person has just played.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use serde_json::json;

use crate::bots::{self, BuiltIn};
use crate::protocol::Prompt;
use crate::records::LogHeader;
use crate::referee::{self, InProcessBot, Player, Position, Reply, Stop};
use crate::reports::recording::{Recording, replay_json};
use crate::tournament::{Fixture, GameRunner};

/// The page asks for progress again as soon as it is answered, so this sets its pace.
const PROGRESS_PERIOD: Duration = Duration::from_millis(300);

/// The strongest built-in bot that can follow these rules.
pub(super) fn strongest_bot(rules: &str) -> &'static BuiltIn {
    let able = bots::ALL.iter().rfind(|bot| bot.check_rules(rules).is_ok());
    able.expect("the simple bots follow any rules")
}

/// It plays on a thread of its own, from when it is first asked for. Its game is not saved.
pub struct Rival {
    unplayed: Option<(LogHeader, Box<dyn Position>, Sender<String>)>,
    /// JSON for the page: the turn that it has reached, and at last the replay or a problem.
    reports: Receiver<String>,
    latest: String,
}

impl Rival {
    /// `fixture` is the person's game.
    pub fn new(runner: &GameRunner, fixture: Fixture) -> Result<Self> {
        let (mut header, position) = (runner.header(fixture), runner.begin(fixture)?);
        header.bot = strongest_bot(&header.settings.rules).name.into();
        let (sender, reports) = mpsc::channel();
        Ok(Self {
            unplayed: Some((header, position, sender)),
            reports,
            latest: json!({ "turn": 1 }).to_string(),
        })
    }

    pub(super) fn progress(&mut self) -> &str {
        if let Some((header, position, reports)) = self.unplayed.take() {
            thread::spawn(move || {
                reports.send(match play(header, position, &reports) {
                    Ok(replay) => format!(r#"{{"replay":{replay}}}"#),
                    Err(error) => json!({ "problem": format!("{error:#}") }).to_string(),
                })
            });
        }
        thread::sleep(PROGRESS_PERIOD);
        if let Some(report) = self.reports.try_iter().last() {
            self.latest = report;
        }
        &self.latest
    }
}

fn play(
    header: LogHeader,
    position: Box<dyn Position>,
    reports: &Sender<String>,
) -> Result<String> {
    let start = referee::start_message(&header, &*position);
    let bot = referee::built_in(&header.game)?.bot(&header.bot, &start, None)?;
    let (player, mut recording) = (&mut InProcess { bot, reports }, Recording::default());
    referee::play(&header, position, player, &mut [&mut recording])?;
    Ok(replay_json(&header, recording.events()))
}

struct InProcess<'a> {
    bot: InProcessBot,
    reports: &'a Sender<String>,
}

impl Player for InProcess<'_> {
    fn choose(
        &mut self,
        position: &mut dyn Position,
        prompt: &Prompt<'_>,
        reply: &mut Reply,
    ) -> Result<(), Stop> {
        // This fails once the person has moved on, which ends a game that nobody will see.
        self.reports
            .send(json!({ "turn": prompt.turn }).to_string())?;
        let (asked, mut line) = (Instant::now(), Vec::new());
        referee::write_turn(&mut line, position, prompt);
        (reply.read(position, &(self.bot)(&line)?)).map_err(|bad| anyhow!(bad.problem))?;
        reply.time = asked.elapsed();
        Ok(())
    }
}
