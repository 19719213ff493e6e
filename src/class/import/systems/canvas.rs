//! Canvas's names for files.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Attempt, Listing, Roster, Submission, pattern};

static COPY_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(.+)-(?:[1-9]\d?|[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12})(\.[^-]*)?$",
    )
});

/// One way to split `NAME[_LATE]_USERID_FILEID_FILENAME`.
pub struct Reading<'a> {
    name: String,
    pub account: &'a str,
    is_late: bool,
    pub file: i64,
    path: String,
}

/// There are several if a group's name ends with a number, or a file's name starts with one.
pub fn readings(entry: &str) -> Vec<Reading<'_>> {
    let parts = Vec::from_iter(entry.split('_'));
    let number = |text: &str| {
        text.parse::<i64>()
            .ok()
            .filter(|_| !text.starts_with(['+', '-']))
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
            [file, path @ ..] if !path.is_empty() => (
                number(file).filter(|_| !file.starts_with('0'))?,
                path.join("_"),
            ),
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
    // Canvas pads no id with zeros, so a padded number counts only where nothing else could be the id.
    if readings.iter().any(|it| !it.account.starts_with('0')) {
        readings.retain(|it| !it.account.starts_with('0'));
    }
    // The id comes straight after the mark of lateness.
    if readings.first().is_some_and(|it| it.is_late) {
        readings.truncate(1);
    }
    readings
}

pub fn entries(listing: &Listing, roster: &Roster) -> Vec<Submission> {
    let files = listing.iter().filter(|(_, path)| !path.contains('/'));
    let all = Vec::from_iter(files.map(|(index, path)| (*index, path, readings(path))));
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
