//! Joins shards, or whole runs, into one.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::Finished;
use super::audit::{self, Key, game_name, listed};
use crate::deals::Seeds;
use crate::entrants::conflict;
use crate::records::{self, GameResult, RunFile, RunFolder};

/// How `other` was played otherwise than `first`.
fn differences(first: &RunFile, other: &RunFile) -> Vec<String> {
    let mut found = Vec::new();
    if first.game != other.game {
        found.push(format!("the game is {}, not {}", other.game, first.game));
    }
    for (setting, ours, theirs) in first.settings.differences(&other.settings) {
        found.push(format!("{setting} is {theirs}, not {ours}"));
    }
    for bot in &other.bots {
        let Some(known) = first.bots.iter().find(|known| known.label == bot.label) else {
            continue;
        };
        if !known.has_same_command(bot) {
            found.push(format!(
                "the bot `{}` is `{}`, not `{}`",
                bot.label, bot.command, known.command
            ));
        } else if let Some(file) = conflict(&known.fingerprint, &bot.fingerprint) {
            found.push(format!("the bot `{}` differs in {file}", bot.label));
        }
    }
    for generator in &other.generators {
        let known = first
            .generators
            .iter()
            .find(|known| known.name == generator.name);
        if let Some(file) =
            known.and_then(|known| conflict(&known.fingerprint, &generator.fingerprint))
        {
            found.push(format!(
                "the generator `{}` differs in {file}",
                generator.name
            ));
        }
    }
    found
}

/// The games that a merge lacks: those that a run planned, and each bot's on a deal that any played.
fn missing(merged: &RunFile, plans: &[(RunFile, Seeds)], results: &[GameResult]) -> Option<String> {
    let mut known: HashSet<Key<'_>> = results.iter().map(GameResult::key).collect();
    let planned = plans
        .iter()
        .flat_map(|(run, seeds)| audit::planned(run, seeds, None));
    // A comparison that stops may leave its last deals to one bot.
    let is_one_run = plans.len() == 1;
    let deals: BTreeSet<_> = known
        .iter()
        .filter(|_| !is_one_run)
        .map(|&(generator, seed, _)| (generator, seed))
        .collect();
    let even = deals.into_iter().flat_map(|(generator, seed)| {
        merged
            .bots
            .iter()
            .map(move |bot| (generator, seed, &*bot.label))
    });
    let missing = planned
        .chain(even)
        .take(2 * super::plan::MAX_GAMES)
        .filter(|&key| known.insert(key));
    listed(
        "missing (add or resume their run, or merge what there is with --partial)",
        missing,
        game_name,
    )
}

/// Merges runs into a new folder. Missing games are refused unless `allows_missing`.
/// `adjust` may change the new run's record before it is written.
pub fn merge(
    paths: &[PathBuf],
    out: Option<&Path>,
    allows_missing: bool,
    adjust: impl FnOnce(&mut RunFile),
) -> Result<Finished> {
    let mut merged: Option<RunFile> = None;
    let (mut plans, mut results, mut origins) = (Vec::new(), Vec::new(), Vec::new());
    let (mut problems, mut known_plans) = (Vec::new(), HashSet::new());
    for path in paths {
        let (run, rows) = audit::read_run(path)?;
        let merged = merged.get_or_insert_with(|| run.clone());
        let differences = differences(merged, &run);
        if !differences.is_empty() {
            let trouble = format!(
                "of {} played under other settings ({})",
                path.display(),
                differences.join("; ")
            );
            let games = listed(&trouble, rows.iter().map(GameResult::key), game_name);
            problems.push(games.unwrap_or(format!("no games {trouble}")));
        }
        merged.absorb(&run);
        origins.resize(results.len() + rows.len(), path);
        results.extend(rows);
        // Shards share one plan.
        if known_plans.insert(format!("{:?}", run.plan())) {
            let seeds = audit::seeds_of(&run)?;
            plans.push((run, seeds));
        }
    }
    let mut run = merged.context("there are no runs to merge")?;

    let seeds = plans.iter().flat_map(|(_, seeds)| seeds.as_slice());
    run.seeds = Seeds::new(seeds.copied().collect()).to_string();

    let mut first_origins = HashMap::new();
    let doubled = results.iter().zip(&origins).filter_map(|(result, origin)| {
        Some((result, first_origins.insert(result.key(), origin)?, origin))
    });
    problems.extend(listed("doubled", doubled, |(result, first, second)| {
        format!(
            "{}: in {} and {}",
            game_name(result.key()),
            first.display(),
            second.display()
        )
    }));
    if !allows_missing {
        problems.extend(missing(&run, &plans, &results));
    }
    if !problems.is_empty() {
        bail!("cannot merge these runs:\n  {}", problems.join("\n  "));
    }
    let logs = results
        .iter()
        .zip(&origins)
        .filter(|(result, _)| !result.log.is_empty());
    if let Some(lost) = logs
        .map(|(result, origin)| origin.join(&result.log))
        .find(|log| !log.is_file())
    {
        bail!(
            "cannot merge these runs: the log {} is missing",
            lost.display()
        );
    }

    (run.command, run.shard, run.games) = ("report".into(), None, Some(results.len()));
    adjust(&mut run);
    let folder = out.map_or_else(|| RunFolder::create_unique(&run.game), RunFolder::create)?;
    for (result, origin) in results.iter_mut().zip(origins) {
        crate::process::check_interrupt()?;
        copy_game_files(result, origin, &run, &folder)?;
    }
    results.sort_unstable_by(|left, right| left.key().cmp(&right.key()));
    folder.write_merged_results(&run, &results, paths)?;
    // Last, so that a merge that was cut short is never taken for a run.
    folder.write_run_file(&run)?;
    Ok(Finished {
        folder,
        run,
        results,
    })
}

/// Copies a game's log and stderr from the run in `origin`, and gives the result their new path.
pub(super) fn copy_game_files(
    result: &mut GameResult,
    origin: &Path,
    run: &RunFile,
    folder: &RunFolder,
) -> Result<()> {
    if result.log.is_empty() {
        return Ok(());
    }
    // Among other bots, a label may need another name.
    let log = run.log_path(&result.bot, &result.generator, result.seed);
    let files = |log: &str| [log.into(), records::stderr_path(log)];
    for (from, to) in files(&result.log).into_iter().zip(files(&log)) {
        let file = origin.join(from);
        if file.is_file() {
            let contents =
                fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
            folder.write_game_file(&to, &contents)?;
        }
    }
    result.log = log;
    Ok(())
}
