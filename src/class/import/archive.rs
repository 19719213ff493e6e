//! Reads zip files, tar files and folders.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use flate2::read::MultiGzDecoder;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;
use zip::ZipArchive;

use super::files::{File, Files, extension};
use super::intake::{Entry, Intake, MAX_BYTES, is_junk, own_paths};
use super::time;
use crate::{process, text};

/// Whether the name is an archive's, even of a kind that cannot be opened.
pub fn is_archive(path: &str) -> bool {
    ["zip", "tar", "gz", "tgz", "7z", "rar", "xz", "bz2", "zst"].contains(&&*extension(path))
}

/// A path from any system, with `/` between its parts and its accents composed.
/// A byte that is not UTF-8 becomes U+FFFD and its number, so that no two names become one.
pub fn normalize(path: &[u8]) -> String {
    let pieces = path.utf8_chunks().map(|chunk| match chunk.invalid() {
        [] => chunk.valid().into(),
        bytes => format!("{}\u{fffd}{}", chunk.valid(), hex::encode(bytes)),
    });
    let path: String = String::from_iter(pieces).replace('\\', "/").nfc().collect();
    path.trim_start_matches("./").into()
}

trait Reader: Read + Seek {}
impl<R: Read + Seek> Reader for R {}

/// A zip file or a folder, whose entries are listed and can be read in any order.
pub struct Archive {
    /// Each entry's path, and its number in the store. A folder's path ends with `/`.
    entries: BTreeMap<String, usize>,
    store: Store,
}

enum Store {
    Zip(ZipArchive<Box<dyn Reader>>),
    Folder(Vec<PathBuf>),
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let cannot_read = || format!("cannot read {}", path.display());
        if path.is_dir() {
            return Self::of_folder(path).with_context(cannot_read);
        }
        let file = fs::File::open(path).with_context(cannot_read)?;
        Self::of_zip(Box::new(BufReader::new(file))).with_context(|| {
            let shown = path.display();
            format!("{shown} is not a whole zip file: download it again, or give a folder")
        })
    }

    fn of_zip(reader: Box<dyn Reader>) -> Result<Self> {
        let zip = ZipArchive::new(reader)?;
        let mut entries = BTreeMap::new();
        for number in 0..zip.len() {
            // macOS writes UTF-8 without saying so.
            entries.insert(normalize(zip.by_index_data(number)?.name_raw()), number);
        }
        let store = Store::Zip(zip);
        Ok(Self { entries, store })
    }

    /// Links are listed, and not followed.
    fn of_folder(folder: &Path) -> Result<Self> {
        let (mut entries, mut places) = (BTreeMap::new(), Vec::new());
        let walk = WalkDir::new(folder).min_depth(1).into_iter();
        for entry in walk.filter_entry(|entry| !is_junk(&entry.file_name().to_string_lossy())) {
            let entry = entry?;
            let path = entry.path().strip_prefix(folder)?.as_os_str();
            let end = if entry.file_type().is_dir() { "/" } else { "" };
            entries.insert(normalize(path.as_encoded_bytes()) + end, places.len());
            places.push(entry.into_path());
        }
        let store = Store::Folder(places);
        Ok(Self { entries, store })
    }

    /// The file `name`, or all that is in the folder `name`: the rest of each path, and its number.
    fn under<'a>(&'a self, name: &str) -> impl Iterator<Item = (&'a str, usize)> {
        let is_folder = name.is_empty() || name.ends_with('/');
        let following = self.entries.range(name.to_owned()..);
        following
            .map_while(move |(path, &number)| Some((path.strip_prefix(name)?, number)))
            .take_while(move |(rest, _)| is_folder || rest.is_empty())
    }

    /// The files and folders directly in `folder`, less junk and hidden ones.
    pub fn names_in(&self, folder: &str) -> BTreeSet<String> {
        let first_parts = self
            .under(folder)
            .filter_map(|(rest, _)| rest.split_inclusive('/').next());
        let is_hidden = |name: &str| name.starts_with('.') && name != "../";
        (BTreeSet::from_iter(first_parts).into_iter())
            .filter(|name| !is_hidden(name) && !is_junk(name.trim_end_matches('/')))
            .map(String::from)
            .collect()
    }

    /// Makes `folder` the top, and forgets all that is outside it.
    pub fn enter(&mut self, folder: &str) {
        let inside = self.under(folder);
        self.entries = inside.map(|(rest, number)| (rest.into(), number)).collect();
    }

    /// When the file `name`, or the newest file in the folder `name`, was written.
    pub fn date(&self, name: &str) -> Option<Timestamp> {
        let files = self.under(name).filter(|(rest, _)| {
            !format!("{name}{rest}").ends_with('/') && !rest.split('/').any(is_junk)
        });
        let date = |(_, number)| match &self.store {
            Store::Zip(zip) => {
                let local = zip.by_index_data(number).ok()?.last_modified()?;
                Some(time::parse(&local.to_string(), &TimeZone::system())?.timestamp())
            }
            Store::Folder(places) => time::modified(&places[number]),
        };
        files.filter_map(date).max()
    }

    /// Reads a file or a folder, with `new_name` in place of `name` at the start of each path.
    pub fn read(&mut self, name: &str, new_name: &str, intake: &mut Intake) -> Result<Files> {
        let (paths, numbers): (Vec<String>, Vec<usize>) = self
            .under(name)
            .map(|(rest, number)| (format!("{new_name}{rest}"), number))
            .unzip();
        let is_own = own_paths(&paths);
        let mut files = Files::new();
        for (path, number) in paths.iter().zip(numbers).filter(|(path, _)| is_own(path)) {
            let entry = self.store.entry(number);
            let entry = entry.with_context(|| format!("cannot read {path}"))?;
            intake.read(path, entry, &mut files)?;
        }
        Ok(files)
    }

    pub fn read_text(&mut self, name: &str) -> Result<String> {
        let files = self.read(name, name, &mut Intake::default())?;
        let bytes = files.values().next().map_or(&[][..], |file| &file.bytes);
        text::from_bytes(bytes, name.as_ref())
    }
}

