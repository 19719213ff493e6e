//! Moves a file or folder that has just been written.

use std::path::Path;
use std::time::Duration;
use std::{fs, io, thread};

use super::os;

/// Tries for 2 s, as on Windows a virus scanner or OneDrive briefly holds new files open.
pub fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    for _ in 0..40 {
        match fs::rename(&from, &to) {
            Err(error) if os::is_held_open(&error) => thread::sleep(Duration::from_millis(50)),
            done => return done,
        }
    }
    fs::rename(from, to)
}
