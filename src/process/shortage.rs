//! Tells whether a child failed because the machine had run out of disk space or processes.

use std::io::{self, ErrorKind, Read};
use std::path::Path;

use anyhow::{Result, bail};

use super::os;
use crate::text::MIB;

/// What the C library, shells, Python and the JVM say.
const NO_SPACE: &[&str] = &[
    "No space left on device",
    "Disk quota exceeded",
    "not enough space on the disk",
];
const NO_PROCESSES: &[&str] = &[
    "Resource temporarily unavailable",
    "Cannot fork",
    "can't start new thread",
    "unable to create native thread",
];

/// With less than this to spare, a sound build or bot can fail.
const SPARE_BYTES: u64 = 64 * MIB;
const SPARE_PROCESSES: u64 = 32;

fn mentions(output: &[u8], phrases: &[&str]) -> bool {
    let is_there = |phrase: &&str| memchr::memmem::find(output, phrase.as_bytes()).is_some();
    phrases.iter().any(is_there)
}

/// Whether a failure's output blames a shortage, which may pass.
pub fn mentions_shortage(output: &[u8]) -> bool {
    mentions(output, NO_SPACE) || mentions(output, NO_PROCESSES)
}

/// Whether an error of the referee's own came from a shortage.
pub fn is_shortage(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter(|cause| cause.is::<io::Error>());
    causes.any(|cause| mentions_shortage(cause.to_string().as_bytes()))
}

/// Fails if a build in `folder` could not have worked, as its disk is read-only.
pub fn check_writable(folder: &Path) -> Result<()> {
    if tempfile::tempfile_in(folder)
        .is_err_and(|error| error.kind() == ErrorKind::ReadOnlyFilesystem)
    {
        bail!(
            "cannot build in {}, which is on a read-only disk: use a copy",
            folder.display()
        );
    }
    Ok(())
}

/// Fails if a child that has failed was short of processes, or of the space that its output says it
/// lacked. A bot can print anything, so its word alone is never taken. `folder` is where it writes.
pub fn check_shortage(output: &[u8], folder: &Path) -> Result<()> {
    if os::process_room(SPARE_PROCESSES) < SPARE_PROCESSES {
        bail!(
            "the machine has too few processes to spare: raise `ulimit -u`, or the container's limit"
        );
    } else if !mentions(output, NO_SPACE) {
        return Ok(());
    }
    check_disk(folder, SPARE_BYTES)
}

/// Fails unless `folder`, and the temporary folder, each have room for so many bytes.
pub fn check_disk(folder: &Path, bytes: u64) -> Result<()> {
    for folder in [folder, &std::env::temp_dir()] {
        // Writing also finds a quota, which the disk's free space does not show.
        let mut zeros = io::BufReader::with_capacity(MIB as usize, io::repeat(0).take(bytes));
        let written =
            tempfile::tempfile_in(folder).and_then(|mut file| io::copy(&mut zeros, &mut file));
        if let Err(error) = written
            && matches!(
                error.kind(),
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded
            )
        {
            bail!(
                "the disk that holds {} is full ({error}): free some space, and run again",
                folder.display()
            );
        }
    }
    Ok(())
}
