//! What one worker keeps from game to game: its supervisor and, under `--reuse`, idle bots.

use anyhow::Result;

use super::Fixture;
use crate::process::Supervisor;
use crate::records::{Ending, Status};
use crate::referee::IdleBot;

/// An idle bot holds its memory, so a job keeps only this many, which is enough for `compare`.
const KEPT_BOTS: usize = 2;

pub struct Job {
    /// Each with its bot's index.
    idle: Vec<(usize, IdleBot)>,
    pub supervisor: Supervisor,
}

impl Job {
    /// With `pin_as_job`, the calling thread and the bots share that job's core.
    pub fn start(pin_as_job: Option<usize>) -> Result<Self> {
        Ok(Self {
            idle: Vec::new(),
            supervisor: Supervisor::start(pin_as_job)?,
        })
    }

    /// The process that waits for this bot's next game. Those of earlier groups are ended.
    pub(super) fn take(&mut self, bot: usize) -> Option<IdleBot> {
        self.idle.retain(|kept| group(kept.0) == group(bot));
        let index = self.idle.iter().position(|kept| kept.0 == bot)?;
        Some(self.idle.remove(index).1)
    }

    pub(super) fn keep(&mut self, bot: usize, idle: Option<IdleBot>) {
        self.idle.extend(idle.map(|process| (bot, process)));
    }
}

fn group(bot: usize) -> usize {
    bot / KEPT_BOTS
}

/// Puts each group of bots' games together, so that their processes and sandboxes last.
pub(super) fn order_for_reuse(fixtures: &mut [Fixture]) {
    fixtures.sort_by_key(|fixture| group(fixture.bot));
}

/// Whether a reused process's earlier games may have caused this ending: it never got ready, or it
/// passed a limit on something that piles up.
pub(super) fn may_be_inherited(ending: &Ending) -> bool {
    ending.turns_sent == 0
        || ending.status == Status::MemoryLimit
        || ["disk_limit", "process_limit"].contains(&ending.reason.as_str())
}
