//! A run's copy of each bot's folder, in `RUN/bots`, and the files that its games wrote, in `RUN/written`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::EarlierRun;
use super::draft::{BOTS, Draft, WRITTEN};
use super::pins::Pins;
use crate::entrants::copies::{self, Copier, Listing, Snapshot};
use crate::entrants::{BuildFailure, BuildOptions, Entrant, Entry, recipes, versions};
use crate::process::{self, command_line};
use crate::records::{BotRecord, CopyRecord, RunFile};

/// Where a run's copy of a bot is, if the run has one that it can play.
pub fn copy_of(run_folder: &Path, bot: &BotRecord) -> Option<PathBuf> {
    let folder = bot.copy.as_ref()?.path(run_folder, BOTS)?;
    (folder.is_dir() && versions::split_tag(&bot.command).is_none()).then_some(folder)
}

/// Takes the copies of a run that is being opened.
pub struct Copies<'a> {
    run: &'a RunFile,
    draft: &'a mut Draft,
    earlier: Option<&'a EarlierRun>,
    copier: Copier,
    may_build: bool,
    /// The folder names in use, in lower case.
    names: HashSet<String>,
    /// The label of each bot that plays the run's earlier copy, with how its original now differs.
    pub outdated: HashMap<String, Vec<String>>,
}

impl<'a> Copies<'a> {
    /// No isolated bot gets a copy of anything that is `hidden`.
    pub fn new(
        run: &'a RunFile,
        draft: &'a mut Draft,
        earlier: Option<&'a EarlierRun>,
        hidden: &[PathBuf],
        build: BuildOptions,
    ) -> Result<Self> {
        Ok(Self {
            run,
            earlier,
            copier: Copier::new(&run.settings, hidden, Some(&draft.out))?,
            draft,
            may_build: !build.is_skipped,
            names: HashSet::new(),
            outdated: HashMap::new(),
        })
    }

    /// Makes a bot that is a folder play the run's copy, which is taken now unless the run has it.
    pub fn enter(&mut self, bot: &mut Entry) -> Result<Pins> {
        let known = self.earlier.and_then(|it| it.continued(&bot.record));
        let kept = known.and_then(|known| Some((known, copy_of(&self.draft.out, known)?)));
        let snapshot = match kept {
            Some((known, stored)) => Ok(self.reopen(bot, known, stored)),
            None => self.take(bot, known),
        };
        let mut source = PathBuf::from(&bot.record.command);
        let entered = snapshot.and_then(|snapshot| {
            let Some(snapshot) = snapshot else {
                return Ok(());
            };
            source.clone_from(&snapshot.stored);
            bot.check_out(snapshot, &self.copier, &self.run.game, self.may_build)
        });
        process::check_interrupt()?;
        match entered {
            // The original's own error names the student's files.
            Err(_)
                if bot.record.submission
                    && bot.recipe.is_err()
                    && bot.folder_to_copy().is_some() => {}
            Err(error) if bot.record.submission => bot.recipe = Err(BuildFailure::unusable(&error)),
            other => other.with_context(|| format!("cannot copy `{}`", bot.record.label))?,
        }
        Ok(match &bot.recipe {
            Ok(recipe) => Pins::of(recipe, &self.run.settings),
            Err(_) => Pins::of_path(&source),
        })
    }

    /// Compares the run's copy with the original.
    fn reopen(&mut self, bot: &mut Entry, known: &BotRecord, stored: PathBuf) -> Option<Snapshot> {
        let mut copy = known.copy.clone()?;
        if let Some(folder) = bot.folder_to_copy() {
            copy.original = original_name(&folder);
        }
        let original = Path::new(&copy.original);
        let recipe = recipes::for_path(&stored, &copy.args, &self.run.game).unwrap_or_default();
        let now = recipe.hashes(&self.copier.list(original, bot.record.submission));
        let changes = copies::changes(&known.fingerprint.files, &now, &[original]);
        let changes = match original.exists() {
            true => Vec::from_iter(changes.iter().map(ToString::to_string)),
            false => vec![format!("{} is gone", original.display())],
        };
        let is_current = changes.is_empty();
        self.outdated.insert(bot.record.label.clone(), changes);
        bot.record.copy = Some(copy);
        Some(Snapshot {
            stored,
            is_current,
            keeps_build: true,
            ..Snapshot::default()
        })
    }

