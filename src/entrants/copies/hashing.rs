//! Tells whether files are as they were.

use std::collections::BTreeMap;
use std::fmt;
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
pub struct Change {
    pub name: String,
    how: &'static str,
}

impl Change {
    pub fn is_new(&self) -> bool {
        self.how == "is new"
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name, self.how)
    }
}

/// How the files differ from `then`. A name that `now` lacks is looked for in `folders`.
pub fn changes(then: &Hashes, now: &Hashes, folders: &[&Path]) -> Vec<Change> {
    let find = |name: &String| {
        let mut paths = folders.iter().map(|folder| folder.join(name));
        paths.find(|path| path.is_file()).map(|path| hash(&path))
    };
    let changed =
        then.iter().filter_map(
            |(name, old)| match now.get(name).cloned().or_else(|| find(name)) {
                None => Some((name, "is gone")),
                Some(new) => (new != *old).then_some((name, "has changed")),
            },
        );
    let new = now.keys().filter(|name| !then.contains_key(*name));
    let all = changed.chain(new.map(|name| (name, "is new")));
    all.map(|(name, how)| Change {
        name: name.clone(),
        how,
    })
    .collect()
}
