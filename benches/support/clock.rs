//! The calling thread's CPU time.

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

pub fn cpu_time() -> Duration {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
