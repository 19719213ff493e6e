//! Continues a run, if nothing that decides its results has changed.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, bail};
use log::warn;

use super::draft::GAME;
use super::pins::RunPins;
use super::request::generator_label;
use super::{audit, bot_copies, finding, student_generators};
use crate::deals::Seeds;
use crate::entrants::{Catalogue, Entrant, Entry, recipes};
use crate::process;
use crate::process::command_line::{self, quote};
use crate::records::{
    self, BUILT_IN_PREFIX, BotRecord, ClassRecord, Command, GameResult, GeneratorRecord,
    ResultsWriter, RunFile, RunFolder, Status,
};
use crate::text;

/// A run as it was left.
pub struct EarlierRun {
    folder: RunFolder,
    pub run: RunFile,
    pub seeds: Seeds,
    pub results: Vec<GameResult>,
    /// The labels of the bots and generators to play again.
    pub redo: Vec<String>,
    /// The originals that were found in the run's earlier working folder.
    relocated: HashSet<String>,
}

/// Whether `command` can go on with a run. `tournament` also goes on with a merge.
fn resumes(command: Command, run: &RunFile) -> bool {
    command != Command::Play && command == run.command
        || (command, run.command) == (Command::Tournament, Command::Report)
}

impl EarlierRun {
    /// Whether `path` holds a run that `command` can go on with.
    pub fn can_resume(path: &Path, command: Command) -> bool {
        records::read_run_file(path).is_ok_and(|run| resumes(command, &run))
    }

