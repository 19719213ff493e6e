//! Confines a command with bubblewrap.

use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use super::{Launch, Supervisor, os, toolchains};
use crate::text;

const ISOLATION: &[&str] = &[
    "--unshare-all",
    "--unshare-user",
    "--cap-drop",
    "ALL",
    "--die-with-parent",
    "--new-session",
    "--hostname",
    "sandbox",
    "--proc",
    "/proc",
    "--dev",
    "/dev",
];

/// The most that /tmp, and the home folder, may each hold. They take memory that `--memory` cannot see.
const SCRATCH_BYTES: u64 = 512 * text::MIB;

/// What all the confined commands of a run share.
pub struct Sandbox {
    bubblewrap: PathBuf,
    /// Older versions cannot limit a tmpfs.
    has_size_limit: bool,
    toolchains: Vec<PathBuf>,
    /// Real paths that stay out of sight even inside something that is shown.
    hidden: Vec<PathBuf>,
    /// Those of them that stay out of sight even inside the command's own folder.
    hidden_from_owner: Vec<PathBuf>,
}

/// What one command may see besides the toolchains.
#[derive(Clone, Debug, Default)]
pub struct Sight {
    /// Its own folder.
    pub folder: Option<PathBuf>,
    pub read_only: Vec<PathBuf>,
}

/// How a command sees its own folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Its writes are real, as a build's must be.
    Write,
    /// Its writes go to memory.
    Overlay,
    /// Its writes go to a copy, where the kernel or bubblewrap has no overlays.
    Copy,
}

/// A command, and the copy of its folder that must last as long as it runs.
pub struct Confined {
    pub launch: Launch,
    pub _copy: Option<TempDir>,
}

impl Sandbox {
    pub fn new(supervisor: &mut Supervisor) -> Result<Self> {
        if !os::HAS_SANDBOX {
            bail!("--sandbox needs Linux: leave it out here, or grade on Linux or in WSL");
        }
        let bubblewrap = which::which("bwrap").ok().context(
            "--sandbox needs bubblewrap, and `bwrap` is not on the PATH: \
             install it (`apt install bubblewrap`), or leave --sandbox out",
        )?;
        let toolchains = toolchains::visible_paths();
        let mut sandbox = Self {
            bubblewrap,
            has_size_limit: true,
            toolchains,
            hidden: Vec::new(),
            hidden_from_owner: Vec::new(),
        };
        let mut trial =
            |sandbox: &Self| sandbox.try_out(supervisor, &Sight::default(), Access::Write);
        if trial(&sandbox).is_err() {
            sandbox.has_size_limit = false;
            trial(&sandbox)?;
        }
        Ok(sandbox)
    }

    pub fn hide(&mut self, path: &Path) {
        if let Ok(real) = path.canonicalize() {
            self.hidden.push(real.clone());
            self.hidden_from_owner.push(real);
        }
    }

    /// Hides a bot's folder or file. A bot whose folder holds that file still needs it.
    pub fn hide_bot(&mut self, path: &Path) {
        match path.is_dir() {
            true => self.hide(path),
            false => self.hidden.extend(path.canonicalize()),
        }
    }

    pub fn is_hidden(&self, path: &Path) -> bool {
        let is_within = |real: PathBuf| self.hidden.iter().any(|hidden| real.starts_with(hidden));
        path.canonicalize().map_or(true, is_within)
    }

    /// Finds a way to give a throw-away view, so that bubblewrap's failure is never taken for a bot's.
    pub fn throw_away_access(&self, supervisor: &mut Supervisor, sight: &Sight) -> Result<Access> {
        let mut attempt = |access| self.try_out(supervisor, sight, access).map(|()| access);
        attempt(Access::Overlay).or_else(|_| attempt(Access::Copy))
    }

    fn try_out(&self, supervisor: &mut Supervisor, sight: &Sight, access: Access) -> Result<()> {
        let trial = Launch::new("/bin/sh", ["-c", ":"]).in_folder(Path::new("/"));
        let confined = self.confine(&trial, sight, access)?;
        let (finished, _) = supervisor.run(&confined.launch, Some(Duration::from_secs(30)))?;
        if !finished.exit.is_success() {
            let said = text::last_lines(&finished.stderr, 3).join(" ");
            bail!(
                "bubblewrap does not work here, so --sandbox cannot be used: it {}: {said}",
                finished.exit
            );
        }
        Ok(())
    }

