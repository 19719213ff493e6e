//! Under `--run-as`, every bot plays in a copy that the other user owns.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::environment::BotEnvironment;
use super::sandbox_paths::headers_beside;
use crate::entrants::copies::{Age, Copier, Snapshot};
use crate::entrants::recipes::{Build, Recipe};
use crate::entrants::toolchains::installations;
use crate::process::{self, User};

pub fn copy_for_user(
    mut recipe: Recipe,
    user: User,
    environment: &BotEnvironment,
) -> Result<Recipe> {
    if recipe.workspace.is_none() {
        recipe = check_out_in_place(recipe, environment)?;
    }
    if let Some(workspace) = &recipe.workspace {
        user.chown_all(workspace.top())?;
    }
    let is_reachable = |path: &PathBuf| path.parent().is_some_and(|folder| user.can_reach(folder));
    recipe.libraries.retain(is_reachable);
    Ok(recipe)
}

/// Moves a bot that would play where it lies into a workspace.
fn check_out_in_place(mut recipe: Recipe, environment: &BotEnvironment) -> Result<Recipe> {
    let mut own = recipe.own_paths();
    if recipe.folder.is_none() {
        own.extend(recipe.named_files(&environment.settings).into_values());
        own.extend(headers_beside(&recipe));
    }
    // A built-in bot is the referee's program, which may lie in root's home folder.
    if std::env::current_exe().is_ok_and(|referee| referee == recipe.run.program) {
        own.push(recipe.run.program.clone());
    }
    let is_secret = |path: &Path| environment.sandbox.iter().any(|it| it.is_secret(path));
    own.retain(|path| !is_secret(path) && !installations::is_system(path));
    let own = own.iter().flat_map(process::canonicalize);
    let copier = Copier::new(&environment.settings, &environment.uncopied, None)?;
    let snapshot = Snapshot {
        stored: "/".into(),
        base: "/".into(),
        names: own.map(|path| path.iter().skip(1).collect()).collect(),
        age: Age::New,
        cache_name: None,
    };
    let workspace = copier.check_out(&snapshot, false)?;
    let build = match &mut recipe.build {
        Some(Build::Manifest(build) | Build::Compiler(build)) => Some(build),
        _ => None,
    };
    for launch in build.into_iter().chain([&mut recipe.run]) {
        let folder = process::canonicalize(launch.folder.take().unwrap_or(".".into()))?;
        launch.folder = Some(workspace.enter(&folder)?);
    }
    recipe.folder = Some(match recipe.folder {
        Some(folder) => workspace.place(&process::canonicalize(folder)?),
        None => workspace.top().into(),
    });
    recipe.code.clear();
    Ok(recipe.in_workspace(workspace))
}
