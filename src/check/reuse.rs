//! Whether a bot plays the same in a process that has played before.

use anyhow::Result;

use super::findings::Finding;
use super::probe::{Extension, Length};
use super::{Check, Run, THINKING_TIME, first_difference};

const FORGET: &str = "start each game afresh: on `start`, or on turn 1 in a kit, clear what the bot \
    remembers and seed its random choices again";

impl Check<'_> {
    /// Plays another deal and then that of `first`, in one process.
    pub(super) fn reuse(&mut self, first: &Run) -> Result<Finding> {
        let other = self.header_with(self.header.seed ^ 1, true);
        let length = Length::ReusableFor(THINKING_TIME / 2);
        let earlier = self.play(None, &other, Extension::None, length)?;
        let idle = match (earlier.idle, earlier.seen.failure) {
            (Some(idle), None) => idle,
            (None, None) => {
                return Ok(Finding::ok(
                    "it declines, and gets a new process for each game",
                ));
            }
            (_, Some((_, failure))) => {
                let detail = format!("on seed {}, {}", other.seed, failure.detail);
                return Ok(Finding::skipped(detail));
            }
        };

        let again = self.header_with(self.header.seed, true);
        let length = Length::Turns(first.ending.turns);
        let mut reused = self.play(Some(idle), &again, Extension::None, length)?;
        let difference = first_difference(first, &mut reused);
        let (detail, evidence, fix) = match (difference, reused.seen.failure) {
            (None, None) => return Ok(Finding::ok("it made the same moves after another game")),
            (Some((turn, moves)), _) => {
                let detail = format!("its moves differ, first on turn {turn}");
                (detail, moves, format!("before you use --reuse, {FORGET}"))
            }
            (None, Some((_, failure))) => {
                let fix = match reused.seen.start_time {
                    Some(_) => format!("before you use --reuse, {FORGET}"),
                    None => "a bot that accepts reuse prints nothing after `end`, and waits for \
                             the next `start`"
                        .into(),
                };
                (failure.detail, failure.evidence, fix)
            }
        };
        Ok(Finding {
            evidence,
            ..Finding::warning(format!("after another game, {detail}"), fix)
        })
    }
}
