//! Tells a program's files from the clutter round them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use crate::records::RunFolder;

/// Code, which a bot is never taken to have written while it played.
const SOURCE_EXTENSIONS: &[&str] = &[
    "py", "js", "mjs", "cjs", "ts", "jar", "java", "kt", "scala", "c", "cc", "cpp", "cxx", "h",
    "hpp", "rs", "go", "cs", "hs", "ml", "rb", "pl", "php", "lua", "jl", "sh", "toml",
];

/// Caches and outputs of the usual tools.
const CLUTTER: &[&str] = &[
    ".git",
    "__pycache__",
    "__MACOSX",
    ".DS_Store",
    "node_modules",
    ".venv",
    ".mypy_cache",
    ".ruff_cache",
];

pub fn is_source(path: &Path) -> bool {
    let extension = path.extension().and_then(|extension| extension.to_str());
    extension.is_some_and(|extension| SOURCE_EXTENSIONS.contains(&extension))
}

pub fn is_clutter(path: &Path) -> bool {
    // Cargo and others mark their output folders so.
    let is_cache = || path.join("CACHEDIR.TAG").exists();
    CLUTTER.iter().any(|name| path.ends_with(name)) || is_cache() || RunFolder::holds_run(path)
}

pub fn is_hidden(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// What a folder holds, less hidden files and caches, in order.
pub fn contents(folder: &Path) -> Result<Vec<PathBuf>> {
    folder
        .read_dir()
        .with_context(|| format!("cannot read {}", folder.display()))?;
    let listing = WalkDir::new(folder)
        .min_depth(1)
        .max_depth(1)
        .sort_by_file_name();
    let visible = listing
        .into_iter()
        .flatten()
        .filter(|entry| !is_hidden(entry));
    Ok(visible
        .map(DirEntry::into_path)
        .filter(|path| !is_clutter(path))
        .collect())
}
