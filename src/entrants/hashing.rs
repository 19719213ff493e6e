//! Tells whether a file is as it was: by its stamp, which is cheap, or by its hash.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use crate::{process, text};

/// Of a larger file, this much and its size are hashed.
const MAX_HASHED_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    pub size_and_time: (u64, Option<SystemTime>),
    /// A copy can keep a file's time, but not this. A new link to the file changes it too.
    changed_at: SystemTime,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        Some(Self {
            size_and_time: (file.len(), file.modified().ok()),
            changed_at: process::changed_at(&file),
        })
    }
}

/// A file's SHA-256. It is read once, however many bots share it.
pub fn hash(path: &Path) -> String {
    static KNOWN: Mutex<BTreeMap<(PathBuf, Option<Stamp>), String>> = Mutex::new(BTreeMap::new());
    let key = (
        path.canonicalize().unwrap_or(path.to_owned()),
        Stamp::of(path),
    );
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let hash = known
        .entry(key)
        .or_insert_with(|| read_hash(path).unwrap_or("unreadable".into()));
    hash.clone()
}

fn read_hash(path: &Path) -> io::Result<String> {
    let file = File::open(path)?;
    let (size, mut hasher, mut chunk) = (file.metadata()?.len(), Sha256::new(), vec![0; 1 << 16]);
    let mut file = file.take(size.min(MAX_HASHED_BYTES));
    if path.ends_with("bot.toml") {
        // To name a bot's outputs does not make it another bot.
        chunk.clear();
        file.read_to_end(&mut chunk)?;
        let lines = chunk
            .split(|&byte| byte == b'\n')
            .filter(|line| !line.starts_with(b"outputs"));
        hasher.update(Vec::from_iter(lines).join(&b'\n'));
    } else {
        while let count @ 1.. = file.read(&mut chunk)? {
            hasher.update(&chunk[..count]);
        }
    }
    if size > MAX_HASHED_BYTES {
        hasher.update(size.to_le_bytes());
    }
    Ok(text::hex(&hasher.finalize()))
}
