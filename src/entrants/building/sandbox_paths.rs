//! The files that a sandbox shows.

use std::path::{Path, PathBuf};

use log::warn;

use crate::entrants::copies::Listing;
use crate::entrants::files::{self, LeftOut};
use crate::entrants::recipes::{Build, Recipe};
use crate::entrants::toolchains::installations::{self, EXTRA_PATHS};
use crate::entrants::toolchains::python;
use crate::entrants::toolchains::variables::Variables;
use crate::process::{self, SandboxPaths, Supervisor, User};
use crate::records::{RunFolder, Settings};

pub const RESULTS: &str = "results";

/// What every command is shown. Warns of a folder that a variable names, and that is not among them.
pub fn toolchains(
    variables: &Variables,
    user: Option<User>,
    supervisor: &mut Supervisor,
) -> Vec<PathBuf> {
    let named = variables.search_paths();
    let mut libraries = python::module_folders(supervisor).unwrap_or_default();
    libraries.extend(named.iter().map(|(_, path)| path.clone()));
    let mut paths = installations::visible_paths(libraries);
    for (name, path) in named.iter().filter(|(name, _)| *name != "PATH") {
        let shown = path.display();
        if !path.exists() {
            warn!(
                "{name} names {shown}, which the sandbox does not look for from each bot's folder: \
                 give its whole path"
            );
        } else if !paths.contains(path) {
            warn!(
                "{name} names {shown}, which the sandbox hides as it holds your own files: \
                 move the libraries to a folder of their own, or list it in {EXTRA_PATHS}"
            );
        }
    }
    if let Some(user) = user {
        paths.retain(|path| path.parent().is_none_or(|folder| user.can_reach(folder)));
    }
    paths
}

/// A bot's own files, which both its build and its games are shown.
pub fn own(recipe: &Recipe, settings: &Settings) -> SandboxPaths {
    let mut paths = SandboxPaths {
        folder: recipe.folder.clone(),
        read_only: recipe.libraries.clone(),
        ..SandboxPaths::default()
    };
    if let Some(folder) = recipe.folder.as_ref().filter(|_| settings.sandbox) {
        let (listing, mut runs) = (Listing::of(folder), Vec::new());
        for (name, reason) in listing.left_out {
            if matches!(reason, LeftOut::Environment | LeftOut::BuildCache) {
                paths.linked.push(name);
            } else if holds_runs(&folder.join(&name), reason) {
                runs.push(name);
            }
        }
        for run in &runs {
            let results = run.ancestors().find(|above| above.ends_with(RESULTS));
            paths.hidden.push(folder.join(results.unwrap_or(run)));
        }
        paths.hidden.dedup();
        // `results` is hidden whole, as it may hold thousands of runs. The bot's own files in it are shown again.
        for (name, entry) in listing.entries {
            if entry.path().with_file_name("").ends_with(RESULTS)
                && !entry.path_is_symlink()
                && !runs.iter().any(|run| run.starts_with(&name))
            {
                paths.read_only.push(entry.into_path());
            }
        }
    }
    // Other arguments are not shown, as a path there may be anything.
    if recipe.folder.is_none() {
        paths.read_only.extend_from_slice(&recipe.code);
    }
    if let Some(workspace) = &recipe.workspace {
        paths.read_only.extend_from_slice(&workspace.environments);
        for extra in installations::extra_paths()
            .iter()
            .flat_map(process::canonicalize)
        {
            paths.read_only.push(workspace.place(&extra));
        }
    }
    paths
}

/// Whether something that a copy leaves out is a run or the kept versions, or has those in it.
fn holds_runs(path: &Path, reason: LeftOut) -> bool {
    let is_record = |path: &Path| RunFolder::is_run(path) || path.ends_with("results/versions");
    if reason != LeftOut::Results {
        return is_record(path);
    }
    let mut inside = path.read_dir().into_iter().flatten().flatten();
    inside.any(|entry| is_record(&entry.path()))
}

/// The headers that a bot's build may read, if it is a lone source file.
pub fn headers_beside(recipe: &Recipe) -> Vec<PathBuf> {
    let (Some(Build::Compiler(build)), None) = (&recipe.build, &recipe.folder) else {
        return Vec::new();
    };
    files::headers_in(build.folder.as_deref().unwrap_or(Path::new(".")))
}
