//! Finds the program that a command means, though it was written on another system.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::process::Launch;

/// Programs that can stand in for one another, where the one that is named is not installed.
const ALTERNATIVES: [&[&str]; 3] = [
    &["python3", "python", "py"],
    &["c++", "g++", "clang++"],
    &["cc", "gcc", "clang"],
];

/// A program's name, without its folder or `.exe`.
pub fn name_of(program: &Path) -> String {
    let name = program
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    name.trim_end_matches(".exe").to_owned()
}

/// Finds a program on the PATH, or else one that can stand in for it.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let plain = name.trim_end_matches(".exe");
    let family = ALTERNATIVES
        .into_iter()
        .find(|family| family.contains(&plain));
    let Some(family) = family else {
        return which::which(name).or_else(|_| which::which(plain)).ok();
    };
    let names = [&name].into_iter().chain(family);
    let mut found = names.flat_map(which::which_all).flatten();
    // Windows comes with a python3.exe there that only offers to install Python.
    let is_placeholder = |path: &PathBuf| {
        path.parent()
            .is_some_and(|folder| folder.ends_with("WindowsApps"))
    };
    let first = found.next()?;
    if is_placeholder(&first) {
        return found.find(|path| !is_placeholder(path)).or(Some(first));
    }
    Some(first)
}

/// Finds a command's program, and says why if the system would not run it.
pub fn locate(mut launch: Launch) -> Result<Launch> {
    let folder = launch.folder.clone().unwrap_or_default();
    launch.program = with_slashes(launch.program.into(), &folder).into();
    let named = name_of(&launch.program);
    if launch.program.components().count() == 1
        && let Some(found) = launch.program.to_str().and_then(find_program)
    {
        launch.program = std::path::absolute(found)?;
    }
    // Only the launcher `py` takes a version, as in `py -3`.
    let is_version = |arg: &OsString| arg.as_encoded_bytes().starts_with(b"-3");
    if named == "py"
        && name_of(&launch.program) != "py"
        && launch.args.first().is_some_and(is_version)
    {
        launch.args.remove(0);
    }
    for arg in &mut launch.args {
        *arg = with_slashes(std::mem::take(arg), &folder);
    }
    launch.located()
}

/// Turns a Windows path's backslashes into slashes, if only then does its folder exist.
fn with_slashes(word: OsString, folder: &Path) -> OsString {
    let Some(text) = word.to_str().filter(|text| text.contains('\\')) else {
        return word;
    };
    let slashed = text.replace('\\', "/");
    let (as_typed, turned) = (folder.join(text), folder.join(&slashed));
    let is_path = !slashed.starts_with('/') && turned.parent().is_some_and(Path::is_dir);
    if is_path && as_typed != turned && !as_typed.exists() {
        slashed.into()
    } else {
        word
    }
}
