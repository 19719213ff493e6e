//! Which of a student's files starts the bot.

use super::files::{depth, file_name, folder_of, stem};
use super::manifests::npm_start;
use super::project::Project;
use super::source::Source;
use crate::entrants::MANIFEST;

/// The files that have the surest sign of being the bot that any file has.
fn candidates(project: &Project) -> Vec<&Source> {
    let starter = &project.starter;
    let is_program = |file: &Source| {
        let has_guard = file.text.contains("__main__") || file.text.contains("require.main");
        let is_module = file.is_script && !has_guard && project.imports(&file.path);
        file.can_run && !is_module
    };
    let signs: [&dyn Fn(&Source) -> bool; 6] = [
        &|file| npm_start(&file.path, &project.files).is_some(),
        &|file| is_program(file) && (file.speaks || starter.is_started_by(file)),
        &|file| is_program(file) && project.used_by(file).iter().any(|used| used.speaks),
        &|file| starter.names_main(&file.path),
        &|file| is_program(file) && has_usual_name(file),
        &|file| is_program(file) && starter.is_copied_by(file),
    ];
    for has_sign in signs {
        let found = Vec::from_iter(project.own.iter().filter(|file| has_sign(file)));
        if !found.is_empty() {
            return found;
        }
    }
    Vec::new()
}

fn has_usual_name(file: &Source) -> bool {
    ["bot", "main", "__main__"].contains(&&*stem(&file.path).to_lowercase())
}

/// The files that may be the bot, with the likeliest first, and whether that one stands out enough to play.
pub fn find(project: &Project) -> (Vec<&Source>, bool) {
    let starter = &project.starter;
    let mut found = candidates(project);
    let rank = |file: &&Source| {
        let is_main = starter.names_main(&file.path);
        (
            !is_main && !has_usual_name(file),
            depth(&file.path),
            !is_main,
        )
    };
    found.sort_by_key(rank);
    let (entry, name) = match found[..] {
        [] => return (found, false),
        [first, second, ..] if rank(&first) == rank(&second) => return (found, false),
        [first, ..] => (first, stem(&first.path)),
    };
    // The starter's manifest, if the student kept it beside the main file, says that this plays.
    let manifests = project.files.keys().filter(|it| file_name(it) == MANIFEST);
    let beside = format!("{}{MANIFEST}", folder_of(&entry.path));
    if starter.names_main(&entry.path) && manifests.eq([&beside]) {
        return (vec![entry], true);
    }
    // So does the name `bot`, unless another file may be a version of it, such as `final_bot`.
    if name.eq_ignore_ascii_case("bot") {
        found
            .retain(|file| stem(&file.path).to_lowercase().contains("bot") || has_usual_name(file));
    }
    for file in &project.own {
        // A `main` that imports the bot may set it up, and an edited starter may be the real work.
        let is_wrapper = file.is_script && has_usual_name(file) && file.imports(&entry.path);
        let is_unused_main = starter.names_main(&file.path) && !project.imports(&file.path);
        if (is_wrapper || is_unused_main) && found.iter().all(|it| it.path != file.path) {
            found.push(file);
        }
    }
    (found, true)
}
