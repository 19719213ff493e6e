//! Runs `tests/misbehave.py`, and looks for what it leaves behind.

use std::fs::{self, File};

use crate::support::{Ran, Workdir, repo};

/// A folder with the bot and a deal of 1x1 factories.
pub fn stage() -> Workdir {
    let dir = Workdir::new();
    dir.write(
        "my bots/misbehave.py",
        fs::read(repo("tests/misbehave.py")).unwrap(),
    );
    dir.write("ones.txt", "1x1");
    dir
}

/// The flags that enter the bot in this mode.
pub fn entered(mode: &str) -> String {
    format!("--bot \"bad=python3 'my bots/misbehave.py' {mode}\" --generator ones.txt")
}

pub fn play(dir: &Workdir, mode: &str, flags: &str) -> Ran {
    let _ = fs::remove_dir_all(dir.path("run"));
    dir.run(&format!(
        "play pentocity {} --seed 1 --out run --json {flags}",
        entered(mode)
    ))
}

/// The ids of all the processes that the bot has had.
pub fn pids(dir: &Workdir) -> Vec<String> {
    let files = fs::read_dir(dir.path("pids")).into_iter().flatten();
    let name = |file: fs::DirEntry| file.file_name().into_string().unwrap();
    files.flatten().map(name).collect()
}

/// Those of them that are still running.
pub fn survivors(dir: &Workdir) -> Vec<String> {
    let is_running = |pid: &String| {
        File::open(dir.path("pids").join(pid))
            .unwrap()
            .try_lock()
            .is_err()
    };
    pids(dir).into_iter().filter(is_running).collect()
}
