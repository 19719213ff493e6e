//! Makes a student's tree playable: it adds the starter's files, or a `bot.toml` that names the entry point.

use std::collections::HashSet;

use super::entry_point::{self, OwnSource};
use super::files::{self, File, Files, file_name, folder_of, is_code, language, split_name};
use super::starter::Starter;
use crate::entrants::files::{is_notebook, refuse_notebook};
use crate::entrants::{self, MANIFEST};
use crate::text;

/// A line names this many files.
const MOST_NAMED: usize = 4;
const NAME_THE_BOT: &str = "put a bot.toml in their folder, with a line such as main = \"bot.py\"";

/// What goes in a student's folder.
#[derive(Default)]
pub struct Work {
    pub files: Files,
    /// What was sent, and what was added.
    pub notes: Vec<String>,
    /// Why it may not run as the student meant.
    pub problems: Vec<String>,
    pub has_entry_point: bool,
}

pub fn arrange(mut tree: Files, starters: &[Starter]) -> Work {
    let is_manifest = |path: &&String| entrants::is_manifest(file_name(path));
    for path in Vec::from_iter(tree.keys().filter(is_manifest).cloned()) {
        files::rename(&mut tree, &path, format!("{}{MANIFEST}", folder_of(&path)));
    }
    let mut names = Vec::from_iter(tree.keys().cloned());
    names.sort_by_key(|path| !is_code(path));
    let sent = text::some_of(&names, MOST_NAMED, ", ");
    let mut work = Work::default();
    if names.iter().any(|path| is_code(path)) {
        (work.files, work.notes) = (tree.clone(), vec![sent]);
        work.find_bot(&tree, starters);
        work.check_files();
        work.problems.truncate(MOST_NAMED);
    } else if names.is_empty() {
        work.problems.push("the submission is empty".into());
    } else {
        let other = format!("no program was sent, only {sent}");
        work.problems.push(notebook_problem(&tree).unwrap_or(other));
    }
    work
}

fn notebook_problem(tree: &Files) -> Option<String> {
    let error = tree
        .keys()
        .find_map(|it| refuse_notebook(it.as_ref()).err());
    error.map(|error| error.to_string())
}

/// Whether the starter's commands, run in `base`, would miss some of the student's work.
fn has_own_build(
    starter: &Starter,
    own: &OwnSource,
    entry: &str,
    base: &str,
    tree: &Files,
) -> bool {
    let main = starter.main.as_deref().unwrap_or(entry);
    let is_missed = |path: &&str| {
        let (stem, extension) = split_name(path);
        let is_imported = own.imports.contains(stem);
        let is_extra_unit = ["c", "cpp"].contains(&&*language(path))
            && !(own.can_run(path)
                || starter.files.contains_key(*path)
                || is_imported && own.imports.contains(&extension));
        *path == format!("{base}{main}") || is_extra_unit || is_imported && !path.starts_with(base)
    };
    let is_own_crate = |(path, file): (&String, &File)| {
        file_name(path) == "Cargo.toml" && !starter.gave(path, file)
    };
    own.files.keys().filter(|path| **path != entry).any(is_missed)
        // Java ties a file's name and folder to its class.
        || entry.ends_with(".java") && entry != main
        || tree.iter().any(is_own_crate)
        || own.working_folder(entry, tree).len() < base.len()
}

impl Work {
    fn find_bot(&mut self, tree: &Files, starters: &[Starter]) {
        let own = OwnSource::of(tree, starters);
        let is_given = |path: &str| starters.iter().any(|it| it.gave(path, &tree[path]));
        let paths = || tree.keys().map(String::as_str);
        let manifests =
            Vec::from_iter(paths().filter(|it| file_name(it) == MANIFEST && !is_given(it)));
        let is_course_class = |(path, file): (&&str, &&File)| {
            file_name(path).ends_with("Player.java")
                && (file.contains("pentos.sim") || file.contains("implements Player"))
        };
        if manifests.is_empty() && !own.speaks && own.files.iter().any(is_course_class) {
            self.has_entry_point = true;
            return;
        }
        let found = if manifests.is_empty() {
            own.entry_points(tree, starters)
        } else {
            manifests
        };
        if found.len() > 1 {
            let names = Vec::from_iter(found.iter().map(|&it| it.to_owned()));
            let names = text::some_of(&names, MOST_NAMED, ", ");
            self.problems
                .push(format!("any of {names} may be the bot: {NAME_THE_BOT}"));
        }
        let at_top = Vec::from_iter(found.iter().copied().filter(|path| !path.contains('/')));
        let ((&[entry], _) | (_, &[entry])) = (&found[..], &at_top[..]) else {
            if found.is_empty() {
                if self.use_starters_bot(tree, &own, starters) {
                    return;
                }
                let other = format!("no file is plainly the bot: {NAME_THE_BOT}");
                self.problems.push(notebook_problem(tree).unwrap_or(other));
            }
            return self.remove_starters_bot(&own, starters);
        };
        self.has_entry_point = true;
        if file_name(entry) == MANIFEST {
            let suits = |it: &&Starter| own.files.keys().any(|path| it.suits(path));
            if let Some(starter) = starters.iter().find(suits) {
                self.add_starter(starter, folder_of(entry), |_| true);
            }
            return self.lift_manifest(folder_of(entry));
        }
        match starters.iter().find(|starter| starter.suits(entry)) {
            Some(starter) => self.join_starter(starter, entry, &own, tree),
            None => self.write_manifest(entry, &own, tree),
        }
        self.check_imports(entry, &own);
        self.check_paths(entry, &own, tree);
    }

