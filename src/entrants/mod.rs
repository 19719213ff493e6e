//! From what `--bot` says to a program that is built and ready to start.

mod build;
pub mod fingerprint;
pub mod java;
mod recipe;
mod spec;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

pub use build::{BuildFailure, BuildOptions, Built};
pub use recipe::Recipe;
pub use spec::{BuiltIn, Catalogue, with_label};

use crate::records::{BotRecord, Fingerprint};

/// A bot that has been named, and not yet built.
pub struct Entry {
    pub record: BotRecord,
    /// Only a submission or a person is entered without one. A submission then fails every game.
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
        let (recipe, name) = spec::resolve(command, catalogue)
            .with_context(|| format!("cannot run the bot `{spec}`"))?;
        let label = label.map_or_else(|| spec::tidy_label(&name), str::to_owned);
        let recipe = recipe.fitted(catalogue.settings);
        Ok(Self::new(label, command, false, Ok(recipe)))
    }

    /// Enters a person, who plays in the browser.
    pub fn person() -> Self {
        let failure = BuildFailure::unusable(&anyhow::anyhow!("a person is not a program"));
        Self::new("human".into(), "", false, Err(failure))
    }

    /// Enters a bot of an earlier run again.
    pub fn from_record(record: &BotRecord, catalogue: &Catalogue) -> Result<Self> {
        if record.submission {
            return Ok(Self::submission(
                record.label.clone(),
                &record.command,
                catalogue,
            ));
        }
        let mut entry = Self::parse(&with_label("bot", &record.command), catalogue)?;
        entry.record.label.clone_from(&record.label);
        Ok(entry)
    }

    /// Enters every folder and program in a class's folder, each under its own name.
    /// `warn` hears of the files that are passed over.
    pub fn submissions(
        folder: &Path,
        catalogue: &Catalogue,
        mut warn: impl FnMut(String),
    ) -> Result<Vec<Self>> {
        let listing = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let listing =
            listing.with_context(|| format!("cannot read --bots-from {}", folder.display()))?;
        let mut paths: Vec<_> = listing.iter().map(fs::DirEntry::path).collect();
        paths.sort();
        let mut entries: Vec<Self> = Vec::new();
        for path in &paths {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with('.')
                || fingerprint::is_clutter(path)
                || folder.ends_with("pentos") && name == "sim"
            {
                continue;
            } else if !path.is_dir() && !recipe::looks_like_program(path) {
                warn(format!(
                    "passed over {}, which is not a folder or a program",
                    path.display()
                ));
                continue;
            }
            // `alice.py` is `alice`, unless there is an `alice` or an `alice.js` too.
            let stem = path.file_stem().unwrap_or_default();
            let is_shared = paths
                .iter()
                .any(|other| other != path && other.file_stem() == Some(stem));
            let name = if path.is_dir() || is_shared {
                name
            } else {
                stem.to_string_lossy()
            };
            entries.push(Self::submission(
                spec::tidy_label(&name),
                &path.to_string_lossy(),
                catalogue,
            ));
        }
        if entries.is_empty() {
            bail!(
                "--bots-from {} holds no submissions: each is a folder or a program",
                folder.display()
            );
        }
        Ok(entries)
    }

    fn submission(label: String, path: &str, catalogue: &Catalogue) -> Self {
        let recipe = Recipe::for_path(Path::new(path), &[], catalogue);
        let recipe = recipe
            .map(|(recipe, _)| recipe.fitted(catalogue.settings))
            .map_err(|error| BuildFailure::unusable(&error));
        Self::new(label, path, true, recipe)
    }

    fn new(
        label: String,
        command: &str,
        submission: bool,
        recipe: Result<Recipe, BuildFailure>,
    ) -> Self {
        let (command, fingerprint) = (command.to_owned(), Fingerprint::default());
        Self {
            record: BotRecord {
                label,
                command,
                submission,
                fingerprint,
            },
            recipe,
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
