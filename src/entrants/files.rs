//! Kinds of file, and the one list of what a copy of a bot leaves out.

use std::fs::{File, Metadata};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use glob::Pattern;
use rand::RngExt;
use rand::rand_core::UnwrapErr;
use rand::rngs::SysRng;
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

use crate::records::RunFolder;
use crate::text;

/// In a default manifest's commands, this stands for the folder that the compiler writes.
pub const OUTPUT_FOLDER: &str = "{output}";

const SOURCE_EXTENSIONS: &[&str] = &[
    "py", "pyw", "js", "mjs", "cjs", "ts", "jar", "java", "kt", "scala", "c", "cc", "cpp", "cxx",
    "h", "hpp", "rs", "go", "cs", "hs", "ml", "rb", "pl", "php", "lua", "jl", "sh", "toml",
];

/// What editors, systems, tools and tilejudge itself leave in a folder.
static CLUTTER: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    patterns(
        "__pycache__ .*_cache .tox .nox .gradle .ipynb_checkpoints .idea .vscode *~ .*.sw? \
         __MACOSX ._* .DS_Store Thumbs.db desktop.ini .nfs* .tilejudge-*",
    )
});

/// These are copied, as a bot may read one, but a change to one does not make another bot.
static LOGS: LazyLock<Vec<Pattern>> =
    LazyLock::new(|| patterns("*.log *.tmp nohup.out slurm-*.out"));

/// The start of the name of each temporary folder of this process, and of no other.
pub fn temporary_prefix() -> String {
    static ID: LazyLock<u64> = LazyLock::new(|| UnwrapErr(SysRng).random());
    format!(".tilejudge-{:x}-", *ID)
}

/// A folder that no copy of a bot includes, even if the temporary folder lies in the bot's.
pub fn temporary_folder() -> Result<TempDir> {
    TempDir::with_prefix(temporary_prefix())
        .context("the temporary folder cannot be written: set TMPDIR to one that can")
}

fn patterns(list: &str) -> Vec<Pattern> {
    list.split(' ').flat_map(Pattern::new).collect()
}

/// Why a file or folder is no part of a bot's source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LeftOut {
    /// Installed packages or a repository's history. A copy links to the original.
    Environment,
    /// A build tool's cache, such as Cargo's `target`.
    BuildCache,
    /// A `results` folder that holds only runs and versions. A copy gets an empty one.
    Results,
    Clutter,
}

pub fn left_out(path: &Path) -> Option<LeftOut> {
    let has = |name| path.join(name).exists();
    if matches(&CLUTTER, path) {
        Some(LeftOut::Clutter)
    } else if !path.is_dir() {
        None
    } else if has_environment_name(path) || has("pyvenv.cfg") || has("conda-meta") {
        Some(LeftOut::Environment)
    } else if has("CACHEDIR.TAG") {
        Some(LeftOut::BuildCache)
    } else if path.ends_with("results") && contents(path).is_ok_and(|all| all.is_empty()) {
        Some(LeftOut::Results)
    } else {
        (path.ends_with("results/versions") || RunFolder::is_run(path)).then_some(LeftOut::Clutter)
    }
}

/// Whether a name in a class's folder is that of a backup, a log or a tool's folder.
pub fn is_clutter(path: &Path) -> bool {
    matches(&CLUTTER, path)
        || is_log(path)
        || has_environment_name(path)
        || path.ends_with(".cache")
}

fn has_environment_name(path: &Path) -> bool {
    [".git", ".venv", "node_modules"]
        .iter()
        .any(|name| path.ends_with(name))
}

pub fn is_log(path: &Path) -> bool {
    matches(&LOGS, path)
}

/// Whether a path from a bot's folder lies in a `.cache`. Like a log, that is copied but not compared.
pub fn is_cached(name: &Path) -> bool {
    name.iter().any(|part| part == ".cache")
}

/// In lower case, as Windows and macOS ignore its case. Empty if there is none.
pub fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

/// A file's name, without its folder or its extension.
pub fn stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default();
    stem.to_string_lossy().into()
}

pub fn is_source(path: &Path) -> bool {
    SOURCE_EXTENSIONS.contains(&&*extension(path))
}

pub fn is_header(path: &Path) -> bool {
    matches!(&*extension(path), "h" | "hh" | "hpp" | "hxx" | "inc")
}

/// The headers that a lone C or C++ file may include. A link, or one in a subfolder, may be someone else's.
pub fn headers_in(folder: &Path) -> Vec<PathBuf> {
    let entries = listing(folder).into_iter().flatten();
    let headers = entries.filter(|entry| entry.file_type().is_file() && is_header(entry.path()));
    headers.map(DirEntry::into_path).collect()
}

/// A byte that is not UTF-8 becomes U+FFFD, so that an old comment does not stop a build.
pub fn read_source(file: &Path) -> Result<String> {
    let bytes = text::read_bytes(file, text::MAX_INPUT_BYTES)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Whether a file is of a kind that compilers write.
pub fn is_build_product(path: &Path) -> bool {
    let is_binary_program = |file: Metadata| {
        let mut head = [0; 2];
        let read = File::open(path).and_then(|mut file| file.read_exact(&mut head));
        crate::process::is_executable(&file) && read.is_ok() && head != *b"#!"
    };
    match &*extension(path) {
        "" => path.is_file() && path.metadata().is_ok_and(is_binary_program),
        "o" | "obj" | "a" | "class" | "dll" | "dylib" | "exe" | "so" => true,
        _ => path.ends_with("Cargo.lock"),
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
    matches!(&*stem(path).to_lowercase(), "bot" | "main")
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
        .filter(|path| left_out(path).is_none() && !is_log(path))
        .collect())
}
