//! Starter bots, and the Java sources that course bots are compiled with.

mod files;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};

use crate::records::save;

pub use files::{COURSE_KIT, Language};

/// Writes a starter bot into `folder`, which may exist but must hold none of the kit's code.
/// A game with no kit of its own gets the generic one.
pub fn write(folder: &Path, game: &str, title: &str, language: Language) -> Result<()> {
    let mut files = contents(game, title, language);
    // A new repository often has these, and the bot plays without the kit's.
    files.retain(|name, _| !["README.md", ".gitignore"].contains(name) || !is_taken(folder, name));
    check_free(folder, files.keys().map(Path::new))?;
    for (name, text) in files {
        save(&folder.join(name), &text)?;
    }
    Ok(())
}

fn is_taken(folder: &Path, name: impl AsRef<Path>) -> bool {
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

fn contents(game: &str, title: &str, language: Language) -> BTreeMap<&'static str, String> {
    let kit = language.kit();
    let (own, readme) = match kit.games.iter().find(|own| own.game == game) {
        Some(own) => (own, files::README),
        None => (&kit.generic, files::GENERIC_README),
    };
    let blanks = [
        ("{game}", game),
        ("{title}", title),
        ("{language}", kit.title),
        ("{needs}", kit.needs),
        ("{function}", kit.function),
        ("{bot_file}", kit.bot_file),
        ("{rules_file}", kit.rules_file),
        ("{ideas}", own.ideas.trim_end()),
    ];
    let fill = |text: String, (blank, value): &(&str, &str)| text.replace(blank, value);
    let readme = blanks.iter().fold(readme.to_owned(), fill);
    let shared = kit.shared.iter().map(|&(path, text)| (path, text.into()));
    let own = own.files.iter();
    shared
        .chain(own.map(|&(path, text)| (path, text.replace("{game}", game))))
        .chain([("bot.toml", kit.settings.into()), ("README.md", readme)])
        .collect()
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::games::GAME_NAMES;

    #[test]
    fn every_game_has_a_kit_in_every_language_with_no_blank_left() {
        use Language::*;
        for language in [Python, Java, Cpp, Javascript, Rust] {
            for game in GAME_NAMES {
                let files = contents(game, "Title", language);
                let text = |name| &files[name];
                assert!(!text("README.md").contains('{'));
                let kit = language.kit();
                assert!(text(kit.bot_file).contains(&format!("{}(", kit.function)));
                assert!(text(kit.rules_file).contains("imagine("));
            }
        }
    }
}
