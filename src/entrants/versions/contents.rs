//! A version's files, and the command that plays them wherever they are put.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::entrants::copies::{self, Age, Copier, Hashes, Listing, Snapshot, under};
use crate::entrants::files;
use crate::entrants::recipes::{Recipe, replace_paths};
use crate::entrants::spec::{self, Catalogue};
use crate::process;
use crate::process::command_line::{self, portable_path};
use crate::records::Settings;

/// In a command, it stands for the folder that holds the files.
const PLACE: &str = "{files}";

/// A script's folder with more than this is taken to hold other things than the bot.
const MAX_FILES_BESIDE_SCRIPT: usize = 5000;

#[derive(Default, Serialize, Deserialize)]
pub struct Contents {
    /// The words of `--bot`.
    pub command: Vec<String>,
    /// The folder that a script runs in.
    working_folder: String,
    files: Hashes,
    /// Those of the files that its build or its games may have written.
    built: BTreeSet<String>,
    /// Where the copied files and folders were, by their names in the copy.
    pub origins: BTreeMap<String, PathBuf>,
    /// Likewise, the folders of installed packages, which were not copied.
    pub environments: BTreeMap<String, PathBuf>,
    /// Empty folders, which tilejudge 0.1.0 did not copy.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    folders: Vec<String>,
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
fn originals(recipe: &Recipe, settings: &Settings, here: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::from_iter(recipe.own_paths().iter().map(|path| located(here, path)));
    for script in paths.iter_mut().filter(|path| files::is_source(path)) {
        script.pop();
        let mut count = 0;
        Listing::with(script, false, |_| {
            count += 1;
            count <= MAX_FILES_BESIDE_SCRIPT
        });
        ensure!(
            count <= MAX_FILES_BESIDE_SCRIPT,
            "a version keeps its script's whole folder, and {} has over {MAX_FILES_BESIDE_SCRIPT} \
             files: give the bot a folder of its own",
            script.display()
        );
    }
    let pinned = recipe.pinned_files(settings);
    paths.extend(pinned.values().map(|path| located(here, path)));
    paths.sort();
    paths.dedup_by(|path, outer| path.starts_with(outer));
    Ok(paths)
}

/// The words of a bot's command, with `to_copy` applied to the paths of its program and its code.
fn redirect(
    command: &str,
    recipe: &Recipe,
    to_copy: impl Fn(&Path) -> Option<String>,
) -> Result<Vec<String>> {
    let mut words = match Path::new(command).exists() {
        true => vec![command.into()],
        false => command_line::split(command)?,
    };
    // Any other word keeps its meaning in the working folder, and may be no path at all.
    for (index, word) in words.iter_mut().enumerate() {
        let is_code = recipe
            .code
            .iter()
            .any(|code| word.contains(&*code.to_string_lossy()));
        let is_path = match recipe.folder {
            Some(_) => index == 0,
            None => is_code || index == 0 && recipe.run.program != Path::new(word),
        };
        if is_path {
            *word = replace_paths(word, &to_copy);
        }
    }
    Ok(words)
}

impl Contents {
    /// Copies a bot's files into `folder`. If the tag has been `kept` from here, they get the same names.
    pub fn take(
        command: &str,
        recipe: &Recipe,
        settings: &Settings,
        folder: &Path,
        kept: Option<&Self>,
    ) -> Result<Self> {
        let here = process::canonicalize(".")?;
        let originals = originals(recipe, settings, &here)?;
        let kept = kept.and_then(|kept| {
            kept.base()
                .filter(|base| base.join(&kept.working_folder) == here)
        });
        // The originals' own folders are for a bot on another drive.
        let above = [&here]
            .into_iter()
            .chain(&originals)
            .flat_map(|path| path.ancestors());
        let mut bases = kept.into_iter().chain(above);
        let base = bases.find(|base| originals.iter().all(|path| path.starts_with(base)));
        let base = base.context("the bot's files are on more than one drive")?;
        let name = |path: &Path| portable_path(path.strip_prefix(base).unwrap_or("".as_ref()));

        let mut contents = Self::default();
        let copier = Copier::new(settings, &[], None)?;
        std::fs::create_dir_all(folder)?;
        for original in &originals {
            let listing = copier.list(original, false);
            copier.store(&listing, &under(folder, name(original).as_ref()))?;
            contents.origins.insert(name(original), original.clone());
            for packages in listing.packages().map(|name| original.join(name)) {
                contents.environments.insert(name(&packages), packages);
            }
        }
        if let (Some(root), None) = (&recipe.root, &recipe.build) {
            recipe.store_program(&copier, &under(folder, name(root).as_ref()))?;
        }
        let own = recipe.folder.as_deref().map(name).unwrap_or_default();
        for (name, path) in Listing::of(folder).files() {
            contents
                .files
                .insert(portable_path(name), copies::hash(path));
            let inside = name.strip_prefix(&own).unwrap_or(name);
            if files::is_cached(inside) || !recipe.is_input(inside, path) {
                contents.built.insert(portable_path(name));
            }
        }
        contents.working_folder = name(&here);
        contents.command = redirect(command, recipe, |path| {
            let spellings = [located(&here, path), process::canonicalize(path).ok()?];
            let is_own = |path: &&PathBuf| originals.iter().any(|own| path.starts_with(own));
            Some(format!("{PLACE}/{}", name(spellings.iter().find(is_own)?)))
        })?;
        Ok(contents)
    }

