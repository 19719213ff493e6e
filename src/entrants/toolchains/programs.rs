//! The compilers and interpreters that tilejudge knows by name.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::process::Launch;

/// Each toolchain's program, with arguments that start it and do nothing.
#[rustfmt::skip]
pub const TOOLS: &[(&[&str], &[&str])] = &[
    (&["python3", "python", "py", "pypy3", "pypy"], &["-c", "pass"]),
    (&["node", "ruby"], &["-e", "0"]),
    (&["java", "javac", "kotlinc", "ocamlopt"], &["-version"]),
    (&["npm", "deno", "bun", "mvn", "gradle", "ghc", "swiftc", "julia", "perl", "php", "rscript"], &["--version"]),
    (&["dotnet"], &["--info"]),
    (&["lua"], &["-v"]),
    (&["cc", "c++", "gcc", "g++", "clang", "clang++", "make", "cmake", "cargo", "rustc"], &["--version"]),
    (&["go", "zig"], &["version"]),
];

/// Programs that run a script, which then names the bot.
const INTERPRETERS: [&str; 13] = [
    "python", "py", "pypy", "node", "nodejs", "java", "sh", "bash", "dash", "ruby", "perl", "php",
    "lua",
];

/// Programs that can stand in for one another, where the one that is named is not installed.
const ALTERNATIVES: [&[&str]; 3] = [
    &["python3", "python", "py"],
    &["c++", "g++", "clang++"],
    &["cc", "gcc", "clang"],
];

/// A program's name, without its folder or `.exe`.
pub fn name_of(program: &Path) -> String {
    let name = program
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    name.trim_end_matches(".exe").to_owned()
}

/// `python` for `python3.12`, and `g++` for `g++-13`.
pub fn versionless_name(program: &Path) -> String {
    let is_of_version = |c: char| c.is_ascii_digit() || ".-".contains(c);
    name_of(program).trim_end_matches(is_of_version).into()
}

/// Finds a program on the PATH, or else one that can stand in for it.
pub fn find_program(name: &str) -> Option<PathBuf> {
    find_on(std::env::var_os("PATH").as_deref(), name)
}

pub fn find_on(path: Option<&OsStr>, name: &str) -> Option<PathBuf> {
    let all = |name: &str| {
        which::which_in_all(name.to_owned(), path, ".")
            .into_iter()
            .flatten()
    };
    let plain = name.trim_end_matches(".exe");
    let family = ALTERNATIVES
        .into_iter()
        .find(|family| family.contains(&plain));
    let Some(family) = family else {
        return all(name).chain(all(plain)).next();
    };
    let names = [&name].into_iter().chain(family);
    let mut found = Vec::from_iter(names.flat_map(|name| all(name)));
    if plain == "python3" {
        // The order of the PATH decides, as an active environment on Windows has only `python`.
        let folders = Vec::from_iter(path.iter().flat_map(std::env::split_paths));
        found.sort_by_key(|file| {
            let is_python2 = name_of(file) == "python" && file.with_file_name("python2").exists();
            let folder = folders.iter().position(|it| file.parent() == Some(it));
            (is_python2 || name_of(file) == "py", folder)
        });
    }
    let mut found = found.into_iter();
    // Windows comes with a python3.exe there that only offers to install Python.
    let is_placeholder = |path: &PathBuf| {
        path.parent()
            .is_some_and(|folder| folder.ends_with("WindowsApps"))
    };
    let first = found.next()?;
    if is_placeholder(&first) {
        return found.find(|path| !is_placeholder(path)).or(Some(first));
    }
    Some(first)
}

/// The arguments that try out a program, if it is a toolchain's, such as `python3.12` or `g++-13`.
pub fn trial_arguments(program: &Path) -> Option<&'static [&'static str]> {
    let name = versionless_name(program);
    let tool = TOOLS.iter().find(|(names, _)| names.contains(&&*name));
    tool.map(|(_, arguments)| *arguments)
}

/// A toolchain's program that a shell or a build tool has failed to find, and that is not installed.
pub fn missing_from(output: &[u8]) -> Option<&'static str> {
    let output = String::from_utf8_lossy(output);
    let is_missed = |name: &&str| {
        let complaints = [
            ": not found",
            ": command not found",
            ": No such file",
            "` not found",
        ];
        let is_word_start = |at: usize| output[..at].ends_with([' ', '`']);
        let is_made = |complaint| {
            output
                .match_indices(&format!("{name}{complaint}"))
                .any(|(at, _)| is_word_start(at))
        };
        complaints.into_iter().any(is_made) && find_program(name).is_none()
    };
    TOOLS
        .iter()
        .flat_map(|(names, _)| names.iter().copied())
        .find(is_missed)
}

/// The index, among an interpreter's arguments, of the script that it runs.
pub fn script_index(program: &str, args: &[String]) -> Option<usize> {
    let name = versionless_name(program.as_ref());
    let mut args = args
        .iter()
        .enumerate()
        .filter(|_| INTERPRETERS.contains(&&*name));
    loop {
        match args.next()? {
            // What follows these is code or a module, not a file.
            (_, flag) if ["-c", "-e", "-m"].contains(&flag.as_str()) => return None,
            (_, flag) if ["-cp", "-classpath", "-X", "-W"].contains(&flag.as_str()) => {
                args.next();
            }
            (_, flag) if flag.starts_with('-') => {}
            (index, _) => return Some(index),
        }
    }
}

/// The index, among a command's arguments, of the script that it runs.
pub fn script_of(launch: &Launch) -> Option<usize> {
    let args = launch.args.iter().map(|arg| arg.to_string_lossy().into());
    script_index(&launch.program.to_string_lossy(), &args.collect::<Vec<_>>())
}

/// The value that a command is given for a variable.
pub fn variable<'a>(launch: &'a Launch, name: &str) -> Option<&'a OsStr> {
    let last = launch.env.iter().rfind(|(known, _)| known == name);
    last.map(|(_, value)| value.as_os_str())
}
