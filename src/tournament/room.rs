//! How many games the machine has room for at once.

use anyhow::{Result, bail};
use log::warn;

use crate::process;
use crate::records::Settings;
use crate::text;

/// What to allow for a bot that has no cap on its processes and threads.
const USUAL_PROCESSES: u32 = 64;
/// A job's thread, and up to three supervisors, each with its bubblewrap.
const OWN_PROCESSES: u32 = 7;

/// Lowers the jobs until no bot can take what another needs, and says why.
pub fn fitted_jobs(mut jobs: usize, settings: &Settings) -> Result<usize> {
    let room = process::max_jobs(settings.sandbox);
    if room == 0 {
        bail!(
            "too few file descriptors to play a game: raise the limit on open files with `ulimit -n 64`"
        );
    } else if jobs > room {
        warn!(
            "the limit on open files (`ulimit -n`) allows {}",
            text::count(room, "job")
        );
        jobs = room;
    }
    let cap = if settings.is_isolated() {
        settings.processes
    } else {
        USUAL_PROCESSES
    };
    let each = u64::from(cap + OWN_PROCESSES);
    let room = (process::process_room(each * jobs as u64) / each).max(1) as usize;
    if jobs > room {
        let advice = if settings.is_isolated() {
            ", or lower --processes"
        } else {
            ""
        };
        warn!(
            "the limit on processes (`ulimit -u`, or the container's) allows {} with {cap} for each bot: \
             for more jobs, raise it{advice}",
            text::count(room, "job")
        );
        jobs = room;
    }
    Ok(jobs)
}
