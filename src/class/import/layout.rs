//! Makes a student's tree playable: it adds the starter's files, or a `bot.toml` that names the entry point.

use std::collections::HashSet;

use toml::{Table, Value};

use super::entry_point::{self, OwnSource, folders_above};
use super::files::{self, File, Files, file_name, folder_of, is_code, is_document, split_name};
use super::starter::Starter;
use crate::entrants::files::{is_entry_point, is_notebook, refuse_notebook};
use crate::entrants::{self, MANIFEST};
use crate::text;

/// A line names this many files.
const MOST_NAMED: usize = 4;
/// The modules of every kit that `tilejudge new` writes.
const KIT_MODULES: [&str; 3] = ["game", "rules", "protocol"];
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
    for path in Vec::from_iter(
        tree.keys()
            .filter(|it| entrants::is_manifest(file_name(it)))
            .cloned(),
    ) {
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
    } else if names.is_empty() {
        work.problems.push("the submission is empty".into());
    } else {
        let notebook = names
            .iter()
            .find_map(|path| refuse_notebook(path.as_ref()).err());
        let other = format!("no program was sent, only {sent}");
        work.problems
            .push(notebook.map_or(other, |error| error.to_string()));
    }
    work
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
            if !found.is_empty() || !self.use_starters_bot(tree, &own, starters) {
                // The starter must not play in place of the student's work.
                for starter in starters.iter().filter(|it| {
                    own.files.keys().any(|path| it.suits(path)) || own.files.is_empty()
                }) {
                    let runs = |path: &str| {
                        [MANIFEST, file_name(starter.main.as_deref().unwrap_or(""))]
                            .contains(&file_name(path))
                    };
                    self.files
                        .retain(|path, file| !runs(path) || !starter.gave(path, file));
                    self.add_starter(starter, "", |path| !runs(path) && !own.files.is_empty());
                }
                let notebook = paths().find_map(|path| refuse_notebook(path.as_ref()).err());
                let other = format!("no file is plainly the bot: {NAME_THE_BOT}");
                self.problems.extend(
                    found
                        .is_empty()
                        .then(|| notebook.map_or(other, |it| it.to_string())),
                );
            }
            return;
        };
        self.has_entry_point = true;
        if file_name(entry) == MANIFEST {
            let suits = |it: &&Starter| own.files.keys().any(|path| it.suits(path));
            starters
                .iter()
                .find(suits)
                .inspect(|it| self.add_starter(it, folder_of(entry), |_| true));
            return self.lift_manifest(folder_of(entry));
        }
        match starters.iter().find(|starter| starter.suits(entry)) {
            Some(starter) => self.join_starter(starter, entry, &own, tree),
            None => self.write_manifest(entry, &own, tree),
        }
        self.check_imports(entry, &own);
    }

    /// Plays the starter's main file, if the student wrote nothing but the starter's modules.
    fn use_starters_bot(&mut self, tree: &Files, own: &OwnSource, starters: &[Starter]) -> bool {
        let fits = |starter: &&Starter| {
            let modules = Vec::from_iter(starter.files.values().flat_map(entry_point::imports));
            let given = |path: &str| {
                starter
                    .files
                    .keys()
                    .any(|it| file_name(it) == file_name(path))
            };
            let is_module =
                |path: &&str| given(path) || modules.iter().any(|it| it == split_name(path).0);
            tree.keys().any(|path| starter.suits(path))
                && own
                    .files
                    .keys()
                    .all(|path| is_module(path) || path.ends_with(".h"))
                && tree
                    .iter()
                    .all(|(path, file)| !is_notebook(path.as_ref()) || starter.gave(path, file))
        };
        let Some((starter, main)) = starters
            .iter()
            .find(fits)
            .and_then(|it| Some((it, it.main.as_ref()?)))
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
        let given = starter.files.get(main).cloned().unwrap_or_default();
        let uses_starter = |imports: &HashSet<String>| {
            let mut modules = starter
                .files
                .keys()
                .filter(|path| is_code(path) && *path != main);
            modules.any(|path| imports.contains(split_name(path).0))
        };
        let base = folder_of(entry)
            .strip_suffix(folder_of(main))
            .unwrap_or(folder_of(entry));
        let place = format!("{base}{main}");
        // The starter's launcher would take the stdout of a bot that speaks the protocol itself.
        let has_launcher = starter
            .files
            .get(MANIFEST)
            .is_some_and(|it| !it.contains(main));
        let is_apart =
            own.speaks && !entry_point::speaks(&given) && !starter.is_started_by(&tree[entry])
                || uses_starter(&entry_point::imports(&given)) && !uses_starter(&own.imports);
        let needs_own_build = |path: &&str| {
            let (stem, extension) = split_name(path);
            *path == place
                || ["c", "cc", "cpp"].contains(&&*extension)
                    && !own.can_run(path)
                    && !starter.files.contains_key(*path)
                    && (!own.imports.contains(stem) || !own.imports.contains(&extension))
        };
        let is_own_project = own
            .files
            .keys()
            .filter(|path| **path != entry)
            .any(needs_own_build)
            || entry.ends_with(".java")
                && (file_name(entry) != file_name(main) || !base.is_empty())
            || (tree.iter())
                .any(|(path, it)| file_name(path) == "Cargo.toml" && !starter.gave(path, it))
            || own.working_folder(entry, tree).len() < base.len()
            || base.len() > 0
                && own
                    .files
                    .keys()
                    .any(|it| !it.starts_with(base) && own.imports.contains(split_name(it).0));
        let stands_alone = own.can_run(entry)
            && starter.main.is_some()
            && (has_launcher && is_apart || is_own_project);
        if stands_alone {
            let is_needed = |path: &str| match uses_starter(&own.imports) {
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
            self.files.insert(place, file);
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
        if !self
            .files
            .keys()
            .any(|path| path.starts_with(&format!("{base}{}", folder_of(main))))
        {
            for path in Vec::from_iter(self.files.keys().filter(is_loose).cloned()) {
                let place = format!("{base}{}{}", folder_of(main), file_name(&path));
                files::rename(&mut self.files, &path, place);
            }
        }
    }

    /// Adds in the folder `base` those of the starter's files that it lacks.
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

    /// Makes the manifest in the folder `base` serve for the whole tree.
    fn lift_manifest(&mut self, base: &str) {
        let Some(file) = self
            .files
            .get(&format!("{base}{MANIFEST}"))
            .filter(|_| !base.is_empty())
        else {
            return;
        };
        match file.text().parse::<Table>() {
            Ok(mut manifest) => {
                for key in ["directory", "main"] {
                    let old = manifest
                        .get(key)
                        .and_then(Value::as_str)
                        .or((key != "main").then_some(""));
                    manifest.extend(old.map(|old| (key.to_owned(), format!("{base}{old}").into())));
                }
                self.notes.push(format!("runs in {base}"));
                self.files
                    .insert(MANIFEST.into(), File::from(manifest.to_string()));
            }
            Err(error) => self
                .problems
                .push(format!("{base}{MANIFEST}: {}", error.message())),
        }
    }

    /// Says how to run the entry point, unless that is plain without a manifest.
    fn write_manifest(&mut self, entry: &str, own: &OwnSource, tree: &Files) {
        let mut manifest = Table::new();
        let mut set = |key: &str, value: Value| drop(manifest.insert(key.into(), value));
        let mut directory = own.working_folder(entry, tree);
        let project = |name: &str| {
            folders_above(entry).find_map(|it| Some((it, self.files.get(&format!("{it}{name}"))?)))
        };
        let extension = split_name(entry).1;
        if let Some((root, cargo)) = project("Cargo.toml").filter(|_| extension == "rs") {
            let cargo = Value::Table(cargo.text().parse().unwrap_or_default());
            let target = cargo
                .get("bin")
                .and_then(|all| all.get(0))
                .or(cargo.get("package"));
            let name = target
                .and_then(|it| it.get("name")?.as_str())
                .unwrap_or("bot");
            let name = if entry.contains("src/bin/") {
                split_name(entry).0
            } else {
                name
            };
            set(
                "build",
                "cargo build --release --quiet --target-dir target".into(),
            );
            set("run", vec![format!("./target/release/{name}")].into());
            directory = root;
        } else if let Some((root, _)) = project("go.mod").filter(|_| extension == "go") {
            let package = format!("./{}", &folder_of(entry)[root.len()..]);
            set(
                "build",
                vec!["go", "build", "-buildvcs=false", "-o", "bot.exe", &package].into(),
            );
            set("run", "./bot.exe".into());
            directory = root;
        } else if extension == "py" && entry.contains('/') {
            let is_module = file_name(entry) == "__main__.py"
                || tree[entry]
                    .text()
                    .lines()
                    .any(|it| it.starts_with("from ."));
            let is_package = |folder: &&str| tree.contains_key(&format!("{folder}__init__.py"));
            let outside = folders_above(entry)
                .skip(1)
                .find(|it| !is_package(it))
                .unwrap_or("");
            match is_module {
                true => set(
                    "run",
                    vec![
                        "python3",
                        "-m",
                        &entry[outside.len()..entry.len() - 3].replace('/', "."),
                    ]
                    .into(),
                ),
                false => set("main", entry.into()),
            }
            // An editor puts the project's folder on the path, and modules are imported from there.
            let up = "../".repeat(directory.matches('/').count());
            let roots = folders_above(entry).filter(|it| it.len() <= outside.len());
            let path = std::env::join_paths(roots.map(|folder| format!("./{up}{folder}")))
                .unwrap_or_default();
            set(
                "env",
                Table::from_iter([("PYTHONPATH".into(), (*path.to_string_lossy()).into())]).into(),
            );
        } else if !self.plays_by_default(entry) {
            set("main", entry.into());
        } else {
            return;
        }
        if !directory.is_empty() {
            set("directory", directory.into());
        }
        self.notes.push(format!("{entry} plays"));
        self.files
            .insert(MANIFEST.into(), File::from(manifest.to_string()));
    }

    /// Whether this is the file that plays in a folder with no manifest.
    fn plays_by_default(&self, entry: &str) -> bool {
        let code = Vec::from_iter(
            self.files
                .keys()
                .filter(|it| is_code(it) && !it.contains('/')),
        );
        let named = Vec::from_iter(
            code.iter()
                .copied()
                .filter(|it| is_entry_point(it.as_ref())),
        );
        code == [entry] || named == [entry]
    }

    /// Looks for modules that the bot needs and that are known not to be there.
    fn check_imports(&mut self, entry: &str, own: &OwnSource) {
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
        let packages = self
            .files
            .iter()
            .filter(|(path, _)| file_name(path) == "package.json");
        let packages =
            packages.flat_map(|(_, file)| serde_json::from_str::<serde_json::Value>(&file.text()));
        let names = packages
            .flat_map(|package| package["dependencies"].as_object().cloned())
            .flatten();
        let mut libraries = Vec::from_iter(names.map(|it| it.0).filter(|it| lacks(&file_name(it))));
        for (_, file) in own
            .files
            .iter()
            .filter(|(path, _)| path.ends_with(".java") && entry.ends_with(".java"))
        {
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

    fn check_files(&mut self) {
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
        self.problems.truncate(MOST_NAMED);
    }
}
