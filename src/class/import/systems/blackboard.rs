//! Blackboard's names: `ASSIGNMENT_USER_attempt_DATE_FILENAME`, with a `.txt` of details for each attempt.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::{Names, Submission};
use crate::class::import::archive::{Archive, normalize};
use crate::class::import::attempts::{Attempt, Sender};
use crate::class::import::pattern;

pub static NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<who>.+?)_attempt_(?<time>\d{4}(?:-\d\d)+)(?:_(?<file>.+)|\.txt)$")
});

/// `prefixes` are the assignments' names in earlier downloads.
pub fn entries(download: &mut Archive, names: &Names, prefixes: &[&str]) -> Vec<Submission> {
    let all = Vec::from_iter(names.iter().filter_map(|name| NAME.captures(name)));
    // The details give the student's name and user name, and what they called each file.
    let name_line = pattern(r"(?m)^[^:\n]+: *(.*?) *\(([^()\n]+)\) *$");
    let file_lines = pattern(r"(?m)Original filename: *(.+?) *\n\s*Filename: *(.+?) *$");
    let (mut senders, mut own_names, mut stated) = (HashMap::new(), HashMap::new(), None);
    for found in all.iter().filter(|found| found.name("file").is_none()) {
        let details = download.read_text(&found[0]).unwrap_or_default();
        let who = &found["who"];
        if let Some(person) = name_line.captures(&details)
            && let Some(prefix) = who.strip_suffix(&person[2])
        {
            senders.insert(who, Sender::new(&person[2], &person[1], ""));
            stated.get_or_insert(prefix);
        }
        for file in file_lines.captures_iter(&details) {
            own_names.insert((who, file[2].to_owned()), normalize(file[1].as_bytes()));
        }
    }
    // Both the assignment and a user name may have underscores, but everyone shares the assignment.
    let first = all.first().map_or("", |found| &found["who"]);
    let starts = first.rmatch_indices('_').map(|(end, _)| &first[..=end]);
    let mut candidates = stated.into_iter().chain(prefixes.to_vec()).chain(starts);
    let is_shared = |start: &&str| all.iter().all(|found| found["who"].starts_with(start));
    let prefix = candidates.find(is_shared).unwrap_or("");

    let entry = |found: &Captures| {
        let (name, who, time) = (&found[0], &found["who"], &found["time"]);
        let user = &who[prefix.len()..];
        let sender = senders.get(who).cloned();
        let digits = format!("{:0<14}", time.replace('-', ""));
        let attempt = Attempt {
            senders: vec![sender.unwrap_or_else(|| Sender::new(user, user, ""))],
            prefix: prefix.into(),
            sequence: digits.parse().unwrap_or(0),
            time: time.into(),
            ..Attempt::default()
        };
        let listed = found.name("file").map_or("", |file| file.as_str());
        let own_name = own_names.get(&(who, name.to_owned()));
        Submission::new(attempt, name, own_name.map_or(listed, String::as_str))
    };
    all.iter().map(entry).collect()
}
