//! `tilejudge replay`: judges logs again.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::options::{self, GameFlags};
use super::{Verdict, console, rerun};
use crate::records::{self, Ending, GameResult, LogHeader, LogReader, RunFile, Settings};
use crate::referee::{self, GameKind, InputLines, Mismatch};
use crate::{process, text, tournament, workers};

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

/// A log, and the row of results.csv that it must agree with.
struct LogToVerify<'a> {
    path: PathBuf,
    row: Option<(&'a Path, &'a RunFile, &'a GameResult)>,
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

impl Tally {
    /// Counts a log, given what to say of it and whether its seed was checked.
    fn count(&mut self, finding: Result<(String, bool)>) {
        match finding {
            Ok((summary, is_seed_checked)) => {
                self.verified += 1;
                self.seed_not_checked += usize::from(!is_seed_checked);
                self.last = summary;
            }
            Err(error) if error.is::<Mismatch>() => self.mismatches.push(error.to_string()),
            Err(error) => self.damaged.push(format!("{error:#}")),
        }
    }

    fn add(mut self, other: Self) -> Self {
        self.verified += other.verified;
        self.seed_not_checked += other.seed_not_checked;
        self.mismatches.extend(other.mismatches);
        self.damaged.extend(other.damaged);
        Self {
            last: other.last,
            ..self
        }
    }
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
    let is_run = |path: &Path| path.is_dir();
    if args.input {
        let ([path], false) = (&args.paths[..], is_run(&args.paths[0])) else {
            bail!("--input takes one log, such as one of the files under a run's games/");
        };
        return print_input(path);
    }
    let runs = args
        .paths
        .iter()
        .map(|path| is_run(path).then(|| records::read_run(path)).transpose());
    let runs: Vec<_> = runs.collect::<Result<_>>()?;
    let (mut logs, mut without_log, mut altered) = (Vec::new(), 0, Vec::new());
    for (path, run) in args.paths.iter().zip(&runs) {
        let Some((run, results)) = run else {
            logs.push(LogToVerify {
                path: path.clone(),
                row: None,
            });
            continue;
        };
        if let Some(games) = run.games.filter(|&games| games != results.len()) {
            altered.push(format!(
                "{} is cut or edited: it has {}, but had {games} when the run stopped",
                path.join("results.csv").display(),
                text::count(results.len(), "game"),
            ));
        }
        tournament::missing_games(run, results)?
            .iter()
            .for_each(console::warn);
        for result in results {
            match &*result.log {
                "" => without_log += 1,
                log => logs.push(LogToVerify {
                    path: path.join(log),
                    row: Some((path, run, result)),
                }),
            }
        }
    }
    let mut tally = match &args.bot {
        Some(bot) => {
            let (mut bot, mut tally) = (rerun::RerunBot::new(bot, &args.flags)?, Tally::default());
            for item in &logs {
                match bot.play(game, &item.path) {
                    Err(error) if !error.is::<Mismatch>() => return Err(error),
                    finding => tally.count(finding),
                }
            }
            tally
        }
        None => {
            let verify_batch = |(): &mut (), batch: &[LogToVerify<'_>]| {
                let mut tally = Tally::default();
                batch
                    .iter()
                    .for_each(|item| tally.count(verify(game, item)));
                Ok(tally)
            };
            let (jobs, batches) = (
                args.jobs.unwrap_or_else(process::cores),
                logs.chunks(BATCH).collect(),
            );
            let tallies = workers::map(jobs, batches, |_| Ok(()), verify_batch)?;
            tallies.into_iter().fold(Tally::default(), Tally::add)
        }
    };
    tally.without_log = without_log;
    tally.mismatches.splice(..0, altered);
    print(args, &tally)
}

fn print_input(path: &Path) -> Result<Verdict> {
    let mut log = LogReader::open(path)?;
    let mut lines = InputLines::default();
    match referee::replay(&mut log, &mut [&mut lines]) {
        Err(error) if error.is::<Mismatch>() => {
            console::error(&error);
            Ok(Verdict::Bad)
        }
        replayed => {
            replayed?;
            console::data(|out| out.write_all(&lines.0)).map(|()| Verdict::Good)
        }
    }
}

fn verify(game: Option<&dyn GameKind>, item: &LogToVerify<'_>) -> Result<(String, bool)> {
    if let Some((folder, run, row)) = item.row {
        let (header, outcome) = referee::replay_result_on(game, folder, row, &mut [])?;
        agree_with_run(&item.path, &header, run)?;
        return Ok((String::new(), outcome.position.is_dealt_from_seed()));
    }
    let mut log = LogReader::open(&item.path)?;
    let outcome = referee::replay_on(game, &mut log, &mut [])?;
    let LogHeader {
        bot,
        generator,
        seed,
        ..
    } = log.header();
    let Ending {
        score,
        status,
        reason,
        turns,
        ..
    } = &outcome.ending;
    let turns = text::count(*turns as usize, "turn");
    let summary =
        format!("{bot} scored {score} in {turns} on {generator}, seed {seed}: {status} ({reason})");
    Ok((summary, outcome.position.is_dealt_from_seed()))
}

fn agree_with_run(path: &Path, header: &LogHeader, run: &RunFile) -> Result<()> {
    let (shown, game) = (path.display(), &header.game);
    ensure!(
        *game == run.game,
        Mismatch(format!(
            "{shown}: `game` is {game}, but {} in run.json",
            run.game
        ))
    );
    let logged = Settings {
        rules: header.settings.rules.clone(),
        limits: header.settings.limits,
        start_ms: header.settings.start_ms,
        memory_bytes: header.settings.memory_bytes,
        // A log records no others.
        ..run.settings.clone()
    };
    match (logged != run.settings).then(|| logged.differences(&run.settings).remove(0)) {
        Some((setting, in_log, in_run)) => Err(Mismatch(format!(
            "{}: {setting} is {in_log}, but {in_run} in run.json",
            path.display()
        ))
        .into()),
        None => Ok(()),
    }
}

fn print(args: &Args, tally: &Tally) -> Result<Verdict> {
    let problems = || tally.damaged.iter().chain(&tally.mismatches);
    for problem in problems().take(PROBLEMS_SHOWN) {
        console::bad_verdict(&format!("{}\n", text::printable(problem)));
    }
    let (bad, logs) = (problems().count(), |number| text::count(number, "log"));
    let is_one_log = tally.verified + bad == 1;
    if args.json {
        let run = args
            .paths
            .first()
            .filter(|path| args.paths.len() == 1 && path.is_dir());
        console::json(run.map(PathBuf::as_path), tally)?;
    } else if bad == 0 || !is_one_log {
        let mut lines = vec![match bad {
            0 if is_one_log && !tally.last.is_empty() => format!("ok: {}", tally.last),
            0 if args.bot.is_some() => format!(
                "ok: the bot played the same moves as in {}",
                logs(tally.verified)
            ),
            0 => format!(
                "ok: {} replayed, and every row agrees",
                logs(tally.verified)
            ),
            _ => format!("{bad} of {} failed", logs(tally.verified + bad)),
        }];
        lines.extend((tally.seed_not_checked > 0).then(|| {
            let logs = logs(tally.seed_not_checked);
            format!(
                "The seed was not checked in {logs}, whose deal came from a user's file or program. \
                 If the game itself is a program, add --game DIR."
            )
        }));
        lines.extend((tally.without_log > 0).then(|| {
            format!(
                "There is no log, and so no check, for {}.",
                text::count(tally.without_log, "game")
            )
        }));
        console::out(&(text::printable(&lines.join("\n")).into_owned() + "\n"))?;
    }
    Ok(if tally.damaged.is_empty() {
        Verdict::bad_if(bad > 0)
    } else {
        Verdict::BadInput
    })
}
