//! Reads zip and tar archives.

use std::io::{Cursor, Read, Seek};

use anyhow::{Result, bail, ensure};
use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use super::files::{self, File, Files, Header, Intake, MAX_BYTES, split_name};

const OPENED: [&str; 4] = ["zip", "tar", "gz", "tgz"];
const NOT_OPENED: [&str; 5] = ["7z", "rar", "xz", "bz2", "zst"];

pub fn is_archive(path: &str) -> bool {
    let extension = split_name(path).1;
    OPENED.contains(&&*extension) || NOT_OPENED.contains(&&*extension)
}

/// The paths of a zip's entries. macOS writes UTF-8 without saying so.
pub fn zip_paths<R: Read + Seek>(zip: &ZipArchive<R>) -> Result<Vec<String>> {
    let path = |index| Ok(files::normalize(zip.by_index_data(index)?.name_raw()));
    (0..zip.len()).map(path).collect()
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
    let paths = zip_paths(&zip)?;
    intake.survey(paths.iter());
    for (index, path) in paths.iter().enumerate() {
        files.extend(read_zip_entry(&mut zip, index, path, intake)?);
    }
    Ok(files)
}

fn read_tar<R: Read>(open: impl Fn() -> R, intake: &mut Intake) -> Result<Files> {
    // Skipping an entry takes as long as unpacking it, and the library reads headers whole.
    let open = || tar::Archive::new(open().take(4 * MAX_BYTES));
    let (mut listing, mut tar) = (open(), open());
    let entries = listing.entries()?.map_while(Result::ok);
    intake.survey(Vec::from_iter(entries.map(|it| files::normalize(&it.path_bytes()))).iter());
    let mut files = Files::new();
    for entry in tar.entries()? {
        let entry = entry?;
        let kind = entry.header().entry_type();
        let path = files::normalize(&entry.path_bytes());
        let header = Header {
            size: entry.size(),
            is_regular: kind.is_file(),
            is_executable: entry.header().mode().is_ok_and(|mode| mode & 0o100 != 0),
        };
        if !kind.is_dir() && !kind.is_pax_global_extensions() {
            files.extend(intake.read(&path, &header, entry)?);
        }
    }
    ensure!(
        tar.into_inner().limit() > 0,
        "it is over the limit of 1 GiB, unpacked"
    );
    Ok(files)
}

/// Goes by the content, as students rename one kind of archive to another.
pub fn read(bytes: &[u8], intake: &mut Intake) -> Result<Files> {
    match bytes {
        [b'P', b'K', ..] => read_zip(bytes, intake),
        [0x1f, 0x8b, ..] => read_tar(|| MultiGzDecoder::new(bytes), intake),
        _ if bytes.get(257..262) == Some(b"ustar") => read_tar(|| bytes, intake),
        _ => bail!("it is not a .zip, .tar or .tar.gz archive: send one of those"),
    }
}
