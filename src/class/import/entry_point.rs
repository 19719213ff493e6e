//! Which of a student's files starts the bot.

use super::files::{depth, file_name, folder_of, stem};
use super::manifests::npm_start;
use super::project::Project;
use super::source::Source;
use crate::entrants::MANIFEST;

/// Why a file may be the bot, from the surest reason to the weakest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Declared,
    StartsBot,
    UsesProtocol,
    StartersName,
    UsualName,
    StartersFunctions,
}

fn sign(project: &Project, file: &Source) -> Option<Sign> {
    let has_guard = file.text.contains("__main__") || file.text.contains("require.main");
    let is_module = file.is_script && !has_guard && project.imports(&file.path);
    let is_program = file.can_run && !is_module;
    if npm_start(&file.path, &project.files).is_some() {
        Some(Sign::Declared)
    } else if is_program && (file.speaks || project.starter.is_started_by(file)) {
        Some(Sign::StartsBot)
    } else if is_program && project.used_by(file).iter().any(|used| used.speaks) {
        Some(Sign::UsesProtocol)
    } else if project.starter.names_main(&file.path) {
        Some(Sign::StartersName)
    } else if is_program && has_usual_name(file) {
        Some(Sign::UsualName)
    } else {
        (is_program && project.starter.is_copied_by(file)).then_some(Sign::StartersFunctions)
    }
}

fn has_usual_name(file: &Source) -> bool {
    ["bot", "main", "__main__"].contains(&&*stem(&file.path).to_lowercase())
}

/// The files that may be the bot, with the likeliest first, and whether that one stands out enough to play.
pub fn find(project: &Project) -> (Vec<&Source>, bool) {
    let starter = &project.starter;
    let signs = Vec::from_iter(project.own.iter().map(|file| sign(project, file)));
    let Some(surest) = signs.iter().flatten().min() else {
        return (Vec::new(), false);
    };
    let signed = project.own.iter().zip(&signs);
    let surest = signed.filter(|(_, sign)| sign.as_ref() == Some(surest));
    let mut found = Vec::from_iter(surest.map(|(file, _)| file));
    let rank = |file: &&Source| {
        let is_main = starter.names_main(&file.path);
        (
            !is_main && !has_usual_name(file),
            depth(&file.path),
            !is_main,
        )
    };
    found.sort_by_key(rank);
    let (entry, name) = (found[0], stem(&found[0].path));
    if found.get(1).map(rank) == Some(rank(&entry)) {
        return (found, false);
    }
    // The starter's manifest, if the student kept it beside the main file, says that this plays.
    let manifests = project.files.keys().filter(|it| file_name(it) == MANIFEST);
    let beside = format!("{}{MANIFEST}", folder_of(&entry.path));
    if starter.names_main(&entry.path) && manifests.eq([&beside]) {
        return (vec![entry], true);
    }
    // So does the name `bot`, unless another file may be a version of it, such as `bot_final`.
    if name.eq_ignore_ascii_case("bot") {
        found.retain(|file| stem(&file.path).starts_with(name) || has_usual_name(file));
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
