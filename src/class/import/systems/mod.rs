//! How each course system names what students send: whose an entry is, and what they called it.

mod canvas;
mod gradescope;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex_lite::Regex;

pub use canvas::without_copy_number;

use super::archive::is_archive;
use super::attempts::{Attempt, Sender};
use super::download::Download;
use super::files::{Intake, is_junk, is_source, normalize, split_name};
use super::matching::Roster;
use crate::entrants::{self, MANIFEST};
use crate::records::cells;
use crate::text;

const MAX_NAME_CHARS: usize = 200;
const GRADESCOPE_METADATA: &str = "submission_metadata.yml";

pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is sound")
}

static MOODLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?<folder>(?<name>[^/]*?)(?:_(?<id>\d+))?_assignsubmission_[a-z]+(?:_?/|_))(?<path>.*)$",
    )
});
static BLACKBOARD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<who>[^/]+?)_attempt_(?<time>\d{4}(?:-\d\d)+)(?:_(?<path>.+)|\.txt)$")
});
static GRADESCOPE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?<folder>submission_(?<id>\d+))/(?<path>.*)$"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum System {
    Canvas,
    Moodle,
    Blackboard,
    Gradescope,
    /// GitHub Classroom's layout, and any other with a folder or a file for each student.
    Folders,
}

/// What a download has of one attempt.
pub struct Submission {
    pub attempt: Attempt,
    /// Each entry's number in the download, and what the student called it.
    pub uploads: Vec<(usize, String)>,
}

pub struct Sorted {
    pub system: System,
    /// In order of account.
    pub submissions: Vec<Submission>,
    /// The files and folders that are nobody's.
    pub strays: BTreeSet<String>,
}

/// An entry's number, and its path from the folder that holds the submissions.
type Listing = Vec<(usize, String)>;

fn top(path: &str) -> &str {
    path.split_inclusive('/').next().unwrap_or(path)
}

impl System {
    /// A Blackboard name can pass for a Canvas one, so Canvas comes last.
    const NAMED: [Self; 4] = [
        Self::Gradescope,
        Self::Moodle,
        Self::Blackboard,
        Self::Canvas,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Canvas => "a Canvas download",
            Self::Moodle => "a Moodle download",
            Self::Blackboard => "a Blackboard download",
            Self::Gradescope => "a Gradescope export",
            Self::Folders => "a folder or a file for each student",
        }
    }

    /// Whether a name at the top of a download is in this system's layout.
    fn fits(self, name: &str) -> bool {
        match self {
            Self::Canvas => !name.contains('/') && !canvas::readings(name).is_empty(),
            Self::Moodle => MOODLE.is_match(name),
            Self::Blackboard => BLACKBOARD.is_match(name),
            Self::Gradescope => GRADESCOPE.is_match(name),
            Self::Folders => true,
        }
    }

    /// The system whose layout all the work fits. A folder's name ends with `/`.
    pub fn of<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Self {
        let fits = |system: &Self| {
            names.clone().any(|name| system.fits(name))
                && (names.clone()).all(|name| !is_someones(name) || system.fits(name))
        };
        // Canvas gives each file its own number, so `hw_1_2_ada.py` and `hw_1_2_li.py` are not its.
        let number = |name| {
            canvas::readings(name)
                .first()
                .map(|it| (it.account, it.file))
        };
        let numbers = BTreeSet::from_iter(names.clone().map(number).filter(Option::is_some));
        let is_one_number =
            numbers.len() == 1 && names.clone().filter(|it| is_someones(it)).count() > 1;
        match Self::NAMED.into_iter().find(fits) {
            Some(Self::Canvas) if is_one_number => Self::Folders,
            found => found.unwrap_or(Self::Folders),
        }
    }
}

/// Refuses a download that is mostly in a system's layout, as either reading would misplace someone.
fn refuse_mixture(listing: &Listing) -> Result<()> {
    let tops = listing.iter().map(|(_, path)| top(path));
    let tops = BTreeSet::from_iter(tops.filter(|it| is_someones(it)));
    for system in System::NAMED {
        let misfits = tops.iter().filter(|it| !system.fits(it));
        let misfits = Vec::from_iter(misfits.map(|it| it.to_string()));
        if !misfits.is_empty() && 2 * misfits.len() < tops.len() {
            let (title, misfits) = (system.title(), text::some_of(&misfits, 5, ", "));
            bail!(
                "this looks like {title}, except for {misfits}: take that out, and import any student's work in it separately"
            );
        }
    }
    Ok(())
}

