//! A download, as a zip file or a folder: what it lists, and reading one entry.

use std::fs;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::tz::TimeZone;
use walkdir::WalkDir;
use zip::ZipArchive;

use super::archive;
use super::files::{self, File, Files, Header, Intake, is_junk};
use crate::process;

pub struct Download {
    /// The name of the folder that holds the entries.
    pub name: String,
    /// The entries' paths. A folder's ends with `/`.
    pub paths: Vec<String>,
    store: Store,
}

enum Store {
    Zip(ZipArchive<BufReader<fs::File>>),
    /// Where each entry lies.
    Folder(Vec<PathBuf>),
}

impl Download {
    /// Lists the entries, and reads none of them.
    pub fn open(path: &Path) -> Result<Self> {
        let shown = path.display();
        let real = process::canonicalize(path).with_context(|| format!("cannot read {shown}"))?;
        let name = real.file_name().unwrap_or_default().to_string_lossy();
        let (paths, store) = if real.is_dir() {
            let entries = list(&real).with_context(|| format!("cannot read {shown}"))?;
            let (paths, places) = entries.into_iter().unzip();
            (paths, Store::Folder(places))
        } else {
            let file = fs::File::open(path).with_context(|| format!("cannot read {shown}"))?;
            let zip = ZipArchive::new(BufReader::new(file)).with_context(|| {
                format!("{shown} is not a whole zip file: download it again, or give a folder")
            })?;
            (archive::zip_paths(&zip)?, Store::Zip(zip))
        };
        Ok(Self {
            name: name.trim_end_matches(".zip").into(),
            paths,
            store,
        })
    }

    /// The files of a folder or a zip that are wanted.
    pub fn read_all(path: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Files> {
        let mut listing = Self::open(path)?;
        let (mut files, mut intake, paths) =
            (Files::new(), Intake::default(), listing.paths.clone());
        intake.survey(paths.iter());
        for (index, path) in paths.iter().enumerate().filter(|(_, path)| is_wanted(path)) {
            files.extend(listing.read(index, path, &mut intake)?);
        }
        Ok(files)
    }

    /// When an entry was last written, in milliseconds since 1970; 0 for a folder.
    pub fn date(&self, index: usize) -> i64 {
        let in_zip = |zip: &ZipArchive<_>| {
            let time = zip.by_index_data(index).ok()?.last_modified()?.to_string();
            Some(
                super::time::parse(&time, &TimeZone::system())?
                    .timestamp()
                    .as_millisecond(),
            )
        };
        let date = match &self.store {
            _ if self.paths[index].ends_with('/') => None,
            Store::Zip(zip) => in_zip(zip),
            Store::Folder(places) => places[index].symlink_metadata().ok().map(|it| date(&it)),
        };
        date.unwrap_or(0)
    }

    /// Reads entry number `index`, to be known as `path`.
    pub fn read(
        &mut self,
        index: usize,
        path: &str,
        intake: &mut Intake,
    ) -> Result<Option<(String, File)>> {
        let place = match &mut self.store {
            Store::Zip(zip) => return archive::read_zip_entry(zip, index, path, intake),
            Store::Folder(places) => &places[index],
        };
        let cannot_read = || format!("cannot read {path}");
        let metadata = place.symlink_metadata().with_context(cannot_read)?;
        let header = Header {
            size: metadata.len(),
            is_regular: metadata.is_file(),
            is_executable: process::is_executable(&metadata),
        };
        if header.is_regular {
            let content = fs::File::open(place).with_context(cannot_read)?;
            intake.read(path, &header, content)
        } else {
            intake.read(path, &header, io::empty())
        }
    }
}

pub fn date(file: &fs::Metadata) -> i64 {
    let time = file
        .modified()
        .ok()
        .and_then(|it| jiff::Timestamp::try_from(it).ok());
    time.map_or(0, |time| time.as_millisecond())
}

/// Each entry's path in the download, and where it lies. Links are listed, and not followed.
fn list(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let walk = WalkDir::new(folder).min_depth(1).into_iter();
    let mut entries = Vec::new();
    for entry in walk.filter_entry(|entry| !is_junk(&entry.file_name().to_string_lossy())) {
        let entry = entry?;
        let path = files::normalize(
            entry
                .path()
                .strip_prefix(folder)?
                .as_os_str()
                .as_encoded_bytes(),
        );
        let end = if entry.file_type().is_dir() { "/" } else { "" };
        entries.push((path + end, entry.into_path()));
    }
    entries.sort();
    Ok(entries)
}
