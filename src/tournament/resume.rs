//! Continues a run, if nothing that decides its results has changed.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Result, bail};

use super::pins::RunPins;
use super::{audit, bot_copies};
use crate::deals::Seeds;
use crate::entrants::{Catalogue, Entry};
use crate::process::command_line;
use crate::records::{
    self, BotRecord, ClassRecord, Command, GENERATOR_PREFIX, GameResult, ResultsWriter, RunFile,
    RunFolder,
};
use crate::text;

/// A run as it was left.
pub struct EarlierRun {
    folder: RunFolder,
    pub run: RunFile,
    pub seeds: Seeds,
    results: Vec<GameResult>,
    /// The labels of the bots to play again.
    redo: Vec<String>,
}

/// The command that can go on with a run.
fn resuming_command(run: &RunFile) -> Option<Command> {
    match run.command {
        Command::Tournament | Command::Report => Some(Command::Tournament),
        Command::Compare => Some(Command::Compare),
        Command::Play => None,
    }
}

/// If a student has submitted again, gives `now` back the attempt and the late mark that the run's
/// results go with, and says so.
fn keep_submission(old: &ClassRecord, now: &mut ClassRecord, label: &str) -> bool {
    let Some(played) = old.imports.get(label) else {
        return false;
    };
    let is_new = now.imports.insert(label.into(), played.clone()).as_ref() != Some(played);
    if let Some(student) = old.students.get(label).filter(|_| is_new) {
        now.students.insert(label.into(), student.clone());
    }
    is_new
}

impl EarlierRun {
    /// Whether `path` holds a run that `command` can go on with.
    pub fn can_resume(path: &Path, command: Command) -> bool {
        records::read_run_file(path).is_ok_and(|run| resuming_command(&run) == Some(command))
    }

    /// Claims the run in `path`. There is none if a kill came before it had begun.
    pub fn open(path: &Path, command: Command, redo: Vec<String>) -> Result<Option<Self>> {
        if !RunFolder::holds_run(path) {
            if !redo.is_empty() {
                bail!(
                    "{} holds no run, so there is nothing to --redo",
                    path.display()
                );
            }
            return Ok(None);
        }
        let folder = RunFolder::lock(path)?;
        let (run, results) = audit::read_run(path)?;
        if resuming_command(&run) != Some(command) {
            bail!(
                "{} was made by `{}`, so `{command}` cannot resume it",
                path.display(),
                run.command
            );
        }
        let mut earlier = Self {
            seeds: audit::seeds_of(&run)?,
            folder,
            run,
            results,
            redo: Vec::new(),
        };
        earlier.redo = Vec::from_iter(redo.iter().map(|label| earlier.qualify(label)));
        Ok(Some(earlier))
    }

    /// A label of `--drop` or `--redo`, with the prefix if only a generator has it.
    pub fn qualify(&self, label: &str) -> String {
        let run = &self.run;
        let is_bot = run.bot(label).is_some() || run.class.dropped.contains(label);
        let is_generator = run.generator(label).is_some() || run.drops_generator(label);
        match is_generator && !is_bot {
            true => format!("{GENERATOR_PREFIX}{label}"),
            false => label.into(),
        }
    }

