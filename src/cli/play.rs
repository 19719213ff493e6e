//! `tilejudge play`: one game.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use clap::ValueHint;
use log::{info, warn};
use serde::Serialize;

use super::options::{self, GameFlags, RunFlags};
use super::{Verdict, bot, console};
use crate::deals::{self, Seeds};
use crate::entrants::Entry;
use crate::live::{self, Again, Broadcast, Rival, Server};
use crate::process::{Echo, check_interrupt};
use crate::protocol::Limits;
use crate::records::{Command, GameResult, Setting, Settings};
use crate::referee::{self, GameKind, Outcome, Supervision};
use crate::reports::facts::GameFacts;
use crate::reports::{self, faults};
use crate::text;
use crate::tournament::{Finished, Job, Played, Request, Run};

/// A seed that is picked for the user is short enough to type again.
pub const PICKED_SEED_BOUND: u64 = 1_000_000_000;

/// Play one game
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilejudge play pentocity --bot greedy
  tilejudge play pipedream --bot 'python3 my_bot.py' --seed 7 --show-stderr
  tilejudge play pentocity --bot planner --watch
  tilejudge play pipedream --human --seed 7")]
pub struct Args {
    /// A built-in game, or a folder with a game.toml
    #[arg(value_parser = options::GameParser)]
    game: String,
    /// [LABEL=] and a built-in name with its arguments, a script, a folder or a command line
    #[arg(long, value_hint = ValueHint::AnyPath, required_unless_present = "human")]
    bot: Option<String>,
    /// Play the game yourself, in a browser, with no time limit
    #[arg(long, conflicts_with_all = ["bot", "transcript", "show_stderr"])]
    human: bool,
    /// Show the game in a browser while the bot plays it
    #[arg(long)]
    watch: bool,
    /// A built-in name, a .txt or .csv list, a .toml mix, or exec:COMMAND [default: uniform]
    #[arg(long, value_name = "G", value_hint = ValueHint::AnyPath, value_parser = options::generator_name)]
    generator: Option<String>,
    /// The deal's seed [default: a new one, which is printed]
    #[arg(long, value_name = "N", value_parser = options::seed, allow_negative_numbers = true)]
    seed: Option<u64>,
    /// Save both sides of the talk to a new file
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,
    /// Show the bot's stderr as it comes
    #[arg(long, alias = "stderr")]
    show_stderr: bool,
    #[command(flatten)]
    flags: GameFlags,
    #[command(flatten)]
    run: RunFlags,
}

/// Plays the game, and as many more as a person asks for on the page.
pub(super) fn run(args: &Args) -> Result<Verdict> {
    let game = referee::open(&args.game)?;
    if args.human && game.program().is_some() {
        let name = game.name();
        bail!("--human needs a built-in game: {name} is played by bots");
    }
    let server = (args.human || args.watch).then(Server::start).transpose()?;
    let mut round = Round {
        is_first: true,
        seed: pick_seed(args.seed)?,
        out: args.run.out.clone(),
    };
    loop {
        let (verdict, rival) = play_round(args, &game, &round, server.as_ref())?;
        let Some(server) = &server else {
            return Ok(verdict);
        };
        // A game that Ctrl-C ended has been saved, and the exit status says how it ended.
        check_interrupt()?;
        if server.has_page_open() {
            info!("serving the page until you close it or press Ctrl-C");
        }
        let Some(again) = live::serve_finished(server, rival) else {
            return Ok(verdict);
        };
        round = Round {
            is_first: false,
            seed: pick_seed((again == Again::SameDeal).then_some(round.seed))?,
            out: args.run.out.as_deref().and_then(next_free_folder),
        };
    }
}

/// What differs between the games of one command.
struct Round {
    is_first: bool,
    seed: u64,
    out: Option<PathBuf>,
}

fn pick_seed(given: Option<u64>) -> Result<u64> {
    given.map_or_else(|| deals::draw_seed(PICKED_SEED_BOUND), Ok)
}

/// `me-2`, `me-3` and so on, beside `me`.
fn next_free_folder(first: &Path) -> Option<PathBuf> {
    let name = first.file_name()?.to_string_lossy();
    let mut folders = (2..).map(|number| first.with_file_name(format!("{name}-{number}")));
    folders.find(|folder| !folder.exists())
}

