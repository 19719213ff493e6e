//! `tilejudge compare`: two bots on the same deals, until the difference is clear.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use clap::ValueHint;
use clap::builder::RangedU64ValueParser;

use super::console::{self, Progress};
use super::options::{self, DealFlags, GameFlags, RunFlags};
use super::tournament::is_given;
use super::{Verdict, bot};
use crate::deals::Seeds;
use crate::entrants::{Catalogue, Entry};
use crate::process::{Interrupted, Supervisor};
use crate::records::{FaultScore, RunFile};
use crate::referee::{self, GameKind};
use crate::reports::comparison::{Stop, Summary};
use crate::statistics::Measure;
use crate::text::count;
use crate::tournament::{ComparisonPlan, Contest, EarlierRun, Request, Run};
use crate::{reports, text};

const DEFAULT_MAX_GAMES: usize = 1000;

/// Is bot B better than bot A? Plays both on the same deals, until the difference is clear
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilejudge compare pipedream --bot random --bot greedy
  tilejudge compare pentocity --bot @v1 --bot ./mybot --by wins
  tilejudge compare pentocity --bot old=./v1 --bot new=./v2 --margin 5 --out results/try
  tilejudge compare --resume --out results/try --max-games 5000

Unless --seeds or --suite names them, the seeds are 1, 2, 3 and so on.
The exit status is 0 whichever bot is better.")]
pub struct Args {
    /// It may be left to the comparison being resumed
    #[arg(value_parser = options::game_names(), required_unless_present = "resume")]
    game: Option<String>,
    /// Twice: first A, the bot to beat, then B. [LABEL=] and a built-in name with its arguments,
    /// a script, a folder, a command line or a kept version's @NAME
    #[arg(long = "bot", value_name = "BOT", required_unless_present = "resume",
        value_hint = ValueHint::AnyPath)]
    bots: Vec<String>,
    /// The question whose answer stops the run [default: mean]
    #[arg(long, value_name = "WHAT")]
    by: Option<Measure>,
    /// Also stop once the means are shown to differ by less than this
    #[arg(long, value_name = "POINTS", value_parser = margin, allow_negative_numbers = true)]
    margin: Option<f64>,
    /// The most games that each bot plays in all [default: 1000, or all of the seeds given]
    #[arg(long, value_name = "N",
        value_parser = RangedU64ValueParser::<usize>::new().range(1..=1_000_000))]
    max_games: Option<usize>,
    /// Go on with the comparison in --out, or the newest; flags that are left out keep its values
    #[arg(long)]
    resume: bool,
    /// What a faulted game counts for [default: keep]
    #[arg(long, value_name = "WHAT", value_enum)]
    fault_score: Option<FaultScore>,
    #[command(flatten)]
    deals: DealFlags,
    #[command(flatten)]
    flags: GameFlags,
    #[command(flatten)]
    run: RunFlags,
}

fn margin(text: &str) -> Result<f64, &'static str> {
    let points = text.parse::<f64>().ok();
    let points = points.filter(|points| points.is_finite() && *points > 0.0);
    points.ok_or("write a number of points above 0, such as 5 or 0.5")
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let out = match &args.run.out {
        None if args.resume => Some(run_to_resume(args)?),
        out => out.clone(),
    };
    let earlier = out.as_ref().filter(|_| args.resume);
    let earlier = earlier.map(|out| EarlierRun::open(out, "compare", Vec::new()));
    let earlier = earlier.transpose()?.flatten();
    let game = (args.game.clone()).or(earlier.as_ref().map(|earlier| earlier.run.game.clone()));
    let game = game.context("--out holds no comparison to resume: name the game and two bots")?;
    let (request, plan) = request(args, referee::built_in(&game)?, out, earlier)?;
    play(args, request, plan)
}

fn run_to_resume(args: &Args) -> Result<PathBuf> {
    let fits = |run: &RunFile| {
        args.game.as_ref().is_none_or(|game| *game == run.game)
            && (args.bots.is_empty() || run.bots.iter().all(|bot| is_given(bot, &args.bots)))
    };
    EarlierRun::newest("compare", fits)
        .context("there is no such comparison under results/ to resume: name its folder with --out")
}

fn request(
    args: &Args,
    kind: Arc<dyn GameKind>,
    out: Option<PathBuf>,
    earlier: Option<EarlierRun>,
) -> Result<(Request, ComparisonPlan)> {
    let game = &*kind;
    let old = earlier.as_ref().map(|earlier| &earlier.run);
    let base = args.deals.base_settings(game, old)?;
    let mut run = args
        .run
        .run_file(game, "compare", args.flags.settings(game, base)?, old)?;
    run.fault_score = args.fault_score.unwrap_or(run.fault_score);
    run.random_seeds = args.deals.is_random() || old.is_some_and(|old| old.random_seeds);

    let mut plan = earlier
        .as_ref()
        .map(ComparisonPlan::read)
        .transpose()?
        .unwrap_or_default();
    plan.goal.by = args.by.unwrap_or(plan.goal.by);
    plan.goal.margin = args.margin.or(plan.goal.margin);
    let bots = bots(args, &plan, old, &bot::catalogue(game, &run.settings))?;
    plan.bots = [0, 1].map(|side| bots[side].record.label.clone());
    let generators = args.deals.generators(
        game,
        &match old {
            Some(old) => old.plan().1,
            None => vec![game.generators()[0]],
        },
    )?;
    let seeds = plan_seeds(game, args, &mut plan, earlier.as_ref())?;
    let names = BTreeSet::from_iter(generators.iter().map(String::as_str));
    let deals_a_seed = names.len();
    if old.is_some_and(|old| names != BTreeSet::from_iter(old.plan().1)) {
        bail!(
            "that comparison has other generators: leave them out to resume it, or use a new --out"
        );
    } else if let Some(most) = plan.max_deals.filter(|&most| most < plan.tested) {
        bail!(
            "--max-games {most} is below the {} tested so far: it counts those too",
            count(plan.tested, "deal")
        );
    } else if let Some(most) = plan.max_deals.filter(|&most| most < deals_a_seed) {
        bail!(
            "--max-games {most} is too few for one seed on {deals_a_seed} generators: \
             raise it, or give fewer generators"
        );
    }
    let request = Request {
        game: kind,
        run,
        bots,
        generators,
        seeds,
        out,
        build: args.flags.build(),
        secrets: args.deals.seed_file().into_iter().cloned().collect(),
        earlier,
    };
    Ok((request, plan))
}

