//! Finds, without running it, what would stop a student's bot.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use super::files::{File, Files, extension, file_name, is_code, is_document, stem};
use super::project::Project;
use super::source::Source;
use crate::entrants::{MANIFEST, find_program};
use crate::text;

/// The modules that the Python on the PATH can import, unless there is no Python.
static PYTHON_MODULES: LazyLock<Option<HashSet<String>>> = LazyLock::new(|| {
    // The empty folder on the path is the current one, which may be a student's.
    const LIST: &str = "import sys; sys.path[:] = filter(None, sys.path); import os; \
        print('tilejudge', *sys.builtin_module_names, *[name.split('.')[0] \
        for folder in filter(os.path.isdir, sys.path) for name in os.listdir(folder)])";
    let mut python = Command::new(find_program("python3")?);
    let output = python.args(["-c", LIST]).output().ok()?;
    let listed = String::from_utf8_lossy(&output.stdout);
    let names = listed.split_whitespace().map(String::from);
    output.status.success().then(|| names.collect())
});

/// What would stop the bot that starts in `entry`. `folder` has the starter's files too.
pub fn of_bot(project: &Project, entry: &Source, folder: &Files) -> Vec<String> {
    let used = project.used_by(entry);
    let found = [
        empty(entry),
        missing_module(&used, folder),
        missing_crate(folder).filter(|_| extension(&entry.path) == "rs"),
        missed_file(&used, folder),
        never_called(project, entry),
        other_build(project, &used),
        unlinked(entry, &used),
        other_package(project, entry, folder),
        compiled_twice(project, &used, folder),
        outside_package(entry),
        saved_as_text(entry, folder),
    ];
    found.into_iter().flatten().collect()
}

/// The same for a bot whose own manifest is at `path`.
pub fn of_manifest(project: &Project, entry: &Source, folder: &Files, path: &str) -> Vec<String> {
    let (manifest, starter, bot) = (&folder[path], &project.starter, &entry.path);
    let runs_starter = starter.sources.iter().any(|it| manifest.contains(&it.path));
    let runs_entry = starter.names_main(bot) || manifest.contains(stem(bot));
    let text = manifest.text();
    let is_their_own_path = |word: &&str| {
        (word.starts_with('/') || word.get(1..3) == Some(":/") || word.contains(":\\"))
            && word.ends_with(file_name(bot))
    };
    if entry.is_script && runs_starter && !runs_entry {
        vec![format!(
            "{path} runs the starter's bot, not {bot}: correct it"
        )]
    } else if let Some(word) = text.split([' ', '"', '\'']).find(is_their_own_path) {
        vec![format!(
            "{path} names {word}, on the student's own computer: correct it"
        )]
    } else if let Some(problem) = empty(entry).filter(|_| manifest.contains(file_name(bot))) {
        vec![problem]
    } else if manifest.contains("build") || manifest.contains("env") {
        // These may supply what the bot needs.
        Vec::new()
    } else {
        Vec::from_iter(missing_module(&project.used_by(entry), folder))
    }
}

/// Where the starter's own bot plays, looks for a file that may be the student's work, such as `solution`.
pub fn passed_over(project: &Project) -> Option<String> {
    let starter = &project.starter;
    let is_given = |path: &str| (starter.files.keys()).any(|it| file_name(it) == file_name(path));
    let is_named = |path: &str| {
        starter
            .sources
            .iter()
            .any(|it| it.text.contains(file_name(path)))
    };
    let path = project.files.keys().find(|path| {
        let is_data = ["txt", "json", "csv", "png", "jpg"].contains(&&*extension(path));
        let may_be_bot = file_name(path).starts_with(stem(&starter.main.path))
            || project.own.is_empty() && !is_data && !path.starts_with('.');
        may_be_bot && !is_given(path) && !is_named(path) && !is_document(path)
    })?;
    Some(format!(
        "the starter's bot does not use {path}, which may be their work: rename it in their folder, or take it out"
    ))
}

