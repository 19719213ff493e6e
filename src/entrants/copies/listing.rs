//! What a program's folder holds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use same_file::Handle;
use walkdir::{DirEntry, WalkDir};

use super::hashing::{Hashes, hash};
use crate::entrants::files::{self, LeftOut};
use crate::process::{self, command_line};
use crate::records::RunFolder;

/// A file's size and the time of its last change.
pub type Stamp = Option<(u64, SystemTime)>;
pub(super) type Stamps = BTreeMap<PathBuf, Stamp>;

pub fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok()?;
    Some((file.len(), file.modified().ok()?))
}

/// Like `join`, but an empty name adds no separator.
pub fn under(folder: &Path, name: &Path) -> PathBuf {
    folder.components().chain(name.components()).collect()
}

/// Whether the referee's stdout or stderr has been sent to this file.
fn is_referees_output(path: &Path) -> bool {
    static OUTPUTS: LazyLock<Vec<Handle>> = LazyLock::new(|| {
        let is_file = |it: &Handle| it.as_file().metadata().is_ok_and(|file| file.is_file());
        let both = [Handle::stdout(), Handle::stderr()].into_iter().flatten();
        both.filter(is_file).collect()
    });
    !OUTPUTS.is_empty()
        && path.is_file()
        && Handle::from_path(path).is_ok_and(|it| OUTPUTS.contains(&it))
}

/// Each name is a path from the root. The root itself, which may be a file, has an empty name.
#[derive(Default)]
pub struct Listing {
    pub entries: BTreeMap<PathBuf, DirEntry>,
    pub left_out: Vec<(PathBuf, LeftOut)>,
}

impl Listing {
    pub fn of(root: &Path) -> Self {
        Self::with(root, false, |_| true)
    }

    /// `is_wanted` is asked about each file and folder below the root, by its real path.
    pub fn with(
        root: &Path,
        follows_links: bool,
        mut is_wanted: impl FnMut(&Path) -> bool,
    ) -> Self {
        let root = process::canonicalize(root).unwrap_or(root.into());
        let name = |entry: &DirEntry| entry.path().strip_prefix(&root).unwrap_or(&root).to_owned();
        let (mut left_out, is_run) = (Vec::new(), RunFolder::is_run(&root));
        let walk = WalkDir::new(&root).follow_links(follows_links).into_iter();
        let walk = walk.filter_entry(|entry| {
            let path = entry.path();
            let is_runs_own =
                is_run && entry.depth() == 1 && RunFolder::is_own_name(entry.file_name());
            if entry.depth() == 0 {
                return true;
            } else if is_runs_own || !is_wanted(path) || is_referees_output(path) {
                return false;
            }
            // A link that is not followed is copied as a link, whatever it leads to.
            let reason = files::left_out(path).filter(|_| !entry.file_type().is_symlink());
            left_out.extend(reason.map(|reason| (name(entry), reason)));
            reason.is_none()
        });
        let entries = walk.flatten().map(|entry| (name(&entry), entry)).collect();
        Self { entries, left_out }
    }

    /// The name and the path of each regular file.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &Path)> {
        let entries = self.entries.iter();
        let files = entries.filter(|(_, entry)| entry.file_type().is_file());
        files.map(|(name, entry)| (name.as_path(), entry.path()))
    }

    /// The name of each folder of installed packages, which a copy borrows from the original.
    pub fn packages(&self) -> impl Iterator<Item = &Path> {
        let borrowed = self
            .left_out
            .iter()
            .filter(|(_, reason)| *reason == LeftOut::Environment);
        let names = borrowed.map(|(name, _)| name.as_path());
        names.filter(|name| !name.ends_with(".git"))
    }

    pub fn hashes(&self, is_wanted: impl Fn(&Path, &Path) -> bool) -> Hashes {
        let files = self
            .files()
            .filter(|(name, path)| !files::is_cached(name) && is_wanted(name, path));
        files
            .map(|(name, path)| (command_line::portable_path(name), hash(path)))
            .collect()
    }
}
