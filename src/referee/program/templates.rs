//! The files that `new-game` writes, and a game's starter bots.

use std::path::Path;

use anyhow::{Result, ensure};

use super::manifest::is_plain_name;
use super::{MANIFEST, STARTERS};
use crate::entrants::copies::Listing;
use crate::entrants::kits::{self, Language};
use crate::games::GAME_NAMES;
use crate::process::{self, command_line};
use crate::records::save;
use crate::referee::GameKind;

macro_rules! template {
    ($file:literal) => {
        include_str!(concat!("../../../bots/game/", $file))
    };
}

const FILES: [(&str, &str); 4] = [
    (MANIFEST, template!("game.template.toml")),
    ("game.py", template!("game.py")),
    ("referee.py", template!("referee.py")),
    ("README.md", template!("README.template.md")),
];

/// Writes a game that is named after its folder.
pub fn write_game(folder: &Path) -> Result<()> {
    let whole = std::path::absolute(folder)?;
    let own = whole.file_name().unwrap_or_default().to_string_lossy();
    let name = own.replace([' ', '.'], "-");
    ensure!(
        is_plain_name(&name) && !GAME_NAMES.contains(&&*name.to_lowercase()),
        "the folder's name is the game's: choose one of up to 40 letters, digits, `-` and `_` that no built-in game has"
    );
    kits::check_free(folder, FILES.iter().map(|file| Path::new(file.0)))?;
    kits::write(
        &folder.join(STARTERS).join("python"),
        &name,
        &name,
        Language::Python,
    )?;
    FILES.iter().try_for_each(|(file, text)| {
        let text = text
            .replace("{game}", &name)
            .replace("{folder}", &command_line::quote(&own));
        save(&folder.join(file), text)
    })
}

/// Writes the game's own starter in this language, or else a kit. Says whether it was a kit.
pub fn write_starter(folder: &Path, game: &dyn GameKind, language: Language) -> Result<bool> {
    let name = format!("{language:?}").to_lowercase();
    let own = game
        .program()
        .map(|game| game.folder.join(STARTERS).join(name));
    let Some(own) = own.filter(|own| own.is_dir()) else {
        return kits::write(folder, game.name(), game.title(), language).map(|()| true);
    };
    let listing = Listing::with(&own, true, |_| true);
    kits::check_free(folder, listing.files().map(|(name, _)| name))?;
    for (name, file) in listing.files() {
        process::copy_file(file, &folder.join(name))?;
    }
    Ok(false)
}
