//! Finds the compilers and interpreters that a sandbox shows, wherever they are installed.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
];

/// Of /etc, only names that start with one of these.
const SETTINGS: &[&str] = &[
    "alternatives",
    "ld.so",
    "ld-musl",
    "java",
    "python",
    "crypto-policies",
    "localtime",
    "passwd",
    "group",
    "nsswitch.conf",
];

/// Programs whose whole installation is shown, as a build or a script may call them.
const TOOLS: &[&str] = &[
    "python3", "python", "node", "java", "javac", "cc", "c++", "gcc", "g++", "clang", "clang++",
    "make", "cargo", "rustc", "go", "ruby",
];

/// The only variables that pass into a sandbox, besides those that start with `LC_`.
const VARIABLES: &[&str] = &[
    "PATH",
    "HOME",
    "LANG",
    "TZ",
    "JAVA_HOME",
    "CARGO_HOME",
    "RUSTUP_HOME",
    "RUSTUP_TOOLCHAIN",
    "PYENV_ROOT",
    "PYENV_VERSION",
];

/// More paths to show, separated as in PATH.
const EXTRA_PATHS: &str = "TILEJUDGE_SANDBOX_PATHS";

pub fn variables() -> impl Iterator<Item = (OsString, OsString)> {
    let is_kept = |name: &str| VARIABLES.contains(&name) || name.starts_with("LC_");
    env::vars_os().filter(move |(name, _)| name.to_str().is_some_and(is_kept))
}

/// The home folder, unless it is one that cannot be swapped for an empty one.
pub fn home() -> Option<PathBuf> {
    let is_own = |home: &PathBuf| home.is_absolute() && home.parent().is_some() && !is_system(home);
    env::home_dir().filter(is_own)
}

fn is_system(path: &Path) -> bool {
    SYSTEM
        .iter()
        .chain(&["/proc", "/dev"])
        .any(|system| path.starts_with(system))
}

/// Whether a folder holds the user's own work, and so is never shown whole.
fn is_personal(folder: &Path) -> bool {
    let personal = [
        env::home_dir(),
        env::current_dir().ok(),
        Some(env::temp_dir()),
    ];
    personal
        .iter()
        .flatten()
        .any(|path| path.starts_with(folder))
}

fn paths_in(variable: &str) -> Vec<PathBuf> {
    let paths = env::var_os(variable).unwrap_or_default();
    env::split_paths(&paths)
        .filter(|path| path.is_absolute())
        .collect()
}

/// What every sandbox shows, read-only.
pub fn visible_paths() -> Vec<PathBuf> {
    let mut paths = paths_in("PATH");
    paths.extend(["JAVA_HOME", "RUSTUP_HOME"].into_iter().flat_map(paths_in));
    paths.extend(home().map(|home| home.join(".rustup")));
    paths.extend(
        TOOLS
            .iter()
            .flat_map(which::which)
            .flat_map(|tool| installation(&tool)),
    );
    paths.retain(|path| !is_personal(path) && !is_system(path));
    paths.extend(paths_in(EXTRA_PATHS));
    paths.extend(SYSTEM.iter().map(PathBuf::from));
    let is_setting = |name: &str| SETTINGS.iter().any(|start| name.starts_with(start));
    let settings = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    let settings = settings.filter(|entry| entry.file_name().to_str().is_some_and(is_setting));
    paths.extend(settings.map(|entry| entry.path()));
    paths.retain(|path| path.exists());
    paths.sort();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
    paths
}

/// The folders that a program needs, given that it is `ROOT/bin/NAME` or a link to such a file.
pub fn installation(program: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for file in [Some(program.to_owned()), program.canonicalize().ok()]
        .into_iter()
        .flatten()
    {
        let folder = file
            .parent()
            .filter(|folder| folder.ends_with("bin") || folder.ends_with("shims"));
        match folder.and_then(Path::parent) {
            None => paths.push(file),
            // These hold credentials or documents beside the tools.
            Some(root)
                if is_personal(root) || root.ends_with(".cargo") || root.ends_with(".local") =>
            {
                paths.extend(["bin", "lib", "registry", "git"].map(|part| root.join(part)));
            }
            Some(root) => paths.push(root.to_owned()),
        }
    }
    paths.retain(|path| !is_system(path));
    paths
}

/// What to show of a program that a manifest names: its installation if it is on the user's PATH,
/// or its file if it is the referee or lies in a `bin` folder. Any other may be someone's solution.
pub fn needed_to_run(program: &Path) -> Vec<PathBuf> {
    let folder = program.parent().unwrap_or(program);
    let is_referee = || env::current_exe().ok() == program.canonicalize().ok();
    if paths_in("PATH").iter().any(|known| known == folder) {
        installation(program)
    } else if !is_system(program) && (folder.ends_with("bin") || is_referee()) {
        vec![program.to_owned()]
    } else {
        Vec::new()
    }
}
