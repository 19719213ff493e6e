//! A student's faults, explained for the student.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::paths::PathHider;
use crate::records::{self, GameResult, Status};
use crate::referee;
use crate::reports::faults;
use crate::tournament::FaultReport;

/// A bot's faults of one kind.
pub struct FaultKind<'a> {
    pub count: usize,
    pub first: &'a GameResult,
    /// What happened in the first. It gives no seed, and names no other bot.
    pub explanation: String,
}

/// A bot can write its deal to stderr, so `shows_stderr` is false where the deals are secret.
pub fn kinds_of_fault<'a>(
    folder: &Path,
    games: &[&'a GameResult],
    paths: &PathHider,
    shows_stderr: bool,
) -> Vec<FaultKind<'a>> {
    let mut kinds = BTreeMap::new();
    for &game in games.iter().filter(|game| game.status.is_fault()) {
        let kind = kinds
            .entry((game.status, &game.reason))
            .or_insert_with(|| FaultKind {
                count: 0,
                first: game,
                explanation: explain(folder, game, paths, shows_stderr).unwrap_or_else(|_| {
                    format!(
                        "Your bot's game ended with {} ({}).\n",
                        game.status, game.reason
                    )
                }),
            });
        kind.count += 1;
    }
    kinds.into_values().collect()
}

fn explain(
    folder: &Path,
    game: &GameResult,
    paths: &PathHider,
    shows_stderr: bool,
) -> Result<String> {
    let (_, outcome) = referee::replay_result(folder, game, &mut [])?;
    let output = fs::read(folder.join(records::stderr_path(&game.log))).ok();
    let output = output.filter(|_| shows_stderr || game.status == Status::LaunchFailed);
    let output = paths.hide(&output.unwrap_or_default());
    let text = faults::describe("Your bot", &FaultReport::new(&outcome, output.as_bytes()));
    Ok(paths.hide(anstream::adapter::strip_str(&text).to_string().as_bytes()))
}
