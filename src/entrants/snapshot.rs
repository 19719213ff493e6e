//! Holds a program to one version: the files that it had when the run began, less its outputs.
//!
//! Its outputs are what its build writes, and what `outputs` in its `bot.toml` names.
//! Without that list, they are the files that it makes, and the data files that it writes each
//! time that it plays a game.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Instant;

use same_file::Handle;

use super::Parts;
use super::files::{is_code, is_source};
use super::hashing::{Stamp, hash};
use crate::records::Fingerprint;

/// The most names of a build's data files that `run.json` holds.
const MAX_WRITTEN: usize = 1000;

/// A program that makes more kinds of data file than this names them at random.
const MAX_NEW_KINDS: usize = 5;

/// Looking for new files takes at most one part in this many of a run's time.
const LISTING_SHARE: u32 = 50;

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

/// Whether the referee's stdout or stderr has been sent to this file.
fn is_referees_output(path: &Path) -> bool {
    static OUTPUTS: LazyLock<Vec<Handle>> = LazyLock::new(|| {
        let is_file = |it: &Handle| it.as_file().metadata().is_ok_and(|file| file.is_file());
        let both = [Handle::stdout(), Handle::stderr()].into_iter().flatten();
        both.filter(is_file).collect()
    });
    !OUTPUTS.is_empty() && Handle::from_path(path).is_ok_and(|file| OUTPUTS.contains(&file))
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
    /// The names that are not news.
    listed: BTreeSet<String>,
    /// The data files that have appeared since the run last played.
    unexplained: BTreeSet<String>,
    new_kinds: usize,
    next_listing: Instant,
    has_played: bool,
    /// The data files that changed during its first game, and not in the rehearsal.
    suspected: BTreeSet<String>,
    /// How often a game may have seen other files than those that count.
    pub spoilt_games: u64,
}

/// A file for each game has the game's number in its name.
fn kind_of(name: impl AsRef<str>) -> String {
    name.as_ref().replace(|c: char| c.is_ascii_digit(), "")
}

/// How a file differs from a snapshot.
pub struct Change {
    pub name: String,
    pub how: &'static str,
    /// If the program itself may have written the file: its path and its stamp.
    suspect: Option<(PathBuf, Option<Stamp>)>,
}

impl Change {
    pub fn may_be_output(&self) -> bool {
        self.suspect.is_some()
    }
}

impl Snapshot {
    pub fn take(parts: Parts, is_sandboxed: bool) -> Self {
        let files = look(&parts);
        let (written, own): (Vec<_>, Vec<_>) =
            (files.iter()).partition(|(_, file)| is_referees_output(&file.path));
        let fingerprint = Fingerprint {
            files: (own.into_iter())
                .map(|(name, file)| (name.clone(), hash(&file.path)))
                .collect(),
            written: written.into_iter().map(|(name, _)| name.clone()).collect(),
            program: None,
            is_complete: Some(parts.sources.iter().any(|source| source.is_dir())),
        };
        Self {
            is_strict: is_sandboxed || parts.outputs.is_some(),
            parts,
            files,
            program: None,
            fingerprint,
            listed: BTreeSet::new(),
            next_listing: Instant::now(),
            unexplained: BTreeSet::new(),
            new_kinds: 0,
            has_played: false,
            suspected: BTreeSet::new(),
            spoilt_games: 0,
        }
    }

    /// Takes over an earlier run's fingerprint, and says how the files differ from it.
    pub fn resume(&mut self, earlier: &Fingerprint) -> Vec<String> {
        let (mut earlier, now) = (earlier.clone(), &self.fingerprint);
        let is_excluded = |place: &Path| place.file_name().is_some() && self.parts.excludes(place);
        earlier.files.retain(|name, _| {
            now.files.contains_key(name)
                || !now.written.contains(name) && !Path::new(name).ancestors().any(is_excluded)
        });
        earlier.written.extend(now.written.iter().cloned());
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
        if earlier.is_complete.is_some() && !self.is_strict {
            let kinds = BTreeSet::from_iter(earlier.written.iter().map(kind_of));
            let is_new = |name: &&String| {
                !earlier.files.contains_key(*name) && !kinds.contains(&kind_of(name))
            };
            self.unexplained = now.files.keys().filter(is_new).cloned().collect();
        }
        earlier.is_complete.get_or_insert(false);
        self.has_played = true;
        self.fingerprint = earlier;
        changes
    }

    /// Takes what has changed since the snapshot for the work of the build. A source file that was
    /// there before stays watched, as its author may have saved it meanwhile. Names those files.
    pub fn note_build(&mut self) -> Vec<String> {
        let mut rewritten = Vec::new();
        let now = look(&self.parts);
        let Fingerprint {
            files,
            written,
            is_complete,
            ..
        } = &mut self.fingerprint;
        for (name, file) in self.files.iter().chain(&now) {
            if self.files.get(name) == now.get(name) {
                continue;
            } else if let Some(known) = files.get_mut(name)
                && is_source(&file.path)
                && now.contains_key(name)
            {
                let before = std::mem::replace(known, hash(&file.path));
                rewritten.extend((before != *known).then(|| name.clone()));
            } else if files.remove(name).is_some() || file.is_code || written.len() < MAX_WRITTEN {
                written.insert(name.clone());
            } else {
                *is_complete = Some(false);
            }
        }
        self.files = now;
        rewritten
    }

