//! A bot that has been named, and its place in a run.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::building::{BuildFailure, Built};
use super::copies::{Copier, Listing, Snapshot};
use super::files;
use super::recipes::{self, Recipe};
use super::spec::{self, Catalogue};
use super::toolchains::installations::{self, EXTRA_PATHS, PATH_VARIABLES};
use super::toolchains::{programs, python};
use super::versions::{self, NewVersion};
use crate::process::{self, command_line};
use crate::records::{BUILT_IN_PREFIX, BotRecord, Fingerprint, PERSON, RunFile, Settings};
use crate::text;

/// A bot that is not yet built.
pub struct Entry {
    pub record: BotRecord,
    /// `Err` for a human player, for a submission that cannot run, and for a bot of a resumed run
    /// until its copy is checked out.
    pub recipe: Result<Recipe, BuildFailure>,
    /// What its user should know of how it was understood.
    pub notice: Option<String>,
}

/// A bot that is ready to play, or to fail every game.
pub struct Entrant {
    pub label: std::sync::Arc<str>,
    pub built: Result<Built, BuildFailure>,
}

impl Entry {
    /// Reads `[LABEL=]BOT`.
    pub fn parse(spec: &str, catalogue: &Catalogue) -> Result<Self> {
        let (label, command) = spec::split_label(spec)?;
        let (command, notice) = spec::unambiguous(command, catalogue);
        let recipe = match versions::split_tag(&command) {
            Some((tag, args)) => versions::restore(tag, args, catalogue),
            None => spec::resolve(&command, catalogue),
        };
        let recipe = recipe.with_context(|| match label {
            Some(label) => format!("cannot run `{command}`, the bot with the label `{label}`"),
            None => format!("cannot run the bot `{spec}`"),
        })?;
        let label = label.map_or_else(|| spec::tidy_label(&recipe.name), Into::into);
        Ok(Self {
            notice,
            ..Self::new(label, &command, false, Ok(recipe))
        })
    }

    /// Reads `[LABEL=]BOT` for a resumed run. A bot that is among `copied` needs no original.
    pub fn parse_again(spec: &str, copied: &[&BotRecord], catalogue: &Catalogue) -> Result<Self> {
        let (label, command) = spec::split_label(spec)?;
        let plain = |command: &str| PathBuf::from(command.trim_start_matches("./"));
        let is_meant = |bot: &&&BotRecord| {
            plain(&bot.command) == plain(&command_line::portable(command))
                && label.is_none_or(|label| label == bot.label)
        };
        let known = copied.iter().find(is_meant);
        Self::parse(spec, catalogue).or_else(|error| known.map(|it| Self::copied(it)).ok_or(error))
    }

    /// Enters a bot whose copy the resumed run has.
    pub fn copied(record: &BotRecord) -> Self {
        Self {
            record: record.clone(),
            recipe: Err(BuildFailure::unusable(&anyhow!(
                "the run's copy is missing"
            ))),
            notice: None,
        }
    }

    /// Enters a built-in bot, whatever lies in the working folder.
    pub fn built_in(command: &str, catalogue: &Catalogue) -> Result<Self> {
        Self::parse(&format!("{BUILT_IN_PREFIX}{command}"), catalogue)
    }

    /// Enters a person, who plays in the browser.
    pub fn person() -> Self {
        let failure = BuildFailure::unusable(&anyhow!("a person is not a program"));
        Self::new(PERSON.into(), "", false, Err(failure))
    }

    /// Enters a folder or a program whose faults, even a failure to build, are its own loss.
    pub fn submission(path: &Path, label: String, catalogue: &Catalogue) -> Self {
        let recipe = recipes::for_path(path, &[], catalogue.game);
        let mut recipe = recipe.map_err(|error| BuildFailure::unusable(&error));
        // Whether the run keeps a student's work is not the student's choice, so `in_place` is ignored.
        if let Ok(recipe) = &mut recipe
            && recipe.is_in_place()
            && catalogue.settings.is_isolated()
        {
            recipe.root = process::canonicalize(path).ok();
        }
        Self::new(label, &path.to_string_lossy(), true, recipe)
    }

