//! A player who answers from the page.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use log::info;
use serde_json::{Value, json};

use super::Broadcast;
use super::server::{Action, Command};
use super::{POLL, Server, rival};
use crate::process::check_interrupt;
use crate::protocol::{Prompt, Start};
use crate::records::GAVE_UP;
use crate::referee::{self, GameKind, Outcome, Player, Position, Reply, Stop};
use crate::tournament::{Fixture, GameRunner, Played};

/// Has a person play a game on the page, and saves it.
pub fn play_by_hand(
    runner: &GameRunner,
    fixture: Fixture,
    position: Box<dyn Position>,
    page: &mut Broadcast,
) -> Result<(Played, Outcome)> {
    info!("play at {}", page.server.address());
    let mut person = Person {
        server: page.server,
        game: &*runner.game,
        start: None,
        wall_time: Duration::ZERO,
    };
    let (outcome, log) = runner.referee(fixture, position, &mut person, &mut [page])?;
    let times = [person.wall_time, Duration::ZERO];
    Ok((runner.save(fixture, &outcome, log, &[], times)?, outcome))
}

/// Has no time limit, and cannot fault: an illegal move is sent back to be tried again.
struct Person<'a> {
    server: &'a Server,
    game: &'a dyn GameKind,
    start: Option<Start>,
    /// The time of all turns.
    wall_time: Duration,
}

impl Person<'_> {
    /// The next command for `turn`. One for another turn is a retry, or from a second tab.
    fn next_command(&self, turn: u32) -> Result<Command, Stop> {
        loop {
            match check_interrupt() {
                // Ctrl-C keeps the moves, if there are any.
                Err(_) if turn > 1 => return Err(Stop::Quit(GAVE_UP)),
                interrupted => interrupted?,
            }
            let command = self.server.next_command(POLL);
            if let Some(command) = command.filter(|command| command.turn == turn) {
                return Ok(command);
            }
        }
    }

    /// Answers a command for a hint, and gives the hinting bot's name and its answer.
    fn hint(
        &self,
        position: &mut dyn Position,
        prompt: &Prompt<'_>,
        command: Command,
    ) -> Result<(&'static str, Vec<u8>)> {
        let start = self.start.as_ref().context("the game has not started")?;
        let (bot, mut line) = (rival::strongest_bot(&start.rules), Vec::new());
        referee::write_turn(&mut line, position, prompt);
        // At the lowest effort, the answer comes at once.
        let answer = self
            .game
            .bot(bot.name, start, bot.has_effort.then_some(1))?(&line)?;
        (position.read_answer(&answer)).map_err(|bad| anyhow!(bad.problem))?;
        let chosen: Value = serde_json::from_slice(&position.chosen())?;
        command.answer(json!({ "bot": bot.name, "move": chosen, "preview": position.preview() }));
        Ok((bot.name, answer))
    }
}

/// Answers a command to check or play a move, and says whether the move is to be played.
fn judge(position: &mut dyn Position, command: Command) -> bool {
    if let Err(malformed) = position.read_answer(&command.body) {
        command.refuse(malformed.problem);
        return false;
    }
    let preview = position.preview();
    if command.action == Action::Check {
        command.answer(json!(preview));
        return false;
    }
    let illegal = preview.refused.filter(|attempt| attempt.illegal);
    command.answer(json!(illegal));
    illegal.is_none()
}

impl Player for Person<'_> {
    fn start(&mut self, start: &Start) -> Result<(), Stop> {
        self.start = Some(start.clone());
        Ok(())
    }

    fn choose(
        &mut self,
        position: &mut dyn Position,
        prompt: &Prompt<'_>,
        reply: &mut Reply,
    ) -> Result<(), Stop> {
        let asked = Instant::now();
        let mut hint = None;
        loop {
            let command = self.next_command(prompt.turn)?;
            match command.action {
                Action::Move | Action::Check => {
                    if judge(position, command) {
                        break;
                    }
                }
                Action::Hint => hint = Some(self.hint(position, prompt, command)?),
                Action::GiveUp => {
                    command.answer("null");
                    return Err(Stop::Quit(GAVE_UP));
                }
                Action::Rival | Action::SameDeal | Action::NewDeal => {}
            }
        }
        reply.note = hint.map_or_else(String::new, |(bot, answer)| {
            let is_followed = position.is_same_move(&answer);
            let followed = if is_followed { "" } else { "not " };
            format!("hint from {bot}, {followed}followed")
        });
        reply.time = Duration::from_micros(asked.elapsed().as_micros() as u64);
        self.wall_time += reply.time;
        Ok(())
    }
}
