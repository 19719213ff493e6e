//! A copy of a bot's files, and the command that plays the copy wherever it is put.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};
use std::{env, io};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::files::{has_clutter_name, is_code, is_source};
use super::hashing::hash;
use super::{Catalogue, Entry, Parts, Recipe, spec};
use crate::process::{self, command_line};
use crate::records::BUILT_IN_PREFIX;
use crate::text;

/// In a command, it stands for the folder that holds the copy.
const PLACE: &str = "{files}";

#[derive(Serialize, Deserialize)]
pub struct BotCopy {
    /// The words of `--bot`.
    command: Vec<String>,
    /// The folder that a loose script runs in.
    working_folder: String,
    /// The SHA-256 of each file.
    files: BTreeMap<String, String>,
    /// Those of the files that its build may have made.
    #[serde(default)]
    built: BTreeSet<String>,
    /// Where its files and folders were, by their names in the copy.
    #[serde(default)]
    origins: BTreeMap<String, PathBuf>,
    /// Folders with no file to keep, which the bot may write into.
    folders: BTreeSet<String>,
    /// Installed packages, which are linked to and not copied: each link's name and target.
    environments: BTreeMap<String, PathBuf>,
}

/// A temporary copy of kept files, which lasts as long as this does.
pub struct Restored {
    pub original: PathBuf,
    pub folder: TempDir,
}

impl Restored {
    /// Turns the temporary paths in a bot's output to the kept files, which will still be there.
    pub fn with_kept_paths(&self, output: &[u8]) -> Vec<u8> {
        let place = process::canonicalize(self.folder.path()).unwrap_or(self.folder.path().into());
        let [from, to] = [&place, &self.original].map(|path| path.to_string_lossy());
        String::from_utf8_lossy(output)
            .replace(&*from, &to)
            .into_bytes()
    }
}

/// Replaces the paths in a word: all of it, or the value of `--flag=value`, or parts of a class path.
fn replace_paths(word: &str, new_path: impl Fn(&Path) -> Option<String>) -> String {
    new_path(word.as_ref()).unwrap_or_else(|| {
        let (flag, value) = word.split_at(word.find('=').map_or(0, |at| at + 1));
        let parts = Vec::from_iter(env::split_paths(value));
        if parts.iter().all(|part| new_path(part).is_none()) {
            return word.into();
        }
        let parts = parts
            .into_iter()
            .map(|part| new_path(&part).map_or(part, PathBuf::from));
        let value = env::join_paths(parts)
            .map_or(value.into(), |paths| paths.to_string_lossy().into_owned());
        format!("{flag}{value}")
    })
}

fn may_be_built(file: &Path) -> bool {
    let is_script = || text::read(file, text::MIB).is_ok_and(|text| text.starts_with("#!"));
    is_code(file) && !is_source(file) && !is_script()
        || file.extension().is_some_and(|end| end == "o")
        || file.ends_with("Cargo.lock")
}

/// An absolute path with no `..`. Links keep their own names, which the bot may rely on.
fn located(here: &Path, path: &Path) -> PathBuf {
    let mut whole = PathBuf::new();
    for part in here.join(path).components() {
        match part {
            Component::ParentDir => _ = whole.pop(),
            part => whole.push(part),
        }
    }
    whole
}

/// Where a bot's files lie.
struct Layout {
    /// The working folder.
    here: PathBuf,
    /// The folder that the copy stands for: the working folder, or one above it that holds the bot.
    base: PathBuf,
    /// The files and folders that the bot is made of.
    paths: BTreeSet<PathBuf>,
}

impl Layout {
    fn new(paths: &[PathBuf], keeps_whole_paths: bool) -> io::Result<Self> {
        let here = process::canonicalize(".")?;
        let paths = BTreeSet::from_iter(paths.iter().map(|path| located(&here, path)));
        let holds_all = |folder: &&Path| {
            paths
                .iter()
                .all(|path| path != folder && path.starts_with(folder))
        };
        // The first path's folders are for a bot on another drive.
        let above = paths.first().into_iter().flat_map(|path| path.ancestors());
        let base = here
            .ancestors()
            .chain(above)
            .find(holds_all)
            .unwrap_or(&here);
        let root = base.ancestors().last().filter(|_| keeps_whole_paths);
        let base = root.unwrap_or(base).to_owned();
        Ok(Self { here, base, paths })
    }

    /// A path's name in the copy.
    fn name(&self, path: &Path) -> Option<String> {
        let path = located(&self.here, path);
        path.strip_prefix(&self.base)
            .ok()
            .map(command_line::portable_path)
    }

