//! Makes a student's tree playable: it adds the starter's files, or a `bot.toml` that names the entry point.

use std::collections::HashSet;

use super::files::{File, Files, depth, file_name, folder_of, has_code, is_code};
use super::project::Project;
use super::source::Source;
use super::starter::Starter;
use super::{entry_point, manifests, problems};
use crate::entrants::MANIFEST;
use crate::entrants::files::refuse_notebook;
use crate::text;

/// A line names this many files, and this many problems.
const MOST_NAMED: usize = 4;
const NAME_THE_BOT: &str = "put a bot.toml in their folder, with a line such as main = \"bot.py\"";

/// What goes in a student's folder.
#[derive(Default)]
pub struct Work {
    pub files: Files,
    /// What was sent, and what was added.
    pub notes: Vec<String>,
    /// Why it may not run as the student meant.
    pub problems: Vec<String>,
    pub has_bot: bool,
    /// The scripts that the bot does not import.
    unused: HashSet<String>,
}

pub fn arrange(sent: Files, starters: &[Starter]) -> Work {
    let mut names = Vec::from_iter(sent.keys().cloned());
    names.sort_by_key(|path| !is_code(path));
    let notebook = names
        .iter()
        .find_map(|it| refuse_notebook(it.as_ref()).err());
    let names = text::some_of(&names, MOST_NAMED, ", ");
    let mut work = Work::default();
    let why_no_bot = if sent.is_empty() {
        "the submission is empty".into()
    } else if !has_code(&sent) {
        format!("no program was sent, only {names}")
    } else {
        let project = Project::new(sent, starters);
        work.notes.push(names);
        work.files = project.files.clone();
        // The starter's own bot is taken out, and comes back only to run the student's work.
        work.files.retain(|path, file| {
            let runs = |starter: &Starter| file_name(path) == MANIFEST || starter.names_main(path);
            !starters.iter().any(|it| runs(it) && it.gave(path, file))
        });
        work.has_bot = work.find_bot(&project);
        format!("no file is plainly the bot: {NAME_THE_BOT}")
    };
    if !work.has_bot && work.problems.is_empty() {
        let problem = notebook.map_or(why_no_bot, |error| error.to_string());
        work.problems.push(problem);
    }
    work.problems
        .extend(problems::unreadable(&work.files, &work.unused));
    work.notes.dedup();
    work.problems.truncate(MOST_NAMED);
    work
}

impl Work {
    /// Makes the files play, and says whether they do.
    fn find_bot(&mut self, project: &Project) -> bool {
        let (found, is_clear) = entry_point::find(project);
        let entry = found.first().copied().filter(|_| is_clear);
        if let Some(entry) = entry {
            self.unused = project.scripts_unused_by(entry);
        }
        if !project.manifests.is_empty() {
            return self.follow_manifest(project, entry);
        }
        let is_course_class = |Source { path, text, .. }: &Source| {
            path.ends_with("Player.java")
                && (text.contains("pentos.sim") || text.contains("implements Player"))
        };
        if project.own.iter().any(is_course_class) && !project.own.iter().any(|it| it.speaks) {
            return true;
        }
        self.doubt(&Vec::from_iter(found.iter().map(|it| it.path.clone())));
        let starters_bot = project.starters_bot().filter(|_| found.is_empty());
        if let Some(main) = &starters_bot {
            self.notes.push(format!("{} is the starter's", main.path));
            self.problems.extend(problems::passed_over(project));
        }
        // With the starter's modules there, a manifest is all that staff must add.
        for other in found.iter().skip(entry.iter().len()) {
            self.add_modules_beside(project, other);
        }
        let Some(entry) = entry.or(starters_bot.as_ref()) else {
            let starter = &project.starter;
            self.add(starter, "", |it| it != MANIFEST && it != starter.main.path);
            return false;
        };
        self.run(project, entry);
        let problems = problems::of_bot(project, entry, &self.files);
        self.problems.extend(problems);
        !entry.text.trim().is_empty()
    }

    /// Reports that the bot may be any of these files, if there are several.
    fn doubt(&mut self, paths: &[String]) {
        if paths.len() > 1 {
            let names = text::some_of(paths, MOST_NAMED, ", ");
            let problem = format!("any of {names} may be the bot: {NAME_THE_BOT}");
            self.problems.push(problem);
        }
    }

