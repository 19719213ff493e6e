//! The command that starts a supervisor under bubblewrap, and why it may not work.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::process::{Launch, os};

/// Where the referee's own program is, inside a sandbox.
const SUPERVISOR: &str = "/.supervisor";

/// The supervisor is process 1, which nothing inside can kill, and with which all the rest die.
const ISOLATION: &str = "--unshare-all --unshare-user --cap-drop ALL --as-pid-1 --die-with-parent \
    --new-session --hostname sandbox";

/// The end of every refusal.
pub const WITHOUT_SANDBOX: &str =
    ", or give --sandbox=false to let bots read and change your files";

pub fn find() -> Result<PathBuf> {
    if !os::HAS_SANDBOX {
        bail!("the sandbox needs Linux: use Linux or WSL{WITHOUT_SANDBOX}");
    }
    which::which("bwrap").ok().context(format!(
        "the sandbox needs bubblewrap, and `bwrap` is not on the PATH: \
         install it (`apt install bubblewrap`){WITHOUT_SANDBOX}"
    ))
}

pub fn command(bubblewrap: &Path, mounts: Vec<std::ffi::OsString>) -> Result<Launch> {
    let referee = std::env::current_exe().context("cannot find tilejudge's own program")?;
    let mut launch = Launch::new(bubblewrap, ISOLATION.split(' ')).in_folder(Path::new("/"));
    launch.args.extend(mounts);
    launch.args.extend(["--ro-bind".into(), referee.into()]);
    launch
        .args
        .extend([SUPERVISOR, "--", SUPERVISOR].map(Into::into));
    // The bot's variables go to the supervisor with its command, so none can affect bubblewrap.
    launch.clears_env = true;
    launch.env = std::env::vars_os()
        .filter(|(name, _)| name == "LD_LIBRARY_PATH")
        .collect();
    Ok(launch)
}

/// What to do about bubblewrap's failure, given what it said.
pub fn advice(said: &str) -> &'static str {
    if said.contains("setting up uid map") || said.contains("RTM_NEWADDR") {
        ". On Ubuntu 24.04 and later, allow it with \
         `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
    } else {
        ". In Docker, use --run-as, or start the container with `--security-opt seccomp=unconfined \
         --security-opt apparmor=unconfined --security-opt systempaths=unconfined`; elsewhere, \
         allow user namespaces with `sudo sysctl user.max_user_namespaces=15000`"
    }
}
