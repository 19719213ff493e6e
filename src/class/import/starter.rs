//! The files that students were given.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::download::Download;
use super::entry_point::{OwnSource, imports, speaks};
use super::files::{File, Files, file_name, is_code, is_source, language, split_name};
use crate::entrants::MANIFEST;

pub struct Starter {
    pub files: Files,
    /// The file that students edit, such as `bot.py` or `src/main.rs`.
    pub main: Option<String>,
}

impl Starter {
    pub fn read(path: &Path) -> Result<Self> {
        // The instructor may have built the starter and played it here.
        let is_given = |path: &str| !path.starts_with("results/") && !path.starts_with("target/");
        let mut files = Download::read_all(path, is_given).context("--starter")?;
        let sources = Vec::from_iter(files.keys().filter(|path| is_source(path)).cloned());
        for source in &sources {
            // `make` could take the starter's own program for the student's, up to date.
            files.remove(source.rsplit_once('.').unwrap_or_default().0);
        }
        ensure!(
            files.keys().any(|path| is_code(path)),
            "--starter {} holds no code: give the folder that students were given",
            path.display()
        );
        let named = |stem: &str| {
            let is_header = |path: &str| ["h", "hpp"].contains(&&*split_name(path).1);
            (sources.iter())
                .find(|path| split_name(path).0.eq_ignore_ascii_case(stem) && !is_header(path))
        };
        let is_run = |path: &&String| files.get(MANIFEST).is_some_and(|file| file.contains(path));
        let main = (named("bot").or(named("main")))
            .or_else(|| sources.iter().find(is_run))
            .cloned();
        Ok(Self { files, main })
    }

    /// Whether this file was handed out as it is, in any folder.
    pub fn gave(&self, path: &str, file: &File) -> bool {
        let plain =
            |file: &File| Vec::from_iter(file.bytes.iter().copied().filter(|&it| it != b'\r'));
        let mut namesakes = self
            .files
            .iter()
            .filter(|it| file_name(it.0) == file_name(path));
        namesakes.any(|(_, given)| plain(given) == plain(file))
    }

    /// Whether it is for the language of this source file. One with no source suits any.
    pub fn suits(&self, path: &str) -> bool {
        (self.main.as_ref()).is_none_or(|main| language(main) == language(path))
    }

    /// Whether any of these imported names is that of one of its modules.
    pub fn is_imported(&self, imports: &HashSet<String>) -> bool {
        let is_module = |path: &&String| is_code(path) && Some(*path) != self.main.as_ref();
        self.files
            .keys()
            .filter(is_module)
            .any(|path| imports.contains(split_name(path).0))
    }

    /// Whether the starter's launcher, which redirects stdout, would silence a bot that speaks the protocol itself.
    pub fn would_take_stdout(&self, own: &OwnSource, entry: &str) -> bool {
        let (Some(main), Some(manifest)) = (&self.main, self.files.get(MANIFEST)) else {
            return false;
        };
        let given = &self.files[main];
        let speaks_itself = own.speaks && !speaks(given) && !self.is_started_by(own.files[entry]);
        let imports_nothing = self.is_imported(&imports(given)) && !self.is_imported(&own.imports);
        !manifest.contains(main) && (speaks_itself || imports_nothing)
    }

    /// Whether a file makes the call that ends the main file, such as `play(`.
    pub fn is_started_by(&self, file: &File) -> bool {
        let given = self
            .main
            .as_ref()
            .map(|main| self.files[main].text())
            .unwrap_or_default();
        let last = given
            .lines()
            .rfind(|line| line.contains(char::is_alphabetic));
        let call = last.and_then(|line| Some(line[..=line.rfind('(')?].trim()));
        call.is_some_and(|call| {
            file.text()
                .lines()
                .any(|line| line.trim().starts_with(call))
        })
    }
}
