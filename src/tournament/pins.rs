//! Holds each bot and generator of a run to one version.
//!
//! A run's copy cannot change. A file that a command names is read where it lies, so its hash is
//! recorded, and the run stops if that changes.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, bail};

use super::{Fixture, GameRunner};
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
    pub fingerprint: Fingerprint,
    /// The folder that the fingerprint's names start from.
    home: PathBuf,
    is_copy: bool,
    /// The files that are read where they lie.
    files: BTreeMap<String, (PathBuf, Stamp)>,
    /// What a sandbox must hide from bots, if it is a generator.
    pub paths: Vec<PathBuf>,
    /// Whether the pinned files are read only before the first game.
    is_read_once: bool,
    /// For a program that plays where it lies, the folder that may hold more of it.
    folder: Option<PathBuf>,
}

impl Pins {
    fn new(files: BTreeMap<String, PathBuf>, mut hashes: Hashes) -> Self {
        let since = humantime::format_rfc3339_nanos(SystemTime::now()).to_string();
        let pin = |(name, path): (String, PathBuf)| {
            let stamp = copies::stamp(&path);
            hashes.insert(name.clone(), copies::hash(&path));
            (name, (path, stamp))
        };
        Self {
            files: files.into_iter().map(pin).collect(),
            fingerprint: Fingerprint {
                files: hashes,
                since: Some(since),
                ..Fingerprint::default()
            },
            ..Self::default()
        }
    }

    pub fn of(recipe: &Recipe, settings: &Settings) -> Self {
        let stored = recipe.workspace.as_ref().map(|it| &it.stored);
        let hashes = stored.map(|folder| recipe.hashes(&Listing::of(folder)));
        let script = recipe
            .code
            .first()
            .and_then(|it| process::canonicalize(it).ok());
        let beside = script.and_then(|script| Some(script.parent()?.to_owned()));
        let files = recipe.pinned_files(settings);
        let is_java = matches!(recipe.build, Some(Build::Course(_)));
        Self {
            // A Java class may borrow files that are a bot's own.
            paths: if is_java {
                recipe.own_paths()
            } else {
                files.values().cloned().collect()
            },
            home: stored.map_or(recipe.working_folder(), |it| it).into(),
            is_copy: stored.is_some(),
            is_read_once: is_java || recipe.build.is_some() && recipe.folder.is_none(),
            folder: recipe
                .folder
                .clone()
                .or(beside)
                .filter(|_| stored.is_none()),
            ..Self::new(files, hashes.unwrap_or_default())
        }
    }

    /// A list of tokens, or a submission that cannot run.
    pub fn of_path(path: &Path) -> Self {
        let file = path
            .is_file()
            .then(|| (command_line::portable_path(path), path.into()));
        let hashes = Listing::of(path).hashes(|name, _| path.is_dir() && !files::is_log(name));
        Self {
            paths: vec![path.into()],
            home: path.into(),
            is_copy: path.is_dir(),
            is_read_once: true,
            ..Self::new(file.into_iter().collect(), hashes)
        }
    }

    /// Fails if a pinned file has changed.
    fn check(&self, kind: &str, owner: &str) -> Result<()> {
        for (name, (path, stamp)) in self.files.iter().filter(|_| !self.is_read_once) {
            let now = copies::stamp(path);
            if now != *stamp && copies::hash(path) != self.fingerprint.files[name] {
                bail!(
                    "the {kind} `{owner}` changed during the run: {name} {}. No game since then counts, so undo the change. \
                     A bot that is a folder can be edited at any time, as a run plays a copy of it",
                    if now.is_some() {
                        "has changed"
                    } else {
                        "is gone"
                    }
                );
            }
        }
        Ok(())
    }

