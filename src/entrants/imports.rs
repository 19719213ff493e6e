//! The modules and data files that a script names, so that a change to one is noticed.
//! It reads words and parses no language, so it misses a name that the script computes.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::files::{extension, is_source};
use crate::text;

/// The words of some source that may name a file.
#[derive(Default)]
struct Names {
    /// Whole names, such as `weights.json`.
    files: HashSet<String>,
    /// Modules and folders: the words of imports and of paths.
    stems: HashSet<String>,
    looks_up: bool,
}

impl Names {
    fn read(&mut self, source: &str) {
        let mut is_in_list = false;
        for line in source.lines() {
            let marks = ["import", "require", "path", "Path"];
            let is_import = is_in_list || marks.iter().any(|mark| line.contains(mark));
            is_in_list =
                is_import && (line.trim_end().ends_with('(') || is_in_list && !line.contains(')'));
            self.looks_up |= line.contains("../")
                || is_import && (line.contains("..") || line.contains("parent.parent"));
            for quoted in line.split(['"', '\'']).skip(1).step_by(2) {
                self.files.extend(quoted.split('/').map(String::from));
                self.stems.extend(quoted.split('/').map(String::from));
            }
            for word in line.split(|c: char| !c.is_alphanumeric() && !"_-./".contains(c)) {
                self.files.extend(
                    word.split('/')
                        .filter(|part| part.contains('.'))
                        .map(String::from),
                );
                if is_import || word.contains('/') {
                    self.stems.extend(word.split(['.', '/']).map(String::from));
                }
            }
        }
    }
}

/// A script, the files that it names, and those that its modules name. They are looked for
/// beside it, in the folder `home` where it runs, in `libraries`, and in the folders that it names there.
pub fn named_by(
    script: &Path,
    home: &Path,
    libraries: &[PathBuf],
    is_excluded: impl Fn(&Path) -> bool,
) -> Vec<PathBuf> {
    let beside = script.parent().unwrap_or(home);
    let (mut found, mut folders) = (vec![script.to_owned()], vec![beside.to_owned()]);
    // By real paths, as links may form a circle.
    let mut known = HashSet::new();
    let mut is_new = |path: &Path| {
        Path::new(".")
            .join(path)
            .canonicalize()
            .is_ok_and(|real| known.insert(real))
    };
    is_new(script);
    is_new(beside);
    folders.extend(is_new(home).then(|| home.to_owned()));
    folders.extend(libraries.iter().filter(|it| is_new(it)).cloned());
    let (mut names, mut read, mut searched) = (Names::default(), 0, 0);
    let mut endings = HashSet::from(["so", "pyd"].map(OsString::from));
    while read < found.len() || searched < folders.len() {
        for module in found[read..].iter().filter(|file| is_source(file)) {
            // A shell script may start a script in another language.
            endings.extend(module.extension().map(OsString::from));
            // Node's `require` finds JSON without its extension.
            endings.extend(extension(module).ends_with("js").then(|| "json".into()));
            names.read(&text::read(module, text::MAX_INPUT_BYTES).unwrap_or_default());
        }
        if names.looks_up && is_new(&beside.join("..")) {
            folders.push(beside.join(".."));
        }
        (read, searched) = (found.len(), folders.len());
        for folder in folders.clone() {
            for entry in Path::new(".")
                .join(&folder)
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
            {
                let (name, path) = (
                    entry.file_name().to_string_lossy().into_owned(),
                    folder.join(entry.file_name()),
                );
                let stem = name.split('.').next().unwrap_or_default();
                let is_module = path.extension().is_some_and(|end| endings.contains(end));
                let opens_package = ["__init__", "index"].contains(&stem) && folder != beside;
                let list = if names.stems.contains(&name) && path.is_dir() {
                    &mut folders
                } else if names.files.contains(&name)
                    || is_module && (opens_package || names.stems.contains(stem))
                {
                    &mut found
                } else {
                    continue;
                };
                if (path.is_file() || path.is_dir()) && !is_excluded(&path) && is_new(&path) {
                    list.push(path);
                }
            }
        }
    }
    found
}