    /// Stores a new copy. Gives `None` if the bot has no folder, or is a version, which plays its own copy.
    fn take(&mut self, bot: &mut Entry, known: Option<&BotRecord>) -> Result<Option<Snapshot>> {
        let Some(mut original) = bot.folder_to_copy() else {
            return Ok(None);
        };
        let recipe = bot.recipe.as_ref().ok();
        let version = recipe.and_then(|recipe| recipe.workspace.as_ref());
        if let Some(version) = version {
            bot.record.copy = known.and_then(|known| known.copy.clone());
            if bot.record.copy.is_some() {
                return Ok(None);
            }
            original = version
                .stored
                .join(original.strip_prefix(version.folder())?);
        }
        let folder = self.free_name(&bot.record.label);
        let stored = self.draft.place(BOTS)?.join(&folder);
        let listing = self.copier.list(&original, bot.record.submission);
        self.copier.store(&listing, &stored)?;
        if let Some(recipe) = recipe.filter(|it| it.build.is_none() || !self.may_build) {
            recipe.store_program(&self.copier, &stored)?;
        }
        bot.record.copy = Some(CopyRecord {
            folder,
            original: original_name(&original),
            args: recipe.map(|it| it.args.clone()).unwrap_or_default(),
        });
        Ok(version.is_none().then(|| Snapshot {
            stored,
            is_current: true,
            ..Snapshot::default()
        }))
    }

    /// The name of the bot's earlier copy, or else one that nothing in `RUN/bots` has.
    fn free_name(&mut self, label: &str) -> String {
        let old = self.earlier.and_then(|it| it.run.bot(label)?.copy.as_ref());
        if let Some(old) = old.filter(|old| old.path(&self.draft.out, BOTS).is_some()) {
            return old.folder.clone();
        }
        let plain = self.run.folder_name(label);
        let numbered = (2..).map(|n| format!("{plain}~{n}"));
        let mut names = [plain.clone()].into_iter().chain(numbered);
        let is_free = |name: &String| {
            !self.draft.out.join(BOTS).join(name).exists() && self.names.insert(name.to_lowercase())
        };
        names.find(is_free).unwrap_or_default()
    }
}

/// A path from the working folder if it lies there, so that a project can be moved with its runs.
fn original_name(path: &Path) -> String {
    let here = process::canonicalize(".").unwrap_or_default();
    let relative = path
        .strip_prefix(here)
        .map(|it| copies::under(".".as_ref(), it));
    command_line::portable_path(&relative.unwrap_or(path.into()))
}

/// Each workspace, with the folder for the files that its games write.
fn written<'a>(
    run_folder: &'a Path,
    run: &'a RunFile,
    entrants: &'a [Entrant],
) -> impl Iterator<Item = (&'a copies::Workspace, PathBuf)> {
    // A run's records start with those of its entrants, in the same order.
    entrants.iter().zip(&run.bots).filter_map(|(entrant, bot)| {
        let workspace = entrant.built.as_ref().ok()?.workspace.as_ref()?;
        let name = bot
            .copy
            .as_ref()
            .and_then(|copy| copy.path(run_folder, WRITTEN));
        Some((
            workspace,
            name.unwrap_or_else(|| run_folder.join(WRITTEN).join(run.folder_name(&bot.label))),
        ))
    })
}

pub fn save_written(run_folder: &Path, run: &RunFile, entrants: &[Entrant]) -> Result<()> {
    written(run_folder, run, entrants)
        .try_for_each(|(workspace, folder)| workspace.save_written(&folder))
}

/// Lets a resumed bot go on with the files that it wrote.
pub fn restore_written(run_folder: &Path, run: &RunFile, entrants: &[Entrant]) -> Result<()> {
    // An isolated bot's build could have left a link for the referee to write through.
    let mut saved = written(run_folder, run, entrants)
        .filter(|it| it.1.is_dir() && !run.settings.is_isolated());
    saved.try_for_each(|(workspace, folder)| {
        process::copy_tree(&folder, &workspace.folder(), |_| true)
    })
}

/// Gives a merged run the copies of the runs that it was made from.
pub fn merge(
    run_folder: &Path,
    run: &mut RunFile,
    parts: &[(PathBuf, Vec<BotRecord>)],
) -> Result<()> {
    let copier = Copier::new(&run.settings, &[], Some(run_folder))?;
    let mut stored = HashMap::new();
    for (part, bots) in parts.iter().rev() {
        stored.extend(
            bots.iter()
                .filter_map(|bot| Some((&bot.label, copy_of(part, bot)?))),
        );
    }
    let names = Vec::from_iter(run.bots.iter().map(|bot| run.folder_name(&bot.label)));
    for (bot, name) in run.bots.iter_mut().zip(names) {
        if let (Some(copy), Some(from)) = (&mut bot.copy, stored.get(&bot.label)) {
            copier.store(&Listing::of(from), &run_folder.join(BOTS).join(&name))?;
            copy.folder = name;
        }
    }
    Ok(())
}
