//! `tilejudge new` and `new-game`: a starter bot, and a game to start from.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueHint;
use log::warn;

use super::{Verdict, console, options};
use crate::entrants::kits::Language;
use crate::entrants::{find_program, with_label};
use crate::process::command_line;
use crate::referee::{self, templates};
use crate::text;

/// Write a starter bot
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  tilejudge new mybot --game pentocity --lang python
  tilejudge play pentocity --bot mybot")]
pub struct Args {
    /// The folder to write it in; no file there is overwritten
    #[arg(value_hint = ValueHint::DirPath)]
    dir: PathBuf,
    /// A built-in game, or a folder with a game.toml
    #[arg(long, value_parser = options::GameParser)]
    game: String,
    /// The language that it is written in
    #[arg(long, alias = "language", ignore_case = true)]
    lang: Language,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let Args { dir, game, lang } = args;
    let is_kit = templates::write_starter(dir, &*referee::open(game)?, *lang)?;
    let game = command_line::quote(game);
    let kit = lang.kit();
    if let Some(tool) = kit.tools.iter().find(|tool| find_program(tool).is_none()) {
        warn!("`{tool}` is not on the PATH: this bot needs {}", kit.needs);
    }
    // With ./ in front, a folder is not taken for a built-in bot of the same name.
    let path = command_line::portable_path(&Path::new(".").join(dir));
    let bot = with_label(&path, &path);
    let bot = command_line::quote(&bot);
    let what = match is_kit {
        true => format!(
            "Change {} in {}",
            kit.function,
            dir.join(kit.bot_file).display()
        ),
        false => format!("It is the game's own starter, now in {}", dir.display()),
    };
    console::out(&text::printable(&format!(
        "Wrote a {} bot. {what}.\n\n  \
         tilejudge play {game} --bot {bot}\n  \
         tilejudge check {game} --bot {bot}\n",
        kit.title,
    )))?;
    Ok(Verdict::Good)
}

/// Write a small game of your own, to change: its rules in Python, and a starter bot
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  tilejudge new-game shelves
  tilejudge check shelves")]
pub struct GameArgs {
    /// The folder to write it in, whose name is the game's; no file there is overwritten
    #[arg(value_hint = ValueHint::DirPath)]
    dir: PathBuf,
}

pub(super) fn write_game(GameArgs { dir }: &GameArgs) -> Result<Verdict> {
    templates::write_game(dir)?;
    let path = command_line::portable_path(dir);
    let game = command_line::quote(&path);
    console::out(&text::printable(&format!(
        "Wrote a game. Its rules are in {}, and in words in README.md.\n\n  \
         tilejudge check {game}\n  \
         tilejudge new mybot --game {game} --lang python\n  \
         tilejudge play {game} --bot mybot --watch\n",
        dir.join("game.py").display(),
    )))?;
    Ok(Verdict::Good)
}
