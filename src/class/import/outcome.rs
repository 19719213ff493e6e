//! Chooses the attempt that counts for one entrant, and writes their folder.

use std::path::Path;

use anyhow::Result;
use jiff::Zoned;

use super::attempts::Attempts;
use super::entrants::{Change, Entrant};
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

pub struct Class<'a> {
    pub folder: &'a Path,
    pub attempts: &'a Attempts,
    pub starters: &'a [Starter],
    pub due: Option<&'a Zoned>,
    pub is_due_new: bool,
}

impl Class<'_> {
    /// Writes an entrant's folder. If their work is the same, it keeps any build and any edits by staff.
    pub fn settle(&self, entrant: &mut Entrant) -> Result<()> {
        let before = entrant.member.clone();
        let (member, home) = (&mut entrant.member, self.folder.join(&before.label));
        *member = Member {
            label: before.label.clone(),
            alias: before.alias.clone(),
            people: entrant.people.clone(),
            found: "nothing was submitted".into(),
            ..Member::default()
        };
        let (mut work, mut doubt, mut is_kept) = (Work::default(), None, false);
        let mut stale_due = None;
        if !entrant.attempts.is_empty() {
            (member.attempt, work, doubt) = self.choose(&member.label, &entrant.attempts)?;
            self.describe(member, &work, &before);
            let attempt = self.attempts.get(member.attempt);
            is_kept = attempt.last_import < self.attempts.imports;
            stale_due = self.due.filter(|_| attempt.needs_due).map(|due| {
                let due = time::spell(due);
                format!("this seems to be a new round, and is late by an earlier deadline: give this round's --due, or --due '{due}' if that stands")
            });
        }
        entrant.change = match home.exists() {
            false => Change::New,
            true if member.version() != before.version() => Change::Changed,
            true if is_kept => Change::Kept,
            true => Change::Unchanged,
        };
        if matches!(entrant.change, Change::New | Change::Changed) {
            files::replace_folder(&home, &work.files, &self.attempts.folder)?;
        }
        if !work.problems.is_empty() && !is_mended(&home, &work) {
            entrant.problems = work.problems;
        } else if member.attempt > 0 {
            entrant.problems.extend(cannot_play(&home));
        }
        let doubts = [doubt, stale_due, entrant.doubts.remove(&member.attempt)];
        entrant.problems.extend(doubts.into_iter().flatten());
        Ok(())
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
        let may_be_later = |&&other: &&usize| {
            let [new, old] = [latest.max(other), latest.min(other)].map(|it| self.attempts.get(it));
            // The first release's attempt is the whole folder, with the starter's files.
            let is_within_old = || {
                let [ours, theirs] =
                    [latest, other].map(|it| self.attempts.files(it).unwrap_or_default());
                ours.values()
                    .all(|file| theirs.values().any(|it| it.bytes == file.bytes))
            };
            let is_same = new.digest == old.digest || old.digest == files::digest(&work.files);
            new.compare(old).is_none() && !is_same && !(old.system.is_none() && is_within_old())
        };
        // Either the download is an old one, or the student has gone back to this work.
        let is_back = |&&other: &&usize| {
            let [other, latest] = [other, latest].map(|it| self.attempts.get(it));
            other.last_import > latest.last_import && other.unpacked_again > latest.date
        };
        let rival = ranked.get(1).filter(may_be_later);
        let doubt = rival.or(ranked.iter().find(is_back)).map(|&other| {
            let is_undated = is_back(&&other)
                || [latest, other]
                    .iter()
                    .any(|&it| self.attempts.get(it).is_unpacked);
            let or_zip = if is_undated {
                ", or import Moodle's own zip, which has the dates"
            } else {
                ""
            };
            let (plays, other) = (name(latest), name(other));
            format!("{plays} plays, but {other} may be the later: {settle}{or_zip}")
        });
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
    fn describe(&self, member: &mut Member, work: &Work, before: &Member) {
        let attempt = self.attempts.get(member.attempt);
        // With nothing to play, the student's feedback gives this as the reason.
        let found = match work.files.is_empty() {
            true => work.problems.join("; "),
            false => work.notes.join("; "),
        };
        member.found = cells::one_line(&found, MAX_LINE_CHARS);
        member.account.clone_from(&attempt.senders[0].account);
        if attempt.system.is_none() {
            member.digest.clone_from(&attempt.digest);
        } else if !work.files.is_empty() {
            member.digest = files::digest(&work.files);
        }
        let sent = self.due.and_then(|due| attempt.sent(due));
        let is_late = attempt.is_late || sent.as_ref() > self.due;
        // The instructor may have corrected a mark, so it stands until there is new work or a new deadline.
        let was_released = before.attempt > 0 && self.attempts.get(before.attempt).system.is_none();
        let is_same_work = member.attempt == before.attempt
            || was_released && member.version() == before.version();
        let keeps_marks = is_same_work && !(self.is_due_new && sent.is_some());
        for student in &mut member.people {
            let known = before.people.iter().find(|it| it.id == student.id);
            student.late = known.filter(|_| keeps_marks).map_or(is_late, |it| it.late);
            if let Some(System::Moodle | System::Gradescope | System::Folders) = attempt.system {
                student.download_folder.clone_from(&attempt.source);
            }
        }
    }
}

/// Whether staff have settled the problems: by changing the code, or a file that a problem names.
fn is_mended(home: &Path, work: &Work) -> bool {
    let Ok(now) = archive::read_all(home) else {
        return false;
    };
    let is_named = |path: &String| work.problems.iter().any(|it| it.contains(path));
    let is_watched =
        |path: &&String| files::is_code(path) || path.ends_with("Cargo.lock") || is_named(path);
    let bytes = |files: &Files, path| files.get(path).map(|file| file.bytes.clone());
    let mut watched = now.keys().chain(work.files.keys()).filter(is_watched);
    watched.any(|path| bytes(&now, path) != bytes(&work.files, path))
}

/// The game is not known here, so a folder is a problem only if it can play none.
fn cannot_play(home: &Path) -> Option<String> {
    let error = |game: &&str| recipes::for_path(home, &[], game).err();
    let errors: Vec<_> = GAME_NAMES.iter().map(error).collect::<Option<_>>()?;
    Some(format!("{:#}", errors[0]).replace('\n', " "))
}
