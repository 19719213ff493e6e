//! Lays out a sandbox's files.
//!
//! Everything is mounted at its real path, and each link on the way there is made again. So a
//! path means the same inside as outside, and what is hidden is hidden under all of its names.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::{GameLayout, ORIGINAL_FOLDER, SandboxPaths};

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
    /// A build's own folder, whose writes are real.
    Build,
    /// A game's own folder, which is empty until the supervisor copies [`ORIGINAL_FOLDER`] there.
    Game {
        has_overlay: bool,
    },
}

#[derive(Default)]
pub struct Mounts {
    /// By real path. A folder sorts before all that is in it.
    all: BTreeMap<PathBuf, Mount>,
    /// The places that are more than a bot's. They are few, even for a class of thousands.
    shared: BTreeSet<PathBuf>,
}

/// Bubblewrap's options, and where a command's writes go.
#[derive(Default)]
pub struct Arguments {
    pub args: Vec<OsString>,
    /// The roots of the file systems in memory.
    pub file_systems: Vec<OsString>,
    /// The folders on them that the command is meant to write.
    pub writable: Vec<OsString>,
}

impl Arguments {
    fn push(&mut self, option: &str, paths: &[&Path]) {
        self.args.push(option.into());
        self.args.extend(paths.iter().map(Into::into));
    }

    fn push_tmpfs(&mut self, place: &Path, bytes: Option<u64>) {
        let size = bytes.map(|bytes| ["--size".into(), bytes.to_string().into()]);
        self.args.extend(size.into_iter().flatten());
        self.push("--tmpfs", &[place]);
        self.file_systems.push(place.into());
    }
}

impl Mounts {
    /// What every command sees.
    pub fn shared(toolchains: &[PathBuf], home: Option<PathBuf>) -> Self {
        let mut mounts = Self::default();
        for path in toolchains {
            mounts.add(path, Mount::Toolchain);
        }
        mounts.put("/dev/shm".as_ref(), Mount::Scratch);
        for scratch in home.into_iter().chain(["/tmp".into()]) {
            if mounts.add(&scratch, Mount::Scratch).is_none() {
                mounts.put(&scratch, Mount::Scratch);
            }
        }
        mounts
    }

    /// The mounts of one command, with only those bots that it would otherwise see.
    pub fn with_own(&self, paths: &SandboxPaths) -> Self {
        let mut mounts = Self::default();
        for place in &self.shared {
            mounts.put(place, self.all[place].clone());
        }
        for path in &paths.read_only {
            mounts.add(path, Mount::ReadOnly);
        }
        for path in &paths.hidden {
            mounts.add(path, Mount::Secret);
        }
        let own = match paths.game {
            Some(GameLayout { has_overlay, .. }) => Mount::Game { has_overlay },
            None => Mount::Build,
        };
        if let Some(folder) = &paths.folder {
            mounts.add(folder, own);
        }
        for (place, mount) in mounts.all.clone() {
            use Mount::*;
            let is_shown = matches!(mount, Toolchain | ReadOnly | Build | Game { .. });
            let bots = self.bots_in(&place);
            for bot in bots.take_while(|bot| is_shown || **bot == place) {
                mounts.put(bot, Bot);
            }
        }
        mounts
    }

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
        if mount != Mount::Bot {
            self.shared.insert(place.into());
        }
        let known = self.all.entry(place.to_owned()).or_insert(Mount::Folder);
        *known = mount.max(known.clone());
    }

    pub fn at(&self, real: &Path) -> Option<&Mount> {
        self.all.get(real)
    }

    /// What hides a real path, from the innermost out.
    pub fn hiding<'a>(&'a self, real: &'a Path) -> impl Iterator<Item = &'a Mount> {
        let around = real.ancestors().filter_map(|place| self.all.get(place));
        around.filter(|mount| matches!(mount, Mount::Bot | Mount::Secret))
    }

    /// Whether a real path is a bot, or a folder with one in it.
    pub fn holds_bot(&self, real: &Path) -> bool {
        self.bots_in(real).next().is_some()
    }

    fn bots_in<'a>(&'a self, real: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let inside = self.all.range(real.to_owned()..);
        let inside = inside.take_while(move |(place, _)| place.starts_with(real));
        inside.filter_map(|(place, mount)| (*mount == Mount::Bot).then_some(place))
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

    /// The scratch folders and a game's own lie on the root's file system, so that files can be
    /// renamed between them. `bytes` limits each file system, where bubblewrap is able to.
    pub fn arguments(&self, working_folder: &Path, bytes: Option<u64>) -> Arguments {
        use Mount::*;
        let (mut all, mut covers) = (Arguments::default(), vec![PathBuf::from("/dev")]);
        all.push_tmpfs("/".as_ref(), bytes);
        all.push("--proc", &["/proc".as_ref()]);
        all.push("--dev", &["/dev".as_ref()]);
        let mut around: Vec<(&Path, &Mount)> = Vec::new();
        let mut game_folder = None;
        for (real, mount) in &self.all {
            around.retain(|(outer, _)| real.starts_with(outer));
            let outer = around.last().map(|(_, outer)| outer);
            let is_in_own = matches!(outer, Some(Build | Game { .. }));
            let is_visible = is_in_own || matches!(outer, Some(Toolchain | ReadOnly));
            let place = &match game_folder.and_then(|folder| real.strip_prefix(folder).ok()) {
                Some(name) => Path::new(ORIGINAL_FOLDER).join(name),
                None => real.clone(),
            };
            match mount {
                Bot | Secret if !is_visible => continue,
                // A bot's folder may hold a script that is also entered alone, and the bot still needs it.
                Bot if is_in_own && !real.is_dir() => continue,
                Folder | Link(_) if real.starts_with("/proc") => continue,
                Folder | Link(_) | Toolchain | ReadOnly if is_visible => continue,
                Folder => all.push("--dir", &[place]),
                Link(target) => all.push("--symlink", &[target, place]),
                Toolchain | ReadOnly => all.push("--ro-bind", &[real, place]),
                Bot | Secret if real.is_dir() => {
                    covers.push(place.clone());
                    all.push("--tmpfs", &[place]);
                }
                Bot | Secret => all.push("--ro-bind", &["/dev/null".as_ref(), place]),
                Build => all.push("--bind", &[real, place]),
                Scratch | Game { .. } => {
                    all.writable.push(place.into());
                    match real.starts_with("/dev") || around.iter().any(|it| *it.1 != Scratch) {
                        true => all.push_tmpfs(place, bytes),
                        false => all.push("--dir", &[place]),
                    }
                }
            }
            if let Game { has_overlay } = *mount {
                game_folder = Some(real);
                if has_overlay {
                    all.push("--overlay-src", &[real]);
                    all.push("--tmp-overlay", &[ORIGINAL_FOLDER.as_ref()]);
                } else {
                    all.push("--ro-bind", &[real, ORIGINAL_FOLDER.as_ref()]);
                }
            }
            if !matches!(mount, Folder | Link(_)) {
                around.push((real, mount));
            }
        }
        // The working folder must exist, even if it is hidden.
        if !game_folder.is_some_and(|folder| working_folder.starts_with(folder)) {
            all.push("--dir", &[working_folder]);
        }
        // Last, as mounts inside them need folders to be made.
        for place in covers {
            all.push("--remount-ro", &[&place]);
        }
        all
    }
}
