//! How each course system names what students send: whose an entry is, and what they called it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use jiff::tz::TimeZone;
use regex_lite::Regex;
use yaml_rust2::{Yaml, YamlLoader};

use super::archive::is_archive;
use super::attempts::{Attempt, Sender};
use super::download::Download;
use super::files::{Intake, is_junk, is_source, normalize, split_name};
use super::matching::Roster;
use super::time;
use crate::entrants::{self, MANIFEST};
use crate::records::cells;
use crate::text;

const MAX_NAME_CHARS: usize = 200;
const GRADESCOPE_METADATA: &str = "submission_metadata.yml";

pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is sound")
}

static CANVAS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:(?:LATE_)?anon_[[:alnum:]]+|[^/]*_[1-9]\d*)_(?:[1-9]\d*_[^/]+|(?:text|link)\.html)$",
    )
});
static COPY_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(.+)-(?:[1-9]\d?|[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12})(\.[^-]*)?$",
    )
});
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
    pub fn title(self) -> &'static str {
        match self {
            Self::Canvas => "a Canvas download",
            Self::Moodle => "a Moodle download",
            Self::Blackboard => "a Blackboard download",
            Self::Gradescope => "a Gradescope export",
            Self::Folders => "a folder or a file for each student",
        }
    }

    /// A Blackboard name can pass for a Canvas one, so Canvas comes last.
    fn patterns() -> [(Self, &'static Regex); 4] {
        [
            (Self::Gradescope, &GRADESCOPE),
            (Self::Moodle, &MOODLE),
            (Self::Blackboard, &BLACKBOARD),
            (Self::Canvas, &CANVAS),
        ]
    }

    /// The system whose layout all the work fits. A folder's name ends with `/`.
    pub fn of<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Self {
        let fits = |pattern: &Regex| {
            names.clone().any(|name| pattern.is_match(name))
                && (names.clone()).all(|name| !is_someones(name) || pattern.is_match(name))
        };
        // Canvas gives each file its own number, so `hw_1_2_ada.py` and `hw_1_2_li.py` are not its.
        let number = |name| {
            canvas_readings(name)
                .first()
                .map(|it| (it.account, it.file))
        };
        let numbers = BTreeSet::from_iter(names.clone().map(number).filter(Option::is_some));
        let is_one_number =
            numbers.len() == 1 && names.clone().filter(|it| is_someones(it)).count() > 1;
        match Self::patterns()
            .into_iter()
            .find(|(_, pattern)| fits(pattern))
        {
            Some((Self::Canvas, _)) if is_one_number => Self::Folders,
            found => found.map_or(Self::Folders, |(system, _)| system),
        }
    }
}

/// Refuses a download that is mostly in a system's layout, as either reading would misplace someone.
fn refuse_mixture(listing: &Listing) -> Result<()> {
    let tops = BTreeSet::from_iter(
        listing
            .iter()
            .map(|(_, path)| top(path))
            .filter(|it| is_someones(it)),
    );
    for (system, pattern) in System::patterns() {
        let misfits = Vec::from_iter(
            tops.iter()
                .filter(|it| !pattern.is_match(it))
                .map(|&it| it.to_owned()),
        );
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
        System::Canvas => canvas(&listing, roster),
        System::Moodle => listing.iter().filter_map(moodle).collect(),
        System::Blackboard => blackboard(download, &listing, prefixes),
        System::Gradescope => gradescope(download, &listing)?,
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

fn group<'a>(found: &regex_lite::Captures<'a>, name: &str) -> Option<&'a str> {
    found.name(name).map(|group| group.as_str())
}

/// One way to split `NAME[_LATE]_USERID_FILEID_FILENAME`.
struct Reading<'a> {
    name: String,
    account: &'a str,
    is_late: bool,
    file: i64,
    path: String,
}

/// There are several if a group's name ends with a number, or a file's name starts with one.
fn canvas_readings(entry: &str) -> Vec<Reading<'_>> {
    let parts = Vec::from_iter(entry.split('_'));
    let number = |text: &str| {
        text.parse::<i64>()
            .ok()
            .filter(|_| !text.starts_with(['0', '+', '-']))
    };
    let reading = |at: usize| {
        let mut name = parts[..at].to_vec();
        let is_late = at > 1
            && name
                .extract_if(.., |it| ["LATE", "late"].contains(it))
                .count()
                > 0;
        number(parts[at]).or((name == ["anon"]).then_some(0))?;
        let (file, path) = match &parts[at + 1..] {
            [entry @ ("text.html" | "link.html")] => (0, (*entry).to_owned()),
            [file, path @ ..] if !path.is_empty() => (number(file)?, path.join("_")),
            _ => return None,
        };
        Some(Reading {
            name: name.join("_"),
            account: parts[at],
            is_late,
            file,
            path,
        })
    };
    let mut readings = Vec::from_iter((1..parts.len()).filter_map(reading));
    // The id comes straight after the mark of lateness.
    if readings.first().is_some_and(|it| it.is_late) {
        readings.truncate(1);
    }
    readings
}

