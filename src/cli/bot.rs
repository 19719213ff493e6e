//! `tilejudge bot`: this binary as one of its own built-in bots.

use std::ffi::OsString;

use anyhow::{Result, anyhow};
use clap::{Command, arg, value_parser};

use super::Verdict;
use crate::bot::Connection;
use crate::bots::{self, BuiltIn};
use crate::entrants::Catalogue;
use crate::games::{GAME_NAMES, Game, each_game};
use crate::records::Settings;
use crate::referee::GameKind;
use crate::text;

pub(super) fn command() -> Command {
    Command::new("bot")
        .bin_name("tilejudge bot")
        .about("Be a built-in bot on stdin and stdout")
        .after_help("Example:\n  tilejudge replay game.csv --input | tilejudge bot greedy")
        .subcommands(bots::ALL.iter().map(subcommand))
        .subcommand_required(true)
        .subcommand_value_name("NAME")
        .subcommand_help_heading("Bots")
        .arg_required_else_help(true)
        .disable_help_subcommand(true)
}

fn subcommand(bot: &BuiltIn) -> Command {
    let effort = arg!(--effort <N> "How much to search, from 1; it counts work, not time");
    let effort = bot
        .has_effort
        .then(|| effort.value_parser(value_parser!(u32)));
    Command::new(bot.name).about(bot.about).args(effort)
}

type Play = fn(Connection, &str, Option<u32>) -> Result<Verdict>;

/// `args` start at the word `bot`.
pub(super) fn run(args: &[OsString]) -> Result<Verdict> {
    let matches = command().get_matches_from(args);
    let (name, arguments) = matches.subcommand().expect("clap requires a name");
    let effort = arguments.try_get_one("effort").ok().flatten().copied();
    let connection = Connection::open()?;
    let game = &connection.start().game;
    let index = GAME_NAMES.iter().position(|known| known == game);
    let index = index.ok_or_else(|| text::unknown("game", game, GAME_NAMES))?;
    each_game!(G => play::<G> as Play)[index](connection, name, effort)
}

fn play<G: Game>(connection: Connection, name: &str, effort: Option<u32>) -> Result<Verdict> {
    let mut next = Some(connection);
    while let Some(game) = next {
        let bot = bots::create::<G>(name, game.start(), effort)?;
        next = game.play_reusable(bot)?;
    }
    Ok(Verdict::Good)
}

/// What `--bot` may name in a game with these settings.
pub(super) fn catalogue<'a>(game: &'a dyn GameKind, settings: &'a Settings) -> Catalogue<'a> {
    Catalogue {
        game: game.name(),
        settings,
        check_arguments,
    }
}

fn check_arguments(bot: &BuiltIn, words: &[String]) -> Result<()> {
    let parsed = subcommand(bot).try_get_matches_from(words);
    parsed.map(drop).map_err(|error| {
        let message = error.render().to_string();
        anyhow!("{}", message.trim_start_matches("error: ").trim_end())
    })
}
