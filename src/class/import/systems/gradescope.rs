//! Gradescope's export, whose metadata says whose each folder is.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};
use jiff::tz::TimeZone;
use yaml_rust2::{Yaml, YamlLoader};

use super::{
    Attempt, Download, GRADESCOPE, GRADESCOPE_METADATA, Listing, Submission, read_text, sender, top,
};
use crate::class::import::time;

pub fn entries(download: &mut Download, listing: &Listing) -> Result<Vec<Submission>> {
    let folders = BTreeSet::from_iter(listing.iter().map(|(_, path)| top(path)));
    let (metadata, date) = match listing.iter().find(|(_, path)| path == GRADESCOPE_METADATA) {
        Some((index, _)) => {
            let documents = YamlLoader::load_from_str(&read_text(download, *index)?);
            let damaged = format!("{GRADESCOPE_METADATA} is damaged: export it again");
            (documents.context(damaged)?, download.date(*index))
        }
        // An autograder imports one folder, which cannot be taken for anyone else's.
        None if folders.len() == 1 => Default::default(),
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
