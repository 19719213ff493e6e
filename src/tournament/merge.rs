//! Joins shards, or whole runs, into one.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::{Finished, plan};
use crate::deals::Seeds;
use crate::entrants::fingerprint::conflict;
use crate::records::{self, GameResult, RunFile, RunFolder, Shard};
use crate::text;

/// How many games of one kind of trouble are named.
const MAX_NAMED: usize = 40;

fn game_name((generator, seed, bot): (&str, u64, &str)) -> String {
    format!("{bot} on {generator}, seed {seed}")
}

/// A heading and the games under it, or nothing if there are none.
fn listed(trouble: &str, games: &[String]) -> Option<String> {
    let mut lines = vec![format!("{} {trouble}:", text::count(games.len(), "game"))];
    lines.extend(games.iter().take(MAX_NAMED).cloned());
    lines
        .extend((games.len() > MAX_NAMED).then(|| format!("and {} more", games.len() - MAX_NAMED)));
    (!games.is_empty()).then(|| lines.join("\n    "))
}

fn seeds_of(run: &RunFile) -> Result<Seeds> {
    run.seeds
        .parse()
        .map_err(|problem| anyhow!("run.json is damaged: {problem}"))
}

/// Names the games of `run`'s plan, or of that share of it, which have no result.
fn absent(run: &RunFile, share: Option<Shard>, results: &[GameResult]) -> Result<Vec<String>> {
    // A comparison stops when it has seen enough.
    if run.command == "compare" {
        return Ok(Vec::new());
    }
    let played: HashSet<_> = results.iter().map(GameResult::key).collect();
    let ((bots, generators, _), seeds) = (run.plan(), seeds_of(run)?);
    let keys = plan::fixtures(bots.len(), generators.len(), &seeds, share)
        .take(plan::MAX_GAMES)
        .map(|fixture| {
            (
                generators[fixture.generator],
                fixture.seed,
                bots[fixture.bot],
            )
        });
    Ok(keys
        .filter(|key| !played.contains(key))
        .map(game_name)
        .collect())
}

/// Says which games a run has yet to play, if any.
pub fn missing_games(run: &RunFile, results: &[GameResult]) -> Result<Option<String>> {
    Ok(listed("missing", &absent(run, run.shard, results)?))
}

/// Names the results whose bot or generator the run does not have, as after an edit.
pub fn stray_games(run: &RunFile, results: &[GameResult]) -> Option<String> {
    let (bots, generators, _) = run.plan();
    let keys = results.iter().map(GameResult::key);
    let strays = keys.filter(|(generator, _, bot)| {
        bots.binary_search(bot).is_err() || generators.binary_search(generator).is_err()
    });
    let strays: Vec<String> = strays.map(game_name).collect();
    listed("of a bot or generator that run.json does not name", &strays)
}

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

/// Merges runs into a new folder. Missing games are refused unless `allows_missing`.
/// `adjust` may change the new run's record before it is written.
pub fn merge(
    paths: &[PathBuf],
    out: Option<&Path>,
    allows_missing: bool,
    adjust: impl FnOnce(&mut RunFile),
) -> Result<Finished> {
    let mut merged: Option<RunFile> = None;
    let (mut plans, mut results, mut origins) = (Vec::<RunFile>::new(), Vec::new(), Vec::new());
    let mut problems = Vec::new();
    for path in paths {
        let (run, rows) = records::read_run(path)?;
        let merged = merged.get_or_insert_with(|| run.clone());
        let differences = differences(merged, &run);
        if !differences.is_empty() {
            let trouble = format!(
                "of {} played under other settings ({})",
                path.display(),
                differences.join("; ")
            );
            let games: Vec<String> = rows.iter().map(|row| game_name(row.key())).collect();
            problems.push(listed(&trouble, &games).unwrap_or(format!("no games {trouble}")));
        }
        merged.absorb(&run);
        merged.seeds = seeds_of(merged)?.union(&seeds_of(&run)?).to_string();
        origins.resize(results.len() + rows.len(), path);
        results.extend(rows);
        if plans.iter().all(|known| known.plan() != run.plan()) {
            plans.push(run);
        }
    }
    let mut run = merged.context("there are no runs to merge")?;

    let mut first_origins = HashMap::new();
    let mut doubled = Vec::new();
    for (result, origin) in results.iter().zip(&origins) {
        if let Some(first) = first_origins.insert(result.key(), origin) {
            doubled.push(format!(
                "{}: in {} and {}",
                game_name(result.key()),
                first.display(),
                origin.display()
            ));
        }
    }
    problems.extend(listed("doubled", &doubled));
    let mut missing = BTreeSet::new();
    for plan in plans.iter().filter(|_| !allows_missing) {
        missing.extend(absent(plan, None, &results)?);
    }
    let trouble = "missing (add or resume their shard, or merge what there is with --partial)";
    problems.extend(listed(trouble, &Vec::from_iter(missing)));
    if !problems.is_empty() {
        bail!("cannot merge these runs:\n  {}", problems.join("\n  "));
    }
    let logs = || {
        results
            .iter()
            .zip(&origins)
            .filter(|(result, _)| !result.log.is_empty())
    };
    if let Some(lost) = logs()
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
    for (result, origin) in logs() {
        crate::process::check_interrupt()?;
        for name in [
            PathBuf::from(&result.log),
            records::stderr_path(&result.log),
        ] {
            let file = origin.join(&name);
            if file.is_file() {
                let contents =
                    fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
                folder.write_game_file(&name, &contents)?;
            }
        }
    }
    results.sort_unstable_by(|left, right| left.key().cmp(&right.key()));
    folder.write_results(&run, &results)?;
    // Last, so that a merge that was cut short is never taken for a run.
    folder.write_run_file(&run)?;
    Ok(Finished {
        folder,
        run,
        results,
    })
}
