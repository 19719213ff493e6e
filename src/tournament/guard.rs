//! Stops a run when a file of one of its bots or generators changes.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::Fixture;
use crate::entrants::Snapshot;
use crate::process::command_line;
use crate::records::RunFile;

/// Two writes that are closer than this may leave a file with the same stamp.
const STAMP_STEP: Duration = Duration::from_millis(20);

/// The least and the most time for which an output must stay as it is while nothing plays.
const REST: [Duration; 2] = [Duration::from_millis(300), Duration::from_secs(3)];

/// A program of a run.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    Bot(String),
    Generator(String),
}

impl std::fmt::Display for Owner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Bot(label) => write!(f, "the bot `{label}`"),
            Self::Generator(name) => write!(f, "the generator `{name}`"),
        }
    }
}

/// The snapshots of a run's programs, which its workers share.
#[derive(Default)]
pub struct Guard {
    snapshots: BTreeMap<Owner, Mutex<Snapshot>>,
    /// Games share this. A worker holds it alone to find out who wrote a file.
    games: RwLock<()>,
    /// The games during which a data file changed.
    doubted: Mutex<Vec<Fixture>>,
}

/// What a game showed of its programs' outputs.
#[derive(Default)]
pub struct Findings {
    pub changed_fingerprint: bool,
    pub warnings: Vec<String>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Guard {
    pub fn insert(&mut self, owner: Owner, snapshot: Snapshot) {
        self.snapshots.insert(owner, Mutex::new(snapshot));
    }

    pub fn remove(&mut self, owner: &Owner) {
        self.snapshots.remove(owner);
    }

    pub fn get(&self, owner: &Owner) -> Option<MutexGuard<'_, Snapshot>> {
        self.snapshots.get(owner).map(lock)
    }

    /// Plays a game, and fails if a file of its `owners` has changed. A data file is an output
    /// instead if the game writes it again in a rehearsal. `play` is told if it is the second try.
    pub fn watch<T>(
        &self,
        (fixture, owners): (Fixture, &[Owner]),
        can_redo: bool,
        mut play: impl FnMut(bool) -> Result<T>,
        mut rehearse: impl FnMut(Fixture) -> Result<()>,
    ) -> Result<(T, Findings)> {
        let (mut findings, mut is_second_try) = (Findings::default(), false);
        let spoilt_games = || -> u64 {
            let snapshots = owners.iter().filter_map(|it| self.get(it));
            snapshots.map(|it| it.spoilt_games).sum()
        };
        let played = loop {
            let shared = self.games.read().unwrap_or_else(PoisonError::into_inner);
            // Its error can wait, as a change is the likelier cause.
            let (spoilt_before, played) = (spoilt_games(), play(is_second_try));
            if self.check(owners, can_redo, true)? {
                lock(&self.doubted).push(fixture);
                drop(shared);
                // Any game in progress may be the writer, so all end first, and join the doubted.
                let _alone = self.games.write().unwrap_or_else(PoisonError::into_inner);
                findings.warnings.extend(self.find_outputs(&mut rehearse)?);
                findings.changed_fingerprint = true;
                self.check(owners, can_redo, false)?;
            }
            if spoilt_games() == spoilt_before || is_second_try {
                break played;
            }
            is_second_try = true;
        };
        for owner in owners {
            if let Some(late) = self.get(owner).and_then(|mut it| it.note_game()) {
                findings.changed_fingerprint = true;
                (findings.warnings).extend(late.map(|name| appeared(owner, &name)));
            }
        }
        Ok((played?, findings))
    }

    /// Fails at a change, or with `may_doubt` says whether there is one that may be an output.
    fn check(&self, owners: &[Owner], can_redo: bool, may_doubt: bool) -> Result<bool> {
        let mut has_doubt = false;
        for owner in owners {
            let changes = self.get(owner).map(|mut snapshot| snapshot.changes());
            for change in changes.into_iter().flatten() {
                has_doubt = may_doubt && change.may_be_output();
                if !has_doubt {
                    let (name, how) = (change.name, change.how);
                    bail!(
                        "{owner} changed during the run: {name} {how}. No game since then counts. {}",
                        advice(owner, can_redo)
                    );
                }
            }
        }
        Ok(has_doubt)
    }

    /// Plays the doubted games again, and gives a warning for each file that they write again.
    fn find_outputs(&self, rehearse: impl FnMut(Fixture) -> Result<()>) -> Result<Vec<String>> {
        let doubted = std::mem::take(&mut *lock(&self.doubted));
        if doubted.is_empty() {
            return Ok(Vec::new());
        }
        let changes = || Vec::from_iter(self.snapshots.values().map(|it| lock(it).changes()));
        let (before, start) = (changes(), Instant::now());
        std::thread::sleep(STAMP_STEP);
        doubted.into_iter().try_for_each(rehearse)?;
        let both = before.into_iter().zip(changes());
        std::thread::sleep((start.elapsed() * 5).clamp(REST[0], REST[1]));
        let mut warnings = Vec::new();
        for ((owner, snapshot), both) in self.snapshots.iter().zip(both) {
            // A generator's deal is remembered, so it cannot start over.
            let outputs = lock(snapshot).explain(both.into(), matches!(owner, Owner::Bot(_)));
            warnings.extend(outputs.iter().take(5).map(|name| {
                format!(
                    "{owner} writes {name} as it plays, so that file is not watched. \
                     It took an extra game to find that out, which `outputs` in a bot.toml saves"
                )
            }));
        }
        Ok(warnings)
    }

    /// At the end of a run, gives a warning for each program that has a new file.
    pub fn note_new_files(&self) -> Vec<String> {
        let note = |(owner, snapshot)| {
            let name = Snapshot::note_new_files(&mut lock(snapshot))?;
            Some(appeared(owner, &name))
        };
        self.snapshots.iter().filter_map(note).collect()
    }

    /// Puts the fingerprints, as they now stand, in `run`.
    pub fn record(&self, run: &mut RunFile) {
        let bots = run
            .bots
            .iter_mut()
            .map(|bot| (Owner::Bot(bot.label.clone()), &mut bot.fingerprint));
        let generators = run
            .generators
            .iter_mut()
            .map(|each| (Owner::Generator(each.name.clone()), &mut each.fingerprint));
        for (owner, fingerprint) in bots.chain(generators) {
            if let Some(snapshot) = self.get(&owner) {
                fingerprint.clone_from(&snapshot.fingerprint);
            }
        }
    }
}

fn advice(owner: &Owner, can_redo: bool) -> String {
    let mut advice = String::from("Undo the change");
    if let Owner::Bot(label) = owner {
        if can_redo {
            let label = command_line::quote(label);
            advice += &format!(", or add --redo {label} to play the new version from the start");
        }
        advice += ". If the bot writes that file itself, list it under `outputs` in its bot.toml";
    }
    advice
}

fn appeared(owner: &Owner, name: &str) -> String {
    format!(
        "{owner}: {name} is new since the run began. If it is an input, the results mix two versions. \
         If it is an output, list it under `outputs` in a bot.toml"
    )
}
