//! Ctrl-C, and whatever else asks the referee to stop.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};

use super::os;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
static IS_CANCELLED: AtomicBool = AtomicBool::new(false);

/// The user, or a scheduler, asked the referee to stop.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

impl Interrupted {
    pub const EXIT_CODE: u8 = 130;
}

#[inline]
pub fn check_interrupt() -> Result<(), Interrupted> {
    let must_stop = IS_INTERRUPTED.load(Ordering::Relaxed) || IS_CANCELLED.load(Ordering::Relaxed);
    if must_stop { Err(Interrupted) } else { Ok(()) }
}

/// While this is set, every wait for a child fails as if interrupted.
pub fn set_cancelled(is_cancelled: bool) {
    IS_CANCELLED.store(is_cancelled, Ordering::Relaxed);
}

/// From now on Ctrl-C, SIGTERM and SIGHUP make [`check_interrupt`] fail. Call it once.
pub fn handle_signals() -> Result<()> {
    os::handle_signals(|| {
        IS_INTERRUPTED.store(true, Ordering::Relaxed);
        // For a referee that is stuck, as on a full stdout. Its bots still die with it, and a
        // run's files are whole at every moment.
        std::thread::sleep(Duration::from_millis(1600));
        std::process::exit(Interrupted::EXIT_CODE.into())
    })
    .context("cannot handle Ctrl-C")
}