/// A and B.
fn bots(
    args: &Args,
    plan: &ComparisonPlan,
    old: Option<&RunFile>,
    catalogue: &Catalogue<'_>,
) -> Result<Vec<Entry>> {
    let bots: Vec<Entry> = match old.filter(|_| args.bots.is_empty()) {
        Some(old) => (plan.bots.iter())
            .filter_map(|label| old.bots.iter().find(|bot| bot.label == *label))
            .map(|bot| Entry::from_record(bot, catalogue))
            .collect::<Result<_>>(),
        None => args
            .bots
            .iter()
            .map(|spec| Entry::parse(spec, catalogue))
            .collect(),
    }?;
    if bots.len() != 2 {
        bail!(
            "compare takes two bots, not {}: write --bot A --bot B, or rank more with `tilejudge tournament`",
            bots.len()
        );
    } else if old.is_some() && !bots.iter().all(|bot| plan.bots.contains(&bot.record.label)) {
        let [a, b] = &plan.bots;
        bail!(
            "that comparison is of `{a}` and `{b}`: leave out --bot to resume it, or use a new --out"
        );
    }
    Ok(bots)
}

/// Sets the plan's limit, adds its new seeds, and gives all of its seeds.
fn plan_seeds(
    game: &dyn GameKind,
    args: &Args,
    plan: &mut ComparisonPlan,
    earlier: Option<&EarlierRun>,
) -> Result<Seeds> {
    let old = earlier
        .map(EarlierRun::seeds)
        .transpose()?
        .unwrap_or_default();
    let was_random = earlier.is_some_and(|earlier| earlier.run.random_seeds);
    let drawn = if was_random {
        old.clone()
    } else {
        Seeds::default()
    };
    let is_unfinished = earlier.is_some_and(|earlier| earlier.games() < 2 * plan.deals);
    let new = match (args.deals.seeds(game, drawn)?, args.max_games) {
        (Some(given), most) => {
            plan.max_deals = most;
            given
        }
        (None, None) if is_unfinished => Seeds::default(),
        (None, most) => {
            let most = most.unwrap_or(plan.deals + DEFAULT_MAX_GAMES);
            plan.max_deals = Some(most);
            match was_random {
                true => old.clone().filled_at_random(most)?,
                false => Seeds::new((1..=most as u64).collect()),
            }
        }
    };
    plan.add_seeds(&new)?;
    Ok(old.union(&new))
}

fn play(args: &Args, request: Request, plan: ComparisonPlan) -> Result<Verdict> {
    let ([a, b], fault_score) = (plan.bots.clone(), request.run.fault_score);
    let mut run = Run::open(request, &mut Supervisor::start(None)?, console::notify)?;
    let mut contest = Contest::new(&run, plan, fault_score)?;
    let folder = run.runner.folder.path().to_owned();
    console::note(format_args!(
        "{}: {b} (B) against {a} (A), on up to {}, into {}",
        run.runner.game.title(),
        count(contest.plan.deals, "deal"),
        folder.display()
    ));

    let mut progress = Progress::new(contest.fixtures.len());
    let played = contest.play(&mut run, |runner, played| progress.show(runner, played));
    drop(progress);
    let kept_games = contest.close(&mut run);
    let finished = run.close();
    let conclude = |otherwise: Stop| {
        let (kept_games, finished) = (kept_games?, finished?);
        reports::write_all(&finished)?;
        let summary = Summary::new(
            &finished,
            [&a, &b],
            &contest.comparison,
            otherwise,
            kept_games,
        );
        match args.run.json {
            true => console::json(Some(&folder), summary),
            false => console::out(&text::printable(&summary.text(&finished))),
        }
    };
    let how_to_go_on = format!(
        "The finished games are kept. To go on: {}",
        reports::commands::resume_command("compare", &folder)
    );
    match played {
        Ok(()) if contest.is_limited => conclude(Stop::MaxGames).map(|()| Verdict::Good),
        Ok(()) => conclude(Stop::NoMoreDeals).map(|()| Verdict::Good),
        Err(error) if error.is::<Interrupted>() => {
            // The interruption is what the exit status must say, whatever else fails.
            let _ = conclude(Stop::Interrupted);
            Err(error.context(format!("Interrupted. {how_to_go_on}")))
        }
        Err(error) => bail!("{error:#}\n{how_to_go_on}"),
    }
}
