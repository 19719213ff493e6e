//! Keeps builds and games away from the user's files: under bubblewrap, as another user, or both.

mod bubblewrap;
mod layout;
mod mounts;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};

use super::{Caps, Launch, Supervisor, User, os};
use crate::text;
#[cfg(unix)]
pub use layout::Entry;
pub use layout::{GameLayout, ORIGINAL_FOLDER};
use mounts::{Mount, Mounts};

const TEMPORARY: &str = "/.tmp";

/// What kind of [`Sandbox`] to make.
pub struct SandboxOptions {
    /// With bubblewrap, the paths that every command sees. Without it, `None`.
    pub toolchains: Option<Vec<PathBuf>>,
    /// A folder to swap for an empty one, under bubblewrap.
    pub home: Option<PathBuf>,
    pub user: Option<User>,
    pub caps: Caps,
}

/// What all the confined commands of a run share.
pub struct Sandbox {
    bubblewrap: Option<PathBuf>,
    /// Versions before 0.7 cannot limit a tmpfs, which leaves the cap to sampling alone.
    has_size_limit: bool,
    user: Option<User>,
    caps: Caps,
    mounts: Mounts,
}

/// What one command may see besides the toolchains.
#[derive(Clone, Debug, Default)]
pub struct SandboxPaths {
    /// Its own folder.
    pub folder: Option<PathBuf>,
    pub read_only: Vec<PathBuf>,
    /// Folders in its own that may be too large to copy for each game, by their paths from it.
    pub linked: Vec<PathBuf>,
    /// A folder in a build's own for its temporary files, which it can then rename into place.
    pub temporary: Option<PathBuf>,
}

/// How a command sees its own folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Its writes are real, as a build's must be.
    Write,
    /// Each game gets a copy in memory, of at most this many bytes.
    Copy { has_overlay: bool, bytes: u64 },
}

impl SandboxPaths {
    fn layout(&self, has_overlay: bool) -> GameLayout {
        let mut caches = Vec::from_iter(self.linked.iter().map(OsString::from));
        // A run's copy of a bot has links to the original's caches, which are shown read-only.
        for link in self.read_only.iter().filter(|path| path.is_symlink()) {
            if let Some(Ok(name)) = self.folder.as_ref().map(|own| link.strip_prefix(own)) {
                caches.push(name.into());
            }
        }
        GameLayout {
            caches,
            has_overlay,
            ..GameLayout::default()
        }
    }
}

impl Sandbox {
    pub fn new(options: SandboxOptions, supervisor: &mut Supervisor) -> Result<Self> {
        let SandboxOptions {
            toolchains,
            home,
            user,
            caps,
        } = options;
        let mut sandbox = Self {
            bubblewrap: toolchains
                .as_ref()
                .map(|_| bubblewrap::find())
                .transpose()?,
            has_size_limit: true,
            user,
            caps,
            mounts: Mounts::default(),
        };
        if user.is_some() {
            os::hide_arguments().context("cannot hide the command line from other users")?;
        }
        for path in toolchains.iter().flatten() {
            sandbox.mounts.add(path, Mount::Toolchain);
        }
        sandbox.mounts.put("/dev/shm".as_ref(), Mount::Scratch);
        for scratch in home.into_iter().chain(["/tmp".into()]) {
            if sandbox.mounts.add(&scratch, Mount::Scratch).is_none() {
                sandbox.mounts.put(&scratch, Mount::Scratch);
            }
        }
        let mut trial =
            |sandbox: &Self| sandbox.try_out(supervisor, &SandboxPaths::default(), Access::Write);
        if trial(&sandbox).is_err() {
            sandbox.has_size_limit = false;
            trial(&sandbox).map_err(|error| match sandbox.bubblewrap {
                Some(_) => {
                    let said = error.root_cause().to_string();
                    anyhow!(
                        "bubblewrap does not work here: {said}{}{}",
                        bubblewrap::advice(&said),
                        bubblewrap::WITHOUT_SANDBOX
                    )
                }
                None => error.context("cannot run a program as another user"),
            })?;
        }
        Ok(sandbox)
    }

    /// The user that commands run as, if it is not the referee's.
    pub fn user(&self) -> Option<User> {
        self.user
    }

    /// Keeps a file or folder from every command. Call [`hide_bot`](Self::hide_bot) first.
    pub fn hide(&mut self, path: &Path) -> Result<()> {
        let Ok(real) = path.canonicalize() else {
            return Ok(());
        };
        // Another user must still be able to reach the bots.
        if let (Some(user), None) = (self.user, &self.bubblewrap)
            && !(real.is_dir() && self.mounts.holds_bot(&real))
        {
            user.deny_access(&real)?;
        }
        self.mounts.put(&real, Mount::Secret);
        Ok(())
    }

