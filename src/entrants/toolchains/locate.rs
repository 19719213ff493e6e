//! Finds the program that a command means, though it was written on another system.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::programs::{self, find_on, find_program, name_of, versionless_name};
use crate::entrants::files;
use crate::process::{self, Launch};

/// A compiler or an interpreter that a command names, and that the machine lacks.
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not on the PATH: install it, or give its path")]
pub struct MissingToolchain(String);

/// Finds a command's program, and says why if the system would not run it.
pub fn locate(launch: Launch) -> Result<Launch> {
    find(adapt(launch))
}

/// Respells a command's paths for this system, and puts a script's interpreter in front of it.
pub fn adapt(mut launch: Launch) -> Launch {
    let folder = launch.folder.clone().unwrap_or_default();
    launch.program = with_slashes(launch.program.as_os_str(), &folder).into();
    if launch.folder.is_some()
        && let Some(name) = absent_toolchain(&launch.program, &folder)
    {
        launch.program = name.into();
    }
    if launch.program.components().count() > 1 {
        launch.program = in_real_case(&launch.program, &folder);
        if let Some(mut words) = shebang(&folder.join(&launch.program), launch.folder.is_some()) {
            words.push(launch.program.into());
            launch.program = words.remove(0).into();
            launch.args.splice(..0, words);
        }
    }
    let name = name_of(&launch.program);
    // Only the launcher `py` takes a version. With a plain `-3` it would pass over a virtual environment.
    if name == "py"
        && let Some(version) = launch
            .args
            .first()
            .and_then(|arg| arg.to_str()?.strip_prefix("-3"))
        && (version.is_empty() || which::which("py").is_err())
    {
        launch.args.remove(0);
    }
    let mut is_class_path = false;
    for arg in &mut launch.args {
        if is_class_path && let Some(native) = arg.to_str().and_then(native_class_path) {
            *arg = native;
        }
        is_class_path = name.starts_with("java")
            && matches!(arg.to_str(), Some("-cp" | "-classpath" | "--class-path"));
        *arg = with_slashes(arg, &folder);
        if files::is_source(arg.as_ref()) {
            *arg = in_real_case(arg.as_ref(), &folder).into();
        }
    }
    launch
}

/// [`locate`] for a command that has been adapted. A bare name is looked for on the command's own PATH.
pub fn find(mut launch: Launch) -> Result<Launch> {
    if launch.program.components().count() > 1 {
        return launch.located();
    }
    let name = launch.program.to_string_lossy().into_owned();
    let beside = launch.folder.clone().unwrap_or_default().join(&name);
    let found = match programs::variable(&launch, "PATH") {
        Some(path) => find_on(Some(path), &name),
        None => find_program(&name),
    };
    // Windows looks in the working folder too.
    let is_from_windows = launch.folder.is_some() && name.ends_with(".exe");
    if let Some(found) = found {
        launch.program = std::path::absolute(found)?;
    } else if is_from_windows && process::program_file(&beside).is_file() {
        launch.program = Path::new(".").join(name);
    } else if programs::trial_arguments(name.as_ref()).is_some() && !beside.is_file() {
        bail!(MissingToolchain(name));
    }
    launch.located()
}

/// The interpreter on a script's `#!` line, and its options. Run by that, the script needs no permission
/// to execute, which archives lose, nor Unix line ends, nor the interpreter to be where its author had it.
fn shebang(script: &Path, is_in_folder: bool) -> Option<Vec<OsString>> {
    let metadata = script.metadata().ok().filter(|file| file.is_file())?;
    let mut head = Vec::new();
    File::open(script)
        .ok()?
        .take(256)
        .read_to_end(&mut head)
        .ok()?;
    let head = String::from_utf8_lossy(&head);
    let line = head.trim_start_matches('\u{feff}').strip_prefix("#!")?;
    let words = line.lines().next()?.split_whitespace();
    let words = words.skip_while(|word| word.ends_with("/env") || *word == "-S");
    let mut words = Vec::from_iter(words.map(OsString::from));
    let interpreter = Path::new(words.first()?);
    let name = name_of(interpreter);
    let is_here = interpreter.is_absolute() && interpreter.is_file();
    // A shell cannot read CRLF, and says so less clearly than `located` does.
    let is_stripped_shell = ["sh", "bash"].contains(&&*name)
        && is_in_folder
        && !(is_here && process::is_executable(&metadata))
        && !head.contains('\r');
    if !is_here {
        words[0] = name.clone().into();
    }
    (is_stripped_shell || programs::trial_arguments(name.as_ref()).is_some()).then_some(words)
}

/// The name on the PATH for a toolchain's program that only its author's machine has at that path,
/// such as `.venv\Scripts\python.exe`.
fn absent_toolchain(program: &Path, folder: &Path) -> Option<String> {
    let (place, name) = program.to_str()?.rsplit_once(['/', '\\'])?;
    let is_absent = place != "." && !process::program_file(&folder.join(program)).exists();
    programs::trial_arguments(name.as_ref()).filter(|_| is_absent)?;
    [name_of(name.as_ref()), versionless_name(name.as_ref())]
        .into_iter()
        .find(|name| find_program(name).is_some())
}

/// A path as the disk spells it, if it was written on a system where letter case does not matter.
pub fn in_real_case(path: &Path, folder: &Path) -> PathBuf {
    if folder.join(path).exists() {
        return path.to_owned();
    }
    let mut real = PathBuf::new();
    for part in path.components() {
        let above = Path::new(".").join(folder).join(&real);
        if above.join(part).exists() {
            real.push(part);
            continue;
        }
        let entries = above.read_dir().into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name());
        match &Vec::from_iter(names.filter(|name| name.eq_ignore_ascii_case(part)))[..] {
            [only] => real.push(only),
            _ => return path.to_owned(),
        }
    }
    real
}

/// A list of relative paths with this system's separator: `;` on Windows, and `:` elsewhere.
fn native_class_path(list: &str) -> Option<OsString> {
    let list = list.replace('\\', "/");
    let paths = list.split([':', ';']);
    // One that starts with a slash may be the rest of `C:/`, and is tied to its machine anyway.
    let is_relative = paths.clone().all(|path| !path.starts_with('/'));
    std::env::join_paths(paths).ok().filter(|_| is_relative)
}

/// Turns a Windows path's backslashes into slashes, if only then does its folder exist.
fn with_slashes(word: &OsStr, folder: &Path) -> OsString {
    let Some(text) = word.to_str().filter(|text| text.contains('\\')) else {
        return word.into();
    };
    let slashed = text.replace('\\', "/");
    let (as_typed, turned) = (folder.join(text), folder.join(&slashed));
    let is_path = !slashed.starts_with('/') && turned.parent().is_some_and(Path::is_dir);
    match is_path && as_typed != turned && !as_typed.exists() {
        true => slashed.into(),
        false => word.into(),
    }
}

/// Refuses an interpreter's script that is not there, which would otherwise crash in every game.
pub fn check_script(launch: &Launch) -> Result<()> {
    if let Some(script) = programs::script_index(launch).map(|at| Path::new(&launch.args[at]))
        && files::is_source(script)
        && !launch
            .folder
            .clone()
            .unwrap_or_default()
            .join(script)
            .exists()
    {
        bail!("{} does not exist", script.display());
    }
    Ok(())
}
