//! Copies a program's sources next to the kit's, so that javac never sees the user's tree.
//!
//! That leaves old classes and the course's own simulator behind, puts every file in UTF-8
//! whatever it was saved in, and lets a sandboxed build work without sight of other bots.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::{DirEntry, WalkDir};

use super::course::CourseClass;
use super::source;
use crate::entrants::copies::original_of;
use crate::entrants::files::is_hidden;
use crate::entrants::kits::COURSE_KIT;
use crate::process::{self, Launch};
use crate::records::save;
use crate::text::MAX_INPUT_BYTES;

const MAX_DEPTH: usize = 32;

/// For javac, in the folder of staged sources.
const JAVAC_OPTIONS: &str = "-J-XX:+UseSerialGC -J-XX:-UseG1GC -J-XX:-UseParallelGC \
    -J-XX:TieredStopAtLevel=1 -g -nowarn -proc:none -encoding UTF-8 -classpath . -d ../classes";

struct Stage<'a> {
    program: &'a CourseClass,
    sources: PathBuf,
    classes: PathBuf,
    /// The copying is not confined, so it must not fetch what a sandbox would hide.
    is_sandboxed: bool,
    /// Packages that some source names, as paths from the root.
    named: HashSet<PathBuf>,
    unvisited: Vec<PathBuf>,
    /// Every file that was copied.
    originals: Vec<PathBuf>,
}

/// The command that compiles these of the sources in `output`.
pub fn javac(output: &Path, sources: &[PathBuf]) -> Launch {
    let mut launch = Launch::new("javac", JAVAC_OPTIONS.split(' '));
    // With ./ in front, no file's name can be taken for an option.
    let sources = sources.iter().map(|path| Path::new(".").join(path).into());
    launch.args.extend(sources);
    launch.in_folder(&output.join("sources"))
}

/// Fills `output`, and gives the commands to try in turn. The first compiles every source, for
/// classes that are only loaded by name. The second leaves out broken leftovers.
pub fn stage(program: &CourseClass, output: &Path, is_sandboxed: bool) -> Result<Vec<Launch>> {
    let (own, _) = copy_sources(program, output, is_sandboxed)?;
    let host = [PathBuf::from(
        program.interface.host.replace('.', "/") + ".java",
    )];
    let entry = vec![program.package_path().join(program.file_name())];
    let mut attempts = vec![own, entry];
    attempts.dedup();
    let command = |sources: &Vec<PathBuf>| javac(output, &[sources, &host[..]].concat());
    Ok(attempts.iter().map(command).collect())
}

/// The sources and resources that a class is built from, in its own package and others.
pub fn copied_files(program: &CourseClass, is_sandboxed: bool) -> Vec<PathBuf> {
    let trial = || copy_sources(program, tempfile::tempdir()?.path(), is_sandboxed);
    // The build reports any error.
    trial().unwrap_or_default().1
}

/// Gives the program's own sources as paths under `sources`, and every original that was copied.
fn copy_sources(
    program: &CourseClass,
    scratch: &Path,
    is_sandboxed: bool,
) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let mut stage = Stage {
        program,
        sources: scratch.join("sources"),
        classes: scratch.join("classes"),
        is_sandboxed,
        named: HashSet::new(),
        unvisited: Vec::new(),
        originals: Vec::new(),
    };
    fs::create_dir_all(&stage.classes)?;
    for (path, text) in COURSE_KIT {
        save(&stage.sources.join(path), text)?;
    }

    let package = program.package_path();
    if is_sandboxed && !program.has_own_folder() {
        let (file, staged) = (
            program.folder.join(program.file_name()),
            package.join(program.file_name()),
        );
        stage.copy_source(&file, &staged)?;
        return Ok((vec![staged], stage.originals));
    }
    let is_team = program.is_team();
    // Any other bot may be one file in a home folder, with anything below it.
    let depth = if is_team { MAX_DEPTH } else { 1 };
    let with_resources = !program.is_in_its_package();
    let own = stage.copy_folder(&program.folder, &package, depth, with_resources)?;
    if !own.contains(&package.join(program.file_name())) {
        let file = program.folder.join(program.file_name());
        bail!("{} is a link: put the file itself there", file.display());
    }
    while let (Some(other), Some(root)) = (stage.unvisited.pop(), program.root()) {
        let is_wanted = match other.starts_with(&package) {
            true => !is_team,
            false => other != Path::new("pentos/sim") && (is_team || !is_sandboxed),
        };
        if is_wanted {
            // Another team's resources may lie in folders of their own.
            let is_other_team = other.starts_with("pentos") && other != Path::new("pentos");
            let depth = if is_other_team { MAX_DEPTH } else { 1 };
            stage.copy_folder(&root.join(&other), &other, depth, true)?;
        }
    }
    Ok((own, stage.originals))
}

impl Stage<'_> {
    /// Copies a folder that holds sources into `package`, and returns them.
    fn copy_folder(
        &mut self,
        folder: &Path,
        package: &Path,
        depth: usize,
        with_resources: bool,
    ) -> Result<Vec<PathBuf>> {
        let walk = WalkDir::new(folder)
            .max_depth(depth)
            .follow_links(!self.is_sandboxed)
            .sort_by_file_name();
        let files = walk
            .into_iter()
            .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry))
            .flatten()
            .filter(|entry| entry.file_type().is_file());

        let (mut sources, mut resources) = (Vec::new(), Vec::new());
        for file in files.map(DirEntry::into_path) {
            let staged = package.join(file.strip_prefix(folder)?);
            match file.extension().and_then(|extension| extension.to_str()) {
                Some("java") if self.copy_source(&file, &staged)? => sources.push(staged),
                Some("java" | "class") => {}
                _ if file.metadata()?.len() > MAX_INPUT_BYTES => {}
                _ => resources.push((file, self.classes.join(staged))),
            }
        }
        if with_resources && !sources.is_empty() {
            for (file, copy) in resources {
                process::copy_file(&file, &copy)?;
                self.originals.push(file);
            }
        }
        Ok(sources)
    }

    /// Says whether the file was copied. One that the kit replaces is not.
    fn copy_source(&mut self, file: &Path, staged: &Path) -> Result<bool> {
        let implied = self.program.interface.implied;
        let is_own = file.parent() == Some(&self.program.folder);
        let stem = file.file_stem().and_then(|stem| stem.to_str());
        let is_replaced = is_own && implied.iter().any(|name| name.rsplit('.').next() == stem);
        let target = self.sources.join(staged);
        if is_replaced || target.exists() {
            return Ok(false);
        }
        // A leftover that cannot be read matters only if it is used, and then javac says so.
        let Ok(text) = source::read(file) else {
            return Ok(false);
        };
        source::dotted_names(&text).for_each(|name| self.note_package(name));
        let imports = if is_own { implied } else { &[] };
        save(&target, source::with_imports(&text, imports))?;
        self.originals.push(file.to_owned());
        Ok(true)
    }

    /// Queues the folder, if any, that the start of a dotted name leads to.
    fn note_package<'n>(&mut self, name: impl Iterator<Item = &'n str>) {
        let Some(root) = self.program.root() else {
            return;
        };
        let mut package = PathBuf::new();
        for part in name {
            let folder = root.join(&package).join(part);
            if !folder.is_dir() || (self.is_sandboxed && original_of(&folder).is_symlink()) {
                break;
            }
            package.push(part);
        }
        if package != Path::new("") && self.named.insert(package.clone()) {
            self.unvisited.push(package);
        }
    }
}
