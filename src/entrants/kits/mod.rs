//! Starter bots, the sample game, and the Java sources that course bots are compiled with.
//!
//! They are embedded from `bots/`, so that the binary needs nothing beside it. A starter bot is
//! its language's `shared` folder, with the game's folder or else `generic` laid over that.

mod languages;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use include_dir::{Dir, File, include_dir};

use super::files::is_clutter;
use crate::games::GAME_NAMES;
use crate::records::save;

pub use languages::Language;

static KITS: Dir = include_dir!("$CARGO_MANIFEST_DIR/bots/kits");
/// The two courses' interfaces, on top of the protocol.
pub static COURSE_KIT: Dir = include_dir!("$CARGO_MANIFEST_DIR/bots/java");
pub static SAMPLE_GAME: Dir = include_dir!("$CARGO_MANIFEST_DIR/bots/game");

/// The files below `folder`, by the names that they are written under. Tools would act on some of
/// those names, so `Cargo.toml` is stored as `Cargo.template.toml`, and `.gitignore` as `dot-gitignore`.
pub fn files_in(dir: &Dir, folder: &str) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeMap::new();
    for below in dir.dirs().filter(|below| !is_clutter(below.path())) {
        files.extend(files_in(below, folder));
    }
    for file in dir.files().filter(|file| !is_clutter(file.path())) {
        if let (Ok(name), Some(text)) = (file.path().strip_prefix(folder), file.contents_utf8()) {
            let name = name.to_string_lossy().replace(".template.", ".");
            files.insert(name.replace("dot-", ".").into(), text.into());
        }
    }
    files
}

/// Writes a starter bot into `folder`, which may exist but must hold none of the kit's code.
pub fn write(folder: &Path, game: &str, title: &str, language: Language) -> Result<()> {
    let mut files = starter(game, title, language);
    // A new repository often has these, and the bot plays without the kit's.
    for name in ["README.md", ".gitignore"].map(Path::new) {
        if is_taken(folder, name) {
            files.remove(name);
        }
    }
    check_free(folder, files.keys().map(PathBuf::as_path))?;
    for (name, text) in files {
        save(&folder.join(name), &text)?;
    }
    Ok(())
}

fn is_taken(folder: &Path, name: &Path) -> bool {
    folder.join(name).symlink_metadata().is_ok()
}

/// Refuses a folder that has any of these files already.
pub fn check_free<'a>(folder: &Path, names: impl Iterator<Item = &'a Path>) -> Result<()> {
    let shown = folder.display();
    let taken = names.filter(|name| is_taken(folder, name));
    let taken = Vec::from_iter(taken.map(Path::to_string_lossy)).join(", ");
    if folder.is_file() {
        bail!("{shown} is a file: name a new folder");
    } else if !taken.is_empty() {
        bail!("{shown} already has {taken}, so nothing was written: name a new folder");
    }
    Ok(())
}

fn starter(game: &str, title: &str, language: Language) -> BTreeMap<PathBuf, String> {
    let (kit, folder) = (language.kit(), language.folder());
    let (own, readme, ideas) = match GAME_NAMES.contains(&game) {
        true => (game, "README.template.md", format!("{game}-ideas.md")),
        false => (
            "generic",
            "README.generic.md",
            format!("{folder}/example.md"),
        ),
    };
    let mut files = files_in(&KITS, &format!("{folder}/shared"));
    if language == Language::Java {
        let course_kit = files_in(&COURSE_KIT, "").into_iter();
        files.extend(course_kit.filter(|(name, _)| name.starts_with("tilejudge")));
    }
    for (name, text) in files_in(&KITS, &format!("{folder}/{own}")) {
        files.insert(name, text.replace("{game}", game));
    }
    let text_of = |name: &str| {
        KITS.get_file(name)
            .and_then(File::contents_utf8)
            .unwrap_or_default()
    };
    let readme = text_of(readme)
        .replace("{game}", game)
        .replace("{title}", title)
        .replace("{language}", kit.title)
        .replace("{needs}", kit.needs)
        .replace("{function}", kit.function)
        .replace("{bot_file}", kit.bot_file)
        .replace("{rules_file}", kit.rules_file)
        .replace("{ideas}", text_of(&ideas).trim_end());
    files.insert("README.md".into(), readme);
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_game_has_a_kit_in_every_language_with_no_blank_left() {
        use Language::*;
        for language in [Python, Java, Cpp, Javascript, Rust] {
            for game in GAME_NAMES {
                let files = starter(game, "Title", language);
                let text = |name: &str| &files[Path::new(name)];
                assert!(!text("README.md").contains('{'));
                let kit = language.kit();
                assert!(text(kit.bot_file).contains(&format!("{}(", kit.function)));
                assert!(text(kit.rules_file).contains("imagine("));
            }
        }
    }
}
