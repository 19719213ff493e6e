//! Bots that `--tag` has kept as they were, each in `results/versions/GAME/TAG`.

mod contents;

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use log::warn;
use serde::{Deserialize, Serialize};

use super::copies::Listing;
use super::recipes::Recipe;
use super::spec::{self, Catalogue};
use crate::process::command_line;
use crate::records::{BUILT_IN_PREFIX, write_atomically};
use crate::{process, text};
use contents::Contents;

/// `--bot` takes it in front of a tag.
pub(super) const MARK: char = '@';
const RECORD: &str = "version.json";
const FILES: &str = "files";
const MAX_TAG_CHARS: usize = 60;
const REFEREE: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
pub struct Version {
    /// Its folder's name.
    #[serde(skip)]
    pub tag: String,
    #[serde(skip)]
    folder: PathBuf,
    pub comment: String,
    /// In RFC 3339, which sorts by time.
    pub created: String,
    pub commit: Option<String>,
    /// Whether the bot had changes that were not committed.
    pub dirty: bool,
    /// The release that kept it, on which a built-in bot depends.
    referee: String,
    #[serde(flatten)]
    copy: Contents,
}

/// The folder of a game's versions.
pub fn folder(game: &str) -> PathBuf {
    ["results", "versions", game].iter().collect()
}

pub fn parse_tag(text: &str) -> Result<String, String> {
    let tag = text.strip_prefix(MARK).unwrap_or(text);
    let is_plain = tag
        .chars()
        .all(|c| c.is_alphanumeric() || "._-".contains(c))
        && tag.starts_with(char::is_alphanumeric)
        && !tag.ends_with('.');
    match is_plain && tag.chars().count() <= MAX_TAG_CHARS {
        true => Ok(tag.into()),
        false => Err(format!(
            "a tag is up to {MAX_TAG_CHARS} letters and digits, with any `.`, `_` and `-` between them"
        )),
    }
}

/// The tag that a `--bot` starts with, and the arguments after it.
/// A path that happens to start with the mark stays a path.
pub fn split_tag(command: &str) -> Option<(&str, &str)> {
    let (word, args) = command
        .split_once(char::is_whitespace)
        .unwrap_or((command, ""));
    let tag = word.strip_prefix(MARK)?;
    let is_path = Path::new(command).exists() || Path::new(word).exists();
    (parse_tag(tag).is_ok() && !is_path).then_some((tag, args.trim()))
}

/// The tag of a `--bot` that is exactly a version. With more arguments it is another bot, whose games are not the version's.
pub fn tag_of(command: &str) -> Option<&str> {
    split_tag(command).and_then(|(tag, args)| args.is_empty().then_some(tag))
}

/// The sorted names of the folders in `parent`. Hidden ones are still being written.
pub fn folders_in(parent: &Path) -> Result<Vec<String>> {
    let entries = match fs::read_dir(parent) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.with_context(|| format!("cannot read {}", parent.display()))?,
    };
    let folders = entries.flatten().filter(|entry| entry.path().is_dir());
    let names = folders.map(|entry| entry.file_name().to_string_lossy().into_owned());
    let mut names = Vec::from_iter(names.filter(|name| !name.starts_with('.')));
    names.sort();
    Ok(names)
}

impl Version {
    pub fn open(game: &str, tag: &str) -> Result<Self> {
        let (tags, folder) = (folders_in(&folder(game))?, folder(game));
        let tags = Vec::from_iter(tags.iter().map(String::as_str));
        if tags.is_empty() {
            bail!(
                "there is no version `{tag}`, nor any other, in {}: `tilejudge tournament --tag` keeps one",
                folder.display()
            );
        } else if !tags.contains(&tag) {
            return Err(text::unknown("version", tag, &tags));
        }
        let mut version: Self = text::read_json(&folder.join(tag).join(RECORD))?;
        (version.tag, version.folder) = (tag.into(), folder.join(tag));
        Ok(version)
    }

    /// The oldest first.
    pub fn all(game: &str) -> Result<Vec<Self>> {
        let tags = folders_in(&folder(game))?;
        let versions = tags.iter().map(|tag| Self::open(game, tag));
        let mut versions = versions.collect::<Result<Vec<_>>>()?;
        versions.sort_by(|one, other| one.created.cmp(&other.created));
        Ok(versions)
    }

    fn write(&self, folder: &Path) -> Result<()> {
        let write = |file: &mut _| Ok(serde_json::to_writer_pretty(file, self)?);
        write_atomically(&folder.join(RECORD), write).map(drop)
    }

    /// Where the games that it has played are kept.
    pub fn runs_folder(&self) -> PathBuf {
        self.folder.join("runs")
    }

