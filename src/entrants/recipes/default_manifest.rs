//! The commands for a bot that has no `bot.toml`, or one that only names its `main`.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use encoding_rs::Encoding;

use super::java;
use super::manifest::MANIFEST;
use super::recipe::{Build, Recipe};
use super::staging::Tree;
use crate::entrants::copies::Listing;
use crate::entrants::files::{self, OUTPUT_FOLDER};
use crate::process::Launch;

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    /// The command that a script's name follows.
    Interpreter(&'static str),
    /// The command that builds `{program}`. `{main}` is the file with `main`, and `{others}` is
    /// the files of its language that have no `main`. `{headers}` names the folders of
    /// headers, as a project's own build would.
    Compiler(&'static str),
    Javac,
}

fn tool(path: &Path) -> Option<Tool> {
    use Tool::{Compiler, Interpreter, Javac};
    Some(match &*files::extension(path) {
        "py" | "pyw" => Interpreter("python3"),
        "js" | "mjs" | "cjs" => Interpreter("node"),
        "jar" => Interpreter("java -jar"),
        "c" => Compiler("cc -O2 -o {program} {main} {others} -lm {headers}"),
        "cc" | "cpp" | "cxx" => {
            Compiler("c++ -std=gnu++2a -O2 -pthread -o {program} {main} {others} {headers}")
        }
        "go" => Compiler("go build -o {program} {main} {others}"),
        "rs" => Compiler("rustc --edition 2021 --crate-name bot -O -o {program} {main}"),
        "java" => Javac,
        _ => return None,
    })
}

/// The words that run a script of this kind.
pub fn interpreter(path: &Path) -> Option<Vec<String>> {
    match tool(path)? {
        Tool::Interpreter(command) => Some(command.split(' ').map(Into::into).collect()),
        _ => None,
    }
}

pub fn needs_compiler(path: &Path) -> bool {
    matches!(tool(path), Some(Tool::Compiler(_) | Tool::Javac))
}

/// A folder whose program starts in the file `main`, and is to run in `directory`.
pub fn for_main(folder: &Path, main: &Path, directory: &Path) -> Result<Recipe> {
    let mut recipe = Recipe::in_folder(folder)?;
    let folder = recipe.working_folder().to_owned();
    if let Some(mut words) = interpreter(main) {
        let from_top = PathBuf::from_iter(directory.iter().map(|_| "..")).join(main);
        let script = main.strip_prefix(directory).unwrap_or(&from_top);
        words.push(format!("./{}", script.display()));
        recipe.run = Launch::new(&words[0], &words[1..]).in_folder(&folder);
    } else {
        let (build, run) = compile(&folder, main, &project_files(&folder))?;
        recipe.build = Some(build);
        recipe.run = run.in_folder(&folder);
    }
    Ok(recipe)
}

/// One file, which is compiled in its folder and plays in the referee's.
pub fn for_source_file(file: &Path) -> Result<Recipe> {
    let name = Path::new(file.file_name().unwrap_or_default());
    let folder = std::path::absolute(file)?.with_file_name("");
    let headers = files::headers_in(&folder);
    let names = headers.iter().filter_map(|path| path.file_name());
    let project = Vec::from_iter(names.map(PathBuf::from).chain([name.into()]));
    let (build, run) = compile(&folder, name, &project)?;
    Ok(Recipe {
        name: files::stem(file),
        build: Some(build),
        run,
        code: vec![file.into()],
        ..Recipe::default()
    })
}

/// The file in which a folder of compiled source starts.
pub fn find_main(folder: &Path) -> Result<PathBuf> {
    let mut sources = project_files(folder);
    sources.retain(|name| needs_compiler(name));
    let is_main = |name: &&PathBuf| file_has_main(&folder.join(name));
    let mains = Vec::from_iter(sources.iter().filter(is_main));
    let named_main = mains.iter().find(|name| files::is_entry_point(name));
    let problem = match (&mains[..], named_main) {
        ([main], _) | (_, Some(main)) => return Ok(main.into()),
        // The compiler says best what is missing.
        ([], _) if sources.len() == 1 => return Ok(sources.remove(0)),
        ([], _) => "no file has a `main` function",
        _ => "more than one file has a `main` function: name the bot's `bot` or `main`",
    };
    let shown = folder.display();
    bail!("cannot tell how to build {shown}, which has no {MANIFEST}: {problem}")
}

/// The build and the run command for `main`. The `project`'s files, of which it is one, are named from `folder`.
fn compile(folder: &Path, main: &Path, project: &[PathBuf]) -> Result<(Build, Launch)> {
    let mut others = Vec::from_iter(project);
    others.retain(|name| *name != main && tool(name) == tool(main));
    let command = match tool(main) {
        Some(Tool::Compiler(command)) => command,
        Some(Tool::Javac) => return java::plain_program(folder, main, &others),
        _ => bail!(
            "there is no default command for {}: give `run`",
            main.display()
        ),
    };
    // Java allows a `main` in each class. Elsewhere another one is a test or an old version.
    others.retain(|name| !file_has_main(&folder.join(name)));
    let headers = project.iter().filter(|name| files::is_header(name));
    let header_folders = BTreeSet::from_iter(headers.flat_map(|name| name.ancestors().skip(1)));
    // With ./ in front, no file's name can be taken for an option.
    let dotted = |name: &Path| Path::new(".").join(name);
    let program = Path::new(OUTPUT_FOLDER).join(format!("bot{}", std::env::consts::EXE_SUFFIX));
    let mut words = Vec::new();
    for word in command.split(' ') {
        match word {
            "{program}" => words.push(program.clone()),
            "{main}" => words.push(dotted(main)),
            "{others}" => words.extend(others.iter().map(|name| dotted(name))),
            "{headers}" => {
                for name in &header_folders {
                    words.extend(["-idirafter".into(), dotted(name)]);
                }
            }
            word => words.push(word.into()),
        }
    }
    let command = Launch::new(&words[0], &words[1..]).in_folder(folder);
    let tree = Tree::from_iter(project.iter().map(|name| (name.clone(), folder.join(name))));
    let build = match tree.values().any(|file| is_utf16_source(file)) {
        true => Build::Staged(command, tree),
        false => Build::Compiler(command),
    };
    Ok((build, Launch::new(program, [""; 0])))
}

/// Visual Studio and PowerShell save text so, and no other compiler reads it.
fn is_utf16_source(file: &Path) -> bool {
    let mut mark = [0; 2];
    (needs_compiler(file) || files::is_header(file))
        && File::open(file)
            .and_then(|mut file| file.read_exact(&mut mark))
            .is_ok()
        && Encoding::for_bom(&mark).is_some()
}

/// The names of a folder's files, less hidden ones and the tests that need a library.
fn project_files(folder: &Path) -> Vec<PathBuf> {
    const TEST_LIBRARIES: &str =
        "junit testng gtest gmock catch2/ catch.h doctest boost/test \"testing\"";
    let mut names = Vec::new();
    for (name, path) in Listing::of(folder).files() {
        let is_hidden = name
            .iter()
            .any(|part| part.as_encoded_bytes().starts_with(b"."));
        let is_library_test = needs_compiler(name) && is_test(name) && {
            let text = files::read_source(path).unwrap_or_default();
            TEST_LIBRARIES
                .split(' ')
                .any(|library| text.contains(library))
        };
        if !is_hidden && !is_library_test && !name.ends_with("module-info.java") {
            names.push(name.to_owned());
        }
    }
    names
}

/// Whether a path in a bot's folder is a test's, by the usual names.
pub fn is_test(name: &Path) -> bool {
    let is_test_folder = |folder: &OsStr| {
        let folder = folder.to_ascii_lowercase();
        folder == "test" || folder == "tests" || folder == "__tests__"
    };
    let stem = files::stem(name);
    let endings = ["_test", ".test", "Test", "Tests"];
    name.with_file_name("").iter().any(is_test_folder)
        || stem.starts_with("test_")
        || endings.iter().any(|ending| stem.ends_with(ending))
}

fn file_has_main(file: &Path) -> bool {
    files::read_source(file).is_ok_and(|text| has_main(&text))
}

pub fn has_main(text: &str) -> bool {
    text.match_indices("main").any(|(at, word)| {
        text[..at].ends_with(char::is_whitespace)
            && text[at + word.len()..].trim_start().starts_with('(')
    })
}
