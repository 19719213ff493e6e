//! A bot that has been named, and its place in a run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use log::warn;

use super::building::{BuildFailure, Built};
use super::copies::Listing;
use super::recipes::{self, Recipe};
use super::spec::{self, Catalogue};
use super::toolchains::installations::{self, EXTRA_PATHS, PATH_VARIABLES};
use super::toolchains::programs;
use super::versions::{self, NewVersion, Version};
use crate::process::{self, command_line};
use crate::records::{BUILT_IN_PREFIX, BotRecord, Fingerprint, PERSON, RunFile, Settings};

/// A bot that is not yet built.
pub struct Entry {
    pub record: BotRecord,
    /// `Err` for a human player, for a submission that cannot run, and for a bot of a resumed run
    /// until its copy is checked out.
    pub recipe: Result<Recipe, BuildFailure>,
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
        let command = spec::unambiguous(command, catalogue);
        let recipe = match versions::split_tag(&command) {
            Some((tag, args)) => Version::open(catalogue.game, tag)
                .and_then(|version| version.restore(args, catalogue)),
            None => spec::resolve(&command, catalogue),
        };
        let recipe = recipe.with_context(|| match label {
            Some(label) => format!("cannot run `{command}`, the bot with the label `{label}`"),
            None => format!("cannot run the bot `{spec}`"),
        })?;
        let label = label.map_or_else(|| spec::tidy_label(&recipe.name), Into::into);
        Ok(Self::new(label, &command, false, Ok(recipe)))
    }

    /// Enters a bot whose copy the resumed run has.
    pub fn copied(record: &BotRecord) -> Self {
        let failure = BuildFailure::unusable(&anyhow!("the run's copy is missing"));
        Self {
            record: record.clone(),
            recipe: Err(failure),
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
            None => Self::parse(&spec::with_label(&record.label, &record.command), catalogue)?,
        };
        let BotRecord { label, command, .. } = record;
        entry.record.label.clone_from(label);
        entry.record.submission = record.submission;
        if versions::tag_of(command).is_some_and(|tag| tag != label) {
            warn!("`{label}` is the kept version {command}, so later edits to it do not count");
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
        }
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
        let version = NewVersion::keep(tag, comment, &self.record.command, recipe, catalogue)?;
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
        let mut paths = recipe.own_paths();
        // A version's original lies in `results`, which is secret as a whole.
        if let Some(copy) = self.record.copy.as_ref().filter(|_| !recipe.is_version) {
            paths.push(copy.original.clone().into());
        }
        paths
    }

    /// Its own files and folders. Those of a copy are given where they were copied from.
    pub fn original_paths(&self) -> Vec<PathBuf> {
        let paths = self.private_paths();
        match self.recipe.as_ref().map(|recipe| &recipe.workspace) {
            Ok(Some(workspace)) => paths
                .iter()
                .map(|path| workspace.original_of(path))
                .collect(),
            _ => paths,
        }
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

    /// For a sandboxed bot whose manifest, command or links lead to a file that it will not be shown.
    pub fn warn_of_unseen_files(&self, settings: &Settings) {
        if !settings.sandbox || self.record.submission {
            return;
        }
        let Ok(recipe) = &self.recipe else { return };
        let Some(folder) = &recipe.folder else { return };
        let entries = Listing::of(folder).entries.into_values();
        let mut used = Vec::from_iter(entries.map(|entry| entry.into_path()));
        used.extend(recipe.pinned_files(settings).into_values());
        for name in PATH_VARIABLES {
            if let Some(list) = programs::variable(&recipe.run, name) {
                used.extend(std::env::split_paths(list).map(|path| folder.join(path)));
            }
        }
        let mut shown = [installations::extra_paths(), self.private_paths()].concat();
        if let Some(workspace) = &recipe.workspace {
            shown.extend_from_slice(&workspace.environments);
        }
        let shown = Vec::from_iter(shown.iter().flat_map(process::canonicalize));
        let unseen = used.iter().flat_map(process::canonicalize).find(|path| {
            !installations::is_system(path) && !shown.iter().any(|it| path.starts_with(it))
        });
        if let Some(unseen) = unseen {
            warn!(
                "`{}` seems to use {}, but a sandboxed bot sees only its own folder: \
                 copy that there, or list it in {EXTRA_PATHS}",
                self.record.label,
                unseen.display()
            );
        }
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
