//! `tilejudge tournament`: every bot on every deal.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use clap::ValueHint;

use super::class::{GradescopeFlag, RubricFlag};
use super::console::{self, Progress};
use super::history::TagFlags;
use super::options::{self, DealFlags, GameFlags, RankFlags, RunFlags};
use super::worst::WorstFlags;
use super::{Verdict, bot, report};
use crate::class::{enrolment, starter_games};
use crate::deals::Seeds;
use crate::entrants::Entry;
use crate::entrants::versions::NewVersion;
use crate::process::command_line;
use crate::process::{Interrupted, Supervisor};
use crate::records::{BotRecord, RunFile, Shard};
use crate::referee::{self, GameKind};
use crate::reports::commands::resume_command;
use crate::text::count;
use crate::tournament::{EarlierRun, Request, Run};

/// Play every bot on every deal, and rank them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilejudge tournament pentocity
  tilejudge tournament pipedream --bot greedy --bot mine=./mybot --seeds 1-100
  tilejudge tournament pentocity --bots-from class --seeds random:20 --sandbox --out results/exam
  tilejudge tournament --out results/exam --resume")]
pub struct Args {
    /// It may be left to --config, or to the run being resumed
    #[arg(value_parser = options::game_names())]
    game: Option<String>,
    /// [LABEL=] and a built-in name with its arguments, a script, a folder, a command line or a
    /// kept version's @NAME; may be repeated [default: the built-in bots]
    #[arg(long = "bot", value_name = "BOT", value_hint = ValueHint::AnyPath)]
    bots: Vec<String>,
    /// Enter each submission in this folder; one that fails to build loses only its own games
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    bots_from: Vec<PathBuf>,
    /// Read these flags from a TOML file; those on the command line override it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Play only what the run in --out lacks; flags that are left out keep the run's values
    #[arg(long)]
    resume: bool,
    /// Resume, and play this bot's games again; may be repeated
    #[arg(long, value_name = "LABEL")]
    redo: Vec<String>,
    /// Resume, and take this bot out of the run until it is redone; may be repeated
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
    if args.shard.is_some() && args.deals.is_random() {
        bail!(
            "shards must share one draw, and each would make its own with random seeds: draw once with \
             `tilejudge seeds random:N > seeds.txt`, and give every shard --seeds file:seeds.txt"
        );
    }
    let needs_run = args.resume || !args.redo.is_empty();
    let is_resumed = needs_run || !args.drop.is_empty();
    let out = match &args.run.out {
        // A new run may leave a student out from the start.
        None if needs_run || is_resumed && args.bots_from.is_empty() => Some(run_to_resume(args)?),
        out => out.clone(),
    };
    let earlier = out
        .as_ref()
        .filter(|_| is_resumed)
        .map(|out| EarlierRun::open(out, "tournament", args.redo.clone()));
    let earlier = earlier.transpose()?.flatten();
    let game = args
        .game
        .clone()
        .or(earlier.as_ref().map(|earlier| earlier.run.game.clone()));
    let game = game.context("name the game: pentocity or pipedream")?;
    play(
        args,
        request(args, referee::built_in(&game)?, out, earlier)?,
    )
}

/// Whether a run's bot is among those that `--bot` names.
pub(super) fn is_given(bot: &BotRecord, specs: &[String]) -> bool {
    let command = bot.command.trim_start_matches("./");
    specs
        .iter()
        .any(|spec| command_line::portable(spec).ends_with(command))
}

/// Without `--out`, the same command made a folder of its own under `results/`.
fn run_to_resume(args: &Args) -> Result<PathBuf> {
    let fits = |run: &RunFile| {
        args.game.as_ref().is_none_or(|game| *game == run.game)
            && args.shard.is_none_or(|shard| Some(shard) == run.shard)
            && (args.bots.is_empty()
                || run
                    .bots
                    .iter()
                    .all(|bot| bot.submission || is_given(bot, &args.bots) || args.tag.names(bot)))
            && (args.bots_from.is_empty() || run.bots.iter().any(|bot| bot.submission))
    };
    EarlierRun::newest("tournament", fits)
        .context("there is no such tournament under results/ to resume: name its folder with --out")
}