    /// Enters again, from its original, a bot that `--bot` named in an earlier run.
    pub fn from_record(record: &BotRecord, catalogue: &Catalogue) -> Result<Self> {
        // The user's own bot of a built-in's name is recorded as a path.
        let mut entry = match spec::built_in(&record.command) {
            Some(_) => Self::built_in(&record.command, catalogue)?,
            None => Self::parse(&spec::with_label("bot", &record.command), catalogue)?,
        };
        let BotRecord { label, command, .. } = record;
        entry.record.label.clone_from(label);
        if versions::tag_of(command).is_some_and(|tag| tag != label) {
            entry.notice = Some(format!(
                "`{label}` is the kept version {command}, so later edits to it do not count"
            ));
        }
        Ok(entry)
    }

    pub fn new(
        label: String,
        command: &str,
        submission: bool,
        recipe: Result<Recipe, BuildFailure>,
    ) -> Self {
        Self {
            record: BotRecord {
                label,
                command: command_line::portable(command),
                submission,
                copy: None,
                fingerprint: Fingerprint::default(),
            },
            recipe,
            notice: None,
        }
    }

    pub fn is_built_in(&self) -> bool {
        spec::built_in(self.record.command.trim_start_matches(BUILT_IN_PREFIX)).is_some()
    }

    /// Keeps the bot as a version, and enters that version in its place.
    /// The tag becomes its label, unless it was given one or has games under its own in `earlier`.
    pub fn tag(
        &mut self,
        tag: &str,
        comment: &str,
        earlier: Option<&RunFile>,
        catalogue: &Catalogue,
    ) -> Result<NewVersion> {
        let recipe = self.recipe.as_ref().map_err(Clone::clone)?;
        let version = NewVersion::keep(tag, comment, (&self.record.command, recipe), catalogue)?;
        let kept = Self::parse(&format!("{}{tag}", versions::MARK), catalogue)?;
        let label = &mut self.record.label;
        if *label == spec::tidy_label(&recipe.name)
            && earlier.and_then(|run| run.bot(label)).is_none()
        {
            *label = tag.into();
        }
        (self.record.command, self.recipe) = (kept.record.command, kept.recipe);
        Ok(version)
    }

    /// The files and folders that other bots must not see: its original, and any copy.
    pub fn private_paths(&self) -> Vec<PathBuf> {
        let Ok(recipe) = &self.recipe else {
            return vec![self.record.command.clone().into()];
        };
        let original = self
            .record
            .copy
            .iter()
            .map(|copy| copy.original.clone().into());
        recipe.own_paths().into_iter().chain(original).collect()
    }

    /// Its own files and folders. Those of a kept version are given where they were kept from.
    pub fn original_paths(&self) -> Vec<PathBuf> {
        let workspace = self
            .recipe
            .as_ref()
            .ok()
            .and_then(|it| it.workspace.as_ref());
        let original = |path: &Path| {
            let workspace = workspace?;
            Some(
                workspace
                    .base
                    .join(path.strip_prefix(workspace.folder()).ok()?),
            )
        };
        let paths = self.private_paths().into_iter();
        paths.map(|path| original(&path).unwrap_or(path)).collect()
    }

    /// The folder that a run copies. A submission that cannot run has one too, unless it is a link.
    pub fn folder_to_copy(&self) -> Option<PathBuf> {
        let path = Path::new(&self.record.command);
        match &self.recipe {
            Ok(recipe) => recipe.root.clone(),
            Err(_) if self.record.submission && path.is_dir() && !path.is_symlink() => {
                process::canonicalize(path).ok()
            }
            Err(_) => None,
        }
    }

