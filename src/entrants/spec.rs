//! The text of `--bot`: a label, then a built-in name, a path or a command line.

use std::path::{Path, is_separator};

use anyhow::{Context, Result, anyhow, bail, ensure};
use log::warn;

use super::files;
use super::recipes::manifest::MANIFEST;
use super::recipes::{self, Recipe};
use super::toolchains::programs::find_program;
use crate::bots::{self, BuiltIn};
use crate::games::GAME_NAMES;
use crate::process::{self, Launch, command_line};
use crate::records::{BUILT_IN_PREFIX, Settings, cells};
use crate::text;

/// What is needed to tell what a `--bot` means.
#[derive(Clone, Copy)]
pub struct Catalogue<'a> {
    pub game: &'a str,
    pub settings: &'a Settings,
    /// Checks a built-in bot's command line, from its name on.
    pub check_arguments: fn(&BuiltIn, &[String]) -> Result<()>,
}

impl Catalogue<'_> {
    /// The built-in bots that can play under these settings.
    pub fn built_in_names(&self) -> Vec<String> {
        let can_play = |bot: &&BuiltIn| self.check(bot).is_ok();
        let bots = bots::ALL.iter().filter(can_play);
        bots.map(|bot| bot.name.to_owned()).collect()
    }

    fn check(&self, bot: &BuiltIn) -> Result<()> {
        let game = self.game;
        ensure!(
            GAME_NAMES.contains(&game),
            "the built-in bots do not play {game}: write a bot, or start from `tilejudge new`"
        );
        Ok(bot.check_rules(&self.settings.rules)?)
    }
}

const MAX_LABEL_CHARS: usize = 100;

fn can_be_label(text: &str) -> bool {
    !text.contains(|c: char| c.is_whitespace() || c == '"' || c == '\'')
}

pub fn split_label(spec: &str) -> Result<(Option<&str>, &str)> {
    match spec.split_once('=') {
        Some(("", _)) => bail!("the bot `{spec}` has an empty label: write LABEL=BOT"),
        Some((label, command)) if can_be_label(label) => {
            if cells::one_line(label, MAX_LABEL_CHARS) != label {
                bail!(
                    "the label `{label}` has control characters, or is over {MAX_LABEL_CHARS} long"
                );
            }
            Ok((Some(label), command))
        }
        _ => Ok((None, spec)),
    }
}

/// What to give `--bot` for this command, under this label if it can be written.
pub fn with_label(label: &str, command: &str) -> String {
    if can_be_label(label) && !label.contains('=') && label != command {
        format!("{label}={command}")
    } else if matches!(split_label(command), Ok((None, _))) {
        command.to_owned()
    } else {
        format!("bot={command}")
    }
}

/// A label from any text. If it has to be changed, a hash keeps it apart from others.
pub fn tidy_label(name: &str) -> String {
    if !name.is_empty() && cells::one_line(name, 60) == name {
        return name.to_owned();
    }
    let hash = text::short_hash(name, 3);
    format!("{}~{hash}", cells::one_line(name, 40))
}

fn first_word(command: &str) -> &str {
    let word = command.split_whitespace().next().unwrap_or_default();
    word.trim_matches(['"', '\''])
}

/// The built-in bot whose bare name starts the command.
pub fn built_in(command: &str) -> Option<&'static BuiltIn> {
    BuiltIn::named(first_word(command)).ok()
}

/// A command as a run records it: a built-in's bare name only if no bot of the user's has that name.
/// It warns if the name could mean either.
pub fn unambiguous(command: &str, catalogue: &Catalogue) -> String {
    let command = command_line::portable(command);
    let bare = command.trim_start().strip_prefix(BUILT_IN_PREFIX);
    let Some(BuiltIn { name, .. }) = built_in(bare.unwrap_or(&command)) else {
        return command;
    };
    let path = Path::new(name);
    let is_own = path.join(MANIFEST).exists()
        || path.exists() && recipes::for_path(path, &[], catalogue.game).is_ok();
    match (bare, is_own) {
        (Some(bare), false) => bare.into(),
        (Some(_), true) => command,
        (None, false) => {
            let mut files = glob::glob(&format!("{name}.*"))
                .into_iter()
                .flatten()
                .flatten();
            let script = files.find(|file| files::is_source(file));
            if let Some(own) = path.exists().then_some(path).or(script.as_deref()) {
                let own = own.display();
                warn!("`{name}` is the built-in bot; for your own, write ./{own}");
            }
            command
        }
        (None, true) => {
            warn!(
                "`{name}` is your own ./{name}; for the built-in bot, write {BUILT_IN_PREFIX}{name}"
            );
            format!("./{}", command.trim_start())
        }
    }
}

/// How to build and run a bot.
pub fn resolve(command: &str, catalogue: &Catalogue) -> Result<Recipe> {
    let (built_in, command) = match command.trim_start().strip_prefix(BUILT_IN_PREFIX) {
        Some(command) => (Some(BuiltIn::named(first_word(command))?), command),
        None if command.trim().is_empty() => bail!("it is empty"),
        None => (built_in(command), command),
    };
    // A path is taken whole, so that it may have spaces.
    if built_in.is_none() && Path::new(command).exists() {
        return recipes::for_path(Path::new(command), &[], catalogue.game);
    }
    let words = command_line::split(command)?;
    let (program, args) = words.split_first().context("it is only a comment")?;
    if let Some(built_in) = built_in {
        (catalogue.check_arguments)(built_in, &words)?;
        catalogue.check(built_in)?;
        let referee = std::env::current_exe().context("cannot find tilejudge's own binary")?;
        return Ok(Recipe {
            name: words.join(" "),
            run: Launch::new(&referee, ["bot".to_owned()].iter().chain(&words)),
            libraries: vec![referee],
            ..Recipe::default()
        });
    }
    let path = Path::new(program);
    let is_bare = !program.contains(is_separator);
    if is_bare && find_program(program).is_some() {
        return recipes::for_command(Launch::new(program, args));
    } else if process::program_file(path).exists() {
        return recipes::for_path(path, args, catalogue.game);
    } else if !is_bare || path.extension().is_some() {
        bail!("{program} does not exist");
    }
    let names = catalogue.built_in_names();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let unknown = match names.is_empty() {
        true => anyhow!("unknown bot `{program}`: check its name"),
        false => text::unknown("bot", program, &names),
    };
    bail!("{unknown}; or give a folder, a script, or a program that is on the PATH")
}
