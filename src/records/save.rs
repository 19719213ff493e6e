//! Writes files, and makes the folders above them.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::process;

/// Sends a file to the disk, where its file system can.
pub fn sync(file: &File) -> io::Result<()> {
    match file.sync_data() {
        Err(error) if process::is_unsupported(&error) => Ok(()),
        synced => synced,
    }
}

/// Fills a file beside `path`, then moves it there. A kill or a power cut leaves the old file
/// or the new, whole. Returns the file, still open.
pub fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<File> {
    // Unlike a plain temporary file, one that is made so gets the usual permissions.
    let draft =
        tempfile::Builder::new().make_in(path.with_file_name(""), |path| File::create_new(path));
    let written = draft.and_then(|mut draft| {
        fill(draft.as_file_mut())?;
        // Or a power cut could leave neither the old file nor the new.
        if path.exists() {
            sync(draft.as_file())?;
        }
        process::rename(draft.path(), path)?;
        draft.disable_cleanup(true);
        Ok(draft.into_file())
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// For a file that nothing reads until it is whole.
pub fn save(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let mut written = fs::write(path, &contents);
    if (written.as_ref()).is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        make_parent(path)?;
        written = fs::write(path, &contents);
    }
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Like [`write_atomically`], for text.
pub fn save_atomically(path: &Path, text: &str) -> Result<()> {
    make_parent(path)?;
    write_atomically(path, |file| file.write_all(text.as_bytes())).map(drop)
}

/// The rule for every output: it replaces only an empty file, or an earlier output of its own kind.
/// `is_ours` recognises one by its text, also as earlier releases wrote it.
pub fn check_replaceable(path: &Path, is_ours: impl Fn(&str) -> bool) -> Result<()> {
    /// More than the largest report, whose mark is near its end.
    const MOST_READ: u64 = 6 << 20;
    let (shown, mut start) = (path.display(), Vec::new());
    if path.is_file() {
        let read = File::open(path).and_then(|file| file.take(MOST_READ).read_to_end(&mut start));
        read.with_context(|| format!("cannot write {shown}"))?;
    }
    let is_free = start.is_empty() || is_ours(&String::from_utf8_lossy(&start));
    ensure!(
        !path.exists() || path.is_file() && is_free,
        "{shown} exists, and tilejudge did not write it as this output: move it away, or choose another name"
    );
    Ok(())
}

/// Saves an output under [that rule](check_replaceable). Every output of its kind contains `mark`.
pub fn save_output(path: &Path, mark: &str, text: &str) -> Result<()> {
    debug_assert!(text.contains(mark), "{} lacks its mark", path.display());
    check_replaceable(path, |old| old.contains(mark))?;
    save_atomically(path, text)
}

/// Copies `NAME.csv` to `NAME.WHY-N.csv`, with the first number that is free.
pub fn copy_aside(path: &Path, why: &str) -> Result<PathBuf> {
    let mut copies = (1..).map(|number| path.with_extension(format!("{why}-{number}.csv")));
    let copy = copies.find(|copy| !copy.exists()).unwrap_or_default();
    process::copy_file(path, &copy).map(|()| copy)
}

fn make_parent(path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))
}
