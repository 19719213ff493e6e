//! The command that starts a supervisor under bubblewrap, and why it may not work.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow, bail};

use crate::process::{Launch, User, os};

/// Where the referee's own program is, inside a sandbox.
const SUPERVISOR: &str = "/.supervisor";

/// The supervisor is process 1, which nothing inside can kill, and with which all the rest die.
const ISOLATION: &str = "--unshare-all --unshare-user --cap-drop ALL --as-pid-1 --die-with-parent \
    --new-session --hostname sandbox";

/// The end of every refusal.
const WITHOUT_SANDBOX: &str = ", or give --sandbox=false to let bots read and change your files";

pub fn find() -> Result<PathBuf> {
    if !os::HAS_SANDBOX {
        bail!("the sandbox needs Linux: use Linux or WSL{WITHOUT_SANDBOX}");
    }
    which::which("bwrap").ok().context(format!(
        "the sandbox needs bubblewrap, and `bwrap` is not on the PATH: \
         install it (`apt install bubblewrap`){WITHOUT_SANDBOX}"
    ))
}

pub fn command(bubblewrap: &Path, mounts: Vec<OsString>, user: Option<User>) -> Result<Launch> {
    let referee = std::env::current_exe().context("cannot find tilejudge's own program")?;
    let mut launch = Launch::new(bubblewrap, ISOLATION.split(' ')).in_folder(Path::new("/"));
    launch.args.extend(mounts);
    launch.args.extend(["--ro-bind".into(), referee.into()]);
    launch
        .args
        .extend([SUPERVISOR, "--", SUPERVISOR].map(Into::into));
    launch.user = user;
    // The bot's variables go to the supervisor with its command, so none can affect bubblewrap.
    launch.clears_env = true;
    launch.env = std::env::vars_os()
        .filter(|(name, _)| name == "LD_LIBRARY_PATH")
        .collect();
    Ok(launch)
}

/// Adds what to do about bubblewrap's failure.
pub fn explain(failure: &Error) -> Error {
    let said = failure.root_cause().to_string();
    let advice = if said.contains("setting up uid map") || said.contains("RTM_NEWADDR") {
        "On Ubuntu 24.04 and later, allow it with \
         `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
    } else {
        "In Docker, use --run-as, or start the container with `--security-opt seccomp=unconfined \
         --security-opt apparmor=unconfined --security-opt systempaths=unconfined`; elsewhere, \
         allow user namespaces with `sudo sysctl user.max_user_namespaces=15000`"
    };
    anyhow!("bubblewrap does not work here: {said}. {advice}{WITHOUT_SANDBOX}")
}
