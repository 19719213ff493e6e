//! From the files of one upload to the student's own tree: archives opened, and wrappers removed.

use std::rc::Rc;

use anyhow::{Context, Result, ensure};

use super::archive::{self, is_archive};
use super::files::{File, Files, file_name, folder_of, has_code, is_code, is_document};
use super::intake::Intake;
use super::source::Source;
use super::systems::without_copy_number;
use crate::entrants::files::is_entry_point;

/// How many archives may lie one inside another.
const MAX_NESTING: usize = 3;
/// How many archives and repeated files one upload may have.
const MAX_PARTS: usize = 50;

#[derive(Default)]
pub struct Part {
    /// The name of the archive that held the files; empty for loose files.
    pub archive: String,
    pub files: Files,
}

impl Part {
    fn has_other_code_than(&self, other: &Files) -> bool {
        let mut code = self.files.iter().filter(|(path, _)| is_code(path));
        code.any(|(path, ours)| other.get(path).is_some_and(|it| it.bytes != ours.bytes))
    }

    /// Two archives that lie side by side, each with a program, are two versions, whatever their files are called.
    fn is_rival_of(&self, other: &Self) -> bool {
        let is_program = |(path, file): (&String, &File)| {
            let starts = || file.contains("__main__") || Source::new(path, file).speaks;
            is_code(path) && (is_entry_point(path.as_ref()) || starts())
        };
        let has_program =
            |part: &Self| !part.archive.is_empty() && part.files.iter().any(is_program);
        let are_neighbours = folder_of(&self.archive) == folder_of(&other.archive);
        self.has_other_code_than(&other.files)
            || are_neighbours
                && has_program(self)
                && has_program(other)
                && !self.files.keys().eq(other.files.keys())
    }
}

/// The student's tree. If parts of the upload differ on a source file, there is a tree for each.
pub fn versions(
    uploads: &[(String, File)],
    is_canvas: bool,
    intake: &mut Intake,
) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    for files in restore_names(uploads, is_canvas) {
        for part in open_archives("", unwrap(files.clone()), intake, 0)? {
            let is_from = |path: &String| match &*part.archive {
                "" => is_code(path),
                archive => archive.starts_with(path),
            };
            let sent = files.iter().filter(|(path, _)| is_canvas && is_from(path));
            let sent = Vec::from_iter(sent.map(|(_, file)| &file.bytes));
            let place = uploads
                .iter()
                .rposition(|(_, file)| sent.iter().any(|it| Rc::ptr_eq(it, &file.bytes)));
            parts.push((place, part));
        }
    }
    // Canvas's uploads are in the order in which they were sent.
    parts.sort_by_key(|(place, _)| *place);
    let parts = Vec::from_iter(parts.into_iter().map(|(_, part)| part));
    ensure!(
        parts.len() <= MAX_PARTS,
        "the submission is over the limit of {MAX_PARTS} archives"
    );
    // Each version has the loose files, and the archives that agree with it.
    let complete = |version: &Part| {
        let agrees = |part: &&Part| part.archive.is_empty() || !part.is_rival_of(version);
        let chosen = parts.iter().filter(agrees).chain([version]);
        Part {
            archive: version.archive.clone(),
            files: unwrap(chosen.flat_map(|part| part.files.clone()).collect()),
        }
    };
    let has_rival = |part: &&Part| parts.iter().any(|other| part.is_rival_of(other));
    let mut versions = Vec::from_iter(parts.iter().filter(has_rival).map(complete));
    if versions.is_empty() {
        versions.push(complete(&Part::default()));
    }
    Ok(versions)
}

