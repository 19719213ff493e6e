//! From a course system's download to a class's folder, with one folder for each student or team.
//!
//! [`systems`] says whose each entry is, and [`attempts`] keeps all that was sent. From those and
//! the roster, [`entrants`] works out who is in the class, and [`outcome`] writes their folders.
//! Only regular files with checked paths are written, so nothing can lead out of the folder.

mod archive;
mod attempts;
mod entrants;
mod entry_point;
mod files;
mod intake;
mod layout;
mod manifests;
mod matching;
mod outcome;
mod problems;
mod project;
mod source;
mod starter;
mod systems;
mod time;
mod unpacking;

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jiff::Zoned;
use jiff::tz::TimeZone;

use attempts::Attempts;
pub use entrants::{Change, Entrant};
use matching::Roster;
use starter::Starter;
use systems::Download;
pub use systems::System;
pub use time::due;

use super::imported::{self, Member};
use super::roster;
pub use super::roster::Columns;
use crate::records::{self, RunFolder};
use crate::{process, text};

pub struct Request<'a> {
    pub download: Option<&'a Path>,
    pub out: &'a Path,
    pub starters: &'a [PathBuf],
    pub roster: Option<&'a Path>,
    pub columns: Columns,
    /// Work that the download dates after this is late.
    pub due: Option<&'a Zoned>,
    /// Labels, each with the attempt that is to count.
    pub choices: &'a [(String, usize)],
}

pub struct Imported {
    pub system: Option<System>,
    pub entrants: Vec<Entrant>,
    /// The download's files and folders that are nobody's.
    pub strays: BTreeSet<String>,
    /// The deadline, if it was applied to this download.
    pub due: Option<String>,
}

fn pattern(text: &str) -> regex_lite::Regex {
    regex_lite::Regex::new(text).expect("the pattern is sound")
}

/// Bad input is refused before the class's folder is touched.
pub fn import(request: &Request) -> Result<Imported> {
    let out = request.out;
    let taken = check_out(request)?;
    // A new folder is locked later, so that a refusal does not leave it behind.
    let lock = out.exists().then(|| RunFolder::lock(out)).transpose()?;
    let starters = read_starters(request)?;
    let mut earlier = imported::read(out)?;
    let mut attempts = Attempts::open(out, &mut earlier)?;
    attempts.columns = request.columns.or(&attempts.columns);
    let roster = read_roster(request, &attempts.columns)?;
    let mut download = match request.download {
        Some(path) => Some(Download::open(path, &roster, &attempts)?),
        None => None,
    };
    if request.due.is_some() && download.as_ref().is_some_and(|it| !it.has_times()) {
        bail!("--due needs the time of each submission, and this download has none: leave it out");
    }
    let _lock = lock.map_or_else(|| lock_new(out), Ok)?;
    // The first release saved a deadline with no offset, and compared it with times in UTC.
    let kept_due = fs::read_to_string(out.join(imported::DUE)).unwrap_or_default();
    let due = time::parse(&request.due.map_or(kept_due, time::spell), &TimeZone::UTC);
    if let Some(download) = &mut download {
        attempts.add(download)?;
    }
    if request.due.is_some() {
        attempts.all.iter_mut().for_each(|it| it.needs_due = false);
    } else if let (Some(due), Some(_)) = (&due, &download) {
        attempts.doubt_deadline(due);
    }
    roster.record_owners(&mut attempts);
    let mut entrants = entrants::gather(&attempts, &roster, &earlier, taken);
    for (label, number) in request.choices {
        attempts.choose(*number, attempts_of(label, *number, &entrants)?);
    }

    records::save(&out.join(imported::UNFINISHED), "")?;
    attempts.save()?;
    remember(request, &starters, &attempts.folder)?;
    retire(out, &earlier, &entrants, &attempts.folder)?;
    // The labels are saved first, so that an import that is cut short can be repeated.
    imported::write(out, entrants.iter().map(|entrant| &entrant.member))?;
    let class = outcome::Class {
        folder: out,
        attempts: &attempts,
        starters: &starters,
        due: due.as_ref(),
        is_due_new: request.due.is_some(),
    };
    for entrant in &mut entrants {
        process::check_interrupt()?;
        class.settle(entrant)?;
        let held_back = |number| download.as_ref()?.held_back.get(number).cloned();
        let lookalike = entrant.attempts.iter().find_map(held_back);
        entrant.problems.extend(lookalike);
        for student in &mut entrant.member.people {
            student.problem = entrant.problems.first().cloned().unwrap_or_default();
        }
    }
    imported::write(out, entrants.iter().map(|entrant| &entrant.member))?;
    fs::remove_file(out.join(imported::UNFINISHED))?;
    let is_timed = download.as_ref().is_none_or(Download::has_times);
    Ok(Imported {
        entrants,
        due: due.filter(|_| is_timed).as_ref().map(time::spell),
        system: download.as_ref().map(|it| it.system),
        strays: download.map(|it| it.strays).unwrap_or_default(),
    })
}

