//! Scripts that have no folder of their own, and what lies beside them.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::{Entry, files};
use crate::process;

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
        let script = self.loose_script().filter(|_| !self.record.submission)?;
        let mut named = self.parts().list().into_values();
        let is_other = |file: &PathBuf| process::canonicalize(file).is_ok_and(|it| it != script);
        let unseen = named.find(|file| {
            files::is_source(file) && is_other(file) && !self.sources().contains(file)
        })?;
        Some(format!(
            "`{}` seems to use {}, but an isolated script sees only itself: put its files in a folder, and enter that",
            self.record.label,
            unseen.display()
        ))
    }
}

/// Marks each script that shares its folder with other people's.
pub fn note_neighbours(bots: &mut [Entry]) {
    let mut scripts: HashMap<PathBuf, HashSet<PathBuf>> = HashMap::new();
    for script in bots.iter().filter_map(Entry::loose_script) {
        scripts
            .entry(script.with_file_name(""))
            .or_default()
            .insert(script);
    }
    for bot in bots {
        if let (Some(script), Ok(recipe)) = (bot.loose_script(), &mut bot.recipe) {
            recipe.has_neighbours =
                bot.record.submission || scripts[&script.with_file_name("")].len() > 1;
        }
    }
}
