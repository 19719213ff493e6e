//! Checks a run's results against its plan, for games that are unplanned or missing.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, anyhow, bail};

use super::plan;
use crate::deals::Seeds;
use crate::records::{self, Command, GameResult, RunFile, Shard};
use crate::text;

/// The most games that one message names.
const MAX_NAMED: usize = 40;

/// A game's generator, seed and bot.
pub type Key<'a> = (&'a str, u64, &'a str);

pub fn game_name((generator, seed, bot): Key<'_>) -> String {
    format!("{bot} on {generator}, seed {seed}")
}

/// A count of `games` that have this `trouble`, and the first few. `None` if there are none.
pub fn listed(trouble: &str, mut games: impl Iterator<Item = String>) -> Option<String> {
    let mut lines: Vec<String> = games.by_ref().take(MAX_NAMED).collect();
    let more = games.count();
    let heading = format!("{} {trouble}:", text::count(lines.len() + more, "game"));
    lines.extend((more > 0).then(|| format!("and {more} more")));
    (!lines.is_empty()).then(|| format!("{heading}\n    {}", lines.join("\n    ")))
}

pub fn seeds_of(run: &RunFile) -> Result<Seeds> {
    run.seeds
        .parse()
        .map_err(|problem| anyhow!("run.json is damaged: {problem}"))
}

/// Reads a run, and refuses a row of a game that the run never planned, such as an edit may leave.
pub fn read_run(path: &Path) -> Result<(RunFile, Vec<GameResult>)> {
    let (run, results) = records::read_run(path)?;
    let ((bots, generators, _), seeds) = (run.plan(), seeds_of(&run)?);
    let strays = results
        .iter()
        .map(GameResult::key)
        .filter(|(generator, seed, bot)| {
            bots.binary_search(bot).is_err()
                || generators.binary_search(generator).is_err()
                || seeds.as_slice().binary_search(seed).is_err()
        });
    let trouble =
        "of a bot, generator or seed that run.json does not name (restore or remove each row)";
    if let Some(strays) = listed(trouble, strays.map(game_name)) {
        bail!("{} has {strays}", path.join("results.csv").display());
    }
    Ok((run, results))
}

/// The games that a run, or one shard of it, must play.
pub fn planned<'a>(
    run: &'a RunFile,
    seeds: &'a Seeds,
    share: Option<Shard>,
) -> impl Iterator<Item = Key<'a>> {
    let (bots, generators, _) = run.plan();
    // A comparison stops when it has seen enough.
    let most = if run.command == Command::Compare {
        0
    } else {
        plan::MAX_GAMES
    };
    let fixtures = plan::fixtures(bots.len(), generators.len(), seeds, share).take(most);
    fixtures.map(move |game| (generators[game.generator], game.seed, bots[game.bot]))
}

/// Says which games a run has yet to play, if any.
pub fn missing_games(run: &RunFile, results: &[GameResult]) -> Result<Option<String>> {
    let played: HashSet<_> = results.iter().map(GameResult::key).collect();
    let seeds = seeds_of(run)?;
    let missing = planned(run, &seeds, run.shard).filter(|key| !played.contains(key));
    Ok(listed("missing", missing.map(game_name)))
}
