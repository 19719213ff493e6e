//! Finds the files that a program is made of.

use std::collections::BTreeMap;
use std::env;
use std::path::{Component, Path, PathBuf};

use glob::Pattern;
use walkdir::{DirEntry, WalkDir};

use super::files::{self, has_clutter_name, is_generated, is_source, matches};
use super::toolchains::{self, PATH_VARIABLES};
use super::variables::{self, Variables};
use super::{Recipe, imports};
use crate::{process, text};

/// Where a program's files are.
#[derive(Clone, Default)]
pub struct Parts {
    /// Files, and folders with all that they hold.
    pub sources: Vec<PathBuf>,
    /// Scripts, with all that they name.
    pub scripts: Vec<PathBuf>,
    /// The folder that it runs in, if not the referee's.
    pub home: PathBuf,
    /// More folders where its scripts find modules.
    pub libraries: Vec<PathBuf>,
    /// More files and folders, which its command or its variables name.
    pub inputs: Vec<PathBuf>,
    /// The files that it says it writes.
    pub outputs: Option<Vec<Pattern>>,
    /// Other people's links and commands could lead anywhere, so their inputs and linked folders are left out.
    pub is_trusted: bool,
}

impl Parts {
    /// Whether the file or folder of this name is an output or clutter.
    pub fn excludes(&self, name: &Path) -> bool {
        let outputs = self.outputs.as_deref().unwrap_or_default();
        matches(outputs, name) || has_clutter_name(name) || is_generated(&self.home.join(name))
    }

    /// Each file by its name: its path from the program's folder, or else as it was given.
    pub fn list(&self) -> BTreeMap<String, PathBuf> {
        let mut files = BTreeMap::new();
        let mut add = |name: &Path, path: &Path| {
            if path.is_file() {
                files.insert(process::command_line::portable_path(name), path.to_owned());
            }
        };
        for source in &self.sources {
            add(self.name_of(source), source);
            let name = |entry: &DirEntry| {
                entry
                    .path()
                    .strip_prefix(source)
                    .unwrap_or(source)
                    .to_owned()
            };
            let walk = WalkDir::new(source)
                .min_depth(1)
                .follow_links(self.is_trusted);
            for entry in walk
                .into_iter()
                .filter_entry(|entry| !self.excludes(&name(entry)))
                .flatten()
            {
                add(&name(&entry), entry.path());
            }
        }
        let is_excluded = |path: &Path| self.excludes(self.name_of(path));
        for input in self.inputs.iter().filter(|_| self.is_trusted) {
            let walk = WalkDir::new(input).into_iter();
            for entry in walk
                .filter_entry(|entry| !is_excluded(entry.path()))
                .flatten()
            {
                add(self.name_of(entry.path()), entry.path());
            }
        }
        for script in &self.scripts {
            for path in imports::named_by(script, &self.home, &self.libraries, is_excluded) {
                add(self.name_of(&path), &path);
            }
        }
        files
    }

    fn name_of<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.home).unwrap_or(path)
    }
}

/// A path from a folder, with no `./` in it.
fn within(folder: &Path, path: &Path) -> PathBuf {
    let parts = path.components().filter(|it| *it != Component::CurDir);
    folder.join(PathBuf::from_iter(parts))
}

impl Recipe {
    pub fn parts(&self) -> Parts {
        let home = self.run.folder.clone().unwrap_or_default();
        let (mut sources, program) = (self.sources.clone(), &self.run.program);
        // A program that was built by hand may lie in a cache, such as `target`.
        if self.run.folder.is_some()
            && self.builds.is_empty()
            && program.components().count() > 1
            && toolchains::trial_arguments(program).is_none()
        {
            sources.push(process::program_file(&within(&home, program)));
        }
        Parts {
            sources,
            scripts: self.scripts(&home),
            libraries: self.libraries(&home),
            inputs: self.inputs(&home),
            home,
            outputs: self.outputs.clone(),
            is_trusted: false,
        }
    }

    /// The source files whose text may name others.
    fn scripts(&self, home: &Path) -> Vec<PathBuf> {
        let mut scripts = Vec::new();
        for (index, arg) in self.run.args.iter().enumerate() {
            if index > 0 && self.run.args[index - 1] == "-m" {
                let module = arg.to_string_lossy().replace('.', "/");
                scripts.extend([".py", "/__main__.py"].map(|end| home.join(module.clone() + end)));
            } else if is_source(arg.as_ref()) && files::extension(arg.as_ref()) != "jar" {
                scripts.push(home.join(arg));
            }
        }
        // A script that is run by itself, through its `#!` line.
        let is_run = |file: &&PathBuf| {
            is_source(file) && (self.run.program).ends_with(file.file_name().unwrap_or_default())
        };
        scripts.extend(self.sources.first().filter(is_run).cloned());
        scripts.retain(|script| script.is_file());
        if !self.builds.is_empty() && self.scratch.is_none() {
            // What it compiles may include a file from outside its folder.
            let looks_up = |file: &PathBuf| {
                is_source(file)
                    && file.is_file()
                    && text::read(file, text::MIB).is_ok_and(|code| code.contains("\"../"))
            };
            let own = [home, &home.join("src")].map(files::contents);
            scripts.extend(own.into_iter().flatten().flatten().filter(looks_up));
        }
        scripts
    }

    /// The folders where its interpreter looks for modules, less those of installed libraries.
    fn libraries(&self, home: &Path) -> Vec<PathBuf> {
        let run = Variables::new(&self.variables, true, None, drop).apply(self.run.clone());
        let lists = ["PYTHONPATH", "NODE_PATH"].map(|name| variables::value(&run, name));
        let is_own = |path: &PathBuf| {
            path.is_relative() || env::current_dir().is_ok_and(|here| path.starts_with(here))
        };
        let folders = lists.into_iter().flatten().flat_map(env::split_paths);
        folders.filter(is_own).map(|it| home.join(it)).collect()
    }

    /// The files and folders that its arguments and variables name.
    fn inputs(&self, home: &Path) -> Vec<PathBuf> {
        // Each word, with the flag or the variable that it is the value of.
        let mut words = Vec::new();
        let mut flag = "";
        for arg in self.run.args.iter().filter_map(|arg| arg.to_str()) {
            words.push(arg.split_once('=').unwrap_or((flag, arg)));
            flag = if arg.starts_with("--") { arg } else { "" };
        }
        words.extend(self.variables.iter().filter_map(|it| it.split_once('=')));
        for (name, value) in &self.run.env {
            words.extend(name.to_str().zip(value.to_str()));
        }
        let is_input = |&(name, word): &(&str, &str)| {
            let path = Path::new(word);
            let is_below = path.is_relative() && path.file_name().is_some() && !word.contains("..");
            // A bare word may be a folder's name by chance.
            let is_value = !name.is_empty() && !PATH_VARIABLES.contains(&name);
            is_below && is_value || home.join(path).is_file()
        };
        let paths = words
            .into_iter()
            .filter(is_input)
            .map(|(_, word)| within(home, word.as_ref()));
        // A built-in bot has no sources, and reads no file.
        (paths.filter(|path| !self.sources.is_empty() && !self.sources.contains(path))).collect()
    }
}