/// Sorts a download's entries into attempts. `prefixes` are the assignments' names in earlier ones.
pub fn sort(download: &mut Download, roster: &Roster, prefixes: &BTreeSet<&str>) -> Result<Sorted> {
    let (system, root, listing) = find_submissions(download);
    let entries = match system {
        System::Canvas => canvas::entries(&listing, roster),
        System::Moodle => listing.iter().filter_map(moodle).collect(),
        System::Blackboard => blackboard(download, &listing, prefixes),
        System::Gradescope => gradescope::entries(download, &listing)?,
        System::Folders if is_one_bot(&listing) => {
            bail!("{root} holds one bot, not a class: give the download that has everyone's")
        }
        System::Folders => {
            refuse_mixture(&listing)?;
            Vec::from_iter(
                listing
                    .iter()
                    .filter_map(|entry| folder(entry, &root, prefixes)),
            )
        }
    };
    let owned: BTreeSet<usize> = entries.iter().map(|entry| entry.uploads[0].0).collect();
    let strays = (listing.iter())
        .filter(|(index, path)| !owned.contains(index) && path != GRADESCOPE_METADATA)
        .map(|(_, path)| top(path).to_owned());
    let mut submissions = BTreeMap::new();
    for Submission { attempt, uploads } in entries {
        let Sender { account, name, .. } = attempt.senders[0].clone();
        // Canvas numbers files, not attempts: only the mark of lateness tells two attempts apart.
        let which = if system == System::Gradescope {
            &attempt.source
        } else {
            &attempt.time
        };
        let key = (account, name, attempt.is_late, which.clone());
        let whole = submissions.entry(key).or_insert_with(|| Submission {
            attempt: Attempt {
                system: Some(system),
                ..attempt.clone()
            },
            uploads: Vec::new(),
        });
        whole.attempt.sequence = whole.attempt.sequence.max(attempt.sequence);
        whole.uploads.extend(uploads);
    }
    Ok(Sorted {
        system,
        submissions: submissions.into_values().collect(),
        strays: strays.collect(),
    })
}

/// Goes down through the folders that wrap the whole download. Gives the name of the last.
fn find_submissions(download: &Download) -> (System, String, Listing) {
    let is_shown = |path: &str| {
        let name = top(path).trim_end_matches('/');
        !path.is_empty() && !is_junk(name) && (!name.starts_with('.') || name == "..")
    };
    let mut root = download.name.clone();
    let mut listing: Listing = download.paths.iter().cloned().enumerate().collect();
    listing.retain(|(_, path)| is_shown(path));
    loop {
        let tops: BTreeSet<&str> = listing.iter().map(|(_, path)| top(path)).collect();
        let system = System::of(tops.iter().copied());
        let mut work = tops.iter().filter(|name| is_someones(name));
        let (System::Folders, Some(wrapper), None) = (system, work.next(), work.next()) else {
            return (system, root, listing);
        };
        let inner: Listing = (listing.iter())
            .filter_map(|(index, path)| Some((*index, path.strip_prefix(wrapper)?.to_owned())))
            .filter(|(_, path)| is_shown(path))
            .collect();
        let inner_tops: BTreeSet<&str> = inner.iter().map(|(_, path)| top(path)).collect();
        let is_class = System::of(inner_tops.iter().copied()) != System::Folders
            || wrapper.ends_with("-submissions/")
            || !root.ends_with("-submissions")
                && !is_one_bot(&inner)
                && inner_tops.iter().filter(|name| is_someones(name)).count() > 1;
        // A wrapper of a wrapper is known only by what lies further down.
        let hides_system = inner.iter().any(|(_, path)| {
            let below = path.split_once('/').map(|(_, rest)| top(rest));
            System::of(below.into_iter()) != System::Folders
        });
        if !is_class && !hides_system {
            return (system, root, listing);
        }
        root = wrapper.trim_end_matches('/').into();
        listing = inner;
    }
}

/// Whether a name at the top of a download could be a student's folder or file.
fn is_someones(name: &str) -> bool {
    let is_work = is_source(name) || is_archive(name) || name.ends_with(".ipynb");
    (name.ends_with('/') || is_work) && !["/", "../"].contains(&name)
}

fn is_one_bot(listing: &Listing) -> bool {
    let is_entry_point =
        |path: &str| is_source(path) && entrants::files::is_entry_point(path.as_ref());
    let mut loose = listing.iter().filter(|(_, path)| !path.contains('/'));
    loose.any(|(_, path)| path == MANIFEST || is_entry_point(path))
}

impl Submission {
    /// One entry of an attempt. An empty path is an entry that is no part of the work.
    fn entry(account: &str, name: &str, index: usize, path: &str, attempt: Attempt) -> Self {
        Self {
            attempt: Attempt {
                senders: vec![sender(account, name, "")],
                ..attempt
            },
            uploads: vec![(index, path.into())],
        }
    }
}

