//! Ctrl-C and the other signals that the referee and its keepers handle.

use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use libc::{c_int, sighandler_t};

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

/// From now on SIGINT, SIGTERM and SIGHUP make [`check_interrupt`] fail. Call it once.
pub fn handle_signals() -> Result<()> {
    // An inherited "ignore" would make children vanish before they are waited for.
    set_action(libc::SIGCHLD, libc::SIG_DFL);
    // A file size limit should fail a write with a message, as a full disk does.
    survive(libc::SIGXFSZ);
    let is_under_nohup = set_action(libc::SIGHUP, libc::SIG_DFL) == libc::SIG_IGN;
    ctrlc::set_handler(|| {
        IS_INTERRUPTED.store(true, Ordering::Relaxed);
        // For a referee that is stuck, as on a full stdout. Its keepers still kill the bots.
        std::thread::sleep(Duration::from_millis(1600));
        // SAFETY: a run's files are whole at every moment, so nothing needs flushing.
        unsafe { libc::_exit(Interrupted::EXIT_CODE.into()) }
    })
    .context("cannot handle Ctrl-C")?;
    if is_under_nohup {
        set_action(libc::SIGHUP, libc::SIG_IGN);
    }
    Ok(())
}

/// A keeper outlives the signals that stop the referee, and its children start with the defaults.
pub(super) fn set_up_keeper(on_child: extern "C" fn(c_int)) {
    [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT]
        .into_iter()
        .for_each(survive);
    set_action(libc::SIGCHLD, on_child as sighandler_t);
    // SAFETY: the set is emptied before it is used.
    unsafe {
        let mut none: libc::sigset_t = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, ptr::null_mut());
    }
}

/// Unlike "ignore", a handler that does nothing is not passed on to other programs.
fn survive(signal: c_int) {
    extern "C" fn do_nothing(_: c_int) {}
    set_action(signal, do_nothing as extern "C" fn(c_int) as sighandler_t);
}

/// Returns the previous action.
fn set_action(signal: c_int, action: sighandler_t) -> sighandler_t {
    // SAFETY: every handler given here makes only calls that are allowed in one.
    unsafe { libc::signal(signal, action) }
}
