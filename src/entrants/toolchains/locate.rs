//! Finds the program that a command means, though it was written on another system.

use std::ffi::OsString;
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
    let mut launch = through_interpreter(launch);
    let folder = launch.folder.clone().unwrap_or_default();
    let named = name_of(&launch.program);
    if launch.program.components().count() == 1
        && let Some(name) = launch.program.to_str()
    {
        let path = programs::variable(&launch, "PATH");
        match path.map_or_else(|| find_program(name), |path| find_on(Some(path), name)) {
            Some(found) => launch.program = std::path::absolute(found)?,
            // Windows looks in the working folder too.
            None if launch.folder.is_some()
                && name.ends_with(".exe")
                && process::program_file(&folder.join(name)).is_file() =>
            {
                launch.program = Path::new(".").join(name);
            }
            None if programs::trial_arguments(name.as_ref()).is_some()
                && !folder.join(name).is_file() =>
            {
                return Err(MissingToolchain(name.into()).into());
            }
            None => {}
        }
    }
    // Only the launcher `py` takes a version, as in `py -3`.
    let is_version = |arg: &OsString| arg.as_encoded_bytes().starts_with(b"-3");
    if named == "py"
        && name_of(&launch.program) != "py"
        && launch.args.first().is_some_and(is_version)
    {
        launch.args.remove(0);
    }
    let mut is_class_path = false;
    for arg in &mut launch.args {
        if is_class_path && let Some(native) = arg.to_str().and_then(native_class_path) {
            *arg = native;
        }
        is_class_path = named.starts_with("java")
            && ["-cp", "-classpath", "--class-path"]
                .iter()
                .any(|flag| arg == flag);
        *arg = with_slashes(std::mem::take(arg), &folder);
        if files::is_source(arg.as_ref()) {
            *arg = in_real_case(arg.as_ref(), &folder).into();
        }
    }
    launch.located()
}

/// Runs a script by the interpreter on its `#!` line. It then needs no permission to execute,
/// which archives lose, nor Unix line ends, nor the interpreter to be where its author had it.
pub fn through_interpreter(mut launch: Launch) -> Launch {
    let folder = launch.folder.clone().unwrap_or_default();
    launch.program = with_slashes(launch.program.into(), &folder).into();
    if launch.folder.is_some()
        && let Some(name) = absent_toolchain(&launch.program, &folder)
    {
        launch.program = name.into();
    }
    if launch.program.components().count() == 1 {
        return launch;
    }
    launch.program = in_real_case(&launch.program, &folder);
    let (script, mut head) = (folder.join(&launch.program), Vec::new());
    let Some(file) = script.metadata().ok().filter(|file| file.is_file()) else {
        return launch;
    };
    let _ = std::fs::File::open(script).and_then(|file| file.take(256).read_to_end(&mut head));
    let head = String::from_utf8_lossy(&head);
    let line = head
        .trim_start_matches('\u{feff}')
        .strip_prefix("#!")
        .and_then(|rest| rest.split('\n').next());
    let words = line.unwrap_or_default().split_whitespace();
    let words: Vec<&str> = words
        .skip_while(|word| word.ends_with("/env") || *word == "-S")
        .collect();
    let Some((interpreter, options)) = words.split_first() else {
        return launch;
    };
    let name = name_of(interpreter.as_ref());
    let is_here = Path::new(interpreter).is_absolute() && Path::new(interpreter).is_file();
    // A shell cannot read CRLF, and says so less clearly than `located` does.
    let is_stripped_shell = ["sh", "bash"].contains(&&*name)
        && launch.folder.is_some()
        && !(is_here && process::is_executable(&file))
        && !head.contains('\r');
    if is_stripped_shell || programs::trial_arguments(name.as_ref()).is_some() {
        let script = std::mem::replace(
            &mut launch.program,
            if is_here {
                interpreter.into()
            } else {
                name.into()
            },
        );
        launch
            .args
            .splice(..0, options.iter().map(Into::into).chain([script.into()]));
    }
    launch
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
        if folder.join(&real).join(part).exists() {
            real.push(part);
            continue;
        }
        let beside = Path::new(".")
            .join(folder)
            .join(&real)
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        let names = beside.map(|entry| entry.file_name());
        match &names
            .filter(|name| name.eq_ignore_ascii_case(part))
            .collect::<Vec<_>>()[..]
        {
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
fn with_slashes(word: OsString, folder: &Path) -> OsString {
    let Some(text) = word.to_str().filter(|text| text.contains('\\')) else {
        return word;
    };
    let slashed = text.replace('\\', "/");
    let (as_typed, turned) = (folder.join(text), folder.join(&slashed));
    let is_path = !slashed.starts_with('/') && turned.parent().is_some_and(Path::is_dir);
    if is_path && as_typed != turned && !as_typed.exists() {
        slashed.into()
    } else {
        word
    }
}

/// Refuses an interpreter's script that is not there, which would otherwise crash in every game.
pub fn check_script(launch: &Launch) -> Result<()> {
    let script = programs::script_of(launch).map(|at| Path::new(&launch.args[at]));
    let folder = launch.folder.as_deref().unwrap_or(Path::new("."));
    match script.filter(|script| files::is_source(script)) {
        Some(script) if !folder.join(script).exists() => {
            bail!("{} does not exist", script.display())
        }
        _ => Ok(()),
    }
}
