//! Tells a change that an author made to a program from files that its build or its games wrote.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::files::{is_clutter, is_source};
use crate::process;
use crate::records::Fingerprint;

/// Beyond this, written files are known by their times alone, so that `run.json` stays small.
const MAX_WRITTEN: usize = 1000;
/// Of a larger file, this much and its size are hashed.
const MAX_HASHED_BYTES: u64 = 1 << 30;

/// Source, or a program with no extension.
fn is_code(path: &Path) -> bool {
    let is_executable = || {
        path.metadata()
            .is_ok_and(|metadata| process::is_executable(&metadata))
    };
    is_source(path) || path.extension().is_none() && is_executable()
}

/// Whether a data file is of a kind that the program writes, as when it has played elsewhere since.
fn looks_written(name: &str, fingerprint: &Fingerprint) -> bool {
    let pattern = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let own = pattern(name);
    let is_numbered_like = |known: &String| pattern(known) == own;
    name.ends_with(".log")
        || name.ends_with(".tmp")
        || fingerprint.written.iter().any(is_numbered_like)
}

/// A file of the author's in which two fingerprints differ. Data that just one has may be output.
pub fn conflict<'a>(one: &'a Fingerprint, other: &'a Fingerprint) -> Option<&'a str> {
    let first_of = |own: &'a Fingerprint, rival: &Fingerprint| {
        let mut files = own.files.iter();
        files.find(|(name, hash)| match rival.files.get(*name) {
            Some(theirs) => theirs != *hash,
            None => is_source(name.as_ref()) && !rival.written.contains(*name),
        })
    };
    let (name, _) = first_of(one, other).or_else(|| first_of(other, one))?;
    Some(name)
}

/// A program's files at one moment, by names that do not depend on where it lies.
pub struct Survey {
    sources: Vec<PathBuf>,
    files: BTreeMap<String, (PathBuf, Option<SystemTime>)>,
}

impl Survey {
    pub fn take(sources: &[PathBuf]) -> Self {
        let mut survey = Self {
            sources: sources.to_vec(),
            files: BTreeMap::new(),
        };
        for source in sources {
            let walk = WalkDir::new(source).into_iter();
            for entry in walk
                .filter_entry(|entry| entry.depth() == 0 || !is_clutter(entry.path()))
                .flatten()
            {
                let inner = entry
                    .path()
                    .strip_prefix(source)
                    .ok()
                    .filter(|_| entry.depth() > 0);
                survey.add_file(entry.path(), inner.unwrap_or(source));
            }
        }
        survey
    }

    fn add_file(&mut self, path: &Path, name: &Path) {
        if let Some(metadata) = path.metadata().ok().filter(fs::Metadata::is_file) {
            self.files.insert(
                name.to_string_lossy().into(),
                (path.to_owned(), metadata.modified().ok()),
            );
        }
    }

    /// Takes every file for the author's.
    pub fn fingerprint(&self) -> Fingerprint {
        let files = self
            .files
            .iter()
            .map(|(name, (path, _))| (name.clone(), hash(path)));
        Fingerprint {
            files: files.collect(),
            ..Fingerprint::default()
        }
    }

    /// Marks what has been written since this survey as not the author's, and surveys again.
    /// Only a build may have written code that was there before.
    pub fn settle(&mut self, fingerprint: &mut Fingerprint, was_build: bool) {
        let now = Self::take(&self.sources);
        for (name, (path, _)) in self.files.iter().chain(&now.files) {
            let is_still_authors = || match fingerprint.files.get(name) {
                None => false,
                // A build may touch a source without making it.
                Some(known) if was_build => is_source(path) && *known == hash(path),
                Some(_) => is_code(path),
            };
            if self.files.get(name) != now.files.get(name) && !is_still_authors() {
                fingerprint.mark_written(name, MAX_WRITTEN);
            }
        }
        *self = now;
    }

    /// Says how the author's files differ from `fingerprint`. A file other than code that was
    /// last touched before `active_until` is the program's own, and is marked so.
    pub fn changes(&self, fingerprint: &mut Fingerprint, active_until: SystemTime) -> Vec<String> {
        let mut differences = Vec::new();
        for (name, (path, _)) in &self.files {
            match fingerprint.files.get(name) {
                None if fingerprint.written.contains(name) => {}
                None => differences.push((name.clone(), path.clone(), "is new")),
                Some(known) if *known == hash(path) => {}
                Some(_) => differences.push((name.clone(), path.clone(), "has changed")),
            }
        }
        let folder = self.sources.iter().find(|source| source.is_dir());
        for name in fingerprint
            .files
            .keys()
            .filter(|name| !self.files.contains_key(*name))
        {
            let path = folder.map_or_else(|| Path::new(".").join(name), |folder| folder.join(name));
            differences.push((name.clone(), path, "is gone"));
        }
        differences.retain(|(name, path, _)| {
            let is_own = !is_code(path) && touched(path) <= active_until;
            if is_own {
                fingerprint.mark_written(name, MAX_WRITTEN);
            }
            !is_own
        });
        let is_output =
            |name: &str, path: &Path| !is_code(path) && looks_written(name, fingerprint);
        let changes = differences
            .iter()
            .filter(|(name, path, _)| !is_output(name, path));
        changes
            .map(|(name, _, how)| format!("{name} {how}"))
            .collect()
    }
}

/// When the file, or failing that its folder, last changed.
fn touched(path: &Path) -> SystemTime {
    let metadata = path.ancestors().find_map(|path| path.metadata().ok());
    metadata.map_or_else(SystemTime::now, |metadata| process::changed_at(&metadata))
}

fn hash(path: &Path) -> String {
    let digest = File::open(path).and_then(|file| {
        let (size, mut hasher, mut chunk) =
            (file.metadata()?.len(), Sha256::new(), vec![0; 1 << 16]);
        let mut file = file.take(size.min(MAX_HASHED_BYTES));
        while let count @ 1.. = file.read(&mut chunk)? {
            hasher.update(&chunk[..count]);
        }
        if size > MAX_HASHED_BYTES {
            hasher.update(size.to_le_bytes());
        }
        Ok(hasher.finalize())
    });
    digest.map_or("unreadable".into(), |digest| {
        digest.iter().map(|byte| format!("{byte:02x}")).collect()
    })
}
