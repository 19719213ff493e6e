//! Writes a file, and makes the folders above it.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::write_atomically;

/// For a file that nothing reads until it is whole.
pub fn save(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let mut written = fs::write(path, &contents);
    if (written.as_ref()).is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        make_parent(path)?;
        written = fs::write(path, &contents);
    }
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Leaves the old file or the new, whole.
pub fn save_atomically(path: &Path, text: &str) -> Result<()> {
    make_parent(path)?;
    write_atomically(path, |file| file.write_all(text.as_bytes())).map(drop)
}

fn make_parent(path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))
}
