//! The commands for a bot that has no `bot.toml`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::java;
use super::manifest::MANIFEST;
use super::recipe::{Build, Recipe};
use crate::entrants::copies::Listing;
use crate::entrants::files::{self, OUTPUT_FOLDER};
use crate::process::Launch;
use crate::text;

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    /// The command that a script's name follows.
    Interpreter(&'static str),
    /// The command that builds `{program}`. `{main}` is the file with `main`, and `{sources}` is
    /// that file and those of its language that have no `main`.
    Compiler(&'static str),
    Javac,
}

#[rustfmt::skip]
const LANGUAGES: &[(&[&str], Tool)] = &[
    (&["py", "pyw"], Tool::Interpreter("python3")),
    (&["js", "mjs", "cjs"], Tool::Interpreter("node")),
    (&["jar"], Tool::Interpreter("java -jar")),
    (&["c"], Tool::Compiler("cc -O2 -o {program} {sources} -lm")),
    (&["cc", "cpp", "cxx"], Tool::Compiler("c++ -std=gnu++2a -O2 -pthread -o {program} {sources}")),
    (&["go"], Tool::Compiler("go build -o {program} {sources}")),
    (&["rs"], Tool::Compiler("rustc --edition 2021 --crate-name bot -O -o {program} {main}")),
    (&["java"], Tool::Javac),
];

fn tool(path: &Path) -> Option<Tool> {
    let extension = files::extension(path);
    let language = LANGUAGES.iter().find(|row| row.0.contains(&&*extension));
    language.map(|row| row.1)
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

pub fn for_script_folder(folder: &Path, script: &Path) -> Result<Recipe> {
    for_main(folder, script.strip_prefix(folder)?, Path::new(""))
}

/// The commands for a folder whose program starts in the file `main`, and is to run in `directory`.
pub fn for_main(folder: &Path, main: &Path, directory: &Path) -> Result<Recipe> {
    let mut recipe = Recipe::in_folder(folder)?;
    if let Some(mut words) = interpreter(main) {
        let up = PathBuf::from_iter(directory.iter().map(|_| ".."));
        let script = main
            .strip_prefix(directory)
            .map_or(up.join(main), Path::to_owned);
        words.push(format!("./{}", script.display()));
        recipe.run.program = words.remove(0).into();
        recipe.run.args = words.into_iter().map(Into::into).collect();
        return Ok(recipe);
    }
    ensure!(
        needs_compiler(main),
        "there is no default command for {}: give `run`",
        main.display()
    );
    // Java allows a `main` in each class. Elsewhere another one is a test or an old version.
    let is_part = |name: &PathBuf| {
        name != main
            && tool(name) == tool(main)
            && (tool(main) == Some(Tool::Javac) || !file_has_main(&folder.join(name)))
    };
    let others = sources_in(folder).filter(is_part);
    let folder = recipe.run.folder.take().unwrap_or_default();
    let (mut build, run) = commands(&folder, [main.into()].into_iter().chain(others).collect())?;
    if let Build::Compiler(command) = &mut build
        && ["c", "cc", "cpp", "cxx"].contains(&&*files::extension(main))
    {
        // A project's own build would name its folders of headers. They come after the system's.
        let listing = Listing::of(&folder);
        let headers = listing
            .files()
            .filter(|(name, _)| ["h", "hpp"].contains(&&*files::extension(name)));
        for above in BTreeSet::from_iter(headers.flat_map(|(name, _)| name.ancestors().skip(1))) {
            command
                .args
                .extend(["-idirafter".into(), Path::new(".").join(above).into()]);
        }
    }
    (recipe.build, recipe.run) = (Some(build), run.in_folder(&folder));
    Ok(recipe)
}

/// Whether a path in a bot's folder is a test's, by the usual names.
pub fn is_test(name: &Path) -> bool {
    let stem = name.file_stem().unwrap_or_default().to_string_lossy();
    let mut folders = name.parent().into_iter().flatten();
    folders.any(|it| {
        ["test", "tests", "__tests__"]
            .iter()
            .any(|usual| it.eq_ignore_ascii_case(usual))
    }) || stem.starts_with("test_")
        || ["_test", ".test", "Test", "Tests"]
            .iter()
            .any(|end| stem.ends_with(end))
}

/// The files to compile, less tests that need a library.
fn sources_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    const LIBRARIES: [&str; 9] = [
        "junit",
        "testng",
        "gtest",
        "gmock",
        "catch2/",
        "catch.h",
        "doctest",
        "boost/test",
        "\"testing\"",
    ];
    let home = folder.to_owned();
    let needs_library = move |name: &Path| {
        let text = std::fs::read_to_string(home.join(name)).unwrap_or_default();
        LIBRARIES.iter().any(|library| text.contains(library))
    };
    let is_hidden = |name: &Path| {
        name.iter()
            .any(|it| it.as_encoded_bytes().starts_with(b"."))
    };
    let names = Vec::from_iter(Listing::of(folder).files().map(|(name, _)| name.to_owned()));
    names.into_iter().filter(move |name| {
        let is_library_test = || is_test(name) && needs_library(name);
        needs_compiler(name)
            && !is_hidden(name)
            && !is_library_test()
            && !name.ends_with("module-info.java")
    })
}

/// One file, which is compiled in its folder and plays in the referee's.
pub fn for_source_file(file: &Path) -> Result<Recipe> {
    let name = PathBuf::from(file.file_name().unwrap_or_default());
    let folder = std::path::absolute(file)?.with_file_name("");
    let (build, run) = commands(&folder, vec![name])?;
    Ok(Recipe {
        name: file
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into(),
        build: Some(build),
        run,
        code: vec![file.into()],
        ..Recipe::default()
    })
}

pub fn for_source_folder(folder: &Path) -> Result<Recipe> {
    let (mains, mut others): (Vec<_>, Vec<_>) =
        sources_in(folder).partition(|it| file_has_main(&folder.join(it)));
    let main = match (
        &mains[..],
        mains.iter().find(|it| files::is_entry_point(it)),
    ) {
        ([main], _) | (_, Some(main)) => main.clone(),
        // The compiler says best what is missing.
        ([], _) if others.len() == 1 => others.remove(0),
        _ => bail!(
            "cannot tell how to build {}, which has no {MANIFEST}: {}",
            folder.display(),
            match mains.len() {
                0 => "no file has a `main` function",
                _ => "more than one file has a `main` function: name the bot's `bot` or `main`",
            }
        ),
    };
    for_main(folder, &main, Path::new(""))
}

fn file_has_main(file: &Path) -> bool {
    let bytes = text::read_bytes(file, text::MAX_INPUT_BYTES).unwrap_or_default();
    has_main(&encoding_rs::UTF_8.decode(&bytes).0)
}

pub fn has_main(text: &str) -> bool {
    text.match_indices("main").any(|(at, word)| {
        text[..at].ends_with(char::is_whitespace)
            && text[at + word.len()..].trim_start().starts_with('(')
    })
}

/// The build and the run command for sources in `folder`, of which the first has `main`.
fn commands(folder: &Path, sources: Vec<PathBuf>) -> Result<(Build, Launch)> {
    let Some(Tool::Compiler(command)) = tool(&sources[0]) else {
        let run = java::command(folder, &sources[0])?;
        return Ok((Build::Java(folder.into(), sources), run));
    };
    let program = Path::new(OUTPUT_FOLDER).join(format!("bot{}", std::env::consts::EXE_SUFFIX));
    // With ./ in front, no file's name can be taken for an option.
    let sources = Vec::from_iter(sources.iter().map(|name| Path::new(".").join(name)));
    let mut words = command.split(' ').flat_map(|word| match word {
        "{program}" => vec![program.clone()],
        "{main}" => sources[..1].to_vec(),
        "{sources}" => sources.clone(),
        word => vec![word.into()],
    });
    let build = Launch::new(words.next().unwrap_or_default(), words).in_folder(folder);
    Ok((Build::Compiler(build), Launch::new(&program, [""; 0])))
}