fn request(
    args: &Args,
    kind: Arc<dyn GameKind>,
    out: Option<PathBuf>,
    earlier: Option<EarlierRun>,
) -> Result<Request> {
    let game = &*kind;
    let old = earlier.as_ref().map(|earlier| &earlier.run);
    let base = args.deals.base_settings(game, old)?;
    let mut run = args
        .run
        .run_file(game, "tournament", args.flags.settings(game, base)?, old)?;
    args.rank.apply(&mut run);
    run.shard = args.shard.or(old.and_then(|old| old.shard));

    let names_none = args.bots.is_empty() && args.bots_from.is_empty();
    let classes = match old.filter(|_| names_none) {
        Some(old) => old.bots_from.iter().map(PathBuf::from).collect(),
        None => args.bots_from.clone(),
    };
    run.bots_from = (classes.iter())
        .map(|folder| command_line::portable_path(folder))
        .collect();
    let catalogue = bot::catalogue(game, &run.settings);
    let parse = |spec: &String| Entry::parse(spec, &catalogue);
    let mut bots: Vec<Entry> = match (names_none, old) {
        (false, _) => args.bots.iter().map(parse).collect::<Result<_>>(),
        (true, None) => catalogue
            .built_in_names()
            .iter()
            .map(|name| Entry::built_in(name, &catalogue))
            .collect(),
        (true, Some(old)) => (old.bots.iter())
            .filter(|bot| !bot.submission && !args.drop.contains(&bot.label))
            .map(|bot| Entry::from_record(bot, &catalogue))
            .collect(),
    }?;
    bots.extend(enrolment::submissions(
        &classes,
        &catalogue,
        &mut run.class,
        console::warn,
    )?);
    let old_bots = old.map_or(&[][..], |old| &old.bots);
    enrolment::drop_bots(
        &mut bots,
        &mut run.class,
        old_bots,
        [&args.drop, &args.redo],
        console::note,
    )?;
    enrolment::check_each_once(&bots, &run, old_bots, console::warn)?;
    args.gradescope.choose_submission(&mut bots)?;

    let quick = &game.suites()[0];
    let generators = args.deals.generators(
        game,
        &match old {
            Some(old) => old.plan().1,
            None if args.deals.seeds.is_some() => vec![game.generators()[0]],
            None => quick.generators.to_vec(),
        },
    )?;
    args.rubric.apply(&mut run, &generators)?;
    let old_seeds = earlier.as_ref().map(EarlierRun::seeds).transpose()?;
    let was_random = old.is_some_and(|old| old.random_seeds);
    let drawn = old_seeds.clone().filter(|_| was_random).unwrap_or_default();
    let seeds = match (args.deals.seeds(game, drawn)?, old_seeds) {
        (Some(seeds), Some(old_seeds)) => seeds.union(&old_seeds),
        (seeds, old_seeds) => seeds
            .or(old_seeds)
            .unwrap_or_else(|| Seeds::new(quick.seeds.to_vec())),
    };
    run.random_seeds = was_random || args.deals.is_random();
    let secrets = classes
        .iter()
        .chain(&args.config)
        .chain(args.deals.seed_file());
    let secrets = secrets.cloned().collect();
    Ok(Request {
        game: kind,
        run,
        bots,
        generators,
        seeds,
        out,
        build: args.flags.build(),
        secrets,
        earlier,
    })
}

fn play(args: &Args, mut request: Request) -> Result<Verdict> {
    let game = request.game.clone();
    let catalogue = bot::catalogue(&*game, &request.run.settings);
    let version = args.tag.keep(&mut request.bots, &catalogue)?;
    let deals = format!(
        "{} on {} and {}",
        count(request.bots.len(), "bot"),
        count(request.generators.len(), "generator"),
        count(request.seeds.as_slice().len(), "seed"),
    );
    let mut run = Run::open(request, &mut Supervisor::start(None)?, console::notify)?;
    version.into_iter().for_each(NewVersion::confirm);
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
    let how_to_go_on = format!(
        "The finished games are kept. To go on: {}",
        resume_command("tournament", &folder)
    );
    match played {
        Ok(()) => {
            let finished = finished?;
            let summary = report::conclude(&finished, args.run.json, &WorstFlags::default())?;
            args.gradescope.write(&summary).map(|()| Verdict::Good)
        }
        Err(error) if error.is::<Interrupted>() => {
            // The interruption is what the exit status must say, whatever else fails.
            let _ = finished.and_then(|finished| {
                report::conclude(&finished, args.run.json, &WorstFlags::default()).map(drop)
            });
            Err(error.context(format!("Interrupted. {how_to_go_on}")))
        }
        // Closing the run has found that its folder is gone.
        Err(error) if !folder.exists() => finished.and(Err(error)),
        Err(error) => bail!("{error:#}\n{how_to_go_on}"),
    }
}
