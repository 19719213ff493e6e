//! A run's copy of a game that is a program, in `RUN/game`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::{EarlierRun, Notice};
use crate::entrants::copies::{self, Copier, Hashes, Listing, Snapshot};
use crate::entrants::{BuildOptions, MANIFEST, files};
use crate::process::{self, command_line};
use crate::records::{Command, GameRecord, GameResult, RunFile};
use crate::referee::{self, GameKind, ProgramGame, STARTERS};
use crate::text;

const GAME: &str = "game";

/// Opens the game that `GAME` names, or that of the run being resumed.
///
/// A resume plays the run's copy. Only a run whose game has failed takes a changed original.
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
    let changes = copies::changes(&record.files, &Hashes::new(), &[original.as_ref()]);
    let is_other = |game: &Arc<dyn GameKind>| game.name() != earlier.run.game;
    if !changes.is_empty() && Path::new(original).exists() && record.has_failed || !stored.is_dir()
    {
        return referee::open(original);
    } else if let Some(other) = referee::open(original)
        .ok()
        .filter(is_other)
        .filter(|_| entered.is_some())
    {
        return Ok(other);
    } else if !changes.is_empty() {
        let changes = Vec::from_iter(changes.iter().map(ToString::to_string));
        notify(Notice::Warning(format!(
            "{} plays its own copy of the game, and {original} now differs: {}",
            earlier.path().display(),
            text::some_of(&changes, 5, ", ")
        )));
    }
    Ok(Arc::new(ProgramGame::open(&stored)?))
}

/// A copy of the game that waits until nothing can refuse the run.
#[derive(Default)]
pub struct GameCopy(Option<TempDir>);

impl GameCopy {
    /// Builds the game from a copy, and records it in `run`. The copy leaves out the `others`.
    pub fn take(
        game: &ProgramGame,
        run: &mut RunFile,
        earlier: Option<&EarlierRun>,
        others: &[PathBuf],
        build: BuildOptions,
    ) -> Result<Self> {
        let kept = earlier.map(|earlier| earlier.path().join(GAME));
        let known = run.game_folder.take();
        let is_kept = kept.as_ref() == Some(&game.folder);
        let mut record = known.clone().filter(|_| is_kept).unwrap_or(GameRecord {
            original: command_line::portable_path(&game.folder),
            ..GameRecord::default()
        });
        // One game cannot be resumed or merged, so it is played where it lies.
        // The starter's run shares the class's game, which is built already.
        if run.command == Command::Play || game.is_built() {
            run.game_folder = Some(record);
            return game.build(build).map(|()| Self(None));
        }
        let copier = Copier::new(&Default::default(), &[], kept.as_deref())?;
        let draft = (!is_kept)
            .then(|| TempDir::with_prefix("tilejudge-"))
            .transpose()?;
        let stored = draft
            .as_ref()
            .map_or(game.folder.clone(), |it| it.path().join(GAME));
        if !is_kept {
            let others = Vec::from_iter(others.iter().flat_map(process::canonicalize));
            let is_starter = |path: &Path| path.parent().is_some_and(|it| it.ends_with(STARTERS));
            let is_own = |path: &Path| {
                is_starter(path)
                    || !others.iter().any(|it| it == path) && !path.join(MANIFEST).exists()
            };
            copier.store(&Listing::with(&game.folder, true, is_own), &stored)?;
        }
        // The starters and the rules in words can change without making it another game.
        let recipe = game.manifest.recipe(&stored)?;
        record.files = Listing::of(&stored).hashes(|name, path| {
            !name.starts_with(STARTERS)
                && files::extension(name) != "md"
                && recipe.is_input(name, path)
        });
        let base =
            process::canonicalize(&record.original).or(std::path::absolute(&record.original))?;
        let workspace = copier.check_out(Snapshot {
            stored,
            names: vec![PathBuf::new()],
            has_build: recipe.build.is_some() && !build.is_skipped,
            is_current: !is_kept,
            keeps_build: is_kept,
            cache_name: (!run.settings.is_isolated()).then(|| base.clone()),
            base,
        })?;
        let recipe = game.manifest.recipe(&workspace.folder())?;
        game.build_from(recipe.in_workspace(workspace), build)?;
        if let Some((earlier, known)) = earlier.zip(known)
            && known.files != record.files
        {
            check_replays(game, earlier)?;
        }
        run.game_folder = Some(record);
        Ok(Self(draft))
    }

    pub fn path(&self) -> Option<PathBuf> {
        self.0.as_ref().map(|draft| draft.path().into())
    }

    /// Puts the copy in the run's folder, in place of any earlier copy.
    pub fn install(self, run_folder: &Path) -> Result<()> {
        self.0
            .map_or(Ok(()), |draft| copy(draft.path(), run_folder))
    }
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

/// Copies the game of one run to another. A copy that is cut short never has the game's name.
pub fn copy(from_run: &Path, to_run: &Path) -> Result<()> {
    let (from, to) = (from_run.join(GAME), to_run.join(GAME));
    if !from.is_dir() {
        return Ok(());
    }
    let draft = TempDir::with_prefix_in(".tilejudge-", to_run)?;
    let copier = Copier::new(&Default::default(), &[], Some(to_run))?;
    copier.store(&Listing::of(&from), &draft.path().join(GAME))?;
    let _ = fs::remove_dir_all(&to);
    process::rename(draft.path().join(GAME), &to)
        .with_context(|| format!("cannot write {}", to.display()))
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