    /// Says how the files differ from those of the resumed run, and takes over its starting time.
    /// A run of tilejudge 0.1.0 did not record that time, so `saved` stands for it.
    pub fn resume(&mut self, earlier: &Fingerprint, saved: SystemTime) -> Vec<Change> {
        let folders = [&self.home, Path::new("")];
        let mut changes = copies::changes(&earlier.files, &self.fingerprint.files, &folders);
        changes.retain(|it| !it.is_new() || self.is_copy && counts_as_new(&it.name, earlier));
        let saved = || humantime::format_rfc3339_nanos(saved).to_string();
        self.fingerprint.since = Some(earlier.since.clone().unwrap_or_else(saved));
        changes
    }
}

/// The pins of a run's bots and generators, each in the order of the run's own list.
pub struct RunPins {
    pub bots: Vec<Pins>,
    pub generators: Vec<Pins>,
    pub opened: SystemTime,
}

impl RunPins {
    pub fn record(&self, run: &mut RunFile) {
        let bots = run
            .bots
            .iter_mut()
            .map(|it| &mut it.fingerprint)
            .zip(&self.bots);
        let generators = run.generators.iter_mut().map(|it| &mut it.fingerprint);
        for (fingerprint, pins) in bots.chain(generators.zip(&self.generators)) {
            fingerprint.clone_from(&pins.fingerprint);
        }
    }

    /// Fails if a file that this game depended on has changed.
    pub fn check(&self, runner: &GameRunner, fixture: Fixture) -> Result<()> {
        self.bots[fixture.bot].check("bot", &runner.entrants[fixture.bot].label)?;
        let generator = runner.sources[fixture.generator].name();
        self.generators[fixture.generator].check("generator", generator)
    }

    /// Warns of the unpinned files beside scripts that were modified after they were pinned, and after `after`.
    pub fn modified_beside(&self, after: SystemTime) -> Vec<String> {
        let (mut folders, mut pinned) = (BTreeMap::new(), HashSet::new());
        for pins in self.bots.iter().chain(&self.generators) {
            pinned.extend(
                pins.files
                    .values()
                    .flat_map(|it| process::canonicalize(&it.0)),
            );
            let since = pins
                .fingerprint
                .since
                .iter()
                .flat_map(|it| humantime::parse_rfc3339(it));
            if let Some(folder) = &pins.folder {
                let since = since.fold(after, SystemTime::max);
                let earliest = folders.entry(folder).or_insert(since);
                *earliest = since.min(*earliest);
            }
        }
        let warning = |(folder, since): (&PathBuf, SystemTime)| {
            let mut searched = 0;
            let listing = Listing::with(folder, false, |path| {
                searched += 1;
                searched < MAX_SEARCHED || !path.is_dir()
            });
            let modified = listing.files().filter(|(name, path)| {
                let is_modified = copies::stamp(path).is_some_and(|(_, time)| time > since);
                is_modified && !pinned.contains(*path) && !files::is_log(name)
            });
            let names = Vec::from_iter(modified.map(|(name, _)| command_line::portable_path(name)));
            (!names.is_empty()).then(|| {
            format!(
                "modified in {} since the run began: {}. If a script there reads one, its results mix two versions",
                folder.display(),
                text::some_of(&names, 20, ", ")
            )
        })
        };
        folders.into_iter().filter_map(warning).collect()
    }
}

/// A run of tilejudge 0.1.0 let bots write in their own folders, so only new source counts against it.
fn counts_as_new(name: &str, earlier: &Fingerprint) -> bool {
    earlier.since.is_some() || files::is_source(name.as_ref()) && !earlier.written.contains(name)
}

/// A file that shows two fingerprints to be of different versions.
pub fn conflict<'a>(one: &'a Fingerprint, other: &'a Fingerprint) -> Option<&'a String> {
    let differing = |ours: &'a Fingerprint, theirs: &Fingerprint| {
        let differs = |(name, hash): &(&String, &String)| match theirs.files.get(*name) {
            Some(their_hash) => their_hash != *hash,
            None => counts_as_new(name, theirs) && counts_as_new(name, ours),
        };
        ours.files.iter().find(differs).map(|(name, _)| name)
    };
    differing(one, other).or_else(|| differing(other, one))
}
