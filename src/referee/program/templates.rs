//! The files that `new-game` writes, and a game's starter bots.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::STARTERS;
use super::manifest::is_plain_name;
use crate::entrants::copies::Listing;
use crate::entrants::kits::{self, Language};
use crate::games::GAME_NAMES;
use crate::process::{self, command_line};
use crate::records::save;
use crate::referee::GameKind;

/// Writes a game that is named after its folder.
pub fn write_game(folder: &Path) -> Result<()> {
    let whole = std::path::absolute(folder)?;
    let folder_name = whole.file_name().unwrap_or_default().to_string_lossy();
    let name = folder_name.replace([' ', '.'], "-");
    ensure!(
        is_plain_name(&name) && !GAME_NAMES.contains(&&*name.to_lowercase()),
        "the folder's name is the game's: choose one of up to 40 letters, digits, `-` and `_` that no built-in game has"
    );
    let files = kits::files_in(&kits::SAMPLE_GAME, "");
    kits::check_free(folder, files.keys().map(PathBuf::as_path))?;
    let starter = folder.join(STARTERS).join("python");
    kits::write(&starter, &name, &name, Language::Python)?;
    for (file, text) in files {
        let text = text.replace("{game}", &name);
        let text = text.replace("{folder}", &command_line::quote(&folder_name));
        save(&folder.join(file), text)?;
    }
    Ok(())
}

/// Writes the game's own starter in this language, or else a kit. Says whether it was a kit.
pub fn write_starter(folder: &Path, game: &dyn GameKind, language: Language) -> Result<bool> {
    let starters = game.program().map(|game| game.folder.join(STARTERS));
    let own = starters.map(|starters| starters.join(language.folder()));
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
