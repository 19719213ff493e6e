//! Moodle's names: `Full Name_ID_assignsubmission_file/`, or that with `_FILENAME` in place of `/`.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Names, Submission};
use crate::class::import::attempts::{Attempt, Sender};
use crate::class::import::pattern;

pub static NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?<source>(?<name>.*?)(?:_(?<id>\d+))?_assignsubmission_[a-z]+_??)(?:/|_(?<file>[^/].*))$",
    )
});

pub fn entries(names: &Names) -> Vec<Submission> {
    let entry = |name: &String| {
        let found = NAME.captures(name)?;
        let account = found.name("id").map_or(&found["name"], |id| id.as_str());
        let attempt = Attempt {
            senders: vec![Sender::new(account, &found["name"], "")],
            source: found["source"].into(),
            ..Attempt::default()
        };
        let own_name = found.name("file").map_or("", |file| file.as_str());
        Some(Submission::new(attempt, name, own_name))
    };
    names.iter().filter_map(entry).collect()
}
