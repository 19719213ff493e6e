//! Writes that survive a kill or a power cut.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};

use crate::process;

/// Sends a file to the disk, where its file system can.
pub fn sync(file: &File) -> io::Result<()> {
    match file.sync_data() {
        Err(error) if process::is_unsupported(&error) => Ok(()),
        synced => synced,
    }
}

/// Fills a file beside `path`, then moves it there. Returns it, still open.
pub fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<File> {
    // Unlike a plain temporary file, one that is made so gets the usual permissions.
    let draft =
        tempfile::Builder::new().make_in(path.with_file_name(""), |path| File::create_new(path));
    let written = draft.and_then(|mut draft| {
        fill(draft.as_file_mut())?;
        // Or a power cut could leave neither the old file nor the new.
        if path.exists() {
            sync(draft.as_file())?;
        }
        process::rename(draft.path(), path)?;
        draft.disable_cleanup(true);
        Ok(draft.into_file())
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}