/// Notepad adds `.txt` to a name.
fn saved_as_text(Source { path, .. }: &Source, folder: &Files) -> Option<String> {
    (folder.contains_key(&format!("{path}.txt")))
        .then(|| format!("{path}.txt may be a later {path}: take one out of their folder"))
}

fn outside_package(entry @ Source { path, .. }: &Source) -> Option<String> {
    let has_relative_import = entry.needs().iter().any(|name| name.starts_with('.'));
    (extension(path) == "py" && !path.contains('/') && has_relative_import).then(|| {
        format!("{path} has a relative import, but is in no package: correct it in their folder")
    })
}

/// The default command compiles a backup, such as `old/strategy.cpp`, beside its original.
fn compiled_twice(project: &Project, used: &[&Source], folder: &Files) -> Option<String> {
    let mut first = HashMap::new();
    let is_unit =
        |it: &&&Source| ["c", "cpp", "java"].contains(&&*extension(&it.path)) && !it.can_run;
    let mut units = used.iter().filter(is_unit);
    let (one, other) = units.find_map(|Source { path, text, .. }| {
        let package = text.lines().find(|line| line.starts_with("package "));
        Some((first.insert((package, file_name(path)), path)?, path))
    })?;
    (!is_run_by_starter(project, folder)).then(|| {
        format!("both {one} and {other} would be compiled: take one out of their folder, or add a bot.toml")
    })
}

fn is_run_by_starter(project: &Project, folder: &Files) -> bool {
    (folder.iter())
        .any(|(path, file)| file_name(path) == MANIFEST && project.starter.gave(path, file))
}

fn empty(Source { path, text, .. }: &Source) -> Option<String> {
    (text.trim().is_empty()).then(|| format!("{path} is empty: have it sent again"))
}

fn missing_module(used: &[&Source], folder: &Files) -> Option<String> {
    let present: HashSet<&str> = folder.keys().flat_map(|it| it.split(['/', '.'])).collect();
    let is_written = |text: String, end: &str| {
        (folder.iter()).any(|(path, file)| path.ends_with(end) && file.contains(&text))
    };
    let is_missing = |path: &str, name: &str| {
        let root = name.split('.').next().unwrap_or(name);
        match &*extension(path) {
            "py" if root.is_empty() || present.contains(root) => false,
            "py" => PYTHON_MODULES.iter().any(|all| !all.contains(root)),
            "java" if ["java", "javax", "jdk", "sun"].contains(&root) => false,
            "java" if name.starts_with("org.w3c.") || name.starts_with("org.xml.") => false,
            "java" => {
                let package = name.split(char::is_uppercase).next().unwrap_or(name);
                !is_written(format!("package {}", package.trim_matches('.')), ".java")
            }
            // A name that package.json does not have may be one of Node's own modules.
            "js" | "mjs" | "cjs" if !root.is_empty() => {
                is_written(format!("\"{name}\":"), "package.json")
            }
            "c" | "cpp" | "h" | "hpp" if is_system_header(name) => false,
            _ => !(stem(name).split('.')).all(|word| word.is_empty() || present.contains(word)),
        }
    };
    used.iter().find_map(|file @ Source { path, .. }| {
        let name = file.needs().into_iter().find(|it| is_missing(path, it))?;
        Some(format!(
            "{path} needs `{name}`, which was not sent and is not installed: give a --starter in its language, \
             or add it to their folder, with a bot.toml if it needs a build"
        ))
    })
}

/// The compiler finds these, even if they are in quotes.
fn is_system_header(name: &str) -> bool {
    const USUAL: &str = "assert complex ctype errno fcntl float immintrin inttypes limits locale \
        malloc math memory omp pthread setjmp signal stdarg stdatomic stdbool stddef stdint stdio \
        stdlib string strings threads time unistd wchar";
    match name.strip_suffix(".h") {
        Some(name) => {
            name.starts_with("sys/")
                || name.starts_with("bits/")
                || USUAL.split(' ').any(|it| it == name)
        }
        None => !name.contains('.'),
    }
}

