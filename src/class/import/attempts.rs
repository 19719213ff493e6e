//! Every attempt that has been imported, and which of a student's attempts is the latest.
//!
//! Attempt N's files are in `.attempts/N`. Each import works out the class's folders anew from these.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Zoned;
use serde::{Deserialize, Serialize};

use super::archive::{self, Archive};
use super::files::{self, Files};
use super::intake::Intake;
use super::systems::{Download, Submission, System};
use super::time;
use super::unpacking::{self, Part};
use crate::class::imported::{ATTEMPTS, Member};
use crate::class::roster::Columns;
use crate::records::{self, cells};
use crate::{process, text};

const INDEX: &str = "index.json";
const MAX_NAME_CHARS: usize = 200;

/// Someone who sent work, or a team, as the download knows them.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sender {
    /// Their id in the download.
    pub account: String,
    pub name: String,
    /// A second id, such as their email.
    pub other_id: String,
}

impl Sender {
    pub fn new(account: &str, name: &str, other_id: &str) -> Self {
        Self {
            account: cells::one_line(account, MAX_NAME_CHARS),
            name: cells::one_line(name, MAX_NAME_CHARS),
            other_id: cells::one_line(other_id, MAX_NAME_CHARS),
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    /// None for work that the first release imported, whose files include the starter's.
    pub system: Option<System>,
    pub senders: Vec<Sender>,
    /// A lasting id of the student to whom a Moodle number led, as a later roster has other numbers.
    pub owner: String,
    /// Its folder in the download, or else its first file.
    pub source: String,
    /// The assignment's name, where the download puts that before each account.
    pub prefix: String,
    /// The archive that holds this version, if several versions were sent at once.
    pub version: String,
    /// Higher for a later attempt; 0 if the system does not say.
    pub sequence: i64,
    /// When its newest file was written, in milliseconds since 1970.
    pub date: i64,
    /// Whether it is from a Moodle download that was unpacked, so that `date` may be only the time of that.
    pub is_unpacked: bool,
    /// Its date in such a download, if it came again in one.
    pub unpacked_again: i64,
    /// Whether the student made it count again after a later attempt.
    pub is_restored: bool,
    /// When it was sent, if the download says.
    pub time: String,
    pub is_late: bool,
    /// Whether it seems to be of a later round than the remembered deadline.
    pub needs_due: bool,
    /// Whether its name in the download can be read as more than one sender's.
    pub is_ambiguous: bool,
    /// The numbers of the first and the last import that had it.
    pub first_import: usize,
    pub last_import: usize,
    /// If staff chose it, how many attempts the class had then.
    pub chosen_among: usize,
    pub digest: String,
    pub notes: Vec<String>,
    /// Why it could not be unpacked.
    pub error: Option<String>,
}

impl Attempt {
    /// The same for one attempt in two downloads.
    fn identity(&self) -> impl Eq + Hash + use<> {
        let content = (self.digest.clone(), self.error.clone());
        let time = (self.sequence, self.is_late, self.is_restored);
        (self.system, self.senders.clone(), content, time)
    }

    /// When it was sent. A time with no offset, as Blackboard gives, is in the deadline's zone.
    pub fn sent(&self, due: &Zoned) -> Option<Zoned> {
        time::parse(&self.time, due.time_zone())
    }

    /// Takes in what a later download says of this attempt.
    fn meet_again(&mut self, again: &Self) {
        self.last_import = again.last_import;
        if again.is_unpacked {
            self.unpacked_again = again.date;
        } else {
            let known = if self.is_unpacked { 0 } else { self.date };
            self.date = again.date.max(known);
            (self.is_unpacked, self.unpacked_again) = (false, 0);
        }
    }

    /// `Greater` if this attempt was sent after `other`, which has a lower number. `None` if that is not certain.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        let is_comparable = other.system.is_none() || other.system == self.system;
        let has_sequence = is_comparable && self.sequence > 0 && other.sequence > 0;
        let by_date = (self.date, self.is_restored).cmp(&(other.date, other.is_restored));
        let (earlier, later) = if by_date.is_gt() {
            (other, self)
        } else {
            (self, other)
        };
        match self.sequence.cmp(&other.sequence) {
            order if has_sequence && order.is_ne() => Some(order),
            _ if has_sequence && other.system.is_none() => Some(Ordering::Greater),
            // Canvas's `bot-1.py` is later than its `bot.py`, but `v2.zip` may be before `v1.zip`.
            _ if self.first_import == other.first_import => (has_sequence
                && self.system == Some(System::Canvas)
                && self.version == other.version)
                .then_some(Ordering::Greater),
            _ if later.is_unpacked && !earlier.is_unpacked && self.system == other.system => None,
            // Only a system's own dates are trusted to undo the order of the imports.
            _ if self.system == other.system && self.system != Some(System::Folders) => {
                Some(by_date).filter(|order| order.is_ne())
            }
            _ => Some(by_date).filter(|order| order.is_gt()),
        }
    }
}

/// A class's attempts. An attempt's number is its place in `all`, from 1.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempts {
    #[serde(skip)]
    pub folder: PathBuf,
    pub imports: usize,
    /// The roster's columns that earlier imports named.
    pub columns: Columns,
    pub all: Vec<Attempt>,
}