    /// Keeps a bot's folder or file from the other bots. A bot still sees such a file in its own folder.
    pub fn hide_bot(&mut self, path: &Path) {
        self.mounts.add(path, Mount::Bot);
    }

    /// Whether a path is, or lies in, a bot or something that is hidden.
    pub fn is_hidden(&self, path: &Path) -> bool {
        path.canonicalize()
            .map_or(true, |real| self.mounts.hiding(&real).next().is_some())
    }

    /// Whether a path lies in a bot's folder, or is a bot's file.
    pub fn is_in_bot(&self, path: &Path) -> bool {
        path.canonicalize()
            .is_ok_and(|real| self.mounts.hiding(&real).any(|it| *it == Mount::Bot))
    }

    /// Whether a path is itself one of those given to [`hide`](Self::hide).
    pub fn is_secret(&self, path: &Path) -> bool {
        path.canonicalize()
            .is_ok_and(|real| self.mounts.at(&real) == Some(&Mount::Secret))
    }

    /// Finds a way to give each game a throw-away view of a bot's folder. Only bubblewrap has one.
    pub fn game_access(&self, supervisor: &mut Supervisor, paths: &SandboxPaths) -> Result<Access> {
        let Some(folder) = paths.folder.as_ref().filter(|_| self.bubblewrap.is_some()) else {
            return Ok(Access::Copy {
                has_overlay: false,
                bytes: 0,
            });
        };
        let mut attempt = |has_overlay| {
            let bytes = paths.layout(has_overlay).bytes(folder);
            let access = Access::Copy { has_overlay, bytes };
            self.try_out(supervisor, paths, access).map(|()| access)
        };
        attempt(true).or_else(|_| attempt(false))
    }

    fn try_out(
        &self,
        supervisor: &mut Supervisor,
        paths: &SandboxPaths,
        access: Access,
    ) -> Result<()> {
        let trial = Launch::new("/bin/sh", ["-c", ":"]).in_folder(Path::new("/"));
        let confined = self.confine(&trial, paths, access)?;
        let (finished, _) = supervisor.run(&confined, Some(Duration::from_secs(30)))?;
        if !finished.exit.is_success() {
            let said = text::last_lines(&finished.stderr, 3).join(" ");
            bail!("/bin/sh {}: {said}", finished.exit);
        }
        Ok(())
    }

    pub fn confine(&self, launch: &Launch, paths: &SandboxPaths, access: Access) -> Result<Launch> {
        let (mut launch, mut caps) = (launch.clone(), self.caps.clone());
        let find = |folder: &PathBuf| {
            (folder.canonicalize()).with_context(|| format!("cannot find {}", folder.display()))
        };
        caps.folder = paths.folder.as_ref().map(find).transpose()?.map(Into::into);
        if let Some(bubblewrap) = &self.bubblewrap {
            let mut mounts = self.mounts.clone();
            for path in &paths.read_only {
                mounts.add(path, Mount::ReadOnly);
            }
            let (own, copied_bytes) = match access {
                Access::Write => (Mount::Build, 0),
                Access::Copy { has_overlay, bytes } => (Mount::Game { has_overlay }, bytes),
            };
            paths.folder.as_ref().map(|folder| mounts.add(folder, own));
            if let Some(temporary) = &paths.temporary {
                // The link keeps the path short enough for a socket's name.
                mounts.put(TEMPORARY.as_ref(), Mount::Link(temporary.canonicalize()?));
                launch.env.insert(0, ("TMPDIR".into(), TEMPORARY.into()));
                self.user.map_or(Ok(()), |user| user.chown_all(temporary))?;
            }
            let working_folder = launch.folder.take().unwrap_or(".".into());
            let working_folder = mounts
                .add(&working_folder, Mount::Folder)
                .context("cannot find the working folder")?;
            let size = self
                .has_size_limit
                .then(|| caps.hard_bytes() + copied_bytes);
            let arguments = mounts.arguments(&working_folder, size);
            launch.folder = Some(working_folder);
            caps.file_systems.clone_from(&arguments.file_systems);
            if let Access::Copy { has_overlay, .. } = access {
                caps.file_systems
                    .extend(has_overlay.then(|| ORIGINAL_FOLDER.into()));
                launch.layout = Some(GameLayout {
                    folder: caps.folder.take(),
                    file_systems: arguments.file_systems,
                    writable: arguments.writable,
                    ..paths.layout(has_overlay)
                });
            }
            let mut command = bubblewrap::command(bubblewrap, arguments.args)?;
            command.user = self.user;
            launch.sandbox = Some(Box::new(command));
        } else {
            launch.user = self.user;
        }
        launch.caps = Some(caps);
        Ok(launch)
    }
}