fn missing_crate(folder: &Files) -> Option<String> {
    let mut crates = folder.iter().filter(|it| file_name(it.0) == "Cargo.toml");
    crates.find_map(|(path, file)| {
        let cargo: toml::Table = file.text().parse().ok()?;
        let mut needed = cargo.get("dependencies")?.as_table()?.iter();
        let (name, _) = needed.find(|(_, source)| source.get("path").is_none())?;
        Some(format!(
            "{path} needs `{name}`, which the sandbox cannot download: run `cargo fetch` in their folder"
        ))
    })
}

/// Looks for a quoted path that misses the file it names: an upload of single files loses their
/// folders, and the student's own system may ignore letter case, or take `\` for `/`.
fn missed_file(used: &[&Source], folder: &Files) -> Option<String> {
    let mut by_name = HashMap::<String, Vec<&String>>::new();
    let may_be_opened = |path: &&String| {
        file_name(path).contains('.') && !is_document(path) && extension(path) != "py"
    };
    for path in folder.keys().filter(may_be_opened) {
        let name = file_name(path).to_lowercase();
        by_name.entry(name).or_default().push(path);
    }
    let all_quoted: HashSet<&str> = used.iter().flat_map(|it| it.quoted_paths()).collect();
    let missed = |quoted: &str| {
        let namesakes = by_name.get(&quoted.rsplit(['/', '\\']).next()?.to_lowercase())?;
        // The code may join this path to a folder, so only its end must agree.
        let end = quoted.rsplit("./").next()?.trim_start_matches('/');
        let is_there = namesakes.iter().any(|path| Path::new(path).ends_with(end));
        let is_sentence = quoted.contains(char::is_whitespace) && quoted.get(1..2) != Some(":");
        let is_template =
            is_sentence || quoted.contains(['}', '%', '$', '*', '=']) || quoted.contains("://");
        // Code that also names the file rightly means another by this path, such as an output.
        let is_other = all_quoted.contains(&**namesakes[0]);
        (!is_there && !is_template && !is_other).then_some(namesakes[0])
    };
    used.iter().find_map(|file @ Source { path, .. }| {
        let (quoted, real) = file.quoted_paths().find_map(|it| Some((it, missed(it)?)))?;
        Some(format!(
            "{path} names `{quoted}`, but that file is {real}: move it in their folder, or correct the path"
        ))
    })
}

/// Looks for a build of the student's own that is not the default one: it defines a macro that
/// the code uses, or it leaves out some of the source.
fn other_build(project: &Project, used: &[&Source]) -> Option<String> {
    let is_build =
        |path: &str| ["makefile", "cmakelists.txt"].contains(&&*file_name(path).to_lowercase());
    let (path, build) = project.files.iter().find(|(path, _)| is_build(path))?;
    let text = build.text();
    let words = text.split(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter));
    let macros = words.clone().filter_map(|word| word.strip_prefix("-D"));
    // These are for the C library, or for another target than the bot.
    let mut macros = macros
        .filter(|name| !name.starts_with('_') && !name.contains("DEBUG") && !name.contains("TEST"));
    let is_used = |name: &str| !name.is_empty() && used.iter().any(|it| it.text.contains(name));
    let is_listed = |file: &Source| text.contains(file_name(&file.path));
    let is_left_out = |file: &&Source| {
        let is_unit = ["c", "cpp"].contains(&&*extension(&file.path)) && !file.can_run;
        is_unit && !is_listed(file) && !words.clone().any(|word| word == stem(&file.path))
    };
    let differs = macros.any(is_used)
        || is_listed(used[0]) && !text.contains('*') && used.iter().any(is_left_out);
    (differs && !used[0].is_script && !project.starter.gave(path, build)).then(|| {
        format!("{path} builds it otherwise than the default command: put a bot.toml in their folder, with `build` and `run`")
    })
}

