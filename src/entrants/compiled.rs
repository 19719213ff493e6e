//! The recipe for C, C++, Go, Java or Rust source that has no manifest.
//!
//! A copy is built in a temporary folder, so nothing is written beside the source.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::manifest::MANIFEST;
use super::{Recipe, files, java};
use crate::process::{Launch, Sight};
use crate::records::{Settings, save};
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Language {
    C,
    Cpp,
    Go,
    Java,
    Rust,
}

fn language(path: &Path) -> Option<Language> {
    Some(match &*files::extension(path) {
        "c" => Language::C,
        "cc" | "cpp" | "cxx" => Language::Cpp,
        "go" => Language::Go,
        "java" => Language::Java,
        "rs" => Language::Rust,
        _ => return None,
    })
}

pub fn needs_compiler(path: &Path) -> bool {
    language(path).is_some()
}

/// One source file, and its text.
struct Source {
    /// From the folder that holds the bot.
    name: PathBuf,
    text: String,
}

impl Source {
    fn read(root: &Path, name: &Path) -> Result<Self> {
        Ok(Self {
            name: name.to_owned(),
            text: text::read(&root.join(name), text::MAX_INPUT_BYTES)?,
        })
    }

    fn has_main(&self) -> bool {
        let mut calls = self.text.match_indices("main");
        calls.any(|(at, word)| {
            self.text[..at].ends_with(char::is_whitespace)
                && self.text[at + word.len()..].trim_start().starts_with('(')
        })
    }
}

/// Every source file in a folder. Links are left out, as one could lead to a file of someone else's.
fn sources_in(folder: &Path) -> Result<Vec<Source>> {
    let walk = WalkDir::new(folder)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    let shown = walk.filter_entry(|entry| {
        !(files::is_hidden(entry)
            || files::has_clutter_name(entry.path())
            || files::is_generated(entry.path()))
    });
    let is_wanted = |path: &Path| needs_compiler(path) || is_header(path);
    (shown.flatten())
        .filter(|entry| entry.file_type().is_file() && is_wanted(entry.path()))
        .map(|entry| Source::read(folder, entry.path().strip_prefix(folder)?))
        .collect()
}

fn is_header(path: &Path) -> bool {
    path.extension()
        .is_some_and(|end| end == "h" || end == "hpp")
}

/// A file, and the headers in its folder that it includes. An isolated one gets none from a
/// subfolder, which may be someone else's work.
fn with_headers(folder: &Path, name: &Path, is_isolated: bool) -> Result<Vec<Source>> {
    let mut sources = vec![Source::read(folder, name)?];
    let mut next = 0;
    while let Some(source) = sources.get(next) {
        let includes = source
            .text
            .lines()
            .filter(|line| line.trim_start().starts_with('#'));
        let names: Vec<PathBuf> = includes
            .filter_map(|line| included(&source.name, line.split('"').nth(1)?))
            .filter(|name| is_header(name) && !(is_isolated && name.iter().count() > 1))
            .collect();
        for name in &names {
            if folder.join(name).is_file() && sources.iter().all(|known| known.name != *name) {
                sources.push(Source::read(folder, name)?);
            }
        }
        next += 1;
    }
    Ok(sources)
}

/// Where an `#include` in `file` leads, unless that is out of the bot's folder.
fn included(file: &Path, name: &str) -> Option<PathBuf> {
    let mut path = file.parent()?.to_owned();
    for part in Path::new(name).components() {
        match part {
            Component::Normal(part) => path.push(part),
            Component::CurDir => {}
            Component::ParentDir if path.pop() => {}
            _ => return None,
        }
    }
    Some(path)
}