    /// Claims the run in `path`. There is none if a kill came before it had begun.
    pub fn open(path: &Path, command: Command, redo: &[String]) -> Result<Option<Self>> {
        let shown = path.display();
        if !RunFolder::holds_run(path) {
            if !redo.is_empty() {
                bail!("{shown} holds no run, so there is nothing to --redo");
            }
            return Ok(None);
        }
        let folder = RunFolder::lock(path)?;
        let (mut run, results) = audit::read_run(path)?;
        if !resumes(command, &run) {
            bail!(
                "{shown} was made by `{}`, so `{command}` cannot resume it",
                run.command
            );
        }
        let relocated = find_originals(&mut run, path);
        let mut redo = redo.to_vec();
        if redo.iter().any(|label| label == GAME)
            && run.bot(GAME).is_none()
            && let Some(game) = &mut run.game_folder
        {
            // The original is then taken again, as after a failure.
            game.has_failed = true;
            redo.retain(|label| label != GAME);
        }
        Ok(Some(Self {
            seeds: audit::seeds_of(&run)?,
            folder,
            run,
            results,
            redo,
            relocated,
        }))
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// The earlier record of a bot that plays on, and is not redone.
    pub(super) fn continued(&self, bot: &BotRecord) -> Option<&BotRecord> {
        let known = self.run.bot(&bot.label)?;
        (known.has_same_command(bot) && !self.redo.contains(&bot.label)).then_some(known)
    }

    /// The earlier record of a generator that is not redone.
    pub(super) fn continued_generator(&self, name: &str) -> Option<&GeneratorRecord> {
        let is_redone = self.redo.contains(&generator_label(name));
        self.run.generator(name).filter(|_| !is_redone)
    }

    /// Whether one of the run's bots plays on from the run's copy, and so needs no original.
    pub fn has_copy(&self, bot: &BotRecord) -> bool {
        bot_copies::copy_of(self.path(), bot).is_some() && !self.redo.contains(&bot.label)
    }

    /// Enters again a bot that `--bot` named when the run began.
    pub fn enter_again(&self, bot: &BotRecord, catalogue: &Catalogue) -> Result<Entry> {
        if self.has_copy(bot) {
            return Ok(Entry::copied(bot));
        }
        let elsewhere = bot
            .copy
            .as_ref()
            .filter(|it| self.relocated.contains(&it.original));
        let Some(copy) = elsewhere.filter(|_| bot_copies::copy_of(self.path(), bot).is_some())
        else {
            return Entry::from_record(bot, catalogue);
        };
        let recipe = recipes::for_path(copy.original.as_ref(), &copy.args, catalogue.game)?;
        Ok(Entry::new(
            bot.label.clone(),
            &bot.command,
            bot.submission,
            Ok(recipe),
        ))
    }

    /// Reads a `--bot`. If it names the folder of one of the run's copies, that copy plays, though the
    /// folder may be gone or have another `name` by now.
    pub fn parse_bot(&self, spec: &str, catalogue: &Catalogue) -> Result<Entry> {
        let is_meant = |bot: &&BotRecord| finding::names(spec, bot) && self.has_copy(bot);
        let mut copies = self.run.bots.iter().filter(is_meant);
        match Entry::parse(spec, catalogue) {
            Ok(entry)
                if self.continued(&entry.record).is_none() && !spec.contains(BUILT_IN_PREFIX) =>
            {
                // A copy that was given a label is another entrant than the bare folder.
                let unlabelled = copies.find(|bot| Path::new(&bot.command).ends_with(&bot.label));
                Ok(unlabelled.map_or(entry, Entry::copied))
            }
            parsed => parsed.or_else(|error| copies.next().map(Entry::copied).ok_or(error)),
        }
    }

    /// Refuses every change that would make old and new results unfit to stand together.
    /// Warns of bots that play the run's copy, and whose originals differ.
    pub(super) fn reconcile(&self, run: &mut RunFile, pins: &mut RunPins) -> Result<()> {
        let saved = fs::metadata(self.path().join("run.json")).and_then(|file| file.modified());
        let saved = saved.unwrap_or(SystemTime::now());
        let mut refused = self.changed_settings(run);
        for generator in &run.generators {
            let name = &generator.name;
            let Some(known) = self.continued_generator(name) else {
                continue;
            };
            refused.extend(generator.other_command(known));
            if let Some(pins) = pins.generators.get_mut(name) {
                for change in pins.resume(&known.fingerprint, saved) {
                    refused.push(format!("the generator `{name}`: {change}"));
                }
            }
        }

        let (mut outdated, mut resubmitted) = (Vec::new(), Vec::new());
        let has_played: HashSet<&str> = self.results.iter().map(|result| &*result.bot).collect();
        // Both are in the order of the labels.
        for (bot, (label, pins)) in run.bots.iter().zip(&mut pins.bots) {
            let Some(known) = self.run.bot(label).filter(|_| !self.redo.contains(label)) else {
                continue;
            };
            // With no result to stand beside, any version will do.
            let has_results = has_played.contains(&**label);
            let mut changes = match (has_results, known.has_same_command(bot)) {
                (false, _) => Vec::new(),
                (true, true) => pins.resume(&known.fingerprint, saved),
                (true, false) => vec![format!(
                    "it was `{}`, and is now `{}`",
                    known.command, bot.command
                )],
            };
            // If the run's copy is sound, a change to the original is only worth a warning.
            let mut list = &mut refused;
            if changes.is_empty()
                && let Some(of_original) = &pins.original_changes
            {
                (changes, list) = (of_original.clone(), &mut outdated);
            } else if !has_results {
                continue;
            }
            if keep_submission(&self.run.class, &mut run.class, label) && changes.is_empty() {
                changes.push("it was submitted again".into());
            }
            if !changes.is_empty() {
                let mut line = format!("the bot `{label}`: {}", text::some_of(&changes, 5, ", "));
                let is_gone = bot.submission && !Path::new(&bot.command).exists();
                if run.command == Command::Tournament && !is_gone {
                    line += &format!(" (to play it anew, add --redo {})", quote(label));
                }
                list.push(line);
                resubmitted.extend((bot.submission && !is_gone).then_some(label));
            }
        }

        let (path, remedy) = (self.path().display(), self.remedy(run, &resubmitted));
        if !refused.is_empty() {
            let list = [refused, outdated].concat().join("\n  - ");
            bail!(
                "cannot resume {path}; undo these changes, or use a new --out:\n  - {list}{remedy}"
            );
        } else if !outdated.is_empty() {
            let list = outdated.join("\n  - ");
            warn!(
                "{path} plays its own copy of each bot, and the originals now differ:\n  - {list}{remedy}"
            );
        }
        Ok(())
    }

    /// Refuses to score as failed a bot that has run before. It is unchanged, so the cause is not its own.
    pub(super) fn check_still_runs(&self, entrants: &[Entrant]) -> Result<()> {
        let launched = self
            .results
            .iter()
            .filter(|game| game.status != Status::LaunchFailed);
        let launched = HashSet::<&str>::from_iter(launched.map(|game| &*game.bot));
        for Entrant { label, built } in entrants {
            if let Err(failure) = built
                && launched.contains(&**label)
                && !self.redo.contains(&label.to_string())
            {
                bail!(
                    "`{label}` has played in this run, and now cannot: {failure}\nMend that, or add --redo {} to score it anew",
                    quote(label)
                );
            }
        }
        Ok(())
    }

    fn changed_settings(&self, run: &RunFile) -> Vec<String> {
        let (old, mut changes) = (&self.run, Vec::new());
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
            let problem = "a shard's bots, generators and seeds cannot change, as its share would";
            changes.push(problem.into());
        }
        changes
    }

