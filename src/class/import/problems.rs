//! Finds, without running it, what would stop a student's bot.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::entry_point::OwnSource;
use super::files::{File, Files, file_name, is_code, is_document, split_name};
use super::layout::Work;
use super::systems::pattern;
use crate::entrants::MANIFEST;
use crate::text;

/// The modules of every kit that `tilejudge new` writes.
const KIT_MODULES: [&str; 3] = ["game", "rules", "protocol"];

static QUOTED_PATH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"["']((?:[A-Z]:)?[\w./-]+\.\w+)["']"#));

impl Work {
    /// Looks for modules that the bot needs and that are known not to be there.
    pub(super) fn check_imports(&mut self, entry: &str, own: &OwnSource) {
        let present =
            HashSet::<&str>::from_iter(self.files.keys().flat_map(|path| path.split(['/', '.'])));
        let lacks = |name: &&str| own.imports.contains(*name) && !present.contains(name);
        if let Some(name) = KIT_MODULES
            .into_iter()
            .find(lacks)
            .filter(|_| !own.imports.contains("tilejudge"))
        {
            self.problems.push(format!(
                "{entry} needs `{name}`, which was not sent: give a --starter in its language"
            ));
        }
        let is_package = |(path, _): &(&String, &File)| file_name(path) == "package.json";
        let packages = (self.files.iter().filter(is_package))
            .flat_map(|(_, file)| serde_json::from_str::<serde_json::Value>(&file.text()));
        let names = packages
            .flat_map(|package| package["dependencies"].as_object().cloned())
            .flatten();
        let mut libraries = Vec::from_iter(names.map(|it| it.0).filter(|it| lacks(&file_name(it))));
        let is_java = |path: &str| path.ends_with(".java") && entry.ends_with(".java");
        for (_, file) in own.files.iter().filter(|(path, _)| is_java(path)) {
            let text = file.text();
            let imported = text.lines().filter_map(|line| line.strip_prefix("import "));
            let packages = imported
                .map(|it| Vec::from_iter(it.trim_start_matches("static ").split('.').take(2)));
            let is_known = |name: &Vec<&str>| {
                let declares = |file: &&File| file.contains(&format!("package {}", name[0]));
                ["java", "javax", "jdk", "sun"].contains(&name[0])
                    || name
                        .iter()
                        .all(|word| present.contains(word) || *word == "*;")
                    || !["com", "org"].contains(&name[0]) && own.files.values().any(declares)
            };
            libraries.extend(
                packages
                    .filter(|name| !is_known(name))
                    .map(|name| name.join(".")),
            );
        }
        if let Some(name) = libraries.first() {
            self.problems.push(format!("it needs the library `{name}`: install it in their folder, and say how to run the bot in a bot.toml there"));
        }
    }

    /// Looks for a quoted path that misses the file it names: an upload of single files loses
    /// their folders, and the student's own disk may ignore letter case.
    pub(super) fn check_paths(&mut self, entry: &str, own: &OwnSource, tree: &Files) {
        let mut sent = HashMap::<String, Vec<&String>>::new();
        for path in tree.keys().filter(|path| file_name(path).contains('.')) {
            sent.entry(file_name(path).to_lowercase())
                .or_default()
                .push(path);
        }
        let is_used = |path: &str| path == entry || own.imports.contains(split_name(path).0);
        for (source, file) in own.files.iter().filter(|(path, _)| is_used(path)) {
            for found in QUOTED_PATH.captures_iter(&file.text()) {
                let quoted = &found[1];
                let Some(namesakes) = sent.get(&file_name(quoted).to_lowercase()) else {
                    continue;
                };
                // The code may join this path to a folder, so only its end must agree.
                let end = quoted.rsplit("./").next().unwrap_or(quoted);
                let is_there =
                    |path: &&String| Path::new(path).ends_with(end.trim_start_matches('/'));
                if !namesakes.iter().any(is_there) {
                    return self.problems.push(format!(
                        "{source} names `{quoted}`, but that file is {}: move it in their folder, or correct the path",
                        namesakes[0]
                    ));
                }
            }
        }
    }

    /// Looks for source that its language cannot read, and for garbled names.
    pub(super) fn check_files(&mut self) {
        let runs_javac = self
            .files
            .get(MANIFEST)
            .is_some_and(|it| it.contains("-encoding UTF-8"));
        for (path, file) in &self.files {
            let extension = split_name(path).1;
            let is_misread = match &*extension {
                "java" => {
                    runs_javac
                        && (str::from_utf8(&file.bytes).is_err()
                            || file.bytes.starts_with(text::BOM.as_bytes()))
                }
                "py" | "rs" | "go" if !file.contains("coding") => {
                    str::from_utf8(&file.bytes).is_err()
                }
                _ => extension != "jar" && is_code(path) && file.bytes.contains(&0),
            };
            if is_misread {
                let error = text::from_bytes(&file.bytes, path.as_ref()).err();
                let other =
                    format!("{path} has a byte order mark or is UTF-16: save it as plain UTF-8");
                self.problems
                    .push(error.map_or(other, |error| error.to_string()));
            } else if path.contains(char::REPLACEMENT_CHARACTER) && !is_document(path) {
                self.problems.push(format!("the name {path} is not UTF-8, so its encoding is unknown: rename the file in their folder, or have it zipped again with UTF-8 names"));
            }
        }
    }
}
