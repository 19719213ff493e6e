//! The one way in which files are copied.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use super::os;

/// Keeps the file's time, which build tools compare, and of its permissions only that to execute.
pub fn copy_file(from: &Path, to: &Path) -> Result<()> {
    let copy = || {
        fs::create_dir_all(to.parent().unwrap_or(to))?;
        // The old file may be a link, which must not be written through.
        let _ = fs::remove_file(to);
        let (mut original, mut copy) = (File::open(from)?, File::create_new(to)?);
        io::copy(&mut original, &mut copy)?;
        let metadata = original.metadata()?;
        copy.set_modified(metadata.modified()?)?;
        match os::is_executable(&metadata) {
            true => os::make_executable(to),
            false => Ok(()),
        }
    };
    copy().with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

/// Copies a file or a link, or makes a folder. Pipes, sockets and devices are passed over.
pub fn copy_entry(entry: &DirEntry, to: &Path) -> Result<()> {
    super::check_interrupt()?;
    let kind = entry.file_type();
    let made = if kind.is_file() {
        return copy_file(entry.path(), to);
    } else if kind.is_dir() {
        fs::create_dir_all(to)
    } else if kind.is_symlink() {
        let _ = fs::remove_file(to);
        fs::read_link(entry.path()).and_then(|target| os::symlink(target, to))
    } else {
        Ok(())
    };
    made.with_context(|| format!("cannot write {}", to.display()))
}

/// Copies what a folder holds, where `is_wanted`. Links inside are copied as links.
pub fn copy_tree(from: &Path, to: &Path, is_wanted: impl Fn(&Path) -> bool) -> Result<()> {
    fs::create_dir_all(to).with_context(|| format!("cannot write {}", to.display()))?;
    let walk = WalkDir::new(from).min_depth(1).into_iter();
    for entry in walk.filter_entry(|entry| is_wanted(entry.path())) {
        let entry = entry?;
        copy_entry(&entry, &to.join(entry.path().strip_prefix(from)?))?;
    }
    Ok(())
}

/// Makes `link` lead to a file or folder. Windows allows most users only junctions and hard links.
pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    match target.is_dir() {
        true => os::link_folder(target, link),
        false => os::symlink(target, link).or_else(|_| fs::hard_link(target, link)),
    }
}
