//! The recipe that a `bot.toml` gives.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use serde::Deserialize;
use toml::Spanned;

use super::{Recipe, programs};
use crate::process::command_line;
use crate::text;

pub const MANIFEST: &str = "bot.toml";

/// Notepad and TextEdit add `.txt`.
const NAMES: [&str; 2] = [MANIFEST, "bot.toml.txt"];

pub fn is_manifest(name: &str) -> bool {
    NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// A folder's manifest, in any letter case.
pub fn find(folder: &Path) -> Option<PathBuf> {
    let names = NAMES.into_iter();
    let mut paths = names.map(|name| folder.join(programs::in_real_case(name.as_ref(), folder)));
    paths.find(|path| path.is_file())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    name: Option<String>,
    build: Option<Spanned<CommandLine>>,
    run: Spanned<CommandLine>,
    outputs: Option<Vec<Spanned<String>>>,
    #[serde(default)]
    env: BTreeMap<String, Spanned<toml::Value>>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "a command must be a string, or a list of strings"
)]
enum CommandLine {
    Line(String),
    Words(Vec<String>),
}

/// Whether TOML has read a path such as "bin\run" as text with a control character in it.
fn has_mangled_path(source: &str, words: &[String]) -> bool {
    // Code may well want \n or \t, and a string in single quotes has no escapes.
    let is_code = words.iter().any(|word| word == "-c" || word == "-e");
    let quoted = source
        .split('\'')
        .next()
        .unwrap_or_default()
        .replace(r"\\", "");
    let is_mangled = |after: &str| {
        let rest = after.strip_prefix(['b', 'e', 'f', 'n', 'r', 't']);
        rest.is_some_and(|rest| rest.starts_with(char::is_alphabetic))
    };
    !is_code && quoted.split('\\').skip(1).any(is_mangled)
}

impl Recipe {
    pub(super) fn for_manifest(folder: &Path, args: &[String]) -> Result<(Self, String)> {
        let path = find(folder).unwrap_or_else(|| folder.join(MANIFEST));
        let (manifest, text): (Manifest, _) = text::read_toml(&path)?;
        let words = |line: &Spanned<CommandLine>, is_needed: bool| {
            let place = format!(
                "{}, line {}",
                path.display(),
                text::line_at(&text, line.span().start)
            );
            let words = match line.get_ref() {
                CommandLine::Words(words) => words.clone(),
                CommandLine::Line(line) => {
                    command_line::split(line).map_err(|error| anyhow!("{place}: {error}"))?
                }
            };
            if is_needed && words.is_empty() || words.iter().any(|word| word.contains('\0')) {
                bail!("{place}: the command is empty, or has a NUL character");
            } else if has_mangled_path(&text[line.span()], &words) {
                bail!("{place}: {}", text::BACKSLASH_ADVICE);
            } else if let Some(word) = words
                .iter()
                .find(|word| ["&&", "||", "|", ">"].contains(&word.as_str()))
            {
                bail!(
                    "{place}: `{word}` needs a shell, and commands run without one: write sh -c '...'"
                );
            }
            Ok(words)
        };
        let build = manifest
            .build
            .as_ref()
            .map(|line| words(line, false))
            .transpose()?;
        let run = words(&manifest.run, true)?;
        let name = manifest
            .name
            .as_deref()
            .map(str::trim)
            .filter(|name| !name.is_empty());
        let pattern = |output: &Spanned<String>| {
            let plain = output.get_ref().replace('\\', "/");
            glob::Pattern::new(plain.trim_start_matches("./").trim_matches('/')).map_err(|error| {
                let line = text::line_at(&text, output.span().start);
                anyhow!(
                    "{}, line {line}: `{plain}` is not a pattern: {}",
                    path.display(),
                    error.msg
                )
            })
        };
        let (mut recipe, name) =
            Self::in_folder(folder, name, &build.unwrap_or_default(), &run, args)?;
        recipe.outputs = manifest
            .outputs
            .map(|outputs| outputs.iter().map(pattern).collect())
            .transpose()?;
        for (variable, value) in &manifest.env {
            let line = text::line_at(&text, value.span().start);
            let value = match value.get_ref() {
                toml::Value::String(value) => Some(value.as_str()),
                toml::Value::Array(_) | toml::Value::Table(_) => None,
                _ => text.get(value.span()),
            };
            let is_name = !variable.is_empty() && !variable.contains(['=', '\0']);
            let Some(value) = value.filter(|value| is_name && !value.contains('\0')) else {
                bail!(
                    "{}, line {line}: write each variable as NAME = \"value\"",
                    path.display()
                );
            };
            for launch in recipe.builds.iter_mut().chain([&mut recipe.run]) {
                launch.env.push((variable.into(), value.into()));
            }
        }
        Ok((recipe, name))
    }
}