/// The default command links no C with C++, and no second file that has a `main`.
fn unlinked(entry: &Source, used: &[&Source]) -> Option<String> {
    let is_unit = |file: &Source| ["c", "cpp"].contains(&&*extension(&file.path));
    let file = used[1..].iter().find(|file| {
        let is_left_out = file.can_run || extension(&file.path) != extension(&entry.path);
        let is_included = entry.text.contains(file_name(&file.path));
        is_unit(entry) && is_unit(file) && is_left_out && !file.always_has_main() && !is_included
    })?;
    Some(format!(
        "the default command leaves out {}: put a bot.toml in their folder, with `build` and `run`",
        file.path
    ))
}

/// The starter's command does not find a Java class that an editor has put in a package.
fn other_package(project: &Project, entry: &Source, folder: &Files) -> Option<String> {
    let has_package = |file: &Source| file.text.lines().any(|it| it.starts_with("package "));
    let (starter, bot) = (&project.starter, &entry.path);
    (extension(bot) == "java" && is_run_by_starter(project, folder) && has_package(entry) && !has_package(&starter.main))
        .then(|| format!("{bot} is in a package, and the starter is not: take out its `package` line in their folder"))
}

/// Looks for a script that only defines functions, or an editor's sample `Main.java` in place of the starter's.
fn never_called(project: &Project, entry: &Source) -> Option<String> {
    let is_statement = |line: &&str| {
        let word = line.split([' ', ':']).next().unwrap_or(line);
        let is_call = word.contains('(') && !word.contains('=');
        is_call || ["if", "for", "while", "try", "with"].contains(&word)
    };
    let only_defines = |file: &Source| {
        let top = Vec::from_iter(
            file.text
                .lines()
                .filter(|line| line.starts_with(char::is_alphabetic)),
        );
        file.is_script
            && top.last().is_some_and(|line| line.starts_with("def "))
            && !top.iter().any(is_statement)
    };
    let (starter, bot) = (&project.starter, &entry.path);
    let is_sample =
        |file: &Source| file.can_run && starter.uses(&file.path) && !file.text.contains(stem(bot));
    let is_never_called = only_defines(entry) && !only_defines(&starter.main)
        || !entry.can_run && project.own.iter().any(is_sample);
    is_never_called
        .then(|| format!("nothing calls the code in {bot}: add the call in their folder"))
}

/// Source that its language cannot read, and garbled names.
pub fn unreadable(folder: &Files, unused: &HashSet<String>) -> Vec<String> {
    let runs_javac = (folder.get(MANIFEST)).is_some_and(|it| it.contains("-encoding UTF-8"));
    let problem = |(path, file): (&String, &File)| {
        let must_be_utf8 = match &*extension(path) {
            "java" => runs_javac,
            "py" | "rs" | "go" => !file.contains("coding") || file.contains("coding: utf-8"),
            "jar" => false,
            _ => is_code(path) && file.bytes.contains(&0),
        };
        let is_notebook_export = file.contains("\n!pip ") || file.contains("\nget_ipython()");
        if unused.contains(path) && !path.contains(char::REPLACEMENT_CHARACTER) {
            None
        } else if must_be_utf8 && let Err(error) = text::from_bytes(&file.bytes, path.as_ref()) {
            Some(error.to_string())
        } else if is_code(path) && file.bytes.starts_with(br"{\rtf") {
            Some(format!("{path} is rich text: save it as plain text"))
        } else if file.bytes.starts_with(b"version https://git-lfs") && !is_document(path) {
            Some(format!(
                "{path} is only a Git LFS pointer: put the file itself in their folder"
            ))
        } else if extension(path) == "py" && is_notebook_export {
            Some(format!("{path} has a notebook's commands: take them out"))
        } else if path.contains(char::REPLACEMENT_CHARACTER) && !is_document(path) {
            Some(format!(
                "the name {path} is not UTF-8, so its encoding is unknown: rename the file in their folder, or have it zipped again with UTF-8 names"
            ))
        } else {
            None
        }
    };
    folder.iter().filter_map(problem).collect()
}
