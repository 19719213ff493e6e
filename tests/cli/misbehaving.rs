//! Runs `tests/misbehave.py`, and looks for what it leaves behind.

use std::path::Path;

use crate::support::{Ran, Workdir, repo};

/// A folder with the bot and a deal of 1x1 factories.
pub fn stage() -> Workdir {
    let dir = Workdir::new();
    dir.write(
        "my bots/misbehave.py",
        std::fs::read(repo("tests/misbehave.py")).unwrap(),
    );
    dir.write("ones.txt", "1x1");
    dir
}

/// The flags that enter the bot in this mode.
pub fn entered(mode: &str) -> String {
    format!("--bot \"bad=python3 'my bots/misbehave.py' {mode}\" --generator ones.txt")
}

pub fn play(dir: &Workdir, mode: &str, flags: &str) -> Ran {
    let _ = std::fs::remove_dir_all(dir.path("run"));
    dir.run(&format!(
        "play pentocity {} --seed 1 --out run --json {flags}",
        entered(mode)
    ))
}

/// The ids of all the processes that the bot has had.
pub fn pids(dir: &Workdir) -> Vec<String> {
    let text = std::fs::read_to_string(dir.path("pids")).unwrap_or_default();
    text.lines().map(str::to_owned).collect()
}

/// Those of them that are still running.
pub fn survivors(dir: &Workdir) -> Vec<String> {
    let is_running = |pid: &String| Path::new("/proc").join(pid).join("cwd").exists();
    pids(dir).into_iter().filter(is_running).collect()
}
