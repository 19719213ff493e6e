//! Command lines and paths as people type them, on any system.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Result, anyhow};

use super::os::{self, IS_WINDOWS};

/// Splits a line into words, as a Unix shell would, but keeps the backslashes of Windows paths.
pub fn split(line: &str) -> Result<Vec<String>> {
    split_as(line, IS_WINDOWS)
}

/// A backslash before a letter or digit escapes nothing. On Windows, only one before a quote does.
fn split_as(line: &str, is_windows: bool) -> Result<Vec<String>> {
    /// Stands for a backslash while the line is split. No argument can hold one.
    const KEPT: char = '\0';
    if line.contains(KEPT) {
        return Err(anyhow!("the command has a NUL character"));
    }
    let (mut masked, mut letters) = (String::new(), line.chars().peekable());
    while let Some(letter) = letters.next() {
        let is_escaped = |next: &char| match is_windows {
            true => ['"', '\''].contains(next),
            false => !next.is_alphanumeric(),
        };
        if letter != '\\' {
            masked.push(letter);
        } else if let Some(escaped) = letters.next_if(is_escaped) {
            masked.extend([letter, escaped]);
        } else {
            masked.push(KEPT);
        }
    }
    let words = shell_words::split(&masked).map_err(|error| anyhow!("{error}"))?;
    Ok(words.iter().map(|word| word.replace(KEPT, "\\")).collect())
}

/// A word as the user's shell needs it: PowerShell on Windows, and a Unix shell elsewhere.
pub fn quote(word: &str) -> Cow<'_, str> {
    if IS_WINDOWS {
        quote_for_powershell(word)
    } else {
        shell_words::quote(word)
    }
}

/// A command line that can itself be an argument. Windows PowerShell 5 drops double quotes in one.
pub fn nestable(line: &str) -> String {
    let can_swap = IS_WINDOWS && !line.contains('\'') && !line.contains(r#"\""#);
    if can_swap {
        line.replace('"', "'")
    } else {
        line.to_owned()
    }
}

fn quote_for_powershell(word: &str) -> Cow<'_, str> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_-+=:./\\".contains(letter);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    // PowerShell takes curly quotes for straight ones. Each is escaped by doubling it.
    let copies = |letter| 1 + usize::from("'\u{2018}\u{2019}\u{201a}\u{201b}".contains(letter));
    let letters = word
        .chars()
        .flat_map(|letter| std::iter::repeat_n(letter, copies(letter)));
    format!("'{}'", String::from_iter(letters)).into()
}

/// A path as it is recorded in a run or a command: with forward slashes, which every system reads.
pub fn portable_path(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// A path or a command line as it is recorded: each word that names a file has forward slashes.
pub fn portable(line: &str) -> String {
    let words = split(line).unwrap_or_default();
    // cmd.exe takes a slash for the start of an option.
    if words
        .first()
        .is_some_and(|first| first.trim_end_matches(".exe") == "cmd")
    {
        return line.to_owned();
    }
    let words = [line].into_iter().chain(words.iter().map(String::as_str));
    // A path may follow a prefix, as in `exec:PATH` or `--weights=PATH`.
    let words = words.flat_map(|word| {
        [
            word,
            word.split_once([':', '=']).map_or(word, |pair| pair.1),
        ]
    });
    words.fold(line.to_owned(), |line, word| {
        let slashed = word.replace('\\', "/");
        // Elsewhere a backslash may be part of a name, and only a relative path can be from Windows.
        let is_separator = IS_WINDOWS || !slashed.starts_with('/') && !Path::new(word).exists();
        if is_separator && os::program_file(slashed.as_ref()).exists() {
            line.replace(word, &slashed)
        } else {
            line
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_keeps_its_backslashes_on_any_system() {
        for is_windows in [false, true] {
            let words = split_as(r#".\bin\bot "C:\my bots\é.py" 'a\b' it\'s"#, is_windows).unwrap();
            assert_eq!(words, [r".\bin\bot", r"C:\my bots\é.py", r"a\b", "it's"]);
        }
    }

    #[test]
    fn only_unix_escapes_spaces_and_backslashes() {
        let line = r"bots\ a \\host\_b";
        assert_eq!(split_as(line, false).unwrap(), ["bots a", r"\host_b"]);
        assert_eq!(split_as(line, true).unwrap(), [r"bots\", "a", r"\\host\_b"]);
    }

    #[test]
    fn powershell_gets_quotes_around_all_that_it_would_interpret() {
        let words = [r"a=.\bot.py", "@v1", "a,b", "$x", "py 'é.py'", "O’Neil", ""];
        let quoted = words.map(quote_for_powershell).join(" ");
        assert_eq!(
            quoted,
            r"a=.\bot.py '@v1' 'a,b' '$x' 'py ''é.py''' 'O’’Neil' ''"
        );
    }
}
