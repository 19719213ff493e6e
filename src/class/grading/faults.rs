//! A student's faults, explained for the student.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::records::{self, GameResult};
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

pub fn kinds_of_fault<'a>(folder: &Path, games: &[&'a GameResult]) -> Vec<FaultKind<'a>> {
    let mut kinds = BTreeMap::new();
    for &game in games.iter().filter(|game| game.status.is_fault()) {
        let kind = kinds
            .entry((game.status, &game.reason))
            .or_insert_with(|| FaultKind {
                count: 0,
                first: game,
                explanation: explain(folder, game).unwrap_or_else(|_| {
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

fn explain(folder: &Path, game: &GameResult) -> Result<String> {
    let (_, outcome) = referee::replay_result(folder, game, &mut [])?;
    let output = fs::read(folder.join(records::stderr_path(&game.log))).unwrap_or_default();
    let text = faults::describe("Your bot", &FaultReport::new(&outcome, &output));
    Ok(anstream::adapter::strip_str(&text).to_string())
}
