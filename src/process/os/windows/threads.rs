//! The threads of other processes, and the cores that threads may use.

use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::process::Child;
use std::time::Duration;

use win32job::utils::{get_current_process, get_process_affinity_mask};
use windows_sys::Wdk::System::SystemInformation::{
    NtQuerySystemInformation, SystemProcessInformation,
};
use windows_sys::Win32::Foundation::STATUS_INFO_LENGTH_MISMATCH;
use windows_sys::Win32::System::Threading::{
    GetCurrentThread, OpenThread, ResumeThread, SetProcessAffinityMask, SetThreadAffinityMask,
    THREAD_SUSPEND_RESUME,
};
use windows_sys::Win32::System::WindowsProgramming::{
    SYSTEM_PROCESS_INFORMATION, SYSTEM_THREAD_INFORMATION,
};

use super::check;
use crate::process::os::ThreadTimes;

/// Ready, running, standby and deferred ready.
const RUNNABLE_STATES: [u32; 4] = [1, 2, 3, 7];

thread_local! {
    /// The mask of the one core of a pinned thread, which its children get too.
    static PINNED_TO: std::cell::Cell<Option<usize>> = const { std::cell::Cell::new(None) };
}

/// The system's table of processes, each followed by its threads.
fn process_table() -> io::Result<Vec<u64>> {
    let mut table = vec![0_u64; 64 << 10];
    loop {
        let (start, size, mut needed) =
            (table.as_mut_ptr().cast(), size_of_val(&table[..]) as u32, 0);
        // SAFETY: no more than `size` bytes are written.
        match unsafe {
            NtQuerySystemInformation(SystemProcessInformation, start, size, &raw mut needed)
        } {
            0.. => return Ok(table),
            STATUS_INFO_LENGTH_MISMATCH => table = vec![0; table.len() * 2],
            code => return Err(io::Error::other(format!("cannot list threads: {code:#X}"))),
        }
    }
}

/// The threads of the processes with these ids.
pub fn of(processes: &[usize]) -> io::Result<Vec<ThreadTimes>> {
    let (table, mut found) = (process_table()?, Vec::new());
    let mut entry = table.as_ptr().cast::<SYSTEM_PROCESS_INFORMATION>();
    loop {
        // SAFETY: this is the first entry, or where the last one said. Wine does not align them.
        let process = unsafe { entry.read_unaligned() };
        if processes.contains(&(process.UniqueProcessId as usize)) {
            let first = entry.wrapping_add(1).cast::<SYSTEM_THREAD_INFORMATION>();
            for index in 0..process.NumberOfThreads as usize {
                // SAFETY: an entry is followed by as many threads as it says.
                let thread = unsafe { first.add(index).read_unaligned() };
                found.push(ThreadTimes {
                    id: thread.ClientId.UniqueThread as u32,
                    waited: None,
                    // Kernel and user times in units of 100 ns, by Microsoft's [MS-TSTS], section 2.2.2.16.2.
                    ran: 100
                        * Duration::from_nanos((thread.Reserved1[0] + thread.Reserved1[1]) as u64),
                    is_runnable: RUNNABLE_STATES.contains(&thread.ThreadState),
                });
            }
        }
        if process.NextEntryOffset == 0 {
            return Ok(found);
        }
        entry = entry.wrapping_byte_add(process.NextEntryOffset as usize);
    }
}

/// Lets a child that was created suspended run, on the caller's core if that is pinned.
pub fn resume(child: &Child) -> io::Result<()> {
    if let Some(core) = PINNED_TO.get() {
        // SAFETY: the handle is valid.
        check(unsafe { SetProcessAffinityMask(child.as_raw_handle(), core) })?;
    }
    for ThreadTimes { id, .. } in of(&[child.id() as usize])? {
        // SAFETY: the new handle has no other owner.
        let thread =
            unsafe { HandleOrNull::from_raw_handle(OpenThread(THREAD_SUSPEND_RESUME, 0, id)) };
        let thread = OwnedHandle::try_from(thread).map_err(|_| io::Error::last_os_error())?;
        // SAFETY: the handle is valid.
        check((unsafe { ResumeThread(thread.as_raw_handle()) } != u32::MAX).into())?;
    }
    Ok(())
}

/// Keeps the calling thread, and the children that it starts, on the core for job number `job`.
pub fn pin_thread(job: usize) -> io::Result<()> {
    let (allowed, _) = get_process_affinity_mask(get_current_process())?;
    // A core's two hyperthreads have numbers next to each other, so the even ones come first.
    let cores = ((0..usize::BITS).step_by(2))
        .chain((1..usize::BITS).step_by(2))
        .map(|bit| 1 << bit)
        .filter(|core| allowed & core != 0);
    let core = cores.cycle().nth(job).ok_or(io::ErrorKind::Unsupported)?;
    PINNED_TO.set(Some(core));
    // SAFETY: the call takes only numbers.
    check((unsafe { SetThreadAffinityMask(GetCurrentThread(), core) } != 0).into())
}
