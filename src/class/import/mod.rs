//! From a course system's download to a class's folder, with one folder for each student or team.
//!
//! [`systems`] says whose each entry is, and [`attempts`] keeps all that was sent. From those and
//! the roster, [`entrants`] works out who is in the class, and [`outcome`] writes their folders.
//! Only regular files with checked paths are written, so nothing can lead out of the folder.

mod archive;
mod attempts;
mod download;
mod entrants;
mod entry_point;
mod files;
mod layout;
mod manifests;
mod matching;
mod outcome;
mod problems;
mod starter;
mod systems;
mod time;
mod unpacking;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use attempts::Attempts;
use download::Download;
use entrants::Entrant;
use matching::Roster;
pub use outcome::{Change, Outcome};
use starter::Starter;
pub use systems::System;
use systems::{Sorted, Submission};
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
    /// As [`due`] gives it. Work that the download dates after this is late.
    pub due: Option<&'a str>,
    /// Labels, each with the attempt that is to count.
    pub choices: &'a [(String, usize)],
}

#[derive(Default)]
pub struct Imported {
    pub system: Option<System>,
    pub entrants: Vec<Outcome>,
    /// The download's files and folders that are nobody's.
    pub strays: BTreeSet<String>,
    /// The deadline, if it was applied to this download.
    pub due: Option<String>,
}

/// Bad input is refused before the class's folder is touched.
pub fn import(request: &Request) -> Result<Imported> {
    let out = request.out;
    let mut download = request.download.map(Download::open).transpose()?;
    ensure!(
        download.is_some() || out.join(imported::FILE).exists(),
        "{} holds no earlier import: name a download",
        out.display()
    );
    names_in(request)?;
    let mut starters =
        (request.starters.iter().map(|it| Starter::read(it))).collect::<Result<Vec<_>>>()?;
    // A new folder is locked later, so that a refusal does not leave it behind.
    let lock = out.exists().then(|| RunFolder::lock(out)).transpose()?;
    let (people, columns) = read_roster(request)?;
    let roster = Roster::new(&people);
    let mut earlier = imported::read(out)?;
    let mut attempts = Attempts::open(out, &mut earlier)?;
    let sorted = download
        .as_mut()
        .map(|it| sort(request, it, &roster, &attempts));
    let sorted = sorted.transpose()?;
    let _lock = lock.map_or_else(|| lock_new(out), Ok)?;
    let (mut imported, mut held_back) = (Imported::default(), HashMap::new());
    if let (Some(download), Some(mut sorted)) = (&mut download, sorted) {
        (imported.system, imported.strays) = (Some(sorted.system), sorted.strays);
        held_back = hold_back_lookalikes(&mut sorted.submissions, &attempts, &roster);
        let ignores_case = [".LOCK", "IMPORTED.CSV"]
            .iter()
            .any(|name| out.join(name).exists());
        attempts.add(download, sorted.submissions, ignores_case)?;
    }
    let entrants = entrants::gather(&attempts, &roster, &earlier, names_in(request)?);
    choose(request.choices, &entrants, &mut attempts)?;

    records::save(&out.join(imported::UNFINISHED), "")?;
    attempts.save()?;
    remember(request, &columns, &mut starters, &attempts.folder)?;
    retire(out, &earlier, &entrants, &attempts)?;
    // The labels are saved first, so that an import that is cut short can be repeated.
    imported::write(out, entrants.iter().map(|entrant| &entrant.member))?;
    let due = fs::read_to_string(out.join(imported::DUE)).ok();
    let class = outcome::Class {
        folder: out,
        attempts: &attempts,
        starters: &starters,
        due: due.as_deref(),
        is_due_new: request.due.is_some(),
    };
    for entrant in entrants {
        process::check_interrupt()?;
        let mut outcome = class.settle(entrant)?;
        let lookalike = outcome.attempts.iter().find_map(|it| held_back.get(it));
        outcome.problems.extend(lookalike.cloned());
        imported.entrants.push(outcome);
    }
    imported::write(out, imported.entrants.iter().map(|outcome| &outcome.member))?;
    fs::remove_file(out.join(imported::UNFINISHED))?;
    let has_times = attempts
        .all
        .iter()
        .any(|it| it.import == attempts.imports && !it.time.is_empty());
    imported.due = due.filter(|_| has_times).and_then(|due| time::spelt(&due));
    Ok(imported)
}

