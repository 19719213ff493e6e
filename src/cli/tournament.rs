//! `tilejudge tournament`: every bot on every deal.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ValueHint;

use super::class::{GradescopeFlag, RubricFlag};
use super::console::{self, Progress};
use super::history::TagFlags;
use super::options::{self, DealFlags, GameFlags, RankFlags, RunFlags};
use super::{Verdict, bot, report, series};
use crate::class::{enrolment, starter_games};
use crate::entrants::Entry;
use crate::entrants::versions::NewVersion;
use crate::process::Supervisor;
use crate::process::command_line;
use crate::records::{BotRecord, Command, GENERATOR_PREFIX, Shard};
use crate::text::{self, count};
use crate::tournament::{EarlierRun, Entered, Request, Run};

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
    /// Resume, and play this bot's games again, or those of generator:LABEL; may be repeated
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
    deals: DealFlags,
    #[command(flatten)]
    flags: GameFlags,
    #[command(flatten)]
    rank: RankFlags,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    rubric: RubricFlag,
    #[command(flatten)]
    gradescope: GradescopeFlag,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let needs_run = args.resume || !args.redo.is_empty();
    let is_resumed = needs_run || !args.drop.is_empty();
    let out = match &args.run.out {
        // A new run may leave a student out from the start.
        None if needs_run
            || is_resumed && args.bots_from.is_empty() && args.generators_from.is_empty() =>
        {
            Some(run_to_resume(args)?)
        }
        out => out.clone(),
    };
    let earlier = out.as_ref().filter(|_| is_resumed);
    let earlier = earlier.map(|out| EarlierRun::open(out, Command::Tournament, args.redo.clone()));
    let earlier = earlier.transpose()?.flatten();
    let (game, flags) = (args.game.as_deref(), (&args.deals, &args.flags, &args.run));
    let is_class = !args.bots_from.is_empty() || !args.generators_from.is_empty();
    let mut request = series::request(Command::Tournament, is_class, game, flags, out, earlier)?;
    if args.shard.is_some() && request.run.random_seeds {
        bail!(
            "shards must share one draw, and each would make its own with random seeds: draw once with \
             `tilejudge seeds random:N > seeds.txt`, and give every shard --seeds file:seeds.txt"
        );
    }
    let dropped_bots = enter_generators(args, &mut request)?;
    enter_bots(args, &dropped_bots, &mut request)?;
    request.complete_deals()?;
    request.run.shard = args.shard.or(request.run.shard);
    args.rank.apply(&mut request.run);
    let generators = request.generator_names()?;
    let earlier = request.earlier.iter().flat_map(|earlier| &earlier.run.bots);
    let bots = request.bots.iter().map(|bot| &bot.record).chain(earlier);
    let bots = Vec::from_iter(bots.map(|bot| &*bot.label));
    args.rubric.apply(&mut request.run, &generators, &bots)?;
    request.secrets.extend(args.config.clone());
    play(args, request)
}

fn run_to_resume(args: &Args) -> Result<PathBuf> {
    let mut bots = args.bots.clone();
    bots.extend(args.tag.spec().filter(|_| !args.bots.is_empty()));
    let entered = Entered {
        command: Command::Tournament,
        game: args.game.as_deref(),
        bots,
        bots_from: &args.bots_from,
        shard: args.shard,
    };
    entered.find_run()
}

/// Applies `--generators-from`, and the `--drop` and `--redo` of generators. Gives the other labels of `--drop`.
fn enter_generators(args: &Args, request: &mut Request) -> Result<Vec<String>> {
    if !args.generators_from.is_empty() {
        let run = &mut request.run;
        if run.generators_from.is_empty()
            && !run.settings.is_isolated()
            && args.flags.sandbox.is_none()
        {
            bail!(
                "this run has no sandbox for students' generators: use a new --out, or add --sandbox=false if you trust them"
            );
        }
        run.generators_from = Vec::from_iter(
            args.generators_from
                .iter()
                .map(|it| command_line::portable_path(it)),
        );
    }
    request
        .secrets
        .extend(request.run.generators_from.iter().map(PathBuf::from));
    let qualified = |label: &String| {
        request
            .earlier
            .as_ref()
            .map_or(label.clone(), |it| it.qualify(label))
    };
    let redo = Vec::from_iter(args.redo.iter().map(qualified));
    let (generators, bots): (Vec<_>, _) =
        (args.drop.iter().map(qualified)).partition(|it| it.starts_with(GENERATOR_PREFIX));
    let mut known = request.generator_names()?;
    known.extend(
        request
            .earlier
            .iter()
            .flat_map(|it| it.run.plan().1)
            .map(String::from),
    );
    let dropped = &mut request.run.class.dropped;
    for label in generators {
        let name = &label[GENERATOR_PREFIX.len()..];
        if redo.contains(&label) {
            bail!("`{name}` is given to both --drop and --redo: choose one");
        } else if !known.iter().any(|it| it == name) && !dropped.contains(&label) {
            return Err(text::unknown(
                "generator",
                name,
                &Vec::from_iter(known.iter().map(String::as_str)),
            ));
        }
        dropped.insert(label);
    }
    dropped.retain(|label| !label.starts_with(GENERATOR_PREFIX) || !redo.contains(label));
    Ok(bots)
}

