//! The ways in which Python is installed, and finds its modules.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{installations, programs};
use crate::process::{self, Launch, Supervisor};

/// The library modules that bots import, directly or through others.
const LIBRARY_MODULES: &str = "argparse array ast base64 bisect collections contextlib copy csv \
    dataclasses datetime decimal dis enum fractions functools hashlib heapq inspect json keyword \
    logging math numbers operator pathlib pickle platform pprint queue random re secrets select \
    shutil signal socket statistics string struct subprocess tempfile threading token tokenize \
    traceback types typing warnings weakref";

pub fn is_python(program: &Path) -> bool {
    ["python", "py", "pypy"].contains(&&*programs::versionless_name(program))
}

/// The files beside a script that have a library module's name, each with that name.
pub fn namesakes(script: &Path) -> impl Iterator<Item = (&'static str, PathBuf)> {
    let files = LIBRARY_MODULES.split(' ').flat_map(|module| {
        [".py", "/__init__.py"].map(|end| (module, script.with_file_name(module.to_owned() + end)))
    });
    files.filter(|(_, file)| file.is_file())
}

/// Loads these library modules before a script's folder can hide them, then runs it as Python would.
/// `script` is the script's place among the arguments.
pub fn preload(launch: &mut Launch, script: usize, modules: &[&str]) {
    let code = format!(
        "import sys; del sys.argv[0]; sys.path[:] = filter(None, sys.path); import os, {}; \
         __file__ = os.path.abspath(sys.argv[0]); \
         sys.path.insert(0, os.path.dirname(os.path.realpath(__file__))); \
         exec(compile(open(__file__, 'rb').read(), __file__, 'exec'))",
        modules.join(", ")
    );
    launch
        .args
        .splice(script..script, ["-c".into(), code.into()]);
}

/// The interpreter of the virtual environment in a folder. One that was copied from another
/// machine, as students' are, does not count.
pub fn venv_interpreter(folder: &Path) -> Option<PathBuf> {
    let usable = |venv: PathBuf| {
        let settings = crate::text::read(&venv.join("pyvenv.cfg"), crate::text::MIB).ok()?;
        let setting = |key| {
            settings
                .lines()
                .find_map(|line| line.strip_prefix(key)?.trim().strip_prefix('='))
        };
        let venv = std::path::absolute(venv).ok()?;
        let python = ["bin/python", "Scripts/python.exe"]
            .map(|file| venv.join(file))
            .into_iter()
            .find(|file| file.is_file())?;
        // Its packages are of no use to another version.
        let real = python.canonicalize().ok()?;
        let name = real.file_name()?.to_str()?;
        let has_packages = !name.starts_with("python3.") || venv.join("lib").join(name).is_dir();
        let is_native = Launch::new(&python, [""; 0]).located().is_ok();
        (has_packages && is_native && Path::new(setting("home")?.trim()).is_dir()).then_some(python)
    };
    [".venv", "venv"]
        .into_iter()
        .find_map(|name| usable(folder.join(name)))
}

/// Does for a command what a virtual environment's `activate` script does for a shell.
pub fn activate(launch: &mut Launch, interpreter: &Path) {
    let folder = interpreter.parent().unwrap_or(interpreter);
    let path = programs::variable(launch, "PATH")
        .map(Into::into)
        .or_else(|| env::var_os("PATH"));
    let folders = [folder.to_owned()]
        .into_iter()
        .chain(path.iter().flat_map(env::split_paths));
    launch
        .env
        .extend(env::join_paths(folders).map(|path| ("PATH".into(), path)));
    launch.env.extend(
        folder
            .parent()
            .map(|venv| ("VIRTUAL_ENV".into(), venv.into())),
    );
    let name = launch
        .program
        .to_str()
        .unwrap_or_default()
        .trim_end_matches(".exe");
    if ["python", "python3", "py"].contains(&name) {
        launch.program = interpreter.into();
        launch
            .args
            .drain(..usize::from(launch.args.first().is_some_and(|first| first == "-3")));
    }
}

/// The files behind a program in a Python installation or virtual environment. A bot may name
/// any program, so nothing is given that cannot be seen to be part of one.
pub fn needed_to_run(program: &Path, is_rivals: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let is_installation = |root: &PathBuf| {
        let versions = root.join("lib").read_dir().into_iter().flatten().flatten();
        root.join("pyvenv.cfg").is_file()
            || versions
                .into_iter()
                .any(|version| version.path().join("os.py").is_file())
    };
    let interpreter = if is_python(program) {
        program.to_owned()
    } else {
        program.with_file_name("python")
    };
    let mut roots: Vec<PathBuf> = installations::roots(&interpreter).collect();
    // An environment that was made with copies has no link to its base.
    let settings = roots
        .first()
        .map(|venv| crate::text::read(&venv.join("pyvenv.cfg"), crate::text::MIB));
    let settings = settings.into_iter().flatten().collect::<String>();
    let homes = settings
        .lines()
        .filter_map(|line| line.strip_prefix("home = "));
    roots.extend(
        homes.flat_map(|home| installations::roots(&Path::new(home.trim()).join("python3"))),
    );
    roots.retain(|root| is_installation(root) && !is_rivals(root));
    let real = |path: &Path| path.canonicalize().unwrap_or_default();
    let mut parts = Vec::new();
    for root in roots {
        let is_inside = |part: &PathBuf| real(part).starts_with(real(&root));
        parts.extend(
            installations::runtime_parts(&root)
                .into_iter()
                .filter(is_inside),
        );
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
    let root = referee.parent()?.parent()?;
    let versions = root.join("lib").read_dir().into_iter().flatten().flatten();
    let libraries = versions.map(|it| it.path()).chain([root.join("Lib")]);
    let mut folders = libraries.map(|library| library.join("site-packages"));
    let packages = folders.find(|folder| folder.join("tilejudge").is_dir())?;
    let active =
        programs::find_program("python3").and_then(|it| process::canonicalize(it.parent()?).ok());
    (active.as_deref() != referee.parent()).then_some(packages)
}

/// Where the Python on the PATH looks for modules. Setuptools lists editable ones in a `MAPPING`.
pub fn module_folders(supervisor: &mut Supervisor) -> Vec<PathBuf> {
    const CODE: &str = "import sys; print(sys.base_prefix + '/bin', *sys.path, *[path + end \
        for name, module in list(sys.modules.items()) if name.startswith('__editable__') \
        for path in getattr(module, 'MAPPING', {}).values() for end in ['', '.py']], sep='\\n')";
    let ask = |python| {
        let launch = Launch::new(python, ["-c", CODE]);
        supervisor.run(&launch, Some(Duration::from_secs(30))).ok()
    };
    let said = programs::find_program("python3")
        .and_then(ask)
        .map(|(finished, _)| finished.stderr);
    let said = String::from_utf8(said.unwrap_or_default()).unwrap_or_default();
    said.lines()
        .map(PathBuf::from)
        .filter(|path| path.is_absolute())
        .collect()
}
