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

use procfs::KernelVersion;
use rustix::process::{self, DumpableBehavior, Pid, Resource, Rlimit};
use walkdir::WalkDir;

use super::super::tree::members;
use super::{filter, folder, stat};
use crate::process::{Cap, Caps};

/// The least that a file counts for, so that empty ones are limited too.
const BLOCK_BYTES: u64 = 4096;
/// A walk through a large folder is repeated only after this many times its own duration.
const REST_FACTOR: u32 = 10;

pub struct CapMonitor {
    caps: Caps,
    /// Held open, so that the child cannot move them out of reach.
    file_systems: Vec<File>,
    bytes_at_start: u64,
    next_walk: Instant,
}

impl CapMonitor {
    /// Measures what is there already, and sets the kernel's limits on `command`.
    pub fn new(caps: &Caps, command: &mut Command) -> io::Result<Self> {
        let mut limits = vec![(Resource::Fsize, caps.hard_bytes()), (Resource::Core, 0)];
        let mut filters = Vec::new();
        if process::getpid().is_init() {
            // In a sandbox the child is the same user, who could otherwise write to this memory.
            process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
            filters = filter::programs().map_err(io::Error::other)?;
            // Before Linux 5.14, this limit counts all the user's processes, sandboxed or not.
            if KernelVersion::current().is_ok_and(|it| it >= KernelVersion::new(5, 14, 0)) {
                // The supervisor counts as one, and one more shows that the cap was passed.
                limits.push((Resource::Nproc, u64::from(caps.processes) + 2));
            }
        }
        let restrict = move || {
            for &(resource, limit) in &limits {
                let limit = Some(limit.min(process::getrlimit(resource).current.unwrap_or(limit)));
                let (current, maximum) = (limit, limit);
                process::setrlimit(resource, Rlimit { current, maximum })?;
            }
            // So that a setuid program, such as sudo, gains nothing.
            rustix::thread::set_no_new_privs(true)?;
            let mut applied = filters.iter().map(|it| seccompiler::apply_filter(it));
            applied.try_for_each(|result| result.map_err(|_| io::Error::last_os_error()))
        };
        // SAFETY: the closure only makes system calls.
        unsafe { command.pre_exec(restrict) };
        let file_systems = caps.file_systems.iter().map(File::open);
        let mut monitor = Self {
            caps: caps.clone(),
            file_systems: file_systems.collect::<io::Result<_>>()?,
            bytes_at_start: 0,
            next_walk: Instant::now(),
        };
        monitor.bytes_at_start = monitor.bytes(&[]);
        Ok(monitor)
    }

    /// The cap that the child has passed, if any. `is_last` is for when it has just exited.
    pub fn check(&mut self, is_last: bool) -> Option<Cap> {
        let members = members(process::getpid()).unwrap_or_default();
        let stats = members.iter().flat_map(|&pid| stat(&folder(pid))).flatten();
        if stats.map(|stat| stat.num_threads).sum::<i64>() > self.caps.processes.into() {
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
        let lists = members.iter().map(|&pid| folder(pid).join("fd"));
        let links = lists.flat_map(fs::read_dir).flatten().flatten();
        let unnamed = (links.flat_map(|link| fs::metadata(link.path())))
            .filter(|file| file.is_file() && file.nlink() == 0)
            .filter(|file| !counted_devices.contains(&file.dev()) && is_new(file));
        total + unnamed.map(|file| size(&file)).sum::<u64>()
    }
}

fn is_unreadable(error: &io::Error) -> bool {
    matches!(
        error.raw_os_error(),
        Some(libc::EACCES | libc::ENAMETOOLONG)
    )
}
