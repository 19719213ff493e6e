//! The recipe that a `bot.toml` gives.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use glob::Pattern;
use serde::Deserialize;
use toml::Spanned;

use super::default_manifest::for_main;
use super::recipe::{Build, Recipe};
use crate::entrants::toolchains::locate::in_real_case;
use crate::process::{self, Launch, command_line};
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
    let mut paths = names.map(|name| folder.join(in_real_case(name.as_ref(), folder)));
    paths.find(|path| path.is_file())
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Manifest {
    name: String,
    build: Option<Spanned<CommandLine>>,
    run: Option<Spanned<CommandLine>>,
    main: Option<Spanned<String>>,
    directory: Option<Spanned<String>>,
    env: Env,
    outputs: Vec<Spanned<String>>,
    in_place: bool,
}

/// The table `env` of a manifest.
pub type Env = BTreeMap<String, Spanned<toml::Value>>;

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "a command must be a string, or a list of strings"
)]
pub enum CommandLine {
    Line(String),
    Words(Vec<String>),
}

/// Whether TOML has read a path such as "bin\run" as text with a control character in it.
fn has_mangled_path(source: &str, words: &[String]) -> bool {
    // Code may well want \n or \t, and a string in single quotes has no escapes.
    let is_code = words.iter().any(|word| word == "-c" || word == "-e");
    let quoted = source.split('\'').next().unwrap_or_default();
    let quoted = quoted.replace(r"\\", "");
    let is_mangled = |after: &str| {
        let rest = after.strip_prefix(['b', 'e', 'f', 'n', 'r', 't']);
        rest.is_some_and(|rest| rest.starts_with(char::is_alphabetic))
    };
    !is_code && quoted.split('\\').skip(1).any(is_mangled)
}

/// A TOML file with `build`, `run` and `env`.
pub struct ManifestFile<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

impl ManifestFile<'_> {
    /// The recipe whose commands run in the file's folder.
    pub fn recipe(
        &self,
        build: Option<&Spanned<CommandLine>>,
        run: &Spanned<CommandLine>,
        env: &Env,
    ) -> Result<Recipe> {
        let mut recipe = Recipe::in_folder(self.folder())?;
        recipe.run.env = self.variables(env)?;
        if let Some(build) = build {
            recipe.build = self.command(build, &recipe.run)?.map(Build::Manifest);
        }
        let command = self.command(run, &recipe.run)?;
        recipe.run =
            command.with_context(|| format!("{}: the command is empty", self.place(run)))?;
        Ok(recipe)
    }

    fn folder(&self) -> PathBuf {
        Path::new(".").join(self.path).with_file_name("")
    }

    fn place<T>(&self, value: &Spanned<T>) -> String {
        let line = text::line_at(self.text, value.span().start);
        format!("{}, line {line}", self.path.display())
    }

    /// The command with the folder and variables of `base`, or `None` if the line is empty.
    fn command(&self, line: &Spanned<CommandLine>, base: &Launch) -> Result<Option<Launch>> {
        let place = self.place(line);
        let words = match line.get_ref() {
            CommandLine::Words(words) => words.clone(),
            CommandLine::Line(line) => {
                command_line::split(line).map_err(|error| anyhow!("{place}: {error}"))?
            }
        };
        let is_shell_syntax = |word: &&String| ["&&", "||", "|", ">"].contains(&word.as_str());
        if words.iter().any(|word| word.contains('\0')) {
            bail!("{place}: the command has a NUL character");
        } else if has_mangled_path(&self.text[line.span()], &words) {
            bail!("{place}: {}", text::BACKSLASH_ADVICE);
        } else if let Some(word) = words.iter().find(is_shell_syntax) {
            bail!(
                "{place}: `{word}` needs a shell, and commands run without one: write sh -c '...'"
            );
        }
        Ok(words.split_first().map(|(program, args)| Launch {
            program: program.into(),
            args: args.iter().map(Into::into).collect(),
            ..base.clone()
        }))
    }

    fn variables(&self, env: &Env) -> Result<Vec<(OsString, OsString)>> {
        let mut variables = Vec::new();
        for (name, value) in env {
            let text = value.get_ref().as_str().unwrap_or(&self.text[value.span()]);
            let is_single = !value.get_ref().is_array() && !value.get_ref().is_table();
            if !is_single || name.is_empty() || name.contains(['=', '\0']) || text.contains('\0') {
                let place = self.place(value);
                bail!("{place}: write each variable as NAME = \"value\"");
            }
            variables.push((name.into(), text.into()));
        }
        Ok(variables)
    }

    /// A path that the manifest names, which must lead to something in its own folder.
    fn own_path(&self, value: &Spanned<String>) -> Result<PathBuf> {
        let (name, folder) = (
            Path::new(value.get_ref()),
            process::canonicalize(self.folder())?,
        );
        let real = process::canonicalize(folder.join(name)).unwrap_or_default();
        if !real.starts_with(folder) || name.has_root() || name.iter().any(|part| part == "..") {
            bail!(
                "{}: the bot's folder has no {}",
                self.place(value),
                name.display()
            );
        }
        Ok(name.iter().filter(|part| *part != ".").collect())
    }

    fn pattern(&self, value: &Spanned<String>) -> Result<Pattern> {
        let (place, plain) = (self.place(value), value.get_ref().replace('\\', "/"));
        Pattern::new(plain.trim_start_matches("./").trim_matches('/'))
            .map_err(|error| anyhow!("{place}: `{plain}` is not a pattern: {}", error.msg))
    }
}

/// Reads a `bot.toml`.
pub fn read(path: &Path) -> Result<Recipe> {
    let (manifest, text): (Manifest, _) = text::read_toml(path)?;
    let file = ManifestFile { path, text: &text };
    let directory = match &manifest.directory {
        Some(directory) => file.own_path(directory)?,
        None => PathBuf::new(),
    };
    let mut recipe = match (&manifest.run, &manifest.main, &manifest.build) {
        (Some(run), None, build) => file.recipe(build.as_ref(), run, &manifest.env)?,
        (None, Some(main), None) => {
            let recipe = for_main(&file.folder(), &file.own_path(main)?, &directory);
            let mut recipe = recipe.with_context(|| file.place(main))?;
            recipe.run.env = file.variables(&manifest.env)?;
            recipe
        }
        (None, None, _) => bail!("{}, line 1: missing field `run`, or `main`", path.display()),
        (_, Some(main), _) => bail!(
            "{}: `main` takes the place of `build` and `run`",
            file.place(main)
        ),
    };
    for folder in recipe.commands().flat_map(|launch| &mut launch.folder) {
        folder.extend(&directory);
    }
    for output in &manifest.outputs {
        recipe.outputs.push(file.pattern(output)?);
    }
    if !manifest.name.trim().is_empty() {
        recipe.name = manifest.name.trim().into();
    }
    if manifest.in_place {
        recipe.root = None;
        recipe.code.extend(path.file_name().map(Into::into));
    }
    Ok(recipe)
}
