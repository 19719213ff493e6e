//! From a course system's download to a class's folder, with one folder for each student.
//!
//! [`systems`] says whose each entry is, and [`members`] who is in the class. Then one student at
//! a time, [`submission`] reads their files into memory, opens their archives and adds the starter.
//! Only regular files with checked paths are written, so nothing can lead out of the folder.

mod archive;
mod download;
mod files;
mod matching;
mod members;
mod starter;
mod submission;
mod systems;

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use download::Download;
use files::Files;
use members::Seat;
use starter::Starter;
pub use systems::{System, moment};

use super::roster;
use crate::class::imported::{self, Member};
use crate::process;
use crate::records::{self, cells};

const MAX_LINE_CHARS: usize = 1000;

pub struct Request<'a> {
    pub download: &'a Path,
    pub out: &'a Path,
    pub starter: Option<&'a Path>,
    pub roster: Option<&'a Path>,
    /// As [`moment`] gives it. Work that the download dates after this is late.
    pub due: Option<u64>,
}

pub struct Imported {
    pub system: System,
    pub students: Vec<Outcome>,
    /// The download's files and folders that are nobody's.
    pub strays: BTreeSet<String>,
}

/// What became of one student.
pub struct Outcome {
    pub member: Member,
    pub change: Change,
    /// How they were found on the roster, if that needs a look.
    pub doubt: Option<&'static str>,
}

/// How a student's folder compares with the earlier import's.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    New,
    Changed,
    Unchanged,
    /// The download has no later attempt than the one that was imported before.
    Kept,
}

/// All that can be refused is refused before the class's folder is touched.
pub fn import(request: &Request) -> Result<Imported> {
    let (out, source) = (request.out, request.download.display());
    let mut download = Download::open(request.download)?;
    let mut sorted = systems::sort(&mut download)?;
    ensure!(
        !sorted.submissions.is_empty(),
        "{source} holds no submissions: give the bulk download of Canvas, Moodle, Blackboard, \
         Gradescope or GitHub Classroom, or a folder that holds a folder for each student"
    );
    ensure!(
        request.due.is_none() || sorted.submissions.iter().any(|sent| sent.time > 0),
        "--due needs the time of each submission, and {source} has none: leave it out"
    );
    let [kept_starter, kept_roster, kept_due] = imported::KEPT.map(|name| out.join(name));
    let roster = request
        .roster
        .or(kept_roster.exists().then_some(&kept_roster));
    let roster = roster.map(roster::read).transpose()?;
    let due = request
        .due
        .or_else(|| Some(moment(&fs::read_to_string(&kept_due).ok()?)));
    let taken = names_in(request)?;
    let earlier = imported::read(out)?;
    let starter = request
        .starter
        .or(kept_starter.is_dir().then_some(&kept_starter));
    let starter = starter.map(Starter::read).transpose()?;

    let seats = members::seat(&mut sorted, &earlier, roster.as_deref(), taken);
    fs::create_dir_all(out).with_context(|| format!("cannot make {}", out.display()))?;
    // The labels are saved first, so that an import that is cut short can be repeated.
    imported::write(
        out,
        &Vec::from_iter(seats.iter().map(|seat| seat.member.clone())),
    )?;
    if let Some(starter) = starter.as_ref().filter(|_| request.starter.is_some()) {
        files::replace_folder(&kept_starter, &starter.files)?;
    }
    if let Some(path) = request.roster {
        records::save(&kept_roster, fs::read(path)?)?;
    }
    if let Some(due) = request.due {
        records::save(&kept_due, due.to_string())?;
    }
    let ignores_case = out.join(imported::FILE.to_uppercase()).exists();
    let mut students = Vec::new();
    for seat in seats {
        process::check_interrupt()?;
        let work = seat.submission.as_ref().map(|sent| {
            let work = submission::assemble(&mut download, sorted.system, sent, starter.as_ref())?;
            files::check_writable(&work.0, ignores_case).map(|()| work)
        });
        students.push(save(request, due, seat, work)?);
    }
    let members: Vec<Member> = students.iter().map(|each| each.member.clone()).collect();
    imported::write(out, &members)?;
    let labels: HashSet<&String> = members.iter().map(|member| &member.label).collect();
    for gone in earlier
        .iter()
        .filter(|member| !labels.contains(&member.label))
    {
        // They sent nothing and have left the roster. A folder with anything in it stays.
        let _ = fs::remove_dir(out.join(&gone.label));
    }
    Ok(Imported {
        system: sorted.system,
        students,
        strays: sorted.strays,
    })
}

