//! What a student sent, seen as a program: their own source, and the starter that it builds on.

use std::collections::HashSet;

use super::files::{self, Files, extension, file_name, folder_of, folders_above};
use super::source::{self, Source};
use super::starter::Starter;
use crate::entrants::files::is_notebook;
use crate::entrants::recipes::default_manifest::is_test;
use crate::entrants::{MANIFEST, is_manifest};
use crate::text;

pub struct Project {
    pub files: Files,
    /// The source that the student wrote or changed, less their tests.
    pub own: Vec<Source>,
    /// The words in the names of the modules that any of it imports.
    imported: HashSet<String>,
    pub starter: Starter,
    /// The manifests that the student wrote or changed.
    pub manifests: Vec<String>,
}

impl Project {
    pub fn new(mut files: Files, starters: &[Starter]) -> Self {
        tidy(&mut files);
        let own = own_source(&files, starters);
        let fit = |starter: &&Starter| {
            let is_bot = |it: &Source| starter.names_main(&it.path) || starter.is_started_by(it);
            let suits_own = own.iter().any(|file| starter.suits(&file.path));
            (own.iter().any(is_bot), suits_own)
        };
        let suitable = starters.iter().rev();
        let suitable = suitable.filter(|starter| files.keys().any(|path| starter.suits(path)));
        let starter = suitable.max_by_key(fit).cloned().unwrap_or_default();
        let is_own_manifest = |path: &&String| {
            file_name(path) == MANIFEST && !starters.iter().any(|it| it.gave(path, &files[*path]))
        };
        let manifests = Vec::from_iter(files.keys().filter(is_own_manifest).cloned());
        if manifests.is_empty() {
            // A Cargo.toml that names no source file expects `src/main.rs`.
            match files.get("Cargo.toml") {
                Some(cargo) if !cargo.contains(".rs") => move_beside(&mut files, "src/main.rs"),
                _ => move_beside(&mut files, &starter.main.path),
            }
        }
        let own = own_source(&files, starters);
        Self {
            imported: own.iter().flat_map(|it| it.imported.clone()).collect(),
            files,
            own,
            starter,
            manifests,
        }
    }

    /// Whether any of the student's source imports this file.
    pub fn imports(&self, path: &str) -> bool {
        source::is_among(path, &self.imported)
    }

    /// The student's files that run if `entry` does: what a script imports, or all that is compiled.
    pub fn used_by<'a>(&'a self, entry: &'a Source) -> Vec<&'a Source> {
        let mut others = Vec::from_iter(self.own.iter().filter(|it| it.path != entry.path));
        let (mut used, mut next) = (vec![entry], 0);
        while let Some(&user) = used.get(next) {
            used.extend(others.extract_if(.., |file| match entry.is_script {
                true => user.imports(&file.path),
                false => !file.is_script,
            }));
            next += 1;
        }
        used
    }

    /// The student's scripts and their tests, less those that run if `entry` does.
    pub fn scripts_unused_by(&self, entry: &Source) -> HashSet<String> {
        let scripts = self
            .own
            .iter()
            .filter(|it| it.is_script && !self.starter.uses(&it.path));
        let tests = self
            .files
            .keys()
            .filter(|it| is_test(it.as_ref()) && extension(it) == "py");
        let mut unused = HashSet::from_iter(scripts.map(|it| &it.path).chain(tests).cloned());
        for file in self.used_by(entry) {
            unused.remove(&file.path);
        }
        unused
    }

    /// Whether the bot imports a module that only the starter has.
    pub fn needs_starter(&self, entry: &Source) -> bool {
        let own_names = self.own.iter().flat_map(|it| it.path.split(['/', '.']));
        let own_names: HashSet<&str> = own_names.collect();
        let is_needed = |path: &str| {
            (entry.imports(path) || self.imports(path)) && !own_names.contains(files::stem(path))
        };
        self.starter.sources.iter().any(|it| is_needed(&it.path))
    }

    /// The starter's main file, if it is to play: the student changed nothing but modules that it uses.
    pub fn starters_bot(&self) -> Option<Source> {
        let (starter, main) = (&self.starter, &self.starter.main.path);
        let sent = self.files.keys().find(|path| path.ends_with(main));
        let is_own_notebook =
            |path: &String| is_notebook(path.as_ref()) && !starter.gave(path, &self.files[path]);
        let plays = (sent.is_some() || !self.own.is_empty())
            && self.own.iter().all(|file| starter.uses(&file.path))
            && !self.files.keys().any(is_own_notebook);
        let file = starter.files.get(main).filter(|_| plays)?;
        Some(Source::new(sent.unwrap_or(main), file))
    }

