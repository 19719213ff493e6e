//! A run's copy of a game that is a program, in `RUN/game`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::draft::{Draft, GAME};
use super::{EarlierRun, Notice, Request};
use crate::entrants::copies::{self, Copier, Hashes, Listing, Snapshot};
use crate::entrants::{Entry, MANIFEST, files};
use crate::process::{self, command_line};
use crate::records::{Command, GameRecord, GameResult, RunFile};
use crate::referee::{self, GameKind, ProgramGame, STARTERS};
use crate::text;

/// Opens the game that `GAME` names, or that of the run being resumed.
///
/// A resume plays the run's copy. Only a run whose game has failed takes the original again.
pub fn open_game(
    entered: Option<&str>,
    earlier: Option<&EarlierRun>,
    notify: fn(Notice),
) -> Result<Arc<dyn GameKind>> {
    let recorded = earlier.and_then(|earlier| Some((earlier, earlier.run.game_folder.as_ref()?)));
    let Some((earlier, record)) = recorded else {
        let name = entered.or(earlier.map(|earlier| &*earlier.run.game));
        return referee::open(
            name.context("name the game: pentocity, pipedream, or a game's folder")?,
        );
    };
    let (original, stored) = (
        entered.unwrap_or(&record.original),
        earlier.path().join(GAME),
    );
    let exists = Path::new(original).exists();
    if record.has_failed && exists || !stored.is_dir() {
        return referee::open(original);
    }
    // The resume will be refused, with both games' names.
    let named = entered.and_then(|name| referee::open(name).ok());
    if let Some(other) = named.filter(|game| game.name() != earlier.run.game) {
        return Ok(other);
    }
    let changes = copies::changes(&record.files, &Hashes::new(), &[original.as_ref()]);
    let changes = Vec::from_iter(changes.iter().map(ToString::to_string));
    if !changes.is_empty() {
        let difference = match (exists, record.has_failed) {
            (true, _) => format!("now differs: {}", text::some_of(&changes, 5, ", ")),
            (false, true) => "is gone: to play a mended game, give its folder as GAME".into(),
            (false, false) => "is gone".into(),
        };
        notify(Notice::Warning(format!(
            "{} plays its own copy of the game, and {original} {difference}",
            earlier.path().display()
        )));
    }
    Ok(Arc::new(ProgramGame::open(&stored)?))
}

/// Builds the game from the run's copy, which is taken now unless the run has it.
pub fn take(game: &ProgramGame, request: &Request, draft: &mut Draft) -> Result<GameRecord> {
    let Request {
        run,
        earlier,
        build,
        ..
    } = request;
    let folder = process::canonicalize(&game.folder)?;
    let bots = request.bots.iter().flat_map(Entry::original_paths);
    let mut others = Vec::from_iter(bots.flat_map(process::canonicalize));
    ensure!(
        !(run.settings.is_isolated() && others.contains(&folder)),
        "a bot's folder is also the game's, so the game cannot be hidden from it: \
         give the bot a folder of its own, or name its script"
    );
    others.extend(request.secrets.iter().flat_map(process::canonicalize));
    let kept = earlier.as_ref().map(|earlier| earlier.path().join(GAME));
    let is_kept = kept.as_ref() == Some(&game.folder);
    let known = run.game_folder.as_ref();
    let mut record = known.filter(|_| is_kept).cloned().unwrap_or(GameRecord {
        original: command_line::portable_path(&game.folder),
        ..GameRecord::default()
    });
    // One game cannot be resumed or merged, so it is played where it lies.
    // The starter's run shares the class's game, which is built already.
    if run.command == Command::Play || game.is_built() {
        return game.build(*build).map(|()| record);
    }
    let copier = Copier::new(&Default::default(), &[], Some(&draft.out))?;
    let recipe = game.manifest.recipe(&folder)?;
    let has_build = recipe.build.is_some() && !build.is_skipped;
    let mut stored = folder.clone();
    if !is_kept {
        stored = draft.place(GAME)?;
        let own = Listing::with(&folder, true, |path| is_games_own(path, &others));
        copier.store(&own, &stored)?;
        if !has_build {
            recipe.store_program(&copier, &stored)?;
        }
        let inside = others.iter().flat_map(|path| path.strip_prefix(&folder));
        let inside = inside.filter(|name| !stored.join(name).exists());
        record.left_out = BTreeSet::from_iter(inside.map(command_line::portable_path));
    }
    // The starters and the pages for people can change without making it another game.
    record.files = Listing::of(&stored).hashes(|name, path| {
        !name.starts_with(STARTERS)
            && !["md", "html"].contains(&&*files::extension(name))
            && recipe.is_input(name, path)
    });
    let base = process::canonicalize(&record.original).or(std::path::absolute(&record.original))?;
    let workspace = copier.check_out(Snapshot {
        stored,
        names: vec![PathBuf::new()],
        has_build,
        is_current: !is_kept,
        keeps_build: is_kept,
        cache_name: (!run.settings.is_isolated()).then(|| base.clone()),
        base,
    })?;
    let recipe = game.manifest.recipe(&workspace.folder())?;
    game.build_from(recipe.in_workspace(workspace), *build)?;
    if let Some((earlier, known)) = earlier.as_ref().zip(known)
        && known.files != record.files
    {
        check_replays(game, earlier)?;
    }
    Ok(record)
}

/// Of the bots and classes in a game's folder, only the starters are part of the game.
fn is_games_own(path: &Path, others: &[PathBuf]) -> bool {
    let is_starter = path.parent().is_some_and(|it| it.ends_with(STARTERS));
    let is_bot_or_class = [MANIFEST, "imported.csv"]
        .iter()
        .any(|name| path.join(name).exists());
    is_starter || !is_bot_or_class && !others.iter().any(|other| other == path)
}

/// Refuses a new run whose copy of the game would replace something.
pub fn check_free(run: &RunFile, out: Option<&Path>) -> Result<()> {
    let has_copy = run.game_folder.is_some() && run.command != Command::Play;
    match out.filter(|out| has_copy && out.join(GAME).symlink_metadata().is_ok()) {
        Some(out) => bail!(
            "{} already holds {GAME}: choose another --out",
            out.display()
        ),
        None => Ok(()),
    }
}

/// Gives a merged run the game of one of its parts.
pub fn merge(part: &Path, run_folder: &Path) -> Result<()> {
    let copier = Copier::new(&Default::default(), &[], Some(run_folder))?;
    copier.store(&Listing::of(&part.join(GAME)), &run_folder.join(GAME))
}

/// A changed game may go on with a run only if it gives every finished game again.
fn check_replays(game: &ProgramGame, earlier: &EarlierRun) -> Result<()> {
    let check = |result: &GameResult| {
        process::check_interrupt()?;
        ensure!(
            !result.log.is_empty(),
            "a finished game has no log, as --logs was not `all`"
        );
        referee::replay_result_on(Some(game), earlier.path(), result, &mut []).map(drop)
    };
    earlier.results().iter().try_for_each(check).with_context(|| {
        format!(
            "cannot resume {} with the changed game, as the finished games do not all replay on it. \
             Undo that change, or use a new --out",
            earlier.path().display()
        )
    })
}