    /// Watches the author's files, the code that was built from them, and the program that is started.
    /// Says whether a build has made another program than the one that played before.
    pub fn start_watching(&mut self, program: Option<&Path>) -> bool {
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
        self.listed = self.parts.list().into_keys().collect();
        self.listed.retain(|name| !self.unexplained.contains(name));
        let home = &self.parts.home;
        let built = program
            .filter(|it| home.is_absolute() && it.starts_with(home))
            .map(hash);
        let before = std::mem::replace(&mut self.fingerprint.program, built.clone());
        before.zip(built).is_some_and(|(before, now)| before != now)
    }

    /// How the files now differ. A new file counts only if the program is strict.
    pub fn changes(&mut self) -> Vec<Change> {
        let change = |name: &str, how, suspect| Change {
            name: name.into(),
            how,
            suspect,
        };
        let mut changes = Vec::new();
        for (name, file) in &mut self.files {
            let (known_hash, stamp) = (self.fingerprint.files.get(name), file.stamp);
            let how = file.change(known_hash);
            self.spoilt_games += u64::from(file.stamp != stamp && is_source(&file.path));
            if let Some(how) = how {
                let may_be_output = !(self.is_strict || file.is_code && known_hash.is_some());
                let suspect = may_be_output.then(|| (file.path.clone(), Stamp::of(&file.path)));
                changes.push(change(name, how, suspect));
            }
        }
        if let Some(program) = &mut self.program
            && let Some(how) = program.change(None)
        {
            changes.push(change(&program.path.to_string_lossy(), how, None));
        }
        if self.is_strict && Instant::now() >= self.next_listing {
            let new = self.new_files();
            changes.extend(new.iter().map(|name| change(name, "is new", None)));
        }
        changes
    }

    fn new_files(&mut self) -> Vec<String> {
        let start = Instant::now();
        let mut new = Vec::from_iter(self.parts.list().into_keys());
        new.retain(|name| !self.listed.contains(name));
        // A strict program's new file stops every game, not just the one that finds it.
        if new.is_empty() || !self.is_strict {
            self.next_listing = start + start.elapsed() * LISTING_SHARE;
        }
        new
    }

    /// Explains the changes that there were `before` a rehearsal, given those `after` it, which was a
    /// while ago. Names the files that are outputs. With `can_start_over`, a file that changed before
    /// any game counted is the version that plays.
    pub fn explain(
        &mut self,
        [before, after]: [Vec<Change>; 2],
        can_start_over: bool,
    ) -> Vec<String> {
        let stamps = |changes: Vec<Change>| {
            BTreeMap::from_iter(
                changes
                    .into_iter()
                    .filter_map(|it| Some((it.name, it.suspect?))),
            )
        };
        let (before, mut outputs) = (stamps(before), Vec::new());
        let Fingerprint { files, written, .. } = &mut self.fingerprint;
        for (name, (path, stamp)) in stamps(after) {
            // Someone else wrote a file that has changed while nothing played.
            let Some((_, earlier)) = before.get(&name).filter(|_| Stamp::of(&path) == stamp) else {
                continue;
            };
            if *earlier != stamp || self.suspected.contains(&name) {
                outputs.push(name);
            } else if can_start_over && !self.has_played {
                self.spoilt_games += 1;
                if stamp.is_some() {
                    files
                        .entry(name.clone())
                        .and_modify(|known| *known = hash(&path));
                    self.files.insert(name.clone(), Seen::at(path));
                } else {
                    files.remove(&name);
                    self.files.remove(&name);
                }
                self.suspected.insert(name);
            }
        }
        let kinds = BTreeSet::from_iter(outputs.iter().map(kind_of));
        self.files.retain(|name, _| {
            let is_output = kinds.contains(&kind_of(name));
            if is_output && files.remove(name).is_some() {
                written.insert(name.clone());
            }
            !is_output
        });
        outputs
    }

    /// After a game, takes any new files for the program's own. Gives `None` if there are none,
    /// and otherwise one that it did not make at once, which someone else may have put there.
    pub fn note_game(&mut self) -> Option<Option<String>> {
        let is_late = std::mem::replace(&mut self.has_played, true);
        let is_due = !self.is_strict && Instant::now() >= self.next_listing;
        let name = is_due.then(|| self.note_new_files())??;
        Some(is_late.then_some(name))
    }

    /// Takes new files for the outputs of a program that is not strict. Gives one of a new kind.
    pub fn note_new_files(&mut self) -> Option<String> {
        let mut new = self.new_files();
        if self.is_strict || new.is_empty() {
            return new.pop();
        }
        let written = &mut self.fingerprint.written;
        let (mut kinds, mut news) = (BTreeSet::from_iter(written.iter().map(kind_of)), None);
        for name in new {
            if is_source(name.as_ref())
                || self.new_kinds < MAX_NEW_KINDS && kinds.insert(kind_of(&name))
            {
                self.new_kinds += 1;
                written.insert(name.clone());
                news = Some(name.clone());
            }
            self.listed.insert(name);
        }
        self.fingerprint.is_complete = Some(false);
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
