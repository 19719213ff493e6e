//! Chooses the attempt that counts for one entrant, and writes their folder.

use std::path::Path;

use anyhow::Result;
use jiff::Zoned;

use super::attempts::{Attempt, Attempts};
use super::entrants::Entrant;
use super::files::{self, Files};
use super::layout::{self, Work};
use super::starter::Starter;
use super::systems::System;
use super::{archive, time};
use crate::class::imported::Member;
use crate::entrants::recipes;
use crate::games::GAME_NAMES;
use crate::records::cells;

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

    /// What was sent, and then what is wrong.
    pub fn found(&self) -> String {
        let mut parts = vec![self.member.found.clone()];
        let unsaid = |problem: &&String| !self.member.found.contains(*problem);
        parts.extend(self.problems.iter().filter(unsaid).cloned());
        parts.join("; ")
    }
}

pub struct Class<'a> {
    pub folder: &'a Path,
    pub attempts: &'a Attempts,
    pub starters: &'a [Starter],
    pub due: Option<&'a Zoned>,
    pub is_due_new: bool,
}

impl Class<'_> {
    /// Writes an entrant's folder. If their work is the same, it keeps any build and any edits by staff.
    pub fn settle(&self, mut entrant: Entrant) -> Result<Outcome> {
        let before = &entrant.member;
        let mut member = Member {
            label: before.label.clone(),
            alias: before.alias.clone(),
            people: entrant.people,
            found: "nothing was submitted".into(),
            ..Member::default()
        };
        let (mut work, mut doubt) = (Work::default(), None);
        if !entrant.attempts.is_empty() {
            (member.attempt, work, doubt) = self.choose(&member.label, &entrant.attempts)?;
            self.describe(&mut member, &work);
        }
        let home = self.folder.join(&member.label);
        let is_in_download =
            |number| self.attempts.get(number).last_import == self.attempts.imports;
        let change = if !home.exists() {
            Change::New
        } else if member.version() != before.version() {
            Change::Changed
        } else if member.attempt > 0 && !is_in_download(member.attempt) {
            Change::Kept
        } else {
            Change::Unchanged
        };
        if matches!(change, Change::New | Change::Changed) {
            files::replace_folder(&home, &work.files, &self.attempts.folder)?;
        } else if !work.problems.is_empty() && is_mended(&home, &work) {
            work.problems.clear();
        }
        if member.attempt > 0 {
            self.keep_late_marks(&mut member, before, change);
            if work.problems.is_empty() {
                work.problems.extend(cannot_play(&home));
            }
        }
        work.problems.extend(doubt);
        work.problems.extend(entrant.doubts.remove(&member.attempt));
        Ok(Outcome {
            member,
            change,
            problems: work.problems,
            attempts: entrant.attempts,
        })
    }

    /// The latest attempt that has a bot, or else the latest, and any doubt of that choice.
    fn choose(&self, label: &str, numbers: &[usize]) -> Result<(usize, Work, Option<String>)> {
        let name = |number: usize| match &*self.attempts.get(number).version {
            "" => format!("attempt {number}"),
            version => format!("attempt {number} ({version})"),
        };
        let settle = format!("choose with --attempt {label}=N");
        let ranked = self.attempts.ranked(numbers);
        let (latest, work) = (ranked[0], self.work(ranked[0])?);
        for &number in ranked[1..].iter().filter(|_| !work.has_bot) {
            let older = self.work(number)?;
            if older.has_bot {
                let (plays, later, why) = (name(number), name(latest), work.problems.join("; "));
                let doubt = format!("{plays} plays, as the later {later} cannot ({why}): {settle}");
                return Ok((number, older, Some(doubt)));
            }
        }
        let mut doubt = None;
        if let Some(&other) = ranked.get(1) {
            let [new, old] = [latest.max(other), latest.min(other)].map(|it| self.attempts.get(it));
            // The first release's digest is of the folder, with the starter's files.
            let is_same = new.digest == old.digest
                || self.attempts.get(other).digest == files::digest(&work.files);
            if new.compare(old).is_none() && !is_same {
                let (plays, other) = (name(latest), name(other));
                doubt = Some(format!(
                    "{plays} plays, but {other} may be the later: {settle}"
                ));
            }
        }
        Ok((latest, work, doubt))
    }

    fn work(&self, number: usize) -> Result<Work> {
        let (attempt, files) = (self.attempts.get(number), self.attempts.files(number)?);
        let mut work = Work::default();
        if let Some(error) = &attempt.error {
            work.problems.push(error.clone());
        } else if attempt.system.is_none() {
            (work.has_bot, work.files) = (!files.is_empty(), files);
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

    /// Fills in what the member's attempt, and the work in it, say of them.
    fn describe(&self, member: &mut Member, work: &Work) {
        let attempt = self.attempts.get(member.attempt);
        // With nothing to play, the student's feedback gives this as the reason.
        let found = if work.files.is_empty() {
            &work.problems
        } else {
            &work.notes
        };
        member.found = cells::one_line(&found.join("; "), MAX_LINE_CHARS);
        member.account.clone_from(&attempt.senders[0].account);
        if attempt.system.is_none() {
            member.digest.clone_from(&attempt.digest);
        } else if !work.files.is_empty() {
            member.digest = files::digest(&work.files);
        }
        let is_late = attempt.is_late || self.is_past_due(attempt);
        for student in &mut member.people {
            student.late = is_late;
            if let Some(System::Moodle | System::Gradescope | System::Folders) = attempt.system {
                student.download_folder.clone_from(&attempt.source);
            }
        }
    }

    /// A time with no offset, as Blackboard gives, is in the deadline's zone.
    fn is_past_due(&self, attempt: &Attempt) -> bool {
        let is_after =
            |due: &Zoned| time::parse(&attempt.time, due.time_zone()).is_some_and(|it| it > *due);
        self.due.is_some_and(is_after)
    }

    /// The instructor may have corrected a mark, so it stands until there is new work or a new deadline.
    fn keep_late_marks(&self, member: &mut Member, before: &Member, change: Change) {
        let was_released = before.attempt > 0 && self.attempts.get(before.attempt).system.is_none();
        let is_same_work =
            member.attempt == before.attempt || was_released && change == Change::Unchanged;
        let is_retimed = self.is_due_new && !self.attempts.get(member.attempt).time.is_empty();
        for student in member
            .people
            .iter_mut()
            .filter(|_| is_same_work && !is_retimed)
        {
            if let Some(known) = before.people.iter().find(|it| it.id == student.id) {
                student.late = known.late;
            }
        }
    }
}

/// Whether staff have settled the problems: by changing the code, or a file that a problem names.
fn is_mended(home: &Path, work: &Work) -> bool {
    let watched = |files: &Files| {
        let is_watched = |path: &str| {
            files::is_code(path)
                || path.ends_with("Cargo.lock")
                || work.problems.iter().any(|it| it.contains(path))
        };
        let watched = files.iter().filter(|(path, _)| is_watched(path));
        Vec::from_iter(watched.map(|(path, file)| (path.clone(), file.bytes.clone())))
    };
    archive::read_all(home).is_ok_and(|now| watched(&now) != watched(&work.files))
}

/// The game is not known here, so a folder is a problem only if it can play none.
fn cannot_play(home: &Path) -> Option<String> {
    let errors = GAME_NAMES
        .iter()
        .map(|game| recipes::for_path(home, &[], game).err());
    let errors: Vec<_> = errors.collect::<Option<_>>()?;
    Some(format!("{:#}", errors[0]).replace('\n', " "))
}