    /// Makes the bot play a workspace of the run's copy. `snapshot` says where that is stored, and
    /// `may_build` is false under `--no-build`.
    pub fn check_out(
        &mut self,
        mut snapshot: Snapshot,
        copier: &Copier,
        game: &str,
        may_build: bool,
    ) -> Result<()> {
        let copy = self.record.copy.as_ref().context("the run has no copy")?;
        let kept = recipes::for_path(&snapshot.stored, &copy.args, game)?;
        snapshot.base = process::canonicalize(".")?
            .join(&copy.original)
            .components()
            .collect();
        snapshot.names = vec![PathBuf::new()];
        snapshot.cache_name = (!self.record.submission).then(|| snapshot.base.clone());
        // No run builds in a class's folder, so `--no-build` may find nothing built there.
        let is_unbuilt = |listing: Listing| {
            let has_cache = (listing.left_out.iter()).any(|it| it.1 == files::LeftOut::BuildCache);
            !has_cache
                && !listing
                    .files()
                    .any(|(_, path)| files::is_build_product(path))
        };
        let must_build =
            !may_build && self.record.submission && is_unbuilt(Listing::of(&snapshot.base));
        snapshot.has_build = match kept.build {
            Some(recipes::Build::Manifest(_)) => may_build || must_build,
            ref build => build.is_some(),
        };
        let workspace = copier.check_out(snapshot)?;
        let recipe = recipes::for_path(&workspace.folder(), &copy.args, game)?;
        self.recipe = Ok(Recipe {
            must_build,
            ..recipe
        }
        .in_workspace(workspace));
        Ok(())
    }

    /// For an isolated bot whose manifest, command or links lead to a file that it will not be shown.
    pub fn warning_of_unseen_files(&self, settings: &Settings) -> Option<String> {
        let recipe = self
            .recipe
            .as_ref()
            .ok()
            .filter(|_| settings.sandbox && !self.record.submission)?;
        let folder = recipe.folder.as_ref()?;
        let mut used = Vec::from_iter(
            Listing::of(folder)
                .entries
                .into_values()
                .map(|it| it.into_path()),
        );
        used.extend(recipe.pinned_files(settings).into_values());
        let lists = PATH_VARIABLES
            .iter()
            .filter_map(|name| programs::variable(&recipe.run, name));
        used.extend(
            lists
                .flat_map(std::env::split_paths)
                .map(|path| folder.join(path)),
        );
        let shown = installations::extra_paths()
            .into_iter()
            .chain(self.private_paths());
        let shown = Vec::from_iter(shown.flat_map(process::canonicalize));
        let unseen = used.iter().flat_map(process::canonicalize).find(|path| {
            !installations::is_system(path) && !shown.iter().any(|it| path.starts_with(it))
        })?;
        Some(format!(
            "`{}` seems to use {}, but a sandboxed bot sees only its own folder: \
             copy that there, or list it in {EXTRA_PATHS}",
            self.record.label,
            unseen.display()
        ))
    }

    /// The real path of its script, if it has no folder of its own.
    fn loose_script(&self) -> Option<PathBuf> {
        let recipe = self.recipe.as_ref().ok().filter(|it| it.folder.is_none())?;
        process::canonicalize(recipe.code.first()?).ok()
    }
}

/// Finds, for each script, the Python library modules that other bots beside it would hide.
pub fn note_neighbours(bots: &mut [Entry]) {
    let entered: HashSet<PathBuf> = bots.iter().filter_map(Entry::loose_script).collect();
    for bot in bots {
        let (Some(script), Ok(recipe)) = (bot.loose_script(), &mut bot.recipe) else {
            continue;
        };
        // An author's own `queue.py` is meant to be imported. A file that says `ready` is a bot.
        let is_bot = |file: &PathBuf| {
            let code = text::read(file, text::MIB).unwrap_or_default();
            entered.contains(file) || code.split(['"', '\'', '\\']).any(|word| word == "ready")
        };
        recipe.hidden_modules = python::namesakes(&script)
            .filter(|(_, file)| bot.record.submission || is_bot(file))
            .map(|(module, _)| module)
            .collect();
    }
}

/// Refuses two bots that results could not tell apart.
pub fn check_labels(entries: &[Entry]) -> Result<()> {
    let mut seen = HashMap::new();
    for BotRecord { label, command, .. } in entries.iter().map(|entry| &entry.record) {
        if let Some(first) = seen.insert(label, command) {
            bail!(
                "two bots have the label `{label}` (`{first}` and `{command}`): \
                 give one another with --bot LABEL=BOT"
            );
        }
    }
    Ok(())
}
