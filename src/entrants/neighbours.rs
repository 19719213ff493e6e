//! What lies beside a bot: files that it will not be shown, and other bots.

use std::collections::HashSet;
use std::path::PathBuf;

use super::toolchains::{self, PATH_VARIABLES};
use super::{Entry, Parts, python, variables};
use crate::{process, text};

impl Entry {
    /// The real path of its script, if it has no folder of its own.
    fn loose_script(&self) -> Option<PathBuf> {
        let recipe = self
            .recipe
            .as_ref()
            .ok()
            .filter(|it| it.sight.folder.is_none())?;
        process::canonicalize(recipe.sources.first()?).ok()
    }

    /// For an isolated bot that seems to need files which it will not be given.
    pub fn warning_of_unseen_files(&self) -> Option<String> {
        let (label, recipe) = (&self.record.label, self.recipe.as_ref().ok()?);
        if self.record.submission {
            return None;
        }
        let parts = Parts {
            is_trusted: true,
            ..recipe.parts()
        };
        let mut used: Vec<PathBuf> = parts.list().into_values().collect();
        let mut seen = toolchains::extra_paths();
        seen.extend(self.sources());
        let advice = if let Some(folder) = &recipe.sight.folder {
            let lists = PATH_VARIABLES
                .iter()
                .filter_map(|name| variables::value(&recipe.run, name));
            used.extend(
                lists
                    .flat_map(std::env::split_paths)
                    .map(|path| folder.join(path)),
            );
            let extra = toolchains::EXTRA_PATHS;
            format!(
                "a sandboxed bot sees only its own folder: copy that there, or list it in {extra}"
            )
        } else {
            "an isolated script sees only itself: put its files in a folder, and enter that".into()
        };
        let seen: Vec<PathBuf> = seen.iter().flat_map(process::canonicalize).collect();
        let is_unseen = |path: &PathBuf| {
            !toolchains::is_system(path) && !seen.iter().any(|it| path.starts_with(it))
        };
        let unseen = used
            .iter()
            .flat_map(process::canonicalize)
            .find(is_unseen)?;
        Some(format!(
            "`{label}` seems to use {}, but {advice}",
            unseen.display()
        ))
    }
}

/// Finds, for each script, the library modules that other bots beside it would hide.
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