/// The roster that is given or was kept, and the names of its columns.
fn read_roster(request: &Request) -> Result<(Vec<roster::Person>, Columns)> {
    let kept = fs::read_to_string(request.out.join(imported::COLUMNS)).unwrap_or_default();
    let kept: Columns = serde_json::from_str(&kept).unwrap_or_default();
    let kept_roster = request.out.join(imported::ROSTER);
    match request
        .roster
        .or(kept_roster.exists().then_some(&kept_roster))
    {
        Some(path) => roster::read(path, &request.columns, &kept),
        None if request.columns == Columns::default() => Ok((Vec::new(), kept)),
        None => bail!("a column is named, but there is no roster: give --roster"),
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

/// Sorts the download into attempts, and refuses one that has none, or no times for `--due`.
fn sort(
    request: &Request,
    download: &mut Download,
    roster: &Roster,
    known: &Attempts,
) -> Result<Sorted> {
    let prefixes = known.all.iter().map(|attempt| &*attempt.prefix);
    let prefixes = prefixes.filter(|it| !it.is_empty()).collect();
    let sorted = systems::sort(download, roster, &prefixes)?;
    let shown = request.download.unwrap_or(request.out).display();
    ensure!(
        !sorted.submissions.is_empty(),
        "{shown} holds no submissions: give the bulk download of Canvas, Moodle, Blackboard, \
         Gradescope or GitHub Classroom, or a folder that holds a folder for each student"
    );
    let has_time = |sent: &Submission| !sent.attempt.time.is_empty();
    ensure!(
        request.due.is_none() || sorted.submissions.iter().any(has_time),
        "--due needs the time of each submission, and {shown} has none: leave it out"
    );
    Ok(sorted)
}

/// Leaves out a new folder, such as `redo-ada`, that may belong to an earlier sender, such as `ada`.
/// Returns the problem to report for each, keyed by the number of the earlier sender's attempt.
fn hold_back_lookalikes(
    submissions: &mut Vec<Submission>,
    known: &Attempts,
    roster: &Roster,
) -> HashMap<usize, String> {
    let account = |sent: &Submission| sent.attempt.senders[0].account.to_lowercase();
    let present: HashSet<String> = submissions.iter().map(account).collect();
    let tails = |name: &str| {
        Vec::from_iter(
            name.match_indices(['-', '_'])
                .map(|(at, _)| name[at + 1..].to_owned()),
        )
    };
    let (mut accounts, mut endings) = (HashMap::new(), HashMap::new());
    for (number, attempt) in (1..).zip(&known.all) {
        for sender in &attempt.senders {
            let name = sender.account.to_lowercase();
            let entry = (!present.contains(&name)).then_some((number, &sender.account));
            endings.extend(tails(&name).into_iter().map(|tail| (tail, entry)));
            accounts.insert(name, entry);
        }
    }
    let mut held_back = HashMap::new();
    submissions.retain(|sent| {
        let (name, source) = (account(sent), &sent.attempt.source);
        let is_new = sent.attempt.system == Some(System::Folders) && !accounts.contains_key(&name) && !roster.has_id(&name) && !roster.has_name(&name);
        let longer = tails(&name).into_iter().find_map(|tail| *accounts.get(&tail)?);
        let Some((number, other)) = longer.or_else(|| *endings.get(&name)?).filter(|_| is_new) else {
            return true;
        };
        let problem = format!("{source} may be theirs, and was not imported: rename it {other}, or if it is another student's, put that student on the roster");
        held_back.insert(number, problem);
        false
    });
    held_back
}

fn choose(
    choices: &[(String, usize)],
    entrants: &[Entrant],
    attempts: &mut Attempts,
) -> Result<()> {
    for (label, number) in choices {
        let Some(entrant) = entrants.iter().find(|it| it.member.label == *label) else {
            let labels = Vec::from_iter(entrants.iter().map(|it| it.member.label.as_str()));
            return Err(text::unknown("--attempt label", label, &labels));
        };
        let theirs = &entrant.attempts;
        ensure!(
            theirs.contains(number),
            "{label} has no attempt {number}: their attempts are {theirs:?}"
        );
        let count = attempts.all.len();
        for other in theirs {
            attempts.all[other - 1].chosen_among = if other == number { count } else { 0 };
        }
    }
    Ok(())
}

/// Keeps the flags for the next import, and supplies the kept starters if none were given.
fn remember(
    request: &Request,
    columns: &Columns,
    starters: &mut Vec<Starter>,
    scratch: &Path,
) -> Result<()> {
    let out = request.out;
    let kept = (1..).map(|number| imported::starter(out, number));
    for path in kept
        .clone()
        .skip(starters.len())
        .take_while(|path| path.is_dir())
    {
        match request.starters.is_empty() {
            true => starters.push(Starter::read(&path)?),
            false => fs::remove_dir_all(path)?,
        }
    }
    for (starter, path) in starters.iter().zip(kept).take(request.starters.len()) {
        files::replace_folder(&path, &starter.files, scratch)?;
    }
    if let Some(path) = request.roster {
        records::save_atomically(
            &out.join(imported::ROSTER),
            &text::read(path, text::MAX_INPUT_BYTES)?,
        )?;
    }
    if let Some(due) = request.due {
        records::save_atomically(&out.join(imported::DUE), due)?;
    }
    records::save_atomically(
        &out.join(imported::COLUMNS),
        &serde_json::to_string(columns)?,
    )
}

/// Takes away the folders of labels that are gone, as when students have become a team.
fn retire(out: &Path, earlier: &[Member], entrants: &[Entrant], attempts: &Attempts) -> Result<()> {
    let labels: HashSet<&String> = entrants.iter().map(|it| &it.member.label).collect();
    for gone in earlier.iter().filter(|it| !labels.contains(&it.label)) {
        let home = out.join(&gone.label);
        if home.exists() && fs::remove_dir(&home).is_err() {
            // The instructor may have edited these files, so they are kept.
            let name = format!("{}-{}", gone.label, gone.attempt);
            process::rename(&home, attempts.folder.join(name))?;
        }
    }
    Ok(())
}

/// The course system that a folder seems to have come from, if it has not been imported.
pub fn system_of(folder: &Path) -> Option<System> {
    if folder.join(imported::FILE).exists() {
        return None;
    }
    let paths = crate::entrants::files::contents(folder).ok()?;
    let name = |path: &PathBuf| {
        let end = if path.is_dir() { "/" } else { "" };
        Some(format!("{}{end}", path.file_name()?.to_str()?))
    };
    let names: Vec<String> = paths.iter().filter_map(name).collect();
    Some(System::of(names.iter().map(String::as_str))).filter(|&system| system != System::Folders)
}

/// The names in `--out`, in lower case. Refuses a folder that is inside an input, or is not a class's.
fn names_in(request: &Request) -> Result<HashSet<String>> {
    let shown = request.out.display();
    let absolute = std::path::absolute(request.out)?;
    let existing = absolute
        .ancestors()
        .find_map(|path| process::canonicalize(path).ok());
    for input in request
        .download
        .into_iter()
        .chain(request.starters.iter().map(PathBuf::as_path))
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
