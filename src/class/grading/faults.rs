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

/// A bot's own words can hold its deal, so `hides_deals` explains only faults that came before any.
pub fn kinds_of_fault<'a>(
    folder: &Path,
    games: &[&'a GameResult],
    paths: &PathHider,
    hides_deals: bool,
) -> Vec<FaultKind<'a>> {
    let mut kinds = BTreeMap::new();
    for &game in games.iter().filter(|game| game.status.is_fault()) {
        let (status, reason) = (game.status, &game.reason);
        let kind = kinds.entry((status, reason)).or_insert_with(|| {
            let is_shown = !hides_deals || status == Status::LaunchFailed;
            let explanation = is_shown
                .then(|| explain(folder, game, paths).ok())
                .flatten();
            FaultKind {
                count: 0,
                first: game,
                explanation: explanation.unwrap_or_else(|| {
                    format!("Your bot's game ended with {status} ({reason}).\n")
                }),
            }
        });
        kind.count += 1;
    }
    kinds.into_values().collect()
}

fn explain(folder: &Path, game: &GameResult, paths: &PathHider) -> Result<String> {
    let (_, outcome) = referee::replay_result(folder, game, &mut [])?;
    let output = fs::read(folder.join(records::stderr_path(&game.log))).unwrap_or_default();
    let report = FaultReport::new(&outcome, paths.hide(&output).as_bytes());
    let text = anstream::adapter::strip_str(&faults::describe("Your bot", &report)).to_string();
    Ok(paths.hide(text.as_bytes()))
}
