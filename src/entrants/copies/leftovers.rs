//! Removes the temporary folders of runs that were killed.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::entrants::files;

/// A locked file that shows this process's temporary folders to be in use. It has their prefix in its name.
pub struct Leftovers {
    _lock: NamedTempFile,
}

impl Leftovers {
    /// `draft` is the one such folder that is not among the system's temporary files.
    pub fn claim(draft: &Path) -> Option<Self> {
        for lock in named(&std::env::temp_dir(), ".tilejudge-*-lock") {
            remove_if_abandoned(&lock);
        }
        let name = files::temporary_prefix() + "lock";
        let mut lock = tempfile::Builder::new()
            .prefix(&name)
            .rand_bytes(0)
            .tempfile()
            .ok()?;
        lock.as_file().lock().ok()?;
        lock.write_all(draft.parent()?.to_str()?.as_bytes()).ok()?;
        Some(Self { _lock: lock })
    }
}

fn named(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let folder = glob::Pattern::escape(&folder.to_string_lossy());
    glob::glob(&format!("{folder}/{pattern}"))
        .into_iter()
        .flatten()
        .flatten()
        .collect()
}

fn remove_if_abandoned(path: &Path) -> Option<()> {
    let lock = File::options().read(true).write(true).open(path).ok()?;
    // A file that is still empty is about to be locked.
    lock.metadata().ok().filter(|file| file.len() > 0)?;
    lock.try_lock().ok()?;
    let beside_run = std::io::read_to_string(&lock).ok()?;
    let prefix = glob::Pattern::escape(path.file_name()?.to_str()?.strip_suffix("lock")?);
    for parent in [Path::new(&beside_run), path.parent()?] {
        for folder in named(parent, &format!("{prefix}*")) {
            let _ = fs::remove_dir_all(folder);
        }
    }
    fs::remove_file(path).ok()
}
