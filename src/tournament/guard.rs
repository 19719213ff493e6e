//! Stops a run when a file of one of its bots or generators changes.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, bail};

use crate::entrants::Snapshot;
use crate::process::command_line;
use crate::records::RunFile;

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
pub struct Guard(BTreeMap<Owner, Mutex<Snapshot>>);

impl Guard {
    pub fn insert(&mut self, owner: Owner, snapshot: Snapshot) {
        self.0.insert(owner, Mutex::new(snapshot));
    }

    pub fn remove(&mut self, owner: &Owner) {
        self.0.remove(owner);
    }

    pub fn get(&self, owner: &Owner) -> Option<MutexGuard<'_, Snapshot>> {
        Some(
            self.0
                .get(owner)?
                .lock()
                .unwrap_or_else(PoisonError::into_inner),
        )
    }

    /// Fails if a file has changed. A game counts only if this passes before it and after it.
    pub fn check(&self, owner: &Owner, can_redo: bool) -> Result<()> {
        let Some(change) = self.get(owner).and_then(|mut snapshot| snapshot.change()) else {
            return Ok(());
        };
        let mut advice = String::from("Undo the change");
        if let Owner::Bot(label) = owner {
            if can_redo {
                let label = command_line::quote(label);
                advice +=
                    &format!(", or add --redo {label} to play the new version from the start");
            }
            advice +=
                ". If the bot writes that file itself, list it under `outputs` in its bot.toml";
        }
        bail!("{owner} changed during the run: {change}. No game since then counts. {advice}")
    }

    /// Learns what a first game wrote. If that is news, gives a warning for each file that was there before.
    pub fn note_game(&self, owner: &Owner, is_fault: bool) -> Option<Vec<String>> {
        let outputs = self.get(owner)?.note_game(is_fault)?;
        Some(
            outputs
                .iter()
                .take(5)
                .map(|name| taken_for_output(owner, name))
                .collect(),
        )
    }

    /// At the end of a run, gives a warning for each program that has only now made a file.
    pub fn note_new_files(&self) -> Vec<String> {
        let note = |owner| Some(taken_for_output(owner, &self.get(owner)?.note_new_file()?));
        self.0.keys().filter_map(note).collect()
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

fn taken_for_output(owner: &Owner, name: &str) -> String {
    format!(
        "{owner}: {name} was written while it played, so it is taken for its output and not watched. \
         If it is an input, the results may mix two versions. `outputs` in a bot.toml says which it is"
    )
}
