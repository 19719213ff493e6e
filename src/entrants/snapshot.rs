//! Holds a program to one version: the files that it had when the run began, less its outputs.
//!
//! Its outputs are what its build writes, and what `outputs` in its `bot.toml` names.
//! Without that list, they are the data files that its first game writes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::files::{Parts, is_code, is_source};
use super::hashing::{Stamp, hash};
use crate::records::Fingerprint;

/// The most names of a build's data files that `run.json` holds.
const MAX_WRITTEN: usize = 1000;

/// A file, as it was last seen.
#[derive(PartialEq)]
struct Seen {
    path: PathBuf,
    stamp: Option<Stamp>,
    is_code: bool,
}

impl Seen {
    fn at(path: PathBuf) -> Self {
        Self {
            stamp: Stamp::of(&path),
            is_code: is_code(&path),
            path,
        }
    }

    /// Says how the file has changed, if it has. With its hash, one that was only touched has not.
    fn change(&mut self, known_hash: Option<&String>) -> Option<&'static str> {
        let Some(now) = Stamp::of(&self.path) else {
            return Some("is gone");
        };
        let is_same = match known_hash {
            Some(known) => self.stamp == Some(now) || *known == hash(&self.path),
            None => self
                .stamp
                .is_some_and(|then| then.size_and_time == now.size_and_time),
        };
        if is_same {
            self.stamp = Some(now);
        }
        (!is_same).then_some("has changed")
    }
}

fn look(parts: &Parts) -> BTreeMap<String, Seen> {
    parts
        .list()
        .into_iter()
        .map(|(name, path)| (name, Seen::at(path)))
        .collect()
}

/// A program's files, by name.
pub struct Snapshot {
    parts: Parts,
    files: BTreeMap<String, Seen>,
    /// The file that is started, which may lie in a cache or outside the bot.
    program: Option<Seen>,
    pub fingerprint: Fingerprint,
    /// Its games write only what `outputs` names, or are in a sandbox.
    is_strict: bool,
    /// It is not strict, and has yet to play a game to its end.
    is_on_first_game: bool,
}

impl Snapshot {
    pub fn take(parts: Parts, is_sandboxed: bool) -> Self {
        let files = look(&parts);
        let fingerprint = Fingerprint {
            files: files
                .iter()
                .map(|(name, file)| (name.clone(), hash(&file.path)))
                .collect(),
            written: BTreeSet::new(),
            is_complete: Some(parts.sources.iter().any(|source| source.is_dir())),
        };
        let is_strict = is_sandboxed || parts.outputs.is_some();
        Self {
            parts,
            files,
            program: None,
            fingerprint,
            is_strict,
            is_on_first_game: !is_strict,
        }
    }

    /// Takes over an earlier run's fingerprint, and says how the files differ from it.
    pub fn resume(&mut self, earlier: &Fingerprint) -> Vec<String> {
        let (mut earlier, now) = (earlier.clone(), &self.fingerprint);
        let is_excluded = |place: &Path| place.file_name().is_some() && self.parts.excludes(place);
        earlier.files.retain(|name, _| {
            now.files.contains_key(name) || !Path::new(name).ancestors().any(is_excluded)
        });
        let changes = earlier
            .files
            .iter()
            .filter_map(|(name, hash)| match now.files.get(name) {
                None => Some(format!("{name} is gone")),
                Some(new) => (new != hash).then(|| format!("{name} has changed")),
            });
        let changes = changes
            .chain(added(&earlier, now).map(|name| format!("{name} is new")))
            .collect();
        // The first release did not list every module.
        let mut sources = now.files.clone();
        sources.retain(|name, _| is_source(name.as_ref()) && !earlier.written.contains(name));
        earlier.files.append(&mut sources);
        earlier.is_complete.get_or_insert(false);
        self.fingerprint = earlier;
        changes
    }

    /// Takes what has changed since the snapshot for the work of the build.
    pub fn note_build(&mut self) {
        let now = look(&self.parts);
        let Fingerprint {
            files,
            written,
            is_complete,
        } = &mut self.fingerprint;
        for (name, file) in self.files.iter().chain(&now) {
            // A build may touch a source without making it.
            let is_same_source =
                || is_source(&file.path) && files.get(name) == Some(&hash(&file.path));
            if self.files.get(name) == now.get(name) || is_same_source() {
                continue;
            } else if files.remove(name).is_some() || file.is_code || written.len() < MAX_WRITTEN {
                written.insert(name.clone());
            } else {
                *is_complete = Some(false);
            }
        }
        self.files = now;
    }