fn canvas(listing: &Listing, roster: &Roster) -> Vec<Submission> {
    let files = listing.iter().filter(|(_, path)| !path.contains('/'));
    let all = Vec::from_iter(files.map(|(index, path)| (*index, path, canvas_readings(path))));
    let plain = all.iter().filter(|entry| entry.2.len() == 1);
    let senders = BTreeSet::from_iter(plain.map(|entry| (&entry.2[0].name, entry.2[0].account)));
    let entry = |(index, source, readings): &(usize, &String, Vec<Reading>)| {
        let tests: [&dyn Fn(&&Reading) -> bool; 4] = [
            &|_| true,
            &|it| roster.has_name(&it.name),
            &|it| roster.has_id(it.account),
            &|it| senders.contains(&(&it.name, it.account)),
        ];
        let mut passes = tests
            .iter()
            .map(|test| Vec::from_iter(readings.iter().filter(test)));
        let known = passes
            .find(|passed| passed.len() == 1)
            .map(|passed| passed[0]);
        // The last reading never takes two groups for one.
        let reading = known.or(readings.last())?;
        let attempt = Attempt {
            source: (*source).clone(),
            sequence: reading.file,
            is_late: reading.is_late,
            is_ambiguous: known.is_none(),
            ..Attempt::default()
        };
        Some(Submission::entry(
            reading.account,
            &reading.name,
            *index,
            &reading.path,
            attempt,
        ))
    };
    let mut entries = Vec::from_iter(all.iter().filter_map(entry));
    entries.sort_by_key(|entry| entry.attempt.sequence);
    entries
}

/// Canvas names a second `bot.py` `bot-1.py`, and a ninth `bot-UUID.py`.
pub fn without_copy_number(name: &str) -> Option<String> {
    let found = COPY_NUMBER.captures(name)?;
    Some(format!(
        "{}{}",
        &found[1],
        found.get(2).map_or("", |it| it.as_str())
    ))
}

fn moodle((index, path): &(usize, String)) -> Option<Submission> {
    let found = MOODLE.captures(path)?;
    let account = group(&found, "id").unwrap_or(&found["name"]);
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
        let original = originals.get(&(who, (*whole).clone())).map(String::as_str);
        let path = normalize(
            original
                .or(group(found, "path"))
                .unwrap_or_default()
                .as_bytes(),
        );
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

fn gradescope(download: &mut Download, listing: &Listing) -> Result<Vec<Submission>> {
    let (metadata, date) = match listing.iter().find(|(_, path)| path == GRADESCOPE_METADATA) {
        Some((index, _)) => {
            let documents = YamlLoader::load_from_str(&read_text(download, *index)?);
            let damaged = format!("{GRADESCOPE_METADATA} is damaged: export it again");
            (documents.context(damaged)?, download.date(*index))
        }
        None => bail!(
            "this looks like a Gradescope export, but it has no {GRADESCOPE_METADATA} to say whose each folder is: add that, or name each folder after its student"
        ),
    };
    let text = |value: &Yaml| match value {
        Yaml::String(text) | Yaml::Real(text) => text.trim().to_owned(),
        Yaml::Integer(number) => number.to_string(),
        _ => String::new(),
    };
    let sent_at = |details: &Yaml| {
        Some(time::parse(&text(&details[":created_at"]), &TimeZone::UTC)?.timestamp())
    };
    let (mut entries, nobody) = (Vec::new(), vec![Yaml::Null]);
    for (index, path) in listing {
        let Some(found) = GRADESCOPE.captures(path) else {
            continue;
        };
        let details = &metadata.first().unwrap_or(&Yaml::Null)[&found["folder"]];
        let submitters = details[":submitters"]
            .as_vec()
            .filter(|all| !all.is_empty());
        let senders = submitters.unwrap_or(&nobody).iter().map(|submitter| {
            let [id, email, name] = [":sid", ":email", ":name"].map(|key| text(&submitter[key]));
            let known = [&*id, &email].into_iter().find(|key| !key.is_empty());
            sender(known.unwrap_or(&found["folder"]), &name, &email)
        });
        // The folder holds the active attempt, which is as recent as the last one that it outlived.
        let history = details[":history"].as_vec().into_iter().flatten();
        let (time, last) = (
            sent_at(details),
            history.chain([details]).filter_map(sent_at).max(),
        );
        let attempt = Attempt {
            senders: senders.collect(),
            source: found["folder"].into(),
            sequence: last.map_or(found["id"].parse().unwrap_or(0), |it| it.as_second()),
            date,
            is_restored: time < last,
            time: time.map(|it| it.to_string()).unwrap_or_default(),
            ..Attempt::default()
        };
        entries.push(Submission {
            attempt,
            uploads: vec![(*index, found["path"].into())],
        });
    }
    // An id that several people have, such as `N/A`, is none.
    let mut emails = BTreeMap::<String, BTreeSet<String>>::new();
    for sender in entries.iter().flat_map(|entry| &entry.attempt.senders) {
        (emails.entry(sender.account.clone()).or_default()).insert(sender.other_id.to_lowercase());
    }
    for sender in entries
        .iter_mut()
        .flat_map(|entry| &mut entry.attempt.senders)
    {
        if emails[&sender.account].len() > 1 && !sender.other_id.is_empty() {
            sender.account.clone_from(&sender.other_id);
        }
    }
    Ok(entries)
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
