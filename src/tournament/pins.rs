//! Holds each bot and generator of a run to one version.
//!
//! A run's copy cannot change. A file that a command names is read where it lies, so its hash is
//! recorded, and the run stops if that changes.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, bail};

use crate::entrants::copies::{self, Change, Hashes, Listing, Stamp};
use crate::entrants::recipes::Build;
use crate::entrants::{Recipe, files};
use crate::process::{self, command_line};
use crate::records::{Fingerprint, RunFile, Settings};
use crate::text;

/// After this many files, the search of a script's folder enters no more subfolders.
const MAX_SEARCHED: usize = 10_000;

/// The files of one bot or generator.
#[derive(Default)]
pub struct Pins {
    fingerprint: Fingerprint,
    /// The folders that the fingerprint's names may start from.
    homes: Vec<PathBuf>,
    /// Whether the fingerprint lists a whole folder, so that a new file is a change.
    is_whole: bool,
    /// The files that are read where they lie, by name.
    files: BTreeMap<String, (PathBuf, Stamp)>,
    /// Whether those are read only before the first game.
    is_read_once: bool,
    /// For a program that plays where it lies, the folder that may hold more of it.
    beside: Option<PathBuf>,
    /// For a generator, what a sandbox must hide from bots.
    pub secrets: Vec<PathBuf>,
    /// For a bot that plays an earlier copy, how its original now differs.
    pub original_changes: Option<Vec<String>>,
}

impl Pins {
    fn new(mut hashes: Hashes, files: BTreeMap<String, PathBuf>) -> Self {
        let mut pins = Self::default();
        pins.fingerprint.since = Some(timestamp(SystemTime::now()));
        for (name, path) in files {
            pins.secrets.push(path.clone());
            pins.files
                .insert(name.clone(), (path.clone(), copies::stamp(&path)));
            hashes.insert(name, copies::hash(&path));
        }
        pins.fingerprint.files = hashes;
        pins
    }

    pub fn of(recipe: &Recipe, settings: &Settings) -> Self {
        let stored = recipe.workspace.as_ref().map(|workspace| &workspace.stored);
        let hashes = stored.map(|folder| recipe.hashes(&Listing::of(folder)));
        let mut pins = Self::new(hashes.unwrap_or_default(), recipe.pinned_files(settings));
        if let Some(workspace) = &recipe.workspace {
            // A name such as `../weights.txt` leads to its file only from the workspace.
            pins.homes = vec![workspace.stored.clone(), workspace.folder()];
            pins.is_whole = true;
        } else {
            let script = recipe
                .code
                .first()
                .and_then(|script| process::canonicalize(script).ok());
            pins.homes = vec![recipe.working_folder().into()];
            pins.beside = recipe
                .folder
                .clone()
                .or(script.map(|script| script.with_file_name("")));
        }
        pins.is_read_once = recipe.build.is_some() && recipe.folder.is_none();
        if matches!(recipe.build, Some(Build::Course(_))) {
            // A Java class may borrow files that are a bot's own.
            (pins.secrets, pins.is_read_once) = (recipe.own_paths(), true);
        }
        pins
    }

    /// A list of tokens, or a submission that cannot run.
    pub fn of_path(path: &Path) -> Self {
        let file = path
            .is_file()
            .then(|| (command_line::portable_path(path), path.into()));
        let hashes = Listing::of(path).hashes(|name, _| path.is_dir() && !files::is_log(name));
        Self {
            homes: vec![path.into()],
            is_whole: path.is_dir(),
            is_read_once: true,
            ..Self::new(hashes, file.into_iter().collect())
        }
    }

    /// Fails if a pinned file has changed.
    fn check(&self, kind: &str, owner: &str) -> Result<()> {
        for (name, (path, stamp)) in self.files.iter().filter(|_| !self.is_read_once) {
            if copies::stamp(path) != *stamp && copies::hash(path) != self.fingerprint.files[name] {
                let how = if path.exists() {
                    "has changed"
                } else {
                    "is gone"
                };
                bail!(
                    "the {kind} `{owner}` changed during the run: {name} {how}. No game since then counts, so undo the change. \
                     To edit a bot during a run, enter its folder. If it writes that file itself, delete the file before each run, or end its name with .log"
                );
            }
        }
        Ok(())
    }

