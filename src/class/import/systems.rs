//! How each course system names what students send: whose an entry is, and what they called it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use regex_lite::Regex;
use yaml_rust2::{Yaml, YamlLoader};

use super::archive::is_archive;
use super::download::Download;
use super::files::{Intake, is_junk, is_source, split_name};
use crate::entrants::{self, MANIFEST};
use crate::text;

const GRADESCOPE_METADATA: &str = "submission_metadata.yml";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is sound")
}

static CANVAS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^ (?: (?<anon_late>LATE_)? anon_ (?<anon>[[:alnum:]]+)
                   | (?<name>[^/]*?) _ (?<late>LATE_|late_)? (?<id>\d+) )
          _ (?: (?<order>\d+) _ (?<path>.+) | (?<entry>(?:text|link)\.html) ) $",
    )
});
static MOODLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<name>[^/]*?)(?:_(?<id>\d+))?_assignsubmission_[a-z]+(?:_?/|_)(?<path>.*)$")
});
static BLACKBOARD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<who>[^/]+?)_attempt_(?<time>\d{4}(?:-\d\d)+)(?:_(?<path>.+)|\.txt)$")
});
static GRADESCOPE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?<folder>submission_(?<id>\d+))/(?<path>.*)$"));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Canvas,
    Moodle,
    Blackboard,
    Gradescope,
    /// GitHub Classroom's layout, and any other with a folder or a file for each student.
    Folders,
}

/// One student's latest attempt.
#[derive(Clone, Default)]
pub struct Submission {
    /// The student's id in the download.
    pub account: String,
    pub name: String,
    pub email: String,
    /// Shared by the students who sent one piece of work together.
    pub team: String,
    pub is_late: bool,
    /// When it was sent, as [`moment`] gives it; 0 if the download does not say.
    pub time: u64,
    /// Higher for a later attempt; 0 if the download does not say.
    pub attempt: u64,
    pub uploads: Vec<Upload>,
}

#[derive(Clone)]
pub struct Upload {
    /// The number of its entry in the download.
    pub index: usize,
    /// What the student called it.
    pub path: String,
    pub order: u64,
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

/// A date and time as the number YYYYMMDDhhmmss, whatever stands between its digits.
pub fn moment(text: &str) -> u64 {
    let digits: String = text.chars().filter(char::is_ascii_digit).take(14).collect();
    format!("{digits:0<14}").parse().unwrap_or(0)
}

fn top(path: &str) -> &str {
    path.split_inclusive('/').next().unwrap_or(path)
}

impl System {
    pub fn title(self) -> &'static str {
        match self {
            Self::Canvas => "a Canvas download",
            Self::Moodle => "a Moodle download",
            Self::Blackboard => "a Blackboard download",
            Self::Gradescope => "a Gradescope export",
            Self::Folders => "a folder or a file for each student",
        }
    }

    /// The system whose layout all the work fits. A folder's name ends with `/`.
    pub fn of<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Self {
        let fits = |pattern: &Regex| {
            names.clone().any(|name| pattern.is_match(name))
                && (names.clone()).all(|name| pattern.is_match(name) || !is_someones(name))
        };
        // A Blackboard name can pass for a Canvas one, so Canvas comes last.
        let layouts = [
            (Self::Gradescope, &GRADESCOPE),
            (Self::Moodle, &MOODLE),
            (Self::Blackboard, &BLACKBOARD),
            (Self::Canvas, &CANVAS),
        ];
        let found = layouts.into_iter().find(|(_, pattern)| fits(pattern));
        found.map_or(Self::Folders, |(system, _)| system)
    }
}

/// Sorts a download's entries by student, and keeps each one's latest attempt.
pub fn sort(download: &mut Download) -> Result<Sorted> {
    let (system, root, listing) = find_submissions(download);
    let parts = match system {
        System::Canvas => listing.iter().filter_map(canvas).collect(),
        System::Moodle => listing.iter().filter_map(moodle).collect(),
        System::Blackboard => blackboard(download, &listing),
        System::Gradescope => gradescope(download, &listing)?,
        System::Folders if is_one_bot(&listing) => {
            bail!("{root} holds one bot, not a class: give the download that has everyone's")
        }
        System::Folders => Vec::from_iter(listing.iter().filter_map(|entry| folder(entry, &root))),
    };
    let owned: BTreeSet<usize> = (parts.iter().flat_map(|part| &part.uploads))
        .map(|upload| upload.index)
        .collect();
    let strays = (listing.iter())
        .filter(|(index, path)| !owned.contains(index) && path != GRADESCOPE_METADATA)
        .map(|(_, path)| top(path).to_owned());
    let mut by_account = BTreeMap::<String, Vec<Submission>>::new();
    for part in parts {
        by_account
            .entry(part.account.clone())
            .or_default()
            .push(part);
    }
    let latest = |parts| latest_attempt(system, parts);
    Ok(Sorted {
        system,
        submissions: by_account.into_values().filter_map(latest).collect(),
        strays: strays.collect(),
    })
}

fn latest_attempt(system: System, mut parts: Vec<Submission>) -> Option<Submission> {
    parts.sort_by_key(|part| (part.is_late, part.time, part.attempt));
    let mut latest = parts.pop()?;
    // Canvas numbers files, not attempts: only the mark of lateness tells two attempts apart.
    parts.retain(|part| match system {
        System::Canvas => part.is_late == latest.is_late,
        _ => part.attempt == latest.attempt,
    });
    (latest.uploads).extend(parts.into_iter().flat_map(|part| part.uploads));
    latest.uploads.retain(|upload| !upload.path.is_empty());
    Some(latest)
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
    /// One entry of a student's. An empty path is an entry that is no part of their work.
    fn part(account: &str, name: &str, index: usize, path: &str, attempt: u64) -> Self {
        Self {
            account: account.into(),
            name: name.into(),
            attempt,
            uploads: vec![Upload {
                index,
                path: path.into(),
                order: attempt,
            }],
            ..Self::default()
        }
    }
}

