//! Completes a submission with the handed-out files, but never plays the starter in its place.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::download::Download;
use super::files::{File, Files, Intake, file_name, is_code, is_source, rename, split_name};
use crate::entrants::MANIFEST;
use crate::entrants::files::is_notebook;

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

    /// Whether the student's file at this path is as it was handed out.
    fn is_untouched(&self, path: &str, file: &File) -> bool {
        let plain =
            |file: &File| Vec::from_iter(file.bytes.iter().copied().filter(|&it| it != b'\r'));
        (self.files.get(path)).is_some_and(|given| plain(given) == plain(file))
    }

    /// The file that plays, unless the student's own manifest says what does.
    fn main_for(&self, own: &Files) -> Option<&String> {
        let manifest = own.get(MANIFEST);
        (self.main.as_ref()).filter(|_| manifest.is_none_or(|it| self.is_untouched(MANIFEST, it)))
    }

    /// Whether a file speaks the protocol, or ends as the starter's main file does.
    fn is_bot(&self, main: &str, path: &str, file: &File) -> bool {
        let given = String::from_utf8_lossy(&self.files[main].bytes);
        let is_telling = |line: &&str| line.matches(char::is_alphabetic).count() >= 8;
        let last = given.lines().map(str::trim).rfind(is_telling);
        let signs = ["tilejudge.serve(", "\"ready\"", "'ready'", "\\\"ready\\\""]
            .into_iter()
            .chain(last);
        is_source(path) && !self.files.contains_key(path) && { signs }.any(|it| file.contains(it))
    }

    /// If the student left the main file alone and wrote a bot or a notebook beside it, takes out
    /// what was handed out, as if they had sent only their own work.
    pub fn set_aside(&self, own: &mut Files) {
        if let Some(main) = self.main_for(own)
            && own.get(main).is_some_and(|it| self.is_untouched(main, it))
            && (own.iter()).any(|(path, file)| {
                self.is_bot(main, path, file)
                    || is_notebook(path.as_ref()) && !self.is_untouched(path, file)
            })
        {
            own.retain(|path, file| !self.is_untouched(path, file));
        }
    }

    /// Adds what `own` lacks, and gives notes on what it did.
    pub fn complete(&self, own: &mut Files) -> Vec<String> {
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
        if let Some(main) = self.main_for(own) {
            self.move_into_place(own, main);
            match self.stand_in(main, own) {
                Some(path) if path == *main => {
                    let is_given = own.get(main).is_none_or(|it| self.is_untouched(main, it));
                    notes.extend(is_given.then(|| format!("{main} is the starter's")));
                }
                Some(path) => {
                    notes.push(format!("{path} plays as {main}"));
                    rename(own, &path, main.clone());
                }
                None => withheld = vec![main.as_str(), MANIFEST],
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
        let is_main = |path: &&String| file_name(path) == file_name(main);
        if let [path] = Vec::from_iter(own.keys().filter(is_main).cloned()).as_slice()
            && path != main
            && let Some(folder) = path
                .strip_suffix(file_name(main))
                .filter(|it| !it.is_empty())
        {
            // The work lies in a folder of the student's, beside something else.
            for path in Vec::from_iter(own.keys().cloned()) {
                if let Some(inner) = path.strip_prefix(folder) {
                    rename(own, &path, format!("{main_folder}{inner}"));
                }
            }
        }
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

    /// The file that is to play as `main`, which may be that file itself. `None` if that is unclear.
    fn stand_in(&self, main: &str, own: &Files) -> Option<String> {
        let is_work = |path: &&String| is_source(path) || is_notebook(path.as_ref());
        let work = Vec::from_iter(own.keys().filter(is_work));
        let is_module = |path: &&String| self.files.contains_key(*path) || self.imports(path);
        let is_bot = |path: &&String| self.is_bot(main, path, &own[*path]) && !is_module(path);
        match (
            &Vec::from_iter(work.iter().copied().filter(is_bot))[..],
            &work[..],
        ) {
            _ if own.contains_key(main) => Some(main.into()),
            ([], _) if work.iter().any(is_module) => Some(main.into()),
            // Java ties a file's name to the class in it.
            ([only], _) | ([], [only]) => Some((*only).clone()).filter(|only| {
                split_name(only).1 == split_name(main).1 && !only.ends_with(".java")
            }),
            _ => None,
        }
    }

    /// Whether the starter's code uses a module that the student was to write.
    fn imports(&self, module: &str) -> bool {
        let imports_it = |line: &str| {
            let words = || line.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            words().any(|word| ["import", "include", "require", "mod"].contains(&word))
                && words().any(|word| word == split_name(module).0)
        };
        let mut sources = self.files.iter().filter(|(path, _)| is_source(path));
        sources.any(|(_, file)| String::from_utf8_lossy(&file.bytes).lines().any(imports_it))
    }
}