    /// Watches the author's files, the code that was built from them, and the program that is started.
    pub fn start_watching(&mut self, program: Option<&Path>) {
        let Fingerprint { files, written, .. } = &self.fingerprint;
        self.files.retain(|name, file| {
            files.contains_key(name) || file.is_code && written.contains(name)
        });
        // Another label of the same folder may have built them again.
        for (_, file) in self
            .files
            .iter_mut()
            .filter(|(name, _)| written.contains(*name))
        {
            file.stamp = Stamp::of(&file.path);
        }
        self.program = program.map(|program| Seen::at(program.to_owned()));
    }

    /// Says which file has changed, if one has.
    pub fn change(&mut self) -> Option<String> {
        let changed = self.files.iter_mut().find_map(|(name, file)| {
            let known_hash = self.fingerprint.files.get(name);
            if self.is_on_first_game && !(file.is_code && known_hash.is_some()) {
                return None;
            }
            Some(format!("{name} {}", file.change(known_hash)?))
        });
        changed.or_else(|| {
            let program = self.program.as_mut()?;
            program
                .change(None)
                .map(|how| format!("{} {how}", program.path.display()))
        })
    }

    /// After a first game, takes the data files that have changed for outputs. Gives those that
    /// had passed for the author's, or `None` if the fingerprint is as it was.
    pub fn note_game(&mut self, is_fault: bool) -> Option<Vec<String>> {
        if !self.is_on_first_game {
            return None;
        }
        // A fault may have come before the bot wrote anything.
        self.is_on_first_game = is_fault;
        let Fingerprint { files, written, .. } = &mut self.fingerprint;
        let mut outputs = Vec::new();
        self.files.retain(|name, file| {
            let is_kept =
                file.is_code && files.contains_key(name) || Stamp::of(&file.path) == file.stamp;
            if !is_kept && files.remove(name).is_some() {
                written.insert(name.clone());
                outputs.push(name.clone());
            }
            is_kept
        });
        (self.note_new_file().is_some() || !outputs.is_empty()).then_some(outputs)
    }

    /// Takes new files for the program's own. Once there is one, no new data file counts, and only
    /// new source needs to be listed. Gives a file that changed the fingerprint, if any did.
    pub fn note_new_file(&mut self) -> Option<String> {
        if self.is_strict {
            return None;
        }
        let Fingerprint {
            files,
            written,
            is_complete,
        } = &mut self.fingerprint;
        let mut news = None;
        for name in self
            .parts
            .list()
            .into_keys()
            .filter(|name| !files.contains_key(name))
        {
            if !written.contains(&name) && (is_source(name.as_ref()) || *is_complete == Some(true))
            {
                *is_complete = Some(false);
                written.insert(name.clone());
                news = Some(name);
            }
        }
        news
    }
}

/// The files that only `other` has, and that are not outputs.
fn added<'a>(one: &'a Fingerprint, other: &'a Fingerprint) -> impl Iterator<Item = &'a String> {
    let counts = |name: &str| match (one.is_complete, other.is_complete) {
        (Some(true), Some(true)) => true,
        (None, Some(_)) => false,
        _ => is_source(name.as_ref()),
    };
    // A build that makes `bot.exe` on Windows makes `bot` elsewhere.
    let is_known = |name: &str| {
        let bare = name.trim_end_matches(".exe");
        one.files.contains_key(name)
            || one.written.contains(bare)
            || one.written.contains(&format!("{bare}.exe"))
    };
    other
        .files
        .keys()
        .filter(move |name| !is_known(name) && counts(name))
}

/// A file that shows two fingerprints to be of different versions.
pub fn conflict<'a>(one: &'a Fingerprint, other: &'a Fingerprint) -> Option<&'a String> {
    let differs = |name: &&String| {
        other
            .files
            .get(*name)
            .is_some_and(|hash| *hash != one.files[*name])
    };
    let mut names = one
        .files
        .keys()
        .filter(differs)
        .chain(added(one, other))
        .chain(added(other, one));
    names.next()
}
