//! Workspaces that outlast a run, so that a build tool finds its earlier work at the same path.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::listing::{Listing, Stamps};
use crate::text::short_hash;

/// How many runs at once can each have a cached workspace for one program.
const SLOTS: usize = 8;
const RECORD: &str = "build.txt";
const MAX_UNUSED: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// A folder of the cache, which no other run uses while this lasts.
pub struct Slot {
    pub folder: PathBuf,
    /// The hashes of the source that it is to build.
    source: String,
    /// `FOLDER.lock`, which holds the path of the program that the folder serves.
    _lock: File,
}

fn lock(path: &Path) -> Option<File> {
    let mut options = File::options();
    options.read(true).write(true).create(true);
    let file = options.open(path).ok()?;
    file.try_lock().ok().map(|()| file)
}

impl Slot {
    /// `None` if the cache cannot be written or locked. Each `variant` has folders of its own.
    pub fn take(program: &Path, variant: &str, source: &Path) -> Option<Self> {
        let cache = match std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from) {
            Some(given) if given.is_absolute() => given.join("tilejudge"),
            _ => std::env::home_dir()?.join(".cache").join("tilejudge"),
        };
        fs::create_dir_all(&cache).ok()?;
        let program = program.to_str()?;
        let key = short_hash(format!("{program}\0{variant}"), 8);
        let (folder, mut lock) = (0..SLOTS).find_map(|index| {
            // The cache may lie in a bot's folder, and no copy includes a name like this.
            let folder = cache.join(format!(".tilejudge-{key}-{index}"));
            lock(&folder.with_extension("lock")).map(|lock| (folder, lock))
        })?;
        lock.write_all(program.as_bytes()).ok()?;
        for entry in fs::read_dir(&cache).ok()?.flatten() {
            remove_if_stale(&entry.path());
        }
        Some(Self {
            folder,
            source: format!("{:?}", Listing::of(source).hashes(|_, _| true)),
            _lock: lock,
        })
    }

    fn record(&self, files: &Stamps) -> String {
        format!("{}\n{}\n{files:?}", env!("CARGO_PKG_VERSION"), self.source)
    }

    /// Notes what a successful build was made from, and the files that it left.
    pub fn write_record(&self, files: &Stamps) {
        // Without the record, the next run only builds again.
        let _ = fs::write(self.folder.join(RECORD), self.record(files));
    }

    /// Whether the last build was of this source, and left these files. Until the next, no build counts.
    pub fn take_record(&self, files: &Stamps) -> bool {
        let recorded = fs::read_to_string(self.folder.join(RECORD));
        let _ = fs::remove_file(self.folder.join(RECORD));
        recorded.is_ok_and(|recorded| recorded == self.record(files))
    }
}

/// Removes a slot whose program is gone, or that has long been unused.
fn remove_if_stale(lock_file: &Path) -> Option<()> {
    lock_file.extension().filter(|end| *end == "lock")?;
    let (mut file, mut program) = (lock(lock_file)?, String::new());
    file.read_to_string(&mut program)
        .ok()
        .filter(|&bytes| bytes > 0)?;
    let unused = file.metadata().ok()?.modified().ok()?.elapsed().ok()?;
    if unused > MAX_UNUSED || !Path::new(&program).exists() {
        let _ = fs::remove_dir_all(lock_file.with_extension(""));
        fs::remove_file(lock_file).ok()?;
    }
    Some(())
}
