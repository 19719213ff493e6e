//! Keeps a build out of a folder while another run is playing what was built there.

use std::fs::{File, TryLockError};
use std::io::{Read, Write};
use std::time::Duration;

use anyhow::{Result, bail};

use super::Parts;
use super::files::is_code;
use super::hashing::hash;
use crate::process;

/// A file in the bot's folder. It is locked alone for a build, and shared for play.
/// After a build it holds the hashes of the code.
pub struct BuildLock {
    file: File,
    parts: Parts,
    /// Another run has built this very code, and is playing it.
    pub is_built: bool,
}

fn code_hashes(parts: &Parts) -> String {
    let code = parts
        .list()
        .into_values()
        .filter(|path| is_code(path) || path.ends_with("Makefile"));
    code.map(|path| hash(&path) + "\n").collect()
}

impl BuildLock {
    /// Waits for any other build. Where no lock can be had, a run still stops if its bot is rebuilt.
    pub fn take(parts: Parts, will_build: bool) -> Result<Option<Self>> {
        let path = parts.home.join(".tilejudge-build");
        // A submission could hold a link of this name.
        let is_usable = path
            .symlink_metadata()
            .map_or(will_build, |file| file.is_file());
        let mut options = File::options();
        let Some(Ok(mut file)) =
            is_usable.then(|| options.read(true).write(true).create(true).open(path))
        else {
            return Ok(None);
        };
        loop {
            match will_build.then(|| file.try_lock()) {
                Some(Ok(())) => {
                    file.set_len(0)?;
                    return Ok(Some(Self {
                        file,
                        parts,
                        is_built: false,
                    }));
                }
                Some(Err(TryLockError::Error(_))) => return Ok(None),
                _ => {}
            }
            match file.try_lock_shared() {
                Ok(()) => break,
                Err(TryLockError::Error(_)) => return Ok(None),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
            }
            process::check_interrupt()?;
        }
        let mut built = String::new();
        if will_build && (file.read_to_string(&mut built).is_err() || built != code_hashes(&parts))
        {
            bail!(
                "{} has changed, and cannot be built while another run is playing it: \
                 end that run, or use a copy of the folder",
                parts.home.display()
            );
        }
        Ok(Some(Self {
            file,
            parts,
            is_built: true,
        }))
    }

    /// After a build, lets other runs play it too.
    pub fn share(&mut self) -> Result<()> {
        if !self.is_built {
            self.file.write_all(code_hashes(&self.parts).as_bytes())?;
            // Wine unlocks it, and still gives an error.
            let _ = self.file.unlock();
            self.file.lock_shared()?;
        }
        Ok(())
    }
}