    pub(super) fn redoes_generator(&self, label: &str) -> bool {
        self.redo.contains(&format!("{GENERATOR_PREFIX}{label}"))
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub(super) fn results(&self) -> &[GameResult] {
        &self.results
    }

    /// How many have been played.
    pub fn games(&self) -> usize {
        self.results.len()
    }

    /// The earlier record of a bot that plays on, and is not redone.
    pub(super) fn continued(&self, bot: &BotRecord) -> Option<&BotRecord> {
        let known = self.run.bot(&bot.label)?;
        (known.has_same_command(bot) && !self.redo.contains(&bot.label)).then_some(known)
    }

    /// The bots that play on from the run's copies, and so need no original.
    pub fn copied_bots(&self) -> impl Iterator<Item = &BotRecord> {
        let is_copied = |bot: &&BotRecord| bot_copies::copy_of(self.path(), bot).is_some();
        (self.run.bots.iter().filter(is_copied)).filter(|bot| !self.redo.contains(&bot.label))
    }

    /// Enters again a bot that `--bot` named when the run began.
    pub fn enter_again(&self, bot: &BotRecord, catalogue: &Catalogue) -> Result<Entry> {
        match self.copied_bots().any(|copied| copied.label == bot.label) {
            true => Ok(Entry::copied(bot)),
            false => Entry::from_record(bot, catalogue),
        }
    }

    /// Refuses every change that would make old and new results unfit to stand together.
    /// Gives a warning if bots are `outdated`: they play the run's copy, and their originals differ.
    pub(super) fn reconcile(
        &self,
        run: &mut RunFile,
        pins: &mut RunPins,
        mut outdated: HashMap<String, Vec<String>>,
    ) -> Result<Option<String>> {
        let old = &self.run;
        let (mut changes, mut stale, mut resubmitted) = (Vec::new(), Vec::new(), Vec::new());
        if old.game != run.game {
            changes.push(format!(
                "the game was {}, and is now {}",
                old.game, run.game
            ));
        }
        for (setting, was, now) in old.settings.differences(&run.settings) {
            changes.push(format!("{setting} was {was}, and is now {now}"));
        }
        if old.shard != run.shard {
            let [was, now] =
                [old.shard, run.shard].map(|shard| shard.map_or("not given".into(), String::from));
            changes.push(format!("--shard was {was}, and is now {now}"));
        } else if old.shard.is_some() && old.plan() != run.plan() {
            changes.push(
                "a shard's bots, generators and seeds cannot change, as its share would".into(),
            );
        }
        let saved = fs::metadata(self.path().join("run.json")).and_then(|it| it.modified());
        let saved = saved.unwrap_or(SystemTime::now());
        for (generator, pins) in run.generators.iter().zip(&mut pins.generators) {
            if let Some(known) = old
                .generator(&generator.name)
                .filter(|it| !self.redoes_generator(&it.name))
            {
                changes.extend(generator.other_command(known));
                let files = pins.resume(&known.fingerprint, saved);
                changes.extend(
                    files
                        .iter()
                        .map(|it| format!("the generator `{}`: {it}", known.name)),
                );
            }
        }
        let mut is_only_submissions = changes.is_empty();
        let has_played: HashSet<&str> = self.results.iter().map(|result| &*result.bot).collect();
        for (bot, pins) in run.bots.iter().zip(&mut pins.bots) {
            let label = &bot.label;
            let Some(known) = old.bot(label).filter(|_| !self.redo.contains(label)) else {
                continue;
            };
            // With no result to stand beside, any version will do.
            let has_results = has_played.contains(&**label);
            let mut differences = Vec::new();
            if has_results && !known.has_same_command(bot) {
                let (was, now) = (&known.command, &bot.command);
                differences.push(format!("it was `{was}`, and is now `{now}`"));
            } else if has_results {
                let files = pins.resume(&known.fingerprint, saved);
                differences.extend(files.iter().map(ToString::to_string));
            }
            // If the run's copy is sound, a change to the original is only worth a warning.
            let of_original = outdated.remove(label).filter(|_| differences.is_empty());
            let plays_copy = of_original.is_some();
            let list = if plays_copy { &mut stale } else { &mut changes };
            differences.extend(of_original.into_iter().flatten());
            let is_submitted_again =
                (plays_copy || has_results) && keep_submission(&old.class, &mut run.class, label);
            if is_submitted_again && differences.is_empty() {
                differences.push("it was submitted again".into());
            }
            if !differences.is_empty() {
                resubmitted.extend(bot.submission.then(|| label.clone()));
                is_only_submissions &= bot.submission || plays_copy;
                let advice = match run.command {
                    Command::Tournament => format!(
                        " (to play it anew, add --redo {})",
                        command_line::quote(label)
                    ),
                    _ => String::new(),
                };
                list.push(format!(
                    "the bot `{label}`: {}{advice}",
                    text::some_of(&differences, 5, ", ")
                ));
            }
        }
        let is_entered = |label: &str| {
            let generator = label.strip_prefix(GENERATOR_PREFIX).unwrap_or(label);
            run.bot(label).is_some() || run.generator(generator).is_some()
        };
        if let Some(label) = self.redo.iter().find(|label| !is_entered(label)) {
            let labels: Vec<&str> = run.bots.iter().map(|bot| bot.label.as_str()).collect();
            return Err(text::unknown("--redo label", label, &labels));
        }
        let path = self.path().display();
        let remedy = match resubmitted.len() {
            0 => String::new(),
            count => format!(
                "\n{} changed. To play just them again:\n  {}",
                text::count(count, "submission"),
                self.redo_command(run, &resubmitted)
            ),
        };
        let is_refused = !changes.is_empty();
        if !is_only_submissions {
            let list = changes.join("\n  - ");
            bail!("cannot resume {path}; undo these changes, or use a new --out:\n  - {list}");
        }
        let list = [changes, stale].concat().join("\n  - ");
        if is_refused {
            bail!(
                "cannot resume {path}, as it has no copy of some work that has changed:\n  - {list}{remedy}"
            );
        }
        Ok((!list.is_empty()).then(|| {
            format!("{path} plays its own copy of each bot, and the originals now differ:\n  - {list}{remedy}")
        }))
    }

    /// The command that continues as `run` was asked to, and plays these bots again too.
    fn redo_command(&self, run: &RunFile, labels: &[String]) -> String {
        let out = [self.folder.path().to_string_lossy().into_owned()];
        let moved = if run.bots_from == self.run.bots_from {
            &[]
        } else {
            &run.bots_from[..]
        };
        let dropped = Vec::from_iter(
            run.class
                .dropped
                .difference(&self.run.class.dropped)
                .cloned(),
        );
        let mut command = String::from("tilejudge tournament --resume");
        for (flag, values) in [
            ("out", &out[..]),
            ("bots-from", moved),
            ("drop", &dropped),
            ("redo", &self.redo),
            ("redo", labels),
        ] {
            for value in values {
                let joint = if value.starts_with('-') { '=' } else { ' ' };
                command += &format!(" --{flag}{joint}{}", command_line::quote(value));
            }
        }
        command
    }

    /// Removes the games of bots and generators that are redone or dropped and any torn row, and records `run` with whatever it leaves out.
    pub(super) fn continue_as(
        self,
        run: &mut RunFile,
    ) -> Result<(RunFolder, Vec<GameResult>, ResultsWriter)> {
        let Self {
            folder,
            run: old,
            mut results,
            redo,
            ..
        } = self;
        run.absorb(&old);
        let dropped = &run.class.dropped;
        run.bots.retain(|bot| !dropped.contains(&bot.label));
        run.generators
            .retain(|it| !dropped.contains(&format!("{GENERATOR_PREFIX}{}", it.name)));
        let is_out = |label: &str| dropped.contains(label) || redo.iter().any(|it| it == label);
        let is_redone = |result: &mut GameResult| {
            is_out(&result.bot) || is_out(&format!("{GENERATOR_PREFIX}{}", result.generator))
        };
        let redone: Vec<GameResult> = results.extract_if(.., is_redone).collect();
        // The rows go first: after a kill in between, old results never pass for the new bot's.
        let writer = folder.write_results(run, &results)?;
        folder.write_run_file(run)?;
        for result in redone.iter().filter(|result| !result.log.is_empty()) {
            let _ = fs::remove_file(folder.path().join(&result.log));
            let _ = fs::remove_file(folder.path().join(records::stderr_path(&result.log)));
        }
        Ok((folder, results, writer))
    }
}
