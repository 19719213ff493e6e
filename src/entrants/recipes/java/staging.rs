//! Copies a program's sources for javac, which never sees the user's tree.
//!
//! That leaves old classes and the course's own simulator behind, puts every file in UTF-8
//! whatever it was saved in, and lets a sandboxed build work without sight of other bots.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::WalkDir;

use super::course::CourseClass;
use super::source;
use crate::entrants::copies::original_of;
use crate::entrants::{files, kits};
use crate::process::{self, Launch};
use crate::records::save;
use crate::text::MAX_INPUT_BYTES;

const MAX_DEPTH: usize = 32;

/// For javac, in the folder of staged sources.
const JAVAC_OPTIONS: &str = "-J-XX:+UseSerialGC -J-XX:-UseG1GC -J-XX:-UseParallelGC \
    -J-XX:TieredStopAtLevel=1 -g -nowarn -proc:none -encoding UTF-8 -classpath . -d ../classes";

/// The originals of sources and resources, by their paths from the top of the packages.
type Tree = BTreeMap<PathBuf, PathBuf>;

fn is_java(name: &Path) -> bool {
    name.extension().is_some_and(|end| end == "java")
}

/// Classes of an earlier build must not outlast their sources.
fn clear(output: &Path) -> Result<()> {
    for folder in ["sources", "classes"].map(|name| output.join(name)) {
        let _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir(folder)?;
    }
    Ok(())
}

/// The command that compiles these of the sources in `output`.
fn javac(output: &Path, sources: &[PathBuf]) -> Launch {
    let mut launch = Launch::new("javac", JAVAC_OPTIONS.split(' '));
    // With ./ in front, no file's name can be taken for an option.
    let sources = sources.iter().map(|path| Path::new(".").join(path).into());
    launch.args.extend(sources);
    launch.in_folder(&output.join("sources"))
}

/// Copies a plain program into `output`, and gives the command that compiles it.
pub fn stage_plain(folder: &Path, sources: &[PathBuf], output: &Path) -> Result<Launch> {
    clear(output)?;
    let mut names = sources.to_vec();
    for (index, name) in names.iter_mut().enumerate() {
        let text = files::read_source(&folder.join(&name))?;
        // The first has `main`. A course system may have renamed it, which javac would refuse.
        if index == 0 {
            let class = source::main_class(&text).map_or(files::stem(name), Into::into);
            name.set_file_name(class + ".java");
        }
        save(&output.join("sources").join(name), &text)?;
    }
    Ok(javac(output, &names))
}

/// Copies a class and the kit into `output`, and gives the commands to try in turn. The first
/// compiles every source, for classes that are only loaded by name. The second leaves out broken leftovers.
pub fn stage_course(class: &CourseClass, output: &Path, is_isolated: bool) -> Result<Vec<Launch>> {
    let (tree, entry) = (
        tree_of(class, is_isolated),
        class.package.join(class.file_name()),
    );
    if !tree.contains_key(&entry) {
        let file = class.folder.join(class.file_name());
        bail!("{} is a link: put the file itself there", file.display());
    }
    clear(output)?;
    let host = PathBuf::from(class.interface.host.replace('.', "/") + ".java");
    let (mut all, least) = (vec![host.clone()], vec![host, entry]);
    for (name, file) in tree {
        if !is_java(&name) {
            process::copy_file(&file, &output.join("classes").join(name))?;
        // A leftover that cannot be read matters only if it is used, and then javac says so.
        } else if let Ok(mut text) = files::read_source(&file) {
            if file.parent() == Some(&class.folder) {
                text = source::with_imports(&text, class.interface.implied);
            }
            save(&output.join("sources").join(&name), text)?;
            if name.starts_with(&class.package) {
                all.push(name);
            }
        }
    }
    for (name, text) in kits::files_in(&kits::COURSE_KIT, "") {
        save(&output.join("sources").join(name), text)?;
    }
    let mut attempts = vec![all, least];
    attempts.dedup();
    Ok(attempts
        .iter()
        .map(|sources| javac(output, sources))
        .collect())
}

/// The sources and resources that a class is built from, in its own package and others.
pub fn copied_files(class: &CourseClass, is_isolated: bool) -> impl Iterator<Item = PathBuf> {
    tree_of(class, is_isolated).into_values()
}

/// The copying is not confined, so for an isolated class this must not hold what a sandbox would hide.
fn tree_of(class: &CourseClass, is_isolated: bool) -> Tree {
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