    /// Replaces its comment, unless the new one is empty.
    pub fn describe(mut self, comment: &str) -> Result<()> {
        if comment.is_empty() || comment == self.comment {
            return Ok(());
        }
        self.comment = comment.into();
        self.write(&self.folder)
    }

    /// The recipe that plays it, with more arguments.
    pub(super) fn restore(&self, args: &str, catalogue: &Catalogue) -> Result<Recipe> {
        let program = self.copy.command.first().map_or("", String::as_str);
        let is_built_in = spec::built_in(program.trim_start_matches(BUILT_IN_PREFIX)).is_some();
        if is_built_in && self.referee != REFEREE {
            bail!(
                "it is a built-in bot of tilejudge {}, and this is {REFEREE}",
                self.referee
            );
        }
        if let Some(gone) = self.copy.environments.values().find(|path| !path.exists()) {
            let (tag, gone) = (&self.tag, gone.display());
            warn!(
                "@{tag} was kept with the packages in {gone}, which is gone: restore that, or its games may fail"
            );
        }
        let args = command_line::split(args)?;
        let mut recipe = self
            .copy
            .restore(&self.folder.join(FILES), &args, catalogue)?;
        recipe.name = [vec![self.tag.clone()], args].concat().join(" ");
        Ok(recipe)
    }
}

/// A version that has just been tagged. If it is new, it is removed again unless its run begins.
#[derive(Default)]
pub struct NewVersion(Option<PathBuf>);

impl NewVersion {
    /// Keeps the bot that `command` names, unless the tag has the same files already.
    pub(super) fn keep(
        tag: &str,
        comment: &str,
        command: &str,
        recipe: &Recipe,
        catalogue: &Catalogue,
    ) -> Result<Self> {
        if split_tag(command).is_some() {
            bail!(
                "--tag cannot keep `{command}`, which is a version with more arguments: tag the bot's folder with those arguments"
            );
        }
        let parent = folder(catalogue.game);
        let draft = fs::create_dir_all(&parent)
            .and_then(|()| tempfile::tempdir_in(&parent))
            .with_context(|| format!("cannot write to {}", parent.display()))?;
        let files = draft.path().join(FILES);
        let kept = Version::open(catalogue.game, tag)
            .ok()
            .map(|kept| kept.copy);
        let copy = Contents::take(command, recipe, catalogue.settings, &files, kept.as_ref())?;
        let (commit, dirty) = git_state(&Vec::from_iter(copy.origins.values())).unzip();
        let version = Version {
            tag: tag.into(),
            folder: parent.join(tag),
            comment: comment.into(),
            created: humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
            commit,
            dirty: dirty.unwrap_or(false),
            referee: REFEREE.into(),
            copy,
        };
        version.write(draft.path())?;
        // A folder cannot be renamed onto one that holds files, so of two runs at once, one wins.
        match process::rename(draft.path(), &version.folder) {
            Ok(()) => return Ok(Self(Some(version.folder))),
            Err(_) if version.folder.exists() => {}
            Err(error) => bail!("cannot write {}: {error}", version.folder.display()),
        }
        let kept = Version::open(catalogue.game, tag)?;
        if let Some(difference) = kept.copy.difference(&version.copy) {
            bail!(
                "the tag `{tag}` is taken by a bot that differs in {difference}: choose another, or delete {}",
                kept.folder.display()
            );
        }
        kept.describe(comment)?;
        Ok(Self(None))
    }

    pub fn confirm(mut self) {
        self.0 = None;
    }
}

impl Drop for NewVersion {
    fn drop(&mut self) {
        if let Some(folder) = &self.0 {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

/// The commit of the repository that holds a bot, and whether the bot's files differ from it.
fn git_state(paths: &[&PathBuf]) -> Option<(String, bool)> {
    let folder = paths.first()?.ancestors().find(|path| path.is_dir())?;
    let git = |args: &str, paths: &[&PathBuf]| {
        let mut command = Command::new("git");
        command
            .args(args.split(' '))
            .args(paths)
            .current_dir(folder);
        let output = command.output().ok()?;
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        output.status.success().then_some(text)
    };
    let commit = git("rev-parse HEAD", &[])?.trim().into();
    let changed = git("--no-optional-locks status --porcelain -uno --", paths);
    let untracked = git("ls-files -z --others --exclude-standard --", paths).unwrap_or_default();
    let untracked = untracked
        .split('\0')
        .flat_map(|name| process::canonicalize(folder.join(name)));
    let untracked = HashSet::<PathBuf>::from_iter(untracked);
    // An untracked file counts only if it was copied.
    let has_new_file = |path: &&PathBuf| {
        Listing::of(path)
            .files()
            .any(|(_, file)| untracked.contains(file))
    };
    let is_dirty =
        changed.is_none_or(|changed| !changed.is_empty()) || paths.iter().any(has_new_file);
    Some((commit, is_dirty))
}