/// The uploads under their own names, followed by each that repeats an earlier one's name.
fn restore_names(uploads: &[(String, File)], is_canvas: bool) -> Vec<Files> {
    let code = Vec::from_iter(uploads.iter().filter(|(name, _)| is_code(name)));
    let mut sets = vec![Files::new()];
    for (name, file) in uploads {
        let path = match without_copy_number(name) {
            Some(path) if is_canvas && !code.iter().any(|(_, code)| code.contains(name)) => path,
            _ => name.clone(),
        };
        let is_work = is_code(&path) || is_archive(&path);
        if is_work && sets[0].contains_key(&path) {
            sets.push([(path, file.clone())].into());
            continue;
        } else if !is_work {
            // Data may be numbered on purpose, so it keeps both names.
            sets[0].insert(name.clone(), file.clone());
        }
        sets[0].insert(path, file.clone());
    }
    sets
}

/// A part for each archive that is opened, and then one for the rest of the files.
fn open_archives(
    archive: &str,
    mut files: Files,
    intake: &mut Intake,
    nesting: usize,
) -> Result<Vec<Part>> {
    let is_beside_code = has_code(&files);
    let is_wanted = |path: &&String| is_archive(path) && !(is_beside_code && path.contains('/'));
    let mut parts = Vec::new();
    for name in Vec::from_iter(files.keys().filter(is_wanted).cloned()) {
        let mut open = || {
            ensure!(
                nesting < MAX_NESTING,
                "archives are nested over the limit of {MAX_NESTING} deep"
            );
            let inner = archive::unpack(&files[&name], intake)?;
            // Beside code, a folder in the archive may be a package that the code imports.
            let is_resent = |path: &String| files.contains_key(file_name(path));
            let is_package = is_beside_code && !inner.keys().any(is_resent);
            let inner = if is_package { inner } else { unwrap(inner) };
            let path = format!("{archive}/{name}");
            open_archives(path.trim_start_matches('/'), inner, intake, nesting + 1)
        };
        let is_named_in_code = |data: &String| {
            (files.iter()).any(|(path, file)| is_code(path) && file.contains(file_name(data)))
        };
        let is_used = |part: &Part| part.files.keys().any(is_named_in_code);
        match open().with_context(|| format!("cannot open {name}")) {
            // Zipping a folder takes in the zip that was made of it before.
            Ok(inner)
                if nesting > 0 && inner.iter().any(|part| part.has_other_code_than(&files)) =>
            {
                intake.notes.push(format!("{name} is kept unopened"));
            }
            Ok(inner) if !is_beside_code || inner.iter().any(|part| has_code(&part.files)) => {
                files.remove(&name);
                parts.extend(inner);
            }
            // An archive of data stays, as the code may read it as it is, like a model's weights.
            Ok(inner) if inner.iter().any(is_used) => parts.extend(inner),
            Err(error) if !is_beside_code => return Err(error),
            // A `.gz` beside code is usually one compressed data file.
            Err(error) if !name.ends_with(".gz") => intake.notes.push(format!("{error:#}")),
            Ok(_) | Err(_) => {}
        }
    }
    let archive = archive.into();
    parts.push(Part { archive, files });
    Ok(parts)
}

/// While one folder holds everything but documents, moves what it holds up a level.
fn unwrap(mut files: Files) -> Files {
    while let Some(folder) = wrapper(&files) {
        let lift = |(path, file): (String, File)| {
            (path.strip_prefix(&folder).unwrap_or(&path).to_owned(), file)
        };
        files = files.into_iter().map(lift).collect();
    }
    files
}

fn wrapper(files: &Files) -> Option<String> {
    let is_work = |path: &&String| !path.starts_with('.') && !is_document(path);
    let (name, _) = files.keys().find(is_work)?.split_once('/')?;
    let folder = format!("{name}/");
    let can_lift = |(path, file): (&String, &File)| match path.strip_prefix(&folder) {
        // Code names the folder of a Python or Java package.
        Some("__init__.py" | "__main__.py") => false,
        Some(_) if path.ends_with(".java") => {
            !file.contains(&format!("package {name};"))
                && !file.contains(&format!("package {name}."))
        }
        Some(_) => true,
        None => !is_work(&path) && !files.contains_key(&format!("{folder}{path}")),
    };
    (name != "src" && files.iter().all(can_lift)).then_some(folder)
}
