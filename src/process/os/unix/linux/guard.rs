//! Holds a supervisor's child to its [`Caps`].
//!
//! The totals are sampled, which works for any user and any version of bubblewrap. The kernel's
//! own limits are set just above the caps, and bound what can happen between two samples.

use std::collections::HashSet;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Instant;

use rustix::process::{self, DumpableBehavior, Pid, Resource, Rlimit};
use walkdir::WalkDir;

use super::super::Tree;
use super::{Stat, filter, folder};
use crate::process::{Cap, Caps};

/// The least that a file counts for, so that empty ones are limited too.
const BLOCK_BYTES: u64 = 4096;
/// A walk through a large folder is repeated only after this many times its own duration.
const REST_FACTOR: u32 = 10;

pub struct Guard {
    caps: Caps,
    /// Held open, so that the child cannot move them out of reach.
    file_systems: Vec<File>,
    bytes_at_start: u64,
    next_walk: Instant,
}

impl Guard {
    /// Measures what is there already, and sets the kernel's limits on `command`.
    pub fn new(caps: &Caps, command: &mut Command) -> io::Result<Self> {
        let mut limits = vec![(Resource::Fsize, caps.hard_bytes()), (Resource::Core, 0)];
        let mut filters = Vec::new();
        if process::getpid().is_init() {
            // In a sandbox the child is the same user, who could otherwise write to this memory.
            process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
            filters = filter::programs().map_err(io::Error::other)?;
            // The supervisor counts as one, and one more shows that the cap was passed.
            let processes = (Resource::Nproc, u64::from(caps.processes) + 2);
            limits.extend(counts_processes_by_namespace().then_some(processes));
        }
        let restrict = move || {
            for &(resource, limit) in &limits {
                let limit = Some(limit.min(process::getrlimit(resource).current.unwrap_or(limit)));
                let (current, maximum) = (limit, limit);
                process::setrlimit(resource, Rlimit { current, maximum })?;
            }
            // So that a setuid program, such as sudo, gains nothing.
            rustix::thread::set_no_new_privs(true)?;
            (filters
                .iter()
                .try_for_each(|filter| seccompiler::apply_filter(filter)))
            .map_err(|_| io::Error::last_os_error())
        };
        // SAFETY: the closure only makes system calls.
        unsafe { command.pre_exec(restrict) };
        let file_systems = caps.file_systems.iter().map(File::open);
        let mut guard = Self {
            caps: caps.clone(),
            file_systems: file_systems.collect::<io::Result<_>>()?,
            bytes_at_start: 0,
            next_walk: Instant::now(),
        };
        guard.bytes_at_start = guard.bytes(&[]);
        Ok(guard)
    }

    /// The cap that the child has passed, if any. `is_last` is for when it has just exited.
    pub fn check(&mut self, is_last: bool) -> Option<Cap> {
        let members = Tree::below(process::getpid()).members().unwrap_or_default();
        let threads = |&pid| Stat::read(&folder(pid)).map_or(0, |stat| stat.number(Stat::THREADS));
        if members.iter().map(threads).sum::<u64>() > self.caps.processes.into() {
            return Some(Cap::Processes);
        }
        let started = Instant::now();
        if started < self.next_walk && !is_last {
            return None;
        }
        let written = self.bytes(&members).saturating_sub(self.bytes_at_start);
        self.next_walk = started + started.elapsed() * REST_FACTOR;
        (written > self.caps.bytes).then_some(Cap::Disk)
    }

    fn bytes(&self, members: &[Pid]) -> u64 {
        let size = |file: &Metadata| (file.blocks() * 512).max(BLOCK_BYTES);
        let (mut total, mut counted_devices) = (0, Vec::new());
        for root in &self.file_systems {
            if let (Ok(usage), Ok(root)) = (rustix::fs::fstatvfs(root), root.metadata()) {
                let blocks = (usage.f_blocks - usage.f_bfree) * usage.f_frsize;
                total += blocks.max((usage.f_files - usage.f_ffree) * BLOCK_BYTES);
                counted_devices.push(root.dev());
            }
        }
        let mut seen = HashSet::new();
        let mut is_new = |file: &Metadata| seen.insert((file.dev(), file.ino()));
        let walk = |folder| WalkDir::new(folder).same_file_system(true);
        for entry in self.caps.folder.iter().flat_map(walk) {
            total += match entry.map(|entry| entry.path().symlink_metadata()) {
                Ok(Ok(file)) if is_new(&file) => size(&file),
                // A folder that was made unreadable could hide any amount.
                Ok(Err(error)) if is_unreadable(&error) => self.caps.hard_bytes(),
                Err(error) if error.io_error().is_some_and(is_unreadable) => self.caps.hard_bytes(),
                _ => 0,
            };
        }
        // A file that has been deleted, or never had a name, takes room for as long as it is open.
        let descriptors = (members.iter())
            .flat_map(|&pid| fs::read_dir(folder(pid) + "/fd").into_iter().flatten());
        let open = descriptors
            .flatten()
            .flat_map(|link| fs::metadata(link.path()));
        let unnamed = open.filter(|file| file.is_file() && file.nlink() == 0);
        let uncounted = unnamed.filter(|file| !counted_devices.contains(&file.dev()));
        total
            + uncounted
                .filter(is_new)
                .map(|file| size(&file))
                .sum::<u64>()
    }
}

fn is_unreadable(error: &io::Error) -> bool {
    matches!(
        error.raw_os_error(),
        Some(libc::EACCES | libc::ENAMETOOLONG)
    )
}

/// Before Linux 5.14, the limit on processes counts all of the user's, in a sandbox or not.
fn counts_processes_by_namespace() -> bool {
    let release = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    let version: Vec<u32> = release.split('.').take(2).flat_map(str::parse).collect();
    version[..] >= [5, 14][..]
}