impl Attempts {
    /// In a class of the first release, each student's folder becomes their first attempt.
    pub fn open(class: &Path, members: &mut [Member]) -> Result<Self> {
        let folder = class.join(ATTEMPTS);
        let index = folder.join(INDEX);
        let mut attempts = match index.exists() {
            true => text::read_json(&index)?,
            false => Self::default(),
        };
        attempts.folder = folder;
        for member in members {
            let Some(sequence) = member.old_sequence else {
                continue;
            };
            let (home, student) = (class.join(&member.label), &member.people[0]);
            let attempt = Attempt {
                senders: vec![Sender::new(&member.account, &student.name, &student.id)],
                source: member.label.clone(),
                sequence,
                date: time::modified(&home).unwrap_or_default().as_millisecond(),
                is_late: student.late,
                digest: member.digest.clone(),
                notes: vec![member.found.clone()],
                ..Attempt::default()
            };
            attempts.push(attempt, &archive::read_all(&home).unwrap_or_default())?;
            member.attempt = attempts.all.len();
        }
        Ok(attempts)
    }

    pub fn save(&self) -> Result<()> {
        records::save_atomically(&self.folder.join(INDEX), &serde_json::to_string(self)?)
    }

    pub fn get(&self, number: usize) -> &Attempt {
        &self.all[number - 1]
    }

    pub fn files(&self, number: usize) -> Result<Files> {
        archive::read_all(&self.folder.join(number.to_string()))
    }

    fn push(&mut self, attempt: Attempt, files: &Files) -> Result<()> {
        self.all.push(attempt);
        let home = self.folder.join(self.all.len().to_string());
        files::replace_folder(&home, files, &self.folder)
    }

    /// Stores the attempts of a download that are new.
    pub fn add(&mut self, download: &mut Download) -> Result<()> {
        self.imports += 1;
        // A name that was ambiguous has been read again, perhaps with a roster.
        let names = download.archive.names_in("");
        for old in &mut self.all {
            if old.is_ambiguous && names.contains(&old.source) {
                old.senders.clear();
            }
        }
        let is_found = |name| self.folder.with_file_name(name).exists();
        let ignores_case = is_found(".LOCK") || is_found("IMPORTED.CSV");
        let mut known: HashMap<_, usize> =
            self.all.iter().map(Attempt::identity).zip(0..).collect();
        for submission in &mut download.submissions {
            process::check_interrupt()?;
            for version in unpack(&mut download.archive, submission, ignores_case) {
                let attempt = Attempt {
                    first_import: self.imports,
                    last_import: self.imports,
                    version: version.archive,
                    digest: files::digest(&version.files),
                    ..submission.attempt.clone()
                };
                if let Some(&index) = known.get(&attempt.identity()) {
                    self.all[index].meet_again(&attempt);
                } else {
                    known.insert(attempt.identity(), self.all.len());
                    self.push(attempt, &version.files)?;
                }
            }
        }
        Ok(())
    }

