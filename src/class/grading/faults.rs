//! A student's faults, explained for the student.

use std::fs;
use std::path::Path;

use super::paths::PathHider;
use crate::records::{self, GameResult};
use crate::referee;
use crate::reports::faults;
use crate::tournament::FaultReport;

/// What happened in a faulted game. It gives no seed, and names no other bot.
pub fn explain(folder: &Path, game: &GameResult, paths: &PathHider) -> String {
    let Ok((_, outcome)) = referee::replay_result(folder, game, &mut []) else {
        return name(game);
    };
    let output = fs::read(folder.join(records::stderr_path(&game.log))).unwrap_or_default();
    let report = FaultReport::new(&outcome, paths.hide(&output).as_bytes());
    let text = anstream::adapter::strip_str(&faults::describe("Your bot", &report)).to_string();
    paths.hide(text.as_bytes())
}

/// Only the kind of the fault.
pub fn name(game: &GameResult) -> String {
    let (status, reason) = (game.status, &game.reason);
    format!("Your bot's game ended with {status} ({reason}).\n")
}
