//! Which entries of an archive are read, and the limits on them.

use std::collections::HashSet;
use std::io::Read;

use anyhow::{Context, Result, ensure};

use super::files::{File, Files, folders_above};
use crate::entrants::files::{is_clutter, is_log};
use crate::records;
use crate::text::{self, MIB};

/// For one attempt, over all its files and all that its archives hold.
pub const MAX_BYTES: u64 = 256 * MIB;
const MAX_FILES: usize = 10_000;
const MAX_NOTES: usize = 4;
const MAX_PATH_DEPTH: usize = 32;
const MAX_PATH_BYTES: usize = 1024;
const MAX_NAME_BYTES: usize = 255;

/// Whether this is the name of something that systems, editors and tools leave beside the work.
pub fn is_junk(name: &str) -> bool {
    is_clutter(name.as_ref()) && !is_log(name.as_ref())
        || [".vs", "venv", "conda-meta", "CMakeFiles"].contains(&name)
        || name.starts_with("cmake-build-")
        || name.starts_with("tempCodeRunnerFile.")
}

/// Gives a test for the paths of a listing that are the student's own: not junk, and not in an
/// environment, a build cache, a run or a kept version.
pub fn own_paths(paths: &[String]) -> impl Fn(&str) -> bool + use<> {
    const ENVIRONMENT: &str = "bin/ Scripts/ lib/ Lib/ Library/ lib64/ include/ Include/ share/";
    let mut generated = HashSet::new();
    let all: HashSet<&String> = paths.iter().collect();
    for path in paths {
        let conda = path.split_once("conda-meta/").map(|(folder, _)| folder);
        if let Some(folder) = path.strip_suffix("pyvenv.cfg").or(conda) {
            // The student's own files may lie beside these.
            generated.extend(ENVIRONMENT.split(' ').map(|name| format!("{folder}{name}")));
            generated.extend(["pyvenv.cfg", "lib64"].map(|name| format!("{folder}{name}")));
        } else if let Some(folder) = path.strip_suffix("/CACHEDIR.TAG") {
            generated.insert(format!("{folder}/"));
        } else if let Some(run) = path.strip_suffix("run.json")
            && all.contains(&format!("{run}results.csv"))
        {
            // A run holds old copies of the student's bot, and may hold thousands of logs.
            generated.extend([format!("{run}bots/"), format!("{run}games/")]);
        } else if let Some((above, _)) = path.split_once("results/versions/") {
            generated.insert(format!("{above}results/versions/"));
        }
    }
    move |path| {
        let mut places = folders_above(path).chain([path]);
        !places.any(|place| generated.contains(place)) && !path.split('/').any(is_junk)
    }
}

/// One entry of an archive or a folder, before it is read.
pub struct Entry<'a> {
    pub size: u64,
    /// False for a link, a device or a pipe.
    pub is_regular: bool,
    pub is_executable: bool,
    pub content: Box<dyn Read + 'a>,
}

/// Reads one attempt's files within the limits, and notes what it leaves out.
#[derive(Default)]
pub struct Intake {
    bytes: u64,
    files: usize,
    pub notes: Vec<String>,
}

impl Intake {
    /// Adds an entry to `files` under a safe path, unless it is left out.
    pub fn read(&mut self, path: &str, entry: Entry, files: &mut Files) -> Result<()> {
        let parts = Vec::from_iter(path.split('/').filter(|part| !["", "."].contains(part)));
        if path.ends_with('/') || parts.is_empty() {
            return Ok(());
        }
        let shown = text::excerpt(path.as_bytes(), 60);
        // Windows drops the dots and spaces at the end of a name.
        let is_upward = |part: &&str| part.trim_matches(['.', ' ']).is_empty();
        if path.starts_with('/') || path.get(1..3) == Some(":/") || parts.iter().any(is_upward) {
            return self.leave_out(&shown, "whose path leads outside the folder");
        } else if !entry.is_regular {
            return self.leave_out(&shown, "a link or special file");
        }
        ensure!(
            parts.len() <= MAX_PATH_DEPTH,
            "{shown} is over the limit of {MAX_PATH_DEPTH} folders deep"
        );
        ensure!(
            path.len() <= MAX_PATH_BYTES && parts.iter().all(|part| part.len() <= MAX_NAME_BYTES),
            "the name {shown} is too long"
        );
        self.count(entry.size)?;
        let mut bytes = Vec::new();
        let read = entry.content.take(entry.size + 1).read_to_end(&mut bytes);
        let size = read.with_context(|| format!("{shown} is damaged"))?;
        ensure!(
            size as u64 == entry.size,
            "{shown} is damaged: its size is not the one stated"
        );
        let file = File {
            // Course systems drop the permissions of a file that is uploaded alone.
            is_executable: entry.is_executable || bytes.starts_with(b"#!"),
            bytes: bytes.into(),
        };
        let is_reserved = |letter: char| text::is_unsafe(letter) || records::is_reserved(letter);
        files.insert(parts.join("/").replace(is_reserved, "_"), file);
        Ok(())
    }

    fn leave_out(&mut self, name: &str, reason: &str) -> Result<()> {
        if self.notes.len() < MAX_NOTES {
            self.notes.push(format!("left out {name}, {reason}"));
        }
        Ok(())
    }

    fn count(&mut self, size: u64) -> Result<()> {
        self.bytes = self.bytes.saturating_add(size);
        self.files += 1;
        let advice = "send only the bot's own files";
        ensure!(
            self.bytes <= MAX_BYTES,
            "the submission is over the limit of {} MiB, unpacked: {advice}",
            MAX_BYTES / MIB
        );
        ensure!(
            self.files <= MAX_FILES,
            "the submission is over the limit of {MAX_FILES} files: {advice}"
        );
        Ok(())
    }
}
