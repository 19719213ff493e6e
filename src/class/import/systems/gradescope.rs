//! Gradescope's export, whose metadata says whose each folder is.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use regex_lite::Regex;
use yaml_rust2::{Yaml, YamlLoader};

use super::{Names, Submission};
use crate::class::import::archive::Archive;
use crate::class::import::attempts::{Attempt, Sender};
use crate::class::import::{pattern, time};

pub const METADATA: &str = "submission_metadata.yml";
pub static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(submission_(\d+))/$"));

pub fn entries(download: &mut Archive, names: &Names) -> Result<Vec<Submission>> {
    // An autograder imports one folder, which cannot be taken for anyone else's.
    ensure!(
        names.contains(METADATA) || names.len() == 1,
        "this looks like a Gradescope export, but it has no {METADATA} to say whose each folder is: add that, or name each folder after its student"
    );
    let documents = YamlLoader::load_from_str(&download.read_text(METADATA)?)
        .with_context(|| format!("{METADATA} is damaged: export it again"))?;
    let metadata = documents.first().unwrap_or(&Yaml::Null);
    let exported = download.date(METADATA).unwrap_or_default();
    let mut entries = Vec::new();
    for found in names.iter().filter_map(|name| NAME.captures(name)) {
        let (folder, details) = (&found[1], &metadata[&found[1]]);
        // The folder holds the active attempt, which is as recent as the last one that it outlived.
        let history = details[":history"].as_vec().into_iter().flatten();
        let last = history.chain([details]).filter_map(sent_at).max();
        let time = sent_at(details);
        let attempt = Attempt {
            senders: senders(details, folder),
            source: folder.into(),
            sequence: last.map_or(found[2].parse().unwrap_or(0), Timestamp::as_second),
            date: exported.as_millisecond(),
            is_restored: time < last,
            time: time.map(|time| time.to_string()).unwrap_or_default(),
            ..Attempt::default()
        };
        entries.push(Submission::new(attempt, &found[0], ""));
    }
    // An id that several people have, such as `N/A`, is none.
    let mut emails = HashMap::<String, HashSet<String>>::new();
    for sender in entries.iter().flat_map(|entry| &entry.attempt.senders) {
        let known = emails.entry(sender.account.clone()).or_default();
        known.insert(sender.other_id.to_lowercase());
    }
    for sender in entries.iter_mut().flat_map(|it| &mut it.attempt.senders) {
        if emails[&sender.account].len() > 1 && !sender.other_id.is_empty() {
            sender.account.clone_from(&sender.other_id);
        }
    }
    Ok(entries)
}

/// Each is known by their student id, or else their email, or else the folder's name.
fn senders(details: &Yaml, folder: &str) -> Vec<Sender> {
    let sender = |submitter: &Yaml| {
        let [id, email, name] = [":sid", ":email", ":name"].map(|key| text(&submitter[key]));
        let account = [&*id, &email].into_iter().find(|key| !key.is_empty());
        Sender::new(account.unwrap_or(folder), &name, &email)
    };
    match details[":submitters"].as_vec() {
        Some(all) if !all.is_empty() => all.iter().map(sender).collect(),
        _ => vec![sender(&Yaml::Null)],
    }
}

fn sent_at(details: &Yaml) -> Option<Timestamp> {
    Some(time::parse(&text(&details[":created_at"]), &TimeZone::UTC)?.timestamp())
}

fn text(value: &Yaml) -> String {
    match value {
        Yaml::String(text) | Yaml::Real(text) => text.trim().to_owned(),
        Yaml::Integer(number) => number.to_string(),
        _ => String::new(),
    }
}
