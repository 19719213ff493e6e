//! What a supervisor inside a sandbox must know to set up a game's files.

use std::ffi::OsString;
use std::path::Path;

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::text::MIB;

/// Where a game's sandbox has the bot's folder as it was built.
pub const ORIGINAL_FOLDER: &str = "/.bot";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GameLayout {
    /// The bot's folder, which each game gets a copy of.
    pub folder: Option<OsString>,
    /// Folders in the bot's that are linked and not copied, by their paths from it.
    pub linked: Vec<OsString>,
    /// Whether [`ORIGINAL_FOLDER`] is an overlay. Large files are then linked too.
    pub has_overlay: bool,
    /// The roots of the file systems that are cleared after a game.
    pub file_systems: Vec<OsString>,
    /// The folders on them that a game is meant to write.
    pub writable: Vec<OsString>,
}

impl GameLayout {
    /// All that a copy of the bot's folder holds, each with whether it is a link to the original.
    pub fn entries(&self, original: &Path) -> Vec<(DirEntry, bool)> {
        let (mut walk, mut found) = (WalkDir::new(original).min_depth(1).into_iter(), Vec::new());
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            let is_listed = |name| original.join(name) == entry.path();
            let is_linked = match entry.file_type().is_dir() {
                true => self.linked.iter().any(is_listed),
                false => self.has_overlay && size(&entry) > MIB,
            };
            if is_linked && entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
            found.push((entry, is_linked));
        }
        found
    }

    /// The most memory that the copy takes. Each entry may waste a page, of 64 KiB at most.
    pub fn bytes(&self, original: &Path) -> u64 {
        let copied = self.entries(original).into_iter().filter(|entry| !entry.1);
        copied.map(|(entry, _)| size(&entry) + (64 << 10)).sum()
    }
}

fn size(entry: &DirEntry) -> u64 {
    entry.metadata().map_or(0, |file| file.len())
}
