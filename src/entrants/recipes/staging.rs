//! Copies sources for a compiler that cannot take them as they lie.
//!
//! That puts every source in UTF-8, leaves old classes and a course's own simulator behind, and
//! lets a sandboxed build work without sight of other bots.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::entrants::files;
use crate::process;
use crate::records::save;

/// The folder, in a build's output, that holds the copies and any classes.
pub const STAGE: &str = "stage";

/// The originals of sources and resources, by the names of their copies.
pub type Tree = BTreeMap<PathBuf, PathBuf>;

/// Gives the folder that holds the copies.
pub fn stage(tree: &Tree, output: &Path) -> Result<PathBuf> {
    let folder = output.join(STAGE);
    // Classes of an earlier build must not outlast their sources.
    let _ = std::fs::remove_dir_all(&folder);
    for (name, file) in tree {
        let is_text = files::is_source(name) && files::extension(name) != "jar";
        if !is_text && !files::is_header(name) {
            process::copy_file(file, &folder.join(name))?;
        // A leftover that cannot be read matters only if it is used, and then the compiler says so.
        } else if let Ok(text) = files::read_source(file) {
            save(&folder.join(name), text)?;
        }
    }
    Ok(folder)
}
