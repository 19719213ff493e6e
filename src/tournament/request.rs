//! What a run is asked to play.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use log::info;

use super::{EarlierRun, student_generators};
use crate::deals::{self, Seeds};
use crate::entrants::{BuildOptions, Catalogue, Entry};
use crate::process::{self, command_line::quote};
use crate::records::{GENERATOR_PREFIX, RunFile};
use crate::referee::GameKind;
use crate::text;

/// How many seeds a tournament plays of a game that has no suite.
const DEFAULT_SEEDS: u64 = 20;

pub struct Request {
    pub game: Arc<dyn GameKind>,
    /// Its bots, generators and seeds are filled in from the fields below.
    pub run: RunFile,
    pub bots: Vec<Entry>,
    pub generators: Vec<String>,
    pub seeds: Seeds,
    /// A new folder under `results/`, if not given.
    pub out: Option<PathBuf>,
    pub build: BuildOptions,
    /// More that no sandboxed bot may see.
    pub secrets: Vec<PathBuf>,
    /// The run to continue.
    pub earlier: Option<EarlierRun>,
}

/// The name that a `--generator` will have in results.
pub(super) fn generator_name(spec: &str) -> &str {
    let (label, name) = deals::split_label(spec);
    label.unwrap_or(name)
}

/// What `--drop` and `--redo` call a generator.
pub(super) fn generator_label(name: &str) -> String {
    format!("{GENERATOR_PREFIX}{name}")
}

impl Request {
    /// Reads each `--bot`.
    pub fn parse_bots(&self, specs: &[String], catalogue: &Catalogue) -> Result<Vec<Entry>> {
        let parse = |spec: &String| match &self.earlier {
            Some(earlier) => earlier.parse_bot(spec, catalogue),
            None => Entry::parse(spec, catalogue),
        };
        specs.iter().map(parse).collect()
    }

    /// Hides a file that may hold seeds, now and on every resume.
    pub fn hide_seed_file(&mut self, path: &Path) {
        if let Some(real) = process::canonicalize(path).ok().filter(|it| it.is_file()) {
            self.run.seed_files.insert(real.to_string_lossy().into());
        }
    }

    /// The names that its generators will have in results.
    pub fn generator_names(&self) -> Result<Vec<String>> {
        let given = self.generators.iter();
        let given = given.map(|spec| generator_name(spec).to_owned());
        let students = student_generators::list(self)?.into_keys();
        Ok(given.chain(students).collect())
    }

    /// Gives a tournament the seeds of the run that it resumes, and the default for whatever is still missing.
    pub fn complete_deals(&mut self) -> Result<()> {
        if let Some(earlier) = &self.earlier {
            self.seeds = self.seeds.union(&earlier.seeds);
        }
        let quick = self.game.suites().first();
        let has_seeds = !self.seeds.as_slice().is_empty();
        if self.generators.is_empty() && self.run.generators_from.is_empty() {
            self.generators = match quick.filter(|_| !has_seeds) {
                None => vec![self.game.generators()[0].into()],
                Some(quick) => quick.generators.iter().map(|&name| name.into()).collect(),
            };
        }
        if !has_seeds {
            let usual = match quick {
                Some(quick) => quick.seeds.to_vec(),
                None => (1..=DEFAULT_SEEDS).collect(),
            };
            self.seeds = match self.run.random_seeds {
                true => Seeds::default().filled_at_random(usual.len())?,
                false => Seeds::new(usual),
            };
        }
        Ok(())
    }

    /// Applies `--drop`, and the resumed run's `--redo`, to the bots and generators that are entered.
    pub fn drop_and_redo(&mut self, drop: &[String]) -> Result<()> {
        let mut entered = BTreeSet::from_iter(self.bots.iter().map(|bot| bot.record.label.clone()));
        entered.extend(
            self.generator_names()?
                .iter()
                .map(|name| generator_label(name)),
        );
        let dropped = &mut self.run.class.dropped;
        let mut known = &entered | dropped;
        let mut redo = &mut Vec::new();
        if let Some(earlier) = &mut self.earlier {
            let (bots, generators, _) = earlier.run.plan();
            known.extend(bots.into_iter().map(String::from));
            known.extend(generators.into_iter().map(generator_label));
            redo = &mut earlier.redo;
        }
        // A generator needs its prefix only if a bot has the same label.
        let find = |flag: &str, label: &String, among: &BTreeSet<String>| {
            let meant = known.get(label).or(known.get(&generator_label(label)));
            let meant = meant.filter(|meant| among.contains(*meant));
            let labels = Vec::from_iter(among.iter().map(String::as_str));
            meant
                .cloned()
                .ok_or_else(|| text::unknown(flag, label, &labels))
        };
        for label in &mut *redo {
            *label = find("--redo label", label, &entered)?;
            dropped.remove(label);
        }
        for label in drop {
            let label = find("--drop label", label, &known)?;
            if redo.contains(&label) {
                bail!("`{label}` is given to both --drop and --redo: choose one");
            }
            dropped.insert(label);
        }
        for label in entered.intersection(dropped).map(|label| quote(label)) {
            info!("{label} is dropped; --redo {label} enters it again");
        }
        self.bots.retain(|bot| !dropped.contains(&bot.record.label));
        self.generators
            .retain(|spec| !dropped.contains(&generator_label(generator_name(spec))));
        Ok(())
    }
}