    /// The student's own manifest says what plays. Of several, only one at the top does.
    fn follow_manifest(&mut self, project: &Project, entry: Option<&Source>) -> bool {
        let all = &project.manifests;
        self.doubt(all);
        let Some(path) = all.iter().find(|it| all.len() == 1 || depth(it) == 0) else {
            return false;
        };
        self.add(&project.starter, folder_of(path), |_| true);
        let is_named = |file: &&Source| {
            let inside = file.path.strip_prefix(folder_of(path));
            inside.is_some_and(|inside| project.files[path].contains(inside))
        };
        for file in project.own.iter().filter(is_named) {
            self.add_modules_beside(project, file);
        }
        if let Some(entry) = entry {
            let problems = problems::of_manifest(project, entry, &self.files, path);
            self.problems.extend(problems);
        }
        self.lift_manifest(folder_of(path));
        true
    }

    /// Runs the entry point as the starter runs its main file, or else as a program of its own.
    fn run(&mut self, project: &Project, entry: &Source) {
        let (starter, main) = (&project.starter, &project.starter.main.path);
        let folder = folder_of(&entry.path);
        let Some(base) =
            (folder.strip_suffix(folder_of(main))).filter(|_| starter.suits(&entry.path))
        else {
            return self.write_manifest(project, entry);
        };
        if !project.starter_can_run(entry, base) {
            let needs_code = project.needs_starter(entry);
            let is_data =
                |path: &str| !is_code(path) && !["package.json", "Cargo.toml"].contains(&path);
            self.add(starter, base, |it| {
                is_data(it) || needs_code && it != MANIFEST
            });
            return self.write_manifest(project, entry);
        }
        let place = format!("{base}{main}");
        if !main.is_empty()
            && entry.path != place
            && let Some(file) = self.files.remove(&entry.path)
        {
            self.notes.push(format!("{} plays as {main}", entry.path));
            self.files.insert(place, file);
        }
        self.add(starter, base, |_| true);
        self.lift_manifest(base);
    }

    /// Adds the starter's files that are needed and missing, under the folder `base`.
    fn add(&mut self, starter: &Starter, base: &str, is_needed: impl Fn(&str) -> bool) {
        // On some disks `README.md` would overwrite a student's `readme.md`.
        let sent: HashSet<String> = self.files.keys().map(|path| path.to_lowercase()).collect();
        let before = self.files.len();
        for (path, file) in starter.files.iter().filter(|(path, _)| is_needed(path)) {
            let place = format!("{base}{path}");
            if !sent.contains(&place.to_lowercase()) {
                self.files.insert(place, file.clone());
            }
        }
        if let added @ 1.. = self.files.len() - before {
            self.notes.push(format!("{added} from the starter"));
        }
    }

    /// A script looks for the starter's modules in its own folder.
    fn add_modules_beside(&mut self, project: &Project, script: &Source) {
        let (starter, folder) = (&project.starter, folder_of(&script.path));
        let is_own = |path: &str| project.own.iter().any(|it| file_name(&it.path) == path);
        if script.is_script && !folder.is_empty() && project.needs_starter(script) {
            self.add(starter, folder, |it| {
                it != MANIFEST && it != starter.main.path && !is_own(it)
            });
        }
    }

    fn write_manifest(&mut self, project: &Project, entry: &Source) {
        let directory = project.working_folder(entry);
        if let Some(manifest) = manifests::for_entry_point(entry, directory, &self.files) {
            self.notes.push(format!("{} plays", entry.path));
            self.files.insert(MANIFEST.into(), File::of(&manifest));
        }
    }

    /// Makes the manifest in the folder `base` serve for the whole tree.
    fn lift_manifest(&mut self, base: &str) {
        let path = format!("{base}{MANIFEST}");
        let inner = self.files.get(&path).filter(|_| !base.is_empty());
        match inner.map(|file| manifests::lift(&file.text(), base)) {
            Some(Ok(manifest)) => {
                self.notes.push(format!("runs in {base}"));
                self.files.insert(MANIFEST.into(), File::of(&manifest));
            }
            Some(Err(error)) => self.problems.push(format!("{path}: {}", error.message())),
            None => {}
        }
    }
}
