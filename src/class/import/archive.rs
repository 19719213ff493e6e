//! Opens the archives that students send, and lifts their work out of wrapper folders.

use std::io::{Cursor, Read, Seek};

use anyhow::{Context, Result, bail, ensure};
use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use super::files::{self, File, Files, Header, Intake, MAX_BYTES, is_code, split_name};

/// How many archives may lie one inside another, in a student's work.
const MAX_NESTING: usize = 3;

const OPENED: [&str; 4] = ["zip", "tar", "gz", "tgz"];
const NOT_OPENED: [&str; 5] = ["7z", "rar", "xz", "bz2", "zst"];

pub fn is_archive(path: &str) -> bool {
    let extension = split_name(path).1;
    OPENED.contains(&&*extension) || NOT_OPENED.contains(&&*extension)
}

/// The path of a zip's entry. macOS writes UTF-8 without saying so.
pub fn zip_path<R: Read + Seek>(zip: &ZipArchive<R>, index: usize) -> Result<String> {
    let entry = zip.by_index_data(index)?;
    Ok(match str::from_utf8(entry.name_raw()) {
        Ok(path) => files::normalize(path),
        Err(_) => files::normalize(&entry.name()?),
    })
}

/// Reads a zip's entry, to be known as `path`.
pub fn read_zip_entry<R: Read + Seek>(
    zip: &mut ZipArchive<R>,
    index: usize,
    path: &str,
    intake: &mut Intake,
) -> Result<Option<(String, File)>> {
    ensure!(
        !zip.by_index_data(index)?.encrypted(),
        "it has a password: send it without one"
    );
    let entry = zip.by_index(index)?;
    let header = Header {
        size: entry.size(),
        is_regular: !entry.is_symlink(),
        is_executable: entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0),
    };
    intake.read(path, &header, entry)
}

fn read_zip(bytes: &[u8], intake: &mut Intake) -> Result<Files> {
    let mut zip = ZipArchive::new(Cursor::new(bytes))?;
    let mut files = Files::new();
    for index in 0..zip.len() {
        let path = zip_path(&zip, index)?;
        files.extend(read_zip_entry(&mut zip, index, &path, intake)?);
    }
    Ok(files)
}

fn read_tar(stream: impl Read, intake: &mut Intake) -> Result<Files> {
    // The cap is for headers, which the library reads whole.
    let mut tar = tar::Archive::new(stream.take(2 * MAX_BYTES));
    let mut files = Files::new();
    for entry in tar.entries()? {
        let entry = entry?;
        let kind = entry.header().entry_type();
        let path = files::normalize(&String::from_utf8_lossy(&entry.path_bytes()));
        let header = Header {
            size: entry.size(),
            is_regular: kind.is_file(),
            is_executable: entry.header().mode().is_ok_and(|mode| mode & 0o100 != 0),
        };
        let read = match kind.is_dir() || kind.is_pax_global_extensions() {
            true => None,
            false => intake.read(&path, &header, entry)?,
        };
        match read {
            Some(file) => files.extend([file]),
            // Skipping an entry takes as long as unpacking it.
            None => intake.charge(header.size)?,
        }
    }
    Ok(files)
}

/// Goes by the content, as students rename one kind of archive to another.
fn read(bytes: &[u8], intake: &mut Intake) -> Result<Files> {
    match bytes {
        [b'P', b'K', ..] => read_zip(bytes, intake),
        [0x1f, 0x8b, ..] => read_tar(MultiGzDecoder::new(bytes), intake),
        _ if bytes.get(257..262) == Some(b"ustar") => read_tar(bytes, intake),
        _ => bail!("it is not a .zip, .tar or .tar.gz archive: send one of those"),
    }
}

/// A student's files, with wrapper folders removed and the archives at the top opened.
pub fn unpack(files: Files, intake: &mut Intake) -> Result<Files> {
    open_archives(unwrap(files), intake, 0).map(unwrap)
}

fn open_archives(mut files: Files, intake: &mut Intake, nesting: usize) -> Result<Files> {
    let has_code = files.keys().any(|path| is_code(path));
    let is_wanted = |path: &&String| is_archive(path) && !path.contains('/');
    let names: Vec<String> = files.keys().filter(is_wanted).cloned().collect();
    for name in names {
        let archive = files.remove(&name).unwrap_or_default();
        let mut open = || {
            ensure!(
                nesting < MAX_NESTING,
                "archives are nested over the limit of {MAX_NESTING} deep"
            );
            let inner = read(&archive.bytes, intake)?;
            // Beside code, a folder in the archive may be a package that the code imports.
            let is_resent = |path: &String| files.contains_key(files::file_name(path));
            let is_package = has_code && !inner.keys().any(is_resent);
            let inner = if is_package { inner } else { unwrap(inner) };
            open_archives(inner, intake, nesting + 1)
        };
        match open().with_context(|| format!("cannot open {name}")) {
            Ok(inner) if !has_code || inner.keys().any(|path| is_code(path)) => {
                for (path, mut file) in inner {
                    file.order = archive.order;
                    files::add_if_later(&mut files, path, file);
                }
            }
            Err(error) if !has_code => return Err(error),
            // An archive beside code that holds no code is data, such as a model's weights.
            unopened => {
                let error = unopened.err().filter(|_| !name.ends_with(".gz"));
                intake.notes.extend(error.map(|error| format!("{error:#}")));
                files.insert(name, archive);
            }
        }
    }
    Ok(files)
}

/// While all the work lies in one folder, moves what that folder holds up a level.
fn unwrap(mut files: Files) -> Files {
    while let Some(prefix) = wrapper(&files) {
        let (inner, mut outer): (Files, Files) =
            (files.into_iter()).partition(|(path, _)| path.starts_with(&prefix));
        let lifted = inner.into_iter();
        outer.extend(lifted.map(|(path, file)| (path[prefix.len()..].to_owned(), file)));
        files = outer;
    }
    files
}

fn wrapper(files: &Files) -> Option<String> {
    let is_work =
        |path: &&String| !path.starts_with('.') && (is_code(path) || split_name(path).1 == "ipynb");
    let mut work: Vec<&String> = files.keys().filter(is_work).collect();
    if work.is_empty() {
        work.extend(files.keys().filter(|path| is_archive(path)));
    }
    let (folder, _) = work.first()?.split_once('/')?;
    let prefix = format!("{folder}/");
    // A Java package's folders are part of its name, and Cargo needs its `src`.
    let is_in_package = |path: &&String| {
        path.ends_with(".java")
            && [';', '.'].map(|end| files[*path].contains(&format!("package {folder}{end}")))
                != [false; 2]
    };
    let is_needed = work.iter().any(is_in_package) || files.contains_key("Cargo.toml");
    (!is_needed && work.iter().all(|path| path.starts_with(&prefix))).then_some(prefix)
}