fn group<'a>(found: &regex_lite::Captures<'a>, name: &str) -> Option<&'a str> {
    found.name(name).map(|group| group.as_str())
}

fn canvas((index, path): &(usize, String)) -> Option<Submission> {
    let found = CANVAS.captures(path)?;
    let either = |one, other| group(&found, one).or(group(&found, other));
    let order = group(&found, "order").and_then(|order| order.parse().ok());
    let name = group(&found, "name").unwrap_or("anon");
    let (account, path) = (either("id", "anon")?, either("path", "entry")?);
    Some(Submission {
        is_late: either("late", "anon_late").is_some(),
        ..Submission::part(account, name, *index, path, order.unwrap_or(0))
    })
}

fn moodle((index, path): &(usize, String)) -> Option<Submission> {
    let found = MOODLE.captures(path)?;
    let account = group(&found, "id").unwrap_or(&found["name"]);
    Some(Submission::part(
        account,
        &found["name"],
        *index,
        &found["path"],
        0,
    ))
}

fn read_text(download: &mut Download, index: usize) -> Result<String> {
    let file = download.read(index, "details", &mut Intake::default())?;
    text::from_bytes(
        &file.unwrap_or_default().1.bytes,
        download.paths[index].as_ref(),
    )
}

fn blackboard(download: &mut Download, listing: &Listing) -> Vec<Submission> {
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
    let everyone: BTreeSet<&str> = entries.iter().map(|entry| &entry.2["who"]).collect();
    let user_name = |who: &str| {
        let mut ends = who.rmatch_indices('_').map(|(end, _)| end + 1);
        let is_shared = |end: &usize| everyone.iter().all(|other| other.starts_with(&who[..*end]));
        who[ends.find(is_shared).unwrap_or(0)..].to_owned()
    };
    let part = |(index, whole, found): &(usize, &String, regex_lite::Captures)| {
        let who = &found["who"];
        let (account, name) =
            (people.get(who).cloned()).unwrap_or_else(|| (user_name(who), user_name(who)));
        let original = originals.get(&(who, (*whole).clone())).map(String::as_str);
        let path = original.or(group(found, "path")).unwrap_or_default();
        let time = moment(&found["time"]);
        Submission {
            time,
            ..Submission::part(
                &account,
                &name,
                *index,
                &super::files::normalize(path),
                time,
            )
        }
    };
    entries.iter().map(part).collect()
}

fn gradescope(download: &mut Download, listing: &Listing) -> Result<Vec<Submission>> {
    let metadata = match listing.iter().find(|(_, path)| path == GRADESCOPE_METADATA) {
        Some((index, _)) => YamlLoader::load_from_str(&read_text(download, *index)?)
            .with_context(|| format!("{GRADESCOPE_METADATA} is damaged: export it again"))?,
        None => Vec::new(),
    };
    let text = |value: &Yaml| match value {
        Yaml::String(text) | Yaml::Real(text) => text.trim().to_owned(),
        Yaml::Integer(number) => number.to_string(),
        _ => String::new(),
    };
    let (mut parts, nobody) = (Vec::<Submission>::new(), vec![Yaml::Null]);
    for (index, path) in listing {
        let Some(found) = GRADESCOPE.captures(path) else {
            continue;
        };
        let details = &metadata.first().unwrap_or(&Yaml::Null)[&found["folder"]];
        let submitters = details[":submitters"].as_vec();
        let submitters = submitters.filter(|all| !all.is_empty()).unwrap_or(&nobody);
        for submitter in submitters {
            let [id, email, name] = [":sid", ":email", ":name"].map(|key| text(&submitter[key]));
            let known = [&*id, &email].into_iter().find(|key| !key.is_empty());
            let (account, attempt) = (known.unwrap_or(&found["id"]), found["id"].parse());
            let team = Some(&found["folder"]).filter(|_| submitters.len() > 1);
            parts.push(Submission {
                email: email.clone(),
                team: team.unwrap_or_default().into(),
                time: moment(&text(&details[":created_at"])),
                ..Submission::part(account, &name, *index, &found["path"], attempt.unwrap_or(0))
            });
        }
    }
    // An id that several people have, such as `N/A`, is none.
    let mut emails = BTreeMap::<String, BTreeSet<String>>::new();
    for part in parts.iter().filter(|part| !part.email.is_empty()) {
        (emails.entry(part.account.clone()).or_default()).insert(part.email.to_lowercase());
    }
    for part in &mut parts {
        if emails.get(&part.account).is_some_and(|all| all.len() > 1) && !part.email.is_empty() {
            part.account.clone_from(&part.email);
        }
    }
    Ok(parts)
}

/// GitHub Classroom names a repository `ASSIGNMENT-USER`, in `ASSIGNMENT-submissions`.
fn folder((index, path): &(usize, String), root: &str) -> Option<Submission> {
    let (owner, path) = match path.split_once('/') {
        _ if !is_someones(top(path)) => return None,
        Some(pair) => pair,
        None => (split_name(path).0.trim_end_matches(".tar"), path.as_str()),
    };
    let assignment = root
        .strip_suffix("submissions")
        .filter(|rest| rest.ends_with('-'));
    let user = assignment.and_then(|assignment| owner.strip_prefix(assignment));
    let account = user.filter(|user| !user.is_empty()).unwrap_or(owner);
    Some(Submission::part(account, account, *index, path, 0))
}
