//! One student's files, held in memory while they are put in order.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::io::Read;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use crate::entrants::{self, is_manifest};
use crate::text::{self, MIB};
use crate::{process, records};

/// For one student, over all their files and all that their archives hold.
pub const MAX_BYTES: u64 = 256 * MIB;
pub const MAX_FILES: usize = 10_000;
const MAX_NOTES: usize = 4;
const MAX_PATH_DEPTH: usize = 32;
const MAX_PATH_BYTES: usize = 1024;
const MAX_NAME_BYTES: usize = 255;

/// What systems, editors and tools leave beside a student's work.
const JUNK: &[&str] = &[
    ".gradle",
    ".vs",
    "node_modules",
    "CMakeFiles",
    "conda-meta",
    "__MACOSX",
    ".DS_Store",
    "Thumbs.db",
    "desktop.ini",
    ".git",
    ".idea",
    ".vscode",
    ".ipynb_checkpoints",
    "__pycache__",
    ".venv",
    "venv",
];

pub fn is_junk(name: &str) -> bool {
    JUNK.contains(&name) || name.starts_with("._") || name.starts_with("cmake-build-")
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

/// The folder of a path, with its `/`. It is empty at the top.
pub fn folder_of(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

/// Whether the file is for people to read.
pub fn is_document(path: &str) -> bool {
    let (stem, extension) = split_name(path);
    ["pdf", "doc", "docx", "odt", "rtf", "md", "html", "pptx"].contains(&&*extension)
        || stem.eq_ignore_ascii_case("readme")
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A file's name before its last dot, and after it in lower case.
pub fn split_name(path: &str) -> (&str, String) {
    let name = file_name(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    (stem, extension.to_lowercase())
}

/// A source file's extension, with `cpp` for every spelling of C++'s.
pub fn language(path: &str) -> String {
    match &*split_name(path).1 {
        "cc" | "cxx" => "cpp".into(),
        extension => extension.into(),
    }
}

/// Whether the file is a program's source.
pub fn is_source(path: &str) -> bool {
    split_name(path).1 != "toml" && entrants::files::is_source(path.as_ref())
}

/// Whether the file is source, or says how to run a bot.
pub fn is_code(path: &str) -> bool {
    is_source(path) || is_manifest(file_name(path))
}

#[derive(Clone, Default)]
pub struct File {
    pub bytes: Rc<[u8]>,
    pub is_executable: bool,
}

impl From<String> for File {
    fn from(text: String) -> Self {
        Self {
            bytes: text.as_bytes().into(),
            is_executable: false,
        }
    }
}

impl File {
    /// Its text, to look for words of code in.
    pub fn text(&self) -> Cow<'_, str> {
        encoding_rs::UTF_8.decode(&self.bytes).0
    }

    pub fn contains(&self, text: &str) -> bool {
        memchr::memmem::find(&self.bytes, text.as_bytes()).is_some()
    }
}

/// Files by their relative paths. No path can lead out of the folder that they are written to.
pub type Files = BTreeMap<String, File>;

/// Moves a file, unless its new place is taken.
pub fn rename(files: &mut Files, from: &str, to: String) {
    if !files.contains_key(&to)
        && let Some(file) = files.remove(from)
    {
        files.insert(to, file);
    }
}

pub fn digest(files: &Files) -> String {
    let mut hasher = Sha256::new();
    for (path, file) in files {
        let (size, is_executable) = (file.bytes.len(), file.is_executable);
        hasher.update(format!("{path}\0{size}\0{is_executable}\0"));
        hasher.update(&file.bytes);
    }
    // The letters keep a spreadsheet from reading it as a number.
    format!("sha{}", hex::encode(&hasher.finalize()[..12]))
}

/// Refuses files that the class's folder could not hold, so that a failure to write is never the student's.
pub fn check_writable(files: &Files, ignores_case: bool) -> Result<()> {
    let advice = "rename it, or import on Linux";
    let mut names = HashMap::new();
    for path in files.keys() {
        if let Some(twin) = names
            .insert(path.to_lowercase(), path)
            .filter(|_| ignores_case)
        {
            bail!("`{path}` differs from `{twin}` only in case, which this disk ignores: {advice}");
        } else if cfg!(windows) && path.split('/').any(records::is_windows_device) {
            bail!("Windows takes `{path}` for a device: {advice}");
        }
    }
    for path in files.keys() {
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        if let Some(folder) = folders.find(|folder| names.contains_key(&folder.to_lowercase())) {
            bail!("`{folder}` is both a file and a folder");
        }
    }
    Ok(())
}

/// Makes `folder` hold just these files, which are first written under `scratch`.
pub fn replace_folder(folder: &Path, files: &Files, scratch: &Path) -> Result<()> {
    let write = || -> Result<()> {
        fs::create_dir_all(scratch)?;
        let draft = tempfile::tempdir_in(scratch)?;
        let (new, old) = (draft.path().join("new"), draft.path().join("old"));
        fs::create_dir(&new)?;
        for (path, file) in files {
            let path = new.join(path);
            records::save(&path, &file.bytes)?;
            if file.is_executable {
                process::make_executable(&path)?;
            }
        }
        if folder.symlink_metadata().is_ok() {
            process::rename(folder, old)?;
        }
        Ok(process::rename(new, folder)?)
    };
    write().with_context(|| format!("cannot write {}", folder.display()))
}

/// What an archive or a folder says of one entry, before it is read.
pub struct Header {
    pub size: u64,
    /// False for a link, a device or a pipe.
    pub is_regular: bool,
    pub is_executable: bool,
}

/// Reads one student's files within the limits, and notes what it leaves out.
#[derive(Default)]
pub struct Intake {
    bytes: u64,
    files: usize,
    /// The folders that tools made, in the listing that is being read.
    generated: HashSet<String>,
    pub notes: Vec<String>,
}

impl Intake {
    /// Finds a listing's environments, build caches, runs and kept versions, so that they are not read.
    pub fn survey<'a>(&mut self, paths: impl Iterator<Item = &'a String>) {
        const ENVIRONMENT: &str =
            "bin Scripts lib Lib Library lib64 include Include share pyvenv.cfg";
        self.generated.clear();
        let paths = HashSet::<&String>::from_iter(paths);
        for path in &paths {
            let conda = path.split_once("conda-meta/").map(|(folder, _)| folder);
            if let Some(folder) = path.strip_suffix("pyvenv.cfg").or(conda) {
                // The student's own files may lie beside these.
                self.generated
                    .extend(ENVIRONMENT.split(' ').map(|name| format!("{folder}{name}")));
            } else if let Some(folder) = path.strip_suffix("/CACHEDIR.TAG") {
                self.generated.insert(folder.into());
            } else if let Some(run) = path.strip_suffix("run.json")
                && paths.contains(&format!("{run}results.csv"))
            {
                // A run holds old copies of the student's bot, and may hold thousands of logs.
                self.generated
                    .extend(["bots", "games"].map(|name| format!("{run}{name}")));
            } else if let Some((above, _)) = path.split_once("results/versions/") {
                self.generated.insert(format!("{above}results/versions"));
            }
        }
    }

    pub fn note(&mut self, note: String) {
        self.notes
            .extend((self.notes.len() < MAX_NOTES).then_some(note));
    }

    /// Counts an entry against the limits.
    fn charge(&mut self, size: u64) -> Result<()> {
        self.bytes = self.bytes.saturating_add(size);
        self.files += 1;
        let advice = "send only the bot's own files";
        ensure!(
            self.bytes <= MAX_BYTES,
            "the submission is over the limit of {} MiB, unpacked: {advice}",
            MAX_BYTES / MIB
        );
        ensure!(
            self.files <= MAX_FILES,
            "the submission is over the limit of {MAX_FILES} files: {advice}"
        );
        Ok(())
    }

    /// Reads an entry, and gives its safe path. It gives nothing for an entry that is left out.
    pub fn read(
        &mut self,
        path: &str,
        header: &Header,
        content: impl Read,
    ) -> Result<Option<(String, File)>> {
        let parts: Vec<&str> = (path.split('/').filter(|part| !["", "."].contains(part))).collect();
        let mut ends = path
            .match_indices('/')
            .map(|(end, _)| end)
            .chain([path.len()]);
        let is_generated = ends.any(|end| self.generated.contains(&path[..end]));
        if path.ends_with('/')
            || parts.is_empty()
            || is_generated
            || parts.iter().any(|part| is_junk(part))
        {
            return Ok(None);
        }
        let shown = text::excerpt(path.as_bytes(), 60);
        // Windows drops the dots and spaces at the end of a name.
        let is_upward = |part: &&str| part.trim_matches(['.', ' ']).is_empty();
        if path.starts_with('/') || path.get(1..3) == Some(":/") || parts.iter().any(is_upward) {
            self.note(format!(
                "left out {shown}, whose path leads outside the folder"
            ));
            return Ok(None);
        } else if !header.is_regular {
            self.note(format!("left out {shown}, a link or special file"));
            return Ok(None);
        }
        ensure!(
            parts.len() <= MAX_PATH_DEPTH,
            "{shown} is over the limit of {MAX_PATH_DEPTH} folders deep"
        );
        ensure!(
            path.len() <= MAX_PATH_BYTES && parts.iter().all(|part| part.len() <= MAX_NAME_BYTES),
            "the name {shown} is too long"
        );
        self.charge(header.size)?;
        let mut bytes = Vec::new();
        (content.take(header.size + 1).read_to_end(&mut bytes))
            .with_context(|| format!("{shown} is damaged"))?;
        ensure!(
            bytes.len() as u64 == header.size,
            "{shown} is damaged: its size is not the one stated"
        );
        let file = File {
            // Course systems drop the permissions of a file that is uploaded alone.
            is_executable: header.is_executable || bytes.starts_with(b"#!"),
            bytes: bytes.into(),
        };
        let is_reserved = |letter: char| text::is_unsafe(letter) || records::is_reserved(letter);
        Ok(Some((parts.join("/").replace(is_reserved, "_"), file)))
    }
}