impl Recipe {
    /// A source file, or a folder of them in one language, and a name for it.
    pub(super) fn for_source(
        path: &Path,
        args: &[String],
        settings: &Settings,
    ) -> Result<(Self, String)> {
        let is_loose = !path.is_dir();
        let (folder, mut sources) = match path.parent().zip(path.file_name()) {
            Some((folder, name)) if is_loose => (
                folder,
                with_headers(folder, name.as_ref(), settings.is_isolated())?,
            ),
            _ => (path, sources_in(path)?),
        };
        let originals = sources
            .iter()
            .map(|source| folder.join(&source.name))
            .collect();
        let scratch =
            TempDir::with_prefix("tilejudge-").context("cannot make a temporary folder")?;
        let (build, mut run) = commands(&mut sources, scratch.path()).with_context(|| {
            format!(
                "cannot tell how to build {}, which has no {MANIFEST}",
                path.display()
            )
        })?;
        for source in &sources {
            save(&scratch.path().join(&source.name), &source.text)
                .context("cannot write to the temporary folder")?;
        }
        run.args.extend(args.iter().map(Into::into));
        let (mut recipe, name) = if is_loose {
            let mut recipe = Self::ready(run.clone());
            (recipe.sight, recipe.sources) = (Sight::default(), originals);
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            (recipe, [&[stem.into_owned()], args].concat().join(" "))
        } else {
            let (mut recipe, name) = Self::in_folder(path, None, &[], &[String::new()], args)?;
            (recipe.run.program, recipe.run.args) = (run.program, run.args);
            (recipe, name)
        };
        recipe.builds = vec![build.in_folder(scratch.path())];
        recipe.scratch = Some(scratch);
        Ok((recipe, name))
    }
}

/// The commands that build and run the sources, once they are in `scratch`.
fn commands(sources: &mut [Source], scratch: &Path) -> Result<(Launch, Launch)> {
    let mut units: Vec<&mut Source> = sources
        .iter_mut()
        .filter(|source| needs_compiler(&source.name))
        .collect();
    let mains: Vec<usize> = (0..units.len())
        .filter(|&index| units[index].has_main())
        .collect();
    let named = mains
        .iter()
        .find(|&&index| files::is_entry_point(&units[index].name));
    let main = match (&mains[..], named) {
        ([main], _) | (_, Some(main)) => *main,
        // The compiler says best what is missing.
        ([], _) if units.len() == 1 => 0,
        ([], _) => bail!("no file has a `main` function"),
        _ => bail!("more than one file has a `main` function: name the bot's `bot` or `main`"),
    };
    let Some(own) = language(&units[main].name) else {
        bail!("it is not source code");
    };
    if own == Language::Java {
        let main = &mut *units[main];
        // A course system may have renamed the file, which javac wants named after its class.
        let class = java::main_class(&main.text, &main.name);
        main.name.set_file_name(format!(
            "{}.java",
            class.rsplit('.').next().unwrap_or(&class)
        ));
        let names = units
            .iter()
            .filter(|unit| language(&unit.name) == Some(own));
        let options = ["-encoding", "UTF-8", "-classpath", ".", "-d", "."];
        let mut build = Launch::new("javac", options);
        build
            .args
            .extend(names.map(|unit| Path::new(".").join(&unit.name).into()));
        return Ok((build, java::launch(scratch, &class)));
    }
    let program = format!("bot{}", std::env::consts::EXE_SUFFIX);
    let (command, libraries): (&str, &[&str]) = match own {
        Language::C => ("cc -O2 -o", &["-lm"]),
        Language::Cpp => ("c++ -std=gnu++2a -O2 -pthread -o", &[]),
        Language::Go => ("go build -o", &[]),
        _ => ("rustc --edition 2021 --crate-name bot -O -o", &[]),
    };
    // rustc finds the other modules itself, and any other `main` is a test or an old version.
    let is_linked = |index: usize| {
        index == main
            || own != Language::Rust
                && language(&units[index].name) == Some(own)
                && !mains.contains(&index)
    };
    let (compiler, options) = command.split_once(' ').unwrap_or_default();
    let mut build = Launch::new(compiler, options.split(' ').chain([&*program]));
    // With ./ in front, no file's name can be taken for an option.
    let names = (0..units.len()).filter(|&index| is_linked(index));
    build
        .args
        .extend(names.map(|index| Path::new(".").join(&units[index].name).into()));
    build.args.extend(libraries.iter().map(Into::into));
    Ok((build, Launch::new(scratch.join(program), [""; 0])))
}