/// The course system that a folder seems to have come from, if it has not been imported.
pub fn system_of(folder: &Path) -> Option<System> {
    let paths = crate::entrants::files::contents(folder).ok()?;
    let name = |path: &std::path::PathBuf| {
        let end = if path.is_dir() { "/" } else { "" };
        Some(format!("{}{end}", path.file_name()?.to_str()?))
    };
    let names: Vec<String> = paths.iter().filter_map(name).collect();
    Some(System::of(names.iter().map(String::as_str))).filter(|&system| system != System::Folders)
}

/// The names in the class's folder, in lower case, if it is one that may be written.
fn names_in(request: &Request) -> Result<HashSet<String>> {
    let shown = request.out.display();
    let absolute = std::path::absolute(request.out)?;
    let existing = absolute
        .ancestors()
        .find_map(|path| process::canonicalize(path).ok());
    for input in [Some(request.download), request.starter]
        .into_iter()
        .flatten()
    {
        if let (Some(out), Ok(real)) = (&existing, process::canonicalize(input))
            && out.starts_with(real)
        {
            bail!(
                "--out {shown} is inside {}: choose a folder outside it",
                input.display()
            );
        }
    }
    if !request.out.exists() {
        return Ok(HashSet::new());
    }
    let listing = fs::read_dir(request.out).with_context(|| format!("cannot use --out {shown}"))?;
    let names = listing
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().to_lowercase());
    let names: HashSet<String> = names.filter(|name| !name.starts_with('.')).collect();
    ensure!(
        names.is_empty() || names.contains(imported::FILE),
        "--out {shown} holds other files, and no earlier import: choose a new folder"
    );
    Ok(names)
}

/// Writes a student's folder. One whose work is the same is left alone, with any build or mending.
fn save(
    request: &Request,
    due: Option<u64>,
    seat: Seat,
    work: Option<Result<(Files, String)>>,
) -> Result<Outcome> {
    let mut member = seat.member;
    let folder = request.out.join(&member.label);
    let mut change = match folder.exists() {
        false => Change::New,
        true if work.is_none() && !member.account.is_empty() => Change::Kept,
        true => Change::Unchanged,
    };
    let mut files = Files::new();
    if let Some((sent, work)) = seat.submission.zip(work) {
        let found;
        (files, found) = work.unwrap_or_else(|error| (Files::new(), format!("{error:#}")));
        let digest = if files.is_empty() {
            String::new()
        } else {
            files::digest(&files)
        };
        let before = (member.version().to_owned(), member.attempt);
        member.student.team = sent.team;
        member.found = cells::one_line(&found, MAX_LINE_CHARS);
        (member.digest, member.attempt) = (digest, sent.attempt);
        if change == Change::Unchanged && member.version() != before.0 {
            change = Change::Changed;
        }
        // Otherwise it stands, as the instructor may have corrected it.
        if change != Change::Unchanged || member.attempt != before.1 || request.due.is_some() {
            member.student.late = sent.is_late || due.is_some_and(|due| sent.time > due);
        }
    } else if change == Change::New && !member.account.is_empty() {
        member.found = "their folder is gone: import the download that has their work".into();
        member.digest.clear();
    }
    if [Change::New, Change::Changed].contains(&change) {
        files::replace_folder(&folder, &files)?;
    }
    Ok(Outcome {
        member,
        change,
        doubt: seat.doubt,
    })
}
