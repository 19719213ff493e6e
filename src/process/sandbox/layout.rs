//! What a supervisor inside a sandbox must know to set up a game's files.

use std::ffi::OsString;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::SandboxPaths;
use crate::text::MIB;

/// Where a game's sandbox has the bot's folder as it was built.
pub const ORIGINAL_FOLDER: &str = "/.bot";

/// A cache with more files and folders than this takes too long to copy for each game.
const MOST_COPIED_OF_CACHE: usize = 100;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GameLayout {
    /// The bot's folder, which each game gets a copy of.
    pub folder: Option<OsString>,
    /// Installed packages and caches, by their paths from the bot's folder. A large one is linked.
    pub caches: Vec<OsString>,
    /// Whether [`ORIGINAL_FOLDER`] is an overlay. Large files are then linked too.
    pub has_overlay: bool,
    /// The most memory that the copy takes.
    pub bytes: u64,
    /// The roots of the file systems that are cleared after a game.
    pub file_systems: Vec<OsString>,
    /// The folders on them that a game is meant to write.
    pub writable: Vec<OsString>,
}

/// How a game gets one of the files or folders of its bot.
pub enum Entry {
    Copied(DirEntry),
    Linked(DirEntry),
}

impl GameLayout {
    /// Measures a bot's folder. The places in the sandbox are filled in when its mounts are known.
    pub(super) fn plan(paths: &SandboxPaths, has_overlay: bool) -> Self {
        let folder = paths.folder.clone().unwrap_or_default();
        // A run's copy of a bot has links to the original's caches, which are shown read-only.
        let links = paths.read_only.iter().filter(|path| path.is_symlink());
        let links = links.flat_map(|link| link.strip_prefix(&folder));
        let caches = paths.linked.iter().map(PathBuf::as_path).chain(links);
        let mut layout = Self {
            caches: caches.map(OsString::from).collect(),
            has_overlay,
            ..Self::default()
        };
        for entry in layout.entries(&folder) {
            if let Entry::Copied(entry) = entry {
                // Each may waste a page, of 64 KiB at most.
                layout.bytes += entry.metadata().map_or(0, |file| file.len()) + (64 << 10);
            }
        }
        layout
    }

    /// All that a copy of the bot's folder holds. A folder comes before what is in it.
    pub fn entries(&self, original: &Path) -> Vec<Entry> {
        let mut found = Vec::new();
        let mut walk = WalkDir::new(original).min_depth(1).into_iter();
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            let is_cache = (self.caches.iter()).any(|name| original.join(name) == entry.path());
            let is_folder = entry.file_type().is_dir();
            if is_cache && is_folder {
                walk.skip_current_dir();
            }
            if is_cache && let Some(contents) = small_folder(entry.path()) {
                found.extend(contents.into_iter().map(linked_if_large));
            } else if is_cache && is_folder {
                found.push(Entry::Linked(entry));
            } else if self.has_overlay {
                found.push(linked_if_large(entry));
            } else {
                found.push(Entry::Copied(entry));
            }
        }
        found
    }
}

fn linked_if_large(entry: DirEntry) -> Entry {
    // A bot can tell a link from a file, so only what would slow each game's start is linked.
    let is_large = |file: Metadata| file.len() > 16 * MIB;
    match entry.path().symlink_metadata().is_ok_and(is_large) {
        true => Entry::Linked(entry),
        false => Entry::Copied(entry),
    }
}

/// A folder and all that is in it, if that is little enough to copy.
fn small_folder(path: &Path) -> Option<Vec<DirEntry>> {
    // In a run's copy of a bot a cache is a link, which the closing separator follows.
    let walk = WalkDir::new(path.join("")).into_iter();
    let entries: Result<Vec<_>, _> = walk.take(MOST_COPIED_OF_CACHE + 1).collect();
    entries.ok().filter(|all| all.len() <= MOST_COPIED_OF_CACHE)
}