fn sender(account: &str, name: &str, other_id: &str) -> Sender {
    let [account, name, other_id] =
        [account, name, other_id].map(|it| cells::one_line(it, MAX_NAME_CHARS));
    Sender {
        account,
        name,
        other_id,
    }
}

fn moodle((index, path): &(usize, String)) -> Option<Submission> {
    let found = MOODLE.captures(path)?;
    let account = found.name("id").or(found.name("name"))?.as_str();
    let folder = &found["folder"];
    let attempt = Attempt {
        source: folder[..folder.len() - 1].into(),
        ..Attempt::default()
    };
    Some(Submission::entry(
        account,
        &found["name"],
        *index,
        &found["path"],
        attempt,
    ))
}

fn read_text(download: &mut Download, index: usize) -> Result<String> {
    let file = download.read(index, "details", &mut Intake::default())?;
    text::from_bytes(
        &file.unwrap_or_default().1.bytes,
        download.paths[index].as_ref(),
    )
}

fn blackboard(
    download: &mut Download,
    listing: &Listing,
    prefixes: &BTreeSet<&str>,
) -> Vec<Submission> {
    let entries: Vec<_> = (listing.iter())
        .filter_map(|(index, path)| Some((*index, path, BLACKBOARD.captures(path)?)))
        .collect();
    // Each attempt's details give the student's name, and what they called each file.
    let name_line = pattern(r"(?m)^[^:\n]+: *(.*?) *\(([^()\n]+)\) *$");
    let file_lines = pattern(r"(?m)Original filename: *(.+?) *\n\s*Filename: *(.+?) *$");
    let (mut people, mut originals) = (BTreeMap::new(), BTreeMap::new());
    for (index, _, found) in entries
        .iter()
        .filter(|entry| entry.2.name("path").is_none())
    {
        let details = read_text(download, *index).unwrap_or_default();
        let person = name_line.captures(&details);
        if let Some(person) = person.filter(|person| found["who"].ends_with(&person[2])) {
            people.insert(&found["who"], (person[2].to_owned(), person[1].to_owned()));
        }
        for names in file_lines.captures_iter(&details) {
            originals.insert((&found["who"], names[2].to_owned()), names[1].to_owned());
        }
    }
    // Both the assignment and a user name may have underscores, but everyone shares the first.
    let first = entries.first().map_or("", |entry| &entry.2["who"]);
    let is_shared = |start: &&str| {
        entries
            .iter()
            .all(|entry| entry.2["who"].starts_with(start))
    };
    let starts = first.rmatch_indices('_').map(|(end, _)| &first[..=end]);
    let detailed = people
        .iter()
        .filter_map(|(who, person)| who.strip_suffix(&person.0))
        .take(1);
    let prefix = detailed
        .chain(prefixes.iter().copied())
        .chain(starts)
        .find(is_shared)
        .unwrap_or("");
    let entry = |(index, whole, found): &(usize, &String, regex_lite::Captures)| {
        let (who, time) = (&found["who"], &found["time"]);
        let user = &who[prefix.len()..];
        let (account, name) = people.get(who).map_or((user, user), |it| (&it.0, &it.1));
        let listed = found.name("path").map_or("", |it| it.as_str());
        let original = originals.get(&(who, (*whole).clone()));
        let path = normalize(original.map_or(listed, String::as_str).as_bytes());
        let attempt = Attempt {
            prefix: prefix.into(),
            sequence: format!("{:0<14}", time.replace('-', ""))
                .parse()
                .unwrap_or(0),
            time: time.into(),
            ..Attempt::default()
        };
        Submission::entry(account, name, *index, &path, attempt)
    };
    entries.iter().map(entry).collect()
}

/// GitHub Classroom names a repository `ASSIGNMENT-USER`, in `ASSIGNMENT-submissions`.
fn folder(
    (index, path): &(usize, String),
    root: &str,
    prefixes: &BTreeSet<&str>,
) -> Option<Submission> {
    let (owner, path) = match path.split_once('/') {
        _ if !is_someones(top(path)) => return None,
        Some(pair) => pair,
        None => (split_name(path).0.trim_end_matches(".tar"), path.as_str()),
    };
    let assignment = root
        .strip_suffix("submissions")
        .filter(|rest| rest.ends_with('-'));
    let fits = |prefix: &&str| owner.len() > prefix.len() && owner.starts_with(prefix);
    let prefix = assignment
        .into_iter()
        .chain(prefixes.iter().rev().copied())
        .find(fits)
        .unwrap_or("");
    let attempt = Attempt {
        source: owner.into(),
        prefix: prefix.into(),
        ..Attempt::default()
    };
    let account = &owner[prefix.len()..];
    Some(Submission::entry(account, account, *index, path, attempt))
}
