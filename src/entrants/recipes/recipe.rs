//! How to build and run a program, and which files it is made of.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use super::java::{self, CourseClass};
use super::staging::{Tree, stage};
use crate::entrants::copies::{self, Copier, Hashes, Snapshot, Workspace};
use crate::entrants::files;
use crate::entrants::toolchains::programs::trial_arguments;
use crate::process::{self, Launch, command_line};
use crate::records::Settings;

pub enum Build {
    /// A manifest's command, which writes in the program's folder. The others write in `output`.
    Manifest(Launch),
    Compiler(Launch),
    /// A compiler that is run among copies of these files.
    Staged(Launch, Tree),
    Course(CourseClass),
}

#[derive(Default)]
pub struct Recipe {
    /// The default for its label.
    pub name: String,
    pub build: Option<Build>,
    /// Whether it is built even under `--no-build`.
    pub must_build: bool,
    /// Whether it is a kept version, which must play the same in any shell.
    pub is_version: bool,
    pub run: Launch,
    /// The arguments that were given after its path.
    pub args: Vec<String>,
    /// Its own folder. A script or a command line has none.
    pub folder: Option<PathBuf>,
    /// The folder that a run copies: its own, or one round that. `None` if it plays where it lies.
    pub root: Option<PathBuf>,
    /// If it plays where it lies: its program, script, class path or manifest.
    pub code: Vec<PathBuf>,
    /// More that a sandbox must show it.
    pub libraries: Vec<PathBuf>,
    /// The files that its manifest says it writes.
    pub outputs: Vec<glob::Pattern>,
    /// The copy that the paths above lead into.
    pub workspace: Option<Workspace>,
    /// The folder that a default build writes, once its builder has chosen one.
    pub output: Option<PathBuf>,
}

impl Recipe {
    /// A recipe named after a folder, whose commands are still to be filled in.
    pub fn in_folder(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = process::canonicalize(&folder)
            .with_context(|| format!("cannot find {}", folder.as_ref().display()))?;
        let name = folder.file_name().unwrap_or_default();
        Ok(Self {
            name: name.to_string_lossy().into(),
            run: Launch::default().in_folder(&folder),
            folder: Some(folder.clone()),
            root: Some(folder),
            ..Self::default()
        })
    }

    /// The recipe for a workspace of a stored copy. `read` gives the recipe of a folder, and
    /// `may_build` is false if a manifest's build is to be skipped.
    pub fn check_out(
        copier: &Copier,
        snapshot: &Snapshot,
        may_build: bool,
        read: impl Fn(&Path) -> Result<Self>,
    ) -> Result<Self> {
        let has_build = match read(&snapshot.stored)?.build {
            Some(Build::Manifest(_)) => may_build,
            build => build.is_some(),
        };
        let mut workspace = copier.check_out(snapshot, has_build)?;
        let mut recipe = read(&workspace.folder())?;
        recipe.must_build = may_build;
        if has_build && matches!(recipe.build, Some(Build::Manifest(_))) {
            workspace.detach_build_cache(&recipe.working_folder().join(&recipe.run.program))?;
        }
        Ok(recipe.in_workspace(workspace))
    }

    pub fn with_args(mut self, args: &[String]) -> Self {
        self.run.args.extend(args.iter().map(Into::into));
        self.name = [&[self.name], args].concat().join(" ");
        self.args = args.to_vec();
        self
    }

    /// The command that plays it, and its manifest's build command.
    pub fn commands(&mut self) -> impl Iterator<Item = &mut Launch> {
        let build = match &mut self.build {
            Some(Build::Manifest(build)) => Some(build),
            _ => None,
        };
        build.into_iter().chain([&mut self.run])
    }

    /// Puts in `output` what its build needs there, and gives the commands to try in turn.
    pub fn stage_build(&self, output: &Path, is_isolated: bool) -> Result<Vec<Launch>> {
        Ok(match &self.build {
            Some(Build::Manifest(command) | Build::Compiler(command)) => vec![command.clone()],
            Some(Build::Staged(command, tree)) => {
                vec![command.clone().in_folder(&stage(tree, output)?)]
            }
            Some(Build::Course(class)) => java::stage_course(class, output, is_isolated)?,
            None => Vec::new(),
        })
    }

    /// Whether its manifest says `in_place`.
    pub fn is_in_place(&self) -> bool {
        self.folder.is_some()
            && self.root.is_none()
            && !matches!(self.build, Some(Build::Course(_)))
    }

    /// Makes its commands use the files in `workspace`.
    pub fn in_workspace(mut self, workspace: Workspace) -> Self {
        for launch in self.commands() {
            let values = launch.env.iter_mut().map(|(_, value)| value);
            let program = launch.program.as_mut_os_string();
            for word in values.chain(&mut launch.args).chain([program]) {
                redirect(word, &workspace);
            }
        }
        self.workspace = Some(workspace);
        self
    }

    /// The folder that relative paths in its command start from.
    pub fn working_folder(&self) -> &Path {
        self.run.folder.as_deref().unwrap_or(Path::new(""))
    }

    /// Its folder, or else its code.
    pub fn own_paths(&self) -> Vec<PathBuf> {
        match self.root.as_ref().or(self.folder.as_ref()) {
            Some(folder) => vec![folder.clone()],
            None => self.code.clone(),
        }
    }

