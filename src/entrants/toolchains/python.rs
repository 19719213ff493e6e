//! The ways in which Python is installed, and finds its modules.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::installations::{self, real};
use super::programs;
use crate::process::{self, Launch, Supervisor};
use crate::text;

/// The library modules that bots import, directly or through others.
const LIBRARY_MODULES: &str = "argparse array ast base64 bisect collections contextlib copy csv \
    dataclasses datetime decimal dis enum fractions functools hashlib heapq inspect json keyword \
    logging math numbers operator pathlib pickle platform pprint queue random re secrets select \
    shutil signal socket statistics string struct subprocess tempfile threading token tokenize \
    traceback types typing warnings weakref";

fn is_python(program: &Path) -> bool {
    ["python", "py", "pypy"].contains(&&*programs::versionless_name(program))
}

/// If another bot beside a Python script has a library module's name, loads that module before the
/// script's folder can hide it. Any other file, such as an author's own `queue.py`, is meant to be imported.
pub fn preload_hidden_modules(launch: &mut Launch, is_bot: impl Fn(&Path) -> bool) {
    let Some(at) = programs::script_index(launch).filter(|_| is_python(&launch.program)) else {
        return;
    };
    let script = real(
        &launch
            .folder
            .clone()
            .unwrap_or_default()
            .join(&launch.args[at]),
    );
    let is_hidden = |module: &&str| {
        let file = script.with_file_name(format!("{module}.py"));
        // A random player is kept beside many a bot, and is often not entered with it.
        let is_random_player = *module == "random" && file.is_file();
        is_random_player || is_bot(&file) || is_bot(&script.with_file_name(module))
    };
    let modules = Vec::from_iter(LIBRARY_MODULES.split(' ').filter(is_hidden)).join(", ");
    if !modules.is_empty() {
        let code = format!(
            "import sys; del sys.argv[0]; sys.path[:] = filter(None, sys.path); import os, {modules}; \
             __file__ = os.path.abspath(sys.argv[0]); \
             sys.path.insert(0, os.path.dirname(os.path.realpath(__file__))); \
             exec(compile(open(__file__, 'rb').read(), __file__, 'exec'))"
        );
        launch.args.splice(at..at, ["-c".into(), code.into()]);
    }
}

/// The folder of the interpreter that a virtual environment was made from.
fn base_of(venv: &Path) -> Option<PathBuf> {
    let settings = text::read(&venv.join("pyvenv.cfg"), text::MIB).ok()?;
    let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
    let (_, home) = pairs.find(|(key, _)| key.trim() == "home")?;
    Some(home.trim().into())
}

/// The interpreter of a virtual environment. One that was copied from another machine, as
/// students' are, does not count.
pub fn venv_interpreter(venv: &Path) -> Option<PathBuf> {
    base_of(venv).filter(|base| base.is_dir())?;
    let venv = std::path::absolute(venv).ok()?;
    let places = ["bin/python", "Scripts/python.exe"].map(|file| venv.join(file));
    let python = places.into_iter().find(|file| file.is_file())?;
    // Its packages are of no use to another version.
    let version = programs::name_of(&real(&python));
    let has_packages = !version.starts_with("python3.") || venv.join("lib").join(version).is_dir();
    let is_native = Launch::new(&python, [""; 0]).located().is_ok();
    (has_packages && is_native).then_some(python)
}

/// Does for a command what a virtual environment's `activate` script does for a shell.
pub fn activate(launch: &mut Launch, interpreter: &Path) {
    let bin = interpreter.parent().unwrap_or(interpreter);
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = programs::variable(launch, "PATH").unwrap_or(&inherited);
    if let Ok(path) = env::join_paths([bin.into()].into_iter().chain(env::split_paths(path))) {
        launch.env.push(("PATH".into(), path));
    }
    let venv = bin.parent().unwrap_or(bin);
    launch.env.push(("VIRTUAL_ENV".into(), venv.into()));
}

/// The folders such as `lib/python3.12` in an installation.
fn libraries_of(root: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = root.join("lib").read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

/// The folders of packages in the installation that a program belongs to.
fn package_folders(program: &Path) -> impl Iterator<Item = PathBuf> {
    let root = program.ancestors().nth(2).unwrap_or(program);
    let libraries = libraries_of(root).chain([root.join("Lib")]);
    libraries.map(|library| library.join("site-packages"))
}

/// The files behind a program in a Python installation or virtual environment. A bot may name
/// any program, so nothing is given that cannot be seen to be part of one.
pub fn needed_to_run(program: &Path, is_rivals: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let interpreter = match is_python(program) {
        true => program.to_owned(),
        false => program.with_file_name("python"),
    };
    let mut roots = installations::roots(&interpreter);
    // An environment that was made with copies has no link to its base.
    if let Some(base) = roots.first().and_then(|venv| base_of(venv)) {
        roots.extend(installations::roots(&base.join("python3")));
    }
    let mut parts = Vec::new();
    for root in roots.iter().filter(|root| !is_rivals(root)) {
        let has_library = libraries_of(root).any(|library| library.join("os.py").is_file());
        if has_library || root.join("pyvenv.cfg").is_file() {
            let all = installations::runtime_parts(root).into_iter();
            parts.extend(all.filter(|part| part.exists() && real(part).starts_with(real(root))));
        }
    }
    // Showing the interpreter by its name makes the links that lead to it.
    let is_shown = |part: &PathBuf| real(&interpreter).starts_with(real(part));
    if installations::is_system(&interpreter) || parts.iter().any(is_shown) {
        parts.push(interpreter);
    }
    parts
}

/// The folder of packages that tilejudge's own was installed in, unless the PATH leads to its Python.
pub fn packages_beside_referee() -> Option<PathBuf> {
    let referee = process::canonicalize(env::current_exe().ok()?).ok()?;
    let packages = package_folders(&referee).find(|folder| folder.join("tilejudge").is_dir())?;
    let active =
        programs::find_program("python3").and_then(|it| process::canonicalize(it.parent()?).ok());
    (active.as_deref() != referee.parent()).then_some(packages)
}

/// Where the Python on the PATH looks for modules. Setuptools lists editable ones in a `MAPPING`.
pub fn module_folders(supervisor: &mut Supervisor) -> Option<Vec<PathBuf>> {
    const CODE: &str = "import sys; print(sys.base_prefix + '/bin', *sys.path, *[path + end \
        for name, module in list(sys.modules.items()) if name.startswith('__editable__') \
        for path in getattr(module, 'MAPPING', {}).values() for end in ['', '.py']], sep='\\n')";
    let launch = Launch::new(programs::find_program("python3")?, ["-c", CODE]);
    let (finished, _) = supervisor
        .run(&launch, Some(Duration::from_secs(30)))
        .ok()?;
    let paths = str::from_utf8(&finished.stderr)
        .ok()?
        .lines()
        .map(PathBuf::from);
    Some(paths.filter(|path| path.is_absolute()).collect())
}
