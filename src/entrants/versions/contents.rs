//! A version's files, and the command that plays them wherever they are put.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::entrants::copies::{self, Copier, Hashes, Listing, Snapshot, under};
use crate::entrants::files;
use crate::entrants::recipes::{Recipe, replace_paths};
use crate::entrants::spec::{self, Catalogue};
use crate::process::{self, command_line};
use crate::records::{BUILT_IN_PREFIX, Settings};

/// In a command, it stands for the folder that holds the files.
const PLACE: &str = "{files}";

/// A script's folder with more than this is taken to hold other things than the bot.
const MAX_FILES_BESIDE_SCRIPT: usize = 5000;

#[derive(Serialize, Deserialize)]
pub struct Contents {
    /// The words of `--bot`.
    command: Vec<String>,
    /// The folder that a script runs in.
    working_folder: String,
    files: Hashes,
    /// Those of the files that its build or its games may have written.
    built: BTreeSet<String>,
    /// Where the copied files and folders were, by their names in the copy.
    origins: BTreeMap<String, PathBuf>,
    /// Empty folders, which the bot may write into.
    folders: BTreeSet<String>,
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

/// What a version keeps: the bot's folder or its script's, and the files that its command names.
fn originals(recipe: &Recipe, settings: &Settings, here: &Path) -> Result<BTreeSet<PathBuf>> {
    let mut paths = Vec::from_iter(recipe.own_paths().iter().map(|path| located(here, path)));
    for script in paths.iter_mut().filter(|path| files::is_source(path)) {
        script.pop();
        let mut count = 0;
        Listing::with(script, false, |_| {
            count += 1;
            count <= MAX_FILES_BESIDE_SCRIPT
        });
        if count > MAX_FILES_BESIDE_SCRIPT {
            bail!(
                "a version keeps its script's whole folder, and {} has over {MAX_FILES_BESIDE_SCRIPT} \
                 files: give the bot a folder of its own",
                script.display()
            );
        }
    }
    paths.extend(
        recipe
            .pinned_files(settings)
            .values()
            .map(|path| located(here, path)),
    );
    let is_outermost =
        |path: &&PathBuf| !paths.iter().any(|it| it != *path && path.starts_with(it));
    Ok(paths.iter().filter(is_outermost).cloned().collect())
}

impl Contents {
    /// Copies a bot's files into `folder`.
    pub fn take(
        command: &str,
        recipe: &Recipe,
        settings: &Settings,
        folder: &Path,
    ) -> Result<Self> {
        let here = process::canonicalize(".")?;
        let originals = originals(recipe, settings, &here)?;
        // The first original's folders are for a bot on another drive.
        let mut bases = here
            .ancestors()
            .chain(originals.iter().flat_map(|it| it.ancestors()));
        let base = bases.find(|base| originals.iter().all(|path| path.starts_with(base)));
        let base = base.context("the bot's files are on more than one drive")?;
        let name = |path: &Path| {
            path.strip_prefix(base)
                .ok()
                .map(command_line::portable_path)
        };
        let copier = Copier::new(settings, &[], None)?;
        std::fs::create_dir_all(folder)?;
        for original in &originals {
            let copy = under(folder, original.strip_prefix(base)?);
            copier.store(&copier.list(original, false), &copy)?;
        }
        if recipe.build.is_none()
            && let Some(root) = &recipe.root
        {
            recipe.store_program(&copier, &under(folder, root.strip_prefix(base)?))?;
        }
        let to_copy = |path: &Path| {
            let spellings = [located(&here, path), process::canonicalize(path).ok()?];
            let is_own = |path: &&PathBuf| originals.iter().any(|own| path.starts_with(own));
            Some(format!("{PLACE}/{}", name(spellings.iter().find(is_own)?)?))
        };
        let words = match Path::new(command).exists() {
            true => vec![command.into()],
            false => command_line::split(command)?,
        };
        // A bare word keeps its meaning in the working folder, and may be no path at all.
        let is_path = |at: usize, word: &str| {
            let is_code = recipe
                .code
                .iter()
                .any(|code| word.contains(&*code.to_string_lossy()));
            let is_on_path = recipe.folder.is_none() && recipe.run.program == Path::new(word);
            at == 0 && !is_on_path || recipe.folder.is_none() && is_code
        };
        let redirect = |(at, word): (usize, String)| match is_path(at, &word) {
            true => replace_paths(&word, to_copy),
            false => word,
        };
        let listing = Listing::of(folder);
        let own = recipe.folder.as_deref().and_then(name).unwrap_or_default();
        let is_output = |(name, path): &(&Path, &Path)| {
            !recipe.is_input(name.strip_prefix(&own).unwrap_or(name), path)
        };
        let is_empty = |path: &Path| path.read_dir().is_ok_and(|mut it| it.next().is_none());
        let folders = listing.entries.iter().filter(|it| is_empty(it.1.path()));
        Ok(Self {
            command: words.into_iter().enumerate().map(redirect).collect(),
            working_folder: name(&here).unwrap_or_default(),
            files: listing.hashes(|_, _| true),
            built: listing
                .files()
                .filter(is_output)
                .map(|it| command_line::portable_path(it.0))
                .collect(),
            origins: originals
                .iter()
                .filter_map(|it| Some((name(it)?, it.clone())))
                .collect(),
            folders: folders
                .map(|it| command_line::portable_path(it.0))
                .collect(),
        })
    }

    pub fn originals(&self) -> Vec<PathBuf> {
        self.origins.values().cloned().collect()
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

    /// The recipe for a workspace of `stored`, so that no build or game can change what is kept.
    pub fn restore(
        &self,
        stored: &Path,
        args: &[String],
        catalogue: &Catalogue<'_>,
    ) -> Result<Recipe> {
        let resolve = |folder: &Path| {
            let words = self
                .command
                .iter()
                .map(|word| word.replace(PLACE, &folder.to_string_lossy()));
            spec::resolve(
                &shell_words::join(words.chain(args.iter().cloned())),
                catalogue,
            )
        };
        let Some((name, origin)) = self.origins.first_key_value() else {
            return resolve(stored);
        };
        for (name, hash) in &self.files {
            if copies::hash(&stored.join(name)) != *hash {
                bail!(
                    "{} has changed since it was kept",
                    stored.join(name).display()
                );
            }
        }
        let stored = process::canonicalize(stored)?;
        let base = origin.ancestors().nth(Path::new(name).iter().count());
        let mut workspace = Copier::new(catalogue.settings, &[], None)?.check_out(Snapshot {
            base: base.unwrap_or(origin).into(),
            names: self.origins.keys().map(Into::into).collect(),
            has_build: resolve(&stored)?.build.is_some(),
            is_current: false,
            keeps_build: true,
            cache_name: Some(stored.clone()),
            stored,
        })?;
        workspace.shown_as = workspace.stored.clone();
        for name in &self.folders {
            std::fs::create_dir_all(workspace.folder().join(name))?;
        }
        let mut recipe = resolve(&workspace.folder())?;
        if recipe.run.folder.is_none() {
            let original = under(&workspace.base, self.working_folder.as_ref());
            let folder = recipe.run.folder.insert(workspace.enter(&original)?);
            recipe
                .code
                .iter_mut()
                .for_each(|path| *path = folder.join(&path));
        }
        (recipe.must_build, recipe.is_version) = (true, true);
        Ok(recipe.in_workspace(workspace))
    }
}