    /// Gives the command that continues as `run` was asked to, and plays these submissions again too.
    fn remedy(&self, run: &RunFile, resubmitted: &[&String]) -> String {
        if resubmitted.is_empty() {
            return String::new();
        }
        let mut command = String::from("tilejudge tournament --resume");
        let mut add = |flag: &str, value: &String| {
            let joint = if value.starts_with('-') { '=' } else { ' ' };
            command += &format!(" --{flag}{joint}{}", quote(value));
        };
        add("out", &self.path().to_string_lossy().into());
        if run.bots_from != self.run.bots_from {
            run.bots_from
                .iter()
                .for_each(|class| add("bots-from", class));
        }
        for label in run.class.dropped.difference(&self.run.class.dropped) {
            add("drop", label);
        }
        for label in self.redo.iter().chain(resubmitted.iter().copied()) {
            add("redo", label);
        }
        let count = text::count(resubmitted.len(), "submission");
        format!("\n{count} changed. To play just them again:\n  {command}")
    }

    /// Removes any torn row, and the games of bots and generators that are redone or dropped.
    /// Records `run`, with whatever it leaves out.
    pub(super) fn continue_as(
        mut self,
        run: &mut RunFile,
    ) -> Result<(RunFolder, Vec<GameResult>, ResultsWriter)> {
        run.absorb(&self.run);
        student_generators::locate(run, self.path());
        let dropped = &run.class.dropped;
        run.bots.retain(|bot| !dropped.contains(&bot.label));
        run.generators
            .retain(|generator| !dropped.contains(&generator_label(&generator.name)));
        let is_out = |label: String| dropped.contains(&label) || self.redo.contains(&label);
        let is_removed = |result: &mut GameResult| {
            is_out(result.bot.to_string()) || is_out(generator_label(&result.generator))
        };
        let removed = Vec::from_iter(self.results.extract_if(.., is_removed));
        // The rows go first: after a kill in between, old results never pass for the new bot's.
        let writer = self.folder.write_results(run, &self.results)?;
        self.folder.write_run_file(run)?;
        for result in removed.iter().filter(|result| !result.log.is_empty()) {
            let _ = fs::remove_file(self.path().join(&result.log));
            let _ = fs::remove_file(self.path().join(records::stderr_path(&result.log)));
        }
        Ok((self.folder, self.results, writer))
    }
}

/// Lets a run be resumed from another working folder, and gives the originals that lie in the old one.
/// They are taken from there if they are not here, or if the run has stayed there.
fn find_originals(run: &mut RunFile, folder: &Path) -> HashSet<String> {
    let there = PathBuf::from(&run.working_folder);
    let (here, mut relocated) = (std::env::current_dir().unwrap_or_default(), HashSet::new());
    if here == there {
        return relocated;
    }
    let is_unmoved = process::canonicalize(folder).is_ok_and(|it| it.starts_with(&there))
        && !here.starts_with(&there);
    let mut paths = Vec::from_iter(run.bots_from.iter_mut().chain(&mut run.generators_from));
    paths.extend(run.game_folder.as_mut().map(|game| &mut game.original));
    for bot in &mut run.bots {
        paths.extend(bot.copy.as_mut().map(|copy| &mut copy.original));
        paths.extend(bot.submission.then_some(&mut bot.command));
    }
    for path in paths {
        let is_here = !is_unmoved && *path != "." && Path::new(path).exists();
        let whole: PathBuf = there.join(&path).components().collect();
        if !is_here && whole.exists() && Path::new(path).is_relative() {
            *path = command_line::portable_path(&whole);
            relocated.insert(path.clone());
        }
    }
    relocated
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
