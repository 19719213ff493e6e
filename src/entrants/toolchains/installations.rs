//! Finds the files of compilers and interpreters, so that a sandbox can show them.

use std::env;
use std::path::{Path, PathBuf};

use super::programs::tool_names;
use crate::entrants::copies::original_of;

const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
];

/// Of /etc, only names that start with one of these are shown.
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
    "hosts",
    "matplotlibrc",
    "fonts",
];

/// Variables that list the folders of programs and libraries.
pub const PATH_VARIABLES: &[&str] = &[
    "PATH",
    "LD_LIBRARY_PATH",
    "LIBRARY_PATH",
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "PYTHONPATH",
    "PYTHONHOME",
    "NODE_PATH",
    "CLASSPATH",
    "JAVA_HOME",
    "RUSTUP_HOME",
    "PYENV_ROOT",
    "GOROOT",
    "GOMODCACHE",
    "GEM_HOME",
    "GEM_PATH",
    "RUBYLIB",
];

/// What toolchains read under the home folder, without being told to.
const UNDER_HOME: &[&str] = &[
    ".rustup",
    ".local/lib",
    ".node_modules",
    ".gem/ruby",
    ".local/share/gem",
    ".tool-versions",
];

/// Files that choose a toolchain's version for their folder and those below it.
const VERSION_FILES: &[&str] = &[
    ".python-version",
    ".node-version",
    ".ruby-version",
    ".java-version",
    ".tool-versions",
    "rust-toolchain",
    "rust-toolchain.toml",
];

/// A folder with one of these beside its `bin` or `shims` may be a toolchain's or a version manager's.
const INSTALLED_PARTS: &[&str] = &[
    "lib", "lib64", "libexec", "share", "tools", "versions", "installs",
];

/// More paths to show, separated as in PATH.
pub const EXTRA_PATHS: &str = "TILEJUDGE_SANDBOX_PATHS";

/// The home folder, unless it is one that cannot be swapped for an empty one.
pub fn home() -> Option<PathBuf> {
    let is_root = |home: &Path| real(home).parent().is_none();
    env::home_dir()
        .filter(|home| home.is_absolute() && !is_root(home) && !is_system(home) && home.is_dir())
}

pub fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

pub fn is_system(path: &Path) -> bool {
    let path = real(path);
    SYSTEM.iter().any(|system| path.starts_with(system))
}

/// Whether a folder holds the user's own work or credentials, and so is never shown whole.
/// Real paths are compared, since a link on either side would otherwise hide the match.
fn is_personal(folder: &Path) -> bool {
    let home = env::home_dir().unwrap_or_default();
    let parts = [".", ".cargo", ".config", ".local", ".local/share", ".ssh"];
    let mut personal = Vec::from(parts.map(|part| home.join(part)));
    personal.extend([".".into(), env::temp_dir()]);
    personal.extend(env::var_os("CARGO_HOME").map(PathBuf::from));
    // Under sudo, or with HOME changed, the PATH can lead into a home folder that is not HOME.
    let marks = [".ssh", ".local", ".profile", ".bashrc", ".zshrc"];
    let is_of_a_home = folder.ends_with(".cargo")
        || folder.ends_with(".local")
        || marks.iter().any(|mark| folder.join(mark).exists());
    let folder = real(folder);
    is_of_a_home
        || folder.parent() == Some(Path::new("/home"))
        || personal.iter().any(|path| real(path).starts_with(&folder))
}

pub fn extra_paths() -> Vec<PathBuf> {
    let list = env::var_os(EXTRA_PATHS);
    list.iter().flat_map(env::split_paths).collect()
}

/// What every sandbox shows, read-only. `libraries` are the folders that variables name.
pub fn visible_paths(libraries: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut paths = libraries;
    let tools = tool_names().flat_map(which::which_all).flatten();
    paths.extend(tools.flat_map(|tool| installation(&tool)));
    if let Some(home) = home() {
        let cargo = env::var_os("CARGO_HOME").map_or(home.join(".cargo"), PathBuf::from);
        paths.extend(["registry", "git"].map(|part| cargo.join(part)));
        paths.extend(UNDER_HOME.iter().map(|part| home.join(part)));
    }
    paths.sort();
    paths.dedup();
    paths.retain(|path| !is_personal(path));
    paths.extend(extra_paths());
    paths.extend(SYSTEM.iter().map(PathBuf::from));
    let is_setting = |name: &str| SETTINGS.iter().any(|start| name.starts_with(start));
    let settings = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    let settings = settings.filter(|entry| entry.file_name().to_str().is_some_and(is_setting));
    paths.extend(settings.map(|entry| entry.path()));
    paths
}

/// The files that a program needs, given that it is `ROOT/bin/NAME` or a chain of links to one.
/// The program must be one that the user chose, since all of a root may be shown.
pub fn installation(program: &Path) -> Vec<PathBuf> {
    let mut paths = vec![program.to_owned()];
    for root in roots(program) {
        let has = |part: &&str| root.join(part).exists();
        // A folder that a link only passes through, such as `~/dotfiles`, has no toolchain.
        let is_installed_here = real(program).starts_with(real(&root)) || has(&"shims");
        let is_only_tools = INSTALLED_PARTS.iter().any(has) && !is_personal(&root);
        // A virtual environment may be made in a project's own folder.
        if has(&"pyvenv.cfg") || is_installed_here && !is_only_tools {
            paths.extend(runtime_parts(&root));
        } else if is_installed_here {
            paths.push(root);
        }
    }
    paths.retain(|path| !is_personal(path));
    paths
}

/// What to show of a program that a manifest names: its installation if it is on the user's PATH,
/// or its file if it is the referee or lies in a `bin` folder. Any other may be someone's solution.
pub fn needed_to_run(program: &Path) -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    if env::split_paths(&path).any(|folder| program.parent() == Some(&folder)) {
        return installation(program);
    }
    let file = real(program);
    let is_referee = env::current_exe().is_ok_and(|referee| referee == file);
    match is_referee || is_system(&file) || file.with_file_name("").ends_with("bin") {
        true => vec![program.to_owned()],
        false => Vec::new(),
    }
}

/// The parts of an installation that hold no one's work.
pub fn runtime_parts(root: &Path) -> [PathBuf; 4] {
    ["bin", "lib", "lib64", "pyvenv.cfg"].map(|part| root.join(part))
}

/// The folders above `bin`, for a program and for each link that it leads through.
pub fn roots(program: &Path) -> Vec<PathBuf> {
    let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let mut roots = Vec::new();
    // Linux follows no more links than this.
    for file in std::iter::successors(Some(program.to_owned()), next).take(40) {
        let folder = file.with_file_name("");
        if (folder.ends_with("bin") || folder.ends_with("shims")) && !is_system(&folder) {
            roots.extend(folder.parent().map(Path::to_owned));
        }
    }
    roots.retain(|root| root.parent().is_some());
    roots
}

/// The files in or above a working folder that choose a toolchain's version.
pub fn version_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = nearest(folder, VERSION_FILES);
    files.retain(|file| file.is_file());
    files
}

/// For each name, the nearest file or folder in or above `folder`.
/// A bot's own link could lead anywhere, so none is taken.
pub fn nearest(folder: &Path, names: &[&str]) -> Vec<PathBuf> {
    let folder = real(folder);
    let mut found = Vec::new();
    for name in names {
        let mut paths = folder.ancestors().map(|above| above.join(name));
        found.extend(paths.find(|path| path.exists()));
    }
    found.retain(|path| !original_of(path).is_symlink());
    found
}
