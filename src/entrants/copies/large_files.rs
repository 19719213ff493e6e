//! Stores a large file once: later copies with the same bytes are hard links to it.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use crate::process;

pub const LARGE_BYTES: u64 = crate::text::MIB;

/// The large files of stored copies, by size.
pub struct LargeFiles(HashMap<u64, Vec<PathBuf>>);

impl LargeFiles {
    /// Looks in the runs and versions under `results/`, and in the runs that lie in the working folder or beside `run`.
    pub fn find(run: &Path) -> Self {
        let beside = glob::Pattern::escape(&run.with_file_name("").to_string_lossy());
        let beside = format!("{beside}*/bots");
        let patterns = [
            &beside,
            "*/bots",
            "results/*/bots",
            "results/versions/*/*/files",
        ];
        let mut files = HashMap::<_, Vec<_>>::new();
        for folder in patterns
            .into_iter()
            .flat_map(glob::glob)
            .flatten()
            .flatten()
        {
            // A folder named `bots` that is not a run's holds files that may be edited.
            let has = |name| folder.with_file_name(name).exists();
            if !has("run.json") && !has("version.json") {
                continue;
            }
            for entry in WalkDir::new(folder).into_iter().flatten() {
                let size = entry.metadata().map_or(0, |file| file.len());
                if entry.file_type().is_file() && size >= LARGE_BYTES {
                    files.entry(size).or_default().push(entry.into_path());
                }
            }
        }
        Self(files)
    }

    pub fn store(&mut self, from: &Path, to: &Path) -> Result<()> {
        let same_size = self.0.entry(from.metadata()?.len()).or_default();
        fs::create_dir_all(to.with_file_name(""))?;
        let is_linked = |other: &PathBuf| is_same(from, other) && fs::hard_link(other, to).is_ok();
        if !same_size.iter().rev().any(is_linked) {
            process::copy_file(from, to)?;
            same_size.push(to.into());
        }
        Ok(())
    }
}

/// Whether two files have the same bytes, and both or neither can be run.
pub fn is_same(one: &Path, other: &Path) -> bool {
    let next_chunk = |file: &File| {
        let mut chunk = Vec::with_capacity(1 << 16);
        file.take(1 << 16).read_to_end(&mut chunk).map(|_| chunk)
    };
    let compare = || -> io::Result<bool> {
        let (one, other) = (File::open(one)?, File::open(other)?);
        loop {
            let chunk = next_chunk(&one)?;
            if chunk != next_chunk(&other)? {
                return Ok(false);
            } else if chunk.is_empty() {
                return Ok(process::is_executable(&one.metadata()?)
                    == process::is_executable(&other.metadata()?));
            }
        }
    };
    compare().unwrap_or(false)
}
