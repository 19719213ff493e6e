//! `tilejudge bot`: this binary as one of its own built-in bots.

use std::ffi::OsString;

use anyhow::{Result, anyhow};
use clap::{Command, arg, value_parser};

use super::{Verdict, with_game};
use crate::bot::Connection;
use crate::bots::{self, BuiltIn};
use crate::entrants::Catalogue;
use crate::games::Game;
use crate::records::Settings;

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
    let play = with_game!(&connection.start().game, G => Ok(play::<G> as Play));
    play?(connection, name, effort)
}

fn play<G: Game>(connection: Connection, name: &str, effort: Option<u32>) -> Result<Verdict> {
    let mut next = Some(connection);
    while let Some(game) = next {
        let bot = bots::create::<G>(name, game.start(), effort)?;
        next = game.play_reusable(bot)?;
    }
    Ok(Verdict::Good)
}

/// What `--bot` may name in a game of `G` with these settings.
pub(super) fn catalogue<G: Game>(settings: &Settings) -> Catalogue<'_> {
    Catalogue {
        game: G::NAME,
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
