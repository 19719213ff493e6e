//! Chooses the attempt that counts for one entrant, and writes their folder.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::attempts::Attempts;
use super::entrants::Entrant;
use super::layout::{self, Work};
use super::starter::Starter;
use super::systems::System;
use super::{files, time};
use crate::class::imported::Member;
use crate::entrants::{MANIFEST, recipes};
use crate::games::GAME_NAMES;
use crate::records::{Student, cells};

const MAX_LINE_CHARS: usize = 1000;

/// What became of one entrant.
pub struct Outcome {
    pub member: Member,
    pub change: Change,
    /// Why this may not be their own latest work, run as they meant, and how to settle it.
    pub problems: Vec<String>,
    /// The numbers of all their attempts.
    pub attempts: Vec<usize>,
}

/// How an entrant's folder compares with the earlier import's.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    New,
    Changed,
    Unchanged,
    /// The attempt that counts is not in this download.
    Kept,
}

impl Outcome {
    pub fn status(&self) -> &'static str {
        match (self.attempts.is_empty(), self.problems.is_empty()) {
            (_, false) => "problem",
            (true, _) => "missing",
            _ => "ok",
        }
    }
}

pub struct Class<'a> {
    pub folder: &'a Path,
    pub attempts: &'a Attempts,
    pub starters: &'a [Starter],
    pub due: Option<&'a str>,
    pub is_due_new: bool,
}

impl Class<'_> {
    fn work(&self, number: usize) -> Result<Work> {
        let (attempt, files) = (self.attempts.get(number), self.attempts.files(number)?);
        let mut work = Work::default();
        if let Some(error) = &attempt.error {
            work.problems.push(error.clone());
        } else if attempt.system.is_none() {
            (work.has_entry_point, work.files) = (!files.is_empty(), files);
        } else {
            work = layout::arrange(files, self.starters);
        }
        for note in &attempt.notes {
            // An archive that cannot be opened may hold later work.
            match note.starts_with("cannot open") || work.files.is_empty() {
                true => work.problems.push(note.clone()),
                false => work.notes.push(note.clone()),
            }
        }
        Ok(work)
    }

    /// The latest attempt that has a bot, or else the latest, and any doubt of that choice.
    fn choose(&self, label: &str, ranked: &[usize]) -> Result<(usize, Work, Option<String>)> {
        let name = |number: usize| match &*self.attempts.get(number).version {
            "" => format!("attempt {number}"),
            version => format!("attempt {number} ({version})"),
        };
        let settle = format!("choose with --attempt {label}=N");
        let (latest, work) = (ranked[0], self.work(ranked[0])?);
        if !work.has_entry_point {
            for &number in &ranked[1..] {
                let older = self.work(number)?;
                if older.has_entry_point {
                    let why = work.problems.join("; ");
                    let doubt = format!(
                        "{} plays, as the later {} cannot ({why}): {settle}",
                        name(number),
                        name(latest)
                    );
                    return Ok((number, older, Some(doubt)));
                }
            }
        }
        let digests = [
            self.attempts.get(latest).digest.clone(),
            files::digest(&work.files),
        ];
        let is_rival = |&&other: &&usize| {
            let [new, old] = [latest.max(other), latest.min(other)].map(|it| self.attempts.get(it));
            new.compare(old).is_none() && !digests.contains(&self.attempts.get(other).digest)
        };
        let doubt = ranked.get(1).filter(is_rival).map(|&other| {
            format!(
                "{} plays, but {} may be the later: {settle}",
                name(latest),
                name(other)
            )
        });
        Ok((latest, work, doubt))
    }

    /// Writes an entrant's folder. If their work is the same, it keeps any build and any edits by staff.
    pub fn settle(&self, mut entrant: Entrant) -> Result<Outcome> {
        let before = entrant.member.clone();
        let home = self.folder.join(&before.label);
        let ranked = self.attempts.ranked(&entrant.attempts);
        let (number, mut work, doubt) = match ranked.is_empty() {
            true => (0, Work::default(), None),
            false => self.choose(&before.label, &ranked)?,
        };
        let attempt = (number > 0).then(|| self.attempts.get(number));
        let member = &mut entrant.member;
        let found = match attempt {
            None => "nothing was submitted".into(),
            // The student's feedback gives this as the reason that nothing played.
            Some(_) if work.files.is_empty() => work.problems.join("; "),
            Some(_) => work.notes.join("; "),
        };
        member.found = cells::one_line(&found, MAX_LINE_CHARS);
        member.digest = match attempt {
            Some(old) if old.system.is_none() => old.digest.clone(),
            _ if work.files.is_empty() => String::new(),
            _ => files::digest(&work.files),
        };
        member.attempt = number;
        member.account = attempt.map_or(String::new(), |it| it.senders[0].account.clone());
        let change = match attempt {
            _ if !home.exists() => Change::New,
            _ if member.version() != before.version() => Change::Changed,
            Some(attempt) if attempt.import != self.attempts.imports => Change::Kept,
            _ => Change::Unchanged,
        };
        if [Change::New, Change::Changed].contains(&change) {
            files::replace_folder(&home, &work.files, &self.attempts.folder)?;
        }

        let was_migrated = before.attempt > 0 && self.attempts.get(before.attempt).system.is_none();
        let is_same_attempt =
            number == before.attempt || was_migrated && change == Change::Unchanged;
        let is_retimed = self.is_due_new && attempt.is_some_and(|it| !it.time.is_empty());
        let is_past_due = |time: &str| self.due.is_some_and(|due| time::is_after(time, due));
        let is_late = attempt.is_some_and(|it| it.is_late || is_past_due(&it.time));
        let folder = attempt.and_then(|it| match it.system? {
            System::Moodle | System::Gradescope | System::Folders => Some(it.source.clone()),
            System::Canvas | System::Blackboard => None,
        });
        for person in &mut entrant.people {
            // The instructor may have corrected the mark, so it stands until there is new work.
            let kept = before.student.people().iter().find(|it| it.id == person.id);
            let kept = kept.filter(|_| attempt.is_some() && is_same_attempt && !is_retimed);
            person.late = kept.map_or(is_late, |kept| kept.late);
            person.download_folder = folder.clone().unwrap_or_default();
        }
        member.student = Student::of(entrant.people);

        // Staff have settled the problems if they edited a file that one names, or the manifest.
        let is_mended = |path: &String| {
            fs::read(home.join(path)).ok().as_deref() != work.files.get(path).map(|it| &*it.bytes)
        };
        let named = work
            .files
            .keys()
            .filter(|path| work.problems.iter().any(|it| it.contains(*path)));
        if !work.problems.is_empty() && named.chain([&MANIFEST.into()]).any(is_mended) {
            work.problems.clear();
        }
        if attempt.is_some() && work.problems.is_empty() {
            // The game is not known here, so the folder is a problem only if it can play none.
            let errors = GAME_NAMES
                .iter()
                .map(|game| recipes::for_path(&home, &[], game).err());
            let errors: Option<Vec<_>> = errors.collect();
            work.problems
                .extend(errors.map(|all| format!("{:#}", all[0]).replace('\n', " ")));
        }
        let doubts = doubt.into_iter().chain(entrant.doubts.remove(&number));
        Ok(Outcome {
            member: entrant.member,
            change,
            problems: work.problems.into_iter().chain(doubts).collect(),
            attempts: entrant.attempts,
        })
    }
}
