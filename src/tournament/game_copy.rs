//! A run's copy of a game that is a program, in `RUN/game`.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use log::warn;

use super::draft::{Draft, GAME};
use super::{EarlierRun, Request};
use crate::entrants::copies::{self, Age, Copier, Hashes, Listing, Snapshot};
use crate::entrants::{Entry, MANIFEST, Recipe, files};
use crate::process::{self, command_line};
use crate::records::{GameRecord, GameResult, Settings};
use crate::referee::{self, GameKind, ProgramGame, STARTERS};
use crate::text;

/// Opens the game that `GAME` names, or that of the run being resumed.
///
/// A resume plays the run's copy. Only a run whose game has failed takes the original again.
pub fn open_game(entered: Option<&str>, earlier: Option<&EarlierRun>) -> Result<Arc<dyn GameKind>> {
    let name = entered.or(earlier.map(|earlier| earlier.run.game_argument()));
    let name = name.context("name the game: pentocity, pipedream, or a game's folder")?;
    let original = referee::open(name);
    let Some(earlier) = earlier else {
        return original;
    };
    let (stored, exists) = (earlier.path().join(GAME), Path::new(name).exists());
    let Some(record) = earlier.run.game_folder.as_ref().filter(|_| stored.is_dir()) else {
        return original;
    };
    // The resume of another game will be refused, with both games' names.
    let is_other = original
        .as_ref()
        .is_ok_and(|game| game.name() != earlier.run.game);
    if record.has_failed && exists || entered.is_some() && is_other {
        return original;
    }
    let changes = copies::changes(&record.files, &Hashes::new(), &[name.as_ref()]);
    if !changes.is_empty() {
        let difference = match (exists, record.has_failed) {
            (true, _) => format!(
                "now differs: {}",
                text::some_of(&copies::describe(&changes), 5, ", ")
            ),
            (false, true) => "is gone: to play a mended game, give its folder as GAME".into(),
            (false, false) => "is gone".into(),
        };
        let run = earlier.path().display();
        warn!("{run} plays its own copy of the game, and {name} {difference}");
    }
    Ok(Arc::new(ProgramGame::open(&stored)?))
}

/// Builds and records the game, if it is a program. With a `draft`, that is the run's copy, which
/// is taken now unless the run has it.
pub fn enter(request: &mut Request, draft: Option<&Draft>) -> Result<()> {
    let Some(game) = request.game.program() else {
        return Ok(());
    };
    let mut record = GameRecord {
        original: command_line::portable_path(&game.folder),
        ..GameRecord::default()
    };
    let is_runs_copy = draft.is_some_and(|draft| game.folder == draft.out.join(GAME));
    let is_kept = request.earlier.is_some() && is_runs_copy;
    // The starter's run shares the class's game, which is built already.
    match draft.filter(|_| !game.is_built()) {
        Some(draft) => build_copy(game, request, draft, is_kept, &mut record)?,
        None => game.build(request.build)?,
    }
    if let (Some(earlier), Some(known)) = (&request.earlier, &request.run.game_folder) {
        let mut games = Vec::from_iter(&earlier.results);
        // A game with the same hashes may still read a starter's file, or one outside its folder.
        if known.files == record.files {
            games.sort_by_key(|result| Reverse(result.turns));
            let has_log = |result: &&GameResult| {
                referee::replay_result(earlier.path(), result, &mut []).is_ok()
            };
            let most = if is_kept { 1 } else { games.len() };
            games = games.into_iter().filter(has_log).take(most).collect();
        }
        check_replays(game, earlier, &games)?;
    }
    request.run.game_folder = Some(record);
    request.secrets.extend(game.private_paths());
    Ok(())
}

fn build_copy(
    game: &ProgramGame,
    request: &Request,
    draft: &Draft,
    is_kept: bool,
    record: &mut GameRecord,
) -> Result<()> {
    let copier = Copier::new(&Settings::default(), &[], Some(&draft.out))?;
    let folder = process::canonicalize(&game.folder)?;
    let recipe = game.manifest.recipe(&folder)?;
    let (stored, age) = if let Some(known) = request.run.game_folder.as_ref().filter(|_| is_kept) {
        record.clone_from(known);
        (folder, Age::Outdated)
    } else {
        let stored = draft.path().join(GAME);
        let others = request.bots.iter().flat_map(Entry::original_paths);
        let others = others.chain(request.secrets.iter().cloned());
        let others = Vec::from_iter(others.flat_map(process::canonicalize));
        let own = Listing::with(&folder, true, |path| is_games_own(path, &others));
        copier.store(&own, &stored)?;
        if recipe.build.is_none() || request.build.is_skipped {
            recipe.store_program(&copier, &stored)?;
        }
        let inside = others.iter().flat_map(|path| path.strip_prefix(&folder));
        let left_out = inside.filter(|name| !stored.join(name).exists());
        record.left_out = left_out.map(command_line::portable_path).collect();
        (stored, Age::New)
    };
    // The starters and the pages for people can change without making it another game.
    record.files = Listing::of(&stored).hashes(|name, path| {
        !name.starts_with(STARTERS)
            && !["md", "html"].contains(&&*files::extension(name))
            && recipe.is_input(name, path)
    });
    let mut snapshot = Snapshot::of_folder(&stored, record.original.as_ref(), age)?;
    snapshot
        .cache_name
        .take_if(|_| request.run.settings.is_isolated());
    let read = |folder: &Path| game.manifest.recipe(folder);
    let recipe = Recipe::check_out(&copier, &snapshot, !request.build.is_skipped, read)?;
    game.build_from(recipe, request.build)
}

/// Of the bots and classes in a game's folder, only the starters are part of the game.
fn is_games_own(path: &Path, others: &[PathBuf]) -> bool {
    let is_starter = path.parent().is_some_and(|above| above.ends_with(STARTERS));
    let is_bot_or_class = path.join(MANIFEST).exists() || path.join("imported.csv").exists();
    is_starter || !is_bot_or_class && !others.iter().any(|other| other == path)
}

/// A game may go on with a run only if it gives the finished `games` again.
fn check_replays(game: &ProgramGame, earlier: &EarlierRun, games: &[&GameResult]) -> Result<()> {
    let check = |result: &&GameResult| {
        process::check_interrupt()?;
        ensure!(
            !result.log.is_empty(),
            "a finished game has no log, as --logs was not `all`"
        );
        referee::replay_result_on(Some(game), earlier.path(), result, &mut []).map(drop)
    };
    games.iter().try_for_each(check).with_context(|| {
        format!(
            "cannot resume {} with the changed game, as the finished games do not all replay on it. \
             Undo that change, or use a new --out",
            earlier.path().display()
        )
    })
}