    /// Whether a change to a file of its folder makes it another program.
    pub fn is_input(&self, name: &Path, path: &Path) -> bool {
        let is_built =
            matches!(self.build, Some(Build::Manifest(_))) && files::is_build_product(path);
        let is_output = |part: &Path| part != Path::new("") && files::matches(&self.outputs, part);
        !(is_built || files::is_log(name) || name.ancestors().any(is_output))
    }

    /// The files that its command and its variables name, by those names, and the files that a
    /// course's Java class is built from.
    pub fn named_files(&self, settings: &Settings) -> BTreeMap<String, PathBuf> {
        // A built-in bot reads no file.
        if self.own_paths().is_empty() {
            return BTreeMap::new();
        }
        let home = self.working_folder();
        let values = self.run.env.iter().map(|(_, value)| value);
        let words = values
            .chain(&self.run.args)
            .filter_map(|word| word.to_str());
        let mut paths = self.code.clone();
        for word in words.chain(settings.env.iter().map(String::as_str)) {
            paths.push(word.split_once('=').map_or(word, |(_, value)| value).into());
        }
        if self.folder.is_some() && self.run.program.components().count() > 1 {
            paths.push(process::program_file(&home.join(&self.run.program)));
        }
        for code in &self.code {
            let below = WalkDir::new(home.join(code)).min_depth(1).into_iter();
            let below = below.flatten().map(DirEntry::into_path);
            paths.extend(below.filter(|path| files::extension(path) == "class"));
        }
        if let Some(Build::Course(class)) = &self.build {
            paths.extend(java::course_files(class, settings.is_isolated()).into_values());
        }
        paths.retain(|path| home.join(path).is_file());
        let named = |path: &PathBuf| (name_from(home, path), home.join(path));
        paths.iter().map(named).collect()
    }

    /// The named files that it reads where they lie, and so that a run must pin.
    pub fn pinned_files(&self, settings: &Settings) -> BTreeMap<String, PathBuf> {
        let mut files = self.named_files(settings);
        let is_copied = |path: &Path| self.workspace.as_ref().is_some_and(|it| it.holds(path));
        // A manifest may run its toolchain by a path.
        let is_tool = |path: &Path| trial_arguments(path).is_some();
        // Under `--no-build`, a program outside the copy is not this run's own work.
        let is_prebuilt = |path: &Path| {
            self.workspace.is_some() && !self.must_build && files::is_build_product(path)
        };
        files.retain(|name, path| {
            !is_copied(path)
                && !is_tool(path)
                && (self.is_input(name.as_ref(), path) || is_prebuilt(path))
        });
        files
    }

    /// Adds to a stored copy of its folder a program that was built by hand in a build cache.
    pub fn store_program(&self, copier: &Copier, stored: &Path) -> Result<()> {
        let program = process::program_file(&self.working_folder().join(&self.run.program));
        let (Some(root), Ok(program)) = (&self.root, process::canonicalize(program)) else {
            return Ok(());
        };
        let is_cache = |folder: &Path| files::left_out(folder) == Some(files::LeftOut::BuildCache);
        match program.strip_prefix(root) {
            Ok(name) if name.ancestors().any(|above| is_cache(&root.join(above))) => {
                copier.store_file(&program, &stored.join(name))
            }
            _ => Ok(()),
        }
    }

    /// The hashes of the inputs in a copy of its folder, or in the original.
    pub fn hashes(&self, listing: &copies::Listing) -> Hashes {
        listing.hashes(|name, path| self.is_input(name, path))
    }
}

/// A path as a run records it: from `home`, if it lies below that or at most two folders up.
fn name_from(home: &Path, path: &Path) -> String {
    let folders = home.ancestors().filter(|folder| folder.parent().is_some());
    for (up, folder) in ["", "../", "../../"].into_iter().zip(folders) {
        if let Ok(rest) = path.strip_prefix(folder) {
            return up.to_owned() + &command_line::portable_path(rest);
        }
    }
    command_line::portable_path(path)
}

/// Turns the absolute paths of the original's files, in a word, to those in `workspace`.
pub fn redirect(word: &mut OsString, workspace: &Workspace) {
    if let Some(text) = word.to_str() {
        let copy = |path: &Path| Some(workspace.copy_of(path)?.to_str()?.to_owned());
        *word = replace_paths(text, copy).into();
    }
}

/// Replaces the paths in a word: all of it, or the value of `--flag=value`, or parts of a class path.
pub fn replace_paths(word: &str, new_path: impl Fn(&Path) -> Option<String>) -> String {
    new_path(word.as_ref()).unwrap_or_else(|| {
        let (flag, value) = word.split_at(word.find('=').map_or(0, |at| at + 1));
        let parts = Vec::from_iter(env::split_paths(value));
        if parts.iter().all(|part| new_path(part).is_none()) {
            return word.into();
        }
        let parts = (parts.into_iter()).map(|part| new_path(&part).map_or(part, PathBuf::from));
        let joined = env::join_paths(parts).unwrap_or(value.into());
        format!("{flag}{}", joined.to_string_lossy())
    })
}