/// Refuses an `--out` that is inside an input, or is not a class's. Gives the names in it, in lower case.
fn check_out(request: &Request) -> Result<HashSet<String>> {
    let (out, shown) = (request.out, request.out.display());
    let absolute = std::path::absolute(out)?;
    let real = |path| process::canonicalize(path).ok();
    let existing = absolute.ancestors().find_map(real);
    let starters = request.starters.iter().map(PathBuf::as_path);
    for input in starters.chain(request.download) {
        if let (Some(out), Some(real)) = (&existing, real(input))
            && out.starts_with(real)
        {
            let input = input.display();
            bail!("--out {shown} is inside {input}: choose a folder outside it");
        }
    }
    let mut names = HashSet::new();
    if out.exists() {
        let listing = fs::read_dir(out).with_context(|| format!("cannot use --out {shown}"))?;
        for entry in listing.flatten() {
            names.insert(entry.file_name().to_string_lossy().to_lowercase());
        }
    }
    if names.contains(imported::FILE) {
        Ok(names)
    } else if request.download.is_none() {
        bail!("{shown} holds no earlier import: name a download")
    } else if names.iter().any(|name| !name.starts_with('.')) {
        bail!("--out {shown} holds other files, and no earlier import: choose a new folder")
    } else {
        Ok(names)
    }
}

fn lock_new(out: &Path) -> Result<RunFolder> {
    let lock = RunFolder::lock(out)?;
    ensure!(
        !out.join(imported::FILE).exists(),
        "another import has just written {}: run this one again",
        out.display()
    );
    Ok(lock)
}

/// The starters that are given, or else those that were kept.
fn read_starters(request: &Request) -> Result<Vec<Starter>> {
    let mut paths = request.starters.to_vec();
    if paths.is_empty() {
        paths.extend(imported::starters(request.out).take_while(|it| it.is_dir()));
    }
    paths.iter().map(|path| Starter::read(path)).collect()
}

/// The roster that is given, or else the one that was kept.
fn read_roster(request: &Request, columns: &Columns) -> Result<Roster> {
    let kept = request.out.join(imported::ROSTER);
    let rows = match request.roster {
        Some(path) => roster::read(path, columns, &request.columns)?,
        None if kept.exists() => roster::read(&kept, columns, &request.columns)
            .context("cannot use the last import's roster: give one with --roster")?,
        None if request.columns == Columns::default() => Vec::new(),
        None => bail!("a column is named, but there is no roster: give --roster"),
    };
    Ok(Roster::new(rows))
}

/// The attempts of the entrant for whom staff chose attempt `number`.
fn attempts_of<'a>(label: &str, number: usize, entrants: &'a [Entrant]) -> Result<&'a [usize]> {
    let labels = Vec::from_iter(entrants.iter().map(|it| it.member.label.as_str()));
    let place = labels.iter().position(|known| *known == label);
    let place = place.ok_or_else(|| text::unknown("--attempt label", label, &labels))?;
    let theirs = &entrants[place].attempts;
    ensure!(
        theirs.contains(&number),
        "{label} has no attempt {number}: their attempts are {theirs:?}"
    );
    Ok(theirs)
}

/// Keeps the starters, the roster and the deadline that were given, for the next import.
fn remember(request: &Request, starters: &[Starter], scratch: &Path) -> Result<()> {
    let out = request.out;
    if !request.starters.is_empty() {
        let mut places = imported::starters(out);
        for (starter, place) in starters.iter().zip(&mut places) {
            files::replace_folder(&place, &starter.files, scratch)?;
        }
        places
            .take_while(|it| it.is_dir())
            .try_for_each(fs::remove_dir_all)?;
    }
    if let Some(path) = request.roster {
        let roster = text::read(path, text::MAX_INPUT_BYTES)?;
        records::save_atomically(&out.join(imported::ROSTER), &roster)?;
    }
    if let Some(due) = request.due {
        records::save_atomically(&out.join(imported::DUE), &time::spell(due))?;
    }
    Ok(())
}

/// Takes away the folders of labels that are gone, as when students have become a team.
fn retire(out: &Path, earlier: &[Member], entrants: &[Entrant], store: &Path) -> Result<()> {
    let labels: HashSet<&String> = entrants.iter().map(|it| &it.member.label).collect();
    for gone in earlier.iter().filter(|it| !labels.contains(&it.label)) {
        let home = out.join(&gone.label);
        if home.exists() && fs::remove_dir(&home).is_err() {
            // The instructor may have edited these files, so they are kept.
            let name = format!("{}-{}", gone.label, gone.attempt);
            process::rename(&home, store.join(name))?;
        }
    }
    Ok(())
}

/// The course system that a folder seems to have come from, if it has not been imported.
pub fn system_of(folder: &Path) -> Option<System> {
    let paths = crate::entrants::files::contents(folder).ok()?;
    let name = |path: &PathBuf| {
        let end = if path.is_dir() { "/" } else { "" };
        Some(format!("{}{end}", path.file_name()?.to_str()?))
    };
    let names: BTreeSet<String> = paths.iter().filter_map(name).collect();
    let system = System::of(&names);
    (system != System::Folders && !names.contains(imported::FILE)).then_some(system)
}