/// Plays and saves one game. A person's game has a rival, to be played if the page asks.
fn play_round(
    args: &Args,
    kind: &Arc<dyn GameKind>,
    round: &Round,
    server: Option<&Server>,
) -> Result<(Verdict, Option<Rival>)> {
    let game = &**kind;
    let mut settings = args.flags.settings(game, Settings::default())?;
    let bot = match &args.bot {
        Some(bot) => Entry::parse(bot, &bot::catalogue(game, &settings))?,
        None => {
            settings = without_limits(settings);
            Entry::person()
        }
    };
    if let Some(path) = &args.transcript {
        check_transcript(path, args.run.out.as_deref())?;
    }
    let generator = args.generator.as_deref().unwrap_or(game.generators()[0]);
    let request = Request {
        game: kind.clone(),
        run: args.run.run_file(game, Command::Play, settings, None)?,
        bots: vec![bot],
        generators: vec![generator.into()],
        seeds: Seeds::new(vec![round.seed]),
        out: round.out.clone(),
        build: args.flags.build(),
        secrets: args.transcript.iter().cloned().collect(),
        earlier: None,
    };
    let mut job = Job::start(request.run.pin.then_some(0))?;
    let mut run = Run::open(request, &mut job.supervisor)?;
    let transcript = args.transcript.as_deref().map(open_transcript);
    let mut transcript = transcript.transpose()?;
    if args.seed.is_none() {
        info!("seed {}", round.seed);
    }
    if let Some(program) = game.program().filter(|_| args.show_stderr) {
        program.show_stderr(console::echo);
    }
    let supervision = Supervision {
        echo: args.show_stderr.then_some(console::echo as Echo),
        transcript: transcript.as_mut().map(|file| file as &mut dyn Write),
    };
    let (runner, fixture) = (&run.runner, run.fixtures()[0]);
    let mut position = runner.begin(fixture)?;
    let mut page = server
        .map(|server| Broadcast::start(server, runner.header(fixture), &mut *position, args.human));
    let rival = args
        .human
        .then(|| Rival::new(runner, fixture))
        .transpose()?;
    let (mut played, outcome) = match &mut page {
        None => runner.play(&mut job, fixture, position, supervision, &mut [])?,
        Some(page) if args.human => live::play_by_hand(runner, fixture, position, page)?,
        Some(page) => {
            live::wait_for_page(page.server)?;
            runner.play(&mut job, fixture, position, supervision, &mut [page])?
        }
    };
    run.add(played.result.clone())?;
    let finished = run.close()?;
    reports::write_all(&finished)?;
    if let Some(page) = &mut page {
        page.saved(finished.folder.path(), &played);
    }
    if let Some(fault) = played.fault.as_mut().filter(|_| args.show_stderr) {
        // It has been shown as it came.
        fault.output.clear();
    }
    let printed = match args.run.json {
        false => print_text(finished.folder.path(), &played, &outcome),
        true if round.is_first => print_json(&finished, &played),
        // `--json` promises one document.
        true => Ok(()),
    };
    if let Some(fault) = &played.fault {
        let folder = finished.folder.path();
        console::bad_verdict(&faults::explain(
            &finished.run,
            folder,
            &played.result,
            fault,
        ));
    }
    printed?;
    Ok((Verdict::bad_if(played.fault.is_some()), rival))
}

/// The settings for a person. Only the rules are left, so the log claims no limit that was not held.
fn without_limits(given: Settings) -> Settings {
    for (setting, value, _) in given.differences(&Settings::default()) {
        if setting != Setting::Rules && value != "off" {
            warn!("{setting} does not apply to --human");
        }
    }
    Settings {
        rules: given.rules,
        limits: Limits::default(),
        start_ms: None,
        memory_bytes: None,
        ..Settings::default()
    }
}

/// Refuses a bad path before the run's folder is made. The transcript may go in that folder.
fn check_transcript(path: &Path, out: Option<&Path>) -> Result<()> {
    let (shown, folder) = (path.display(), path.parent().unwrap_or(path));
    if path.is_file() || path.is_dir() {
        bail!("{shown} already exists: remove it, or choose another --transcript");
    } else if !Path::new(".").join(folder).is_dir() && Some(folder) != out {
        let folder = folder.display();
        bail!("cannot write --transcript {shown}: there is no folder {folder}");
    }
    Ok(())
}

/// Appends, so that a terminal or a pipe will do too.
fn open_transcript(path: &Path) -> Result<File> {
    let file = File::options().create(true).append(true).open(path);
    file.with_context(|| format!("cannot write --transcript {}", path.display()))
}

fn print_json(finished: &Finished, played: &Played) -> Result<()> {
    #[derive(Serialize)]
    struct Json<'a> {
        game: &'a str,
        rules: &'a str,
        #[serde(flatten)]
        result: &'a GameResult,
        message: Option<&'a String>,
        facts: Option<GameFacts>,
    }
    let folder = finished.folder.path();
    let body = Json {
        game: &finished.run.game,
        rules: &finished.run.settings.rules,
        result: &played.result,
        message: played.fault.as_ref().map(|fault| &fault.ending.message),
        facts: GameFacts::read(folder, &played.result),
    };
    console::json(Some(folder), body)
}

fn print_text(folder: &Path, played: &Played, outcome: &Outcome) -> Result<()> {
    let result = &played.result;
    if console::is_terminal() && (played.fault.is_none() || result.score != 0) {
        console::out(&(outcome.position.draw() + "\n"))?;
    }
    let (moves, cpu) = (result.time_ms, result.cpu_ms);
    let mut summary = outcome.summary(&result.bot, &result.generator, result.seed);
    summary += &format!("\n  time:   {moves} ms on moves, {cpu} ms of CPU\n");
    summary += &match &*result.log {
        "" => format!("  run:    {}\n", folder.display()),
        log => format!("  log:    {}\n", folder.join(log).display()),
    };
    summary += &format!("  report: {}\n", folder.join("report.html").display());
    console::out(&text::printable(&summary))
}
