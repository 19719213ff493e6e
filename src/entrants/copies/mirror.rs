//! A folder that stands for the root of the file system.
//!
//! A copy lies there under its original's whole path. The folders above the copy hold links to
//! everything beside the original, so a path such as `../weights.txt` means what it did.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::entrants::files;
use crate::process::{self, User};

pub struct Mirror {
    pub root: PathBuf,
    /// The user that bots run as, who gets no listing of a folder that is closed to it.
    user: Option<User>,
    _temporary: Option<TempDir>,
}

fn without_root(path: &Path) -> PathBuf {
    let is_name = |part: &Component<'_>| matches!(part, Component::Normal(_));
    path.components().filter(is_name).collect()
}

/// The file that one of a mirror's links stands for. Any other path is returned as it is.
pub fn original_of(path: &Path) -> PathBuf {
    let is_mirrored =
        |target: &PathBuf| target.is_absolute() && path.ends_with(without_root(target));
    (path.read_link().ok().filter(is_mirrored)).unwrap_or(path.into())
}

impl Mirror {
    pub fn at(root: &Path) -> Result<Self> {
        fs::create_dir_all(root)?;
        Ok(Self {
            root: process::canonicalize(root)?,
            user: None,
            _temporary: None,
        })
    }

    pub fn temporary(user: Option<User>) -> Result<Self> {
        let folder = files::temporary_folder()?;
        Ok(Self {
            root: process::canonicalize(folder.path())?,
            user,
            _temporary: Some(folder),
        })
    }

    /// Where an absolute path is in the mirror.
    pub fn place(&self, original: &Path) -> PathBuf {
        self.root
            .components()
            .chain(without_root(original).components())
            .collect()
    }

    /// Whether the mirror has anything but a link at an absolute path.
    pub fn has_copy(&self, original: &Path) -> bool {
        let place = self.place(original);
        process::canonicalize(&place).is_ok_and(|real| real == place)
    }

    /// Makes a folder and those above it, and links what the originals hold.
    pub fn link_folders(&self, original: &Path) -> Result<()> {
        for folder in Vec::from_iter(original.ancestors()).into_iter().rev() {
            let place = self.place(folder);
            remove_link(&place);
            fs::create_dir_all(&place)
                .with_context(|| format!("cannot write {}", place.display()))?;
            // The temporary folder may hold many thousands of files, and none is the bot's.
            let is_unrelated = folder != original && folder == std::env::temp_dir();
            if is_unrelated || self.user.is_some_and(|user| !user.can_reach(folder)) {
                continue;
            }
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                // This fails where the mirror has that name already.
                let _ = process::link(&entry.path(), &place.join(entry.file_name()));
            }
        }
        Ok(())
    }
}

pub fn remove_link(path: &Path) {
    if path.is_symlink() {
        // On Windows a link to a folder is removed as a folder.
        let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
    }
}