    /// A word of the command, with its paths to the bot's own files turned to the copy.
    fn redirect(&self, word: &str, is_program: bool) -> String {
        // The first word may be a folder that wraps the bot.
        let is_own = |path: &PathBuf| {
            self.paths.contains(path)
                || is_program && self.paths.iter().any(|own| own.starts_with(path))
        };
        replace_paths(word, |path| {
            let spellings = [process::canonicalize(path).ok()?, located(&self.here, path)];
            let name = spellings
                .iter()
                .rev()
                .filter(|path| is_own(path))
                .find_map(|path| self.name(path))?;
            Some(format!("{PLACE}/{name}"))
        })
    }

    /// The paths that lie in no other, by their names in the copy.
    fn origins(&self) -> BTreeMap<String, PathBuf> {
        let is_outermost = |path: &&PathBuf| {
            !path
                .ancestors()
                .skip(1)
                .any(|above| self.paths.contains(above))
        };
        let outermost = self.paths.iter().filter(is_outermost);
        BTreeMap::from_iter(outermost.filter_map(|path| Some((self.name(path)?, path.clone()))))
    }

    /// The folders in a bot's own that hold none of `files`.
    fn empty_folders(&self, parts: &Parts, files: &BTreeMap<String, PathBuf>) -> BTreeSet<String> {
        let walks = parts.sources.iter().flat_map(|source| {
            WalkDir::new(source)
                .min_depth(1)
                .into_iter()
                .filter_entry(move |entry| {
                    let name = entry.path().strip_prefix(source).unwrap_or(source);
                    entry.file_type().is_dir() && !parts.excludes(name)
                })
        });
        let (names, full) = (
            walks.flatten().filter_map(|entry| self.name(entry.path())),
            folders_of(files),
        );
        names
            .filter(|name| !full.contains(Path::new(name)))
            .collect()
    }

    /// The environments in the folders that hold `files`, or that lie above them.
    fn environments(&self, files: &BTreeMap<String, PathBuf>) -> BTreeMap<String, PathBuf> {
        let folders = folders_of(files);
        let entries = folders
            .iter()
            .flat_map(|folder| fs::read_dir(self.base.join(folder)));
        let paths = entries.flatten().flatten().map(|entry| entry.path());
        paths
            .filter(|path| path.ends_with("node_modules") || path.join("pyvenv.cfg").is_file())
            .filter_map(|path| Some((self.name(&path)?, path)))
            .filter(|(name, _)| !folders.contains(Path::new(name)))
            .collect()
    }
}

fn folders_of(files: &BTreeMap<String, PathBuf>) -> BTreeSet<&Path> {
    files
        .keys()
        .flat_map(|name| Path::new(name).ancestors().skip(1))
        .collect()
}

