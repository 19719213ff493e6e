//! Job objects, which hold a process and all that it starts.

use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::sync::Arc;
use std::time::Duration;

use win32job::utils::get_process_memory_info;
use win32job::{ExtendedLimitInfo, Job};
use windows_sys::Win32::Foundation::WAIT_TIMEOUT;
use windows_sys::Win32::System::JobObjects::{IsProcessInJob, TerminateJobObject};
use windows_sys::Win32::System::Threading::{
    INFINITE, OpenProcess, PROCESS_QUERY_INFORMATION, PROCESS_SYNCHRONIZE, PROCESS_VM_READ,
    WaitForSingleObject,
};

use super::{check, threads};
use crate::process::os::{ThreadTimes, Usage};

/// How far a job's time can be off: Windows charges it in ticks of 1/64 s.
pub fn coarse_cpu_error() -> Duration {
    Duration::from_secs(2) / 64
}

/// Puts the referee in a job that ends with it. That covers a child in the moment between its
/// creation and its entry into a job of its own.
pub fn enclose_referee() -> io::Result<()> {
    let mut limits = ExtendedLimitInfo::new();
    let job = Job::create_with_limit_info(limits.limit_kill_on_job_close().limit_breakaway_ok())?;
    job.assign_current_process()?;
    // Closing the job would kill the referee.
    std::mem::forget(job);
    Ok(())
}

/// A job that no process can leave. They are killed when its last clone is dropped.
#[derive(Clone)]
pub struct Tree(Arc<Job>);

impl Tree {
    pub(super) fn new() -> io::Result<Self> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        Ok(Self(job.into()))
    }

    pub(super) fn add(&self, process: &impl AsRawHandle) -> io::Result<()> {
        Ok(self.0.assign_process(process.as_raw_handle() as isize)?)
    }

    /// The time of all its processes, those that have exited too. Wine does not keep it.
    pub(super) fn total_cpu(&self) -> Duration {
        let totals = self.0.query_basic_and_io_accounting_info();
        totals.map_or(Duration::ZERO, |it| {
            it.total_user_time + it.total_kernel_time
        })
    }

    /// The job's processes that have not exited.
    fn living(&self) -> io::Result<Vec<OwnedHandle>> {
        const RIGHTS: u32 = PROCESS_SYNCHRONIZE | PROCESS_QUERY_INFORMATION | PROCESS_VM_READ;
        // SAFETY: the new handle has no other owner, and is valid in the calls that follow.
        let open = |&id| unsafe {
            let process = HandleOrNull::from_raw_handle(OpenProcess(RIGHTS, 0, id as u32));
            let (process, mut is_member) = (OwnedHandle::try_from(process).ok()?, 0);
            // The id may have gone to another process since it was listed.
            IsProcessInJob(
                process.as_raw_handle(),
                self.0.handle() as _,
                &raw mut is_member,
            );
            let is_living = WaitForSingleObject(process.as_raw_handle(), 0) == WAIT_TIMEOUT;
            (is_member != 0 && is_living).then_some(process)
        };
        Ok(self
            .0
            .query_process_id_list()?
            .iter()
            .filter_map(open)
            .collect())
    }

    pub fn threads(&self) -> io::Result<Vec<ThreadTimes>> {
        threads::of(&self.0.query_process_id_list()?)
    }

    pub(super) fn kill(&self) -> io::Result<()> {
        // SAFETY: the handle is valid.
        check(unsafe { TerminateJobObject(self.0.handle() as _, 1) })
    }

    /// A kill only starts a process's end. Until that is over, its files stay open.
    pub(super) fn kill_and_wait(&self) -> io::Result<()> {
        loop {
            // A job of over 1,024 processes cannot be listed, and must still be killed.
            let living = self.living().unwrap_or_default();
            self.kill()?;
            if living.is_empty() {
                return Ok(());
            }
            for process in living {
                // SAFETY: the handle is valid.
                unsafe { WaitForSingleObject(process.as_raw_handle(), INFINITE) };
            }
        }
    }

    pub fn usage(&self) -> io::Result<Usage> {
        let mut usage = Usage {
            coarse_cpu: self.total_cpu(),
            ..Usage::default()
        };
        for process in self.living()? {
            let memory = get_process_memory_info(process.as_raw_handle() as isize);
            usage.resident_bytes += memory.map_or(0, |memory| memory.working_set_size as u64);
        }
        // Wine keeps no time for a job, but does for each thread.
        if usage.coarse_cpu.is_zero() {
            usage.living_cpu = self.threads()?.iter().map(|it| (it.id, it.ran)).collect();
        }
        Ok(usage)
    }

    /// There is no quicker way than [`usage`](Self::usage).
    pub fn cpu_of(&self, _id: u32) -> Option<Duration> {
        None
    }

    /// Whether any thread is running or waiting for a core.
    pub fn is_busy(&self) -> io::Result<bool> {
        let before = self.threads()?;
        if before.iter().any(|thread| thread.is_runnable) {
            return Ok(true);
        }
        // Wine gives no thread's state, so there only progress shows it.
        std::thread::sleep(2 * coarse_cpu_error());
        let cpu = |threads: &[ThreadTimes]| threads.iter().map(|it| it.ran).sum::<Duration>();
        Ok(cpu(&self.threads()?) > cpu(&before))
    }
}