    pub fn confine(&self, launch: &Launch, sight: &Sight, access: Access) -> Result<Confined> {
        let here = std::env::current_dir().context("cannot find the working folder")?;
        let place = |path: &Path| normalised(&here.join(path));
        let size = SCRATCH_BYTES.to_string();
        let mut mounts = Mounts::default();
        for scratch in [Some(PathBuf::from("/tmp")), toolchains::home()]
            .iter()
            .flatten()
        {
            let size = if self.has_size_limit {
                &["--size", &size][..]
            } else {
                &[]
            };
            mounts.add(scratch, size.iter().chain(&["--tmpfs"]));
        }
        let shown = self.toolchains.iter().chain(&sight.read_only);
        let shown: Vec<PathBuf> = shown.map(|path| place(path)).collect();
        for path in &shown {
            let Ok(real) = path.canonicalize() else {
                continue;
            };
            // Nothing can be mounted on a link. One that is already in sight needs only its target.
            let is_in_sight = shown
                .iter()
                .any(|outer| outer != path && path.starts_with(outer));
            let path = if is_in_sight { &real } else { path };
            mounts.add(path, [Path::new("--ro-bind"), &real]);
            mounts.mask(&self.hidden, &real, path);
        }
        let mut copy = None;
        if let Some(folder) = &sight.folder {
            let real = folder
                .canonicalize()
                .with_context(|| format!("cannot find {}", folder.display()))?;
            let words: Vec<&Path> = match access {
                Access::Write => vec!["--bind".as_ref(), &real],
                Access::Overlay => vec!["--overlay-src".as_ref(), &real, "--tmp-overlay".as_ref()],
                Access::Copy => vec!["--bind".as_ref(), copy.insert(self.copy_of(&real)?).path()],
            };
            mounts.add(&place(folder), words);
            mounts.mask(&self.hidden_from_owner, &real, &place(folder));
        }
        let working_folder = place(launch.folder.as_deref().unwrap_or(&here));
        mounts.add(&working_folder, ["--dir"]);

        let mut confined = Launch::new(&self.bubblewrap, ISOLATION).in_folder(Path::new("/"));
        confined.args.extend(mounts.into_args());
        confined
            .args
            .extend(["--remount-ro", "/", "--chdir"].map(OsString::from));
        confined.args.extend([
            working_folder.into(),
            "--".into(),
            launch.program.clone().into(),
        ]);
        confined.args.extend(launch.args.iter().cloned());
        // Bubblewrap itself is visible from inside, so it must not hold the referee's variables.
        confined.clears_env = true;
        confined.env = toolchains::variables()
            .chain(launch.env.iter().cloned())
            .collect();
        Ok(Confined {
            launch: confined,
            _copy: copy,
        })
    }

    fn copy_of(&self, folder: &Path) -> Result<TempDir> {
        let copy = TempDir::with_prefix("tilejudge-").context("cannot make a temporary folder")?;
        copy_tree(folder, copy.path(), &self.hidden_from_owner)
            .with_context(|| format!("cannot copy {}", folder.display()))?;
        Ok(copy)
    }
}

fn copy_tree(from: &Path, to: &Path, left_out: &[PathBuf]) -> std::io::Result<()> {
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (source, target, kind) = (entry.path(), to.join(entry.file_name()), entry.file_type()?);
        if left_out.contains(&source) {
            continue;
        } else if kind.is_symlink() {
            os::symlink(fs::read_link(&source)?, target)?;
        } else if kind.is_dir() {
            fs::create_dir(&target)?;
            copy_tree(&source, &target, left_out)?;
        } else if kind.is_file() {
            fs::copy(source, target)?;
        }
    }
    Ok(())
}

/// Bubblewrap's mount options, each with the place that it applies to.
#[derive(Default)]
struct Mounts(Vec<(PathBuf, Vec<OsString>)>);

impl Mounts {
    fn add(&mut self, place: &Path, words: impl IntoIterator<Item = impl AsRef<Path>>) {
        let words = words.into_iter().map(|word| word.as_ref().into());
        self.0.push((place.to_owned(), words.collect()));
    }

    /// Covers whatever is hidden inside the folder `real`, which is shown at `place`.
    fn mask(&mut self, hidden: &[PathBuf], real: &Path, place: &Path) {
        for path in hidden.iter().filter(|path| *path != real) {
            if let Ok(inside) = path.strip_prefix(real) {
                let words = if path.is_dir() {
                    &["--tmpfs"][..]
                } else {
                    &["--ro-bind", "/dev/null"]
                };
                // First, so that the command's own folder wins if it is the same place.
                self.0.insert(
                    0,
                    (
                        place.join(inside),
                        words.iter().map(OsString::from).collect(),
                    ),
                );
            }
        }
    }

    /// Outer places come first, or they would cover inner ones.
    fn into_args(mut self) -> impl Iterator<Item = OsString> {
        self.0.sort_by_key(|(place, _)| place.components().count());
        self.0
            .into_iter()
            .flat_map(|(place, words)| words.into_iter().chain([place.into()]))
    }
}

/// An absolute path without `..`.
fn normalised(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    plain
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_copied_view_leaves_hidden_folders_out_and_follows_no_link() {
        let (folder, copy) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        for name in ["data", "run"] {
            fs::create_dir(folder.path().join(name)).unwrap();
            fs::write(folder.path().join(name).join("file"), name).unwrap();
        }
        os::symlink("run/file", folder.path().join("link")).unwrap();
        copy_tree(folder.path(), copy.path(), &[folder.path().join("run")]).unwrap();
        assert_eq!(
            fs::read_to_string(copy.path().join("data/file")).unwrap(),
            "data"
        );
        assert!(copy.path().join("link").is_symlink() && !copy.path().join("link").exists());
    }
}
