//! Running children as another user, and what that user can reach.

use std::ffi::CString;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt, lchown};
use std::path::Path;

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use crate::process::User;

const WRITE: u32 = 2;
const SEARCH: u32 = 1;
/// In a folder with this bit, only a file's owner may rename or remove it.
const STICKY: u32 = 0o1000;

impl User {
    /// Takes a name or a number.
    pub fn find(name: &str) -> Result<Self> {
        let text = CString::new(name)?;
        // SAFETY: the entry is copied at once, and no other thread looks up users.
        let known = unsafe {
            let entry = name
                .parse()
                .map_or_else(|_| libc::getpwnam(text.as_ptr()), |id| libc::getpwuid(id));
            entry.as_ref().map(|entry| (entry.pw_uid, entry.pw_gid))
        };
        let number = name.parse().ok().filter(|&id| id != u32::MAX);
        let Some((id, group)) = known.or(number.zip(number)) else {
            bail!("there is no user `{name}`: add one with `useradd`, or use `nobody`");
        };
        if !rustix::process::geteuid().is_root() {
            bail!("only root can run bots as `{name}`: run tilejudge as root, or use the sandbox");
        } else if id == 0 {
            bail!("`{name}` is root, who can read everything: name another user, such as `nobody`");
        }
        Ok(Self { id, group })
    }

    /// Makes this user the owner of a folder and all that is in it.
    pub fn chown_all(self, folder: &Path) -> io::Result<()> {
        // The folder comes last, so that the user cannot change it during the walk.
        let mut entries = WalkDir::new(folder).contents_first(true).into_iter();
        entries.try_for_each(|entry| lchown(entry?.path(), Some(self.id), Some(self.group)))
    }

    /// Whether this user can enter a folder, or run a file.
    pub fn can_reach(self, path: &Path) -> bool {
        let may_pass = |path| fs::metadata(path).is_ok_and(|file| self.may(SEARCH, &file));
        let is_open = |path: &Path| path.ancestors().all(|step| may_pass(step.to_owned()));
        is_open(path) && path.canonicalize().is_ok_and(|real| is_open(&real))
    }

    /// Closes a file or folder, given by its real path, to all but its owner.
    pub fn deny_access(self, path: &Path) -> Result<()> {
        for step in path.ancestors() {
            let file = fs::metadata(step)?;
            let is_open = step != path && self.may(WRITE, &file) && file.mode() & STICKY == 0;
            if file.uid() == self.id || is_open && self.can_reach(step) {
                bail!(
                    "the bots' user could read or replace {}, as it owns or can write to {}: \
                     choose another place, or change that with `chown` or `chmod`",
                    path.display(),
                    step.display()
                );
            }
        }
        let file = fs::metadata(path)?;
        // A device, such as /dev/stdin or /dev/null, is everyone's.
        if (file.is_file() || file.is_dir()) && file.mode() & 0o077 != 0 {
            fs::set_permissions(path, Permissions::from_mode(file.mode() & !0o077))
                .with_context(|| format!("cannot close {} to other users", path.display()))?;
        }
        Ok(())
    }

    fn may(self, access: u32, file: &fs::Metadata) -> bool {
        let shift = match (file.uid() == self.id, file.gid() == self.group) {
            (true, _) => 6,
            (false, true) => 3,
            (false, false) => 0,
        };
        (file.mode() >> shift) & access != 0
    }
}

/// Blanks this process's arguments, which may hold seeds, and which every user can read in /proc.
pub fn hide_arguments() -> io::Result<()> {
    let stat = procfs::process::Process::myself().and_then(|process| process.stat());
    let stat = stat.map_err(io::Error::other)?;
    let name = std::env::args_os().next().unwrap_or_default();
    let first = stat.arg_start.unwrap_or(0) + name.len() as u64;
    let end = stat.arg_end.unwrap_or(0);
    let memory = File::options().write(true).open("/proc/self/mem")?;
    memory.write_all_at(&vec![0; end.saturating_sub(first) as usize], first)
}
