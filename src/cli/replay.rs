//! `tilejudge replay`: judges logs again.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use log::warn;
use serde::Serialize;

use super::options::{self, GameFlags};
use super::{Verdict, bot, console};
use crate::check::Subject;
use crate::check::logs::{self, SavedLog, Verified};
use crate::entrants::Entry;
use crate::process::{self, Supervisor};
use crate::records::{self, LogReader, Settings};
use crate::referee::{self, GameKind, InputLines, Mismatch};
use crate::{text, tournament, workers};

/// Logs go to workers this many at a time, as one takes only microseconds.
const BATCH: usize = 64;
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

/// What was found in some logs.
#[derive(Default, Serialize)]
struct Tally {
    /// Logs that agree.
    verified: usize,
    /// Of those, the ones whose deal came from a user's file or program.
    seed_not_checked: usize,
    /// Games that have a result and no log.
    without_log: usize,
    mismatches: Vec<String>,
    /// Logs that could not be read.
    damaged: Vec<String>,
    #[serde(skip)]
    last: String,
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
    let mut runs = Vec::new();
    for path in &args.paths {
        runs.push(path.is_dir().then(|| records::read_run(path)).transpose()?);
    }
    let (mut logs, mut tally) = (Vec::new(), Tally::default());
    for (path, run) in args.paths.iter().zip(&runs) {
        let Some((run, results)) = run else {
            let path = path.clone();
            logs.push(SavedLog { path, row: None });
            continue;
        };
        if let Some(games) = run.games.filter(|&games| games != results.len()) {
            tally.mismatches.push(format!(
                "{} is cut or edited: it has {}, but had {games} when the run stopped",
                path.join("results.csv").display(),
                text::count(results.len(), "game"),
            ));
        }
        let missing = tournament::missing_games(run, results)?;
        missing.iter().for_each(|games| warn!("{games}"));
        for result in results {
            match &*result.log {
                "" => tally.without_log += 1,
                log => logs.push(SavedLog {
                    path: path.join(log),
                    row: Some((path, run, result)),
                }),
            }
        }
    }
    let findings = match &args.bot {
        Some(bot) => rerun_all(bot, &args.flags, game, &logs)?,
        None => verify_all(args.jobs.unwrap_or_else(process::cores), game, &logs)?,
    };
    for finding in findings {
        match finding {
            Ok(verified) => {
                tally.verified += 1;
                tally.seed_not_checked += usize::from(!verified.is_seed_checked);
                tally.last = verified.summary;
            }
            Err(error) if error.is::<Mismatch>() => tally.mismatches.push(error.to_string()),
            Err(error) => tally.damaged.push(format!("{error:#}")),
        }
    }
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

fn verify_all(
    jobs: usize,
    game: Option<&dyn GameKind>,
    logs: &[SavedLog<'_>],
) -> Result<Vec<Result<Verified>>> {
    let verify = |(): &mut (), batch: &[SavedLog<'_>]| {
        Ok(Vec::from_iter(batch.iter().map(|log| log.verify(game))))
    };
    let batches = workers::map(jobs, logs.chunks(BATCH).collect(), |_| Ok(()), verify)?;
    Ok(batches.into_iter().flatten().collect())
}

/// Plays each log's deal with the bot, which is built for the first log.
fn rerun_all(
    spec: &str,
    flags: &GameFlags,
    given: Option<&dyn GameKind>,
    logs: &[SavedLog<'_>],
) -> Result<Vec<Result<Verified>>> {
    let (supervisor, mut bot) = (&mut Supervisor::start(None)?, None);
    let mut findings = Vec::new();
    for saved in logs {
        let log = LogReader::open(&saved.path)?;
        let name = &log.header().game;
        let built_in = referee::built_in(name).ok();
        let game = (given.or(built_in.as_deref()))
            .with_context(|| format!("playing {name} needs its program: add --game DIR"))?;
        let settings = flags.settings(game, log.header().settings.clone())?;
        let built = match &bot {
            Some(bot) => bot,
            None => {
                let entry = Entry::parse(spec, &bot::catalogue(game, &settings))?;
                let build = flags.build();
                bot.insert(tournament::build_one(
                    game, entry, &settings, build, supervisor,
                )?)
            }
        };
        let bot = Subject { supervisor, built };
        match logs::rerun(game, log, settings, bot) {
            Err(error) if !error.is::<Mismatch>() => return Err(error),
            finding => findings.push(finding),
        }
    }
    Ok(findings)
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
