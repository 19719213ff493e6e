//! `tilejudge replay`: judges logs again.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::options::{self, GameFlags};
use super::{Verdict, bot, console};
use crate::check::logs::{self, Tally};
use crate::check::rerun_all;
use crate::entrants::Entry;
use crate::process;
use crate::records::{LogReader, Settings};
use crate::referee::{self, GameKind, InputLines, Mismatch};
use crate::text;

const PROBLEMS_SHOWN: usize = 20;

/// Deal again, judge every logged move again, and name the first row that disagrees
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilejudge replay results/exam
  tilejudge replay results/exam --game shelves
  tilejudge replay game.csv --bot ./mybot
  tilejudge replay game.csv --input > input.jsonl

The rules and limits are for --bot. Those that are left out are the log's.")]
pub struct Args {
    /// A log, or a run's folder
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Play the same deals with this bot, and show its first move that differs from the log
    #[arg(long, value_hint = clap::ValueHint::AnyPath)]
    bot: Option<String>,
    /// Play the moves again on the game in this folder, from each log's seed
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    game: Option<String>,
    /// Print the exact lines that the bot was sent
    #[arg(long, conflicts_with_all = ["bot", "json"])]
    input: bool,
    /// How many logs to judge at once [default: the cores available]
    #[arg(long, short, value_name = "N", value_parser = options::jobs_parser())]
    jobs: Option<usize>,
    /// Print one JSON document on stdout, and nothing else
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: GameFlags,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    if args.bot.is_none() && args.flags.overlay(Settings::default())? != Settings::default() {
        bail!("a log is judged under its own rules and limits: those flags need --bot");
    }
    let game = args.game.as_deref().map(referee::open).transpose()?;
    let game = game.as_deref();
    if let Some(program) = game.and_then(GameKind::program) {
        program.build(args.flags.build())?;
    }
    if args.input {
        return print_input(&args.paths);
    }
    let tally = logs::tally(&args.paths, |logs| match &args.bot {
        None => logs::verify_all(args.jobs.unwrap_or_else(process::cores), game, logs),
        Some(spec) => rerun_all(
            logs,
            game,
            args.flags.build(),
            |game, logged| args.flags.settings(game, logged),
            |game, settings| Entry::parse(spec, &bot::catalogue(game, settings)),
        ),
    })?;
    print(args, &tally)
}

fn print_input(paths: &[PathBuf]) -> Result<Verdict> {
    if paths.len() > 1 || paths[0].is_dir() {
        bail!("--input takes one log, such as one of the files under a run's games/");
    }
    let mut lines = InputLines::default();
    match referee::replay(&mut LogReader::open(&paths[0])?, &mut [&mut lines]) {
        Ok(_) => console::data(|out| out.write_all(&lines.0)).map(|()| Verdict::Good),
        Err(error) if error.is::<Mismatch>() => {
            console::error(&error);
            Ok(Verdict::Bad)
        }
        Err(error) => Err(error),
    }
}

fn print(args: &Args, tally: &Tally) -> Result<Verdict> {
    let problems = Vec::from_iter(tally.damaged.iter().chain(&tally.mismatches));
    for problem in problems.iter().take(PROBLEMS_SHOWN) {
        console::bad_verdict(&format!("{}\n", text::printable(problem)));
    }
    let (bad, all) = (problems.len(), problems.len() + tally.verified);
    if args.json {
        let is_one_run = args.paths.len() == 1 && args.paths[0].is_dir();
        console::json(is_one_run.then_some(&args.paths[0]), tally)?;
    } else if bad == 0 || all > 1 {
        let logs = text::count(all, "log");
        let mut summary = match bad {
            0 if all == 1 && !tally.last.is_empty() => format!("ok: {}\n", tally.last),
            0 if args.bot.is_some() => format!("ok: the bot played the same moves as in {logs}\n"),
            0 => format!("ok: {logs} replayed, and every row agrees\n"),
            _ => format!("{bad} of {logs} failed\n"),
        };
        if tally.seed_not_checked > 0 {
            let logs = text::count(tally.seed_not_checked, "log");
            summary += &format!(
                "The seed was not checked in {logs}, whose deal came from a user's file or program. \
                 If the game itself is a program, add --game DIR.\n"
            );
        }
        if tally.without_log > 0 {
            let games = text::count(tally.without_log, "game");
            summary += &format!("There is no log, and so no check, for {games}.\n");
        }
        console::out(&text::printable(&summary))?;
    }
    Ok(match tally.damaged.is_empty() {
        true => Verdict::bad_if(bad > 0),
        false => Verdict::BadInput,
    })
}
