//! A player who answers from the page.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::json;

use super::server::{Action, Command};
use super::{Broadcast, POLL, rival};
use crate::bot::Turn;
use crate::bots;
use crate::games::FullGame;
use crate::process::check_interrupt;
use crate::protocol::{self, Prompt, Start};
use crate::records::{Ending, GAVE_UP};
use crate::referee::{Player, Reply, Stop};

/// Has no time limit, and cannot fault: an illegal move is sent back to be tried again.
pub struct Person<'a, G: FullGame> {
    broadcast: &'a Broadcast<'a, G>,
    start: Option<Start>,
    /// The time of all turns.
    pub wall_time: Duration,
}

/// A built-in bot's move for this turn.
struct Hint<Move> {
    bot: &'static str,
    chosen: Move,
}

impl<'a, G: FullGame> Person<'a, G> {
    pub fn new(broadcast: &'a Broadcast<'a, G>) -> Self {
        Self {
            broadcast,
            start: None,
            wall_time: Duration::ZERO,
        }
    }

    /// The next command for `turn`. One for another turn is a retry, or from a second tab.
    fn next_command(&self, turn: u32) -> Result<Command, Stop> {
        loop {
            match check_interrupt() {
                // Ctrl-C keeps the moves, if there are any.
                Err(_) if turn > 1 => return Err(Stop::Quit(GAVE_UP)),
                interrupted => interrupted?,
            }
            let command = self.broadcast.server.next_command(POLL);
            if let Some(command) = command.filter(|command| command.turn == turn) {
                return Ok(command);
            }
        }
    }

    /// The bot plays at its lowest effort, so that the answer comes at once.
    fn hint(&self, game: &G, turn: u32) -> Result<Hint<G::Move>> {
        let start = self.start.as_ref().context("the game has not started")?;
        let bot = rival::strongest_bot(&start.rules);
        let mut player = bots::create::<G>(bot.name, start, bot.has_effort.then_some(1))?;
        Ok(Hint {
            bot: bot.name,
            chosen: player.play(&Turn::new(turn, game.score(), game.view())),
        })
    }

    /// Answers a command to check or play a move, and gives the move if it is to be played.
    fn judge(&self, game: &G, command: Command) -> Option<G::Move> {
        let chosen = match protocol::read_answer::<G>(&command.body) {
            Ok((chosen, _note)) => chosen,
            Err(malformed) => {
                command.refuse(malformed.problem);
                return None;
            }
        };
        let preview = self.broadcast.preview(game, &chosen);
        if command.action == Action::Check {
            command.answer(json!(preview));
            return None;
        }
        let illegal = preview.refused.filter(|attempt| attempt.illegal);
        command.answer(json!(illegal));
        illegal.is_none().then_some(chosen)
    }
}

impl<G: FullGame> Player<G> for Person<'_, G> {
    fn start(&mut self, start: &Start) -> Result<(), Stop> {
        self.start = Some(start.clone());
        Ok(())
    }

    fn choose(
        &mut self,
        game: &G,
        prompt: &Prompt<'_>,
        reply: &mut Reply<G::Move>,
    ) -> Result<(), Stop> {
        let asked = Instant::now();
        let mut hint = None;
        reply.chosen = loop {
            let command = self.next_command(prompt.turn)?;
            match command.action {
                Action::Move | Action::Check => {
                    if let Some(chosen) = self.judge(game, command) {
                        break chosen;
                    }
                }
                Action::Hint => {
                    let Hint { bot, chosen } = hint.insert(self.hint(game, prompt.turn)?);
                    let preview = self.broadcast.preview(game, chosen);
                    command.answer(json!({ "bot": bot, "move": chosen, "preview": preview }));
                }
                Action::GiveUp => {
                    command.answer("null");
                    return Err(Stop::Quit(GAVE_UP));
                }
                Action::Rival | Action::SameDeal | Action::NewDeal => {}
            }
        };
        reply.note = hint.map_or_else(String::new, |Hint { bot, chosen }| {
            let is_followed = G::is_same_move(&chosen, &reply.chosen);
            let followed = if is_followed { "" } else { "not " };
            format!("hint from {bot}, {followed}followed")
        });
        reply.time = Duration::from_micros(asked.elapsed().as_micros() as u64);
        self.wall_time += reply.time;
        Ok(())
    }

    fn end(&mut self, _game: &G, _ending: &Ending) -> Result<()> {
        Ok(())
    }
}
