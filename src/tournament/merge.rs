//! Joins shards, or whole runs, into one.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::Finished;
use super::audit::{self, Key, game_name, listed};
use super::draft::{self, BOTS, DEALS, GAME};
use super::pins::conflict;
use super::{bot_copies, student_generators};
use crate::deals::Seeds;
use crate::entrants::copies::{Copier, Listing};
use crate::process::{self, Interrupted, check_interrupt};
use crate::records::{self, Command, GameResult, RunFile, RunFolder};

/// A result, and the folder of the run that it is from.
type Game<'a> = (GameResult, &'a Path);

/// The settings, bots and generators in which `other` differs from `first`.
fn differences(first: &RunFile, other: &RunFile) -> Vec<String> {
    let mut found = Vec::new();
    if first.game != other.game {
        found.push(format!("the game is {}, not {}", other.game, first.game));
    } else if let Some(file) = first.game_conflict(other) {
        found.push(format!("the game's files differ in {file}: to give a run the mended game, resume it with --redo game"));
    }
    for (setting, ours, theirs) in first.settings.differences(&other.settings) {
        found.push(format!("{setting} is {theirs}, not {ours}"));
    }
    for bot in &other.bots {
        let Some(known) = first.bot(&bot.label) else {
            continue;
        };
        // A copied bot is known by its files and arguments, wherever its original lay.
        let copies = known.copy.as_ref().zip(bot.copy.as_ref());
        let is_same_copy = copies.is_some_and(|(ours, theirs)| ours.args == theirs.args);
        if !is_same_copy && !known.has_same_command(bot) {
            found.push(format!(
                "the bot `{}` is `{}`, not `{}`",
                bot.label, bot.command, known.command
            ));
        } else if let Some(file) = conflict(&known.fingerprint, &bot.fingerprint) {
            found.push(format!("the bot `{}` differs in {file}", bot.label));
        }
    }
    for generator in &other.generators {
        let (name, known) = (&generator.name, first.generator(&generator.name));
        found.extend(known.and_then(|known| generator.other_command(known)));
        let file = known.and_then(|known| conflict(&known.fingerprint, &generator.fingerprint));
        found.extend(file.map(|file| format!("the generator `{name}` differs in {file}")));
    }
    found
}

