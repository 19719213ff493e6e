//! From what `--bot` says to a program that is built and ready to start.

mod build;
mod build_lock;
mod class;
mod command;
mod compiled;
mod copy;
mod discovery;
mod failure;
pub mod files;
mod hashing;
mod imports;
pub mod java;
pub mod kits;
mod manifest;
mod neighbours;
mod parts;
mod programs;
mod python;
mod recipe;
mod snapshot;
mod spec;
mod surroundings;
mod toolchains;
mod variables;
pub mod versions;

use anyhow::{Context, Result, bail};

pub use build::{BuildOptions, Builder, Built};
pub use compiled::needs_compiler;
pub use discovery::Catalogue;
pub use failure::BuildFailure;
pub use java::out_of_memory;
pub use manifest::{MANIFEST, is_manifest};
pub use neighbours::note_neighbours;
pub use parts::Parts;
pub use programs::find_program;
pub use recipe::Recipe;
pub use snapshot::{Snapshot, conflict};
pub use spec::with_label;

use crate::process::command_line;
use crate::records::{BUILT_IN_PREFIX, BotRecord, Fingerprint, PERSON};

/// A bot that has been named, and not yet built.
pub struct Entry {
    pub record: BotRecord,
    /// Only a submission or a person is entered without one. A submission then fails every game.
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
        let command = command.as_str();
        let resolved = match versions::tag_of(command) {
            Some(tag) => versions::restore(tag, catalogue).map(|recipe| (recipe, tag.into())),
            None => spec::resolve(command, catalogue),
        };
        let (recipe, name) = resolved.with_context(|| match label {
            Some(label) => format!("cannot run `{command}`, the bot with the label `{label}`"),
            None => format!("cannot run the bot `{spec}`"),
        })?;
        let label = label.map_or_else(|| spec::tidy_label(&name), str::to_owned);
        let recipe = recipe.fitted(catalogue.settings);
        Ok(Self {
            notice,
            ..Self::new(label, command, false, Ok(recipe))
        })
    }

    /// Enters a built-in bot, whatever lies in the working folder.
    pub fn built_in(command: &str, catalogue: &Catalogue) -> Result<Self> {
        Self::parse(&format!("{BUILT_IN_PREFIX}{command}"), catalogue)
    }

    /// Enters a person, who plays in the browser.
    pub fn person() -> Self {
        let failure = BuildFailure::unusable(&anyhow::anyhow!("a person is not a program"));
        Self::new(PERSON.into(), "", false, Err(failure))
    }

    /// Enters again a bot that `--bot` named in an earlier run.
    pub fn from_record(record: &BotRecord, catalogue: &Catalogue) -> Result<Self> {
        // The user's own bot of a built-in's name is recorded as a path.
        let mut entry = match spec::built_in(&record.command) {
            Some(_) => Self::built_in(&record.command, catalogue)?,
            None => Self::parse(&with_label("bot", &record.command), catalogue)?,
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

    fn new(
        label: String,
        command: &str,
        submission: bool,
        recipe: Result<Recipe, BuildFailure>,
    ) -> Self {
        let (command, fingerprint) = (command_line::portable(command), Fingerprint::default());
        Self {
            record: BotRecord {
                label,
                command,
                submission,
                fingerprint,
            },
            recipe,
            notice: None,
        }
    }

    pub fn is_built_in(&self) -> bool {
        spec::built_in(self.record.command.trim_start_matches(BUILT_IN_PREFIX)).is_some()
    }

    /// Where its files are. [`Parts::list`] names each of them.
    pub fn parts(&self) -> Parts {
        let parts = match &self.recipe {
            // A temporary copy has other paths in each run, so a version is known by its kept files.
            Ok(Recipe {
                restored: Some(copy),
                ..
            }) => Parts {
                sources: vec![copy.original.clone()],
                ..Parts::default()
            },
            Ok(recipe) => recipe.parts(),
            Err(_) => Parts {
                sources: self.sources(),
                ..Parts::default()
            },
        };
        Parts {
            is_trusted: !self.record.submission,
            ..parts
        }
    }

    /// The files and folders that the bot is made of.
    pub fn sources(&self) -> Vec<std::path::PathBuf> {
        match &self.recipe {
            Ok(recipe) => recipe.sources.clone(),
            Err(_) => vec![self.record.command.clone().into()],
        }
    }
}

/// Refuses two bots that results could not tell apart.
pub fn check_labels(entries: &[Entry]) -> Result<()> {
    let mut seen = std::collections::HashMap::new();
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
