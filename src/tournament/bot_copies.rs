//! A run's copy of each bot's folder, in `RUN/bots`, and the files that its games wrote, in `RUN/written`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::draft::{BOTS, Draft, WRITTEN};
use super::pins::{Pins, RunPins};
use super::{EarlierRun, Request};
use crate::entrants::copies::{self, Age, Copier, Listing, Snapshot, Workspace};
use crate::entrants::files::{self, LeftOut};
use crate::entrants::{BuildFailure, Entrant, Entry, Recipe, recipes, versions};
use crate::process::{self, command_line::portable_path};
use crate::records::{BotRecord, CopyRecord, RunFile};

/// Where a run's copy of a bot is, if the run has one that it can play.
pub fn copy_of(run_folder: &Path, bot: &BotRecord) -> Option<PathBuf> {
    let folder = bot.copy.as_ref()?.path(run_folder, BOTS)?;
    (folder.is_dir() && versions::split_tag(&bot.command).is_none()).then_some(folder)
}

/// Fails if a copied bot has lost the packages that it borrows, as it would then lose every game.
pub fn check_packages(bot: &BotRecord) -> Result<()> {
    if let Some(copy) = &bot.copy {
        for name in &copy.packages {
            let packages = Path::new(&copy.original).join(name);
            ensure!(
                packages.exists(),
                "the run's copy of `{}` uses the packages in {}, which is gone: restore that, or --redo the bot",
                bot.label,
                packages.display()
            );
        }
    }
    Ok(())
}

/// Makes each bot that is a folder play the run's copy, which is taken now unless the run has it.
pub fn enter_all(request: &mut Request, draft: &Draft, pins: &mut RunPins) -> Result<()> {
    request.run.bots = request.bots.iter().map(|bot| bot.record.clone()).collect();
    let rivals = request.bots.iter().flat_map(Entry::private_paths);
    let mut hidden = Vec::from_iter(rivals.filter(|path| path.is_dir()));
    hidden.extend_from_slice(&request.secrets);
    let copies = Copies {
        run: &request.run,
        earlier: request.earlier.as_ref(),
        draft,
        copier: Copier::new(&request.run.settings, &hidden, Some(&draft.out))?,
        may_build: !request.build.is_skipped,
    };
    for bot in &mut request.bots {
        let entered = copies.enter(bot)?;
        pins.bots.insert(bot.record.label.clone(), entered);
    }
    Ok(())
}

struct Copies<'a> {
    run: &'a RunFile,
    earlier: Option<&'a EarlierRun>,
    draft: &'a Draft,
    copier: Copier,
    may_build: bool,
}