    /// Keeps the starter from playing in place of the student's work. Only its modules stay.
    fn remove_starters_bot(&mut self, own: &OwnSource, starters: &[Starter]) {
        let has_source = !own.files.is_empty();
        let suits = |it: &&Starter| !has_source || own.files.keys().any(|path| it.suits(path));
        for starter in starters.iter().filter(suits) {
            let main = file_name(starter.main.as_deref().unwrap_or(""));
            let runs = |path: &str| [MANIFEST, main].contains(&file_name(path));
            self.files
                .retain(|path, file| !runs(path) || !starter.gave(path, file));
            self.add_starter(starter, "", |path| has_source && !runs(path));
        }
    }

    /// Plays the starter's main file, if the student wrote nothing but the starter's modules.
    fn use_starters_bot(&mut self, tree: &Files, own: &OwnSource, starters: &[Starter]) -> bool {
        let fits = |starter: &&Starter| {
            let mut modules =
                HashSet::<String>::from_iter(starter.files.values().flat_map(entry_point::imports));
            modules.extend(starter.files.keys().map(|it| file_name(it).into()));
            let is_module = |path: &&str| {
                modules.contains(file_name(path))
                    || modules.contains(split_name(path).0)
                    || path.ends_with(".h")
            };
            let is_own_notebook = |(path, file): (&String, &File)| {
                is_notebook(path.as_ref()) && !starter.gave(path, file)
            };
            tree.keys().any(|path| starter.suits(path))
                && own.files.keys().all(is_module)
                && !tree.iter().any(is_own_notebook)
        };
        let Some(
            starter @ Starter {
                main: Some(main), ..
            },
        ) = starters.iter().find(fits)
        else {
            return false;
        };
        let base = tree
            .keys()
            .find_map(|path| path.strip_suffix(main.as_str()))
            .unwrap_or("");
        self.move_sources(base, main);
        self.notes.push(format!("{main} is the starter's"));
        self.add_starter(starter, base, |_| true);
        self.lift_manifest(base);
        self.has_entry_point = true;
        true
    }

    /// Runs the entry point as the starter runs its main file, unless it is a program of its own.
    fn join_starter(&mut self, starter: &Starter, entry: &str, own: &OwnSource, tree: &Files) {
        let main = starter.main.as_deref().unwrap_or(entry);
        let base = folder_of(entry)
            .strip_suffix(folder_of(main))
            .unwrap_or(folder_of(entry));
        if own.can_run(entry)
            && starter.main.is_some()
            && (starter.would_take_stdout(own, entry)
                || has_own_build(starter, own, entry, base, tree))
        {
            let is_needed = |path: &str| match starter.is_imported(&own.imports) {
                true => ![main, MANIFEST].contains(&path),
                false => !is_code(path) && !["package.json", "Cargo.toml"].contains(&path),
            };
            self.add_starter(starter, base, is_needed);
            return self.write_manifest(entry, own, tree);
        }
        if let Some(file) = self.files.remove(entry) {
            self.notes.extend(
                (file_name(entry) != file_name(main)).then(|| format!("{entry} plays as {main}")),
            );
            self.move_sources(base, main);
            self.files.insert(format!("{base}{main}"), file);
        }
        self.add_starter(starter, base, |_| true);
        match self.files.contains_key(&format!("{base}{MANIFEST}")) || base.is_empty() {
            true => self.lift_manifest(base),
            false => self.write_manifest(entry, own, tree),
        }
    }

    /// Source that was uploaded loose has lost its folder, so it goes beside the main file.
    fn move_sources(&mut self, base: &str, main: &str) {
        let is_loose =
            |path: &&String| folder_of(path) == base && split_name(path).1 == split_name(main).1;
        let folder = format!("{base}{}", folder_of(main));
        if !self.files.keys().any(|path| path.starts_with(&folder)) {
            for path in Vec::from_iter(self.files.keys().filter(is_loose).cloned()) {
                let place = format!("{folder}{}", file_name(&path));
                files::rename(&mut self.files, &path, place);
            }
        }
    }

    /// Adds the starter's files that are needed and missing, under the folder `base`.
    fn add_starter(&mut self, starter: &Starter, base: &str, is_needed: impl Fn(&str) -> bool) {
        // On some disks `README.md` would overwrite a student's `readme.md`.
        let sent: HashSet<String> = self.files.keys().map(|path| path.to_lowercase()).collect();
        let count = self.files.len();
        let given = starter.files.iter().filter(|(path, _)| is_needed(path));
        let placed = given.map(|(path, file)| (format!("{base}{path}"), file.clone()));
        self.files
            .extend(placed.filter(|(path, _)| !sent.contains(&path.to_lowercase())));
        let added = self.files.len() - count;
        self.notes
            .extend((added > 0).then(|| format!("{added} from the starter")));
    }
}
