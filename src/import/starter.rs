//! Completes a submission with the handed-out files, but never plays the starter in its place.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::download::Download;
use super::files::{Files, Intake, file_name, is_code, is_source, rename, split_name};
use crate::entrants::MANIFEST;

/// The files that students were given.
pub struct Starter {
    pub files: Files,
    /// The file that students edit, such as `bot.py` or `src/main.rs`.
    main: Option<String>,
}

impl Starter {
    pub fn read(path: &Path) -> Result<Self> {
        let mut listing = Download::open(path).context("--starter")?;
        let (mut files, mut intake) = (Files::new(), Intake::default());
        for (index, path) in listing.paths.clone().iter().enumerate() {
            // The instructor may have built the starter and played it here.
            if !path.starts_with("results/") && !path.starts_with("target/") {
                files.extend(
                    listing
                        .read(index, path, &mut intake)
                        .context("--starter")?,
                );
            }
        }
        let sources: Vec<String> = files
            .keys()
            .filter(|path| is_source(path))
            .cloned()
            .collect();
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

    /// Adds what `own` lacks, and gives notes on what it did.
    pub fn complete(&self, own: &mut Files) -> Vec<String> {
        let has_own_manifest = own.get(MANIFEST).is_some_and(|manifest| {
            (self.files.get(MANIFEST)).is_none_or(|given| given.bytes != manifest.bytes)
        });
        let is_our_language = |path: &String| {
            let extension = split_name(path).1;
            is_source(path)
                && self
                    .files
                    .keys()
                    .any(|given| split_name(given).1 == extension)
        };
        let has_sources = self.files.keys().any(|path| is_source(path));
        let is_related = match has_sources {
            true => own.keys().any(is_our_language),
            false => own.keys().any(|path| is_code(path)),
        };
        if !is_related {
            return Vec::new();
        }
        let (mut notes, mut withheld) = (Vec::new(), Vec::new());
        if let Some(main) = self.main.as_ref().filter(|_| !has_own_manifest) {
            self.move_into_place(own, main);
            let is_candidate = |path: &&String| self.could_replace(main, path, own);
            let candidates: Vec<String> = own.keys().filter(is_candidate).cloned().collect();
            match &candidates[..] {
                _ if own.contains_key(main) => {}
                [] => notes.push(format!("{main} is the starter's")),
                // Java ties a file's name to the class in it.
                [only] if !only.ends_with(".java") => {
                    notes.push(format!("{only} plays as {main}"));
                    rename(own, only, main.clone());
                }
                _ => withheld = vec![main.as_str(), MANIFEST],
            }
        }
        // On some disks `README.md` would overwrite a student's `readme.md`.
        let sent: HashSet<String> = own.keys().map(|path| path.to_lowercase()).collect();
        let count = own.len();
        for (path, file) in &self.files {
            if !withheld.contains(&path.as_str()) && !sent.contains(&path.to_lowercase()) {
                own.insert(path.clone(), file.clone());
            }
        }
        if own.len() > count {
            notes.push(format!("{} from the starter", own.len() - count));
        }
        notes
    }

    /// A file that was uploaded alone has lost its folder, and perhaps its letter case.
    fn move_into_place(&self, own: &mut Files, main: &str) {
        let main_folder = &main[..main.len() - file_name(main).len()];
        let is_loose = |path: &&String| !path.contains('/') && !self.files.contains_key(*path);
        let loose: Vec<String> = own.keys().filter(is_loose).cloned().collect();
        let is_flattened = !own.contains_key(main);
        for name in loose.iter().filter(|name| is_source(name)) {
            let mut given = self.files.keys();
            let namesake = given.find(|path| file_name(path).eq_ignore_ascii_case(name));
            let beside_main = (is_flattened && split_name(name).1 == split_name(main).1)
                .then(|| format!("{main_folder}{name}"));
            if let Some(place) = namesake.cloned().or(beside_main) {
                rename(own, name, place);
            }
        }
    }

    /// Whether a student's file may be their version of `main`, and not a module that code uses.
    fn could_replace(&self, main: &str, path: &str, own: &Files) -> bool {
        let (stem, extension) = split_name(path);
        let imports_it = |line: &str| {
            let words = || line.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            words().any(|word| ["import", "include", "require", "mod"].contains(&word))
                && words().any(|word| word == stem)
        };
        let is_imported = (self.files.iter().chain(own))
            .filter(|(other, _)| is_source(other) && *other != path)
            .any(|(_, file)| String::from_utf8_lossy(&file.bytes).lines().any(imports_it));
        extension == split_name(main).1 && !self.files.contains_key(path) && !is_imported
    }
}
