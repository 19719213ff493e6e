//! Keeps the instructor's folders out of what students read.

use std::env;
use std::path::{self, Path};

use regex_lite::{Regex, escape};

use crate::records::{BotRecord, RunFile};

/// A generator's name, with no author and no folder.
pub fn generator_name(run: &RunFile, name: &str) -> String {
    let words = run.public_name(name).split(' ');
    Vec::from_iter(words.filter_map(|word| word.rsplit(['/', '\\']).next())).join(" ")
}

/// Shortens the paths in one bot's output.
pub struct PathHider {
    /// Matches an absolute path up to the bot's folder, wherever that was when the bot played.
    own_folder: Option<Regex>,
    /// Other folders, such as the one above an interpreter, each with what stands for it.
    known: Vec<(String, &'static str)>,
}

impl PathHider {
    pub fn new(run_folder: &Path, bot: &BotRecord) -> Self {
        let original = (bot.copy.as_ref()).map_or(&bot.command, |copy| &copy.original);
        let name = Path::new(original).file_name().unwrap_or_default();
        // A folder's name may hold spaces and commas. One that ends in either is the end of a path.
        let pattern = format!(
            r#"(?m)(^|[\s"'`(\[=,])(?:file://)?(?:[A-Za-z]:)?[/\\](?:[^/\\"\n:]*[^/\\"\s:,'][/\\]+)+?({})([/\\\s"'`,:]|$)"#,
            escape(&name.to_string_lossy())
        );
        let folders = [
            (path::absolute(run_folder).ok(), ""),
            (env::current_dir().ok(), ""),
            (env::home_dir(), "~/"),
        ];
        let known = folders.into_iter().filter_map(|(folder, short)| {
            let folder = folder.filter(|folder| folder.parent().is_some())?;
            Some((folder.join("").to_string_lossy().into_owned(), short))
        });
        Self {
            own_folder: Regex::new(&pattern).ok().filter(|_| !name.is_empty()),
            known: known.collect(),
        }
    }

    pub fn hide(&self, output: &[u8]) -> String {
        let mut text = String::from_utf8_lossy(output).into_owned();
        if text.contains(['/', '\\']) {
            if let Some(own_folder) = &self.own_folder {
                text = own_folder.replace_all(&text, "$1$2$3").into_owned();
            }
            for (folder, short) in &self.known {
                text = text.replace(folder, short);
            }
        }
        text
    }
}
