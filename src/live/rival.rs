//! A built-in bot's game on the deal that a person has just played.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;

use crate::bot::{Bot, Turn};
use crate::bots::{self, BuiltIn};
use crate::deals::Deal;
use crate::games::FullGame;
use crate::protocol::{Prompt, Start};
use crate::records::{Ending, LogHeader};
use crate::referee::{self, Player, Reply, Stop};
use crate::reports::recording::Recording;

/// The page asks for progress again as soon as it is answered, so this sets its pace.
const PROGRESS_PERIOD: Duration = Duration::from_millis(300);

/// The strongest built-in bot that can follow these rules.
pub(super) fn strongest_bot(rules: &str) -> &'static BuiltIn {
    let able = bots::ALL.iter().rfind(|bot| bot.check_rules(rules).is_ok());
    able.expect("the simple bots follow any rules")
}

/// It plays on a thread of its own, from when it is first asked for. Its game is not saved.
pub struct Rival<G: FullGame> {
    unplayed: Option<(LogHeader, Deal<G::Item>, Sender<String>)>,
    /// JSON for the page: the turn that it has reached, and at last the replay or a problem.
    reports: Receiver<String>,
    latest: String,
}

impl<G: FullGame> Rival<G> {
    /// `header` is that of the person's game.
    pub fn new(mut header: LogHeader, deal: Deal<G::Item>) -> Self {
        header.bot = strongest_bot(&header.settings.rules).name.into();
        let (sender, reports) = mpsc::channel();
        Self {
            unplayed: Some((header, deal, sender)),
            reports,
            latest: json!({ "turn": 1 }).to_string(),
        }
    }

    pub(super) fn progress(&mut self) -> &str {
        if let Some((header, deal, reports)) = self.unplayed.take() {
            thread::spawn(move || {
                reports.send(match play::<G>(header, deal, &reports) {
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

fn play<G: FullGame>(
    header: LogHeader,
    mut deal: Deal<G::Item>,
    reports: &Sender<String>,
) -> Result<String> {
    let mut player = InProcess {
        bot: bots::create::<G>(&header.bot, &referee::start_message::<G>(&header)?, None)?,
        reports,
    };
    let mut recording = Recording::<G>::new(header.clone())?;
    referee::play(&header, |_| deal(), &mut player, &mut recording)?;
    Ok(recording.into_json())
}

struct InProcess<'a, G: FullGame> {
    bot: Box<dyn Bot<G> + Send>,
    reports: &'a Sender<String>,
}

impl<G: FullGame> Player<G> for InProcess<'_, G> {
    fn start(&mut self, _start: &Start) -> Result<(), Stop> {
        Ok(())
    }

    fn choose(
        &mut self,
        game: &G,
        prompt: &Prompt<'_>,
        reply: &mut Reply<G::Move>,
    ) -> Result<(), Stop> {
        // This fails once the person has moved on, which ends a game that nobody will see.
        self.reports
            .send(json!({ "turn": prompt.turn }).to_string())?;
        let asked = Instant::now();
        let turn = Turn::new(prompt.turn, game.score(), game.view());
        reply.chosen = self.bot.play(&turn);
        reply.note = self.bot.note().unwrap_or_default();
        reply.time = asked.elapsed();
        Ok(())
    }

    fn end(&mut self, _game: &G, _ending: &Ending) -> Result<()> {
        Ok(())
    }
}