/// It keeps the file's time, by which a build such as `make` tells what is out of date.
fn copy(from: &Path, to: &Path) -> Result<()> {
    let attempt = || {
        fs::create_dir_all(to.parent().unwrap_or(to))?;
        let (mut original, mut copy) = (File::open(from)?, File::create(to)?);
        io::copy(&mut original, &mut copy)?;
        let metadata = original.metadata()?;
        copy.set_modified(metadata.modified()?)?;
        copy.set_permissions(metadata.permissions())
    };
    attempt().with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

impl BotCopy {
    /// Copies a bot's files into `folder`.
    pub fn take(bot: &Entry, folder: &Path) -> Result<Self> {
        let command = &bot.record.command;
        let words = match Path::new(command).exists() {
            true => vec![command.clone()],
            false => command_line::split(command)?,
        };
        let parts = bot.parts();
        let resources = bot.recipe.iter().flat_map(|recipe| &recipe.resources);
        let resources = resources.filter(|file| !has_clutter_name(file)).cloned();
        let listed = Vec::from_iter(parts.list().into_values().chain(resources));
        // A Java class is staged by its package, which the names of the folders above it spell.
        let is_staged = bot
            .recipe
            .as_ref()
            .is_ok_and(|recipe| recipe.scratch.is_some());
        let layout = Layout::new(&[&parts.sources[..], &listed].concat(), is_staged)?;
        let mut originals = BTreeMap::new();
        for path in listed {
            let name = layout.name(&path);
            let name = name.with_context(|| format!("{} is on another drive", path.display()))?;
            originals.insert(name, path);
        }
        let environments = layout.environments(&originals);
        // A program that no build makes is needed, even if it lies in a cache such as `target`.
        if let Ok(recipe) = &bot.recipe
            && recipe.builds.is_empty()
            && let program = located(&layout.here, &parts.home.join(&recipe.run.program))
            && program.is_file()
            && layout.paths.iter().any(|own| program.starts_with(own))
            && !environments
                .values()
                .any(|folder| program.starts_with(folder))
        {
            originals.extend(layout.name(&program).map(|name| (name, program)));
        }
        let mut files = BTreeMap::new();
        for (name, original) in &originals {
            copy(original, &folder.join(name))?;
            files.insert(name.clone(), hash(&folder.join(name)));
        }
        let has_build = bot.recipe.iter().any(|recipe| !recipe.builds.is_empty());
        let built = originals
            .iter()
            .filter(|(_, file)| has_build && may_be_built(file));
        let words = words.iter().enumerate();
        Ok(Self {
            command: words
                .map(|(at, word)| layout.redirect(word, at == 0))
                .collect(),
            working_folder: layout.name(&layout.here).unwrap_or_default(),
            folders: layout.empty_folders(&parts, &originals),
            built: built.map(|(name, _)| name.clone()).collect(),
            origins: layout.origins(),
            environments,
            files,
        })
    }

    pub fn is_built_in(&self) -> bool {
        let name = |word: &String| spec::built_in(word.trim_start_matches(BUILT_IN_PREFIX));
        self.command.first().and_then(name).is_some()
    }

    /// The first thing in which two copies differ.
    pub fn difference<'a>(&'a self, other: &'a Self) -> Option<&'a str> {
        let names = self.files.keys().chain(other.files.keys());
        let mut names =
            names.filter(|name| !self.built.contains(*name) && !other.built.contains(*name));
        let file = names.find(|name| self.files.get(*name) != other.files.get(*name));
        file.map(String::as_str)
            .or((self.command != other.command).then_some("its command"))
    }

    /// Turns the absolute paths by which a manifest names the bot's own files to the copy in `place`.
    fn relocate(&self, recipe: &mut Recipe, place: &Path) {
        let in_copy = |path: &Path| {
            let path = Some(path).filter(|path| path.is_absolute() && !path.starts_with(place))?;
            let spellings = [Some(path.to_owned()), process::canonicalize(path).ok()];
            spellings.iter().flatten().find_map(|path| {
                let mut origins = self.origins.iter();
                let (name, rest) = origins
                    .find_map(|(name, origin)| Some((name, path.strip_prefix(origin).ok()?)))?;
                let mut moved = place.join(name);
                moved.extend(rest);
                Some(moved.to_string_lossy().into_owned())
            })
        };
        for launch in recipe.builds.iter_mut().chain([&mut recipe.run]) {
            let values = launch.env.iter_mut().map(|(_, value)| value);
            for word in values
                .chain(&mut launch.args)
                .chain([launch.program.as_mut_os_string()])
            {
                if let Some(text) = word.to_str() {
                    *word = replace_paths(text, in_copy).into();
                }
            }
        }
    }

    /// The recipe for a temporary copy of `folder`, so that no build or game can change what is kept.
    pub fn restore(&self, folder: &Path, catalogue: &Catalogue<'_>) -> Result<Recipe> {
        let temporary = TempDir::with_prefix("tilejudge-version-")?;
        let place = process::canonicalize(temporary.path())?;
        for (name, kept_hash) in &self.files {
            copy(&folder.join(name), &place.join(name))?;
            if hash(&place.join(name)) != *kept_hash {
                bail!(
                    "{} has changed since it was kept",
                    folder.join(name).display()
                );
            }
        }
        for name in self.folders.iter().chain([&self.working_folder]) {
            fs::create_dir_all(place.join(name))?;
        }
        for (name, target) in self
            .environments
            .iter()
            .filter(|(_, target)| target.exists())
        {
            process::link_folder(target, place.join(name))
                .with_context(|| format!("cannot link to {}", target.display()))?;
        }
        let words = self
            .command
            .iter()
            .map(|word| word.replace(PLACE, &place.to_string_lossy()));
        let (mut recipe, _) = spec::resolve(&shell_words::join(words), catalogue)?;
        self.relocate(&mut recipe, &place);
        recipe
            .run
            .folder
            .get_or_insert(place.join(&self.working_folder));
        recipe.restored = Some(Restored {
            original: folder.to_owned(),
            folder: temporary,
        });
        Ok(recipe)
    }
}
