//! Inside a sandbox, gives each game the same files, and removes all that the game leaves.
//!
//! The bot's folder is copied into the file system that also holds /tmp and the home folder.
//! An overlay would be quicker to make, but cannot rename a folder or take a file from /tmp.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use rustix::fs::{llistxattr, statvfs};
use walkdir::{DirEntry, WalkDir};

use crate::process::copy_entry;
use crate::process::sandbox::{Entry, GameLayout, ORIGINAL_FOLDER};

/// An entry's inode, its mode, and the size of its list of extended attributes.
type Identity = (u64, u32, usize);

pub struct GameFiles {
    layout: GameLayout,
    /// What bubblewrap made on the file systems that a game can write.
    skeleton: BTreeMap<PathBuf, Identity>,
    /// The folders of the skeleton that are on those file systems.
    folders: Vec<PathBuf>,
    /// A write to a linked file lowers this, and cannot be undone.
    free_overlay_inodes: Option<u64>,
}

impl GameFiles {
    /// Call it before the first game.
    pub fn new(layout: GameLayout) -> io::Result<Self> {
        let (mut skeleton, mut folders) = (BTreeMap::new(), Vec::new());
        for root in layout.file_systems.iter().map(Path::new) {
            let device = root.metadata()?.dev();
            for entry in WalkDir::new(root).same_file_system(true) {
                let path = entry?.into_path();
                let file = path.symlink_metadata()?;
                if file.is_dir() && file.dev() == device {
                    if !layout.writable.iter().any(|it| path.starts_with(it)) {
                        fs::set_permissions(&path, Permissions::from_mode(0o555))?;
                    }
                    folders.push(path.clone());
                }
                skeleton.insert(path.clone(), identity(&path)?);
            }
        }
        Ok(Self {
            free_overlay_inodes: free_overlay_inodes(&layout),
            layout,
            skeleton,
            folders,
        })
    }

    /// Fills the bot's folder for a game.
    pub fn fill(&self) -> io::Result<()> {
        let Some(folder) = &self.layout.folder else {
            return Ok(());
        };
        let place = |entry: &DirEntry| {
            let name = entry.path().strip_prefix(ORIGINAL_FOLDER);
            Path::new(folder).join(name.expect("the walk starts there"))
        };
        for entry in self.layout.entries(ORIGINAL_FOLDER.as_ref()) {
            match entry {
                Entry::Linked(entry) => symlink(entry.path(), place(&entry))?,
                Entry::Copied(entry) => copy_unless_hidden(&entry, &place(&entry))?,
            }
        }
        Ok(())
    }

    /// Removes a game's files. Says whether the sandbox is then as it was before the first game.
    pub fn clear(&self) -> io::Result<bool> {
        // First, so that no folder below has been swapped for a link.
        for (path, known) in &self.skeleton {
            if identity(path)? != *known {
                return Ok(false);
            }
        }
        for folder in &self.folders {
            for entry in fs::read_dir(folder)? {
                let path = entry?.path();
                if !self.skeleton.contains_key(&path) {
                    fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path))?;
                }
            }
        }
        // Its first line is a heading.
        let semaphores = fs::read_to_string("/proc/sysvipc/sem")?;
        let has_written_through_link =
            free_overlay_inodes(&self.layout) != self.free_overlay_inodes;
        Ok(semaphores.lines().count() == 1 && !has_written_through_link)
    }
}

/// A hidden file is covered by a device that cannot be opened.
fn copy_unless_hidden(entry: &DirEntry, place: &Path) -> io::Result<()> {
    let Err(error) = copy_entry(entry, place) else {
        return Ok(());
    };
    match error.downcast().unwrap_or_else(io::Error::other) {
        error if error.kind() == ErrorKind::PermissionDenied => Ok(()),
        error => Err(error),
    }
}

fn identity(path: &Path) -> io::Result<Identity> {
    let file = path.symlink_metadata()?;
    let attributes = llistxattr(path, &mut [0_u8; 0][..]).unwrap_or(0);
    Ok((file.ino(), file.mode(), attributes))
}

fn free_overlay_inodes(layout: &GameLayout) -> Option<u64> {
    let overlay = statvfs(ORIGINAL_FOLDER).ok().filter(|_| layout.has_overlay);
    overlay.map(|usage| usage.f_ffree)
}
