//! Every attempt that has been imported, and which of a student's attempts is the latest.
//!
//! Attempt N's files are in `.attempts/N`. Each import works out the class's folders anew from these.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::download::{self, Download};
use super::files::{self, Files, Intake};
use super::systems::{Submission, System};
use super::unpacking;
use crate::class::imported::{ATTEMPTS, Member};
use crate::{process, records, text};

const INDEX: &str = "index.json";

/// Someone who sent work, or a team, as the download knows them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sender {
    /// Their id in the download.
    pub account: String,
    pub name: String,
    /// A second id, such as their email.
    pub other_id: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    /// None for work that the first release imported, whose files include the starter's.
    pub system: Option<System>,
    pub senders: Vec<Sender>,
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
    /// Whether the student made it count again after a later attempt.
    pub is_restored: bool,
    /// When it was sent, if the download says.
    pub time: String,
    pub is_late: bool,
    /// Whether its name in the download can be read as more than one sender's.
    pub is_ambiguous: bool,
    /// The number of the last import that had it.
    pub import: usize,
    /// If staff chose it, how many attempts the class had then.
    pub chosen_among: usize,
    pub digest: String,
    pub notes: Vec<String>,
    /// Why it could not be unpacked.
    pub error: Option<String>,
}

impl Attempt {
    /// The same for one attempt in two downloads.
    fn identity(&self) -> impl Eq + std::hash::Hash + use<> {
        let content = (self.digest.clone(), self.error.clone());
        let time = (self.sequence, self.is_late, self.is_restored);
        (self.system, self.senders.clone(), content, time)
    }

    /// `Greater` if this attempt was sent after `other`, which has a lower number. `None` if that is not certain.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        let is_comparable = other.system.is_none_or(|it| Some(it) == self.system);
        let has_sequence = is_comparable && self.sequence > 0 && other.sequence > 0;
        let by_date = (self.date, self.is_restored).cmp(&(other.date, other.is_restored));
        match self.sequence.cmp(&other.sequence) {
            order if has_sequence && order.is_ne() => Some(order),
            _ if has_sequence && other.system.is_none() => Some(Ordering::Greater),
            _ if self.import == other.import => None,
            // Only a system's own dates are trusted to undo the order of the imports.
            _ if self.system == other.system && self.system != Some(System::Folders) => {
                Some(by_date).filter(|order| order.is_ne())
            }
            _ => Some(by_date).filter(|order| *order == self.import.cmp(&other.import)),
        }
    }
}

/// A class's attempts. An attempt's number is its place in `all`, from 1.
#[derive(Default, Serialize, Deserialize)]
pub struct Attempts {
    #[serde(skip)]
    pub folder: PathBuf,
    pub imports: usize,
    pub all: Vec<Attempt>,
}

impl Attempts {
    /// In a class of the first release, each student's folder becomes their first attempt.
    pub fn open(class: &Path, members: &mut [Member]) -> Result<Self> {
        let folder = class.join(ATTEMPTS);
        let index = folder.join(INDEX);
        let mut attempts = match index.exists() {
            true => serde_json::from_str(&text::read(&index, 256 * text::MIB)?)
                .with_context(|| format!("{} is damaged", index.display()))?,
            false => Self::default(),
        };
        attempts.folder = folder;
        let unlisted = members.iter_mut().filter(|member| member.attempt == 0);
        for member in unlisted.filter(|member| member.old_sequence.is_some()) {
            let home = class.join(&member.label);
            let attempt = Attempt {
                senders: vec![Sender {
                    account: member.account.clone(),
                    name: member.student.name.clone(),
                    other_id: member.student.id.clone(),
                }],
                source: member.label.clone(),
                sequence: member.old_sequence.unwrap_or(0),
                date: home.metadata().map_or(0, |it| download::date(&it)),
                is_late: member.student.late,
                digest: member.digest.clone(),
                notes: vec![member.found.clone()],
                ..Attempt::default()
            };
            attempts.push(
                attempt,
                &Download::read_all(&home, |_| true).unwrap_or_default(),
            )?;
            member.attempt = attempts.all.len();
        }
        Ok(attempts)
    }

