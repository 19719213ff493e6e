//! Keeps builds and games away from the user's files: under bubblewrap, as another user, or both.

mod bubblewrap;
mod layout;
mod mounts;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};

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
    /// What lies in its own folder, and is not its own.
    pub hidden: Vec<PathBuf>,
    /// Folders in its own that may be too large to copy for each game, by their paths from it.
    pub linked: Vec<PathBuf>,
    /// A folder in a build's own for its temporary files, which it can then rename into place.
    pub temporary: Option<PathBuf>,
    /// Set by [`Sandbox::plan_games`]. Without it, writes to `folder` are real, as a build's must be.
    pub game: Option<GameLayout>,
}

impl Sandbox {
    pub fn new(options: SandboxOptions, supervisor: &mut Supervisor) -> Result<Self> {
        let mut sandbox = Self {
            bubblewrap: None,
            has_size_limit: true,
            user: options.user,
            caps: options.caps,
            mounts: Mounts::default(),
        };
        if let Some(toolchains) = options.toolchains {
            sandbox.bubblewrap = Some(bubblewrap::find()?);
            sandbox.mounts = Mounts::shared(&toolchains, options.home);
        }
        if sandbox.user.is_some() {
            os::hide_arguments().context("cannot hide the command line from other users")?;
        }
        let no_paths = SandboxPaths::default();
        if sandbox.try_out(supervisor, &no_paths).is_ok() {
            return Ok(sandbox);
        }
        sandbox.has_size_limit = false;
        match sandbox.try_out(supervisor, &no_paths) {
            Ok(()) => Ok(sandbox),
            Err(error) if sandbox.bubblewrap.is_some() => Err(bubblewrap::explain(&error)),
            Err(error) => Err(error.context("cannot run a program as another user")),
        }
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

    /// Finds a way to give each game a throw-away copy of a bot's folder. Only bubblewrap has one.
    pub fn plan_games(&self, supervisor: &mut Supervisor, paths: &mut SandboxPaths) -> Result<()> {
        if self.bubblewrap.is_none() || paths.folder.is_none() {
            paths.game = Some(GameLayout::default());
            return Ok(());
        }
        paths.game = Some(GameLayout::plan(paths, true));
        if self.try_out(supervisor, paths).is_ok() {
            return Ok(());
        }
        paths.game = Some(GameLayout::plan(paths, false));
        self.try_out(supervisor, paths)
    }

    fn try_out(&self, supervisor: &mut Supervisor, paths: &SandboxPaths) -> Result<()> {
        let trial = Launch::new("/bin/sh", ["-c", ":"]).in_folder(Path::new("/"));
        let confined = self.confine(&trial, paths)?;
        let (finished, _) = supervisor.run(&confined, Some(Duration::from_secs(30)))?;
        if !finished.exit.is_success() {
            let said = text::last_lines(&finished.stderr, 3).join(" ");
            bail!("/bin/sh {}: {said}", finished.exit);
        }
        Ok(())
    }

    pub fn confine(&self, launch: &Launch, paths: &SandboxPaths) -> Result<Launch> {
        let (mut launch, mut caps) = (launch.clone(), self.caps.clone());
        if let Some(folder) = &paths.folder {
            let real = folder.canonicalize();
            let real = real.with_context(|| format!("cannot find {}", folder.display()))?;
            caps.folder = Some(real.into());
        }
        let Some(bubblewrap) = &self.bubblewrap else {
            (launch.user, launch.caps) = (self.user, Some(caps));
            return Ok(launch);
        };
        let mut mounts = self.mounts.with_own(paths);
        if let Some(temporary) = &paths.temporary {
            // The link keeps the path short enough for a socket's name.
            mounts.put(TEMPORARY.as_ref(), Mount::Link(temporary.canonicalize()?));
            launch.env.insert(0, ("TMPDIR".into(), TEMPORARY.into()));
            self.user.map_or(Ok(()), |user| user.chown_all(temporary))?;
        }
        let working_folder = mounts
            .add(&launch.folder.unwrap_or(".".into()), Mount::Folder)
            .context("cannot find the working folder")?;
        let size = caps.hard_bytes() + paths.game.as_ref().map_or(0, |game| game.bytes);
        let arguments = mounts.arguments(&working_folder, self.has_size_limit.then_some(size));
        caps.file_systems.clone_from(&arguments.file_systems);
        if let Some(game) = &paths.game {
            if game.has_overlay {
                caps.file_systems.push(ORIGINAL_FOLDER.into());
            }
            launch.layout = Some(GameLayout {
                // A game's folder is on one of the file systems, so the cap needs no walk of it.
                folder: caps.folder.take(),
                file_systems: arguments.file_systems,
                writable: arguments.writable,
                ..game.clone()
            });
        }
        let command = bubblewrap::command(bubblewrap, arguments.args, self.user)?;
        Ok(Launch {
            folder: Some(working_folder),
            caps: Some(caps),
            sandbox: Some(command.into()),
            ..launch
        })
    }
}
