//! Continues a run, if nothing that decides its results has changed.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, bail};

use super::audit;
use super::guard::{Guard, Owner};
use crate::deals::Seeds;
use crate::process::command_line;
use crate::records::{self, Command, GameResult, ResultsWriter, RunFile, RunFolder};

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
        Ok(Some(Self {
            seeds: audit::seeds_of(&run)?,
            folder,
            run,
            results,
            redo,
        }))
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// How many have been played.
    pub fn games(&self) -> usize {
        self.results.len()
    }

    /// Names every change that would make old and new results unfit to stand together.
    /// The snapshots of programs that play on take over their old fingerprints.
    pub(super) fn reconcile(&mut self, run: &RunFile, guard: &Guard) -> Result<()> {
        let old = &self.run;
        let (mut changes, mut resubmitted) = (Vec::new(), Vec::new());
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
        for known in &old.generators {
            let owner = Owner::Generator(known.name.clone());
            let files = guard
                .get(&owner)
                .map(|mut snapshot| snapshot.resume(&known.fingerprint));
            changes.extend(
                files
                    .iter()
                    .flatten()
                    .map(|change| format!("{owner}: {change}")),
            );
        }
        let has_played: HashSet<&str> = self.results.iter().map(|result| &*result.bot).collect();
        for bot in &run.bots {
            let known = old.bots.iter().find(|known| known.label == bot.label);
            let (Some(known), Some(mut snapshot)) =
                (known, guard.get(&Owner::Bot(bot.label.clone())))
            else {
                continue;
            };
            // With no result to stand beside, any version will do.
            if self.redo.contains(&bot.label) || !has_played.contains(&*bot.label) {
                continue;
            }
            let mut differences = snapshot.resume(&known.fingerprint);
            if !known.has_same_command(bot) {
                differences = vec![format!(
                    "it was `{}`, and is now `{}`",
                    known.command, bot.command
                )];
            }
            // A new import counts even if all its changes look like the bot's own outputs.
            let [was, now] = [old, run].map(|run| run.class.imports.get(&bot.label));
            if differences.is_empty() && was.is_some() && was != now {
                differences.push("it was submitted again".into());
            }
            differences.truncate(5);
            if !differences.is_empty() {
                let (label, redo) = (&bot.label, command_line::quote(&bot.label));
                let differences = differences.join(", ");
                resubmitted.extend(bot.submission.then(|| label.clone()));
                let advice = match run.command {
                    Command::Tournament => format!(" (to play it anew, add --redo {redo})"),
                    _ => String::new(),
                };
                changes.push(format!("the bot `{label}`: {differences}{advice}"));
            }
        }
        if let Some(label) = self
            .redo
            .iter()
            .find(|label| run.bots.iter().all(|bot| bot.label != **label))
        {
            let labels: Vec<&str> = run.bots.iter().map(|bot| bot.label.as_str()).collect();
            return Err(crate::text::unknown("--redo label", label, &labels));
        }
        if !changes.is_empty() {
            let (path, list) = (self.folder.path().display(), changes.join("\n  - "));
            if resubmitted.len() < changes.len() {
                bail!("cannot resume {path}; undo these changes, or use a new --out:\n  - {list}");
            }
            bail!(
                "cannot resume {path}, as {} changed:\n  - {list}\nTo play just them again:\n  {}",
                crate::text::count(resubmitted.len(), "submission"),
                self.redo_command(run, &resubmitted)
            );
        }
        Ok(())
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

    /// Removes the games of bots that are redone or dropped and any torn row, and records `run` with whatever it leaves out.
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
        let is_redone = |result: &mut GameResult| {
            dropped.contains(&*result.bot) || redo.iter().any(|label| **label == *result.bot)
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
