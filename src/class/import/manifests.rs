//! Writes the `bot.toml` of a student's folder.

use toml::{Table, Value};

use super::entry_point::{OwnSource, folders_above};
use super::files::{File, Files, file_name, folder_of, is_code, split_name};
use super::layout::Work;
use crate::entrants::MANIFEST;
use crate::entrants::files::is_entry_point;

impl Work {
    /// Makes the manifest in the folder `base` serve for the whole tree.
    pub(super) fn lift_manifest(&mut self, base: &str) {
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
    pub(super) fn write_manifest(&mut self, entry: &str, own: &OwnSource, tree: &Files) {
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
        let code = Vec::from_iter(self.files.keys().filter(|it| is_code(it)));
        let named = Vec::from_iter(
            code.iter()
                .copied()
                .filter(|it| is_entry_point(it.as_ref())),
        );
        !entry.contains('/') && (code == [entry] || named == [entry])
    }
}
