//! Starter bots, and the Java sources that course bots are compiled with.

mod files;

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail};

pub use files::{COURSE_KIT, Language};

/// Writes a starter bot into `folder`, which may exist but must hold none of the kit's code.
pub fn write(folder: &Path, game: &str, title: &str, language: Language) -> Result<()> {
    let mut files = contents(&bot_name(folder), game, title, language)?;
    if folder.exists() && !folder.is_dir() {
        bail!("{} is a file: name a new folder", folder.display());
    }
    let is_taken = |name: &&str| folder.join(name).symlink_metadata().is_ok();
    // A new repository often has these, and the bot plays without the kit's.
    files.retain(|(name, _)| !["README.md", ".gitignore"].contains(name) || !is_taken(name));
    let taken: Vec<&str> = files.iter().map(|file| file.0).filter(is_taken).collect();
    if !taken.is_empty() {
        bail!(
            "{} already has {}, so nothing was written: name a new folder",
            folder.display(),
            taken.join(", ")
        );
    }
    for (name, text) in files {
        create(&folder.join(name), &text)?;
    }
    Ok(())
}

/// Writes a file that does not exist yet, and the folders above it.
pub fn create(path: &Path, text: &str) -> Result<()> {
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        File::create_new(path)?.write_all(text.as_bytes())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

fn contents(
    name: &str,
    game: &str,
    title: &str,
    language: Language,
) -> Result<Vec<(&'static str, String)>> {
    let kit = language.kit();
    let Some(own) = kit.games.iter().find(|own| own.game == game) else {
        bail!("there is no starter bot for {game} in {}", kit.title);
    };
    let blanks = [
        ("{name}", name),
        ("{game}", game),
        ("{title}", title),
        ("{language}", kit.title),
        ("{needs}", kit.needs),
        ("{function}", kit.function),
        ("{bot_file}", kit.bot_file),
        ("{game_file}", kit.game_file),
        ("{ideas}", own.ideas.trim_end()),
    ];
    let fill = |template: &str| {
        let fill_one = |text: String, (blank, value): &(&str, &str)| text.replace(blank, value);
        blanks.iter().fold(template.to_owned(), fill_one)
    };
    let sources = [(kit.bot_file, own.bot), (kit.game_file, own.types)];
    let sources = sources.iter().chain(kit.shared);
    Ok(sources
        .map(|&(path, text)| (path, text.to_owned()))
        .chain([
            ("bot.toml", fill(kit.settings)),
            ("README.md", fill(files::README)),
        ])
        .collect())
}

/// The folder's name, in characters that need no quoting in TOML or in a shell.
fn bot_name(folder: &Path) -> String {
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let words = name.split(|letter: char| !letter.is_alphanumeric() && !"_.".contains(letter));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        "bot".into()
    } else {
        words.join("-")
    }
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
                let files = contents("ada", game, "Title", language).unwrap();
                let text = |name| &files.iter().find(|file| file.0 == name).unwrap().1;
                let settings: toml::Table = text("bot.toml").parse().unwrap();
                assert_eq!(settings["name"].as_str(), Some("ada"));
                assert!(!text("README.md").contains('{'));
                let kit = language.kit();
                assert!(text(kit.bot_file).contains(&format!("{}(", kit.function)));
            }
        }
    }

    #[test]
    fn a_name_needs_no_quoting() {
        assert_eq!(bot_name(Path::new("x/my \"best\" bot/")), "my-best-bot");
        assert_eq!(bot_name(Path::new("x/=+")), "bot");
    }
}
