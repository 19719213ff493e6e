//! Tells whether files are as they were.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

/// Of a larger file, this much and its size are hashed.
const MAX_HASHED_BYTES: u64 = 1 << 30;

/// The SHA-256 of each file, by its name.
pub type Hashes = BTreeMap<String, String>;

pub fn hash(path: &Path) -> String {
    read_hash(path).unwrap_or("unreadable".into())
}

fn read_hash(path: &Path) -> io::Result<String> {
    let file = File::open(path)?;
    let (size, mut hasher, mut chunk) = (file.metadata()?.len(), Sha256::new(), vec![0; 1 << 16]);
    let mut file = file.take(size.min(MAX_HASHED_BYTES));
    if path.ends_with("bot.toml") {
        // Naming a bot's outputs does not make it another bot.
        chunk.clear();
        file.read_to_end(&mut chunk)?;
        let lines = chunk.split(|&byte| byte == b'\n');
        let lines = lines.filter(|line| !line.starts_with(b"outputs"));
        hasher.update(Vec::from_iter(lines).join(&b'\n'));
    } else {
        while let count @ 1.. = file.read(&mut chunk)? {
            hasher.update(&chunk[..count]);
        }
    }
    if size > MAX_HASHED_BYTES {
        hasher.update(size.to_le_bytes());
    }
    Ok(hex::encode(hasher.finalize()))
}

/// How one file differs.
#[derive(PartialEq, Eq)]
pub enum Change {
    Edited,
    Gone,
    New,
}

/// How the files differ from `then`, by name. A name that `now` lacks is looked for in `folders`.
pub fn changes(then: &Hashes, now: &Hashes, folders: &[&Path]) -> BTreeMap<String, Change> {
    let new = now.keys().filter(|name| !then.contains_key(*name));
    let mut changes = BTreeMap::from_iter(new.map(|name| (name.clone(), Change::New)));
    for (name, old) in then {
        let mut paths = folders.iter().map(|folder| folder.join(name));
        let on_disk = || paths.find(|path| path.is_file()).map(|path| hash(&path));
        let change = match now.get(name).cloned().or_else(on_disk) {
            Some(new) if new == *old => continue,
            Some(_) => Change::Edited,
            None => Change::Gone,
        };
        changes.insert(name.clone(), change);
    }
    changes
}

/// A few words for each change, with the new files last.
pub fn describe(changes: &BTreeMap<String, Change>) -> Vec<String> {
    let mut changes = Vec::from_iter(changes);
    changes.sort_by_key(|(_, change)| **change == Change::New);
    let words = changes.iter().map(|(name, change)| match change {
        Change::Edited => format!("{name} has changed"),
        Change::Gone => format!("{name} is gone"),
        Change::New => format!("{name} is new"),
    });
    words.collect()
}
