//! The names of a game's files, which are the same on every system.

use std::path::{Path, PathBuf};

use super::RunFile;
use crate::text::short_hash;

impl RunFile {
    /// A folder's name for a bot, which no other bot of the run has, even where case is ignored.
    pub fn folder_name(&self, bot: &str) -> String {
        file_name(bot, self.has_twin(bot))
    }

    /// Whether another bot's label differs from this one only in letter case.
    pub fn has_twin(&self, label: &str) -> bool {
        let lower = || label.chars().flat_map(char::to_lowercase);
        let mut others = (self.bots.iter().map(|bot| &bot.label)).filter(|other| *other != label);
        others.any(|other| match other.is_ascii() && label.is_ascii() {
            // This is asked for every game, about every bot of a class.
            true => other.eq_ignore_ascii_case(label),
            false => other.chars().flat_map(char::to_lowercase).eq(lower()),
        })
    }

    /// Where a game's log goes, from the run's folder.
    pub fn log_path(&self, bot: &str, generator: &str, seed: u64) -> String {
        format!(
            "games/{}/{}-{seed}.csv",
            self.folder_name(bot),
            file_name(self.public_name(generator), false)
        )
    }
}

/// The folder for a generator's deals. Its hash keeps apart labels that differ only in letter case.
pub fn generator_folder(label: &str) -> String {
    file_name(label, label.contains(char::is_uppercase))
}

/// Where the bot's stderr goes, beside its log.
pub fn stderr_path(log: &(impl AsRef<Path> + ?Sized)) -> PathBuf {
    log.as_ref().with_extension("stderr")
}

/// Whether Windows takes a file of this name for a device, which it does whatever the extension.
pub fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name);
    matches!(
        stem.to_lowercase().as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    )
}

/// Whether some system refuses this letter anywhere in a path.
pub fn is_reserved(letter: char) -> bool {
    letter.is_control() || "<>:\"|?*".contains(letter)
}

/// Whether every system takes this text, as it is, for the name of one file.
pub fn is_portable_name(name: &str) -> bool {
    !(name.is_empty()
        || name.starts_with('.')
        || is_windows_device(name)
        || name.len() > 255
        || name.contains(['/', '\\'])
        || name.contains(is_reserved)
        || name.ends_with(['.', ' ']))
}

/// A name that is safe on any file system. If that changes the text, a hash keeps it apart from others.
fn file_name(text: &str, has_twin: bool) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let words = text.split(|c| !is_plain(c)).filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join("-");
    name.truncate(48);
    if name != text || name.is_empty() || has_twin || is_windows_device(&name) {
        name = format!("{name}+{}", short_hash(text, 4));
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_never_leads_out_of_the_run() {
        assert_eq!(file_name("my-bot", false), "my-bot");
        let names = ["..", "../a", "/a", "a/", "a", "a b", "é", &"a".repeat(300)]
            .map(|text| file_name(text, false));
        for (index, name) in names.iter().enumerate() {
            assert!(!name.contains(['/', '.']) && name.len() < 64, "{name}");
            assert!(!names[..index].contains(name), "{name}");
        }
    }
}
