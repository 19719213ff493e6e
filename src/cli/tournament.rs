//! `tilejudge tournament`: every bot on every deal.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ValueHint;
use log::info;

use super::class::{GradescopeFlag, RubricFlag};
use super::console::Progress;
use super::history::TagFlags;
use super::options::{self, RankFlags};
use super::series::{self, SeriesFlags};
use super::{Verdict, bot, report};
use crate::class::{enrolment, starter_games};
use crate::entrants::{Catalogue, Entry};
use crate::process::{Supervisor, command_line};
use crate::records::{Command, Shard};
use crate::text::count;
use crate::tournament::{Entered, Request, Run};

/// Play every bot on every deal, and rank them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilejudge tournament pentocity
  tilejudge tournament pipedream --bot greedy --bot mine=./mybot --seeds 1-100
  tilejudge tournament pentocity --bots-from class --seeds random:20 --out results/exam
  tilejudge tournament --out results/exam --resume")]
pub struct Args {
    /// A built-in game, or a folder with a game.toml; it may be left to --config, or to the run being resumed
    #[arg(value_parser = options::GameParser)]
    game: Option<String>,
    /// [LABEL=] and a built-in name with its arguments, a script, a folder, a command line or a
    /// kept version's @NAME; may be repeated [default: the built-in bots]
    #[arg(long = "bot", value_name = "BOT", value_hint = ValueHint::AnyPath)]
    bots: Vec<String>,
    /// Enter each submission in this folder; one that fails to build loses only its own games.
    /// All bots are then sandboxed, timed by CPU, capped in memory and dealt secret seeds
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    bots_from: Vec<PathBuf>,
    /// Enter each student's generator in this folder, with the defaults of --bots-from; one that fails is left out
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    generators_from: Vec<PathBuf>,
    /// Read these flags from a TOML file; those on the command line override it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Play only what the run in --out lacks; flags that are left out keep the run's values
    #[arg(long)]
    resume: bool,
    /// Resume, and play this bot's games again, or those of generator:LABEL; may be repeated.
    /// `--redo game` takes a mended game, if the finished games replay on it
    #[arg(long, value_name = "LABEL")]
    redo: Vec<String>,
    /// Resume, and take this bot, or generator:LABEL, out of the run until it is redone; may be repeated
    #[arg(long, value_name = "LABEL")]
    drop: Vec<String>,
    /// Play share K of N; `tilejudge report` merges the shares
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    tag: TagFlags,
    #[command(flatten)]
    flags: SeriesFlags,
    #[command(flatten)]
    rank: RankFlags,
    #[command(flatten)]
    rubric: RubricFlag,
    #[command(flatten)]
    gradescope: GradescopeFlag,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let mut request = request(args)?;
    let (game, settings) = (request.game.clone(), request.run.settings.clone());
    let catalogue = bot::catalogue(&*game, &settings);
    enter_bots(args, &mut request, &catalogue)?;
    let generators = request.generator_names()?;
    let earlier = request.earlier.as_ref().map(|earlier| &earlier.run);
    let entered = request.bots.iter().map(|bot| &bot.record);
    let bots = entered.chain(earlier.iter().flat_map(|run| &run.bots));
    let labels = Vec::from_iter(bots.map(|bot| &*bot.label));
    args.rubric.apply(&mut request.run, &generators, &labels)?;
    let version = args.tag.keep(&mut request.bots, earlier, &catalogue)?;

    let seeds = count(request.seeds.as_slice().len(), "seed");
    let mut run = Run::open(request, &mut Supervisor::start(None)?)?;
    version.confirm();
    let (fixtures, folder) = (run.fixtures(), run.runner.folder.path().to_owned());
    info!(
        "{}: {} on {} and {seeds}; {} to play, into {}",
        game.title(),
        count(run.runner.entrants.len(), "bot"),
        count(run.runner.sources.len(), "generator"),
        count(fixtures.len(), "game"),
        folder.display()
    );

