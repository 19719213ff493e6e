//! The compilers and interpreters that tilejudge knows by name.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::process::Launch;

/// Each toolchain's program, with arguments that start it and do nothing.
#[rustfmt::skip]
const TOOLS: &[(&[&str], &[&str])] = &[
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

pub fn tool_names() -> impl Iterator<Item = &'static str> {
    TOOLS.iter().flat_map(|(names, _)| names.iter().copied())
}

/// A program's name, without its folder or `.exe`.
pub fn name_of(program: &Path) -> String {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    name.to_lowercase().trim_end_matches(".exe").to_owned()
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
    let all = |name| which::which_in_all(name, path, ".").into_iter().flatten();
    let plain = name.trim_end_matches(".exe");
    let Some(family) = ALTERNATIVES.iter().find(|family| family.contains(&plain)) else {
        return all(name).chain(all(plain)).next();
    };
    if plain == "py" && all(name).next().is_none() {
        return find_on(path, "python3");
    }
    let folders = Vec::from_iter(path.iter().flat_map(std::env::split_paths));
    let rank = |file: &PathBuf| {
        // Windows comes with a python3.exe there that only offers to install Python.
        let is_placeholder = file.with_file_name("").ends_with("WindowsApps");
        // For `python3` the order of the PATH decides, as an active environment on Windows has only `python`.
        let is_python2 = name_of(file) == "python" && file.with_file_name("python2").exists();
        let place = folders
            .iter()
            .position(|folder| file.parent() == Some(folder));
        let order = (is_python2 || name_of(file) == "py", place);
        (is_placeholder, (plain == "python3").then_some(order))
    };
    let names = [name].into_iter().chain(family.iter().copied());
    names.flat_map(all).min_by_key(rank)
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
    let complaints = [
        ": not found",
        ": command not found",
        ": No such file",
        "` not found",
    ];
    for complaint in complaints {
        for (at, _) in output.match_indices(complaint) {
            let word = output[..at].rsplit_once([' ', '`']).map(|(_, word)| word);
            if let Some(name) = tool_names().find(|name| Some(*name) == word)
                && find_program(name).is_none()
            {
                return Some(name);
            }
        }
    }
    None
}

/// The index, among an interpreter's arguments, of the script that it runs.
pub fn script_index(launch: &Launch) -> Option<usize> {
    if !INTERPRETERS.contains(&&*versionless_name(&launch.program)) {
        return None;
    }
    let mut index = 0;
    loop {
        index += match &*launch.args.get(index)?.to_string_lossy() {
            // What follows these is code or a module, not a file.
            "-c" | "-e" | "-m" => return None,
            "-cp" | "-classpath" | "-X" | "-W" => 2,
            flag if flag.starts_with('-') => 1,
            _ => return Some(index),
        };
    }
}

/// The value that a command is given for a variable.
pub fn variable<'a>(launch: &'a Launch, name: &str) -> Option<&'a OsStr> {
    let last = launch.env.iter().rfind(|(known, _)| known == name);
    last.map(|(_, value)| value.as_os_str())
}
