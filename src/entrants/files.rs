//! Tells source and programs from the clutter round them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use glob::Pattern;
use walkdir::{DirEntry, WalkDir};

use crate::process;
use crate::records::RunFolder;

const SOURCE_EXTENSIONS: &[&str] = &[
    "py", "pyw", "js", "mjs", "cjs", "ts", "jar", "java", "kt", "scala", "c", "cc", "cpp", "cxx",
    "h", "hpp", "rs", "go", "cs", "hs", "ml", "rb", "pl", "php", "lua", "jl", "sh", "toml",
];

/// What the usual tools, editors and systems leave in a folder, and tilejudge itself.
static CLUTTER: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    let names = ".git __pycache__ node_modules .venv .*_cache .cache .tox .nox .gradle .ipynb_checkpoints .idea .vscode \
        *~ .*.sw? *.log *.tmp nohup.out slurm-*.out __MACOSX ._* .DS_Store Thumbs.db desktop.ini .nfs* \
        .tilejudge-build results/versions";
    names.split(' ').flat_map(Pattern::new).collect()
});

/// In lower case, as Windows and macOS ignore its case. Empty if there is none.
pub fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

pub fn is_source(path: &Path) -> bool {
    SOURCE_EXTENSIONS.contains(&&*extension(path))
}

/// Source, or what is compiled from it.
pub fn is_code(path: &Path) -> bool {
    match path.extension() {
        None => path
            .metadata()
            .is_ok_and(|file| process::is_executable(&file)),
        Some(end) if end == "toml" => path.ends_with("bot.toml"),
        Some(end) => {
            is_source(path)
                || ["class", "dll", "dylib", "exe", "so"]
                    .iter()
                    .any(|known| end == *known)
        }
    }
}

/// A pattern may match the whole of a path, or its last part.
pub fn matches(patterns: &[Pattern], path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    patterns
        .iter()
        .any(|pattern| pattern.matches_path(path) || pattern.matches(&name))
}

/// Whether the file has a name that a program's first file usually has.
pub fn is_entry_point(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    stem.eq_ignore_ascii_case("bot") || stem.eq_ignore_ascii_case("main")
}

pub fn is_notebook(path: &Path) -> bool {
    extension(path) == "ipynb"
}

pub fn refuse_notebook(path: &Path) -> Result<()> {
    anyhow::ensure!(
        !is_notebook(path),
        "{} is a notebook, which cannot play: export it as a script \
         (`jupyter nbconvert --to script`), and use the .py file",
        path.display()
    );
    Ok(())
}

pub fn has_clutter_name(path: &Path) -> bool {
    matches(&CLUTTER, path)
}

/// Whether a folder is marked as a cache, a Python environment or a run.
pub fn is_generated(path: &Path) -> bool {
    let has = |name| path.join(name).exists();
    path.is_dir()
        && (has("CACHEDIR.TAG")
            || has("pyvenv.cfg")
            || has("conda-meta")
            || RunFolder::is_run(path))
}

pub fn is_hidden(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// All that a folder holds, in order.
pub fn listing(folder: &Path) -> Result<impl Iterator<Item = DirEntry>> {
    folder
        .read_dir()
        .with_context(|| format!("cannot read {}", folder.display()))?;
    let walk = WalkDir::new(folder)
        .min_depth(1)
        .max_depth(1)
        .sort_by_file_name();
    Ok(walk.into_iter().flatten())
}

/// What a folder holds, less hidden files and clutter, in order.
pub fn contents(folder: &Path) -> Result<Vec<PathBuf>> {
    let visible = listing(folder)?
        .filter(|entry| !is_hidden(entry))
        .map(DirEntry::into_path);
    Ok(visible
        .filter(|path| !has_clutter_name(path) && !is_generated(path))
        .collect())
}