/// The games that a merge lacks: those that a run planned, and each bot's on a deal that any played.
fn missing(merged: &RunFile, plans: &[(RunFile, Seeds)], games: &[Game<'_>]) -> Option<String> {
    let mut known: HashSet<Key<'_>> = games.iter().map(|(result, _)| result.key()).collect();
    let planned = (plans.iter()).flat_map(|(run, seeds)| audit::planned(run, seeds, None));
    // One run need not be even: a comparison that stops may leave its last deals to one bot.
    let played = known.iter().filter(|_| plans.len() > 1);
    let deals = BTreeSet::from_iter(played.map(|&(generator, seed, _)| (generator, seed)));
    let even = deals.into_iter().flat_map(|(generator, seed)| {
        (merged.bots.iter()).map(move |bot| (generator, seed, &*bot.label))
    });
    let wanted = planned.chain(even).take(2 * super::plan::MAX_GAMES);
    let trouble = "missing (add or resume their run, or merge what there is with --partial)";
    listed(
        trouble,
        wanted.filter(|&key| known.insert(key)).map(game_name),
    )
}

/// The games that more than one run has.
fn doubled(games: &[Game<'_>]) -> Option<String> {
    let mut origins = HashMap::new();
    let doubled = games.iter().filter_map(|(result, second)| {
        let first = origins.insert(result.key(), second)?.display();
        let game = game_name(result.key());
        Some(format!("{game}: in {first} and {}", second.display()))
    });
    listed("doubled", doubled)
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
    let (mut plans, mut games, mut problems) = (Vec::<(RunFile, Seeds)>::new(), vec![], vec![]);
    let mut bot_folders = HashMap::new();
    for path in paths {
        let (run, results) = audit::read_run(path)?;
        let merged = merged.get_or_insert_with(|| run.clone());
        let differences = differences(merged, &run).join("; ");
        if !differences.is_empty() {
            let path = path.display();
            let trouble = format!("of {path} played under other settings ({differences})");
            let names = results.iter().map(|result| game_name(result.key()));
            problems.push(listed(&trouble, names).unwrap_or(format!("no games {trouble}")));
        }
        merged.absorb(&run);
        for bot in &run.bots {
            if let Some(copy) = bot_copies::copy_of(path, bot) {
                bot_folders.entry(bot.label.clone()).or_insert(copy);
            }
        }
        games.extend(results.into_iter().map(|result| (result, path.as_path())));
        // Shards share one plan.
        if plans.iter().all(|(known, _)| known.plan() != run.plan()) {
            let seeds = audit::seeds_of(&run)?;
            plans.push((run, seeds));
        }
    }
    let mut run = merged.context("there are no runs to merge")?;
    problems.extend(doubled(&games));
    if !allows_missing {
        problems.extend(missing(&run, &plans, &games));
    }
    let logged = games.iter().filter(|(result, _)| !result.log.is_empty());
    let mut logs = logged.map(|(result, origin)| origin.join(&result.log));
    let lost = logs.find(|log| !log.is_file());
    problems.extend(lost.map(|log| format!("the log {} is missing", log.display())));
    if !problems.is_empty() {
        bail!("cannot merge these runs:\n  {}", problems.join("\n  "));
    }

    let seeds = plans.iter().flat_map(|(_, seeds)| seeds.as_slice());
    run.seeds = Seeds::new(seeds.copied().collect()).to_string();
    (run.command, run.shard) = (Command::Report, None);
    adjust(&mut run);
    if let Some(out) = out.filter(|_| run.game_folder.is_some()) {
        draft::check_free(out, GAME)?;
    }
    let folder = out.map_or_else(|| RunFolder::create_unique(&run.game), RunFolder::create)?;
    take_copies(paths, &bot_folders, folder.path(), &mut run)?;
    let games = games
        .into_iter()
        .map(|game| check_interrupt().map(|()| game));
    write_run(folder, run, games, paths)
}

/// Gives a merged run the game, the deals and the bots that its parts have.
fn take_copies(
    parts: &[PathBuf],
    bot_folders: &HashMap<String, PathBuf>,
    folder: &Path,
    run: &mut RunFile,
) -> Result<()> {
    let copier = Copier::new(&run.settings, &[], Some(folder))?;
    if run.game_folder.is_some() {
        copier.store(&Listing::of(&parts[0].join(GAME)), &folder.join(GAME))?;
    }
    for deals in parts.iter().map(|part| part.join(DEALS)) {
        if deals.is_dir() && student_generators::of_run(run).count() > 0 {
            process::copy_tree(&deals, &folder.join(DEALS), |_| true)?;
        }
    }
    student_generators::locate(run, folder);
    let names = Vec::from_iter(run.bots.iter().map(|bot| run.folder_name(&bot.label)));
    for (bot, name) in run.bots.iter_mut().zip(names) {
        if let (Some(copy), Some(from)) = (&mut bot.copy, bot_folders.get(&bot.label)) {
            copier.store(&Listing::of(from), &folder.join(BOTS).join(&name))?;
            copy.folder = name;
        }
    }
    Ok(())
}

/// Fills an empty folder with a run of games from other runs, and with the added columns of `origins`.
pub(super) fn write_run<'a>(
    folder: RunFolder,
    mut run: RunFile,
    games: impl Iterator<Item = Result<Game<'a>, Interrupted>>,
    origins: &[PathBuf],
) -> Result<Finished> {
    let mut results = Vec::new();
    for game in games {
        let (mut result, origin) = game?;
        copy_game_files(&mut result, origin, &run, &folder)?;
        results.push(result);
    }
    results.sort_unstable_by(|left, right| left.key().cmp(&right.key()));
    folder.write_merged_results(&run, &results, origins)?;
    run.games = Some(results.len());
    // Last, so that an unfinished copy is never taken for a run.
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
