//! The copy of a program in which it is built and played.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::build_cache::Slot;
use super::listing::{Listing, Stamps, stamp, under};
use super::mirror::{Mirror, remove_link};
use crate::entrants::files::{LeftOut, left_out};
use crate::process;

pub struct Workspace {
    /// The stored copy that it was made from.
    pub stored: PathBuf,
    /// The absolute path of the folder that `stored` stands for.
    pub base: PathBuf,
    /// The folder that messages name in its place.
    pub shown_as: PathBuf,
    /// The originals of the files and folders that were copied.
    pub originals: Vec<PathBuf>,
    /// Links to the originals' environments, which a sandbox must show.
    pub environments: Vec<PathBuf>,
    /// Whether it holds an earlier build that may stand for a new one.
    pub is_built: bool,
    /// Whether it may write outside its folder, as the original could.
    pub(super) is_trusted: bool,
    /// Its files just after the build.
    pub(super) as_built: Stamps,
    pub(super) mirror: Arc<Mirror>,
    pub(super) slot: Option<Slot>,
}

impl Workspace {
    /// Where an absolute path is in the workspace.
    pub fn place(&self, original: &Path) -> PathBuf {
        self.mirror.place(original)
    }

    /// The place of a working folder, which is made if it lies outside the copied files.
    pub fn enter(&self, original: &Path) -> Result<PathBuf> {
        if !self.mirror.has_copy(original) && self.copy_of(original).is_none() {
            self.mirror.link_folders(original)?;
        }
        fs::create_dir_all(self.place(original))?;
        Ok(self.place(original))
    }

    /// The workspace's copy of `base`.
    pub fn folder(&self) -> PathBuf {
        self.place(&self.base)
    }

    /// The folder that holds the whole workspace.
    pub fn top(&self) -> &Path {
        &self.mirror.root
    }

    /// The copy of the file at an absolute path, if that is one of the originals or lies in one.
    pub fn copy_of(&self, path: &Path) -> Option<PathBuf> {
        if !path.is_absolute() || path.starts_with(self.top()) {
            return None;
        }
        let mut spellings = [path.into()].into_iter().chain(process::canonicalize(path));
        let is_own = |path: &PathBuf| self.originals.iter().any(|own| path.starts_with(own));
        spellings.find(is_own).map(|path| self.place(&path))
    }

    /// Each of the originals, followed by its copy.
    pub fn copies(&self) -> Vec<PathBuf> {
        let pair = |own: &PathBuf| [own.clone(), self.place(own)];
        self.originals.iter().flat_map(pair).collect()
    }

    /// What a path in the workspace's copy of `base` stands for. Any other path is returned as it is.
    pub fn original_of(&self, path: &Path) -> PathBuf {
        let name = path.strip_prefix(self.folder());
        name.map_or(path.into(), |name| under(&self.base, name))
    }

    /// Removes the workspace's copy of something that lies inside one of the originals.
    pub fn leave_out(&self, original: &Path) {
        let is_inside = |own: &PathBuf| original.starts_with(own) && original != own;
        if self.originals.iter().any(is_inside) && self.mirror.has_copy(original) {
            let copy = self.place(original);
            let _ = fs::remove_file(&copy).or_else(|_| fs::remove_dir_all(&copy));
        }
    }

    /// Whether a path leads to one of the copied files.
    pub fn holds(&self, path: &Path) -> bool {
        let real = process::canonicalize(path).unwrap_or_default();
        (self.originals.iter()).any(|own| real.starts_with(self.place(own)))
    }

    /// Turns the workspace's paths in a program's output to those of the user's own files.
    pub fn with_original_paths(&self, output: &[u8]) -> Vec<u8> {
        let (copy, original) = (self.folder(), self.shown_as.to_string_lossy());
        match str::from_utf8(output) {
            Ok(text) => text.replace(&*copy.to_string_lossy(), &original).into(),
            Err(_) => output.into(),
        }
    }

    /// Gives the build a cache of its own, if `program` lies in one beside the folder, as in a Cargo workspace.
    pub fn detach_build_cache(&mut self, program: &Path) -> Result<()> {
        // The outermost link is the mirror's own. Any below it lies among the user's files.
        let link = program
            .ancestors()
            .filter(|above| above.is_symlink())
            .last();
        let is_cache = |link: &&Path| {
            process::canonicalize(link.with_file_name(""))
                .is_ok_and(|it| it.starts_with(self.top()))
                && left_out(link) == Some(LeftOut::BuildCache)
        };
        if let Some(cache) = link.filter(is_cache) {
            remove_link(cache);
            fs::create_dir(cache)?;
            fs::write(cache.join("CACHEDIR.TAG"), "")?;
            self.is_built = false;
        }
        Ok(())
    }

    /// Where a compiler may leave its output for later runs.
    pub fn cached_output(&self) -> Option<PathBuf> {
        self.slot.as_ref().map(|slot| slot.folder.join("output"))
    }

    pub(super) fn stamps(&self) -> Stamps {
        let mut stamps = Stamps::new();
        for root in self.originals.iter().map(|own| self.place(own)) {
            for (name, path) in Listing::of(&root).files() {
                stamps.insert(under(&root, name), stamp(path));
            }
        }
        stamps
    }

    /// Notes the files as a successful build has left them.
    pub fn record_build(&mut self) {
        self.as_built = self.stamps();
        if let Some(slot) = &self.slot {
            slot.write_record(&self.as_built);
        }
    }

    /// Moves what the program has made or replaced beside its folder, such as `../trace.txt`, to beside the original.
    fn move_new_neighbours(&self) -> Result<()> {
        let parent = self.base.parent().filter(|parent| parent.is_dir());
        let Some(parent) = parent.filter(|_| self.is_trusted) else {
            return Ok(());
        };
        let modified = |path: &Path| stamp(path).map(|(_, time)| time);
        for entry in fs::read_dir(self.place(parent))?.flatten() {
            let (made, target) = (entry.path(), parent.join(entry.file_name()));
            if made.is_symlink()
                || target.is_dir()
                || target == self.base
                || left_out(&made) == Some(LeftOut::BuildCache)
            {
                continue;
            } else if made.is_dir() {
                process::copy_tree(&made, &target, |_| true)?;
                fs::remove_dir_all(made)?;
            } else {
                // A killed run may have left a file that the user has since saved anew.
                if modified(&made) > modified(&target) {
                    process::copy_file(&made, &target)?;
                }
                fs::remove_file(made)?;
            }
        }
        Ok(())
    }

    /// Copies into `folder` the files that games have made or changed since the build.
    pub fn save_written(&self, folder: &Path) -> Result<()> {
        for (path, stamp) in self.stamps() {
            if self.as_built.get(&path) != Some(&stamp) {
                process::copy_file(&path, &under(folder, path.strip_prefix(self.folder())?))?;
            }
        }
        self.move_new_neighbours()
    }
}