    /// Whether the starter's commands, run in the folder `base`, would run all of the bot.
    pub fn starter_can_run(&self, entry: &Source, base: &str) -> bool {
        let (starter, main, used) = (&self.starter, &self.starter.main, self.used_by(entry));
        if starter.sources.is_empty() || !entry.can_run {
            return !starter.files.is_empty();
        }
        // A launcher sends stdout to stderr, which would silence a bot that does without the kit.
        let has_launcher = (starter.files.get(MANIFEST)).is_some_and(|it| !it.contains(&main.path));
        let is_kit = starter.sources.iter().any(|it| main.imports(&it.path));
        let does_without = used.iter().any(|file| file.speaks) && !main.speaks
            || is_kit && !self.needs_starter(entry);
        let is_silenced = has_launcher && does_without && !starter.is_started_by(entry);
        // Java ties a file's name to its class, and a main file that is imported must stay.
        let is_misnamed = file_name(&entry.path) != file_name(&main.path)
            && (extension(&main.path) == "java" || self.imports(&main.path));
        let is_missed = |file: &&Source| match &*extension(&file.path) {
            "c" | "cpp" => {
                !file.always_has_main()
                    && !starter.files.contains_key(&file.path)
                    && !entry.text.contains(file_name(&file.path))
            }
            _ => file.is_script && !file.path.starts_with(base),
        };
        let is_own_crate = |path: &String| {
            file_name(path) == "Cargo.toml" && !starter.gave(path, &self.files[path])
        };
        let has_own_build = used[1..].iter().any(is_missed) || self.files.keys().any(is_own_crate);
        !is_silenced
            && !is_misnamed
            && !has_own_build
            && self.working_folder(entry).starts_with(base)
    }

    /// The nearest folder, from the entry point's upwards, in which a quoted path leads to data.
    pub fn working_folder<'a>(&self, entry: &'a Source) -> &'a str {
        let mut places = HashSet::new();
        for path in self.files.keys() {
            if !files::is_source(path) && !files::is_document(path) {
                places.extend(folders_above(path).map(|folder| folder.trim_end_matches('/')));
                places.insert(path);
            }
        }
        let quoted = HashSet::<&str>::from_iter(self.own.iter().flat_map(Source::quoted_paths));
        let leads_to_data = |folder: &&str| {
            let mut targets = quoted.iter().filter_map(|path| resolve(folder, path));
            targets.any(|target| places.contains(&*target))
        };
        let found = folders_above(&entry.path).find(leads_to_data);
        found.unwrap_or(folder_of(&entry.path))
    }
}

/// Undoes what editors do: a byte order mark, which compilers refuse, and the name `bot.toml.txt`.
fn tidy(files: &mut Files) {
    for (path, file) in files.iter_mut().filter(|(path, _)| files::is_code(path)) {
        if encoding_rs::Encoding::for_bom(&file.bytes).is_some()
            && let Ok(text) = text::from_bytes(&file.bytes, path.as_ref())
        {
            file.bytes = text.as_bytes().into();
        }
    }
    files::move_files(files, |path| {
        is_manifest(file_name(path)).then(|| format!("{}{MANIFEST}", folder_of(path)))
    });
}

fn own_source(files: &Files, starters: &[Starter]) -> Vec<Source> {
    let mut own = Vec::new();
    for (path, file) in files.iter().filter(|(path, _)| files::is_source(path)) {
        let is_hidden = path.split('/').any(|part| part.starts_with('.'));
        let is_given = starters.iter().any(|starter| starter.gave(path, file));
        if !is_hidden && !is_given && !is_test(path.as_ref()) {
            own.push(Source::new(path, file));
        }
    }
    // Beside source, a jar is a library or an old build.
    if own.iter().any(|file| !file.path.ends_with(".jar")) {
        own.retain(|file| !file.path.ends_with(".jar"));
    }
    own
}

/// Source that was uploaded loose has lost its folder, so it goes where the main file belongs.
fn move_beside(files: &mut Files, main: &str) {
    let folder = folder_of(main);
    if !files.keys().any(|path| path.starts_with(folder)) {
        files::move_files(files, |path| {
            let is_loose = !path.contains('/') && extension(path) == extension(main);
            is_loose.then(|| format!("{folder}{path}"))
        });
    }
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