    /// The folder that the copy stands for. A built-in bot has none.
    fn base(&self) -> Option<&Path> {
        let (name, origin) = self.origins.first_key_value()?;
        origin.ancestors().nth(Path::new(name).iter().count())
    }

    /// The first thing in which a new copy differs. Files beside those that this copy was taken from do not count.
    pub fn difference(&self, new: &Self) -> Option<String> {
        let counts = |name: &String| {
            let is_own = self
                .origins
                .keys()
                .any(|own| Path::new(name).starts_with(own));
            is_own && !self.built.contains(name) && !new.built.contains(name)
        };
        // tilejudge 0.1.0 also kept files beside the bot's folder, which `new` lacks.
        let file = copies::changes(&self.files, &new.files, self.base().as_slice())
            .into_keys()
            .find(counts);
        file.or((self.command != new.command).then(|| "its command".into()))
    }

    /// The recipe for a workspace of `stored`, so that no build or game can change what is kept.
    pub fn restore(&self, stored: &Path, args: &[String], catalogue: &Catalogue) -> Result<Recipe> {
        let read = |folder: &Path| {
            let folder = folder.to_string_lossy();
            let words = self.command.iter().map(|word| word.replace(PLACE, &folder));
            spec::resolve(&shell_words::join(words.chain(args.to_vec())), catalogue)
        };
        let Some(base) = self.base() else {
            return read(stored);
        };
        if let Some((name, _)) = copies::changes(&self.files, &Hashes::new(), &[stored]).pop_first()
        {
            bail!(
                "{} has changed since it was kept",
                stored.join(name).display()
            );
        }
        let stored = process::canonicalize(stored)?;
        let snapshot = Snapshot {
            base: base.into(),
            names: self.origins.keys().map(Into::into).collect(),
            age: Age::Outdated,
            cache_name: Some(stored.clone()),
            stored,
        };
        let copier = Copier::new(catalogue.settings, &[], None)?;
        let mut recipe = Recipe::check_out(&copier, &snapshot, true, read)?;
        recipe.is_version = true;
        if let Some(workspace) = &mut recipe.workspace {
            workspace.shown_as = snapshot.stored;
            for name in &self.folders {
                std::fs::create_dir_all(workspace.folder().join(name))?;
            }
            if recipe.run.folder.is_none() {
                let folder =
                    workspace.enter(&under(&snapshot.base, self.working_folder.as_ref()))?;
                recipe.code = recipe.code.iter().map(|path| folder.join(path)).collect();
                recipe.run.folder = Some(folder);
            }
        }
        Ok(recipe)
    }
}