    let mut progress = Progress::new(fixtures.len());
    let mut played = run.play(fixtures, |runner, played| progress.show(runner, played));
    drop(progress);
    let mut finished = run.close();
    if let (Ok(()), Ok(finished)) = (&played, &mut finished) {
        let build = args.flags.game.build();
        played = starter_games::record(&game, finished, &catalogue, build);
    }
    let is_complete = played.is_ok();
    series::conclude(Command::Tournament, &folder, played, || {
        let finished = finished?;
        let summary = report::conclude(&finished, args.flags.run.json, None)?;
        match is_complete {
            true => args.gradescope.write(&summary),
            false => Ok(()),
        }
    })
}

/// All that the flags ask for but the bots.
fn request(args: &Args) -> Result<Request> {
    let mut entered = Entered {
        command: Command::Tournament,
        game: args.game.as_deref(),
        bots: args.bots.clone(),
        bots_from: &args.bots_from,
        shard: args.shard,
    };
    entered
        .bots
        .extend(args.tag.spec().filter(|_| !args.bots.is_empty()));
    let is_class = !args.bots_from.is_empty() || !args.generators_from.is_empty();
    // A new run may leave a student out from the start.
    let drops_from_run = !args.drop.is_empty() && (args.flags.run.out.is_some() || !is_class);
    let earlier = match args.resume || !args.redo.is_empty() || drops_from_run {
        true => args.flags.run_to_resume(&entered, &args.redo)?,
        false => None,
    };
    let mut request = args.flags.request(&entered, is_class, earlier)?;
    let run = &mut request.run;
    if args.shard.is_some() && run.random_seeds {
        bail!(
            "shards must share one draw, and each would make its own with random seeds: draw once with \
             `tilejudge seeds random:N > seeds.txt`, and give every shard --seeds file:seeds.txt"
        );
    }
    run.shard = args.shard.or(run.shard);
    args.rank.apply(run);
    let adds_students = !args.bots_from.is_empty() && run.bots_from.is_empty()
        || !args.generators_from.is_empty() && run.generators_from.is_empty();
    if adds_students && args.flags.game.sandbox.is_none() && !run.settings.is_isolated() {
        bail!(
            "this run has no sandbox for students' programs: use a new --out, or add --sandbox=false if you trust them"
        );
    }
    if !args.generators_from.is_empty() {
        run.generators_from = portable(&args.generators_from);
    }
    request
        .secrets
        .extend(run.generators_from.iter().map(PathBuf::from));
    if let Some(config) = &args.config {
        request.hide_seed_file(config);
    }
    request.complete_deals()?;
    Ok(request)
}

fn portable(folders: &[PathBuf]) -> Vec<String> {
    folders
        .iter()
        .map(|folder| command_line::portable_path(folder))
        .collect()
}

/// Enters the bots that the flags name, or else those of the run being resumed, or else the built-in ones.
fn enter_bots(args: &Args, request: &mut Request, catalogue: &Catalogue) -> Result<()> {
    if !args.bots.is_empty() || !args.bots_from.is_empty() {
        request.bots = request.parse_bots(&args.bots, catalogue)?;
        request.run.bots_from = portable(&args.bots_from);
    } else if let Some(earlier) = &request.earlier {
        for bot in &earlier.run.bots {
            // `--gradescope` makes a submission of a bot that is in no class.
            let is_in_class = bot.submission && !earlier.run.bots_from.is_empty();
            if !is_in_class && !args.drop.contains(&bot.label) {
                request.bots.push(earlier.enter_again(bot, catalogue)?);
            }
        }
    } else if request.game.program().is_some() {
        bail!(
            "the built-in bots do not play {}: add --bot or --bots-from",
            catalogue.game
        );
    } else {
        for name in catalogue.built_in_names() {
            request.bots.push(Entry::built_in(&name, catalogue)?);
        }
    }

    enrolment::enter(request, catalogue, &args.redo, &args.drop)?;
    args.gradescope.choose_submission(&mut request.bots)
}
