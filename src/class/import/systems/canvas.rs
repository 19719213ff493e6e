//! Canvas's names: `NAME[_LATE]_USERID_FILEID_FILENAME`.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Names, Submission};
use crate::class::import::attempts::{Attempt, Sender};
use crate::class::import::matching::Roster;
use crate::class::import::pattern;

/// What follows the name. Only an anonymous student's id has letters.
static AFTER_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^_(?<id>[^_/]+)_(?:(?<number>[1-9]\d{0,17})_(?<file>[^/]*)|(?:text|link)\.html)$")
});
static COPY_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(.+)-(?:[1-9]\d?|[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12})(\.[^-]*|)$",
    )
});

/// One way to split a name.
struct Reading<'a> {
    name: String,
    is_late: bool,
    account: &'a str,
    /// 0 for a text entry or a link.
    file_number: i64,
    file: &'a str,
}

/// Reads an entry's name as if the sender's name ended at `end`.
fn reading(entry: &str, end: usize) -> Option<Reading<'_>> {
    let found = AFTER_NAME.captures(&entry[end..])?;
    let account = found.name("id")?.as_str();
    let mut words = Vec::from_iter(entry[..end].split('_'));
    let is_mark = |word: &&str| ["LATE", "late"].contains(word);
    let is_late = words.len() > 1 && words.iter().any(is_mark);
    words.retain(|word| !is_late || !is_mark(word));
    let is_id = account.bytes().all(|byte| byte.is_ascii_digit()) || words == ["anon"];
    let (file_number, file) = match found.name("file") {
        Some(file) => (found["number"].parse().ok()?, file.as_str()),
        None => (0, entry.rsplit('_').next()?),
    };
    is_id.then(|| Reading {
        name: words.join("_"),
        is_late,
        account,
        file_number,
        file,
    })
}

/// There are several if a group's name ends with a number, or a file's name starts with one.
fn readings(entry: &str) -> Vec<Reading<'_>> {
    let ends = entry.match_indices('_');
    let mut readings = Vec::from_iter(ends.filter_map(|(end, _)| reading(entry, end)));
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

pub fn fits(name: &str) -> bool {
    !readings(name).is_empty()
}

/// Canvas gives each file its own number, so `hw_1_2_ada.py` and `hw_1_2_li.py` are not its.
pub fn share_their_numbers(names: &[&str]) -> bool {
    let numbers =
        |name| Vec::from_iter(readings(name).iter().map(|it| (it.account, it.file_number)));
    names.len() > 1 && names.iter().all(|name| numbers(name) == numbers(names[0]))
}

pub fn entries(names: &Names, roster: &Roster) -> Vec<Submission> {
    let all = Vec::from_iter(names.iter().map(|name| (name, readings(name))));
    let mut plain_senders = HashSet::new();
    let mut names_of_account = HashMap::<&str, HashSet<&String>>::new();
    for (_, readings) in &all {
        if let Some(first) = readings.first() {
            names_of_account
                .entry(first.account)
                .or_default()
                .insert(&first.name);
        }
        if let [only] = &readings[..] {
            plain_senders.insert((&only.name, only.account));
        }
    }
    let mut entries = Vec::new();
    for (name, readings) in &all {
        let only = |test: &dyn Fn(&&Reading) -> bool| {
            let passed = Vec::from_iter(readings.iter().filter(test));
            (passed.len() == 1).then(|| passed[0])
        };
        let certain = only(&|_| true)
            .or_else(|| only(&|it| roster.has_name(&it.name)))
            .or_else(|| only(&|it| roster.has_id(it.account)))
            .or_else(|| only(&|it| plain_senders.contains(&(&it.name, it.account))));
        // The first reading is the likeliest, unless its numbers are a group's, as in `team_1`, or
        // it takes `red_2027` and `blue_2027` for one sender.
        let first = readings.first().filter(|it| {
            it.account.len() > 2 && it.file_number > 99 && names_of_account[it.account].len() == 1
        });
        if let Some(reading) = certain.or(first).or(readings.last()) {
            let attempt = Attempt {
                senders: vec![Sender::new(reading.account, &reading.name, "")],
                source: name.to_string(),
                sequence: reading.file_number,
                is_late: reading.is_late,
                is_ambiguous: certain.is_none(),
                ..Attempt::default()
            };
            entries.push(Submission::new(attempt, name, reading.file));
        }
    }
    entries.sort_by_key(|entry| entry.attempt.sequence);
    entries
}

/// Canvas names a second `bot.py` `bot-1.py`, and a ninth `bot-UUID.py`.
pub fn without_copy_number(name: &str) -> Option<String> {
    let found = COPY_NUMBER.captures(name)?;
    Some(format!("{}{}", &found[1], &found[2]))
}
