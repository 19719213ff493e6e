//! From the files of one upload to the student's own tree: archives opened, and wrappers removed.

use anyhow::{Context, Result, ensure};

use super::archive::{self, is_archive};
use super::files::{self, File, Files, Intake, is_code, is_document};
use super::systems::without_copy_number;

/// How many archives may lie one inside another.
const MAX_NESTING: usize = 3;
/// How many archives and repeated files one upload may have.
const MAX_PARTS: usize = 50;

/// Files, and the name of the archive that held them. Loose files have no such name.
type Part = (String, Files);

/// The student's tree. If parts of the upload differ on a source file, there is a tree for each.
pub fn versions(
    uploads: &[(String, File)],
    is_canvas: bool,
    intake: &mut Intake,
) -> Result<Vec<Part>> {
    let mut loose = vec![Files::new()];
    for (name, file) in uploads {
        let is_used = || is_named_in_code(name, uploads.iter().map(|(path, file)| (path, file)));
        let restored = without_copy_number(name).filter(|_| is_canvas && !is_used());
        let path = restored.unwrap_or(name.clone());
        if !is_code(&path) && !is_archive(&path) {
            // Data may be numbered on purpose, so it keeps both names.
            loose[0].insert(name.clone(), file.clone());
        } else if loose[0].contains_key(&path) {
            loose.push([(path, file.clone())].into());
            continue;
        }
        loose[0].insert(path, file.clone());
    }
    let mut parts = Vec::new();
    for files in loose {
        parts.extend(open_archives("", unwrap(files), intake, 0)?);
    }
    ensure!(
        parts.len() <= MAX_PARTS,
        "the submission is over the limit of {MAX_PARTS} archives"
    );
    let differ = |one: &Part, other: &Part| {
        let mut code = one.1.iter().filter(|(path, _)| is_code(path));
        code.any(|(path, file)| other.1.get(path).is_some_and(|it| it.bytes != file.bytes))
    };
    let tree = |winner: &Part| {
        let kept = parts
            .iter()
            .filter(|it| it.0.is_empty() || !differ(it, winner));
        let files = kept.chain([winner]).flat_map(|(_, files)| files.clone());
        (winner.0.clone(), unwrap(files.collect()))
    };
    let rivals = parts
        .iter()
        .filter(|one| parts.iter().any(|other| differ(one, other)));
    let versions = Vec::from_iter(rivals.map(tree));
    Ok(if versions.is_empty() {
        vec![tree(&Part::default())]
    } else {
        versions
    })
}

fn is_named_in_code<'a>(
    name: &str,
    files: impl IntoIterator<Item = (&'a String, &'a File)>,
) -> bool {
    (files.into_iter()).any(|(path, file)| is_code(path) && file.contains(name))
}

/// A part for each archive at the top of `files`, and then one for the rest.
fn open_archives(
    source: &str,
    mut files: Files,
    intake: &mut Intake,
    nesting: usize,
) -> Result<Vec<Part>> {
    let has_code = files.keys().any(|path| is_code(path));
    let is_wanted = |path: &&String| is_archive(path) && (!has_code || !path.contains('/'));
    let mut parts = Vec::new();
    for name in Vec::from_iter(files.keys().filter(is_wanted).cloned()) {
        let mut open = || {
            ensure!(
                nesting < MAX_NESTING,
                "archives are nested over the limit of {MAX_NESTING} deep"
            );
            let inner = archive::read(&files[&name].bytes, intake)?;
            // Beside code, a folder in the archive may be a package that the code imports.
            let is_resent = |path: &String| files.contains_key(files::file_name(path));
            let is_package = has_code && !inner.keys().any(is_resent);
            let inner = if is_package { inner } else { unwrap(inner) };
            open_archives(&name, inner, intake, nesting + 1)
        };
        match open().with_context(|| format!("cannot open {name}")) {
            Ok(inner) => {
                let paths = || inner.iter().flat_map(|it| it.1.keys());
                if !has_code || paths().any(|path| is_code(path)) {
                    files.remove(&name);
                } else if !paths().any(|path| is_named_in_code(files::file_name(path), &files)) {
                    // The code reads this archive as it is, as it does a model's weights.
                    continue;
                }
                parts.extend(inner);
            }
            Err(error) if !has_code => return Err(error),
            Err(error) if !name.ends_with(".gz") => intake.notes.push(format!("{error:#}")),
            // A `.gz` beside code is usually one compressed data file.
            Err(_) => {}
        }
    }
    parts.push((source.into(), files));
    Ok(parts)
}

/// While one folder holds everything but documents, moves what it holds up a level.
fn unwrap(mut files: Files) -> Files {
    while let Some(prefix) = wrapper(&files) {
        let lift = |(path, file): (String, File)| match path.strip_prefix(&prefix) {
            Some(inner) => (inner.to_owned(), file),
            None => (path, file),
        };
        files = files.into_iter().map(lift).collect();
    }
    files
}

fn wrapper(files: &Files) -> Option<String> {
    let work = Vec::from_iter(
        files
            .keys()
            .filter(|it| !it.starts_with('.') && !is_document(it)),
    );
    let (folder, _) = work.first()?.split_once('/')?;
    let prefix = format!("{folder}/");
    // Code names the folder of a Python or Java package, and may name `src`.
    let is_in_package = |path: &&String| {
        let declares = |end| files[*path].contains(&format!("package {folder}{end}"));
        ["__init__.py", "__main__.py"].contains(&&path[prefix.len()..])
            || path.ends_with(".java") && (declares(';') || declares('.'))
    };
    let hides_document = |path: &String| files.contains_key(&format!("{prefix}{path}"));
    let is_wrapper = work.iter().all(|path| path.starts_with(&prefix))
        && folder != "src"
        && !work.iter().any(is_in_package)
        && !files
            .keys()
            .any(|path| !path.starts_with(&prefix) && hides_document(path));
    is_wrapper.then_some(prefix)
}
