//! The command line: arguments become validated options once, and results are printed.

mod bot;
mod catalogue;
mod check;
mod class;
mod compare;
mod config;
mod console;
mod generate;
mod history;
mod import;
mod new;
mod options;
mod play;
mod replay;
mod report;
mod series;
mod spelling;
mod tournament;
mod view;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use log::info;

use crate::process::{self, Interrupted};

/// How a command that did its work ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Good,
    /// A bot faulted, or a check found a mismatch.
    Bad,
    /// Some input was bad, and the command has said so already.
    BadInput,
}

impl Verdict {
    fn bad_if(is_bad: bool) -> Self {
        if is_bad { Self::Bad } else { Self::Good }
    }
}

/// A referee for bots that play placement games: Pentocity, Pipe Dream and your own
#[derive(Parser)]
#[command(
    name = "tilejudge",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  tilejudge tournament pentocity
  tilejudge new mybot --game pipedream --lang python
  tilejudge play pipedream --bot mybot

Exit status: 0 done, 1 a bad verdict, 2 bad usage or the referee failed, 130 interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is only one value")]
enum Command {
    Play(play::Args),
    Tournament(tournament::Args),
    Replay(replay::Args),
    Report(report::Args),
    Compare(compare::Args),
    History(history::Args),
    View(view::Args),
    Check(check::Args),
    Import(import::Args),
    New(new::Args),
    NewGame(new::GameArgs),
    Generate(generate::Args),
    Seeds(generate::SeedsArgs),
    List(catalogue::ListArgs),
    Schema(catalogue::SchemaArgs),
    Completions(catalogue::CompletionsArgs),
}

/// The flags that most people need. In a command with many flags, `-h` shows only these.
const COMMON_FLAGS: &str = "bot bots-from generator seed seeds out json resume tag by max-games \
    human watch show-stderr rubric per-bot fill column worst input count summary";

fn command() -> clap::Command {
    let is_rare = |long: &str| COMMON_FLAGS.split(' ').all(|common| common != long);
    let shorten = |command: clap::Command| {
        let has_many = command.get_arguments().count() > 12;
        command.mut_args(|arg| {
            let is_hidden = has_many && arg.get_long().is_some_and(is_rare);
            arg.hide_short_help(is_hidden)
        })
    };
    let command = Cli::command().mut_subcommands(shorten);
    command.subcommand(bot::command())
}

/// Runs the `tilejudge` command.
pub fn main() -> ExitCode {
    process::run_as_supervisor();
    console::start_logging();
    let args: Vec<OsString> = std::env::args_os().collect();
    let outcome = if args.get(1).is_some_and(|command| command == "bot") {
        // A bot starts for every game, so it does not pay for the other commands.
        bot::run(&args[1..])
    } else {
        run(args)
    };
    ExitCode::from(match outcome {
        Ok(Verdict::Good) => 0,
        Ok(Verdict::Bad) => 1,
        Ok(Verdict::BadInput) => 2,
        Err(error) if error.is::<Interrupted>() => {
            info!("{error}");
            Interrupted::EXIT_CODE
        }
        Err(error) => {
            console::error(&error);
            2
        }
    })
}

fn run(args: Vec<OsString>) -> Result<Verdict> {
    let matches = config::parse(command, args)?;
    let cli = Cli::from_arg_matches(&matches)?;
    process::handle_signals()?;
    match cli.command {
        Command::Play(args) => play::run(&args),
        Command::Tournament(args) => tournament::run(&args),
        Command::Replay(args) => replay::run(&args),
        Command::Report(args) => report::run(&args),
        Command::View(args) => view::run(&args),
        Command::Compare(args) => compare::run(&args),
        Command::History(args) => history::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Import(args) => import::run(&args),
        Command::New(args) => new::run(&args),
        Command::NewGame(args) => new::write_game(&args),
        Command::Generate(args) => generate::run(&args),
        Command::Seeds(args) => generate::print_seeds(&args),
        Command::List(args) => catalogue::list(&args),
        Command::Schema(args) => catalogue::schema(&args),
        Command::Completions(args) => catalogue::completions(&args, command()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_sound_and_has_an_example() {
        command().debug_assert();
        for command in command().get_subcommands() {
            let help = command
                .get_after_help()
                .map(ToString::to_string)
                .unwrap_or_default();
            assert!(
                help.contains(&format!("tilejudge {} ", command.get_name())),
                "{command}"
            );
        }
    }
}
