//! Tells which kind of bot lies at a path.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::default_manifest::{self, interpreter, needs_compiler};
use super::java::CourseClass;
use super::manifest::{self, MANIFEST};
use super::recipe::{Build, Recipe};
use super::{command, java};
use crate::entrants::files;
use crate::process;

/// The recipe for a folder, a script or a program. Only a course's Java class depends on `game`.
pub fn for_path(path: &Path, args: &[String], game: &str) -> Result<Recipe> {
    let shown = path.display();
    let mut recipe = if let Some(file) = manifest::find(path) {
        manifest::read(&file)?
    } else if path.ends_with(MANIFEST) && path.is_file() {
        manifest::read(path)?
    } else if let Some(class) = CourseClass::find_bot(path, game)? {
        ensure!(
            args.is_empty(),
            "{shown} is a Java class, which takes no arguments"
        );
        for_course_class(class)?
    } else if path.is_dir() {
        match wrapped_bot(path, game)? {
            Some(inner) => for_path(&inner, &[], game)?,
            None => default_manifest::for_main(path, &main_file(path)?, Path::new(""))?,
        }
    } else if needs_compiler(path) {
        default_manifest::for_source_file(path)?
    } else {
        files::refuse_notebook(path)?;
        return command::for_file(path, args);
    };
    // A run copies the folder that was entered, which may hold the bot's own.
    if let Some(root) = &mut recipe.root
        && path.is_dir()
        && !same_file::is_same_file(&root, path)?
    {
        *root = process::canonicalize(path)?;
    }
    Ok(recipe.with_args(args))
}

pub fn for_course_class(class: CourseClass) -> Result<Recipe> {
    Ok(Recipe {
        name: class.name(),
        run: java::course_command(&class)?,
        folder: class.has_own_folder().then(|| class.folder.clone()),
        root: (!class.is_loose).then(|| class.folder.clone()),
        code: Vec::from_iter(class.is_loose.then(|| class.folder.join(class.file_name()))),
        build: Some(Build::Course(class)),
        ..Recipe::default()
    })
}

/// The file in a student's folder that is named `generator`, or its only file, or else the folder.
pub fn generator_file(path: &Path) -> Result<PathBuf> {
    let mut file = path.to_owned();
    if path.is_dir() {
        let mut paths = files::contents(path)?;
        if paths.len() > 1 {
            paths.retain(|path| files::stem(path).eq_ignore_ascii_case("generator"));
        }
        if paths.len() == 1 {
            file = paths.remove(0);
        }
    }
    if path.is_symlink() || file.is_symlink() {
        bail!("it is a link, which could lead to someone else's work: put the work itself there");
    }
    Ok(file)
}

/// The recipe for a student's generator: a course's `Sequencer`, or a program as a bot would be.
pub fn for_generator(path: &Path, game: &str) -> Result<Recipe> {
    if let Some(class) = CourseClass::find_generator(path, game)? {
        return for_course_class(class);
    }
    let file = generator_file(path)?;
    match path.is_dir() && interpreter(&file).is_some() {
        true => default_manifest::for_main(path, file.strip_prefix(path)?, Path::new("")),
        false => for_path(&file, &[], game),
    }
}

/// The bot's folder inside a folder that has no source of its own. Unpacking an archive adds such a level.
fn wrapped_bot(folder: &Path, game: &str) -> Result<Option<PathBuf>> {
    let mut inner = files::contents(folder)?;
    if inner.iter().any(|path| files::is_source(path)) {
        return Ok(None);
    }
    inner.retain(|path| path.is_dir());
    if inner.len() > 1 {
        // The others may hold tests or a report.
        let is_main = |file: &PathBuf| files::is_entry_point(file) && files::is_source(file);
        inner.retain(|path| files::contents(path).is_ok_and(|all| all.iter().any(is_main)));
    }
    // A link could lead to someone else's work.
    if inner.len() == 1 && !inner[0].is_symlink() {
        return Ok(inner.pop());
    }
    // A bot's folder looks like a run or an environment once one has been made in it.
    let mut folders = files::listing(folder)?
        .filter(|entry| entry.file_type().is_dir() && !files::is_hidden(entry))
        .map(|entry| entry.into_path());
    Ok(folders.find(|path| files::left_out(path).is_some() && for_path(path, &[], game).is_ok()))
}

/// Without a manifest, a folder plays its one script, or that named `bot` or `main`, or else its compiled source.
fn main_file(folder: &Path) -> Result<PathBuf> {
    let paths = files::contents(folder)?;
    let mut scripts = Vec::from_iter(paths.iter().filter(|path| interpreter(path).is_some()));
    let sources = Vec::from_iter(paths.iter().filter(|path| needs_compiler(path)));
    if scripts.len() > 1 || sources.iter().any(|path| files::is_entry_point(path)) {
        scripts.retain(|path| files::is_entry_point(path));
    }
    if let [script] = scripts[..] {
        return Ok(script.strip_prefix(folder)?.into());
    } else if scripts.is_empty() && !sources.is_empty() {
        return default_manifest::find_main(folder);
    }
    for path in &paths {
        files::refuse_notebook(path)?;
    }
    bail!(
        "{} has no {MANIFEST}: add one with a line such as run = \"python3 bot.py\", \
         or start from `tilejudge new`",
        folder.display()
    )
}
