//! Finds the file of a student's tree that starts the bot, and the folder that it runs in.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::files::{File, Files, file_name, folder_of, is_document, is_source, split_name};
use super::starter::Starter;
use super::systems::pattern;
use crate::entrants::recipes::default_manifest::{has_main, interpreter, is_test, needs_compiler};

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^(?:from +([\w.]+) +import|import +([\w., ]+)$|mod +(\w+);|# *include *"(.+?)")|(?:from|import|require)[ (]*["'](.+?)["']"#,
    )
});

/// The words in the names of the modules that a source file imports.
pub fn imports(file: &File) -> HashSet<String> {
    let (text, mut words) = (file.text(), HashSet::new());
    let may_import = |line: &&str| {
        ["import", "include", "require", "mod "]
            .iter()
            .any(|it| line.contains(it))
    };
    for found in text
        .lines()
        .filter(may_import)
        .filter_map(|line| IMPORT.captures(line.trim()))
    {
        let names = found.iter().skip(1).flatten().map(|name| name.as_str());
        words.extend(
            names
                .flat_map(|name| name.split(['.', ',', ' ', '/']))
                .map(String::from),
        );
    }
    words
}

/// Whether a file speaks the protocol itself: every bot's first message is `ready`.
pub fn speaks(file: &File) -> bool {
    let signs = ["\"ready\"", "'ready'", "\\\"ready\\\"", "tilejudge.serve("];
    signs.iter().any(|sign| file.contains(sign))
}

/// The source that a student wrote or changed, less their tests.
pub struct OwnSource<'a> {
    pub files: BTreeMap<&'a str, &'a File>,
    pub imports: HashSet<String>,
    pub speaks: bool,
}

impl<'a> OwnSource<'a> {
    pub fn of(tree: &'a Files, starters: &[Starter]) -> Self {
        let is_own = |(path, file): &(&str, &File)| {
            is_source(path)
                && !path.split('/').any(|part| part.starts_with('.'))
                && !is_test(path.as_ref())
                && !starters.iter().any(|starter| starter.gave(path, file))
        };
        let all = tree.iter().map(|(path, file)| (path.as_str(), file));
        let mut files = BTreeMap::from_iter(all.filter(is_own));
        if files.keys().any(|path| !path.ends_with(".jar")) {
            files.retain(|path, _| !path.ends_with(".jar"));
        }
        Self {
            imports: files.values().flat_map(|file| imports(file)).collect(),
            speaks: files.values().any(|file| speaks(file)),
            files,
        }
    }

    pub fn can_run(&self, path: &str) -> bool {
        interpreter(path.as_ref()).is_some()
            || needs_compiler(path.as_ref()) && has_main(&self.files[path].text())
    }

    /// The files that the first rule to find any finds. More than one means that it is unclear.
    pub fn entry_points(&self, tree: &Files, starters: &[Starter]) -> Vec<&'a str> {
        let starts_kit = |path: &str| {
            (starters.iter()).any(|it| it.suits(path) && it.is_started_by(self.files[path]))
        };
        let has_other_start = self.speaks || self.files.keys().any(|path| starts_kit(path));
        let is_starters_main = |path: &str| {
            let mut mains = starters.iter().flat_map(|starter| &starter.main);
            mains.any(|main| file_name(main).eq_ignore_ascii_case(file_name(path)))
        };
        let is_module = |path: &str| {
            interpreter(path.as_ref()).is_some()
                && self.imports.contains(split_name(path).0)
                && !["__main__", "require.main"]
                    .iter()
                    .any(|it| self.files[path].contains(it))
        };
        let is_program = |path: &str| self.can_run(path) && !is_module(path);
        let is_named =
            |path: &str| ["bot", "main", "__main__"].contains(&&*split_name(path).0.to_lowercase());
        let declared = Vec::from_iter(tree.iter().filter_map(npm_script));
        let rules: [&dyn Fn(&str) -> bool; 6] = [
            &|path| declared.iter().any(|it| it == path),
            &|path| is_starters_main(path) && (starts_kit(path) || !has_other_start),
            &|path| file_name(path) == "__main__.py",
            &|path| is_program(path) && is_named(path),
            &|path| is_program(path) && (speaks(self.files[path]) || starts_kit(path)),
            &|path| is_program(path) && self.speaks,
        ];
        let found =
            rules.map(|rule| Vec::from_iter(self.files.keys().copied().filter(|it| rule(it))));
        found
            .into_iter()
            .find(|paths| !paths.is_empty())
            .unwrap_or_default()
    }

    /// The nearest folder, from the entry point's upwards, in which a quoted path leads to data.
    pub fn working_folder<'p>(&self, entry: &'p str, tree: &Files) -> &'p str {
        let data = tree
            .keys()
            .filter(|path| !is_source(path) && !is_document(path));
        let places: HashSet<&str> = data
            .flat_map(|path| {
                folders_above(path)
                    .map(|it| it.trim_end_matches('/'))
                    .chain([&**path])
            })
            .collect();
        let texts = Vec::from_iter(self.files.values().map(|file| file.text()));
        let quoted = texts
            .iter()
            .flat_map(|text| text.split(['"', '\'', '`', '{']));
        let quoted =
            HashSet::<&str>::from_iter(quoted.filter(|it| !["", ".", "/", "./"].contains(it)));
        let leads_to_data = |folder: &&str| {
            quoted
                .iter()
                .filter_map(|path| resolve(folder, path))
                .any(|it| places.contains(&*it))
        };
        folders_above(entry)
            .find(leads_to_data)
            .unwrap_or(folder_of(entry))
    }
}

/// The folders round a path, nearest first. Each ends with `/`, but the top is empty.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/')
        .map(|(end, _)| &path[..=end])
        .chain([""])
}

/// Where a relative path leads from a folder, unless it leaves the tree.
fn resolve(folder: &str, path: &str) -> Option<String> {
    let mut parts = Vec::from_iter(folder.split_terminator('/'));
    for part in path.split('/').filter(|part| !["", "."].contains(part)) {
        match part {
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The script that a `package.json` starts with `node`.
fn npm_script((path, file): (&String, &File)) -> Option<String> {
    let file = Some(file).filter(|_| file_name(path) == "package.json")?;
    let package: serde_json::Value = serde_json::from_str(&file.text()).ok()?;
    resolve(
        folder_of(path),
        package["scripts"]["start"]
            .as_str()?
            .strip_prefix("node ")?,
    )
}
