//! The files that students were given.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::archive;
use super::files::{File, Files, extension, file_name, folder_of, has_code, is_source, stem};
use super::source::Source;
use crate::entrants::MANIFEST;

/// The default one has no files, and stands for none.
#[derive(Clone, Default)]
pub struct Starter {
    pub files: Files,
    pub sources: Vec<Source>,
    /// The file that students edit, such as `bot.py` or `src/main.rs`. It has no path if there is no source.
    pub main: Source,
}

impl Starter {
    pub fn read(path: &Path) -> Result<Self> {
        let mut files = archive::read_all(path).context("--starter")?;
        // The instructor may have built the starter and played it here.
        files.retain(|path, _| !path.starts_with("results/") && !path.starts_with("target/"));
        let sources = files.iter().filter(|(path, _)| is_source(path));
        let sources = Vec::from_iter(sources.map(|(path, file)| Source::new(path, file)));
        for Source { path, .. } in &sources {
            // `make` could take the starter's own program for the student's, up to date.
            files.remove(&format!("{}{}", folder_of(path), stem(path)));
        }
        ensure!(
            has_code(&files),
            "--starter {} holds no code: give the folder that students were given",
            path.display()
        );
        let likelihood = |Source { path, .. }: &&Source| {
            let is_header = ["h", "hpp"].contains(&&*extension(path));
            let is_run = files.get(MANIFEST).is_some_and(|it| it.contains(path));
            let name = stem(path).to_lowercase();
            (!is_header, name == "bot", name == "main", is_run)
        };
        let main = sources.iter().rev().max_by_key(likelihood).cloned();
        let main = main.unwrap_or_default();
        Ok(Self {
            files,
            sources,
            main,
        })
    }

    /// Whether this file was handed out as it is, in any folder.
    pub fn gave(&self, path: &str, file: &File) -> bool {
        self.files.iter().any(|(given_path, given)| {
            file_name(given_path) == file_name(path) && given.text().lines().eq(file.text().lines())
        })
    }

    /// Whether it is for the language of this source file. One with no source suits any.
    pub fn suits(&self, path: &str) -> bool {
        self.sources.is_empty() || extension(&self.main.path) == extension(path)
    }

    /// Whether this file has the main file's name.
    pub fn names_main(&self, path: &str) -> bool {
        self.suits(path) && stem(&self.main.path).eq_ignore_ascii_case(stem(path))
    }

    /// Whether a file makes the call that ends the main file, such as `play(`.
    pub fn is_started_by(&self, file: &Source) -> bool {
        let mut given = self.main.text.lines();
        let last = given.rfind(|line| line.contains(char::is_alphabetic));
        let call = last.and_then(|line| Some(line[..=line.rfind('(')?].trim()));
        let makes = |call| file.text.lines().any(|line| line.trim().starts_with(call));
        self.suits(&file.path) && call.is_some_and(makes)
    }

    /// Whether a file defines every Python function that the main file does.
    pub fn is_copied_by(&self, file: &Source) -> bool {
        let heads = (self.main.text.lines()).filter_map(|line| line.split_inclusive('(').next());
        let heads = Vec::from_iter(heads.filter(|head| head.starts_with("def ")));
        !heads.is_empty() && heads.iter().all(|head| file.text.contains(head))
    }

    /// Whether a student's file is one that the starter's code uses.
    pub fn uses(&self, path: &str) -> bool {
        let uses =
            |given: &Source| given.imports(path) || file_name(&given.path) == file_name(path);
        extension(path) == "h" || self.sources.iter().any(uses)
    }
}