impl Copies<'_> {
    fn enter(&self, bot: &mut Entry) -> Result<Pins> {
        let known = self.earlier.and_then(|run| run.continued(&bot.record));
        let kept = known.and_then(|known| copy_of(&self.draft.out, known));
        let mut original_changes = None;
        let entered = if let Some((known, stored)) = known.zip(kept.as_ref()) {
            let changes = original_changes.insert(self.reopen(bot, known, stored));
            let age = match changes.is_empty() {
                true => Age::Current,
                false => Age::Outdated,
            };
            self.check_out(bot, stored, age)
        } else {
            self.take(bot, known)
        };
        process::check_interrupt()?;
        if let Err(error) = entered {
            if !bot.record.submission || process::is_shortage(&error) {
                return Err(error.context(format!("cannot copy `{}`", bot.record.label)));
            } else if bot.recipe.is_ok() || bot.folder_to_copy().is_none() {
                // Otherwise the original's own error stands, as it names the student's files.
                bot.recipe = Err(BuildFailure::unusable(&error));
            }
        }
        let stored = kept.or_else(|| copy_of(self.draft.path(), &bot.record));
        let mut pins = match &bot.recipe {
            Ok(recipe) => Pins::of(recipe, &self.run.settings),
            Err(_) => Pins::of_path(&stored.unwrap_or(bot.record.command.clone().into())),
        };
        pins.original_changes = original_changes;
        check_packages(&bot.record)?;
        Ok(pins)
    }

    /// Gives a bot the copy that the resumed run has, and says how the original differs from that.
    fn reopen(&self, bot: &mut Entry, known: &BotRecord, stored: &Path) -> Vec<String> {
        let mut copy = known.copy.clone().unwrap_or_default();
        if let Some(folder) = bot.folder_to_copy() {
            copy.original = original_name(&folder);
        }
        let copy = bot.record.copy.insert(copy);
        let original = Path::new(&copy.original);
        if !original.exists() {
            return vec![format!("{} is gone", original.display())];
        }
        let recipe = recipes::for_path(stored, &copy.args, &self.run.game).unwrap_or_default();
        let now = recipe.hashes(&self.copier.list(original, bot.record.submission));
        let changes = copies::changes(&known.fingerprint.files, &now, &[original]);
        copies::describe(&changes)
    }

    /// Stores a new copy, if the bot has a folder. A version goes on playing its own copy.
    fn take(&self, bot: &mut Entry, known: Option<&BotRecord>) -> Result<()> {
        let Some(mut original) = bot.folder_to_copy() else {
            return Ok(());
        };
        let recipe = bot.recipe.as_ref().ok();
        let version = recipe.and_then(|recipe| recipe.workspace.as_ref());
        if let Some(version) = version {
            bot.record.copy = known.and_then(|known| known.copy.clone());
            if bot.record.copy.is_some() {
                return Ok(());
            }
            let name = original.strip_prefix(version.folder())?;
            original = version.stored.join(name);
        }
        let folder = self.free_name(&bot.record.label);
        let stored = self.draft.path().join(BOTS).join(&folder);
        let listing = self.copier.list(&original, bot.record.submission);
        self.copier.store(&listing, &stored)?;
        if let Some(recipe) = recipe.filter(|recipe| recipe.build.is_none() || !self.may_build) {
            recipe.store_program(&self.copier, &stored)?;
        }
        bot.record.copy = Some(CopyRecord {
            folder,
            original: original_name(&original),
            args: recipe.map(|recipe| recipe.args.clone()).unwrap_or_default(),
            packages: listing.packages().map(portable_path).collect(),
        });
        match version {
            Some(_) => Ok(()),
            None => self.check_out(bot, &stored, Age::New),
        }
    }

    /// Makes the bot play a workspace of the copy in `stored`.
    fn check_out(&self, bot: &mut Entry, stored: &Path, age: Age) -> Result<()> {
        let copy = bot.record.copy.as_ref().context("the run has no copy")?;
        let mut snapshot = Snapshot::of_folder(stored, copy.original.as_ref(), age)?;
        snapshot.cache_name.take_if(|_| bot.record.submission);
        // No run builds in a class's folder, so `--no-build` may find nothing built there.
        let may_build = self.may_build || bot.record.submission && is_unbuilt(&snapshot.base);
        let read = |folder: &Path| recipes::for_path(folder, &copy.args, &self.run.game);
        bot.recipe = Ok(Recipe::check_out(&self.copier, &snapshot, may_build, read)?);
        Ok(())
    }

    /// The name of the bot's earlier copy, or else one that nothing in `RUN/bots` has.
    fn free_name(&self, label: &str) -> String {
        let old = self.earlier.and_then(|earlier| earlier.run.bot(label));
        let old = old.and_then(|bot| bot.copy.as_ref());
        if let Some(old) = old.filter(|old| old.path(&self.draft.out, BOTS).is_some()) {
            return old.folder.clone();
        }
        let is_taken = |name: &str| {
            let runs = [&self.draft.out, self.draft.path()];
            runs.iter().any(|run| run.join(BOTS).join(name).exists())
        };
        let plain = self.run.folder_name(label);
        let (mut name, mut number) = (plain.clone(), 1);
        while is_taken(&name) {
            number += 1;
            name = format!("{plain}~{number}");
        }
        name
    }
}

fn is_unbuilt(folder: &Path) -> bool {
    let listing = Listing::of(folder);
    let mut reasons = listing.left_out.iter().map(|(_, reason)| *reason);
    let mut paths = listing.files().map(|(_, path)| path);
    !reasons.any(|reason| reason == LeftOut::BuildCache) && !paths.any(files::is_build_product)
}

/// A path from the working folder if it lies there, so that a project can be moved with its runs.
fn original_name(path: &Path) -> String {
    let here = process::canonicalize(".").unwrap_or_default();
    match path.strip_prefix(here) {
        Ok(name) => portable_path(&copies::under(".".as_ref(), name)),
        Err(_) => portable_path(path),
    }
}

/// Each workspace, with the folder for the files that its games write.
fn written<'a>(
    run_folder: &Path,
    run: &RunFile,
    entrants: &'a [Entrant],
) -> Vec<(&'a Workspace, PathBuf)> {
    let pairs = entrants.iter().zip(&run.bots).filter_map(|(entrant, bot)| {
        let workspace = entrant.built.as_ref().ok()?.workspace.as_ref()?;
        let folder = match &bot.copy {
            Some(copy) => copy.path(run_folder, WRITTEN)?,
            None => run_folder.join(WRITTEN).join(run.folder_name(&bot.label)),
        };
        Some((workspace, folder))
    });
    pairs.collect()
}

pub fn save_written(run_folder: &Path, run: &RunFile, entrants: &[Entrant]) -> Result<()> {
    for (workspace, folder) in written(run_folder, run, entrants) {
        workspace.save_written(&folder)?;
    }
    Ok(())
}

/// Lets a resumed bot go on with the files that it wrote.
pub fn restore_written(run_folder: &Path, run: &RunFile, entrants: &[Entrant]) -> Result<()> {
    for (workspace, folder) in written(run_folder, run, entrants) {
        // An isolated bot's build could have left a link for the referee to write through.
        if folder.is_dir() && !run.settings.is_isolated() {
            process::copy_tree(&folder, &workspace.folder(), |_| true)?;
        }
    }
    Ok(())
}