    /// Says how the files differ from those of the resumed run, and takes over its starting time.
    /// A run of tilejudge 0.1.0 did not record that time, so `saved` stands for it.
    pub fn resume(&mut self, earlier: &Fingerprint, saved: SystemTime) -> Vec<String> {
        self.fingerprint.since = earlier.since.clone().or(Some(timestamp(saved)));
        // What a script names and has made since the start is its output.
        self.files.retain(|name, _| {
            let is_output = earlier.written.contains(name)
                || !self.is_whole && earlier.since.is_some() && !earlier.files.contains_key(name);
            if is_output {
                self.fingerprint.files.remove(name);
            }
            !is_output
        });
        let homes = self.homes.iter().map(PathBuf::as_path);
        let folders = Vec::from_iter(homes.chain([Path::new("")]));
        let mut changes = copies::changes(&earlier.files, &self.fingerprint.files, &folders);
        changes.retain(|name, change| {
            *change != Change::New || self.is_whole && would_list(earlier, name)
        });
        copies::describe(&changes)
    }
}

fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_nanos(time).to_string()
}

/// The pins of a run's bots and generators, by label.
#[derive(Default)]
pub struct RunPins {
    pub bots: BTreeMap<String, Pins>,
    pub generators: BTreeMap<String, Pins>,
    /// The unpinned files in each script's folder when the run was opened.
    beside: BTreeMap<PathBuf, BTreeMap<String, Stamp>>,
}

impl RunPins {
    pub fn record(&self, run: &mut RunFile) {
        for bot in &mut run.bots {
            if let Some(pins) = self.bots.get(&bot.label) {
                bot.fingerprint = pins.fingerprint.clone();
            }
        }
        for generator in &mut run.generators {
            if let Some(pins) = self.generators.get(&generator.name) {
                generator.fingerprint = pins.fingerprint.clone();
            }
        }
    }

    /// Fails if a file that a game of this bot on this generator depended on has changed.
    pub fn check(&self, bot: &str, generator: &str) -> Result<()> {
        self.bots[bot].check("bot", bot)?;
        let pins = self.generators.get(generator);
        pins.map_or(Ok(()), |pins| pins.check("generator", generator))
    }

    /// A line for each script's folder in which unpinned files have changed since the last call.
    /// The first call can go only by their dates.
    pub fn modified(&mut self) -> Vec<String> {
        let (mut folders, mut pinned) = (BTreeMap::new(), HashSet::new());
        for pins in self.bots.values().chain(self.generators.values()) {
            let paths = pins.files.values().map(|(path, _)| path);
            pinned.extend(paths.flat_map(process::canonicalize));
            let since = pins.fingerprint.since.as_deref().unwrap_or_default();
            let since = humantime::parse_rfc3339(since).unwrap_or(SystemTime::UNIX_EPOCH);
            if let Some(folder) = &pins.beside {
                let earliest = folders.entry(folder).or_insert(since);
                *earliest = since.min(*earliest);
            }
        }
        let mut lines = Vec::new();
        for (folder, since) in folders {
            let mut searched = 0;
            let listing = Listing::with(folder, false, |path| {
                searched += 1;
                searched < MAX_SEARCHED || !path.is_dir()
            });
            let now = BTreeMap::from_iter(listing.files().filter_map(|(name, path)| {
                let is_watched =
                    !pinned.contains(path) && !files::is_log(name) && !files::is_cached(name);
                is_watched.then(|| (command_line::portable_path(name), copies::stamp(path)))
            }));
            let before = self.beside.insert(folder.clone(), now.clone());
            let all = BTreeSet::from_iter(before.iter().chain([&now]).flat_map(BTreeMap::keys));
            let mut names = Vec::from_iter(all.into_iter().cloned());
            names.retain(|name| match &before {
                Some(before) => before.get(name) != now.get(name),
                None => now[name].is_some_and(|(_, time)| time > since),
            });
            if !names.is_empty() {
                let (folder, names) = (folder.display(), text::some_of(&names, 20, ", "));
                lines.push(format!(
                    "modified in {folder} since the run began: {names}. If a script there reads one, its results mix two versions"
                ));
            }
        }
        lines
    }
}

/// Whether a fingerprint of a folder would have this file if the folder did.
/// A run of tilejudge 0.1.0 let bots write in their own folders, so only the source there is sure to be listed.
fn would_list(fingerprint: &Fingerprint, name: &str) -> bool {
    let is_own_source = files::is_source(name.as_ref()) && !name.starts_with("../");
    fingerprint.since.is_some() || is_own_source && !fingerprint.written.contains(name)
}

/// A file that shows two fingerprints to be of different versions.
pub fn conflict(one: &Fingerprint, other: &Fingerprint) -> Option<String> {
    let mut changes = copies::changes(&one.files, &other.files, &[]);
    changes.retain(|name, change| {
        *change == Change::Edited || would_list(one, name) && would_list(other, name)
    });
    changes.into_keys().next()
}