/// Enters the bots that the flags name, or else those of the run being resumed, or else the built-in ones.
fn enter_bots(args: &Args, drop: &[String], request: &mut Request) -> Result<()> {
    let old = request.earlier.as_ref().map(|earlier| &earlier.run);
    let run = &mut request.run;
    let names_none = args.bots.is_empty() && args.bots_from.is_empty();
    let classes = match old.filter(|_| names_none) {
        Some(old) => old.bots_from.iter().map(PathBuf::from).collect(),
        None => args.bots_from.clone(),
    };
    run.bots_from = (classes.iter())
        .map(|folder| command_line::portable_path(folder))
        .collect();
    let catalogue = bot::catalogue(&*request.game, &run.settings);
    let copied = Vec::from_iter(request.earlier.iter().flat_map(EarlierRun::copied_bots));
    let parse = |spec: &String| Entry::parse_again(spec, &copied, &catalogue);
    let mut bots: Vec<Entry> = match (names_none, &request.earlier) {
        (false, _) => args.bots.iter().map(parse).collect::<Result<_>>(),
        (true, None) if request.game.program().is_some() => {
            bail!(
                "the built-in bots do not play {}: add --bot or --bots-from",
                run.game
            )
        }
        (true, None) => catalogue
            .built_in_names()
            .iter()
            .map(|name| Entry::built_in(name, &catalogue))
            .collect(),
        (true, Some(earlier)) => (earlier.run.bots.iter())
            .filter(|bot| !bot.submission && !drop.contains(&bot.label))
            .map(|bot| earlier.enter_again(bot, &catalogue))
            .collect(),
    }?;
    // The run has its own copies of a class whose folder is gone.
    let is_in = |class: &Path, bot: &BotRecord| {
        bot.submission && Path::new(&bot.command).parent() == Some(class)
    };
    let mut present = classes.clone();
    present.retain(|class| class.exists() || !copied.iter().any(|bot| is_in(class, bot)));
    bots.extend(enrolment::submissions(
        &present,
        &catalogue,
        &mut run.class,
        console::warn,
    )?);
    let old_bots = old.map_or(&[][..], |old| &old.bots);
    enrolment::drop_bots(
        &mut bots,
        &mut run.class,
        old_bots,
        [drop, &args.redo],
        console::note,
    )?;
    enrolment::check_each_once(&bots, run, old_bots, console::warn)?;
    let entered = HashSet::<String>::from_iter(bots.iter().map(|bot| bot.record.label.clone()));
    let gone = copied.iter().filter(|bot| {
        classes.iter().any(|class| is_in(class, bot))
            && !entered.contains(&bot.label)
            && !run.class.dropped.contains(&bot.label)
    });
    bots.extend(gone.map(|bot| Entry::copied(bot)));
    args.gradescope.choose_submission(&mut bots)?;

    request.bots = bots;
    request.secrets.extend(classes);
    Ok(())
}

fn play(args: &Args, mut request: Request) -> Result<Verdict> {
    let game = request.game.clone();
    let catalogue = bot::catalogue(&*game, &request.run.settings);
    let earlier = request.earlier.as_ref().map(|earlier| &earlier.run);
    let version = args.tag.keep(&mut request.bots, earlier, &catalogue)?;
    let seeds = request.seeds.as_slice().len();
    let mut run = Run::open(request, &mut Supervisor::start(None)?, console::notify)?;
    version.into_iter().for_each(NewVersion::confirm);
    let deals = format!(
        "{} on {} and {}",
        count(run.runner.entrants.len(), "bot"),
        count(run.runner.sources.len(), "generator"),
        count(seeds, "seed"),
    );
    let fixtures = run.fixtures();
    let (games, folder) = (
        count(fixtures.len(), "game"),
        run.runner.folder.path().to_owned(),
    );
    console::note(format_args!(
        "{}: {deals}; {games} to play, into {}",
        game.title(),
        folder.display()
    ));

    let mut progress = Progress::new(fixtures.len());
    let played = run.play(fixtures, |runner, played| progress.show(runner, played));
    drop(progress);
    let mut finished = run.close();
    let played = played.and_then(|()| match &mut finished {
        Ok(finished) => {
            let settings = finished.run.settings.clone();
            let catalogue = bot::catalogue(&*game, &settings);
            starter_games::record(
                &game,
                finished,
                &catalogue,
                args.flags.build(),
                console::warn,
            )
        }
        Err(_) => Ok(()),
    });
    let is_complete = played.is_ok();
    series::conclude(Command::Tournament, &folder, played, || {
        let finished = finished?;
        let summary = report::conclude(&finished, args.run.json, None)?;
        match is_complete {
            true => args.gradescope.write(&summary),
            false => Ok(()),
        }
    })
}
