//! Finds the files that a course's class is built from, in its own package and in those that it names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::course::CourseClass;
use super::source::{self, is_java};
use crate::entrants::copies::original_of;
use crate::entrants::files;
use crate::entrants::recipes::staging::Tree;
use crate::text::MAX_INPUT_BYTES;

const MAX_DEPTH: usize = 32;

/// Their copying is not confined, so an isolated class must not get what a sandbox would hide.
pub fn course_files(class: &CourseClass, is_isolated: bool) -> Tree {
    let (package, is_team) = (&class.package, class.is_team());
    if is_isolated && !class.has_own_folder() {
        let name = class.file_name();
        return [(package.join(&name), class.folder.join(name))].into();
    }
    let mut tree = package_files(&class.folder, package, is_team, is_isolated);
    if class.is_in_its_package() {
        tree.retain(|name, _| is_java(name));
    }
    let (mut unread, mut seen) = (Vec::from_iter(tree.values().cloned()), HashSet::new());
    while let (Some(file), Some(root)) = (unread.pop(), class.root()) {
        for other in named_packages(&file, root, is_isolated) {
            let is_wanted = match other.starts_with(package) {
                true => !is_team,
                false => other != Path::new("pentos/sim") && (is_team || !is_isolated),
            };
            if is_wanted && seen.insert(other.clone()) {
                let is_team = other.starts_with("pentos") && other != Path::new("pentos");
                let more = package_files(&root.join(&other), &other, is_team, is_isolated);
                unread.extend(more.values().cloned());
                tree.extend(more);
            }
        }
    }
    // The kit replaces the course's own files.
    for implied in class.interface.implied {
        let name = implied.rsplit('.').next().unwrap_or_default();
        tree.remove(&package.join(name).with_extension("java"));
    }
    tree
}

/// The files of `package`, which lie in `folder`. A folder with no source is no package.
/// Only a team's subfolders count, as any other bot may be one file in a home folder.
fn package_files(folder: &Path, package: &Path, is_team: bool, is_isolated: bool) -> Tree {
    let walk = WalkDir::new(folder)
        .max_depth(if is_team { MAX_DEPTH } else { 1 })
        .follow_links(!is_isolated)
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !files::is_hidden(entry));
    let mut tree = Tree::new();
    for entry in walk.flatten() {
        let file = entry.metadata();
        if file.is_ok_and(|file| file.is_file() && file.len() <= MAX_INPUT_BYTES)
            && files::extension(entry.path()) != "class"
            && let Ok(name) = entry.path().strip_prefix(folder)
        {
            tree.insert(package.join(name), entry.path().into());
        }
    }
    if !tree.keys().any(|name| is_java(name)) {
        tree.clear();
    }
    tree
}

/// The folders under `root` that the dotted names in a source lead to.
fn named_packages(file: &Path, root: &Path, is_isolated: bool) -> Vec<PathBuf> {
    if !is_java(file) {
        return Vec::new();
    }
    let mut packages = Vec::new();
    for name in source::dotted_names(&files::read_source(file).unwrap_or_default()) {
        let mut package = PathBuf::new();
        for part in name.split('.').take_while(|part| !part.is_empty()) {
            let folder = root.join(&package).join(part);
            if !folder.is_dir() || is_isolated && original_of(&folder).is_symlink() {
                break;
            }
            package.push(part);
        }
        if package != Path::new("") {
            packages.push(package);
        }
    }
    packages
}