impl Store {
    fn entry(&mut self, number: usize) -> Result<Entry<'_>> {
        match self {
            Self::Zip(zip) => {
                let is_encrypted = zip.by_index_data(number)?.encrypted();
                ensure!(!is_encrypted, "it has a password: send it without one");
                let file = zip.by_index(number)?;
                Ok(Entry {
                    size: file.size(),
                    is_regular: !file.is_symlink(),
                    is_executable: file.unix_mode().is_some_and(|mode| mode & 0o100 != 0),
                    content: Box::new(file),
                })
            }
            Self::Folder(places) => {
                let metadata = places[number].symlink_metadata()?;
                Ok(Entry {
                    size: metadata.len(),
                    is_regular: metadata.is_file(),
                    is_executable: process::is_executable(&metadata),
                    content: match metadata.is_file() {
                        true => Box::new(fs::File::open(&places[number])?),
                        false => Box::new(io::empty()),
                    },
                })
            }
        }
    }
}

/// The files of a folder or a zip file.
pub fn read_all(path: &Path) -> Result<Files> {
    Archive::open(path)?.read("", "", &mut Intake::default())
}

/// Goes by the content, as students rename one kind of archive to another.
pub fn unpack(file: &File, intake: &mut Intake) -> Result<Files> {
    let bytes = &*file.bytes;
    match bytes {
        [b'P', b'K', ..] => {
            Archive::of_zip(Box::new(Cursor::new(file.bytes.clone())))?.read("", "", intake)
        }
        [0x1f, 0x8b, ..] => read_tar(|| MultiGzDecoder::new(bytes), intake),
        _ if bytes.get(257..262) == Some(b"ustar") => read_tar(|| bytes, intake),
        _ => bail!("it is not a .zip, .tar or .tar.gz archive: send one of those"),
    }
}

/// A tar file has no index, so it is read once for its paths and once for its files.
fn read_tar<R: Read>(open: impl Fn() -> R, intake: &mut Intake) -> Result<Files> {
    // Skipping an entry takes as long as unpacking it, and the library reads headers whole.
    let open = || tar::Archive::new(open().take(4 * MAX_BYTES));
    let (mut listing, mut tar) = (open(), open());
    let listed = listing.entries()?.map_while(Result::ok);
    let paths = Vec::from_iter(listed.map(|file| normalize(&file.path_bytes())));
    let is_own = own_paths(&paths);
    let mut files = Files::new();
    for file in tar.entries()? {
        let file = file?;
        let (path, kind) = (normalize(&file.path_bytes()), file.header().entry_type());
        let entry = Entry {
            size: file.size(),
            is_regular: kind.is_file(),
            is_executable: file.header().mode().is_ok_and(|mode| mode & 0o100 != 0),
            content: Box::new(file),
        };
        if is_own(&path) && !kind.is_dir() && !kind.is_pax_global_extensions() {
            intake.read(&path, entry, &mut files)?;
        }
    }
    let is_whole = tar.into_inner().limit() > 0;
    ensure!(is_whole, "it is over the limit of 1 GiB, unpacked");
    Ok(files)
}
