//! Tells which kind of bot lies at a path.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::default_manifest::{self, interpreter, needs_compiler};
use super::manifest::{self, MANIFEST};
use super::recipe::{Build, Recipe};
use super::{command, java};
use crate::entrants::files;
use crate::process;

/// The recipe for a folder, a script or a program. Only a course's Java class depends on `game`.
pub fn for_path(path: &Path, args: &[String], game: &str) -> Result<Recipe> {
    let recipe = if let Some(file) = manifest::find(path) {
        manifest::read(&file)?
    } else if path.ends_with(MANIFEST) && path.is_file() {
        manifest::read(path)?
    } else if let Some(program) = java::CourseClass::find_bot(path, game)? {
        if !args.is_empty() {
            bail!(
                "{} is a Java class, which takes no arguments",
                path.display()
            );
        }
        for_course_class(program)?
    } else if let Some(inner) = wrapped_bot(path, game)? {
        for_path(&inner, &[], game)?
    } else if path.is_dir() {
        for_plain_folder(path)?
    } else if needs_compiler(path) {
        default_manifest::for_source_file(path)?
    } else {
        files::refuse_notebook(path)?;
        return command::for_file(path, args);
    };
    // A run copies the folder that was entered, which may hold the bot's own.
    let entered = process::canonicalize(path).ok().filter(|_| path.is_dir());
    let is_elsewhere = |root: &PathBuf| process::canonicalize(root).ok() != entered;
    let root = match recipe.root.clone() {
        Some(root) if entered.is_some() && is_elsewhere(&root) => entered,
        root => root,
    };
    Ok(Recipe { root, ..recipe }.with_args(args))
}

pub fn for_course_class(class: java::CourseClass) -> Result<Recipe> {
    Ok(Recipe {
        name: class.name(),
        run: class.command()?,
        folder: class.has_own_folder().then(|| class.folder.clone()),
        root: (!class.is_loose).then(|| class.folder.clone()),
        code: Vec::from_iter(class.is_loose.then(|| class.folder.join(class.file_name()))),
        build: Some(Build::Course(class)),
        ..Recipe::default()
    })
}

/// The file in a student's folder that is named `generator`, or its only file, or else the folder.
pub fn generator_file(path: &Path) -> Result<PathBuf> {
    let mut paths = if path.is_dir() {
        files::contents(path)?
    } else {
        Vec::new()
    };
    if paths.len() > 1 {
        paths.retain(|it| {
            it.file_stem()
                .is_some_and(|stem| stem.eq_ignore_ascii_case("generator"))
        });
    }
    let file = match &paths[..] {
        [only] => only.clone(),
        _ => path.into(),
    };
    if path.is_symlink() || file.is_symlink() {
        bail!("it is a link, which could lead to someone else's work: put the work itself there");
    }
    Ok(file)
}

/// The recipe for a student's generator: a course's `Sequencer`, or a program as a bot would be.
pub fn for_generator(path: &Path, game: &str) -> Result<Recipe> {
    if let Some(class) = java::CourseClass::find_generator(path, game)? {
        return for_course_class(class);
    }
    let file = generator_file(path)?;
    match path.is_dir() && interpreter(&file).is_some() {
        true => default_manifest::for_script_folder(path, &file),
        false => for_path(&file, &[], game),
    }
}

/// The bot's folder inside a folder that has no source of its own. Unpacking an archive adds such a level.
fn wrapped_bot(folder: &Path, game: &str) -> Result<Option<PathBuf>> {
    let paths = match folder.is_dir() {
        true => files::contents(folder)?,
        false => return Ok(None),
    };
    if paths.iter().any(|path| files::is_source(path)) {
        return Ok(None);
    }
    let mut inner = Vec::from_iter(paths.into_iter().filter(|path| path.is_dir()));
    if inner.len() > 1 {
        // The others may hold tests or a report.
        let is_main = |file: &PathBuf| files::is_entry_point(file) && files::is_source(file);
        inner.retain(|it| files::contents(it).is_ok_and(|all| all.iter().any(is_main)));
    }
    // A link could lead to someone else's work.
    if inner.len() == 1 && !inner[0].is_symlink() {
        return Ok(inner.pop());
    }
    // A bot's folder looks like a run or an environment once one has been made in it.
    let entries =
        files::listing(folder)?.filter(|it| it.file_type().is_dir() && !files::is_hidden(it));
    let mut paths = entries.map(|entry| entry.into_path());
    Ok(paths.find(|path| files::left_out(path).is_some() && for_path(path, &[], game).is_ok()))
}

/// A folder without a manifest is a bot if it has one script, or one named `bot` or `main`, or source to compile.
fn for_plain_folder(folder: &Path) -> Result<Recipe> {
    let paths = files::contents(folder)?;
    let mut scripts = Vec::from_iter(paths.iter().filter(|path| interpreter(path).is_some()));
    let sources = Vec::from_iter(paths.iter().filter(|path| needs_compiler(path)));
    if scripts.len() > 1 || sources.iter().any(|path| files::is_entry_point(path)) {
        scripts.retain(|path| files::is_entry_point(path));
    }
    match scripts[..] {
        [script] => default_manifest::for_script_folder(folder, script),
        [] if !sources.is_empty() => default_manifest::for_source_folder(folder),
        _ => {
            paths
                .iter()
                .try_for_each(|path| files::refuse_notebook(path))?;
            bail!(
                "{} has no {MANIFEST}: add one with a line such as run = \"python3 bot.py\", \
                 or start from `tilejudge new`",
                folder.display()
            )
        }
    }
}
