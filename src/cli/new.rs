//! `tilejudge new`: a starter bot.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueHint;

use super::{Verdict, console, options};
use crate::entrants::kits::{self, Language};
use crate::entrants::{find_program, with_label};
use crate::process::command_line;
use crate::{referee, text};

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
    /// The game that it plays
    #[arg(long, value_parser = options::game_names())]
    game: String,
    /// The language that it is written in
    #[arg(long, alias = "language", ignore_case = true)]
    lang: Language,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let Args { dir, game, lang } = args;
    kits::write(dir, game, referee::built_in(game)?.title(), *lang)?;
    let kit = lang.kit();
    if let Some(tool) = kit.tools.iter().find(|tool| find_program(tool).is_none()) {
        console::warn(format_args!(
            "`{tool}` is not on the PATH: this bot needs {}",
            kit.needs
        ));
    }
    // With ./ in front, a folder is not taken for a built-in bot of the same name.
    let path = command_line::portable_path(&Path::new(".").join(dir));
    let bot = with_label(&path, &path);
    let bot = command_line::quote(&bot);
    console::out(&text::printable(&format!(
        "Wrote a {} bot. Change {} in {}.\n\n  \
         tilejudge play {game} --bot {bot}\n  \
         tilejudge check {game} --bot {bot}\n",
        kit.title,
        kit.function,
        dir.join(kit.bot_file).display(),
    )))?;
    Ok(Verdict::Good)
}
