//! Who is in a tournament of a class: each student once, and nobody who was dropped.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use log::warn;

use super::{import, imported, submissions};
use crate::entrants::{Catalogue, Entry};
use crate::process::command_line;
use crate::records::{BotRecord, ClassRecord, RunFile, Student};
use crate::text;
use crate::tournament::Request;

/// Adds the submissions of the request's classes to its bots, and applies `--redo` and `--drop`.
pub fn enter(
    request: &mut Request,
    catalogue: &Catalogue,
    redo: &[String],
    drop: &[String],
) -> Result<()> {
    // A submission of which the run has a copy plays on, even if it or its whole class is gone.
    let earlier = request.earlier.as_ref();
    let old_bots = earlier.map_or(Vec::new(), |earlier| earlier.run.bots.clone());
    let (mut present, mut copied) = (Vec::new(), Vec::new());
    for class in request.run.bots_from.iter().map(PathBuf::from) {
        let is_copied = |bot: &&BotRecord| {
            let is_in_class = bot.submission && Path::new(&bot.command).parent() == Some(&class);
            is_in_class && earlier.is_some_and(|earlier| earlier.has_copy(bot))
        };
        let copies = Vec::from_iter(old_bots.iter().filter(is_copied));
        if class.exists() || copies.is_empty() {
            present.push(class.clone());
        }
        copied.extend(copies);
        request.secrets.push(class);
    }
    let class = &mut request.run.class;
    // A student who is played again takes the class's present name, team and late mark.
    class.imports.retain(|label, _| !redo.contains(label));
    request
        .bots
        .extend(submissions(&present, catalogue, class)?);
    request.drop_and_redo(drop)?;
    check_each_once(&request.bots, &request.run, &old_bots)?;
    let entered = HashSet::<&String>::from_iter(request.bots.iter().map(|bot| &bot.record.label));
    copied.retain(|bot| {
        !entered.contains(&bot.label) && !request.run.class.dropped.contains(&bot.label)
    });
    request.bots.extend(copied.into_iter().map(Entry::copied));
    Ok(())
}

/// The submissions in these folders. `class` learns who they are.
pub fn submissions(
    folders: &[PathBuf],
    catalogue: &Catalogue,
    class: &mut ClassRecord,
) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for folder in folders {
        if let Some(system) = import::system_of(folder) {
            warn!(
                "{} looks like {}, in which one student may have several entries: \
                 run `tilejudge import` on it first",
                folder.display(),
                system.title()
            );
        }
        let members = imported::read(folder)?;
        entries.extend(submissions::enter(folder, catalogue, &members)?);
        let aliases = members
            .iter()
            .map(|it| (it.label.clone(), it.alias.clone()));
        class.adopt_aliases(aliases);
        for member in members {
            // The run keeps its own names, teams and late marks until the student's work changes.
            let (label, version) = (member.label.clone(), member.version().to_owned());
            if class.imports.insert(label.clone(), version.clone()) != Some(version) {
                class.students.insert(label, Student::of(member.people));
            }
        }
    }
    Ok(entries)
}

/// Warns of work that has been imported since the run. With `update`, takes the names, teams and
/// late marks in `imported.csv` for all other work.
pub fn refresh(run: &mut RunFile, update: bool) -> Result<()> {
    let (class, mut changed, mut corrected) = (&mut run.class, Vec::new(), Vec::new());
    for folder in &run.bots_from {
        let members = match imported::read(folder.as_ref()) {
            Ok(none) if update && none.is_empty() => {
                bail!("--update-students: {folder} has no {}", imported::FILE)
            }
            Err(error) if update => return Err(error),
            members => members.unwrap_or_default(),
        };
        for member in members {
            let label = &member.label;
            if class.imports.get(label).map(String::as_str) != Some(member.version()) {
                changed.extend((!class.dropped.contains(label)).then_some(member.label));
            } else if let Some(student) = class.students.get_mut(label) {
                // The same files, sent again for a later round, have a late mark of their own.
                let played = student.people()[0].attempt;
                let now = Student::of(member.people);
                let ids = |it: &Student| Vec::from_iter(it.people().iter().map(|it| it.id.clone()));
                if update && played.is_none_or(|attempt| member.attempt <= attempt) {
                    *student = now;
                } else if (now.late, ids(&now)) != (student.late, ids(student)) {
                    corrected.push(member.label);
                }
            }
        }
    }
    if !corrected.is_empty() {
        let remedy = match update {
            true => "`tournament --redo LABEL`",
            false => "`report --update-students`",
        };
        warn!(
            "the class now has another late mark, id or team for {}: if that is for this round, {remedy} takes it",
            text::some_of(&corrected, 10, ", ")
        );
    }
    if !changed.is_empty() {
        warn!(
            "this run leaves out the work that has since been imported for {}: if that is for this round, \
             `tournament --resume` plays newcomers, and prints the --redo for the rest",
            text::some_of(&changed, 10, ", ")
        );
    }
    Ok(())
}

/// Refuses a run in which one student could stand under two labels.
fn check_each_once(bots: &[Entry], run: &RunFile, earlier: &[BotRecord]) -> Result<()> {
    let present: HashSet<&String> = bots.iter().map(|bot| &bot.record.label).collect();
    let absent: Vec<&BotRecord> = (earlier.iter())
        .filter(|bot| !present.contains(&bot.label) && !run.class.dropped.contains(&bot.label))
        .collect();
    let mut holders = HashMap::new();
    let records = bots.iter().map(|bot| &bot.record);
    for BotRecord { label, .. } in records.clone().chain(absent.iter().copied()) {
        let entrant = run.class.students.get(label);
        for student in entrant.into_iter().flat_map(Student::people) {
            let first = holders.insert(&student.id, label);
            if let Some(first) = first.filter(|first| *first != label) {
                let retired = absent.iter().filter(|bot| bot.submission);
                let drops =
                    retired.map(|bot| format!(" --drop {}", command_line::quote(&bot.label)));
                let remedy = match String::from_iter(drops) {
                    drops if drops.is_empty() => {
                        "import every download into one folder, or --drop one of them".into()
                    }
                    drops => {
                        format!("to take out the labels that the class no longer has, add{drops}")
                    }
                };
                bail!(
                    "`{first}` and `{label}` are both the student with the id {}: {remedy}",
                    student.id
                );
            }
        }
    }

    let was_looked_for = |bot: &&BotRecord| {
        let holds = |class: &String| Path::new(&bot.command).parent() == Some(Path::new(class));
        bot.submission && run.bots_from.iter().any(holds)
    };
    let gone: Vec<_> = (absent.into_iter().filter(was_looked_for))
        .map(|bot| command_line::quote(&bot.label))
        .collect();
    if gone.is_empty() {
        return Ok(());
    }
    let known: HashSet<&String> = earlier.iter().map(|bot| &bot.label).collect();
    let problem = format!("the class no longer has {}", gone.join(", "));
    let remedy = format!(
        "to take them out of the run, add --drop {}",
        gone.join(" --drop ")
    );
    // A newcomer with an id is known to be someone else.
    let is_unknown =
        |label: &&String| !known.contains(label) && !run.class.students.contains_key(*label);
    let submissions = records.filter(|bot| bot.submission);
    if let Some(new) = submissions.map(|bot| &bot.label).find(is_unknown) {
        bail!(
            "{problem}, and `{new}` is new, so one student may be ranked twice: put them back, or, {remedy}"
        );
    }
    warn!("{problem}, whose games are kept: {remedy}");
    Ok(())
}