    /// Marks the late work of the last download, if that seems to be a new round's: it is for
    /// another assignment, or it is all late and from most of those who had been on time.
    pub fn doubt_deadline(&mut self, due: &Zoned) {
        let is_late = |it: &Attempt| it.sent(due).is_some_and(|sent| sent > *due);
        let timed = self.all.iter().filter(|it| it.sent(due).is_some());
        let (late, on_time): (Vec<_>, Vec<_>) = timed.partition(|it| is_late(it));
        let is_current = |it: &&Attempt| it.last_import == self.imports;
        let late = Vec::from_iter(late.into_iter().filter(is_current));
        let assignments: HashSet<_> = on_time
            .iter()
            .filter(|it| it.first_import < self.imports)
            .map(|it| &it.prefix)
            .collect();
        let is_renamed =
            !assignments.is_empty() && late.iter().any(|it| !assignments.contains(&it.prefix));
        let [punctual, tardy] = [&on_time, &late].map(|all| {
            HashSet::<&String>::from_iter(
                all.iter()
                    .filter_map(|it| Some(&it.senders.first()?.account)),
            )
        });
        let again = punctual.intersection(&tardy).count();
        let is_most = again > 1 && 2 * again > punctual.len();
        if is_renamed || is_most && !on_time.iter().any(is_current) {
            for attempt in &mut self.all {
                attempt.needs_due |= attempt.first_import == self.imports && is_late(attempt);
            }
        }
    }

    /// Records that staff chose one of an entrant's attempts.
    pub fn choose(&mut self, chosen: usize, theirs: &[usize]) {
        for &number in theirs {
            self.all[number - 1].chosen_among = if number == chosen { self.all.len() } else { 0 };
        }
    }

    /// The attempts that may count, latest first. Staff's choice rules out all that came before it.
    pub fn ranked(&self, numbers: &[usize]) -> Vec<usize> {
        let chosen = numbers.iter().max_by_key(|&&it| self.get(it).chosen_among);
        let ruled_out = chosen.map_or(0, |&it| self.get(it).chosen_among);
        let mut ranked = Vec::from_iter(chosen.copied().filter(|_| ruled_out > 0));
        for &number in numbers.iter().filter(|&&number| number > ruled_out) {
            let new = self.get(number);
            let was_superseded = |&old: &usize| {
                old <= ruled_out && new.compare(self.get(old)) == Some(Ordering::Less)
            };
            if numbers.iter().any(was_superseded) {
                continue;
            }
            let is_earlier = |&old: &usize| new.compare(self.get(old)).is_none_or(Ordering::is_gt);
            let place = ranked.iter().position(is_earlier);
            ranked.insert(place.unwrap_or(ranked.len()), number);
        }
        ranked
    }
}

/// The versions that a submission holds. If it cannot be unpacked, it is kept as it was sent.
fn unpack(download: &mut Archive, submission: &mut Submission, ignores_case: bool) -> Vec<Part> {
    let attempt = &mut submission.attempt;
    let (mut intake, mut uploads) = (Intake::default(), Vec::new());
    let mut read = || -> Result<Vec<Part>> {
        for upload in &submission.uploads {
            let date = download.date(&upload.name).unwrap_or_default();
            attempt.date = attempt.date.max(date.as_millisecond());
            uploads.extend(download.read(&upload.name, &upload.own_name, &mut intake)?);
        }
        let is_canvas = attempt.system == Some(System::Canvas);
        let versions = unpacking::versions(&uploads, is_canvas, &mut intake)?;
        for version in &versions {
            files::check_writable(&version.files, ignores_case)?;
        }
        Ok(versions)
    };
    let versions = read();
    attempt.notes = intake.notes;
    versions.unwrap_or_else(|error| {
        attempt.error = Some(format!("{error:#}"));
        let mut as_sent = Part::default();
        as_sent.files.extend(uploads);
        if files::check_writable(&as_sent.files, ignores_case).is_err() {
            as_sent.files.clear();
        }
        vec![as_sent]
    })
}
