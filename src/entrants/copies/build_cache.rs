//! Workspaces that outlast a run, so that a build tool finds its earlier work at the same path.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};

/// How many runs at once can each have a cached workspace for one program.
const SLOTS: usize = 8;
const MAX_UNUSED: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// A folder of the cache, which no other run uses while this lasts.
pub struct Slot {
    pub folder: PathBuf,
    /// `FOLDER.lock`, which holds the path of the program that the folder serves.
    _lock: File,
}

fn lock(path: &Path) -> Option<File> {
    let mut options = File::options();
    let file = options
        .read(true)
        .write(true)
        .create(true)
        .open(path)
        .ok()?;
    file.try_lock().ok().map(|()| file)
}

impl Slot {
    /// `None` if the cache cannot be written or locked. Each `variant` has folders of its own.
    pub fn take(program: &Path, variant: &str) -> Option<Self> {
        let given = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
        let cache = given.filter(|path| path.is_absolute());
        let cache = cache
            .or_else(|| Some(std::env::home_dir()?.join(".cache")))?
            .join("tilejudge");
        fs::create_dir_all(&cache).ok()?;
        let program = program.to_str()?;
        let key = hex::encode(&Sha256::digest(format!("{program}\0{variant}"))[..8]);
        let slot = (0..SLOTS).find_map(|index| {
            let folder = cache.join(format!("{key}-{index}"));
            let mut lock = lock(&folder.with_extension("lock"))?;
            lock.write_all(program.as_bytes()).ok()?;
            Some(Self {
                folder,
                _lock: lock,
            })
        });
        for entry in fs::read_dir(&cache).ok()?.flatten() {
            remove_if_stale(&entry.path());
        }
        slot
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
