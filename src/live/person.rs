//! A player who answers from the page.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::POLL;
use super::server::{Proposal, Verdict};
use crate::games::FullGame;
use crate::games::scene::{Artist, Attempt};
use crate::process::check_interrupt;
use crate::protocol::{self, Prompt, Start};
use crate::records::Ending;
use crate::referee::{Player, Reply, Stop};

/// Has no time limit, and cannot fault: an illegal move is sent back to be tried again.
pub struct Person {
    /// Dropped at the end, so that a late move is turned away and not left waiting.
    proposals: Option<Receiver<Proposal>>,
    /// The time of all turns.
    pub wall_time: Duration,
}

impl Person {
    pub(super) fn new(proposals: Receiver<Proposal>) -> Self {
        Self {
            proposals: Some(proposals),
            wall_time: Duration::ZERO,
        }
    }

    /// The next proposal for `turn`. One for another turn is a double click, or from a second tab.
    fn next_proposal(&self, turn: u32) -> Result<Proposal> {
        let proposals = self.proposals.as_ref().context("the game is over")?;
        loop {
            check_interrupt()?;
            match proposals.recv_timeout(POLL) {
                Ok(proposal) if proposal.turn == turn => return Ok(proposal),
                Ok(_) | Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => bail!("the page's server has stopped"),
            }
        }
    }
}

/// The move in `answer`, unless it would be a fault.
fn try_out<G: FullGame>(game: &G, answer: &[u8]) -> Result<G::Move, Verdict> {
    let (chosen, _) =
        protocol::read_answer::<G>(answer).map_err(|bad| Verdict::Malformed(bad.problem))?;
    match game.clone().play(&chosen) {
        Err(refusal) if refusal.illegal => Err(Verdict::TryAgain(Attempt::new::<G>(
            &G::Artist::new(game),
            game.dealt()[0],
            &chosen,
            &refusal,
        ))),
        _ => Ok(chosen),
    }
}

impl<G: FullGame> Player<G> for Person {
    fn start(&mut self, _start: &Start) -> Result<(), Stop> {
        Ok(())
    }

    fn choose(
        &mut self,
        game: &G,
        prompt: &Prompt<'_>,
        reply: &mut Reply<G::Move>,
    ) -> Result<(), Stop> {
        let asked = Instant::now();
        reply.chosen = loop {
            let Proposal {
                answer, verdict, ..
            } = self.next_proposal(prompt.turn)?;
            // The page may have been closed since it asked.
            match try_out(game, &answer) {
                Ok(chosen) => {
                    let _ = verdict.send(Verdict::Played);
                    break chosen;
                }
                Err(problem) => drop(verdict.send(problem)),
            }
        };
        reply.time = Duration::from_micros(asked.elapsed().as_micros() as u64);
        self.wall_time += reply.time;
        Ok(())
    }

    fn end(&mut self, _game: &G, _ending: &Ending) -> Result<()> {
        self.proposals = None;
        Ok(())
    }
}