    pub fn get(&self, number: usize) -> &Attempt {
        &self.all[number - 1]
    }

    pub fn files(&self, number: usize) -> Result<Files> {
        Download::read_all(&self.folder.join(number.to_string()), |_| true)
    }

    fn push(&mut self, attempt: Attempt, files: &Files) -> Result<()> {
        self.all.push(attempt);
        files::replace_folder(
            &self.folder.join(self.all.len().to_string()),
            files,
            &self.folder,
        )
    }

    /// Stores the attempts of a download that are new.
    pub fn add(
        &mut self,
        download: &mut Download,
        submissions: Vec<Submission>,
        ignores_case: bool,
    ) -> Result<()> {
        self.imports += 1;
        // A name that was ambiguous has been read again, perhaps with a roster.
        let names =
            HashSet::<&str>::from_iter(download.paths.iter().map(|it| files::file_name(it)));
        let stale = |it: &&mut Attempt| it.is_ambiguous && names.contains(&*it.source);
        self.all
            .iter_mut()
            .filter(stale)
            .for_each(|it| it.senders.clear());
        let known: HashMap<_, usize> = self.all.iter().map(Attempt::identity).zip(0..).collect();
        for mut sent in submissions {
            process::check_interrupt()?;
            sent.attempt.import = self.imports;
            let mut intake = Intake::default();
            let mut uploads = Vec::new();
            let mut unpack = || {
                intake.survey(sent.uploads.iter().map(|(_, path)| path));
                for (index, path) in &sent.uploads {
                    sent.attempt.date = sent.attempt.date.max(download.date(*index));
                    uploads.extend(download.read(*index, path, &mut intake)?);
                }
                let is_canvas = sent.attempt.system == Some(System::Canvas);
                let versions = unpacking::versions(&uploads, is_canvas, &mut intake)?;
                versions
                    .iter()
                    .try_for_each(|(_, files)| files::check_writable(files, ignores_case))?;
                anyhow::Ok(versions)
            };
            let versions = unpack().unwrap_or_else(|error| {
                sent.attempt.error = Some(format!("{error:#}"));
                let raw = Some(Files::from_iter(uploads));
                let raw = raw.filter(|raw| files::check_writable(raw, ignores_case).is_ok());
                vec![(String::new(), raw.unwrap_or_default())]
            });
            for (version, files) in versions {
                let attempt = Attempt {
                    version,
                    digest: files::digest(&files),
                    notes: intake.notes.clone(),
                    ..sent.attempt.clone()
                };
                if let Some(&index) = known.get(&attempt.identity()) {
                    let old = &mut self.all[index];
                    (old.date, old.import) = (old.date.max(attempt.date), attempt.import);
                } else {
                    self.push(attempt, &files)?;
                }
            }
        }
        Ok(())
    }

    pub fn save(&self) -> Result<()> {
        records::save_atomically(&self.folder.join(INDEX), &serde_json::to_string(self)?)
    }

    /// The attempts that may count, latest first. Staff's choice rules out all that came before it.
    pub fn ranked(&self, numbers: &[usize]) -> Vec<usize> {
        let chosen = numbers.iter().max_by_key(|&&it| self.get(it).chosen_among);
        let among = chosen.map_or(0, |&it| self.get(it).chosen_among);
        let mut ranked = Vec::from_iter(chosen.copied().filter(|_| among > 0));
        for &number in numbers.iter().filter(|&&number| number > among) {
            let (new, old) = (self.get(number), |it: usize| self.get(it));
            let is_after = |&other: &usize| match new.compare(old(other)) {
                Some(order) => order.is_gt(),
                None => new.import >= old(other).import,
            };
            ranked.insert(
                ranked.iter().position(is_after).unwrap_or(ranked.len()),
                number,
            );
        }
        ranked
    }
}
