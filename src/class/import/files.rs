//! One student's files, held in memory while they are put in order.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use sha2::{Digest, Sha256};

use crate::entrants::{self, is_manifest};
use crate::{process, records};

#[derive(Clone)]
pub struct File {
    pub bytes: Rc<[u8]>,
    pub is_executable: bool,
}

impl File {
    pub fn of(manifest: &toml::Table) -> Self {
        Self {
            bytes: manifest.to_string().as_bytes().into(),
            is_executable: false,
        }
    }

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

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A file's name before its last dot.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// A file's extension in lower case, with one spelling for each language.
pub fn extension(path: &str) -> String {
    match &*entrants::files::extension(path.as_ref()) {
        "cc" | "cxx" => "cpp".into(),
        other => other.into(),
    }
}

/// The folder of a path, with its `/`. It is empty at the top.
pub fn folder_of(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

/// How many folders lie round a path.
pub fn depth(path: &str) -> usize {
    path.matches('/').count()
}

/// The folders round a path, nearest first, down to the empty one at the top.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    let ends = path.rmatch_indices('/');
    ends.map(|(end, _)| &path[..=end]).chain([""])
}

/// Whether the file is for people to read.
pub fn is_document(path: &str) -> bool {
    ["pdf", "doc", "docx", "odt", "rtf", "md", "html", "pptx"].contains(&&*extension(path))
        || stem(path).eq_ignore_ascii_case("readme")
}

/// Whether the file is a program's source.
pub fn is_source(path: &str) -> bool {
    extension(path) != "toml" && entrants::files::is_source(path.as_ref())
}

/// Whether the file is source, or says how to run a bot.
pub fn is_code(path: &str) -> bool {
    is_source(path) || is_manifest(file_name(path))
}

pub fn has_code(files: &Files) -> bool {
    files.keys().any(|path| is_code(path))
}

/// Moves each file for which `place` gives a new path, unless that path is taken.
pub fn move_files(files: &mut Files, place: impl Fn(&str) -> Option<String>) {
    for path in Vec::from_iter(files.keys().cloned()) {
        if let Some(new) = place(&path).filter(|new| !files.contains_key(new))
            && let Some(file) = files.remove(&path)
        {
            files.insert(new, file);
        }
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
        let twin = names.insert(path.to_lowercase(), path);
        if ignores_case && let Some(twin) = twin {
            bail!("`{path}` differs from `{twin}` only in case, which this disk ignores: {advice}");
        } else if cfg!(windows) && path.split('/').any(records::is_windows_device) {
            bail!("Windows takes `{path}` for a device: {advice}");
        }
    }
    for folder in files.keys().flat_map(|path| folders_above(path)) {
        let folder = folder.trim_end_matches('/');
        if names.contains_key(&folder.to_lowercase()) {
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
