//! Job objects, which hold a process and all that it starts.

use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::ptr::{null, null_mut};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use windows_sys::Win32::Foundation::{ERROR_MORE_DATA, HANDLE, WAIT_TIMEOUT};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, IsProcessInJob, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
    JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JOBOBJECTINFOCLASS, JobObjectBasicAccountingInformation, JobObjectBasicProcessIdList,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, INFINITE, OpenProcess, PROCESS_QUERY_INFORMATION, PROCESS_SYNCHRONIZE,
    PROCESS_VM_READ, WaitForSingleObject,
};

use super::{check, threads};
use crate::process::os::Usage;

/// How far a job's time can be off: Windows charges it in ticks of 1/64 s.
pub fn coarse_cpu_error() -> Duration {
    Duration::from_secs(2) / 64
}

/// Puts the referee in a job that ends with it. That covers a child in the moment between its
/// creation and its entry into a job of its own.
pub fn enclose_referee() -> io::Result<()> {
    static JOB: Mutex<Option<Tree>> = Mutex::new(None);
    let mut slot = JOB.lock().unwrap();
    if slot.is_none() {
        let job = Tree::with_flags(JOB_OBJECT_LIMIT_BREAKAWAY_OK)?;
        // SAFETY: both handles are valid.
        check(unsafe { AssignProcessToJobObject(job.handle(), GetCurrentProcess()) })?;
        *slot = Some(job);
    }
    Ok(())
}

/// A job. Its processes are killed when its last clone is dropped, or the referee dies.
#[derive(Clone)]
pub struct Tree(Arc<OwnedHandle>);

impl Tree {
    /// No process can leave it, and one that crashes shows no dialog.
    pub(super) fn new() -> io::Result<Self> {
        Self::with_flags(JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION)
    }

    fn with_flags(flags: u32) -> io::Result<Self> {
        // SAFETY: the new handle has no other owner. With no attributes, no child inherits it.
        let handle = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
        let job = Self(Arc::new(
            handle.try_into().map_err(|_| io::Error::last_os_error())?,
        ));
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | flags;
        let (class, size) = (
            JobObjectExtendedLimitInformation,
            size_of_val(&limits) as u32,
        );
        // SAFETY: the struct is the one for this class, and the size is its own.
        check(unsafe {
            SetInformationJobObject(job.handle(), class, (&raw const limits).cast(), size)
        })?;
        Ok(job)
    }

    fn handle(&self) -> HANDLE {
        self.0.as_raw_handle()
    }

    pub(super) fn add(&self, process: &impl AsRawHandle) -> io::Result<()> {
        // SAFETY: both handles are valid.
        check(unsafe { AssignProcessToJobObject(self.handle(), process.as_raw_handle()) })
    }

    /// # Safety
    /// Any bytes must be a valid `T`.
    unsafe fn query<T: ?Sized>(&self, class: JOBOBJECTINFOCLASS, answer: &mut T) -> io::Result<()> {
        let (size, answer) = (
            size_of_val(answer) as u32,
            std::ptr::from_mut(answer).cast(),
        );
        // SAFETY: no more than `size` bytes are written.
        check(unsafe { QueryInformationJobObject(self.handle(), class, answer, size, null_mut()) })
    }

    /// The time of all its processes, those that have exited too.
    pub(super) fn total_cpu(&self) -> io::Result<Duration> {
        let mut totals = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        // SAFETY: the struct holds only numbers.
        unsafe { self.query(JobObjectBasicAccountingInformation, &mut totals) }?;
        Ok(threads::duration(
            totals.TotalUserTime + totals.TotalKernelTime,
        ))
    }

    fn process_ids(&self) -> io::Result<Vec<u32>> {
        /// The list starts with two 32-bit counts, and then has a word for each id.
        const HEAD: usize = 8 / size_of::<usize>();
        let mut list = vec![0_usize; 64];
        // SAFETY: the list holds only numbers.
        while let Err(error) = unsafe { self.query(JobObjectBasicProcessIdList, &mut list[..]) } {
            if error.raw_os_error() != Some(ERROR_MORE_DATA as i32) {
                return Err(error);
            }
            list = vec![0; list.len() * 4];
        }
        let ids = list[HEAD..].iter().take_while(|&&id| id != 0);
        Ok(ids.map(|&id| id as u32).collect())
    }

    /// Those of its processes that have not exited.
    fn living(&self) -> io::Result<Vec<OwnedHandle>> {
        const RIGHTS: u32 = PROCESS_SYNCHRONIZE | PROCESS_QUERY_INFORMATION | PROCESS_VM_READ;
        // SAFETY: the new handle has no other owner, and is valid in the calls that follow.
        let open = |id| unsafe {
            let process = HandleOrNull::from_raw_handle(OpenProcess(RIGHTS, 0, id));
            let (process, mut is_member) = (OwnedHandle::try_from(process).ok()?, 0);
            // The id may have gone to another process since it was listed.
            IsProcessInJob(process.as_raw_handle(), self.handle(), &raw mut is_member);
            let is_living = WaitForSingleObject(process.as_raw_handle(), 0) == WAIT_TIMEOUT;
            (is_member != 0 && is_living).then_some(process)
        };
        Ok(self.process_ids()?.into_iter().filter_map(open).collect())
    }

    pub(super) fn kill(&self) -> io::Result<()> {
        // SAFETY: the handle is valid.
        check(unsafe { TerminateJobObject(self.handle(), 1) })
    }

    /// A kill only starts a process's end. Until that is over, its files stay open.
    pub(super) fn kill_and_wait(&self) -> io::Result<()> {
        loop {
            let living = self.living()?;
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
            coarse_cpu: self.total_cpu()?,
            ..Usage::default()
        };
        for process in self.living()? {
            let mut memory = PROCESS_MEMORY_COUNTERS::default();
            let size = size_of_val(&memory) as u32;
            // SAFETY: the size is the struct's own. It stays zero if the process has just gone.
            unsafe { K32GetProcessMemoryInfo(process.as_raw_handle(), &raw mut memory, size) };
            usage.resident_bytes += memory.WorkingSetSize as u64;
        }
        // Wine keeps no time for a job, but does for each thread.
        if usage.coarse_cpu.is_zero() {
            for thread in threads::of(&self.process_ids()?)? {
                usage.living_cpu.insert(thread.id, thread.cpu);
            }
        }
        Ok(usage)
    }

    /// There is no quicker way than [`usage`](Self::usage).
    pub fn cpu_of(&self, _id: u32) -> Option<Duration> {
        None
    }

    /// Whether any thread is running or waiting for a core.
    pub fn is_busy(&self) -> io::Result<bool> {
        let ids = self.process_ids()?;
        let before = threads::of(&ids)?;
        if before.iter().any(|thread| thread.is_runnable) {
            return Ok(true);
        }
        // Wine gives no thread's state, so there only progress shows it.
        std::thread::sleep(2 * coarse_cpu_error());
        let cpu =
            |threads: &[threads::Thread]| threads.iter().map(|thread| thread.cpu).sum::<Duration>();
        Ok(cpu(&threads::of(&ids)?) > cpu(&before))
    }
}
