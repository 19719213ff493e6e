//! The folders of `--per-bot`: their names, and what a later report may replace in them.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use log::warn;

use crate::entrants::files;
use crate::records::{self, BotRecord, RunFile};

pub const PAGE: &str = "index.html";
pub const RESULTS: &str = "results.csv";
pub const BUILD_OUTPUT: &str = "build.txt";
pub const GAMES: &str = "games";
/// The page has this, so that a later report knows which folders it may replace.
pub const MARK: &str = "<!-- tilejudge feedback -->";
/// It stands until a folder's new page is written, so that a report that is cut short can be repeated.
const UNFINISHED: &str = "This feedback is unfinished: run `tilejudge report --per-bot` again.";

/// Gives each entrant a folder in `out`, and removes the feedback of bots that are no longer entrants.
pub fn prepare<'a>(
    out: &Path,
    run: &'a RunFile,
    uses_download_names: bool,
) -> Result<Vec<(&'a BotRecord, PathBuf)>> {
    let download_name = |label: &str| {
        let name = &run.class.students.get(label)?.download_folder;
        (uses_download_names && records::is_portable_name(name)).then(|| name.clone())
    };
    let (baselines, mut homes) = (run.baselines(), Vec::new());
    let (mut taken, mut unnamed) = (HashSet::new(), Vec::new());
    for bot in run
        .bots
        .iter()
        .filter(|bot| !baselines.contains(&*bot.label))
    {
        let name = download_name(&bot.label).filter(|name| taken.insert(name.to_lowercase()));
        if name.is_none() && uses_download_names {
            unnamed.push(&*bot.label);
        }
        let home = out.join(name.unwrap_or_else(|| own_name(run, &bot.label)));
        let is_free = fs::read_dir(&home).map_or(!home.exists(), |mut all| all.next().is_none());
        ensure!(
            is_free || is_feedback(&home),
            "{} holds files that are not feedback: give --per-bot a new folder",
            home.display()
        );
        homes.push((bot, home));
    }
    if !unnamed.is_empty() {
        ensure!(
            !taken.is_empty(),
            "the download had no folder for each student, as Moodle's has: leave out --download-names"
        );
        let unnamed = unnamed.join(", ");
        warn!("the download had no folder for these, so theirs have their labels: {unnamed}");
    }
    let dropped = run.class.dropped.iter().map(String::as_str);
    for label in dropped.chain(baselines) {
        remove(&out.join(download_name(label).unwrap_or_else(|| own_name(run, label))))?;
    }
    Ok(homes)
}

/// The label itself, if any system takes it for a folder's name and tells it from the others.
fn own_name(run: &RunFile, label: &str) -> String {
    match records::is_portable_name(label) && !run.has_twin(label) {
        true => label.into(),
        false => run.folder_name(label),
    }
}

/// A kill may leave the page empty.
fn is_feedback(home: &Path) -> bool {
    let page = home.join(PAGE);
    page.exists() && records::check_replaceable(&page, |old| old.contains(MARK)).is_ok()
}

/// Removes an earlier report's feedback for an entrant that no longer gets any.
pub fn remove(home: &Path) -> Result<()> {
    if is_feedback(home) {
        reset(home)?;
        let _ = fs::remove_file(home.join(PAGE)).and_then(|()| fs::remove_dir(home));
    }
    Ok(())
}

/// Leaves a folder with a page, and nothing else that a report wrote. Anything that the instructor added stays.
pub fn reset(home: &Path) -> Result<()> {
    let page = fs::read_to_string(home.join(PAGE)).unwrap_or_default();
    // A finished page links to each of its games.
    let is_ours = |path: &PathBuf| {
        let is_linked = page.contains(&format!("{GAMES}/{}.", files::stem(path)));
        is_games_file(path) && (is_linked || !page.contains("</html>"))
    };
    let games = fs::read_dir(home.join(GAMES))
        .into_iter()
        .flatten()
        .flatten();
    let games = games.map(|entry| entry.path()).filter(is_ours);
    let others = [BUILD_OUTPUT, RESULTS].map(|name| home.join(name));
    for path in games.chain(others).filter(|path| path.exists()) {
        fs::remove_file(&path).with_context(|| format!("cannot replace {}", path.display()))?;
    }
    let _ = fs::remove_dir(home.join(GAMES));
    records::save(&home.join(PAGE), format!("{MARK}{UNFINISHED}"))
}

/// Whether a file is named like a game's log, stderr or replay: `GENERATOR-SEED.csv`.
fn is_games_file(path: &Path) -> bool {
    let is_seed = |(_, seed): (&str, &str)| seed.parse::<u64>().is_ok();
    ["csv", "stderr", "html"].contains(&&*files::extension(path))
        && files::stem(path).rsplit_once('-').is_some_and(is_seed)
}
