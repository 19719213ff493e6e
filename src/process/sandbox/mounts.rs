//! Lays out a sandbox's files.
//!
//! Everything is mounted at its real path, and each link on the way there is made again. So a
//! path means the same inside as outside, and what is hidden is hidden under all of its names.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

/// What is at a place. Where two are asked for at one place, the later in this list wins.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mount {
    /// An empty folder, unless something around it provides the real one.
    Folder,
    Link(PathBuf),
    /// Empty, private and writable.
    Scratch,
    /// Read-only, for all commands.
    Toolchain,
    /// Another bot's folder or file.
    Bot,
    /// Read-only, for this command.
    ReadOnly,
    /// Hidden from every command.
    Secret,
    /// The command's own folder, whose writes go to this one.
    Bound(PathBuf),
    /// The command's own folder, whose writes go to memory.
    Overlay,
}

/// The mounts, by real path. A folder sorts before all that is in it.
#[derive(Clone, Default)]
pub struct Mounts(BTreeMap<PathBuf, Mount>);

/// Bubblewrap's options, and the places where a command's writes end up in memory.
#[derive(Default)]
pub struct Layout {
    pub args: Vec<OsString>,
    pub in_memory: Vec<OsString>,
}

impl Mounts {
    /// Adds a mount, and gives its real path. A path that does not exist is left out.
    pub fn add(&mut self, path: &Path, mount: Mount) -> Option<PathBuf> {
        // This also rules out a loop of links.
        let real = path.canonicalize().ok()?;
        // The sandbox has its own /proc, and a mount from the real one would show the referee.
        if real.starts_with("/proc") {
            return None;
        } else if !matches!(mount, Mount::Bot | Mount::Secret) {
            self.follow(&std::path::absolute(path).ok()?);
        }
        self.put(&real, mount);
        Some(real)
    }

    /// Adds a mount at a real path, which need not exist outside.
    pub fn put(&mut self, place: &Path, mount: Mount) {
        let known = self.0.entry(place.to_owned()).or_insert(Mount::Folder);
        *known = mount.max(known.clone());
    }

    pub fn at(&self, real: &Path) -> Option<&Mount> {
        self.0.get(real)
    }

    /// What hides a real path, from the innermost out.
    pub fn hiding<'a>(&'a self, real: &'a Path) -> impl Iterator<Item = &'a Mount> {
        let around = real.ancestors().filter_map(|place| self.0.get(place));
        around.filter(|mount| matches!(mount, Mount::Bot | Mount::Secret))
    }

    /// A bot's folder may hold a script that is also entered alone, and the bot still needs it.
    pub fn is_covered_in_own_folder(&self, real: &Path) -> bool {
        match self.0.get(real) {
            Some(Mount::Bot) => real.is_dir(),
            mount => mount == Some(&Mount::Secret),
        }
    }

    /// Whether a real path is a bot, or a folder with one in it.
    pub fn holds_bot(&self, real: &Path) -> bool {
        let inside = self.0.range(real.to_owned()..);
        (inside.take_while(|(place, _)| place.starts_with(real)))
            .any(|(_, mount)| *mount == Mount::Bot)
    }

    /// Adds the links on the way to an absolute path, and gives where they lead.
    fn follow(&mut self, path: &Path) -> PathBuf {
        let mut real = PathBuf::new();
        for part in path.components() {
            if part == Component::ParentDir {
                self.put(&real, Mount::Folder);
                real.pop();
            } else if let Ok(target) = fs::read_link(real.join(part)) {
                self.put(&real.join(part), Mount::Link(target.clone()));
                real = self.follow(&real.join(target));
            } else {
                real.push(part);
            }
        }
        real
    }

    /// `scratch_bytes` limits each scratch folder, where bubblewrap is able to.
    pub fn layout(&self, working_folder: &Path, scratch_bytes: Option<u64>) -> Layout {
        use Mount::*;
        let (mut layout, mut covers) = (Layout::default(), Vec::new());
        let mut around: Vec<(&Path, &Mount)> = Vec::new();
        for (place, mount) in &self.0 {
            while around
                .pop_if(|(outer, _)| !place.starts_with(outer))
                .is_some()
            {}
            let outer = around.last().map(|(_, outer)| outer);
            let is_in_own = matches!(outer, Some(Bound(_) | Overlay));
            let is_visible = is_in_own || matches!(outer, Some(Toolchain | ReadOnly));
            let size = scratch_bytes.map(|bytes| bytes.to_string());
            let words: Vec<&Path> = match mount {
                Bot | Secret if !is_visible => continue,
                Bot if is_in_own && !self.is_covered_in_own_folder(place) => continue,
                Folder | Link(_) if place.starts_with("/proc") => continue,
                Folder | Link(_) | Toolchain | ReadOnly if is_visible => continue,
                Folder => vec!["--dir".as_ref()],
                Link(target) => vec!["--symlink".as_ref(), target],
                Toolchain | ReadOnly => vec!["--ro-bind".as_ref(), place],
                Bot | Secret if place.is_dir() => {
                    covers.push(place);
                    vec!["--tmpfs".as_ref()]
                }
                Bot | Secret => vec!["--ro-bind".as_ref(), "/dev/null".as_ref()],
                Scratch => match &size {
                    Some(size) => vec!["--size".as_ref(), size.as_ref(), "--tmpfs".as_ref()],
                    None => vec!["--tmpfs".as_ref()],
                },
                Bound(source) => vec!["--bind".as_ref(), source],
                Overlay => vec!["--overlay-src".as_ref(), place, "--tmp-overlay".as_ref()],
            };
            layout
                .args
                .extend(words.into_iter().chain([&**place]).map(Into::into));
            if matches!(mount, Scratch | Overlay) {
                layout.in_memory.push(place.into());
            }
            if !matches!(mount, Folder | Link(_)) {
                around.push((place, mount));
            }
        }
        // The working folder must exist, even if it is hidden.
        layout.args.extend(["--dir".into(), working_folder.into()]);
        // Last, as mounts inside them need folders to be made.
        for place in covers
            .into_iter()
            .map(AsRef::as_ref)
            .chain(["/dev", "/"].map(Path::new))
        {
            layout.args.extend(["--remount-ro".into(), place.into()]);
        }
        layout
    }
}
