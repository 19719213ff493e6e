//! The submissions in a class's folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use log::warn;

use super::imported::{self, Member};
use crate::entrants::files::{self, is_source};
use crate::entrants::{BuildFailure, Catalogue, Entry, MANIFEST, recipes, tidy_label};
use crate::process::Launch;

fn is_bot(path: &Path, catalogue: &Catalogue) -> bool {
    path.is_dir() && recipes::for_path(path, &[], catalogue.game).is_ok()
}

/// Why a file or folder was not meant as a bot, if it was not.
fn reason_to_pass_over(path: &Path, catalogue: &Catalogue) -> Option<&'static str> {
    let has = |name| path.join(name).exists();
    if path
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    {
        Some("hidden")
    } else if files::is_clutter(path) {
        Some("named like a backup or a temporary file")
    } else if files::left_out(path).is_some() && !is_bot(path, catalogue) {
        Some("a run or a cache")
    } else if !path.is_dir() {
        let is_code = files::is_notebook(path)
            || is_source(path) && path.extension().is_none_or(|end| end != "toml");
        let program = Launch::new(Path::new(".").join(path), [""; 0]);
        (!is_code && program.located().is_err()).then_some("not a folder or a program")
    } else if path
        .canonicalize()
        .is_ok_and(|real| real.ends_with("pentos/sim"))
    {
        Some("the course's simulator")
    } else {
        let is_generator = has("Sequencer.java") && !has("Player.java") && !has(MANIFEST);
        is_generator.then_some("a generator")
    }
}

/// A link may lead to work that is kept elsewhere, but in a sandbox not to the class's own.
fn check_link(path: &Path, class: &Path, catalogue: &Catalogue) -> Result<()> {
    if catalogue.settings.is_isolated() && path.is_symlink() {
        let (target, class) = (path.canonicalize()?, class.canonicalize()?);
        if target.starts_with(&class) || class.starts_with(&target) {
            bail!(
                "{} is a link to other submissions: put the work itself there",
                path.display()
            );
        }
    }
    Ok(())
}

/// Enters every folder and program in a class's folder, each under its own name.
/// It warns of those that are passed over.
pub fn enter(folder: &Path, catalogue: &Catalogue, members: &[Member]) -> Result<Vec<Entry>> {
    if folder.is_file() {
        let shown = folder.display();
        bail!(
            "--bots-from {shown} is a file: if it is a download, run `tilejudge import` on it first"
        );
    }
    if folder.join(imported::UNFINISHED).exists() {
        bail!(
            "an import into {} is running or was cut short: let it finish, or run it again",
            folder.display()
        );
    }
    let listing = files::listing(folder).context("--bots-from")?;
    let found: HashMap<_, _> = members
        .iter()
        .map(|member| (&member.label, &member.found))
        .collect();
    let mut paths: Vec<PathBuf> = listing
        // `import` keeps its own files hidden.
        .filter(|entry| members.is_empty() || !files::is_hidden(entry))
        .map(|entry| entry.into_path())
        .filter(|path| !path.ends_with(imported::FILE))
        .filter(|path| !files::is_clutter(path) || is_bot(path, catalogue))
        .collect();
    paths.retain(|path| {
        let reason = reason_to_pass_over(path, catalogue);
        reason
            .inspect(|what| warn!("passed over {}, which is {what}", path.display()))
            .is_none()
    });
    if paths.is_empty() {
        bail!(
            "--bots-from {} holds no submissions: each is a folder or a program",
            folder.display()
        );
    }
    let enter = |path: &PathBuf| {
        // `alice.py` is `alice`, unless there is an `alice` or an `alice.js` too.
        let is_namesake = |other: &PathBuf| other != path && other.file_stem() == path.file_stem();
        let name = match path.is_dir() || paths.iter().any(is_namesake) {
            true => path.file_name(),
            false => path.file_stem(),
        };
        let label = tidy_label(&name.unwrap_or_default().to_string_lossy());
        let checked = match found.get(&label) {
            // `import` leaves a folder empty if there is nothing to play, and says why.
            Some(why) if files::contents(path).is_ok_and(|all| all.is_empty()) => {
                Err(anyhow!("{why}"))
            }
            _ => check_link(path, folder, catalogue),
        };
        match checked {
            Ok(()) => Entry::submission(path, label, catalogue),
            Err(error) => Entry::new(
                label,
                &path.to_string_lossy(),
                true,
                Err(BuildFailure::unusable(&error)),
            ),
        }
    };
    Ok(paths.iter().map(enter).collect())
}
